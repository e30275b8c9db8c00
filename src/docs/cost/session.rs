//! What a session really read before its first edit.

use std::cmp::Reverse;
use std::path::Path;

use serde::Serialize;

use super::file_reads::{self, FileRead};
use super::measured;
use super::used_sections::{self, Vocabulary};
use crate::docs::tree;
use crate::error::Result;
use crate::evidence::Script;
use crate::markdown::Outline;
use crate::markdown::file::Label;
use crate::redact::Redactor;
use crate::session::{Event, EventKind, EventNumber, Session};
use crate::settings::Context;
use crate::sorting;
use crate::text::{prose, tokens};

/// Below this a file is as cheap as its outline and a second call.
const WORTH_SPLITTING: usize = 1000;
/// How many events past the first edit are searched for signs that a section was used.
const LOOKAHEAD: usize = 300;
const ROWS: usize = 25;

#[derive(Debug, Serialize)]
pub struct SessionCost {
    pub session: String,
    pub tokenizer: &'static str,
    /// Its pointer, such as `e14`. Without one, the whole session is measured.
    pub first_edit: Option<String>,
    /// The costliest first.
    pub reads: Vec<Read>,
    /// Of all the reads.
    pub tokens: usize,
    /// Of what searches, other commands and other tools returned.
    pub other_tokens: usize,
    /// What reading by section would have left out.
    pub avoidable_tokens: usize,
}

#[derive(Debug, Serialize)]
pub struct Read {
    pub event: String,
    /// Several when one shell line printed them.
    pub paths: Vec<String>,
    pub whole: bool,
    pub tokens: usize,
    pub would_have_served: Option<Sections>,
}

#[derive(Debug, Serialize)]
pub struct Sections {
    /// Empty if nothing of the file shows in what followed.
    pub addresses: Vec<String>,
    pub tokens: usize,
}

/// A subagent's reads are left out: they do not fill the session's own context.
pub fn session_cost(context: &Context, session: &Session) -> Result<SessionCost> {
    let redactor = Redactor::new(&context.settings)?;
    let first_edit = session.events.iter().position(is_edit);
    let end = first_edit.unwrap_or(session.events.len());
    let vocabulary = Vocabulary::of(&session.events[..session.events.len().min(end + LOOKAHEAD)]);
    let (mut reads, mut other_tokens) = (Vec::new(), 0);
    for (index, event) in session.events[..end].iter().enumerate().filter(|(_, event)| !event.in_subagent) {
        let (files, output) = match &event.kind {
            EventKind::Read { path, whole, output } => (vec![FileRead { path: path.clone(), whole: *whole }], output),
            EventKind::Command(command) => (file_reads::files_printed(&Script::of(command)), &command.output),
            EventKind::Tool(call) => (Vec::new(), &call.output),
            _ => continue,
        };
        let output = output.load();
        let tokens = tokens::count(&output);
        if files.is_empty() {
            other_tokens += tokens;
            continue;
        }
        let name = |file: &FileRead| {
            let inside = session.cwd.as_ref().and_then(|cwd| Path::new(&file.path).strip_prefix(cwd).ok());
            prose::one_line(&redactor.clean(&inside.map_or(file.path.clone(), |path| path.display().to_string())))
        };
        let is_one_long_doc = matches!(&files[..], [file] if file.whole && tree::is_markdown(Path::new(&file.path)))
            && tokens >= WORTH_SPLITTING;
        reads.push(Read {
            event: EventNumber::at(index).to_string(),
            paths: files.iter().map(name).collect(),
            whole: files.iter().all(|file| file.whole),
            tokens,
            would_have_served: is_one_long_doc.then(|| serving(&output, &vocabulary, index, &redactor)).flatten(),
        });
    }
    sorting::by_key(&mut reads, |read| Reverse(read.tokens));
    let avoidable =
        reads.iter().filter_map(|read| Some(read.tokens.saturating_sub(read.would_have_served.as_ref()?.tokens)));
    Ok(SessionCost {
        session: redactor.clean(&session.id),
        tokenizer: tokens::TOKENIZER,
        first_edit: first_edit.map(|index| EventNumber::at(index).to_string()),
        tokens: reads.iter().map(|read| read.tokens).sum(),
        other_tokens,
        avoidable_tokens: avoidable.sum(),
        reads,
    })
}

fn is_edit(event: &Event) -> bool {
    match &event.kind {
        EventKind::Edit { .. } => true,
        EventKind::Command(command) => Script::of(command).steps.iter().any(file_reads::edits),
        _ => false,
    }
}

