//! Which sentences of a text lay down a rule, by their wording alone.

use super::subject::subject_stems;
use super::{hearsay, pastes};
use crate::document::Heading;
use crate::text::cues::{Cue, Cues};
use crate::text::sentences::sentences;
use crate::text::slices::{place_in, starts_in};
use crate::text::words;

/// A longer "sentence" is a paste with no stops in it.
const LONGEST_SENTENCE: usize = 700;
/// "No emojis in commit messages" forbids. A longer "no …" answers something.
const LONGEST_BAN: usize = 6;
/// "Use pnpm, not npm" holds for all work. A longer "use …" asks for one change.
const LONGEST_CONVENTION: usize = 10;
/// A longer message is often someone else's review or a spec, so only plain orders count in its middle.
pub(super) const LONG_MESSAGE: usize = 700;
/// Of a huge paste, only the ends can be the person's own.
const END_BYTES: usize = 16_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lifetime {
    /// "Don't make it blue": until other work begins.
    Piece,
    /// "Never push to main": until the person reverses it.
    Standing,
}

/// The sentences of a message that bind, as slices of it.
pub fn in_text(text: &str) -> Vec<(&str, Lifetime)> {
    let (head, tail) =
        (text.floor_char_boundary(END_BYTES), text.ceil_char_boundary(text.len().saturating_sub(END_BYTES)));
    let ends = if head < tail { vec![&text[..head], &text[tail..]] } else { vec![text] };
    let all: Vec<_> =
        ends.into_iter().flat_map(pastes::typed).flat_map(sentences).map(pastes::without_command_name).collect();
    // A log below a few words does not make them a long message.
    let is_long =
        text.len() > LONG_MESSAGE && all.iter().map(|it| it.chars().count() + 1).sum::<usize>() > LONG_MESSAGE;
    let (is_document, mut is_under_constraints) = (pastes::is_document(text), false);
    let binding = all.iter().enumerate().filter_map(|(place, sentence)| {
        if is_document && (sentence.starts_with('#') || sentence.trim_end_matches(':').ends_with("**")) {
            is_under_constraints =
                Heading::by_meaning(sentence.trim_matches(['#', '*', ' ', ':'])) == Some(Heading::Constraints);
            return None;
        }
        let is_at_an_end = place == 0 || place + 1 == all.len() && !is_list_item(sentence);
        let is_own =
            !is_long || is_at_an_end || if is_document { is_under_constraints } else { opens_as_order(sentence) };
        // In a list of steps, a "do not" in passing belongs to its step.
        let is_step = is_list_item(sentence)
            && !is_under_constraints
            && clauses(sentence).take(2).count() == 2
            && clauses(sentence).take(2).all(|it| lifetime(it).is_none());
        let lifetime = Some(*sentence).filter(|_| is_own && !is_step).and_then(lifetime)?;
        // What a long brief lays down is for the work that it asks for.
        let lifetime =
            if is_long && !is_at_an_end && !Cues::of(sentence).has(Cue::Sweeping) { Lifetime::Piece } else { lifetime };
        (!is_an_option(text, sentence) && !sentence.starts_with(['+', '/', '>']))
            .then(|| (with_its_list(text, sentence), lifetime))
    });
    let mut found: Vec<_> = binding.collect();
    if !found.is_empty() {
        let ends = [&text[..head], &text[tail.max(head)..]];
        let quoted: Vec<_> = ends.iter().flat_map(|end| hearsay::quotes(end)).collect();
        found.retain(|(rule, _)| !quoted.iter().any(|quote| starts_in(quote, rule)));
    }
    found.dedup_by(|(item, _), (list, _)| starts_in(list, item));
    found
}

pub(super) fn may_hold_a_rule(text: &str) -> bool {
    !in_text(text).is_empty()
}

/// Whether a message lays down rules and asks for no work.
pub fn is_all_rules(text: &str) -> bool {
    opens_as_order(text) && sentences(text).all(|it| is_list_item(it) || lifetime(it).is_some())
}

