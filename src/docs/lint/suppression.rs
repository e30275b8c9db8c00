//! `<!-- handoff-lint: ignore RULE… -->`: for its section, or for the file when it stands at the top.

use std::ops::RangeInclusive;

use crate::markdown::file::MarkdownFile;

const OPENER: &str = "<!-- handoff-lint: ignore";

/// For each comment, the lines that it covers and its words. With no words it covers every rule.
pub struct Suppressions<'a>(Vec<(RangeInclusive<usize>, Vec<&'a str>)>);

impl<'a> Suppressions<'a> {
    pub fn of(source: &'a MarkdownFile) -> Self {
        let MarkdownFile { text, outline, .. } = source;
        let comments = text.match_indices(OPENER).filter(|(at, _)| !outline.in_code(*at)).filter_map(|(at, _)| {
            let (inside, _) = text[at + OPENER.len()..].split_once("-->")?;
            let rules = inside.split(" -- ").next()?.split([' ', ',']).filter(|word| !word.is_empty());
            let section = outline.section_at(at).filter(|section| section.index > 0 || section.level > 1);
            Some((section.map_or(1..=usize::MAX, |section| section.whole.lines.clone()), rules.collect()))
        });
        Self(comments.collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().flat_map(|(_, rules)| rules.iter().copied())
    }

    pub fn cover(&self, rule: &str, line: usize) -> bool {
        self.0.iter().any(|(lines, rules)| lines.contains(&line) && (rules.is_empty() || rules.contains(&rule)))
    }
}
