//! The few lines of a text that bear most on a query.

use std::collections::VecDeque;
use std::ops::Range;

use super::Query;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Passage {
    /// Whole lines without the last one's ending, unless a line is too long for that.
    pub range: Range<usize>,
    /// The line that it starts on, from 1.
    pub line: usize,
}

#[derive(Clone, Copy)]
struct Place {
    term: usize,
    offset: usize,
    line: usize,
}

impl Query {
    /// The passage of `text` with the most, and the rarest, of the terms. Redact `text` first: half a
    /// secret matches no rule.
    pub fn best_passage(&self, text: &str, most_lines: usize, most_bytes: usize) -> Option<Passage> {
        let mut totals = vec![0_u32; self.terms.len()];
        self.scan(text, |found| totals[found.term] += 1);
        let weights: Vec<_> = totals.iter().map(|&total| 1.0 + 1.0 / f64::from(total.max(1))).collect();

        let mut window = VecDeque::<Place>::new();
        let mut counts = vec![0_u32; self.terms.len()];
        let mut best: Option<(f64, Place, Place)> = None;
        let (mut counted, mut line) = (0, 1);
        self.scan(text, |found| {
            line += newlines(&text[counted..found.offset]);
            counted = found.offset;
            let last = Place { term: found.term, offset: found.offset, line };
            window.push_back(last);
            counts[last.term] += 1;
            // A quarter of the room is kept for the words around the terms.
            let is_far = |first: &Place| line - first.line >= most_lines || counted - first.offset > most_bytes / 4 * 3;
            while let Some(first) = window.pop_front_if(|first| is_far(first)) {
                counts[first.term] -= 1;
            }
            let score: f64 =
                counts.iter().zip(&weights).filter(|(count, _)| **count > 0).map(|(_, weight)| weight).sum();
            if best.is_none_or(|(best, ..)| score > best) {
                best = window.front().map(|&first| (score, first, last));
            }
        });

        let (_, first, last) = best?;
        let spare_lines = most_lines - (last.line - first.line + 1);
        let range = widen(text, first.offset..last.offset, spare_lines, most_bytes);
        Some(Passage { line: first.line - newlines(&text[range.start..first.offset]), range })
    }
}

fn newlines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// Grows `core` to whole lines and then by `spare_lines`, as far as `most_bytes` allows.
fn widen(text: &str, core: Range<usize>, spare_lines: usize, most_bytes: usize) -> Range<usize> {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |newline| at + newline);
    let mut range = line_start(core.start)..line_end(core.end);
    if range.len() > most_bytes {
        let lead = (most_bytes - core.len()) / 3;
        let start = text.ceil_char_boundary(core.start.saturating_sub(lead).max(range.start));
        return start..text.floor_char_boundary((start + most_bytes).min(range.end));
    }
    for turn in 0..spare_lines {
        let after = (range.end + 1 < text.len()).then(|| range.start..line_end(range.end + 1));
        let before = (range.start > 0).then(|| line_start(range.start - 1)..range.end);
        // What follows a match usually explains it, so that side goes first.
        let sides = if turn % 2 == 0 { [after, before] } else { [before, after] };
        match sides.into_iter().flatten().find(|wider| wider.len() <= most_bytes) {
            Some(wider) => range = wider,
            None => break,
        }
    }
    range
}
