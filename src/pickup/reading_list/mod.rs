//! The reading list: the sections that a next action points at, so that a successor need not read their files whole.

mod ids;
mod marks;
mod pointers;
pub(super) mod shelf;
mod target;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use pointers::Pointers;
use serde::Serialize;
use shelf::Shelf;
use target::Target;

use crate::foreign::{Foreign, cut};
use crate::markdown::State;
use crate::markdown::file::MarkdownFile;
use crate::redact::Redactor;
use crate::settings::Context;
use crate::text::{prose, tokens};

/// The most tokens that the list asks for. With the pickup, resuming stays under 15,000.
const MOST_TOKENS: usize = 11_500;
const MOST_ENTRIES: usize = 8;

/// Every figure is `tokens::estimate`.
#[derive(Debug, Clone, Default, Serialize)]
pub struct ReadingList {
    /// In the order in which the step names them.
    pub sections: Vec<Reading>,
    /// Also named, but too long to read before starting.
    pub further: Vec<Reading>,
    /// Each `FILE#ANCHOR` that the step names and that is no section. Redacted.
    pub missing: Vec<String>,
    /// The one command that prints `sections`.
    pub command: Option<String>,
    pub estimated_tokens: usize,
    /// The cost of the document and the files of `sections`, read whole.
    pub whole_files_estimated_tokens: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct Reading {
    pub path: PathBuf,
    /// Redacted.
    #[serde(skip)]
    file_name: String,
    /// `FILE#ANCHOR` or `FILE`, as `docs read` takes it from the current folder. Redacted.
    pub address: String,
    /// Redacted. `None` for a whole file.
    pub title: Option<String>,
    /// Whether its own status says that the work is over.
    pub closed: bool,
    /// Where it stands in the file's text, as `files::read_text` gives that.
    #[serde(skip)]
    pub bytes: std::ops::Range<usize>,
    pub estimated_tokens: usize,
}

impl ReadingList {
    pub(super) fn of(context: &Context, home: &Rc<MarkdownFile>, foreign: &Foreign, redactor: &Redactor) -> Self {
        let Some(step) = foreign.step() else { return Self::default() };
        let Pointers { targets, missing } = Pointers::of(&mut Shelf::around(context, home.clone()), &step.first);
        let mut targets: Vec<_> = targets.into_iter().map(|(_, target)| target).collect();
        // The step itself is in the pickup already.
        let own_line = step.first.lines().max_by_key(|line| line.len()).unwrap_or_default();
        targets.retain(|target| target.doc.path != home.path || !home.text[target.bytes()].contains(own_line));
        // A file that is named beside one of its sections only says where that section is.
        let narrowed: Vec<_> =
            targets.iter().filter(|target| !target.is_whole()).map(|target| target.doc.path.clone()).collect();
        targets.retain(|target| !target.is_whole() || !narrowed.contains(&target.doc.path));

        let mut list =
            Self { missing: missing.iter().map(|address| redactor.clean(address)).collect(), ..Self::default() };
        let mut whole_files = BTreeMap::from([(&home.path, &home.text)]);
        for (index, target) in targets.iter().enumerate() {
            let is_covered = |(other, by): (usize, &Target)| {
                other != index && by.holds(target) && (other < index || !target.holds(by))
            };
            if targets.iter().enumerate().any(is_covered) {
                continue;
            }
            let reading = Reading::of(target, redactor);
            if list.sections.len() < MOST_ENTRIES && list.estimated_tokens + reading.estimated_tokens <= MOST_TOKENS {
                list.estimated_tokens += reading.estimated_tokens;
                list.sections.push(reading);
                whole_files.insert(&target.doc.path, &target.doc.text);
            } else {
                list.further.push(reading);
            }
        }
        if !list.sections.is_empty() {
            list.whole_files_estimated_tokens = whole_files.values().map(|text| tokens::estimate(text)).sum();
            let addresses: Vec<_> = list.sections.iter().map(|reading| prose::shell_word(&reading.address)).collect();
            list.command = Some(format!("handoff docs read {}", addresses.join(" ")));
        }
        list
    }

    pub fn is_empty(&self) -> bool {
        self.sections.is_empty() && self.further.is_empty() && self.missing.is_empty()
    }

    /// The body of a pickup's `Reading list`.
    pub(super) fn markdown(&self) -> String {
        let gone = |address: &String| {
            let address = prose::code(&cut(address, 200));
            format!(
                "The next action names {address}, which is **no section** of that file. At best, the file is listed whole."
            )
        };
        let mut lines: Vec<_> = self.missing.iter().take(3).map(gone).collect();
        if let Some(command) = &self.command {
            lines.push(format!("What the next action points at, in estimated {} tokens:", tokens::TOKENIZER));
            lines.extend(self.sections.iter().map(|reading| {
                let title =
                    reading.title.as_ref().map_or(String::new(), |title| format!(" {}", prose::code(&cut(title, 90))));
                format!(
                    "- {}{title}{}: {}",
                    prose::code(&reading.file_name),
                    reading.mark(),
                    about(reading.estimated_tokens)
                )
            }));
            if self.sections.iter().any(|reading| reading.closed) {
                lines.push(
                    "\nIf the next action is to work on a closed entry, it may be done already: check first.".into(),
                );
            }
            let (part, whole) = (about(self.estimated_tokens), about(self.whole_files_estimated_tokens));
            lines.push(format!(
                "\nIn all {part}, against {whole} for these files whole:\n{}",
                prose::fenced("sh", command)
            ));
        }
        lines.extend(self.further.iter().take(3).map(|reading| {
            let verb = if reading.title.is_some() { "read" } else { "outline" };
            let command = prose::code(&format!("handoff docs {verb} {}", prose::shell_word(&reading.address)));
            format!(
                "- Also named, but long (about {} tokens): {command}{}",
                about(reading.estimated_tokens),
                reading.mark()
            )
        }));
        if let Some(more @ 1..) = self.further.len().checked_sub(3) {
            lines.push(format!("- And {more} more, which `--json` lists."));
        }
        lines.join("\n")
    }
}

impl Reading {
    fn mark(&self) -> &'static str {
        if self.closed { " (**closed**)" } else { "" }
    }

    fn of(target: &Target, redactor: &Redactor) -> Self {
        let doc = &target.doc;
        let name = redactor.clean(&doc.name);
        let id = target.row().and_then(|row| row.id(&doc.text)).map(|id| redactor.clean(id));
        let anchor = doc.addresses(target.section().into_iter(), redactor).pop().or(id.clone());
        Self {
            path: doc.path.clone(),
            file_name: name.clone(),
            address: anchor.map_or_else(|| name.clone(), |anchor| format!("{name}#{anchor}")),
            title: target.section().map(|section| redactor.clean(&section.title)).or(id),
            closed: target.state() == Some(State::Closed),
            bytes: target.bytes(),
            estimated_tokens: tokens::estimate(&doc.text[target.bytes()]),
        }
    }
}

/// An estimate, to two significant digits.
pub(super) fn about(tokens: usize) -> String {
    let unit = 10usize.pow(tokens.max(10).ilog10() - 1);
    prose::grouped(((tokens + unit / 2) / unit * unit) as u64)
}
