//! The body of a private key: whole or cut off at either end, and whatever stands before each line.

use std::ops::Range;

use super::{Kind, Spans, scan, shape};
use crate::sorting;
use crate::text::byte_runs;

/// No key is longer, even with a prefix on each line.
const LONGEST_BLOCK: usize = 32 << 10;
/// Room between two lines of the body for a line number, a file's name, or the headers of an encrypted key.
const LONGEST_GAP: usize = 200;
const SHORTEST_FULL_LINE: usize = 32;

pub fn find(text: &str, spans: &mut Spans) {
    let mut labels: Vec<_> = ["PRIVATE KEY", "Private-Lines"]
        .iter()
        .flat_map(|label| memchr::memmem::find_iter(text.as_bytes(), label).map(|at| at..at + label.len()))
        .collect();
    sorting::by_key(&mut labels, |label| label.start);
    for (index, label) in labels.iter().enumerate() {
        let before = scan::line_before(text, label.start, 24);
        let body = if before.contains("BEGIN ") || text[label.clone()].ends_with("Lines") {
            let limit = labels.get(index + 1).map_or(text.len(), |next| next.start).min(label.end + LONGEST_BLOCK);
            body_after(text, label.end..text.floor_char_boundary(limit))
        } else if before.contains("END ") {
            let previous = index.checked_sub(1).map_or(0, |previous| labels[previous].end);
            body_before(
                text,
                text.ceil_char_boundary(previous.max(label.start.saturating_sub(LONGEST_BLOCK)))..label.start,
            )
        } else {
            None
        };
        spans.extend(body.map(|body| (body, Kind::PrivateKey)));
    }
}

fn body_after(text: &str, region: Range<usize>) -> Option<Range<usize>> {
    let mut body: Option<Range<usize>> = None;
    for run in base64_runs(text, region.clone()) {
        let reached = body.as_ref().map_or(region.start, |body| body.end);
        if run.start - reached > LONGEST_GAP || &text[run.clone()] == "END" {
            break;
        }
        // The last line is short, as is one that was cut off. In source code, both a written and a real break lead it.
        let is_last_line = || {
            let gap = &text[reached..run.start];
            body.is_some()
                && !gap.contains("\n\n")
                && gap.matches('\n').count() <= 2
                && (!gap.contains(char::is_alphabetic) || run.len() >= SHORTEST_FULL_LINE / 2)
                && is_encoded(&text[run.clone()], 4)
        };
        if is_encoded(&text[run.clone()], SHORTEST_FULL_LINE) || is_last_line() {
            body = Some(body.map_or(run.start, |body| body.start)..run.end);
        }
    }
    body
}

fn body_before(text: &str, region: Range<usize>) -> Option<Range<usize>> {
    let runs: Vec<_> = base64_runs(text, region.clone()).filter(|run| is_encoded(&text[run.clone()], 4)).collect();
    let mut start = region.end;
    for run in runs.iter().rev().filter(|run| run.len() >= SHORTEST_FULL_LINE) {
        if start - run.end > LONGEST_GAP {
            break;
        }
        start = run.start;
    }
    (start < region.end).then_some(start..runs.last()?.end)
}

fn base64_runs(text: &str, region: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    byte_runs(&text[region.clone()], is_base64).map(move |run| region.start + run.start..region.start + run.end)
}

fn is_encoded(run: &str, shortest: usize) -> bool {
    run.len() >= shortest && !shape::is_hex(run) && (run.ends_with('=') || !shape::is_wordy(run))
}
