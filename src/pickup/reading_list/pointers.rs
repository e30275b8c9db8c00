//! What a step points at: links, named files, the sections that its prose names, and ids such as `BL-221`.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use super::ids;
use super::marks::{self, Mark, Name};
use super::shelf::Shelf;
use super::target::Target;
use crate::foreign::mention;
use crate::markdown::file::MarkdownFile;
use crate::markdown::{LinkKind, Outline};
use crate::sorting;
use crate::text::languages::WordList;

/// A file, with where the step names it.
type Named = (Range<usize>, Rc<MarkdownFile>);

#[derive(Default)]
pub struct Pointers {
    /// Each with where the step names it, and in that order.
    pub targets: Vec<(usize, Target)>,
    /// Each `FILE#ANCHOR` whose file has no such section. Unredacted.
    pub missing: Vec<String>,
}

impl Pointers {
    pub fn of(shelf: &mut Shelf, step: &str) -> Self {
        let mut pointers = Self::default();
        let files = pointers.add_files(shelf, step);
        for mark in marks::marks(step) {
            pointers.add_mark(&shelf.home, step, &mark, &files);
        }
        let mut ids: Vec<_> = Vec::new();
        for (offset, id) in mention::ids(step) {
            if ids.iter().all(|&(_, known)| known != id) {
                ids.push((offset, id));
            }
        }
        let near = files.into_iter().map(|(_, doc)| doc.path.clone()).collect();
        pointers.targets.extend(ids::definitions(shelf, ids, near));
        sorting::by_key(&mut pointers.targets, |(offset, _)| *offset);
        pointers
    }

    fn add_files(&mut self, shelf: &mut Shelf, step: &str) -> Vec<Named> {
        let home = shelf.home.clone();
        // `[text][label]` is a link only beside its definition.
        let definitions = home.outline.links.iter().filter(|link| link.kind == LinkKind::Definition);
        let text = definitions.fold(step.to_owned(), |text, link| text + "\n\n" + &home.text[link.bytes.clone()]);
        let mut links = Outline::of(&text).links;
        links.retain(|link| link.bytes.start < step.len());
        let linked =
            links.iter().filter_map(|link| link.local().map(|to| (link.bytes.clone(), to.path, to.anchor, None)));
        let named = mention::files(step).filter(|file| !links.iter().any(|link| link.bytes.contains(&file.offset)));
        let named = named.map(|file| {
            (file.offset..file.offset + file.path.len(), file.path.into(), file.anchor.map(Into::into), file.lines)
        });
        let mut files = Vec::new();
        for (bytes, path, anchor, lines) in linked.chain(named) {
            let Some(doc) = (if path.is_empty() { Some(home.clone()) } else { shelf.find(&path) }) else { continue };
            let lines = lines.and_then(line_range).or_else(|| line_range(anchor.as_ref()?.strip_prefix('L')?));
            let mut parts = lines.map_or(Vec::new(), |lines| at_lines(&doc, &lines));
            if let Some(anchor) = anchor.filter(|_| parts.is_empty()) {
                parts.extend(Target::at(&doc, &anchor));
                self.missing.extend(parts.is_empty().then(|| format!("{}#{anchor}", doc.name)));
            }
            if parts.is_empty() {
                parts.push(Target::whole(&doc));
            }
            self.targets.extend(parts.into_iter().map(|part| (bytes.start, part)));
            files.push((bytes, doc));
        }
        files
    }

    fn add_mark(&mut self, home: &Rc<MarkdownFile>, step: &str, Mark { bytes, name }: &Mark, files: &[Named]) {
        static FILE_THEN_SECTION: WordList = WordList::named("file, then section");
        static SECTION_THEN_FILE: WordList = WordList::named("section, then file");
        let is_gap = |gap: Option<&str>, words: &WordList| {
            gap.is_some_and(|gap| words.phrases().any(|it| it == gap.trim_matches([' ', '\n', '`', '*', ',', '('])))
        };
        let is_beside = |(file, _): &&Named| {
            is_gap(step.get(file.end..bytes.start), &FILE_THEN_SECTION)
                || is_gap(step.get(bytes.end..file.start), &SECTION_THEN_FILE)
        };
        let found = if let Some((_, doc)) = files.iter().find(is_beside) {
            let found = name.in_file(doc, true);
            if let (None, Name::Signed(address, _)) = (&found, name) {
                self.missing.push(format!("{}#{address}", doc.name));
            }
            found
        } else {
            // "`plan.md` § 2 and § 3": a number that the document itself lacks is in the file named last.
            let (earlier, later): (Vec<_>, Vec<_>) = files.iter().partition(|(file, _)| file.start < bytes.start);
            let is_signed = matches!(name, Name::Signed(..));
            let others = earlier.into_iter().rev().chain(later.into_iter().filter(|_| !is_signed));
            let others = others.take(if is_signed { 1 } else { usize::MAX }).map(|(_, doc)| doc);
            [home].into_iter().chain(others).find_map(|doc| name.in_file(doc, false))
        };
        self.targets.extend(found.into_iter().flatten().map(|target| (bytes.start, target)));
    }
}

/// Of `260`, `260-300` or `260-L300`.
fn line_range(text: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(first.parse().ok()?..=last.trim_start_matches('L').parse().ok()?)
}

fn at_lines(doc: &Rc<MarkdownFile>, lines: &RangeInclusive<usize>) -> Vec<Target> {
    const MOST: usize = 32;
    let sections = doc.outline.sections.iter().skip_while(|section| section.own.lines.end() < lines.start());
    let sections = sections.take_while(|section| section.own.lines.start() <= lines.end());
    sections.take(MOST).map(|section| Target::of_section(doc, section)).collect()
}
