//! The agent's side: what it said, what it planned, what it had left to do, and how it stopped.

use super::abridge::without_middle;
use super::material::Material;
use super::person::Person;
use crate::document::{Body, Heading, Item, marks};
use crate::evidence::DoubtKind;
use crate::session::{Event, EventKind, EventNumber, Stop, Text};
use crate::text::prose;

const LAST_REPLY_BYTES: usize = 1_800;
const EARLIER_REPLY_BYTES: usize = 700;
const PLAN_BYTES: usize = 1_000;
const SUMMARY_BYTES: usize = 2_400;
/// A shorter reply only announces a step: "Now let me run the tests."
const SUBSTANTIVE: usize = 240;
/// Replies and plans from before this many requests are about other work.
const RECENT_REQUESTS: usize = 3;
const MOST_COMMITS: usize = 4;
const MOST_DONE_TODOS: usize = 10;

/// `with_words` adds the agent's own account, which its notes otherwise replace.
pub fn body(material: &Material, person: &Person, with_words: bool) -> Body {
    let mut body = Body::default();
    let replies = latest_replies(material, person);
    let doubt = replies.iter().take(2).find_map(|&(event, _)| Some((event, material.ledger.doubt(event)?)));
    let mut quoted_whole = None;
    if let Some((event, doubt)) = doubt.filter(|(event, _)| *event >= person.recent_since(1)) {
        let verdict = match doubt.kind {
            DoubtKind::Contradicted(by) => format!("{} by [{by}].", marks::CONTRADICTED),
            DoubtKind::Stale(edit) => format!("**Stale**: files changed after that check [{edit}]."),
            DoubtKind::Unsupported => "**Unsupported**: no check shows it.".into(),
        };
        let short_reply = replies.iter().find(|(number, text)| *number == event && text.size() < SUBSTANTIVE);
        quoted_whole = short_reply.map(|_| event);
        let claim = material.excerpt(&short_reply.map_or(doubt.claim.into(), |(_, text)| text.load()), SUBSTANTIVE);
        body.push(Heading::Hypotheses, Item::bullet(&format!("The agent said \"{claim}\" [{event}] {verdict}")));
    }
    if with_words {
        body.extend(Heading::Hypotheses, quotes(material, person, &replies, quoted_whole));
    }
    body.append(progress(material));
    body.extend(Heading::SessionState, ending(material, person));
    body
}

/// The last reply, then up to two substantive ones before it.
fn latest_replies<'a>(material: &Material<'a>, person: &Person) -> Vec<(EventNumber, &'a Text)> {
    let mut replies = work(material, person).rev().filter_map(|(number, event)| match &event.kind {
        EventKind::Reply(text) => Some((number, text)),
        _ => None,
    });
    let last = replies.next();
    // A turn that ended on a full answer needs nothing from the turns before it.
    let turns = if last.is_some_and(|(_, text)| text.size() >= SUBSTANTIVE) { 1 } else { RECENT_REQUESTS };
    let recent = person.recent_since(turns);
    let earlier = replies.take_while(|(number, _)| *number >= recent).filter(|(_, text)| text.size() >= SUBSTANTIVE);
    last.into_iter().chain(earlier.take(2)).collect()
}

