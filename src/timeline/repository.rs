//! What the session's own commands did to the repository and its host: commits, pushes, pull requests and replies.

use crate::evidence::{Script, Step};
use crate::session::{Command, EventKind, EventNumber, Exit, Session};

/// Only this many of the latest such commands are parsed.
const MOST_COMMANDS: usize = 40;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Activity {
    /// Oldest first. An amended commit stands in the place of the one that it replaced.
    pub commits: Vec<Commit>,
    /// The last one that it switched to.
    pub branch: Option<(EventNumber, String)>,
    pub last_push: Option<EventNumber>,
    pub pull_requests: Vec<PullRequest>,
    /// Comments and reviews that were posted, each as the start of its text.
    pub replies: Vec<(EventNumber, String)>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Commit {
    pub event: EventNumber,
    /// A quiet commit prints none.
    pub hash: Option<String>,
    pub subject: String,
    pub is_amended: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct PullRequest {
    pub event: EventNumber,
    pub address: String,
    pub title: Option<String>,
}

impl Activity {
    pub fn of(session: &Session) -> Self {
        let commands = session.numbered().rev().filter_map(|(number, event)| match &event.kind {
            EventKind::Command(command) if may_act(&command.line) => Some((number, &**command)),
            _ => None,
        });
        let mut activity = Self::default();
        for (event, command) in commands.take(MOST_COMMANDS).collect::<Vec<_>>().into_iter().rev() {
            let output = command.output.load();
            Script::of(command).steps.iter().for_each(|step| activity.read(event, command, step, &output));
        }
        activity
    }

    fn read(&mut self, event: EventNumber, command: &Command, step: &Step, output: &str) {
        let words = step.texts();
        let has_failed =
            || ["fatal:", "error:", "nothing to commit", "[rejected]", "(HTTP 4"].iter().any(|it| output.contains(it));
        let succeeded = command.exit == Exit::Code(0) && !has_failed();
        let body = || value_of(&words, &["--body", "-b"]).or(words.iter().find_map(|word| word.strip_prefix("body=")));
        match (step.program(), subcommand(&words)) {
            ("git", ["commit", ..]) if !words.contains(&"--dry-run") => self.commit(event, step, output, succeeded),
            ("git", ["reset", rest @ ..]) if succeeded && !rest.contains(&"--") => {
                let back = |target: &&str| match target.strip_prefix("HEAD")? {
                    "^" | "~" => Some(1),
                    steps => steps.strip_prefix('~')?.parse().ok(),
                };
                self.commits.truncate(self.commits.len().saturating_sub(rest.iter().find_map(back).unwrap_or(0)));
            }
            ("git", ["push", ..]) if succeeded && !words.contains(&"--delete") => self.last_push = Some(event),
            (
                "git",
                ["switch", "-c" | "-C", branch, ..]
                | ["switch", branch]
                | ["checkout", "-b" | "-B", branch, ..]
                | ["checkout", branch],
            ) if succeeded && words[1] != "-C" && step.folder.is_empty() && output.contains("Switched to") => {
                self.branch =
                    Some((event, (*branch).into())).filter(|(_, name): &(_, String)| !name.starts_with(['-', '$']));
            }
            ("gh" | "glab", ["pr" | "mr", "create", ..]) => {
                let address = output
                    .split_whitespace()
                    .rfind(|it| it.starts_with("https://") && it.ends_with(|c: char| c.is_ascii_digit()));
                let title = value_of(&words, &["--title", "-t"]).map(String::from);
                self.pull_requests.extend(address.map(|address| PullRequest { event, address: address.into(), title }));
            }
            ("gh" | "glab", ["pr" | "mr" | "issue", "comment" | "review" | "note", ..] | ["api", ..]) if succeeded => {
                let is_reply =
                    words[1] != "api" || words.iter().any(|it| it.ends_with("/replies") || it.ends_with("/comments"));
                self.replies.extend(body().filter(|_| is_reply).map(|body| (event, first_line(body).to_owned())));
            }
            _ => {}
        }
    }

    fn commit(&mut self, event: EventNumber, step: &Step, output: &str, succeeded: bool) {
        let words = step.texts();
        let is_amended = words.contains(&"--amend");
        let message =
            value_of(&words, &["-m", "-am", "-qm", "-qam", "-aqm", "-sm", "--message"]).unwrap_or(&step.input);
        let asked = Some(first_line(message)).filter(|subject| !subject.is_empty() && !subject.contains('$'));
        // `[main 4f2a9c1] Subject`, or a line of `git log --oneline` after a quiet commit.
        let printed = output.lines().find_map(|line| {
            let (head, subject) =
                line.strip_prefix('[').and_then(|it| it.split_once("] ")).or(asked.and(line.split_once(' ')))?;
            let hash = head
                .rsplit(' ')
                .next()
                .filter(|it| it.len() >= 7 && it.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            let is_listed = self.commits.iter().any(|commit| commit.hash.as_deref() == Some(hash));
            (!is_listed && (line.starts_with('[') || asked.is_some_and(|asked| subject.ends_with(asked))))
                .then(|| (hash, asked.filter(|_| !line.starts_with('[')).unwrap_or(subject.trim())))
        });
        let is_quiet = words.iter().any(|word| *word == "--quiet" || word.starts_with("-q") || word.starts_with("-aq"));
        if printed.is_none() && !(succeeded && (is_quiet || step.hidden_by.is_none())) {
            return;
        }
        let replaced = self.commits.pop_if(|_| is_amended).map(|commit| commit.subject);
        let subject = printed.map(|(_, subject)| subject).or(asked).map(String::from).or(replaced).unwrap_or_default();
        self.commits.push(Commit { event, hash: printed.map(|(hash, _)| hash.into()), subject, is_amended });
    }
}

fn may_act(line: &str) -> bool {
    let says = |words: &[&str]| words.iter().any(|word| line.contains(word));
    line.contains("git ") && says(&[" commit", " push", " switch ", " checkout ", " reset "])
        || says(&["gh ", "glab "]) && says(&[" create", "body"])
}

/// The words from the subcommand on.
fn subcommand<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    match words {
        [_, "-C" | "-c" | "-R", ..] if words.len() > 3 => subcommand(&words[2..]),
        [_, rest @ ..] => rest,
        [] => words,
    }
}

fn value_of<'a>(words: &[&'a str], flags: &[&str]) -> Option<&'a str> {
    let attached = || words.iter().find_map(|word| word.split_once('=').filter(|(flag, _)| flags.contains(flag)));
    words.windows(2).find(|pair| flags.contains(&pair[0])).map(|pair| pair[1]).or_else(|| Some(attached()?.1))
}

/// Past the opening of a here-document or a here-string.
fn first_line(message: &str) -> &str {
    let is_opening = |line: &&str| line.contains("<<") || matches!(*line, "" | "@" | "@'" | "@\"");
    message.lines().map(str::trim).find(|line| !is_opening(line)).unwrap_or_default()
}