/// `None` for a question, a report or a plain request.
pub fn lifetime(sentence: &str) -> Option<Lifetime> {
    if sentence.len() > LONGEST_SENTENCE || sentence.trim_end_matches([' ', ')']).ends_with(['?', '？']) {
        return None;
    }
    let whole = Cues::of(sentence);
    if whole.has(Cue::Asking) {
        return None;
    }
    if whole.has(Cue::Convention) && (whole.has(Cue::Negation) || whole.has(Cue::Correction) || whole.word_count() <= 2)
    {
        return Some(
            if whole.has(Cue::Pointing) || whole.word_count() > LONGEST_CONVENTION && !whole.has(Cue::Sweeping) {
                Lifetime::Piece
            } else {
                Lifetime::Standing
            },
        );
    }
    let of_clause = |(place, clause): (usize, Cues)| {
        let forbids = clause.has(Cue::Prohibition)
            || clause.opens_with(Cue::Negation)
                && whole.has(Cue::Practice)
                && place == 0
                && (clause.has(Cue::Sweeping) || (2..=LONGEST_BAN).contains(&clause.word_count()))
                && !clause.has(Cue::Pointing)
                && clause.has(Cue::Correction);
        let is_general = whole.has(Cue::Sweeping)
            || clause.has(Cue::Practice)
            || forbids && place == 0 && !clause.has(Cue::Pointing) && !whole.opens_with(Cue::Condition);
        (forbids || clause.has(Cue::Obligation) || clause.has(Cue::Habit)).then_some(if is_general {
            Lifetime::Standing
        } else {
            Lifetime::Piece
        })
    };
    clauses(sentence)
        .map(Cues::of)
        .filter(|it| !it.without(Cue::Nudge).is_empty())
        .enumerate()
        .filter_map(of_clause)
        .max()
}

/// "Don't" orders where it opens a clause, and reports after a subject: "the links don't work".
pub fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    let pieces = sentence.split([',', ';', ':', '(', '—', '，', '、']).flat_map(|piece| piece.split(" - "));
    pieces.flat_map(|piece| piece.split(" and ")).flat_map(|piece| piece.split(" but "))
}

/// The typed clauses like "commit this" that name no subject, in sentences that order without any reserve.
pub fn bare_orders(text: &str) -> impl Iterator<Item = Cues> {
    let sentences = pastes::typed(text).into_iter().flat_map(sentences);
    let orders = sentences.filter(|it| !it.contains(':') && !has_reserve(it)).flat_map(clauses);
    let bare = orders.filter(|clause| subject_stems(&without_lead_in(clause).words).is_empty());
    // "Commit/push" is two orders.
    let steps = |clause: &str| if without_lead_in(clause).opens_with(Cue::Committing) { usize::MAX } else { 1 };
    bare.flat_map(move |clause| clause.splitn(steps(clause), '/')).map(without_lead_in)
}

/// Whether a sentence forbids, asks about, puts off or keeps for the person what it names.
pub fn has_reserve(sentence: &str) -> bool {
    let reserves = [Cue::Negation, Cue::Prohibition, Cue::Condition, Cue::FirstPerson, Cue::Only, Cue::Asking];
    let plain = without_lead_in(sentence);
    // The "no" of "no, commit" is a lead-in, and that of "commit, no push" is none.
    let negates = |clause: Cues| clause.has(Cue::Negation) && clause.word_count() > 1;
    reserves.iter().any(|cue| plain.has(*cue))
        || Cues::of(sentence).has(Cue::Deferral)
        || clauses(sentence).map(Cues::of).any(negates)
}

/// Without "ok, then can you".
fn without_lead_in(text: &str) -> Cues {
    Cues::of(&Cues::of(text).without_any(&[Cue::Filler, Cue::Preamble, Cue::PoliteRequest, Cue::Later]))
}

pub(super) fn opens_as_order(sentence: &str) -> bool {
    let cues = Cues::of(&sentence[..sentence.floor_char_boundary(160)]);
    // Japanese and Korean forbid at a sentence's end.
    let is_unspaced =
        cues.words.ends_with(words::is_unspaced) && cues.has(Cue::Prohibition) && !sentence.contains(['、', '，']);
    let opening = [Cue::Filler, Cue::Correction]
        .iter()
        .flat_map(|cue| cues.places(*cue))
        .fold(0, |end, place| if place.start <= end { place.end + 1 } else { end });
    let orders = [Cue::Prohibition, Cue::Obligation]
        .iter()
        .flat_map(|cue| cues.places(*cue))
        .any(|place| cues.words[opening.min(place.start)..place.start].trim().len() <= 3);
    is_unspaced || orders
}

