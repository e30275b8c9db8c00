//! Runs the `console` blocks of a page in turn, and holds the page to what they print.
//!
//! Output with a line `…` is an excerpt. It keeps the `##` sections whose headings it shows, and what
//! stands before them unless it opens with `…`. Notices on stderr are not shown.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::scripted::Script;
use crate::sealed::{Done, Sealed};

const OPENING: &str = "\n````console\n";
const CLOSING: &str = "````\n";
const GAP: &str = "…\n";
/// Refs are random, so the page calls them these, in the order of their making.
const REFS: [&str; 8] = ["7k2mq4", "4hx0c2", "9rt5aa", "2pw8dn", "5mz3kt", "8gv1xr", "3nq6hb", "6td9wy"];
/// The same for scripted sessions, by their numbers from 1.
const SESSIONS: [&str; 4] = ["c41f07be", "8209f1c2", "5d1e7c42", "e7a93d10"];
const ID_ENDING: (&str, &str) = ("-0000-4000-8000-000000000000", "-2b16-44d1-875e-93a8739e214c");
/// A project's folder in the store is named by a hash of its path.
static STORE: LazyLock<Regex> = LazyLock::new(|| Regex::new("projects/project-[0-9a-f]+").unwrap());

pub struct Page {
    path: PathBuf,
    /// What has been run, with the real output.
    done: String,
    rest: String,
    /// Each real name, and the page's.
    names: Vec<(String, String)>,
    unused_refs: std::array::IntoIter<&'static str, 8>,
}

impl Page {
    pub fn open(name: &str) -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        let sessions = (1..).zip(SESSIONS).map(|(number, shown)| (format!("{number:08}"), shown.into()));
        let names = [(ID_ENDING.0.into(), ID_ENDING.1.into())].into_iter().chain(sessions).collect();
        Self {
            rest: fs::read_to_string(&path).unwrap(),
            path,
            done: String::new(),
            names,
            unused_refs: REFS.into_iter(),
        }
    }

    /// Runs the next block, which must start with `start`, in a terminal of the person's.
    #[track_caller]
    pub fn run(&mut self, sealed: &Sealed, start: &str) {
        self.run_block(sealed, None, start);
    }

    /// The same, as the agent of `session` would.
    #[track_caller]
    pub fn run_in(&mut self, sealed: &Sealed, session: &Script, start: &str) {
        self.run_block(sealed, Some(session), start);
    }

    #[track_caller]
    fn run_block(&mut self, sealed: &Sealed, session: Option<&Script>, start: &str) {
        let text = std::mem::take(&mut self.rest);
        let (prose, rest) = text.split_once(OPENING).expect("the page has a further block");
        let (block, rest) = rest.split_once(CLOSING).unwrap();
        assert!(block.starts_with(&format!("$ {start}")), "expected `{start}`: {block}");
        self.done += &format!("{prose}{OPENING}");
        for (command, shown) in examples(block) {
            let real = self.names.iter().fold(command.clone(), |text, (real, shown)| text.replace(shown, real));
            let mut shell = sealed.program("bash");
            shell.args(["-c", &real]).envs(session.map(Script::variable));
            let done = Done::of(&mut shell, b"");
            assert!(done.code == 0 || (done.code == 1 && command.contains("docs lint")), "{command}{done:#?}");
            self.learn_refs(sealed);
            let output = done.stdout.replace(sealed.home.to_str().unwrap(), "/home/you");
            let output = STORE.replace_all(&output, "projects/project-9a21a8d7fdd3").into_owned();
            let output = self.names.iter().fold(output, |text, (real, shown)| text.replace(real, shown));
            let output: String = output.trim_end().lines().map(|line| format!("{}\n", line.trim_end())).collect();
            self.done += &format!("$ {command}{}", excerpt(&output, &shown));
        }
        self.done += CLOSING;
        self.rest = rest.into();
    }

    fn learn_refs(&mut self, sealed: &Sealed) {
        let mut made: Vec<_> = sealed.handoffs().iter().map(|row| row["ref"].as_str().unwrap().to_owned()).collect();
        made.retain(|reference| self.names.iter().all(|(real, _)| real != reference));
        self.names.extend(made.into_iter().rev().zip(self.unused_refs.by_ref().map(String::from)));
    }

    pub fn finish(self) {
        assert!(!self.rest.contains(OPENING), "a block was not run: {}", self.rest);
        let page = self.done + &self.rest;
        if std::env::var_os("UPDATE_GUIDE").is_some() {
            fs::write(&self.path, &page).unwrap();
        }
        let stored = fs::read_to_string(&self.path).unwrap();
        let diff = similar::TextDiff::from_lines(&stored, &page).unified_diff().to_string();
        assert!(stored == page, "{diff}\nrun `UPDATE_GUIDE=1 cargo test guide`, and review the diff");
    }
}

/// Each command, with its continuations and its here-document, and the output that the page shows for it.
fn examples(block: &str) -> Vec<(String, String)> {
    let mut examples: Vec<(String, String)> = Vec::new();
    for line in block.split_inclusive('\n') {
        let goes_on =
            |command: &str| command.ends_with("\\\n") || (command.contains("<<'EOF'") && !command.ends_with("\nEOF\n"));
        match (examples.last_mut(), line.strip_prefix("$ ")) {
            (Some((command, _)), _) if goes_on(command) => *command += line,
            (Some((_, shown)), None) => *shown += line,
            (_, command) => examples.push((command.unwrap().into(), String::new())),
        }
    }
    examples
}

fn excerpt(output: &str, shown: &str) -> String {
    let shows = |line: &str| shown.split_inclusive('\n').any(|it| it == line);
    let is_heading = |line: &str| line.starts_with("## ");
    if !shows(GAP) {
        return output.into();
    }
    for heading in shown.lines().filter(|line| is_heading(line)) {
        assert!(output.lines().any(|line| line == heading), "`{heading}` is no longer printed: {output}");
    }
    let (mut kept, mut keeps) = (String::new(), !shown.starts_with(GAP));
    for line in output.split_inclusive('\n') {
        keeps = if is_heading(line) { shows(line) } else { keeps };
        if keeps {
            kept += line;
        } else if !kept.ends_with(GAP) {
            kept = kept.strip_suffix("\n\n").map_or(kept.clone(), |text| format!("{text}\n")) + GAP;
        }
    }
    kept
}
