//! What a side task is about, and whether a text speaks of it.

use std::collections::HashSet;

use crate::search::Query;
use crate::text::cues::{Cue, Cues};
use crate::text::sentences::names_in;
use crate::text::words;

pub struct Focus {
    pub query: Query,
    /// Its terms that are not generic. A text with none of them is about something else.
    pub specific: Query,
    /// Its terms that it spells as names.
    names: Query,
}

impl Focus {
    pub fn new(text: &str) -> Self {
        let subject =
            Some(subject(text)).filter(|subject| !Query::new(subject).is_empty()).unwrap_or_else(|| text.into());
        let specific = Query::without(&without(&subject, Cue::Generic), is_generic);
        let specific = if specific.is_empty() { Query::new(&subject) } else { specific };
        Self { query: Query::new(&subject), specific, names: Query::without(&names_in(text), is_generic) }
    }

    pub fn is_touched_by(&self, text: &str) -> bool {
        self.specific.matched_in(text) > 0
    }

    /// Whether a text that touches the focus and holds `matched` of its terms does so by more than chance: one word of many is chance.
    pub fn is_enough(&self, matched: usize) -> bool {
        matched >= 2 || matched == 1 && self.specific.len() <= 2
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        self.is_enough(self.query.matched_in(text)) && self.is_touched_by(text)
    }

    /// Whether `text` names it by at least half of its terms.
    pub fn is_close_to(&self, text: &str) -> bool {
        self.query.matched_in(text) * 2 >= self.query.len().min(6) && self.is_named_in(text)
    }

    /// Whether `text` shares a term that either spells as a name, such as `Redis` or `SQLite`.
    pub fn shares_a_name_with(&self, text: &str) -> bool {
        self.is_touched_by(text) && (self.names.matched_in(text) > 0 || self.is_touched_by(&names_in(text)))
    }

    /// Whether `text`, such as a todo, is about this and little else.
    pub fn is_subject_of(&self, text: &str) -> bool {
        let matched = self.query.matched_in(text);
        let mut stems = HashSet::new();
        if matched > 0 {
            words::each_stem(&subject(text), |stem| stems.extend([stem.to_owned()]));
        }
        let is_most_of_focus = matched * 2 > self.query.len() && matched * 5 >= stems.len();
        self.is_touched_by(text) && (is_most_of_focus || matched * 3 >= stems.len() * 2)
    }
}

/// `text` without the words that say what to do, which would match any other task as well.
fn subject(text: &str) -> String {
    without(text, Cue::TaskVerb)
}

/// Identifiers keep their spelling, by which a query splits them. Scripts without spaces are searched for the cue's words.
fn without(text: &str, cue: Cue) -> String {
    let kept = text.split_whitespace().map(|word| match Cues::of(word) {
        cues if word.contains(words::is_unspaced) => cues.without(cue),
        cues if cues.is_only(cue) => String::new(),
        _ => word.to_owned(),
    });
    kept.collect::<Vec<_>>().join(" ")
}

fn is_generic(word: &str) -> bool {
    words::dictionary_forms(word).map(Cues::of).any(|cues| cues.is_only(Cue::Generic) || cues.is_only(Cue::TaskVerb))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verb_that_any_task_has_is_no_match() {
        let focus = Focus::new("Fix the vatTable bug");
        assert!(focus.is_named_in("see vat_table.py") && !focus.is_named_in("Fix the discount bug"));
    }

    #[test]
    fn a_todo_is_taken_over_only_when_it_is_about_the_focus() {
        let focus = Focus::new("prototype a streaming CSV export and measure its memory");
        assert!(focus.is_subject_of("Try a streaming CSV export"));
        assert!(!focus.is_subject_of("Add the export button to the orders page"));
    }
}
