//! What clients make of an instruction file's text and of their settings.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::loadout::Role;
use super::survey::Survey;
use crate::files::paths;
use crate::files::{self, Limit};
use crate::markdown::{FrontMatter, Outline};

/// How a client expands `@path`.
pub struct Imports<'a> {
    pub max_hops: usize,
    /// The folder that an import must lie in, and what is said of one that does not.
    pub within: Option<(&'a Path, &'a str)>,
    /// What reaches the model of an imported file.
    pub prepare: fn(&str) -> String,
}

impl Imports<'_> {
    /// Loads what `text`, the loaded file at `path`, imports, depth first.
    pub fn follow(&self, survey: &mut Survey<'_>, path: &Path, text: &str) {
        self.follow_at(survey, path, text, 1);
    }

    fn follow_at(&self, survey: &mut Survey<'_>, path: &Path, text: &str, hop: usize) {
        for target in imported(survey, path, text) {
            match self.within {
                _ if !target.exists() => survey.note(&target, "it is imported, but does not exist"),
                _ if hop > self.max_hops => survey.leave(&target, &format!("imports go only {} deep", self.max_hops)),
                Some((folder, reason)) if !paths::real(&target).starts_with(folder) => survey.leave(&target, reason),
                _ => {
                    let Some(text) = survey.read(&target).map(|text| (self.prepare)(&text)) else { continue };
                    survey.load(&target, Role::Import, &text);
                    self.follow_at(survey, &target, &text, hop + 1);
                }
            }
        }
    }
}

/// For a client that has no imports: notes the files that `text` tries to import.
pub fn leave_imports(survey: &mut Survey<'_>, path: &Path, text: &str) {
    for target in imported(survey, path, text) {
        survey.leave(&target, "`@` imports are not expanded");
    }
}

/// The files that `text` imports. One that is missing counts only if it is plainly a file, unlike `@alice` or `@types/node`.
fn imported(survey: &Survey<'_>, path: &Path, text: &str) -> Vec<PathBuf> {
    if !text.contains('@') {
        return Vec::new();
    }
    let target = |(_, name): (usize, String)| {
        let target = match name.strip_prefix("~/") {
            Some(in_home) => survey.env.home.join(in_home),
            None => path.parent()?.join(&name).components().collect(),
        };
        (target.is_file() || (name.ends_with(".md") && !target.exists())).then_some(target)
    };
    import_names(text, &Outline::of(text)).into_iter().filter_map(target).collect()
}

/// What `text` names after each `@` that starts a word, outside code and comments, with its offset.
pub fn import_names(text: &str, outline: &Outline) -> Vec<(usize, String)> {
    let (mut names, mut comment_end) = (Vec::new(), 0);
    let last_closer = text.rfind("-->").unwrap_or(0);
    for (at, sign) in text.match_indices(['@', '<']).filter(|(at, _)| !outline.in_code(*at)) {
        let rest = &text[at + 1..];
        if at < comment_end {
            continue;
        } else if sign == "<" && rest.starts_with("!--") && at < last_closer {
            comment_end = at + rest.find("-->").unwrap_or(0);
        } else if sign == "@" && text[..at].chars().next_back().is_none_or(char::is_whitespace) {
            let ends = |&(end, character): &(usize, char)| character.is_whitespace() && !rest[..end].ends_with('\\');
            let word = rest[..rest.char_indices().find(ends).map_or(rest.len(), |(end, _)| end)].replace("\\ ", " ");
            names.push((at, word.split('#').next().unwrap_or_default().trim_end_matches('.').to_owned()));
        }
    }
    names
}

/// The lines of `text` with their numbers, without front matter and without comments that open a line.
pub fn visible_lines(text: &str) -> Vec<(usize, &str)> {
    let outline = Outline::of(text);
    let (mut kept, mut offset) = (Vec::new(), 0);
    let mut hidden_until = FrontMatter::of(text).map_or(0, |front| front.end);
    // The blank lines at the top, and after what is hidden, go too.
    let mut after_hidden = true;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let start = offset;
        offset += line.len();
        if start >= hidden_until && line.trim_start().starts_with("<!--") && !outline.in_code_block(offset - 1) {
            hidden_until = text[start..].find("-->").map_or(0, |end| start + end + "-->".len());
        }
        let rest = text[hidden_until.clamp(start, offset)..offset].trim_end_matches(['\r', '\n']);
        after_hidden = (after_hidden || hidden_until > start) && rest.trim().is_empty();
        if !after_hidden {
            kept.push((number, rest));
        }
    }
    kept.truncate(kept.iter().rposition(|(_, line)| !line.trim().is_empty()).map_or(0, |last| last + 1));
    kept
}

pub fn joined(lines: &[(usize, &str)]) -> String {
    lines.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n")
}

pub fn without_front_matter(text: &str) -> &str {
    &text[FrontMatter::of(text).map_or(0, |front| front.end)..]
}

/// The length of `text` as a JavaScript client counts it.
pub fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The settings in a JSON file that may have comments. A broken file is noted, and counts as none.
pub fn settings<T: DeserializeOwned>(survey: &mut Survey<'_>, path: &Path) -> Option<T> {
    let text = files::read_text(path, Limit::SETTINGS).ok()?;
    let parsed = jsonc_parser::parse_to_serde_value::<Option<T>>(&text, &Default::default());
    parsed.map_err(|error| survey.leave(path, &format!("these settings cannot be read: {error}"))).ok()?
}
