//! The person's side of the entry block: what the work is for, what is open in it, and the rules that bind it.

use std::collections::HashSet;

use super::material::Material;
use crate::document::{GoalPlace, Item, ItemKind, RequestState, Source};
use crate::session::{Event, EventKind, EventNumber, Occasion};
use crate::text::cues::{Cue, Cues};
use crate::timeline::binding::{self, Lifetime};
use crate::timeline::rules::Rule;
use crate::timeline::{Message, Role, pastes, questions};

const OPEN_BYTES: usize = 1_300;
const ANSWERED_BYTES: usize = 600;
const OPENING_BYTES: usize = 360;
/// Messages typed while the agent worked are open together.
const MOST_OPEN: usize = 3;
const PASSING_REPLIES: usize = 3;
/// This many replies after a request, the one before it may be done, even in the same turn.
const LONG_TURN: usize = 6;

/// The request that opened the current piece of work, what was asked in it last, and how the session began.
/// `inherited` is the goal that the session was handed. With `follows_notes`, the notes say what the work is for.
pub fn requests(material: &Material, follows_notes: bool, inherited: Option<Vec<Item>>) -> Vec<Item> {
    let timeline = &material.timeline;
    let is_said = |message: &&Message| !matches!(message.role, Role::AboutHandoff | Role::Forked);
    let purpose = timeline.current_piece().and_then(|piece| timeline.message_at(piece.opener));
    let Some(purpose) = purpose.or(timeline.messages.iter().find(is_said).filter(|_| inherited.is_none())) else {
        return inherited.unwrap_or_default();
    };
    // "Commit" or a "yes" to a proposal tells what is in hand for as long as its turn lasts.
    let prompt = timeline.latest_prompt().filter(|it| !it.is_request() && matches!(it.occasion, Occasion::Prompt));
    let prompt = prompt.filter(|it| timeline.current_piece().is_none() || timeline.state_of(it) == RequestState::Open);
    let goes_on = prompt.is_some_and(|it| it.role == Role::Response && question_before(material, it).is_none());
    let is_shown = |message: &&Message| match message.role {
        // What the person answered to a refused call or plan sets the course of the turn under way.
        Role::Refusal => timeline.is_in_last_turn(message.event),
        _ if prompt.is_some_and(|it| it.event == message.event) => !goes_on || timeline.current_piece().is_none(),
        _ => message.is_request() && message.text != purpose.text,
    };
    let later = timeline.messages.iter().rev().take_while(|message| message.event > purpose.event);
    let state_of = |request: &Message| match timeline.state_of(request) {
        // "Go on" opens the request before it again.
        RequestState::Done if goes_on && !timeline.asked_after(request.event) && !request.is_question() => {
            RequestState::Unknown
        }
        // The work goes on, so what interrupted it only corrected it.
        RequestState::Replaced if request.event == purpose.event => RequestState::Unknown,
        RequestState::Open if may_be_dealt_with(material, request, purpose) => RequestState::Unknown,
        state => state,
    };
    let mut seen = HashSet::new();
    let later = later
        .filter(is_shown)
        .filter(|request| seen.insert(&request.text))
        .take(MOST_OPEN)
        .map(|request| (request, state_of(request)));
    let mut has_request = false;
    let later: Vec<_> = later
        .take_while(|(request, state)| {
            let is_latest = !std::mem::replace(&mut has_request, prompt.is_none_or(|it| it.event != request.event));
            is_latest
                || matches!(state, RequestState::Open | RequestState::Unknown)
                    && timeline.is_in_last_turn(request.event)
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
    items.extend(later.into_iter().rev().map(|(request, state)| quote(material, request, GoalPlace::Latest, state)));
    let opening = timeline.pieces().first().and_then(|piece| timeline.message_at(piece.opener));
    let opening = opening.filter(|it| it.event < purpose.event && !follows_notes);
    let opening = || Vec::from_iter(opening.map(|it| quote(material, it, GoalPlace::Opening, timeline.state_of(it))));
    items.extend(inherited.unwrap_or_else(opening));
    items
}

/// The agent takes up a remark or a question in passing, and says so nowhere. Only what opened the work or
/// the turn under way is sure to be open once the agent has edited or spoken at some length.
fn may_be_dealt_with(material: &Material, request: &Message, purpose: &Message) -> bool {
    let timeline = &material.timeline;
    let later = || timeline.messages.iter().rev().take_while(|it| it.event > request.event);
    let opens_turn = |it: &Message| matches!(it.occasion, Occasion::Prompt | Occasion::ApprovedPlan);
    let is_overtaken = later().any(|it| opens_turn(it) && it.role != Role::Response);
    let replies = timeline.replies().take_while(|(reply, _)| *reply > request.event).take(PASSING_REPLIES).count();
    // The person broke in to say it, and the work went on.
    let is_hint = request.is_request() && timeline.state_of(purpose) == RequestState::Open;
    let is_remark = !opens_turn(request) || (is_overtaken || is_hint) && request.event != purpose.event;
    let has_acted = |(_, it): (_, &Event)| {
        matches!(it.kind, EventKind::Edit { .. })
            || request.role == Role::Refusal && matches!(it.kind, EventKind::Command(_))
    };
    let has_gone_on = later()
        .any(|it| it.is_request() && timeline.replies().nth(LONG_TURN).is_some_and(|(reply, _)| reply > it.event));
    let was_taken_up = timeline.work_back_to(Some(request.event)).any(has_acted)
        || replies > 0 && (request.is_question() && is_remark || later().next().is_some());
    let activity = &material.activity;
    let was_delivered = request.is_request() && activity.last_commit().max(activity.last_push) > Some(request.event);
    // Who asks for a commit takes the work before it as done.
    let is_rounded_off = replies > 0
        && later().any(|it| {
            !it.is_question()
                && binding::bare_orders(&it.text).any(|order| order.has(Cue::Committing) || order.has(Cue::Pushing))
        });
    let is_planned = Cues::of(request.opening()).opens_with(Cue::Plan)
        && timeline.work_back_to(Some(request.event)).skip(1).any(|(_, it)| matches!(it.kind, EventKind::Plan(_)));
    has_gone_on
        || is_planned
        || is_rounded_off
        || was_delivered
        || (is_remark || request.is_question()) && was_taken_up
        || is_remark && replies == PASSING_REPLIES
}

pub fn question_before(material: &Material, message: &Message) -> Option<String> {
    let before = &material.session.events[..message.event.index()];
    questions::answered_by(&material.clean(&message.text), message.occasion, before, &|text| material.clean(text))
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
    let question = question_before(material, message);
    if matches!(place, GoalPlace::Purpose | GoalPlace::Opening) && message.source == Source::Person {
        text = without_standing_rules(text);
    }
    let text = match message.source {
        Source::Person => pastes::abridge(&text, bytes),
        // A command's text is the same for any work.
        Source::Template if text.starts_with('/') => text.lines().take(1).collect(),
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
        .map(|rule| Item {
            question: rule.antecedent,
            ..Item::new(ItemKind::Rule, Source::Person, binding::without_bullet(&rule.text)).at(rule.event)
        })
        .collect()
}

pub fn is_in_current_piece(material: &Material, event: EventNumber) -> bool {
    material.timeline.current_piece().is_none_or(|piece| event.index() >= piece.events.start)
}

/// A rule that was a message of its own belongs to no request, and so to all of them.
pub fn is_message_of_rules(material: &Material, event: EventNumber) -> bool {
    material.timeline.message_at(event).is_some_and(|message| message.role == Role::Rule)
}
