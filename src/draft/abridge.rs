//! Tells what a person typed from what they pasted, and shortens a message without rewording it.

use std::ops::Range;

use crate::text::prose;

/// Up to this, a message is kept whole, whatever is in it.
const ALWAYS_WHOLE: usize = 600;
/// Past this, a message with many lines of output is taken for one paste with a few words around it.
pub const LONG: usize = 1_500;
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
                .filter(|&newline| !is_fence(&text[newline..paste.end]))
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

/// The start and the end of `text`, which is where a request and a conclusion stand.
pub fn without_middle(text: &str, limit: usize) -> String {
    let head = break_near(text, limit * 2 / 3).max(opening_end(text));
    let tail = break_near(text, text.len().saturating_sub(limit / 3));
    if text.len() <= limit || tail < head + 80 {
        return text.to_owned();
    }
    let (head, tail) = (text[..head].trim_end(), text[tail..].trim_start());
    // A fence that the cut leaves open would turn the rest into code.
    let closing = |part: &str| if part.lines().filter(|line| is_fence(line)).count() % 2 == 1 { "```\n" } else { "" };
    format!("{head}\n{}[…]\n{}{tail}", closing(head), closing(tail))
}

/// The stretches of `text` that the person typed.
pub fn typed(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for paste in pastes(text) {
        parts.push(&text[start..paste.start]);
        start = paste.end;
    }
    parts.push(&text[start..]);
    parts.retain(|part| !part.trim().is_empty());
    parts
}

/// Slices of `text`. A line ends a sentence, unless it was only wrapped.
pub fn sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let (mut start, mut line_start) = (0, 0);
    for (at, character) in text.char_indices() {
        let end = at + character.len_utf8();
        let ends_here = match character {
            '。' | '！' | '？' => true,
            '.' | '!' | '?' => text[end..].starts_with(char::is_whitespace) && !is_abbreviation(&text[start..at]),
            '\n' => at - std::mem::replace(&mut line_start, end) < 60 || !text[end..].starts_with(char::is_lowercase),
            _ => false,
        };
        if ends_here {
            sentences.push(text[start..end].trim());
            start = end;
        }
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

fn is_abbreviation(before_dot: &str) -> bool {
    let word = before_dot.rsplit([' ', '(', '\n']).next().unwrap_or_default();
    let is_list_number = word.len() < 3 && before_dot.trim_start() == word && word.parse::<u8>().is_ok();
    is_list_number || ["e.g", "i.e", "vs", "cf", "np", "z.B", "т.е", "напр"].contains(&word)
}

/// Fenced blocks, and runs of lines that a program wrote.
fn pastes(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<(Range<usize>, usize)> = Vec::new();
    let (mut offset, mut lines, mut in_fence, mut follows_paste) = (0, 0, false, false);
    for line in text.split_inclusive('\n') {
        let range = offset..offset + line.len();
        offset = range.end;
        if line.trim().is_empty() {
            continue;
        }
        lines += 1;
        in_fence ^= is_fence(line);
        let weight =
            if in_fence || is_fence(line) { 3 } else { usize::from(looks_pasted(line)) * (1 + line.len() / 300) };
        match runs.last_mut() {
            _ if weight == 0 => {}
            Some((run, total)) if follows_paste => (run.end, *total) = (range.end, *total + weight),
            _ => runs.push((range, weight)),
        }
        follows_paste = weight > 0;
    }
    let unfenced =
        runs.iter().filter(|(run, _)| !text[run.clone()].contains("```")).map(|(_, weight)| weight).sum::<usize>();
    if let ([(first, _), ..], [.., (last, _)]) = (&runs[..], &runs[..])
        && text.len() > LONG
        && unfenced * 3 >= lines
    {
        return std::iter::once(first.start..last.end).collect();
    }
    runs.into_iter().filter(|(_, weight)| *weight >= 3).map(|(run, _)| run).collect()
}

fn is_fence(line: &str) -> bool {
    let line = line.trim();
    line.starts_with("```") && !line.trim_start_matches('`').contains('`')
}

fn looks_pasted(line: &str) -> bool {
    let bare = line.trim();
    let is_list_item =
        bare.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['-', '*', '.', ')']) && bare.contains(' ');
    let is_indented = line.starts_with("  ") || line.starts_with('\t');
    let machine = bare.bytes().filter(|byte| byte.is_ascii_digit() || b"{}[]<>|=_/\\:;$#@+".contains(byte)).count();
    is_indented && !is_list_item
        || bare.starts_with(['[', '>', '$', '{', '}', '│', '⎿', '✓', '✗'])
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

    #[test]
    fn sentences_end_at_stops_and_lines_but_not_at_wraps() {
        let text = "1. Use tabs, e.g. in cart.py. Why?\nThis line is long enough to have been wrapped by an editor, so it\ngoes on\n直して。次へ";
        let expected = [
            "1. Use tabs, e.g. in cart.py.",
            "Why?",
            "This line is long enough to have been wrapped by an editor, so it\ngoes on",
            "直して。",
            "次へ",
        ];
        assert_eq!(sentences(text), expected);
    }
}
