//! **What:** headings under one parent that are the same, or differ only by a number; or one such as "Result 7".
//! The same subheadings under different parents are fine: the parent tells them apart.
//!
//! **Why:** a session chooses what to read from the outline. Among these it cannot, so it reads them all.
//!
//! **Example:** "Result 6", "Result 7". Write "Result 7: batching halves the latency".

use std::collections::BTreeMap;

use super::{Fault, Page, Rule, Site};
use crate::docs::role::Role;
use crate::markdown::Section;
use crate::text::dates::date_in;
use crate::text::languages::WordList;

pub const RULE: Rule = Rule { name: "vague-headings", finds_stale_state: false, check };

/// Their numbers are what a reader looks for.
static LOOKED_UP_BY_NUMBER: WordList = WordList::named("looked up by number");

/// With a number and no more, one of these is vague even alone.
static SAY_NOTHING: WordList = WordList::named("vague titles");

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    let is_read_whole = page.lines() <= site.settings.entry_lines && !matches!(page.role, Role::Thread | Role::Log);
    if page.role == Role::Archive || page.is_always_loaded() || is_read_whole {
        return Vec::new();
    }
    let mut alike = BTreeMap::<_, Vec<&Section>>::new();
    for section in &page.source.outline.sections {
        alike.entry((section.parent, stem(&section.title))).or_default().push(section);
    }
    // Two numbered parts, as in "Option 1" and "Option 2", are read together anyway.
    let says_nothing = |section: &Section| {
        section.level > 1
            && section.title.ends_with(|last: char| last.is_ascii_digit())
            && SAY_NOTHING.has(&stem(&section.title))
    };
    let too_many = |group: &Vec<&Section>| {
        group.len() > 2 || (group.len() == 2 && group[0].title == group[1].title) || says_nothing(group[0])
    };
    let fault = |group: Vec<&Section>| {
        let (first, last) = (group[0], group[group.len() - 1]);
        let message = match first.title == last.title {
            true if group.len() == 1 => format!("{} does not say what its section holds.", site.quote(&first.title)),
            true => format!("{} headings side by side all read {}.", group.len(), site.quote(&first.title)),
            false => format!(
                "{} headings differ only by a number: {} to {}.",
                group.len(),
                site.quote(&first.title),
                site.quote(&last.title)
            ),
        };
        let tokens = group[usize::from(group.len() > 1)..]
            .iter()
            .map(|section| page.tokens_in(section.whole.bytes.clone()))
            .sum();
        Fault {
            line: *first.own.lines.start(),
            message,
            fix: "Say in each heading what its section found or decided.".into(),
            tokens,
        }
    };
    alike.into_values().filter(too_many).map(fault).collect()
}

/// "result" of "Result 7" and of "Result #7"; of most titles, the title.
fn stem(title: &str) -> String {
    let title = title.to_lowercase();
    let word = title.trim_end_matches(|character: char| character.is_ascii_digit() || " #.:".contains(character));
    let is_counted = word.chars().all(char::is_alphabetic) && !word.is_empty() && date_in(&title).is_none();
    let is_a_name = word.is_ascii() && !title[word.len()..].starts_with([' ', '#']);
    if is_counted && !is_a_name && !LOOKED_UP_BY_NUMBER.has(word) { word.to_owned() } else { title }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_finds, numbered, prose};
    use super::RULE;

    #[test]
    fn only_siblings_that_say_nothing_count() {
        let file = |heading: &str| numbered(4, &format!("## {heading}\n### Setup\n{}", prose(30)));
        assert_finds(&RULE, &[("a.md", &file("Result {}"))], &["4 headings differ only by a number"]);
        assert_finds(&RULE, &[("a.md", &file("Update"))], &["all read \"Update\""]);
        assert_finds(
            &RULE,
            &[("a.md", &file("Result {}: faster")), ("b.md", &file("Version {}")), ("c.md", &file("E{}"))],
            &[],
        );
    }

    #[test]
    fn a_numbered_result_is_vague_alone_and_a_step_is_not() {
        let text = format!("# Cache\n## Step 1\n{}## Result 7\nx\n", prose(100));
        assert_finds(&RULE, &[("a.md", &text)], &["\"Result 7\" does not say"]);
    }
}
