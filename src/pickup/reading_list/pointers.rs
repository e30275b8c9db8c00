//! What a step points at: links, named files, `§ 2.1` and ids such as `BL-221`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::shelf::Shelf;
use crate::document::foreign::mention;
use crate::files::{self, Limit};
use crate::markdown::{Outline, Section};
use crate::markdown_file::MarkdownFile;

/// A section, or without one a whole file.
pub struct Target {
    pub doc: Rc<MarkdownFile>,
    pub section: Option<usize>,
}

impl Target {
    pub fn section(&self) -> Option<&Section> {
        self.section.map(|index| &self.doc.outline.sections[index])
    }

    pub fn bytes(&self) -> Range<usize> {
        self.section().map_or(0..self.doc.text.len(), |section| section.whole.bytes.clone())
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.doc.path == other.doc.path
            && self.bytes().start <= other.bytes().start
            && other.bytes().end <= self.bytes().end
    }

    fn at(doc: Rc<MarkdownFile>, address: &str) -> Option<Self> {
        let section = doc.outline.find(address).ok()?.index;
        Some(Self { doc, section: Some(section) })
    }
}

/// In the order in which `step` names them.
pub fn targets(shelf: &mut Shelf, step: &str) -> Vec<Target> {
    let mut found = Vec::new();
    let mut files = Vec::new();
    let links = Outline::of(step).links;
    let linked = links.iter().filter_map(|link| link.local().map(|to| (link.bytes.clone(), to.path, to.anchor)));
    let named = mention::files(step).filter(|file| !links.iter().any(|link| link.bytes.contains(&file.offset)));
    let named =
        named.map(|file| (file.offset..file.offset + file.path.len(), file.path.into(), file.anchor.map(Into::into)));
    for (bytes, path, anchor) in linked.chain(named) {
        let Some(doc) = (if path.is_empty() { Some(shelf.home.clone()) } else { shelf.find(&path) }) else { continue };
        let section = anchor.and_then(|anchor| Target::at(doc.clone(), &anchor));
        found.push((bytes.start, section.unwrap_or(Target { doc: doc.clone(), section: None })));
        files.push((bytes, doc));
    }
    for (bytes, address) in section_marks(step) {
        let is_gap = |gap: Option<&str>, words: &[&str]| {
            gap.is_some_and(|gap| words.contains(&gap.trim_matches([' ', '\n', '`', '*', ',', '('])))
        };
        let is_beside = |file: &Range<usize>| {
            is_gap(step.get(file.end..bytes.start), &["", "'s", "’s"])
                || is_gap(step.get(bytes.end..file.start), &["of", "in", "of the"])
        };
        let beside = files.iter().find(|(file, _)| is_beside(file)).map(|(_, doc)| doc.clone());
        // "`plan.md` § 2 and § 3": a number that the document itself lacks is in the file named last.
        let earlier = || files.iter().rev().find(|(file, _)| file.start < bytes.start).map(|(_, doc)| doc.clone());
        let target = match beside {
            Some(doc) => Target::at(doc, address),
            None => Target::at(shelf.home.clone(), address).or_else(|| Target::at(earlier()?, address)),
        };
        found.extend(target.map(|target| (bytes.start, target)));
    }
    let mut ids: Vec<_> = Vec::new();
    for (offset, id) in mention::ids(step) {
        if ids.iter().all(|&(_, known)| known != id) {
            ids.push((offset, id));
        }
    }
    let near = files.into_iter().map(|(_, doc)| doc.path.clone()).collect();
    found.extend(definitions(shelf, ids, near));
    found.sort_by_key(|(offset, _)| *offset);
    found.into_iter().map(|(_, target)| target).collect()
}

/// Each `§ 2.1`, "section 4" or `§ "Open questions"`, with the address that it gives.
fn section_marks(step: &str) -> Vec<(Range<usize>, &str)> {
    const MARKS: [&str; 14] = [
        "§",
        "ection ",
        "ections ",
        "ekcja ",
        "ekcji ",
        "озділ ",
        "озділі ",
        "аздел ",
        "азделе ",
        "ección ",
        "eção ",
        "bschnitt ",
        "ezione ",
        "第",
    ];
    let marks = MARKS.into_iter().flat_map(|mark| step.match_indices(mark));
    let addressed = marks.filter_map(|(at, mark)| {
        let rest = step[at + mark.len()..].trim_start();
        let start = step.len() - rest.len();
        let address = match rest.strip_prefix(['"', '“', '„', '«']) {
            Some(title) => title.split(['"', '”', '“', '»']).next()?,
            None => rest
                .split(|character: char| !character.is_ascii_alphanumeric() && character != '.')
                .next()?
                .trim_end_matches('.'),
        };
        let is_address = address.contains(|character: char| character.is_ascii_digit())
            || !rest.starts_with(address)
            || (mark == "§" && address.len() > 2);
        is_address.then_some((at..start + address.len(), address))
    });
    addressed.collect()
}

