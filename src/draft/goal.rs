//! The person's side of the entry block: what the work is for, what is open in it, and the rules that bind it.

use super::material::Material;
use crate::document::{GoalPlace, Item, ItemKind, RequestState, Source};
use crate::session::{EventNumber, Occasion};
use crate::timeline::binding::{self, Lifetime};
use crate::timeline::rules::Rule;
use crate::timeline::{Message, Role, pastes, questions};

const OPEN_BYTES: usize = 1_300;
const ANSWERED_BYTES: usize = 600;
const OPENING_BYTES: usize = 360;
/// Messages typed while the agent worked are open together.
const MOST_OPEN: usize = 3;

/// The request that opened the current piece of work, what was asked in it last, and how the session began.
/// `inherited` is the goal that the session was handed. With `follows_notes`, the notes say what the work is for.
pub fn requests(material: &Material, follows_notes: bool, inherited: Option<Vec<Item>>) -> Vec<Item> {
    let timeline = &material.timeline;
    let is_said = |message: &&Message| !matches!(message.role, Role::AboutHandoff | Role::Forked);
    let purpose = timeline.current_piece().and_then(|piece| timeline.message_at(piece.opener));
    let Some(purpose) = purpose.or(timeline.messages.iter().find(is_said).filter(|_| inherited.is_none())) else {
        return inherited.unwrap_or_default();
    };
    // What the person answered to a refused call or plan sets the course of the turn under way.
    let steers = |message: &Message| message.role == Role::Refusal && timeline.is_in_last_turn(message.event);
    let later = timeline.messages.iter().rev().take_while(|message| message.event > purpose.event);
    let later = later.filter(|message| message.is_request() || steers(message)).take(MOST_OPEN);
    // A "yes" to the agent's proposal opens the request before it again.
    let agreed =
        timeline.latest_prompt().filter(|it| it.role == Role::Response && timeline.state_of(it) == RequestState::Open);
    let is_passed_by = |request: &Message| {
        let next = timeline.messages.iter().find(|next| next.event > request.event);
        next.is_some_and(|next| timeline.replies().any(|(reply, _)| request.event < reply && reply < next.event))
    };
    let state_of = |request: &Message| match agreed {
        Some(_) if !timeline.asked_after(request.event) && !request.is_question() => RequestState::Open,
        // The agent takes such a remark up in passing, and says so nowhere.
        _ if matches!(request.occasion, Occasion::MidTurn | Occasion::Rejection)
            && timeline.is_in_last_turn(request.event)
            && (timeline.has_edited_after(request.event) || is_passed_by(request)) =>
        {
            RequestState::Unknown
        }
        // So it does with a question, before it goes back to its work.
        _ if request.is_question()
            && timeline.state_of(request) == RequestState::Open
            && timeline.has_edited_after(request.event) =>
        {
            RequestState::Unknown
        }
        _ => timeline.state_of(request),
    };
    let later = later.map(|request| (request, state_of(request))).enumerate();
    let later: Vec<_> = later
        .take_while(|(back, (request, state))| {
            *back == 0
                || *state == RequestState::Open
                || *state == RequestState::Unknown && timeline.is_in_last_turn(request.event)
        })
        .collect();

    let (mut items, mut inherited) = (Vec::new(), inherited);
    if later.is_empty() || !follows_notes {
        let place = if later.is_empty() { GoalPlace::Only } else { GoalPlace::Purpose };
        items.push(quote(material, purpose, place, state_of(purpose)));
        if let Some(inherited) = &mut inherited {
            let said = material.clean(&purpose.text);
            inherited.retain(|item| !is_quote_of(item, &said));
        }
    }
    items.extend(
        later.into_iter().rev().map(|(_, (request, state))| quote(material, request, GoalPlace::Latest, state)),
    );
    // Where nothing reads as a request, the first and the last words are all that tells of the work.
    if timeline.current_piece().is_none() {
        let last = timeline.messages.iter().rfind(is_said).filter(|last| last.event > purpose.event);
        let last = last.filter(|last| last.role == Role::Response);
        items.extend(last.map(|last| quote(material, last, GoalPlace::Latest, timeline.state_of(last))));
    }
    let opening = timeline.pieces().first().and_then(|piece| timeline.message_at(piece.opener));
    let opening = opening.filter(|it| it.event < purpose.event && !follows_notes);
    let opening = || Vec::from_iter(opening.map(|it| quote(material, it, GoalPlace::Opening, timeline.state_of(it))));
    items.extend(inherited.unwrap_or_else(opening));
    items
}

/// Whether an inherited goal only repeats what was `said`, as when each leg of a relay is given the same task.
fn is_quote_of(item: &Item, said: &str) -> bool {
    let pieces = || item.text.split("[…]").map(|piece| piece.trim().trim_end_matches('…'));
    matches!(item.kind, ItemKind::Request { .. })
        && pieces().next().is_some_and(|first| !first.is_empty() && said.trim_start().starts_with(first))
        && pieces().all(|piece| said.contains(piece))
}

fn quote(material: &Material, message: &Message, place: GoalPlace, state: RequestState) -> Item {
    let bytes = match (place, state) {
        (GoalPlace::Opening, _) => OPENING_BYTES,
        (GoalPlace::Only | GoalPlace::Latest, RequestState::Open) if message.source != Source::Plan => OPEN_BYTES,
        _ => ANSWERED_BYTES,
    };
    let mut text = material.clean(&message.text);
    let before = &material.session.events[..message.event.index()];
    let question = questions::answered_by(&text, message.occasion, before, &|text| material.clean(text));
    if matches!(place, GoalPlace::Purpose | GoalPlace::Opening) && message.source == Source::Person {
        text = without_standing_rules(text);
    }
    let text = match message.source {
        Source::Person => pastes::abridge(&text, bytes),
        _ => pastes::opening_lines(&text, bytes),
    };
    Item { question, ..Item::new(ItemKind::Request { place, state }, message.source, text).at(message.event) }
}

/// Those stand under Constraints.
pub fn without_standing_rules(text: String) -> String {
    let standing = binding::in_text(&text)
        .into_iter()
        .filter(|(it, lifetime)| *lifetime == Lifetime::Standing && binding::is_all_rules(it));
    let rest = standing.fold(text.clone(), |rest, (sentence, _)| rest.replacen(sentence, "[…]", 1));
    if rest.contains(char::is_alphabetic) { rest.replace("[…] […]", "[…]") } else { text }
}

/// The rules that stand, and those that last as long as their piece of work, where that `is_in_hand`.
pub fn constraints(material: &Material, is_in_hand: impl Fn(&Rule) -> bool) -> Vec<Item> {
    let rules = material.timeline.rules(&|text| material.clean(text)).into_iter();
    let binding = rules.filter(|rule| rule.lifetime == Lifetime::Standing || is_in_hand(rule));
    binding
        .map(|rule| Item::new(ItemKind::Rule, Source::Person, binding::without_bullet(&rule.text)).at(rule.event))
        .collect()
}

pub fn is_in_current_piece(material: &Material, event: EventNumber) -> bool {
    material.timeline.current_piece().is_none_or(|piece| event.index() >= piece.events.start)
}

/// A rule that was a message of its own belongs to no request, and so to all of them.
pub fn is_message_of_rules(material: &Material, event: EventNumber) -> bool {
    material.timeline.message_at(event).is_some_and(|message| message.role == Role::Rule)
}