/// The sections that were used, if they are under half of the file as it was read then.
fn serving(output: &str, vocabulary: &Vocabulary, read: usize, redactor: &Redactor) -> Option<Sections> {
    let text = used_sections::unnumbered(output);
    let outline = Outline::of(&text);
    let used = vocabulary.used(&text, &outline, read);
    let bytes: usize = used.iter().map(|section| section.own.bytes.len()).sum();
    let addresses = outline.short_addresses();
    (outline.sections.len() > 2 && 2 * bytes < text.len()).then(|| Sections {
        addresses: used.iter().map(|section| Label::of(section, &addresses, redactor).address).collect(),
        tokens: used.iter().map(|section| tokens::count(section.own.of(&text))).sum(),
    })
}

impl SessionCost {
    pub fn text(&self) -> String {
        let when = self
            .first_edit
            .as_ref()
            .map_or("in all (it edited nothing)".into(), |edit| format!("before its first edit [{edit}]"));
        let mut text = format!("What session {} read {when}, in {} tokens:\n\n", self.session, self.tokenizer);
        let row = |tokens, what: &str| format!("{}  {what}\n", measured(tokens, self.tokens.max(self.other_tokens)));
        let (shown, rest) = self.reads.split_at(self.reads.len().min(ROWS));
        for read in shown {
            let (extent, paths) =
                (if read.whole { "whole" } else { "part " }, prose::shorten(&read.paths.join(", "), 100));
            text += &row(read.tokens, &format!("{extent}  {paths} [{}]", read.event));
        }
        if !rest.is_empty() {
            text += &row(rest.iter().map(|read| read.tokens).sum(), &prose::count(rest.len(), "smaller read"));
        }
        text += if shown.is_empty() { "" } else { "\n" };
        text += &row(self.tokens, &format!("in {}", prose::count(self.reads.len(), "read")));
        text += &row(self.other_tokens, "from searches and other tools");
        if self.avoidable_tokens > 0 {
            let avoidable = prose::grouped(self.avoidable_tokens as u64);
            text += &format!("\nJudging by the words that it used later, sections would have saved {avoidable}:\n");
            text.extend(shown.iter().filter_map(Read::advice));
        }
        text
    }
}

impl Read {
    fn advice(&self) -> Option<String> {
        let (sections, path) = (self.would_have_served.as_ref()?, self.paths.first()?);
        let [part, whole] = [sections.tokens, self.tokens].map(|tokens| prose::grouped(tokens as u64));
        // A bare anchor is in the file before it.
        let files = [path.as_str()].into_iter().chain(std::iter::repeat(""));
        let addresses: Vec<_> = files
            .zip(&sections.addresses)
            .map(|(file, address)| prose::shell_word(&format!("{file}#{address}")))
            .collect();
        Some(match addresses.is_empty() {
            true => format!("- {path}: none of its {whole} shows later; its outline might have served.\n"),
            false => format!("- {part} instead of {whole}: `handoff docs read --shallow {}`\n", addresses.join(" ")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::{Change, Command, Exit, Occasion};
    use crate::settings::Environment;

    #[test]
    fn reads_end_at_the_first_edit_and_used_sections_are_named() {
        let filler = "The parser reads one record at a time.\n".repeat(100);
        let doc =
            format!("# Plan\n## BL-7: Cache\nShort.\n## Locks\nCall `take_lock` in `pool.rs`.\n## Other\n{filler}");
        let numbered: String = doc.lines().zip(1..).map(|(line, number)| format!("{number:>6}→{line}\n")).collect();
        let read = || EventKind::Read { path: "/p/plan.md".into(), whole: true, output: numbered.as_str().into() };
        let command = |line: &str| Command::ended(line, Exit::Code(0), "hello world").into();
        let kinds = [
            EventKind::Said { text: "Fix BL-7".into(), occasion: Occasion::Prompt },
            read(),
            command("sed -n 1,9p src/pool.rs"),
            command("ls"),
            EventKind::Reply("I will use take_lock.".into()),
            EventKind::Edit { path: "src/pool.rs".into(), change: Change::Modified },
            read(),
        ];
        let events = kinds.map(Event::unrecorded).into();
        let home = tempfile::tempdir().unwrap();
        let context = Context::load(Environment::bare(home.path(), home.path())).unwrap();
        let cost = session_cost(&context, &Session { events, cwd: Some("/p".into()), ..Session::default() }).unwrap();
        assert_eq!(
            (cost.first_edit.as_deref(), cost.tokens, cost.other_tokens),
            (Some("e6"), tokens::count(&numbered) + 2, 2)
        );
        assert!(cost.text().contains("`handoff docs read --shallow plan.md#BL-7 '#locks'`"), "{}", cost.text());
    }
}
