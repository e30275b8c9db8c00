//! The sentences of the person's that bind later work.

use std::collections::HashSet;

use super::material::Material;
use super::person::{Message, Person, Role};
use super::{abridge, handoff_talk};
use crate::document::{Item, cues, marks, words};
use crate::session::{EventKind, EventNumber, Occasion, recorded_path};
use crate::text::prose;

/// A longer "sentence" is a paste with no stops in it.
const LONGEST_SENTENCE: usize = 700;
/// Of a huge paste, only the ends can be the person's own.
const END_BYTES: usize = 16_000;
const CALL_CHARACTERS: usize = 70;

pub struct Constraints(Vec<Constraint>);

struct Constraint {
    event: EventNumber,
    /// Redacted, and otherwise as it stands in its message.
    text: String,
    /// The tool call that it was the reason for rejecting.
    rejected: Option<String>,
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
        let others = self.0.iter().filter(|constraint| !is_stated_in(goal, &constraint.text));
        let item = |constraint: &Constraint| {
            let occasion = constraint.rejected.as_ref().map(|call| format!(" ({}{call})", marks::REJECTING));
            bullet(&constraint.text, &format!("{} [{}]", occasion.unwrap_or_default(), constraint.event))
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

/// Whether `items` hold the very sentences of `rule`. "Do not edit the tests in legacy/" does not hold "Do not edit the tests".
pub fn is_stated_in(items: &[Item], rule: &str) -> bool {
    let sentences = |text: &str| abridge::sentences(text).into_iter().map(words).collect::<Vec<_>>();
    let stated: Vec<_> =
        items.iter().flat_map(|item| sentences(&item.quoted().unwrap_or_else(|| item.text()))).collect();
    sentences(rule).iter().all(|sentence| stated.contains(sentence))
}

fn in_message(material: &Material, message: &Message) -> Vec<Constraint> {
    let constraint = |text: &str| Constraint { event: message.event, text: text.into(), rejected: None };
    if message.role == Role::Rejection {
        let reason = abridge::abridge(&material.clean(message.text), abridge::LONG);
        let call = rejected_call(material, message.event).map(|call| format!(": {call}"));
        return vec![Constraint { rejected: Some(call.unwrap_or_default()), ..constraint(&reason) }];
    }
    // Redaction costs far more than looking, and most messages hold no rule.
    if *message.occasion == Occasion::ApprovedPlan || binding_sentences(message.text).is_empty() {
        return Vec::new();
    }
    let binds_the_work =
        |sentence: &&str| message.role != Role::AboutHandoff || !handoff_talk::is_about_the_document(sentence);
    binding_sentences(&material.clean(message.text)).into_iter().filter(binds_the_work).map(constraint).collect()
}

/// "Not that one" means nothing without the call that it turned down.
fn rejected_call(material: &Material, rejection: EventNumber) -> Option<String> {
    match &material.session.events[..rejection.index()].last()?.kind {
        EventKind::Command(command) => Some(prose::code(&material.excerpt(&command.line, CALL_CHARACTERS))),
        EventKind::Plan(_) => Some("a plan".into()),
        EventKind::Tool(call) => {
            let input = call.input.load();
            let path = input.split('"').find(|text| recorded_path::is_rooted(text) && !text.contains("\\n"));
            let path = path.map(|path| format!(" {}", material.paths.shown(path))).unwrap_or_default();
            Some(prose::code(&material.excerpt(&format!("{}{path}", call.name), CALL_CHARACTERS)))
        }
        _ => None,
    }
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
            && !is_an_option(text, sentence)
    });
    let mut found: Vec<_> = binding.map(|(_, sentence)| with_its_list(text, sentence)).collect();
    found.dedup_by(|item, list| list.as_bytes().as_ptr_range().contains(&item.as_ptr()));
    found
}

/// An item of a list under a question is a choice that the person weighs. `sentence` is a slice of `text`.
fn is_an_option(text: &str, sentence: &str) -> bool {
    let end = sentence.as_ptr().addr() - text.as_ptr().addr() + sentence.len();
    let mut lines = text[..end].lines().rev().filter(|line| !line.trim().is_empty());
    lines.next().is_some_and(is_list_item)
        && lines.find(|line| !is_list_item(line)).is_some_and(|lead| lead.trim_end().ends_with(['?', '？']))
}

fn is_list_item(line: &str) -> bool {
    line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['-', '*', '•', '.', ')'])
}

/// "Do not touch these:" means nothing without the list below it. `sentence` is a slice of `text`.
fn with_its_list<'a>(text: &'a str, sentence: &'a str) -> &'a str {
    let start = sentence.as_ptr().addr() - text.as_ptr().addr();
    let mut below = text[start + sentence.len()..].split_inclusive('\n');
    let line_end = below.next().filter(|rest| sentence.ends_with([':', '：']) && rest.trim().is_empty());
    let list = line_end.map_or(0, |line_end| {
        line_end.len() + below.take_while(|line| is_list_item(line)).map(str::len).sum::<usize>()
    });
    if list > 2 * LONGEST_SENTENCE { sentence } else { text[start..start + sentence.len() + list].trim_end() }
}