fn quotes(
    material: &Material,
    person: &Person,
    replies: &[(EventNumber, &Text)],
    skipped: Option<EventNumber>,
) -> Vec<Item> {
    let quote = |lead: &str, event: EventNumber, text: &Text, bytes: usize| {
        let text = without_middle(material.clean(&text.load()).trim(), bytes).replace("\n\n", "\n");
        Item::quote(&format!("{lead} [{event}], unverified:"), &text)
    };
    let mut items = Vec::new();
    // The first that says something gets the room, which a closing "Done." does not need.
    let mut bytes = LAST_REPLY_BYTES;
    for (place, &(event, text)) in replies.iter().enumerate().filter(|(_, (event, _))| Some(*event) != skipped) {
        items.push(quote(
            if place == 0 { "The agent's last message" } else { "Earlier, the agent said" },
            event,
            text,
            bytes,
        ));
        bytes = if text.size() >= SUBSTANTIVE { EARLIER_REPLY_BYTES } else { bytes };
    }
    let latest = |pick: fn(&EventKind) -> Option<&Text>| {
        material.session.numbered().rev().find_map(|(number, event)| Some((number, pick(&event.kind)?)))
    };
    if let Some((event, plan)) = latest(|kind| if let EventKind::Plan(text) = kind { Some(text) } else { None }) {
        items.push(match event >= person.recent_since(RECENT_REQUESTS + 1) {
            true => quote("The agent's latest plan", event, plan, PLAN_BYTES),
            false => {
                let title = material
                    .excerpt(plan.load().trim_start_matches(['#', ' ', '\n']).lines().next().unwrap_or_default(), 100);
                Item::bullet(&format!("The agent's latest plan, from earlier in the session: \"{title}\" [{event}]"))
            }
        });
    }
    let summary = latest(|kind| if let EventKind::Compaction { summary } = kind { summary.as_ref() } else { None });
    items.extend(summary.map(|(event, summary)| match person.asked_after(event) {
        // A summary ends on what to do next, which later requests have overtaken.
        true => {
            let lead = format!("{} [{event}], unverified and older than the goal:", marks::COMPACTION_SUMMARY);
            Item::quote(
                &lead,
                &prose::shorten(material.clean(&summary.load()).trim(), PLAN_BYTES).replace("\n\n", "\n"),
            )
        }
        false => quote(marks::COMPACTION_SUMMARY, event, summary, SUMMARY_BYTES),
    }));
    items
}

/// Todos and commits.
fn progress(material: &Material) -> Body {
    let mut body = Body::default();
    let todos = &material.todos;
    for todo in todos.iter().filter(|todo| !todo.done) {
        let state = if todo.in_progress { " (in progress)" } else { "" };
        body.push(
            Heading::Unresolved,
            Item::bullet(&format!("{}{}{state}", marks::TODO, material.excerpt(&todo.text, 400))),
        );
    }
    let commits = material.ledger.commits();
    let (earlier, latest) = commits.split_at(commits.len().saturating_sub(MOST_COMMITS));
    body.extend(
        Heading::Completed,
        latest.iter().rev().map(|commit| {
            Item::bullet(&format!(
                "Committed {}: \"{}\" [{}]",
                commit.hash,
                material.excerpt(&commit.subject, 90),
                commit.event
            ))
        }),
    );
    body.extend(
        Heading::Completed,
        (!earlier.is_empty()).then(|| Item::bullet(&format!("And {}.", prose::count(earlier.len(), "earlier commit")))),
    );
    let done: Vec<_> = todos
        .iter()
        .rev()
        .filter(|todo| todo.done)
        .take(MOST_DONE_TODOS)
        .map(|todo| format!("\"{}\"", material.excerpt(&todo.text, 90)))
        .collect();
    body.extend(
        Heading::Completed,
        (!done.is_empty()).then(|| Item::bullet(&format!("Todos that the agent ticked off: {}", done.join(", ")))),
    );
    body
}

fn ending(material: &Material, person: &Person) -> Option<Item> {
    let (event, last) = last_step(material, person)?;
    let (cause, message) = match &last.kind {
        EventKind::Stop(Stop::UsageLimit { message }) => ("a usage limit", message),
        EventKind::Stop(Stop::ApiError { message }) => ("an API error", message),
        EventKind::Command(command) if !command.line.contains("handoff ") => {
            return Some(Item::bullet(&format!(
                "The session's last step was {} [{event}].",
                prose::code(&material.excerpt(&command.line, 140))
            )));
        }
        _ => return None,
    };
    let said = if message.is_empty() { ".".into() } else { format!(": \"{}\"", material.excerpt(message, 160)) };
    Some(Item::bullet(&format!("The session stopped on {cause} [{event}]{said}")))
}

/// The last thing that happened, a compaction, the person's own commands and the writing of this handoff aside.
pub fn last_step<'a>(material: &Material<'a>, person: &Person) -> Option<(EventNumber, &'a Event)> {
    work(material, person).rfind(|(_, event)| match &event.kind {
        EventKind::Compaction { .. } | EventKind::Relayed { .. } => false,
        EventKind::Command(command) => !command.by_person,
        _ => !event.in_subagent,
    })
}

fn work<'a>(
    material: &Material<'a>,
    person: &Person,
) -> impl DoubleEndedIterator<Item = (EventNumber, &'a Event)> + use<'a> {
    material.session.events[..person.work_end].iter().enumerate().map(|(index, event)| (EventNumber::at(index), event))
}
