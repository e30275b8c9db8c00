//! The redact-secret crate, which knows many more vendors. Nothing else in the project names it.
//!
//! It is slow to start and to call, so it sees only the surroundings of words that look random and
//! that no rule of ours has claimed.

use std::ops::Range;
use std::sync::LazyLock;

use redact_secret::{BuiltInRegistry, DefaultPolicy, DetectionSelection};

use super::{Kind, Spans, scan, shape};

/// Enough to hold the name that a token is assigned to, and the rest of one that has punctuation in it.
const BEFORE: usize = 64;
const AFTER: usize = 1024;
/// Far below the sizes at which the crate refuses an input.
const LARGEST_WINDOW: usize = 64 << 10;

/// Our own rules cover these, and tell code and placeholders apart better.
const REPLACED: [&str; 3] = ["generic-token", "private-key", "connection-string"];

static REGISTRY: LazyLock<BuiltInRegistry> = LazyLock::new(|| {
    let all = BuiltInRegistry::with_built_in().expect("the crate's own detectors are valid");
    all.with_detection(&DetectionSelection::exclude(REPLACED)).expect("the pinned version has these detectors")
});

pub fn find_around(text: &str, words: &[Range<usize>], spans: &mut Spans) {
    let mut windows: Vec<Range<usize>> = Vec::new();
    for word in words.iter().filter(|word| word.len() < LARGEST_WINDOW) {
        let start = word.start - scan::line_before(text, word.start, BEFORE).len();
        let tail = text.as_bytes()[word.end..].iter().take(AFTER).take_while(|byte| byte.is_ascii_graphic());
        let end = word.end + tail.count();
        match windows.last_mut() {
            Some(last) if start <= last.end && last.len() < LARGEST_WINDOW => last.end = end,
            _ => windows.push(start..end),
        }
    }
    for window in windows {
        // Should the crate fail, what it was shown stays as our own rules left it.
        for finding in REGISTRY.scan(&text[window.clone()], &DefaultPolicy).unwrap_or_default() {
            let range = window.start + finding.range().start()..window.start + finding.range().end();
            if !shape::is_stand_in(&text[range.clone()]) {
                spans.push((range, Kind::Token));
            }
        }
    }
}
