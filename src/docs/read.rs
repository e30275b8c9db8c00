//! `docs read`: just the sections that are asked for.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::markdown::file::{self as markdown_file, MarkdownFile};
use crate::redact::Redactor;
use crate::settings::Context;
use crate::text::{prose, tokens};

/// The most that one address gives unasked: more would crowd a session's context.
pub const MOST_TOKENS: usize = 25_000;

#[derive(Debug, Serialize)]
pub struct Reading {
    pub sections: Vec<Excerpt>,
}

#[derive(Debug, Serialize)]
pub struct Excerpt {
    pub path: String,
    /// `None` for a whole file.
    pub title: Option<String>,
    pub first_line: usize,
    pub last_line: usize,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subsections {
    Included,
    LeftOut,
}

/// Reads each `FILE#ANCHOR` or `FILE`, redacted. A bare `#ANCHOR` is in the file before it.
pub fn read(context: &Context, addresses: &[String], subsections: Subsections, most_tokens: usize) -> Result<Reading> {
    let redactor = Redactor::new(&context.settings)?;
    let mut sources = HashMap::new();
    let mut file = Path::new("");
    let mut sections: Vec<Excerpt> = Vec::new();
    for address in addresses {
        let (named, anchor) = markdown_file::split(context, address);
        file = if named.as_os_str().is_empty() { file } else { named };
        if file.as_os_str().is_empty() {
            return Err(Error::new(format!("`{address}` names no file")).hint("write it as FILE#ANCHOR"));
        }
        let source = match sources.entry(file) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(MarkdownFile::open(context, file)?),
        };
        let row = anchor.and_then(|id| source.outline.row(&source.text, id));
        let section = anchor.filter(|_| row.is_none()).map(|anchor| source.section(anchor, &redactor)).transpose()?;
        let span = match section {
            Some(section) if subsections == Subsections::LeftOut => section.own.clone(),
            Some(section) => section.whole.clone(),
            None => source.outline.span(row.map_or(0..source.text.len(), |row| row.bytes.clone())),
        };
        let cost = tokens::estimate(span.of(&source.text));
        if cost > most_tokens {
            let target = prose::shell_word(
                &redactor.clean(&anchor.map_or(source.name.clone(), |anchor| format!("{}#{anchor}", source.name))),
            );
            let size = format!(
                "{}, about {} {} tokens",
                prose::count(span.line_count(), "line"),
                prose::grouped(cost as u64),
                tokens::TOKENIZER
            );
            return Err(Error::new(format!("{target} is too long to read at once: {size}")).hint(format!(
                "choose sections from `handoff docs outline {target}`, or print it with `handoff docs read --all`"
            )));
        }
        let (first_line, last_line) = (*span.lines.start(), *span.lines.end());
        let holds_it =
            |read: &Excerpt| read.path == source.name && read.first_line <= first_line && last_line <= read.last_line;
        if !sections.iter().any(holds_it) {
            let title = section.map(|section| &*section.title).or(anchor).map(|title| redactor.clean(title));
            let excerpt = row.map(|row| row.excerpt(&source.text));
            let text = redactor.clean(excerpt.as_deref().unwrap_or(span.of(&source.text)));
            sections.push(Excerpt { path: source.name.clone(), title, first_line, last_line, text });
        }
    }
    Ok(Reading { sections })
}

impl Reading {
    /// Markdown. Where there are several sections, a comment above each says where it is from.
    pub fn text(&self) -> String {
        let render = |excerpt: &Excerpt| {
            let Excerpt { path, first_line, last_line, text, .. } = excerpt;
            match self.sections.len() {
                1 => format!("{}\n", text.trim_end()),
                _ => format!("<!-- {path}:{first_line}-{last_line} -->\n{}\n", text.trim_end()),
            }
        };
        self.sections.iter().map(render).collect::<Vec<_>>().join("\n")
    }
}
