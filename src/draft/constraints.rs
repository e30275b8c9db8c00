//! The sentences of the person's that bind later work.

use std::collections::HashSet;

use super::abridge;
use super::material::Material;
use super::person::{Message, Person, Role};
use crate::document::{Item, cues, marks, words};
use crate::prose;
use crate::session::{EventNumber, Occasion};

/// A longer "sentence" is a paste with no stops in it.
const LONGEST_SENTENCE: usize = 700;
/// Of a huge paste, only the ends can be the person's own.
const END_BYTES: usize = 16_000;

pub struct Constraints(Vec<Constraint>);

struct Constraint {
    event: EventNumber,
    /// Redacted, and otherwise as it stands in its message.
    text: String,
    is_rejection: bool,
}

impl Constraints {
    pub fn of(material: &Material, person: &Person) -> Self {
        let mut seen = HashSet::new();
        let distinct = person.messages.iter().rev().filter(|message| seen.insert(message.text));
        let mut found: Vec<_> = distinct.flat_map(|message| in_message(material, message)).collect();
        found.sort_by_key(|constraint| constraint.event);
        Self(found)
    }

    /// Those that `goal` does not already quote.
    pub fn items(&self, goal: &[Item]) -> Vec<Item> {
        let shown: Vec<_> = goal.iter().map(Item::words).collect();
        let others = self.0.iter().filter(|constraint| {
            let words = words(&constraint.text);
            !shown.iter().any(|quote| quote.contains(&words))
        });
        let item = |constraint: &Constraint| {
            let occasion = if constraint.is_rejection { marks::REJECTING } else { "" };
            bullet(&constraint.text, &format!("{occasion} [{}]", constraint.event))
        };
        others.map(item).collect()
    }

    /// The redacted `text` of the message at `event`, less what stands under Constraints.
    pub fn remove_from(&self, event: EventNumber, mut text: String) -> String {
        for constraint in self.0.iter().filter(|constraint| constraint.event == event) {
            text = text.replacen(&constraint.text, "[…]", 1);
        }
        text.replace("[…] […]", "[…]")
    }
}

pub fn bullet(sentence: &str, ending: &str) -> Item {
    Item::bullet(&format!("\"{}\"{ending}", prose::one_line(sentence.trim_start_matches(['-', '*', '•', ' ']))))
}

fn in_message(material: &Material, message: &Message) -> Vec<Constraint> {
    let is_rejection = message.role == Role::Rejection;
    let constraint = |text: &str| Constraint { event: message.event, text: text.into(), is_rejection };
    if is_rejection {
        return vec![constraint(&abridge::abridge(&material.clean(message.text), abridge::LONG))];
    }
    // Redaction costs far more than looking, and most messages hold no rule.
    let is_own_rule = message.role != Role::AboutHandoff && *message.occasion != Occasion::ApprovedPlan;
    if !is_own_rule || binding_sentences(message.text).is_empty() {
        return Vec::new();
    }
    binding_sentences(&material.clean(message.text)).into_iter().map(constraint).collect()
}

/// The middle of a long message is often someone else's review or a spec, so only plain orders count there.
pub fn binding_sentences(text: &str) -> Vec<&str> {
    let is_long = text.len() > abridge::LONG && text.chars().count() > abridge::LONG;
    let typed = match text.len() > 2 * END_BYTES {
        true => {
            [&text[..text.floor_char_boundary(END_BYTES)], &text[text.ceil_char_boundary(text.len() - END_BYTES)..]]
                .into_iter()
                .flat_map(abridge::typed)
                .collect()
        }
        false => abridge::typed(text),
    };
    let sentences: Vec<_> = typed.into_iter().flat_map(abridge::sentences).collect();
    let at_an_end = |place: usize| place < 3 || place + 3 >= sentences.len();
    let binding = sentences.iter().enumerate().filter(|&(place, sentence)| {
        sentence.len() <= LONGEST_SENTENCE
            && (!is_long || at_an_end(place) || cues::is_only_a_rule(&words(sentence)))
            && cues::binds(sentence)
    });
    let mut found: Vec<_> = binding.map(|(_, sentence)| with_its_list(text, sentence)).collect();
    found.dedup_by(|item, list| list.as_bytes().as_ptr_range().contains(&item.as_ptr()));
    found
}

/// "Do not touch these:" means nothing without the list below it. `sentence` is a slice of `text`.
fn with_its_list<'a>(text: &'a str, sentence: &'a str) -> &'a str {
    let start = sentence.as_ptr().addr() - text.as_ptr().addr();
    let is_item = |line: &&str| {
        line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['-', '*', '•', '.', ')'])
    };
    let mut below = text[start + sentence.len()..].split_inclusive('\n');
    let line_end = below.next().filter(|rest| sentence.ends_with([':', '：']) && rest.trim().is_empty());
    let list = line_end.map_or(0, |line_end| line_end.len() + below.take_while(is_item).map(str::len).sum::<usize>());
    if list > 2 * LONGEST_SENTENCE { sentence } else { text[start..start + sentence.len() + list].trim_end() }
}
