//! Tells what a person typed from what they pasted, and shortens a message without rewording it.

use std::ops::Range;

use crate::text::cues::{Cue, Cues};
use crate::text::fences::{fences, opening_marks};
use crate::text::prose;

const SEARCHED_LINES: usize = 400;
const VERDICT_LINES: usize = 40;
const TELLING_LINES: usize = 3;
/// Up to this, a message is kept whole, whatever is in it.
const ALWAYS_WHOLE: usize = 600;
/// Past this, a message with many lines of output is taken for one paste with a few words around it.
const LONG: usize = 1_500;
/// This many characters of a message always stay.
const OPENING: usize = 220;
/// The start of a paste says what it is.
const PASTE_OPENING: usize = 140;

/// `text` in about `limit` bytes: pastes give way first, then the middle.
pub fn abridge(text: &str, limit: usize) -> String {
    let text = text.trim();
    if text.len() <= ALWAYS_WHOLE.min(limit) {
        return text.to_owned();
    }
    let opening = opening_end(text);
    let mut kept = String::new();
    let mut copied = 0;
    for paste in pastes(text) {
        let start = word_end(text, text.floor_char_boundary(paste.start + PASTE_OPENING)).max(opening);
        // A log ends on what went wrong.
        let last_line = text[..paste.end].trim_end().rfind('\n').filter(|&newline| paste.end - newline < PASTE_OPENING);
        let paste = paste.start
            ..last_line
                .filter(|&newline| opening_marks(text[newline..paste.end].trim()).is_none())
                .map_or(paste.end, |newline| newline + 1);
        if start + PASTE_OPENING < paste.end {
            kept += &text[copied..start];
            kept += &match text[start..paste.end].trim().lines().count() {
                0 | 1 => " […]\n".into(),
                lines => format!(" [… {} more]\n", prose::count(lines, "pasted line")),
            };
            copied = paste.end;
        }
    }
    kept += &text[copied..];
    without_middle(kept.trim_end(), limit)
}

/// The start of a text that someone else wrote, which says what it is, without its empty lines.
pub fn opening_lines(text: &str, limit: usize) -> String {
    let text = text.trim();
    let end = if text.len() <= limit { text.len() } else { break_near(text, limit).max(opening_end(text)) };
    let end = fences(text)
        .iter()
        .find(|it| it.bytes.start > OPENING && it.bytes.contains(&end))
        .map_or(end, |it| it.bytes.start);
    let lines: Vec<_> = text[..end].lines().filter(|line| !line.trim().is_empty()).collect();
    lines.join("\n") + if end < text.len() { " […]" } else { "" }
}

/// The start and the end of `text`, which is where a request and a conclusion stand.
fn without_middle(text: &str, limit: usize) -> String {
    let head = break_near(text, limit * 2 / 3).max(opening_end(text));
    let tail = break_near(text, text.len().saturating_sub(limit / 3));
    if text.len() <= limit || tail < head + 80 {
        return text.to_owned();
    }
    let (head, tail) = (text[..head].trim_end(), text[tail..].trim_start());
    // A fence that the cut leaves open would turn the rest into code.
    let blocks = fences(text);
    let fence_at = |at: usize| {
        let block = blocks.iter().find(|it| it.bytes.start < at && at < it.bytes.end);
        block
            .and_then(|it| opening_marks(&text[it.bytes.clone()]))
            .map(|marks| format!("{marks}\n"))
            .unwrap_or_default()
    };
    format!("{head}\n{}[…]\n{}{tail}", fence_at(head.len()), fence_at(text.len() - tail.len()))
}

/// The stretches of `text` in order, each with whether it was pasted.
pub fn stretches(text: &str) -> Vec<(&str, bool)> {
    let mut stretches = Vec::new();
    let mut start = 0;
    for paste in pastes(text) {
        stretches.extend([(&text[start..paste.start], false), (&text[paste.clone()], true)]);
        start = paste.end;
    }
    stretches.push((&text[start..], false));
    stretches.retain(|(stretch, _)| !stretch.trim().is_empty());
    stretches
}

/// The stretches of `text` that the person typed.
pub fn typed(text: &str) -> Vec<&str> {
    stretches(text).into_iter().filter(|(_, is_pasted)| !is_pasted).map(|(stretch, _)| stretch).collect()
}

/// The arguments of `/review the parser`. Any other text stays as it is.
pub fn without_command_name(text: &str) -> &str {
    let (name, arguments) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    if name.starts_with(['/', '$']) && !name[1..].contains('/') { arguments.trim_start() } else { text }
}

/// Whether a program wrote most of `text`.
pub fn is_output(text: &str) -> bool {
    typed(text).iter().map(|stretch| stretch.len()).sum::<usize>() * 2 < text.len()
}

/// Whether `text` has the headings of a document, which was rather pasted or prepared than typed.
pub fn is_document(text: &str) -> bool {
    text.len() > ALWAYS_WHOLE
        && text.lines().filter(|line| line.starts_with('#') || line.starts_with("**")).count() >= 2
}

/// The first lines of a program's output that report a fault; with none, its last line.
pub fn telling_lines(output: &str) -> Vec<&str> {
    let lines = || {
        output.lines().map(str::trim).filter(|line| line.contains(char::is_alphabetic) && opening_marks(line).is_none())
    };
    let has_words = |line: &&str| line.contains(' ') || line.len() > 24;
    let mut telling: Vec<_> =
        lines().take(SEARCHED_LINES).filter(has_words).filter(|line| names_a_fault(line)).take(TELLING_LINES).collect();
    telling.extend(lines().next_back().filter(|_| telling.is_empty()));
    telling
}

