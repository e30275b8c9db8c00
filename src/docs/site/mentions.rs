//! The files that a page names without linking to them. Agents follow these as they follow links.

use std::ops::Range;

use crate::markdown::file::MarkdownFile;
use crate::text::cues::{Cue, Cues};

/// Where each word stands that ends in `.md`, in prose, in code or in a link.
pub fn markdown_paths(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut previous_end = 0;
    text.match_indices(".md").filter_map(move |(dot, _)| {
        let start = previous_end + text[previous_end..dot].trim_end_matches(in_path).len();
        previous_end = dot + ".md".len();
        let goes_on = text[previous_end..].starts_with(char::is_alphanumeric);
        (start < dot && !goes_on).then_some(start..previous_end)
    })
}

/// Each code span that could be a path.
pub fn code_paths(source: &MarkdownFile) -> impl Iterator<Item = &str> {
    let spans = source.outline.code_spans.iter().map(|span| source.text[span.clone()].trim_matches(['`', ' ']));
    let paths = spans.filter_map(|span| span.split([':', '#']).next());
    paths.filter(|path| path.contains(['/', '.']) && !path.contains(char::is_whitespace))
}

/// Each word of `text` that could be the path of a file.
pub fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|character| !in_path(character)).map(|word| word.trim_end_matches('.'));
    words.filter(|word| word.contains(['/', '.']))
}

/// Judged by the words that lead up to the mention `at`, in its sentence.
pub fn is_called_current(source: &MarkdownFile, at: &Range<usize>) -> bool {
    const REACH: usize = 120;
    let text = &source.text;
    let lead =
        text[text.floor_char_boundary(at.start.saturating_sub(REACH))..at.start].replace('\r', "").to_lowercase();
    // What follows "superseded by" is the newer file.
    let lead = lead.replace("superseded by", "");
    let lead = [". ", ".\n", "\n\n", "\n- ", "\n* ", "\n|", ".md"]
        .iter()
        .fold(&*lead, |lead, end| lead.rsplit(end).next().unwrap_or(lead));
    let cues = Cues::of(lead);
    let is_past = cues.has(Cue::Past) || cues.words.split(' ').any(|word| matches!(word, "supersedes" | "was"));
    let names_archive = text[at.clone()].to_lowercase().contains("archive");
    cues.has(Cue::Current) && !is_past && !names_archive
}

fn in_path(character: char) -> bool {
    character.is_alphanumeric() || "/.-_~".contains(character)
}
