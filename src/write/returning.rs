//! Brings a side task's result back to the session that sent it.

use super::{Receipt, save};
use crate::agents::{self, Scope};
use crate::document::{Kind, marks};
use crate::draft::{self, Brief, Transcript, lineage};
use crate::error::{Error, Result};
use crate::session::EventKind;
use crate::settings::Context;
use crate::store::{Entry, State, Store};

/// Stores a return to the fork `to`, by default the one that `transcript`'s session picked up.
///
/// With `to`, and no transcript or that of the fork's parent, it is drafted from the session that
/// is recorded to have picked the fork up. Without notes, a child that has not moved keeps the return that it has.
pub fn give_back(
    context: &Context,
    transcript: Option<&Transcript>,
    brief: Brief,
    to: Option<&str>,
) -> Result<Receipt> {
    let (mut store, fork) = match to {
        Some(typed) => named_fork(context, typed)?,
        None => picked_up_fork(context, transcript)?,
    };
    let (parents, children) = (store.parents_of(&fork), store.children_of(&fork));
    let is_child =
        |transcript: &&Transcript| children.contains(&&transcript.key()) || !parents.contains(&&transcript.key());
    let recorded;
    let (child, brief) = match transcript.filter(is_child) {
        Some(transcript) => (Some(transcript), brief),
        None => {
            recorded = match recorded_child(context, &store, &fork) {
                Err(error) if brief.notes.is_none() => return Err(error),
                found => found.ok(),
            };
            (recorded.as_ref(), Brief { is_live: false, ..brief })
        }
    };
    let source = child.filter(|child| transcript.is_none_or(|given| given.key() != child.key()));
    let mut notices: Vec<_> =
        source.map(|child| format!("Drafted from {}, which picked up the fork.", child.located)).into_iter().collect();
    notices.extend(
        fork.closed.then(|| format!("Fork {} was closed, but its result is delivered all the same.", fork.reference())),
    );
    let from_child = |entry: &&Entry| !entry.closed && entry.session() == child.map(Transcript::key).as_ref();
    if let Some(earlier) = store.returns_of(&fork).filter(from_child).last() {
        if brief.notes.is_none()
            && brief.failure.is_none()
            && child.is_some_and(|child| !has_more_to_say(child, earlier))
        {
            return standing_receipt(earlier);
        }
        let reference = earlier.reference();
        notices.extend(
            (earlier.state() == State::Delivered)
                .then(|| format!("Return {reference} was delivered before; this one follows it.")),
        );
    }
    let advice = match parents.is_empty() {
        true => "The fork came from no session, so this is delivered only by its ref:",
        false => {
            "The session that made the fork gets it once: from a hook on its next prompt, from a bare `handoff pickup`, or by this line:"
        }
    };
    let project = child.map_or(Ok(context.clone()), |child| child.project(context))?;
    let draft = draft::fork::returning::compose(&project, &store, &fork, child, brief)?;
    let mut receipt = save(&project, &mut store, draft, child)?;
    receipt.notices.extend(notices);
    receipt.prompt = marks::resume_line(&receipt.reference, None);
    receipt.advice = Some(advice.into());
    Ok(receipt)
}

/// After a return that the child made itself, its closing words add nothing. After one drafted mid-turn, they are the result.
fn has_more_to_say(child: &Transcript, earlier: &Entry) -> bool {
    let events = &child.session.events;
    let returned_itself = events.iter().any(|event| match &event.kind {
        EventKind::Command(command) => command.line.contains("handoff return"),
        EventKind::Tool(call) => call.name.ends_with("return"),
        _ => false,
    });
    let last_known = earlier.written.source.as_ref().and_then(|source| source.last_event.as_deref());
    child.has_outgrown(earlier) || !returned_itself && events.last().map(|event| &*event.id) != last_known
}

fn standing_receipt(earlier: &Entry) -> Result<Receipt> {
    let reference = earlier.reference().clone();
    let state = if earlier.state() == State::Delivered { "was delivered" } else { "still waits" };
    Ok(Receipt {
        path: earlier.existing_path()?.into(),
        prompt: marks::resume_line(&reference, None),
        hidden: 0,
        findings: Vec::new(),
        notices: vec![format!(
            "Nothing new is stored: the side task has not moved since return {reference}, which {state}."
        )],
        advice: None,
        label: Kind::Return.label(),
        reference,
    })
}

fn named_fork(context: &Context, typed: &str) -> Result<(Store, Entry)> {
    let (store, entry) = Store::resolve(context, typed)?;
    let Some(fork) = store.fork_behind(&entry).cloned() else {
        return Err(with_open_forks(
            &store,
            Error::new(format!("handoff {typed} is no fork, so nothing returns to it")),
        ));
    };
    if entry.written.kind != Kind::Fork {
        let hint = format!("it belongs to a fork: handoff return --to {}", fork.reference());
        return Err(Error::new(format!("{typed} is no fork")).hint(hint));
    }
    Ok((store, fork))
}

/// The fork that the session picked up, itself or through a predecessor, in whichever project.
fn picked_up_fork(context: &Context, transcript: Option<&Transcript>) -> Result<(Store, Entry)> {
    let project = transcript.map_or(Ok(context.clone()), |transcript| transcript.project(context))?;
    let key = transcript.map(Transcript::key);
    let shown: Vec<_> = transcript.into_iter().flat_map(|it| lineage::pickups_in(&it.session)).collect();
    let fork_in = |store: Store| {
        let picked_up =
            store.picked_up_by(key.as_ref()).into_iter().chain(shown.iter().filter_map(|it| store.entry(it)));
        let mut handed = picked_up.filter(|entry| entry.written.kind != Kind::Return);
        let fork = handed.find_map(|entry| store.fork_behind(entry))?.clone();
        Some((store, fork))
    };
    let elsewhere = shown.iter().filter_map(|reference| Store::holding(context, reference));
    std::iter::once(Store::open(&project)).chain(elsewhere).find_map(fork_in).ok_or_else(|| {
        let who = transcript.map_or("this terminal".into(), |transcript| transcript.located.to_string());
        with_open_forks(
            &Store::open(&project),
            Error::new(format!("{who} has picked up no fork, so there is nothing to return to")),
        )
    })
}

fn with_open_forks(store: &Store, error: Error) -> Error {
    let hint = |fork: &Entry| format!("for \"{}\": handoff return --to {}", fork.written.title, fork.reference());
    let error = store.entries().rev().filter(|entry| entry.is_out()).take(4).map(hint).fold(error, Error::hint);
    error.hint("to hand the whole session on, use `handoff write`")
}

/// The last session to take up the fork's work.
fn recorded_child(context: &Context, store: &Store, fork: &Entry) -> Result<Transcript> {
    let reference = fork.reference();
    let hint = format!("name the session that did the work: handoff return --to {reference} --session ID");
    let Some(child) = store.children_of(fork).pop() else {
        return Err(Error::new(format!("no session is known to have picked up fork {reference}")).hint(hint));
    };
    let agent = agents::named(&child.agent)?;
    let found = agent.find(&context.env, Scope::Id(&child.id)).into_iter();
    let located =
        found.filter(|located| located.id == child.id).max_by_key(|located| located.modified).ok_or_else(|| {
            Error::new(format!(
                "{} session {} picked up fork {reference}, but its transcript is gone",
                agent.title, child.id
            ))
            .hint(format!("write down what it found: handoff return --to {reference} --notes FILE"))
        })?;
    Transcript::read(context, located)
}
