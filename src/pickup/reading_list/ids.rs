//! Finds the entry, or the file, that an id such as `BL-221` stands for.

use std::path::{Path, PathBuf};

use super::shelf::Shelf;
use super::target::Target;
use crate::files::{self, Limit};
use crate::foreign::mention;

/// Where each id is defined. A heading wins over a row or an item, which may only report on it; the document
/// itself and the files that it names win over the project's other docs.
pub fn definitions(shelf: &mut Shelf, ids: Vec<(usize, &str)>, near: Vec<PathBuf>) -> Vec<(usize, Target)> {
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
    let (mut local, mut unique): (Vec<_>, Vec<_>) = ids.into_iter().partition(|(_, id)| mention::is_local_id(id));
    for paths in [&nearby[..1], &nearby[1..]] {
        search(shelf, &mut local, paths, Form::Heading);
        search(shelf, &mut local, paths, Form::Entry);
    }
    search(shelf, &mut unique, &nearby, Form::Heading);
    let mut docs = if unique.is_empty() { Vec::new() } else { shelf.project_docs().to_vec() };
    docs.retain(|path| *path != home.path);
    search(shelf, &mut unique, &docs, Form::Heading);
    search(shelf, &mut unique, &nearby[1..], Form::Entry);
    search(shelf, &mut unique, &docs, Form::Tracked);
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
    /// A table's row, or an item with a box. In a file that the document does not name, a plain item is only a mention.
    Tracked,
}

fn definition(shelf: &mut Shelf, path: &Path, text: &str, id: &str, form: Form) -> Option<Target> {
    if form == Form::Heading && is_named_for(path, id) {
        return Some(Target::whole(&shelf.open(path)?));
    }
    // Parsing costs more than searching, so only a file with the id near the start of a fitting line is parsed.
    let may_open_line = |at: usize| {
        let before = &text[text.floor_char_boundary(at.saturating_sub(32))..at];
        let lead = before.rsplit_once('\n').map(|(_, lead)| lead).or((before.len() == at).then_some(before));
        lead.is_some_and(|lead| lead.trim_start().starts_with('#') == (form == Form::Heading))
    };
    memchr::memmem::find_iter(text.as_bytes(), id).find(|&at| may_open_line(at))?;
    let doc = shelf.open(path)?;
    if form == Form::Heading {
        let section = doc.outline.sections.iter().find(|section| section.opens_with_id(id))?;
        return Some(Target::of_section(&doc, section));
    }
    let is_tracked = |entry: &Target| entry.state().is_some() || entry.row().is_some_and(|row| row.head.is_some());
    Target::of_row(&doc, id).filter(|entry| form == Form::Entry || is_tracked(entry))
}

/// `adr-0007-cents.md`, `task-42 - Login.md`, or `0007-cents.md` in the folder of that series.
fn is_named_for(path: &Path, id: &str) -> bool {
    let lower = |name: Option<&std::ffi::OsStr>| name.unwrap_or_default().to_string_lossy().to_lowercase();
    let (name, id) = (lower(path.file_stem()), id.to_lowercase());
    let in_series = || {
        let (series, number) = id.split_once('-')?;
        let folder = lower(path.parent()?.file_name());
        let is_home = folder.trim_end_matches('s') == series || (series == "adr" && folder == "decisions");
        Some(is_home && name.split(['-', '_', ' ']).next()?.parse::<u32>().ok()? == number.parse::<u32>().ok()?)
    };
    name.strip_prefix(&id).is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '_', ' ']))
        || in_series() == Some(true)
}
