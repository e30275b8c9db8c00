//! Names a file the way its folder's other handoffs are named.

use std::mem::discriminant;
use std::path::{Path, PathBuf};

use jiff::civil::Date;

use crate::text::words::joined_by;

const SLUG_WORDS: usize = 6;

/// A free path in `folder`. `examples` are the handoffs there, in the order of their names.
pub fn free_path(folder: &Path, examples: &[PathBuf], project: &str, title: &str, date: Date) -> PathBuf {
    let stems: Vec<_> = examples.iter().filter_map(|path| path.file_stem()?.to_str()).collect();
    let stem = stem_like(&stems, project, title, date);
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let mut paths = std::iter::once(stem.clone()).chain(numbered).map(|stem| folder.join(format!("{stem}.md")));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

#[derive(PartialEq)]
enum Part<'a> {
    Kept(&'a str),
    Date(&'static str),
    Serial(&'a str),
    Slug,
}

fn stem_like(examples: &[&str], project: &str, title: &str, date: Date) -> String {
    let shapes: Vec<_> = examples.iter().map(|stem| parts(stem, project)).collect();
    let alike = |one: &[Part], other: &[Part]| {
        one.len() == other.len() && one.iter().zip(other).all(|(one, other)| discriminant(one) == discriminant(other))
    };
    let followers = |shape: &&Vec<Part>| shapes.iter().filter(|other| alike(other, shape)).count();
    let default = vec![Part::Date("%Y-%m-%d"), Part::Slug];
    let shape = shapes.iter().max_by_key(followers).unwrap_or(&default);
    let underscores = examples.last().is_some_and(|stem| stem.contains('_') && !stem.contains('-'));
    let separator = if underscores { "_" } else { "-" };
    let title = title.to_lowercase();
    let slug = joined_by(&title, "").take(SLUG_WORDS).collect::<Vec<_>>().join(separator);
    let slug = &slug[..slug.floor_char_boundary(80)];
    let pieces = shape.iter().map(|part| match part {
        Part::Kept(text) => text.to_string(),
        Part::Date(format) => date.strftime(format).to_string(),
        Part::Serial(last) => format!("{:01$}", last.parse::<u64>().unwrap_or(0) + 1, last.len()),
        Part::Slug if slug.is_empty() => "handoff".into(),
        Part::Slug => slug.to_owned(),
    });
    pieces.collect::<Vec<_>>().join(separator)
}

fn parts<'a>(mut stem: &'a str, project: &str) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    while !stem.is_empty() {
        let word = stem.split(['-', '_', ' ']).next().unwrap_or(stem);
        let is_date = |format, length| {
            stem.get(..length).is_some_and(|start| Date::strptime(format, start).is_ok_and(|date| date.year() >= 2000))
        };
        let (part, length) = if is_date("%Y-%m-%d", 10) {
            (Part::Date("%Y-%m-%d"), 10)
        } else if is_date("%Y%m%d", 8) {
            (Part::Date("%Y%m%d"), 8)
        } else if word.eq_ignore_ascii_case("handoff") {
            (Part::Kept(word), word.len())
        } else if let Some(name) =
            stem.get(..project.len()).filter(|name| !name.is_empty() && name.eq_ignore_ascii_case(project))
        {
            (Part::Kept(name), name.len())
        } else if word.len() < 6
            && word.parse::<u64>().is_ok()
            && parts.iter().all(|part| matches!(part, Part::Kept(_)))
        {
            (Part::Serial(word), word.len())
        } else {
            (Part::Slug, word.len())
        };
        if part != Part::Slug || !parts.contains(&Part::Slug) {
            parts.push(part);
        }
        stem = stem[length..].trim_start_matches(['-', '_', ' ']);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_their_neighbours() {
        for (examples, expected) in [
            (&[][..], "2026-01-31-fix-the-cart"),
            (&["2025-07-31-six-pr-wave", "notes", "2025-08-01-x"], "2026-01-31-fix-the-cart"),
            (&["HANDOFF-shop-skills-20250923"], "HANDOFF-shop-fix-the-cart-20260131"),
            (&["HANDOFF-auth"], "HANDOFF-fix-the-cart"),
            (&["008_login", "009_password_reset"], "010_fix_the_cart"),
            (&["handoff-2025-12-01"], "handoff-2026-01-31"),
        ] {
            assert_eq!(stem_like(examples, "shop", "Fix ../the cart!", jiff::civil::date(2026, 1, 31)), expected);
        }
    }
}
