//! The files and the ids that a text names.

use crate::text::slices::place_in;

use std::collections::HashSet;

/// A path as it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NamedFile<'a> {
    pub path: &'a str,
    pub anchor: Option<&'a str>,
    /// `260-300` of `plan.md:260-300`.
    pub lines: Option<&'a str>,
    /// Where it starts in the text.
    pub offset: usize,
}

/// Each run of characters that `belongs` accepts, with its offset.
fn runs(text: &str, belongs: impl Fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let runs = text.split(move |character| !belongs(character)).filter(|run| !run.is_empty());
    runs.map(move |run| (place_in(text, run).start, run))
}

/// `R-2` and `WP7` mean something else in every other file.
pub fn is_local_id(id: &str) -> bool {
    id.len() < 5
}

/// Ids such as `BL-221`, `ADR-0007`, `WP7` and `task-42`, each with its offset.
pub fn ids(text: &str) -> impl Iterator<Item = (usize, &str)> {
    const STANDARDS: [&str; 9] = ["UTF", "SHA", "ISO", "AES", "RSA", "GPT", "HTTP", "MD", "P"];
    const IN_LOWER_CASE: [&str; 8] = ["task-", "issue-", "bug-", "ticket-", "story-", "epic-", "adr-", "rfc-"];
    runs(text, |character| character.is_ascii_alphanumeric() || "-.".contains(character)).filter_map(|(offset, run)| {
        let id = run.trim_end_matches(['.', '-']);
        let (series, number) = id.split_at(id.find(|character: char| character.is_ascii_digit())?);
        let is_known = IN_LOWER_CASE.contains(&series);
        let series = series.trim_end_matches('-');
        let is_series = is_known
            || (series.starts_with(|first: char| first.is_ascii_uppercase()) && !series.contains(char::is_lowercase));
        let number = number.strip_suffix(|last: char| last.is_ascii_alphabetic()).unwrap_or(number);
        let is_number = number.chars().all(|character| character.is_ascii_digit() || "-.".contains(character));
        (is_series && is_number && id.len() <= 24 && !STANDARDS.contains(&series)).then_some((offset, id))
    })
}

/// The words that look like a file's path: in code spans, links or prose. Whether they exist is for the caller to see.
pub fn files(text: &str) -> impl Iterator<Item = NamedFile<'_>> {
    let belongs = |character: char| character.is_alphanumeric() || "_-./#:@~+%".contains(character);
    runs(text, belongs).filter_map(|(offset, run)| {
        let (path, anchor) = run.split_once('#').unwrap_or((run, ""));
        // Of a URL this leaves only the scheme.
        let mut parts = path.split(':').map(|part| part.trim_end_matches('.'));
        let (path, lines) = (parts.next()?, parts.next());
        // Chinese and Japanese put no space around a name.
        let is_unspaced = crate::text::words::is_unspaced;
        let path = path.trim_end_matches(is_unspaced);
        let is_in_prose = !text[..offset].ends_with(['`', '(', '<']);
        let path = if is_in_prose { path.trim_start_matches(is_unspaced) } else { path };
        let (stem, extension) = path.rsplit_once('.')?;
        let is_extension = (1..=8).contains(&extension.len())
            && extension.starts_with(|first: char| first.is_ascii_lowercase())
            && extension.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        let is_clear = !is_in_prose || path.contains('/') || extension == "md";
        let anchor = Some(anchor.trim_end_matches(['.', ':'])).filter(|anchor| !anchor.is_empty());
        (is_extension && is_clear && !stem.is_empty() && path.len() < 260).then_some(NamedFile {
            path,
            anchor,
            lines,
            offset,
        })
    })
}

/// The first few hundred distinct paths of `text`, in order.
pub fn paths(text: &str) -> Vec<String> {
    let mut seen = HashSet::new();
    files(text).map(|file| file.path).filter(|path| seen.insert(*path)).take(300).map(str::to_owned).collect()
}
