//! **What:** a rule in an always-loaded file, of `docs.rule_tokens` or more, that tells the story behind it.
//! One sentence of why is no story. A rule of half that size counts if it is dense with events.
//!
//! **Why:** every session pays for the story. What to do, one sentence of why and a link would serve.
//!
//! **Example:** "Never run migrations by hand. On 2026-03-02 we did, and it broke staging; we first thought…"

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Fault, Page, Rule, Site};
use crate::docs::role::Role;
use crate::markdown::file::MarkdownFile;
use crate::text::languages::WordList;
use crate::text::sentences::sentences;

pub const RULE: Rule = Rule { name: "incident-history", finds_stale_state: false, check };

/// Words that tell of the past, and the dates and numbers by which an event is cited.
static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    let events = WordList::named("past events").phrases().map(regex::escape).collect::<Vec<_>>().join("|");
    let story = "last (?:week|month|year|january|february|march|april|may|june|july|august|september|october|november|december)\
        |(?:we|i|an agent|the agent|claude) (?:first |then )?(?:once|had|lost|found|tried|spent|thought|discovered|shipped|saw|hit|ran|did)\
        |(?:two|three|four|five|[0-9]+) times|(?:was|were) (?:silently|lost|caught|deleted|reverted)";
    let citation = "(?:pr|issue|session|commit) #?[0-9][0-9a-f]*|20[0-9]{2}-[0-9]{2}-[0-9]{2}";
    Regex::new(&format!(
        r"(?i-u)\b(?:(?<story>{events}|{story})|(?<stamp>(?:as of|verified|since|until) )?(?:{citation}))\b"
    ))
    .expect("the pattern is a constant")
});

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    if page.role != Role::Instructions {
        return Vec::new();
    }
    let fault = |rule: Range<usize>| {
        let (text, tokens) = (&page.source.text[rule.clone()], page.tokens_in(rule.clone()));
        let signs = || SIGNS.captures_iter(text).filter(|sign| sign.name("stamp").is_none());
        let events: Vec<_> = signs().filter_map(|sign| sign.name("story")).collect();
        let starts: Vec<_> = signs().filter_map(|sign| Some(sign.get(0)?.start())).collect();
        let spans_sentences = starts.windows(2).any(|pair| {
            let between = text[pair[0]..text.ceil_char_boundary(pair[1] + 1)].replace(['\r', '\n'], " ");
            between.contains("; ") || sentences(&between).nth(1).is_some()
        });
        let least_tokens = site.settings.rule_tokens / if events.len() >= 3 { 2 } else { 1 };
        (tokens >= least_tokens && spans_sentences && !events.is_empty()).then(|| {
            let signs: Vec<_> = events.iter().take(3).map(|event| site.quote(event.as_str())).collect();
            let opening = site.quote(text.trim_start_matches(['-', '*', ' ']).replace("**", "").as_str());
            Fault {
                line: page.source.outline.line_at(rule.start),
                message: format!(
                    "The rule {opening} carries its history ({}) into every {}.",
                    signs.join(", "),
                    page.sessions()
                ),
                fix: "Keep what to do and one sentence of why; move the story to a file, and link to it.".into(),
                tokens,
            }
        })
    };
    rules_in(&page.source).into_iter().filter_map(fault).collect()
}

/// The items of lists, and the paragraphs between them.
fn rules_in(source: &MarkdownFile) -> Vec<Range<usize>> {
    let mut rules = source.outline.items.clone();
    let mut items = source.outline.items.iter().peekable();
    let (mut start, mut end) = (0, 0);
    for line in source.text.split_inclusive('\n').chain([""]) {
        while items.next_if(|item| item.end <= end).is_some() {}
        let in_item = items.peek().is_some_and(|item| item.start < end + line.len());
        if in_item || line.trim().is_empty() || line.starts_with(['#', '|']) || source.outline.in_code_block(end) {
            rules.extend((start < end).then_some(start..end));
            start = end + line.len();
        }
        end += line.len();
    }
    rules
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_finds, prose};
    use super::RULE;

    #[test]
    fn a_story_counts_and_a_date_stamp_does_not() {
        let text = format!(
            "- Never migrate by hand. On 2026-03-02 it broke staging. We lost a day.\n{0}\n# Ports\nAs of 2026-03-02 and PR #7:\n{0}\n\
             Use locks. We once lost a day; it happened again.\n{0}",
            prose(10)
        );
        assert_finds(&RULE, &[("CLAUDE.md", &text), ("notes.md", &text)], &["\"Never migrate by hand", "\"Use locks"]);
    }

    #[test]
    fn one_sentence_of_why_is_no_story_and_a_short_story_is_one() {
        let why = format!("- Check the edit. It has bitten three times. See BL-224.\n{}", prose(10));
        let story = "- Always pin dependencies. Last March the build broke when a small package released a new version; we spent \
            two days bisecting, and it turned out that the lockfile was ignored. It happened again in May.\n";
        assert_finds(&RULE, &[("CLAUDE.md", &format!("{why}{story}"))], &["\"Always pin"]);
    }
}
