//! Which kinds of record a transcript holds that its reader has never met. They show that a client has moved on.

use std::collections::BTreeSet;
use std::path::Path;

use super::json::Json;
use super::lines::{JsonLines, Record};
use crate::error::Result;

/// The kinds in a JSON Lines file that are not `known`.
pub fn unknown_in(path: &Path, kind: fn(Json<'_>) -> String, known: &str) -> Result<Vec<String>> {
    let gather = |kinds: &mut BTreeSet<String>, record: Record<'_>| _ = kinds.insert(kind(record.json));
    let (parts, _) = JsonLines::open(path)?.read_parts(gather)?;
    Ok(unknown(parts.into_iter().flatten(), known))
}

/// Those of `kinds` that are not `known`, each once.
pub fn unknown(kinds: impl IntoIterator<Item = String>, known: &str) -> Vec<String> {
    let distinct: BTreeSet<_> = kinds.into_iter().collect();
    distinct.into_iter().filter(|kind| !kind.is_empty() && !is_known(kind, known)).collect()
}

/// Whether `kind` is among the words of `known`. There, a `*` ends a prefix.
pub fn is_known(kind: &str, known: &str) -> bool {
    known
        .split_ascii_whitespace()
        .any(|name| name.strip_suffix('*').map_or(kind == name, |start| kind.starts_with(start)))
}