fn names_a_fault(line: &str) -> bool {
    Cues::of(&line[..line.floor_char_boundary(240)]).has(Cue::Fault)
}

/// A verdict that a program prints in capitals, whatever its exit code.
pub fn failure_line(output: &str) -> Option<&str> {
    let is_verdict = |line: &&str| line.split([' ', ':', '\t']).take(3).any(|word| matches!(word, "FAIL" | "FAILED"));
    output.lines().rev().take(VERDICT_LINES).find(is_verdict)
}

/// Fenced blocks, and runs of lines that a program wrote.
fn pastes(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<(Range<usize>, usize)> = Vec::new();
    let (mut offset, mut lines, mut follows_paste) = (0, 0, false);
    let fenced = fences(text);
    let has_fence = |lines: &Range<usize>| {
        let next = fenced.get(fenced.partition_point(|fence| fence.bytes.end <= lines.start));
        next.is_some_and(|fence| fence.bytes.start < lines.end)
    };
    for line in text.split_inclusive('\n') {
        let range = offset..offset + line.len();
        offset = range.end;
        if line.trim().is_empty() {
            continue;
        }
        lines += 1;
        let weight = if has_fence(&range) { 3 } else { usize::from(looks_pasted(line)) * (1 + line.len() / 300) };
        match runs.last_mut() {
            _ if weight == 0 => {}
            Some((run, total)) if follows_paste => (run.end, *total) = (range.end, *total + weight),
            _ => runs.push((range, weight)),
        }
        follows_paste = weight > 0;
    }
    let unfenced = runs.iter().filter(|(run, _)| !has_fence(run)).map(|(_, weight)| weight).sum::<usize>();
    if let ([(first, _), ..], [.., (last, _)]) = (&runs[..], &runs[..])
        && (text.len() > LONG && unfenced * 3 >= lines || unfenced >= 3 && unfenced * 2 >= lines)
    {
        return std::iter::once(first.start..last.end).collect();
    }
    runs.into_iter().filter(|(_, weight)| *weight >= 3).map(|(run, _)| run).collect()
}

fn looks_pasted(line: &str) -> bool {
    let bare = line.trim();
    let is_list_item =
        bare.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['-', '*', '.', ')']) && bare.contains(' ');
    let is_indented = line.starts_with("  ") || line.starts_with('\t');
    let is_machine =
        |byte: &u8| matches!(byte, b'#' | b'$' | b'+' | b'/'..=b'>' | b'@' | b'['..=b']' | b'_' | b'{'..=b'}');
    let machine = bare.bytes().filter(is_machine).count();
    is_indented && !is_list_item
        || bare.starts_with(['[', '>', '$', '{', '}', '│', '⎿', '✓', '✗', '❯', '➜', '+'])
        // The icons of a shell's prompt.
        || !bare.is_ascii() && bare.contains(|c| ('\u{e000}'..='\u{f8ff}').contains(&c))
        || ["//", "./", "===", "--- ", "FAIL", "PASS", "ERROR"].iter().any(|start| bare.starts_with(start))
        || machine * 6 > bare.len()
}

fn opening_end(text: &str) -> usize {
    word_end(text, text.char_indices().nth(OPENING).map_or(text.len(), |(at, _)| at))
}

/// The end of the word at `at`, if that is near.
fn word_end(text: &str, at: usize) -> usize {
    text[at..]
        .char_indices()
        .take(30)
        .find(|(_, character)| character.is_whitespace())
        .map_or(at, |(ahead, _)| at + ahead)
}

/// A line's, or else a sentence's or a word's end near `at`.
fn break_near(text: &str, at: usize) -> usize {
    let at = text.floor_char_boundary(at);
    let start = text.floor_char_boundary(at.saturating_sub(120));
    let near = &text[start..text.floor_char_boundary(at + 40)];
    near.rfind('\n').or(near.rfind(". ").map(|dot| dot + 1)).map_or_else(|| word_end(text, at), |found| start + found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_closes_a_fence_with_its_own_marks() {
        for marks in ["```", "````", "~~~"] {
            let text = format!("Look:\n{marks}\n{}{marks}\nWhy?", "a line of the log\n".repeat(100));
            let kept = without_middle(&text, 600);
            let outside: String = crate::text::fences::outside_fences(&kept).collect();
            assert!(outside.contains("[…]") && outside.ends_with("Why?"), "{kept}");
        }
    }

    fn log(lines: usize) -> String {
        (0..lines).map(|line| format!("2026-01-31 12:00:{line:02} [worker-3] you must retry /jobs/{line}\n")).collect()
    }

    #[test]
    fn a_pasted_log_gives_way_to_the_words_around_it() {
        let message = format!("CI fails with this:\n{}Find out why, and never skip the test.", log(60));
        let short = abridge(&message, 2_000);
        assert!(short.starts_with(&message[..200]) && short.len() < 500, "{short}");
        assert!(short.ends_with("/jobs/59\nFind out why, and never skip the test."), "{short}");
        assert_eq!(typed(&message), ["CI fails with this:\n", "Find out why, and never skip the test."]);
    }

    #[test]
    fn long_typed_text_is_no_paste() {
        let message = "The export should list every order of the month, with its tax.\n".repeat(28);
        assert_eq!(abridge(&message, 2_000), message.trim());
        assert!(abridge(&message, 900).contains("\n[…]\nThe export"));
    }
}