/// Where each id is defined. A heading wins over a row or an item, which may only report on it; the document
/// itself and the files that it names win over the project's other docs.
fn definitions(shelf: &mut Shelf, ids: Vec<(usize, &str)>, near: Vec<PathBuf>) -> Vec<(usize, Target)> {
    const MOST_BYTES: usize = 32 << 20;
    let mut found = Vec::new();
    let mut search = |shelf: &mut Shelf, ids: &mut Vec<(usize, &str)>, paths: &[PathBuf], form: Form| {
        let mut read = 0;
        for path in paths {
            if ids.is_empty() || read > MOST_BYTES {
                break;
            }
            let Ok(text) = files::read_text(path, Limit::MARKDOWN) else { continue };
            read += text.len();
            ids.retain(|&(offset, id)| {
                let target = definition(shelf, path, &text, id, form);
                target.map(|target| found.push((offset, target))).is_none()
            });
        }
    };
    let home = shelf.home.clone();
    let named = mention::paths(&home.text).into_iter().filter_map(|path| shelf.locate(&path));
    let nearby: Vec<_> = [home.path.clone()].into_iter().chain(near).chain(named).collect();
    // `R-2` and `WP7` mean something else in every other file.
    let (mut local, mut unique): (Vec<_>, Vec<_>) = ids.into_iter().partition(|(_, id)| id.len() < 5);
    for paths in [&nearby[..1], &nearby[1..]] {
        search(shelf, &mut local, paths, Form::Heading);
        search(shelf, &mut local, paths, Form::Entry);
    }
    search(shelf, &mut unique, &nearby, Form::Heading);
    let docs = if unique.is_empty() { Vec::new() } else { shelf.project_docs().to_vec() };
    search(shelf, &mut unique, &docs, Form::Heading);
    search(shelf, &mut unique, &nearby[1..], Form::Entry);
    search(shelf, &mut unique, &nearby[..1], Form::Entry);
    found
}

/// What an id opens where it is defined.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// A heading, or a file's name.
    Heading,
    /// A list item or a table's row.
    Entry,
}

fn definition(shelf: &mut Shelf, path: &Path, text: &str, id: &str, form: Form) -> Option<Target> {
    let ends_there = |rest: &str| {
        !rest.strip_prefix('.').unwrap_or(rest).starts_with(|next: char| next.is_ascii_digit())
            && !rest.starts_with(char::is_alphanumeric)
    };
    let opens_line = |&at: &usize| {
        let line_start = text[..at].bytes().rev().take(24).position(|byte| byte == b'\n').map_or(0, |back| at - back);
        let lead = text.get(line_start..at).filter(|lead| lead.len() < 24).map(str::trim_start);
        let lead = lead.filter(|lead| !lead.replace("[x]", "").contains(char::is_alphabetic));
        let has_form = |lead: &str| match form {
            Form::Heading => lead.starts_with('#'),
            Form::Entry => {
                lead.starts_with(|first: char| first.is_ascii_digit())
                    || ["|", "- ", "* "].iter().any(|mark| lead.starts_with(mark))
            }
        };
        lead.is_some_and(has_form) && ends_there(&text[at + id.len()..])
    };
    let name = path.file_name()?.to_string_lossy().to_uppercase();
    if form == Form::Heading && name.strip_prefix(id).is_some_and(|rest| rest == ".MD" || rest.starts_with(['-', '_']))
    {
        return Some(Target { doc: shelf.open(path)?, section: None });
    }
    let mut places = memchr::memmem::find_iter(text.as_bytes(), id).filter(opens_line).peekable();
    places.peek()?;
    let doc = shelf.open(path)?;
    let at = places.find(|&at| !doc.outline.in_code_block(at))?;
    Some(Target { section: doc.outline.section_at(at).map(|section| section.index), doc })
}
