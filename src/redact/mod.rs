//! Hides secrets and personal data in text, and keeps escape codes off the terminal.
//!
//! Each family of rules is one file with a `find` function. All of them read the same `view` of the
//! text and report byte ranges, which are merged and replaced here. Where only its context says
//! that a value is secret, `shape` tells it from a placeholder, a path, code or prose: hiding too
//! much ruins a handoff, whose worth is verbatim words and commands that run.
//!
//! The rules are plain scans, not regexes, because compiling those would cost more than most calls.

mod assignments;
mod commands;
mod key_blocks;
mod keywords;
mod library;
mod logins;
mod names;
mod numbers;
mod personal;
mod scan;
mod sentences;
mod shape;
#[cfg(test)]
mod tests;
mod urls;
mod vendors;
mod view;
mod wallets;
mod yaml;

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use self::keywords::Keywords;
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::sorting;

/// What every hidden value's placeholder starts with, as in `[REDACTED:token]`.
pub const MARK: &str = "[REDACTED";

/// How far past a cut a text must be redacted, so that a secret across the cut is still seen whole.
pub const MARGIN: usize = scan::LONGEST_VALUE;

/// Hiding a value changes its neighbours' context, so the result is checked again, this often at most.
const MOST_PASSES: usize = 4;

static KEYWORDS: LazyLock<Keywords<3>> =
    LazyLock::new(|| Keywords::new([assignments::keywords(), commands::keywords(), sentences::keywords()]));

/// Builds now what the first redaction would.
pub fn prepare() {
    LazyLock::force(&KEYWORDS);
}

/// What a hidden value was. Where two rules find the same value, the earlier kind names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    PrivateKey,
    Token,
    Password,
    Secret,
    Email,
    Iban,
    Card,
    Phone,
    PersonalId,
    /// A match of a pattern from the settings.
    Custom,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PrivateKey => "private-key",
            Self::Token => "token",
            Self::Password => "password",
            Self::Secret => "secret",
            Self::Email => "email",
            Self::Iban => "iban",
            Self::Card => "card",
            Self::Phone => "phone",
            Self::PersonalId => "personal-id",
            Self::Custom => "custom",
        })
    }
}

/// A value that [`Redactor::redact`] would hide.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HiddenValue {
    /// The line that it starts on, from 1.
    pub line: usize,
    pub kind: Kind,
    pub range: Range<usize>,
}

type Spans = Vec<(Range<usize>, Kind)>;

/// By default, with the built-in rules alone.
#[derive(Default)]
pub struct Redactor {
    patterns: Vec<Regex>,
    known: Vec<String>,
}

impl Redactor {
    pub fn new(settings: &Settings) -> Result<Self> {
        Self::with_patterns(&settings.redact_patterns)
    }

    fn with_patterns(patterns: &[String]) -> Result<Self> {
        let compile = |pattern: &String| {
            Regex::new(pattern).map_err(|error| {
                Error::new(format!("cannot use `{pattern}` in `redact.patterns`: {error}"))
                    .hint("correct it in the project's .handoff.toml or in your handoff/config.toml")
            })
        };
        Ok(Self { patterns: patterns.iter().map(compile).collect::<Result<_>>()?, known: Vec::new() })
    }

    /// Also hides these passwords, which nothing in their shape gives away.
    #[must_use]
    pub fn knowing<'a>(mut self, passwords: impl IntoIterator<Item = &'a str>) -> Self {
        self.known.extend(passwords.into_iter().map(str::to_owned));
        self
    }

    /// `text` with its secrets hidden, and otherwise byte for byte the same.
    pub fn redact(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for _ in 0..MOST_PASSES {
            let spans = self.spans(&text);
            if spans.is_empty() {
                break;
            }
            let mut hidden = String::with_capacity(text.len());
            let mut copied = 0;
            for (range, kind) in spans {
                hidden.extend([&text[copied..range.start], MARK, ":", &kind.to_string(), "]"]);
                copied = range.end;
            }
            text = hidden + &text[copied..];
        }
        text
    }

    /// `text` as it may be stored or printed: [`printable`], then redacted.
    pub fn clean(&self, text: &str) -> String {
        self.redact(&printable(text))
    }

    /// The secrets and personal data in `text`, in order.
    pub fn findings(&self, text: &str) -> Vec<HiddenValue> {
        let (mut counted, mut line) = (0, 1);
        let locate = |(range, kind): (Range<usize>, Kind)| {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..range.start]).count();
            counted = range.start;
            HiddenValue { line, kind, range }
        };
        self.spans(text).into_iter().map(locate).collect()
    }

    /// In order, apart from each other, and clear of the placeholders already there.
    fn spans(&self, text: &str) -> Spans {
        let placeholders = view::placeholders(text);
        let view = view::of(text, &placeholders);
        let mut spans = Spans::new();
        let [names, programs, topics] = KEYWORDS.in_text(&view);
        assignments::find(&view, names, &mut spans);
        commands::find(&view, programs, &mut spans);
        sentences::find(&view, topics, &mut spans);
        for find in [
            key_blocks::find,
            vendors::find,
            urls::find,
            logins::find,
            wallets::find,
            yaml::find_kubernetes_secrets,
            personal::find,
        ] {
            find(&view, &mut spans);
        }
        for found in self.patterns.iter().flat_map(|pattern| pattern.find_iter(text)) {
            spans.push((found.range(), Kind::Custom));
        }
        for (start, password) in self.known.iter().flat_map(|password| text.match_indices(password)) {
            spans.push((start..start + password.len(), Kind::Password));
        }
        outside(&placeholders, merged(spans))
    }
}

fn merged(mut spans: Spans) -> Spans {
    sorting::by_key(&mut spans, |(range, kind)| (range.start, *kind));
    spans.dedup_by(|(next, _), (kept, _)| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}

fn outside(placeholders: &[Range<usize>], spans: Spans) -> Spans {
    let mut pieces = Spans::new();
    for (mut range, kind) in spans {
        let first = placeholders.partition_point(|placeholder| placeholder.end <= range.start);
        for placeholder in placeholders[first..].iter().take_while(|placeholder| placeholder.start < range.end) {
            pieces.push((range.start..placeholder.start, kind));
            range.start = placeholder.end;
        }
        pieces.push((range, kind));
    }
    pieces.retain(|(range, _)| !range.is_empty());
    pieces
}

/// What must be redacted of `text` before its first `bytes` may be shown.
pub fn with_margin(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes.saturating_add(MARGIN))]
}

/// How many values were hidden in `text`.
pub fn count_hidden(text: &str) -> usize {
    text.matches(MARK).count()
}

/// `text` without escape sequences, control characters other than tabs, or characters that reorder
/// what is shown, and with `\n` for every line ending.
pub fn printable(text: &str) -> String {
    let is_unsafe = |character: char| match character {
        '\t' | '\n' => false,
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    };
    // Each of them opens with one of these bytes, which most texts lack. Without a branch, this is a vector loop.
    let may_open_one =
        |byte: u8| (byte < b' ') & (byte != b'\t') & (byte != b'\n') | matches!(byte, 0x7F | 0xC2 | 0xE2);
    if !text.bytes().fold(false, |found, byte| found | may_open_one(byte)) || !text.contains(is_unsafe) {
        return text.to_owned();
    }
    // Line by line, so that an escape sequence that never ends cannot swallow the rest.
    let lines = text.split("\r\n").flat_map(|lines| lines.split(['\n', '\r']));
    let mut plain = lines.map(|line| anstream::adapter::strip_str(line).to_string()).collect::<Vec<_>>().join("\n");
    plain.retain(|character| !is_unsafe(character));
    plain
}
