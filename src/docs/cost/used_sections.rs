//! Which sections of a file a session made use of: those whose own words it went on to use.

use std::collections::{HashMap, HashSet};

use crate::markdown::{Outline, Section};
use crate::session::{Event, EventKind};
use crate::text::words::names;

/// So many plain words count as much as one name from code, which is rarely repeated by chance.
const PLAIN_WORDS_PER_NAME: usize = 4;
const NAMES_NEEDED: usize = 2;

/// The words of the person and the agent, each with the last event that holds it.
pub struct Vocabulary(HashMap<String, usize>);

impl Vocabulary {
    pub fn of(events: &[Event]) -> Self {
        let mut last_use = HashMap::new();
        for (index, event) in events.iter().enumerate() {
            let (text, index) = match &event.kind {
                // What the person asked for is why the file was read, though it came first.
                EventKind::Said { text, .. } => (text.into(), usize::MAX),
                EventKind::Reply(text) | EventKind::Plan(text) => (text.load(), index),
                EventKind::Command(command) => (command.line.as_str().into(), index),
                EventKind::Edit { path, .. } => (path.into(), index),
                _ => continue,
            };
            for word in words(&text) {
                last_use.entry(word).and_modify(|last: &mut usize| *last = index.max(*last)).or_insert(index);
            }
        }
        Self(last_use)
    }

    /// The sections of `text` whose id, or enough of the words that no other section has, come after event `read`.
    pub fn used<'a>(&self, text: &str, outline: &'a Outline, read: usize) -> Vec<&'a Section> {
        let is_used = |word: &str| self.0.get(word).is_some_and(|&last| last > read);
        let own_words: Vec<HashSet<_>> =
            outline.sections.iter().map(|section| words(section.own.of(text)).collect()).collect();
        let mut sections_with = HashMap::<&str, usize>::new();
        own_words.iter().flatten().for_each(|word| *sections_with.entry(word).or_default() += 1);
        let shows_later = |section: &&Section| {
            let telling =
                own_words[section.index].iter().filter(|word| sections_with[word.as_str()] == 1 && is_used(word));
            let weight: usize =
                telling.map(|word| if word.chars().all(char::is_alphabetic) { 1 } else { PLAIN_WORDS_PER_NAME }).sum();
            weight >= NAMES_NEEDED * PLAIN_WORDS_PER_NAME || section.id().is_some_and(|id| is_used(&id.to_lowercase()))
        };
        outline.sections.iter().filter(shows_later).collect()
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let is_telling = |word: &&str| word.len() >= if word.chars().all(char::is_alphabetic) { 7 } else { 4 };
    names(text).filter(is_telling).map(str::to_lowercase)
}

/// A reading tool's output without the number that it puts before each line.
pub fn unnumbered(output: &str) -> String {
    fn bare(line: &str) -> Option<&str> {
        let rest = line.trim_start_matches(' ').strip_prefix(|first: char| first.is_ascii_digit())?;
        let rest = rest.trim_start_matches(|next: char| next.is_ascii_digit());
        ["→", "\t", ": ", "| ", ". "]
            .iter()
            .find_map(|mark| rest.strip_prefix(mark).or((rest == mark.trim_end()).then_some("")))
    }
    let is_numbered = 2 * output.lines().filter_map(bare).count() > output.lines().count();
    if is_numbered {
        output.lines().filter_map(bare).flat_map(|line| [line, "\n"]).collect()
    } else {
        output.to_owned()
    }
}