/// An item of a list under a question is a choice that the person weighs. `sentence` is a slice of `text`.
fn is_an_option(text: &str, sentence: &str) -> bool {
    let end = place_in(text, sentence).end;
    let mut lines = text[..end].lines().rev().filter(|line| !line.trim().is_empty());
    lines.next().is_some_and(is_list_item)
        && lines.find(|line| !is_list_item(line)).is_some_and(|lead| lead.trim_end().ends_with(['?', '？']))
}

pub fn without_bullet(rule: &str) -> &str {
    rule.trim_start_matches(['-', '*', '•', ' '])
}

fn is_list_item(line: &str) -> bool {
    line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['-', '*', '•', '.', ')'])
}

/// "Do not touch these:" means nothing without the list below it. `sentence` is a slice of `text`.
fn with_its_list<'a>(text: &'a str, sentence: &'a str) -> &'a str {
    let start = place_in(text, sentence).start;
    let mut below = text[start + sentence.len()..].split_inclusive('\n');
    let line_end = below.next().filter(|rest| sentence.ends_with([':', '：']) && rest.trim().is_empty());
    let list = line_end.map_or(0, |line_end| {
        line_end.len() + below.take_while(|line| is_list_item(line)).map(str::len).sum::<usize>()
    });
    if list > 2 * LONGEST_SENTENCE { sentence } else { text[start..start + sentence.len() + list].trim_end() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_for_all_work_stands_in_any_language() {
        for rule in [
            "Never push to main.",
            "Use pnpm, not npm.",
            "Use tabs.",
            "stop adding comments",
            "Please do not commit, I will do it myself.",
            "Do not use unwrap in this crate, it hides errors.",
            "Tests must pass before you commit.",
            "No emojis in commit messages.",
            "Hands off the vendor folder.",
            "I don't want a new dependency",
            "I don't see why, but never force-push",
            "we should not touch the default ssh config",
            "Nie zmieniaj sygnatury funkcji.",
            "Не пуш у main.",
            "不要修改测试文件。",
            "金額は必ず整数にして。",
            "테스트 파일은 수정하지 마세요",
            "Bitte nicht die Datenbank ändern.",
        ] {
            assert_eq!(lifetime(rule), Some(Lifetime::Standing), "{rule}");
        }
    }

    #[test]
    fn a_rule_above_a_long_log_counts() {
        let log = "    at load (/shop/src/theme.ts:393:9)\n".repeat(30);
        let message = format!("It crashed on start. A bad theme must never crash it.\n{log}That was on the laptop.");
        assert_eq!(in_text(&message), [("A bad theme must never crash it.", Lifetime::Standing)]);
    }

    #[test]
    fn a_step_in_a_list_forbids_nothing_in_passing() {
        assert_eq!(in_text("Write a script:\n- start a session, edit a file, do not commit but look\n- stop it"), []);
    }

    #[test]
    fn a_task_s_own_requirement_ends_with_it() {
        for rule in [
            "The checkout must have three steps.",
            "Fix it, and do not rename total().",
            "Don't make it blue.",
            "Keep integers.",
        ] {
            assert_eq!(lifetime(rule), Some(Lifetime::Piece), "{rule}");
        }
    }

    #[test]
    fn questions_reports_and_corrections_of_one_step_are_no_rules() {
        for other in [
            "Should we never cache this?",
            "I don't see anything in the logs.",
            "The links don't open a tab",
            "the hook never fires",
            "shouldn't the url be remote",
            "keep going",
            "wait let's discuss",
            "No worries, thanks.",
            "No, commit the other file.",
            "Leave that for later.",
            "It must be a caching issue.",
            "Add mustard to the menu.",
        ] {
            assert_eq!(lifetime(other), None, "{other}");
        }
    }
}
