//! Links, and where their destinations are written.

use std::ops::Range;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub kind: LinkKind,
    /// The whole link.
    pub bytes: Range<usize>,
    /// The destination, with Markdown's escapes resolved.
    pub destination: String,
    /// Where the destination is written. That of a reference is in its definition.
    pub destination_bytes: Option<Range<usize>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LinkKind {
    /// `[text](destination)`, or an image.
    Inline,
    /// `[text][label]`, with the place of the definition that it uses.
    Reference { definition: Range<usize> },
    /// `[label]: destination`.
    Definition,
    /// An `href` or a `src` in HTML.
    Html,
}

/// A destination that is no URL.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LocalTarget {
    /// Percent-decoded, and empty for a link within its own file.
    pub path: String,
    pub anchor: Option<String>,
}

impl Link {
    pub fn local(&self) -> Option<LocalTarget> {
        let destination = self.destination.as_str();
        let in_scheme = |character: char| character.is_ascii_alphanumeric() || "+-".contains(character);
        let has_scheme = destination.split_once(':').is_some_and(|(scheme, _)| scheme.chars().all(in_scheme));
        if destination.is_empty() || has_scheme || destination.starts_with("//") {
            return None;
        }
        let (path, anchor) = destination.split_once('#').unwrap_or((destination, ""));
        let path = path.split_once('?').map_or(path, |(path, _query)| path);
        Some(LocalTarget { path: percent_decoded(path), anchor: (!anchor.is_empty()).then(|| percent_decoded(anchor)) })
    }
}

fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Where the destination stands that follows the first `opener` in `within`.
pub(super) fn destination_after(text: &str, within: Range<usize>, opener: &str) -> Option<Range<usize>> {
    let (_, rest) = text.get(within.clone())?.split_once(opener)?;
    let rest = rest.trim_start_matches(|character: char| character.is_ascii_whitespace() || character == '>');
    let start = within.end - rest.len();
    if let Some(bracketed) = rest.strip_prefix('<') {
        return Some(start + 1..start + 1 + bracketed.find('>')?);
    }
    let (mut depth, mut escaped) = (0, false);
    let length = rest.bytes().position(|byte| {
        match byte {
            b'(' if !escaped => depth += 1,
            b')' if !escaped => depth -= 1,
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
        depth < 0 || byte.is_ascii_whitespace()
    });
    Some(start..start + length.unwrap_or(rest.len()))
}

/// Each quoted attribute of the HTML at `within`: its name, and where its value stands.
pub(super) fn attributes(text: &str, within: Range<usize>) -> impl Iterator<Item = (&str, Range<usize>)> {
    let html = &text[within.clone()];
    html.match_indices('=').filter_map(move |(equals, _)| {
        let quote = html[equals + 1..].chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
        let name =
            html[..equals].rsplit(|character: char| !character.is_ascii_alphabetic() && character != '-').next()?;
        let start = within.start + equals + 2;
        Some((name, start..start + html[equals + 2..].find(quote)?))
    })
}
