//! `docs outline`: what there is to read, and what each part costs.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::tree;
use crate::error::{Error, Result};
use crate::files::paths;
use crate::markdown::Section;
use crate::markdown::file::{self as markdown_file, Label, MarkdownFile};
use crate::redact::Redactor;
use crate::settings::Context;
use crate::text::{prose, tokens};

/// Room for the last line, which says what was folded.
const FOOTER: usize = 200;

#[derive(Debug, Serialize)]
pub struct Listing {
    /// The file, section or folder that was asked for.
    pub target: String,
    pub tokenizer: &'static str,
    pub tokens: usize,
    pub files: Vec<FileOutline>,
    /// Why some files of a folder are missing.
    pub unreadable: Vec<String>,
    #[serde(skip)]
    is_folder: bool,
}

#[derive(Debug, Serialize)]
pub struct FileOutline {
    pub path: String,
    pub lines: usize,
    pub tokens: usize,
    pub sections: Vec<SectionOutline>,
}

#[derive(Debug, Serialize)]
pub struct SectionOutline {
    pub level: u8,
    pub title: String,
    /// GitHub's anchor, unless the title holds a secret.
    pub anchor: Option<String>,
    /// A short form that `docs read` takes.
    pub address: String,
    pub first_line: usize,
    pub last_line: usize,
    /// With its subsections.
    pub tokens: usize,
}

/// Which rows the text shows.
#[derive(Debug, Clone, Copy)]
pub struct View {
    /// The most bytes to print.
    pub budget: usize,
    /// How many rows to pass over: those of earlier pages.
    pub skip: usize,
}

/// The outline of `FILE`, `FILE#ANCHOR` or a folder, redacted.
pub fn outline(context: &Context, target: &str) -> Result<Listing> {
    let redactor = Redactor::new(&context.settings)?;
    let (path, anchor) = markdown_file::split(context, target);
    let path = paths::normal(&context.absolute(path));
    let is_folder = path.is_dir() && anchor.is_none();
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    let mut target = markdown_file::name(context, &path);
    if is_folder {
        let walk = tree::Walk::of(&path);
        errors = walk.errors;
        for path in walk.markdown {
            match MarkdownFile::open(context, &path) {
                Ok(source) => files.push(FileOutline::of(&source, None, &redactor)),
                Err(error) => errors.push(error),
            }
        }
        if files.is_empty() && errors.is_empty() {
            return Err(Error::new(format!("no Markdown files in {target}")).hint("name a file, or another folder"));
        }
    } else {
        let source = MarkdownFile::open(context, &path)?;
        let within = anchor.map(|anchor| source.section(anchor, &redactor)).transpose()?;
        let file = FileOutline::of(&source, within, &redactor);
        if let Some(top) = within.and(file.sections.first()) {
            target = format!("{target}#{}", top.address);
        }
        files.push(file);
    }
    let unreadable = errors.iter().map(|error| error.cause().to_owned()).collect();
    let tokens = files.iter().map(|file| file.tokens).sum();
    Ok(Listing { target, tokenizer: tokens::TOKENIZER, tokens, files, unreadable, is_folder })
}

impl FileOutline {
    fn of(source: &MarkdownFile, within: Option<&Section>, redactor: &Redactor) -> Self {
        let MarkdownFile { outline, text, .. } = source;
        let shown = match within {
            Some(top) => &outline.sections[top.index..=top.index + outline.descendants(top).len()],
            None => &outline.sections[..],
        };
        // Each byte is counted once: a section's cost is a difference of running totals.
        let mut before = vec![if within.is_some() { 0 } else { tokens::count(&text[..outline.preamble.bytes.end]) }];
        for (place, section) in shown.iter().enumerate() {
            before.push(before[place] + tokens::count(section.own.of(text)));
        }
        let addresses = outline.short_addresses();
        let describe = |(place, section): (usize, &Section)| {
            let Label { title, address, redacted } = Label::of(section, &addresses, redactor);
            SectionOutline {
                level: section.level,
                title,
                anchor: (!redacted).then(|| outline.anchor(section).to_owned()),
                address,
                first_line: *section.whole.lines.start(),
                last_line: *section.whole.lines.end(),
                tokens: before[place + 1 + outline.descendants(section).len()] - before[place],
            }
        };
        Self {
            path: source.name.clone(),
            lines: within.map_or(outline.line_count(), |top| top.whole.line_count()),
            tokens: before[shown.len()],
            sections: shown.iter().enumerate().map(describe).collect(),
        }
    }

    fn rows(&self, deepest: u8) -> impl Iterator<Item = String> {
        self.sections.iter().filter(move |section| section.level <= deepest).map(|section| {
            let lines = format!("{}-{}", section.first_line, section.last_line);
            let (marks, title) = ("#".repeat(section.level.into()), prose::shorten(&section.title, 72));
            row(section.tokens, &lines, &format!("{marks} {title}  #{}", section.address))
        })
    }
}

/// One way to show a listing, and how to see what it folds.
struct Fold {
    rows: Vec<String>,
    note: Option<String>,
}

impl Listing {
    /// A table within the view's budget: deeper levels fold first, and what is still too long is paged.
    pub fn text(&self, view: View) -> String {
        let lines = prose::count(self.files.iter().map(|file| file.lines).sum(), "line");
        let files = if self.is_folder { prose::count(self.files.len(), "file") + ", " } else { String::new() };
        let tokens = prose::grouped(self.tokens as u64);
        let mut text = format!("{}: {files}{lines}, {tokens} {} tokens\n", self.target, self.tokenizer);
        let room = view.budget.saturating_sub(text.len() + FOOTER + 2 * self.target.len());
        let mut folds = if self.is_folder { self.folder_folds() } else { self.file_folds() };
        let fitting = folds.iter().position(|fold| fold.rows.iter().map(String::len).sum::<usize>() <= room);
        let Fold { rows, note } = folds.swap_remove(fitting.unwrap_or(folds.len() - 1));
        if rows.is_empty() {
            return text + "It has no headings.\n";
        }
        text += " tokens  lines\n";
        let (mut next, mut used) = (view.skip, 0);
        while let Some(row) = rows.get(next).filter(|row| used + row.len() <= room || used == 0) {
            text += row;
            (next, used) = (next + 1, used + row.len());
        }
        if next < rows.len() {
            let more = prose::count(rows.len() - next, "more row");
            text += &format!("{more}: `handoff docs outline {} --skip {next}`\n", prose::shell_word(&self.target));
        }
        text + &note.map_or_else(String::new, |note| note + "\n")
    }

    /// From the fullest to the shortest that still offers a choice.
    fn file_folds(&self) -> Vec<Fold> {
        let file = &self.files[0];
        let fold = |deepest| {
            let rows: Vec<_> = file.rows(deepest).collect();
            let folded = file.sections.len() - rows.len();
            let how = format!("`handoff docs outline {}#ANCHOR` opens a section", prose::shell_word(&file.path));
            Fold {
                rows,
                note: (folded > 0).then(|| format!("Folded {}: {how}.", prose::count(folded, "deeper heading"))),
            }
        };
        (1..=6).rev().map(fold).filter(|fold| fold.note.is_none() || fold.rows.len() > 1).collect()
    }

    fn folder_folds(&self) -> Vec<Fold> {
        let note = |what: &str| Some(format!("Folded {what}: `handoff docs outline PATH` opens a file or a folder."));
        let with_headings = |deepest| {
            let rows = self.files.iter().flat_map(|file| {
                [row(file.tokens, &file.lines.to_string(), &file.path)].into_iter().chain(file.rows(deepest))
            });
            let folds_some = self.files.iter().flat_map(|file| &file.sections).any(|section| section.level > deepest);
            Fold { rows: rows.collect(), note: note("headings").filter(|_| folds_some) }
        };
        let to_depth = |depth: usize| {
            let mut groups = BTreeMap::<&Path, Vec<&FileOutline>>::new();
            for file in &self.files {
                let path = Path::new(&file.path);
                let group = path.ancestors().nth(path.iter().count().saturating_sub(depth));
                groups.entry(group.unwrap_or(path)).or_default().push(file);
            }
            let rows = groups.into_iter().map(|(path, files)| {
                let name = match files[..] {
                    [file] => file.path.clone(),
                    _ => format!("{}/  ({})", path.display(), prose::count(files.len(), "file")),
                };
                let lines: usize = files.iter().map(|file| file.lines).sum();
                row(files.iter().map(|file| file.tokens).sum(), &lines.to_string(), &name)
            });
            Fold { rows: rows.collect(), note: note("headings and folders") }
        };
        let deepest = self.files.iter().map(|file| Path::new(&file.path).iter().count()).max().unwrap_or(1);
        let by_folder = (1..deepest).rev().map(to_depth).filter(|fold| fold.rows.len() > 1);
        [6, 3, 2, 1, 0].into_iter().map(with_headings).chain(by_folder).collect()
    }
}

fn row(tokens: usize, lines: &str, what: &str) -> String {
    format!("{:>7}  {lines:<9}  {what}\n", prose::grouped(tokens as u64))
}
