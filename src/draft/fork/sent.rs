//! What a session's own handoffs say of the side tasks that it, or a predecessor, sent away.

use super::focus::Focus;
use super::review;
use crate::document::{Body, Heading, Item, Kind, SessionKey, marks, words};
use crate::draft::Transcript;
use crate::draft::inheritance::{self, Inheritance};
use crate::draft::material::Material;
use crate::draft::person::{Person, Role};
use crate::evidence::CheckRun;
use crate::session::EventNumber;
use crate::store::{Entry, State, Store};

const MOST_LISTED: usize = 8;
/// What a return teaches. Its files and its open work stay with it.
const LEARNED: [Heading; 6] = [
    Heading::VerifiedFacts,
    Heading::Hypotheses,
    Heading::Decisions,
    Heading::OpenDecisions,
    Heading::FailedAttempts,
    Heading::DurableContext,
];

pub struct Sent<'a> {
    store: &'a Store,
    session: Option<SessionKey>,
    /// The latest first.
    forks: Vec<Fork<'a>>,
}

struct Fork<'a> {
    entry: &'a Entry,
    /// The work that it took over. A review takes none.
    focus: Option<Focus>,
    /// The last event before it, if this very session made it.
    made_after: Option<EventNumber>,
    /// What it carried as unresolved, if this very session made it.
    open_work: Vec<Item>,
}

impl<'a> Sent<'a> {
    pub fn none(store: &'a Store) -> Self {
        Self { store, session: None, forks: Vec::new() }
    }

    pub fn by(store: &'a Store, transcript: &Transcript) -> Self {
        let key = transcript.key();
        let parent = crate::draft::lineage::parent(store, transcript);
        // A pickup that was not recorded makes a successor all the same.
        let continued = parent.filter(|parent| parent.written.kind == Kind::Continue);
        let is_own = |fork: &&Entry| {
            let parents = store.parents_of(fork);
            let follows = |handoff: &Entry| {
                handoff.order > fork.order && handoff.session().is_some_and(|it| parents.contains(&it))
            };
            parents.contains(&&key) || continued.is_some_and(follows)
        };
        let forks =
            store.entries().rev().filter(|entry| entry.written.kind == Kind::Fork && entry.superseded_by.is_none());
        let fork = |entry: &'a Entry| {
            let last = entry
                .written
                .source
                .as_ref()
                .filter(|source| source.session == key)
                .and_then(|it| it.last_event.as_ref());
            let made_after = last.and_then(|id| transcript.session.numbered().rfind(|(_, event)| *event.id == **id));
            let focus = entry.written.focus.as_deref().filter(|_| !entry.written.title.starts_with(review::TITLE));
            let open_work =
                last.and_then(|_| store.load(entry).ok()).map(|mut fork| fork.body.take(Heading::Unresolved));
            Fork {
                entry,
                focus: focus.map(Focus::new),
                made_after: made_after.map(|(number, _)| number),
                open_work: open_work.unwrap_or_default(),
            }
        };
        Self { store, forks: forks.filter(is_own).take(MOST_LISTED).map(fork).collect(), session: Some(key) }
    }

    /// Whether a fork that is still out took over the work that `text` names.
    pub fn took_over(&self, text: &str) -> bool {
        self.forks.iter().any(|fork| fork.took_over(text))
    }

    /// Whether a fork took over this check: its focus names the command, or it carried this run for a reason. A failure
    /// that only came along with neighbouring turns stays the session's own.
    pub fn took_check(&self, material: &Material, person: &Person, run: &CheckRun) -> bool {
        let request = person.requests().rfind(|request| request.event < run.event);
        let command = material.clean(&run.command);
        self.forks.iter().any(|fork| {
            let Some(focus) = &fork.focus else { return false };
            let is_on_focus = || {
                focus.is_touched_by(&command)
                    || !run.failures.is_empty() && run.failures.iter().all(|failure| focus.is_touched_by(failure))
                    || request.is_some_and(|request| focus.is_subject_of(request.text))
            };
            let is_this_run = |item: &Item| {
                inheritance::checked_command(item).as_ref() == Some(&command)
                    && item.pointers().any(|pointer| pointer.event == run.event)
            };
            fork.took_over(&command) || fork.open_work.iter().any(is_this_run) && is_on_focus()
        })
    }

    /// Keeps the requests that went to a fork, and the request to fork, from standing as this session's goal.
    pub fn set_aside(&self, person: &mut Person) {
        let opening = person.requests().next().map(|request| request.event);
        for fork in &self.forks {
            let before = person.messages.iter_mut().rev().filter(|message| Some(message.event) <= fork.made_after);
            for (place, message) in before.filter(|message| message.role == Role::Request).enumerate() {
                let is_on_focus = fork.focus.as_ref().is_some_and(|focus| focus.is_subject_of(message.text));
                if Some(message.event) != opening && (is_on_focus || place == 0 && asks_for_fork(message.text)) {
                    message.role = Role::Forked;
                }
            }
        }
    }

    /// Takes the forks' work out of `gathered`'s open work, and adds where each fork stands and what it found.
    pub fn account(&self, material: &Material, own: &Body, gathered: &mut Body) {
        gathered.revise(|section, item| {
            let is_work = *section == Heading::Unresolved.into() && inheritance::checked_command(&item).is_none();
            (!is_work || !self.took_over(item.text().trim_start_matches(marks::TODO))).then_some(item)
        });
        let others = gathered.take(Heading::SessionState);
        let listed = self.forks.iter().filter(|fork| !fork.entry.closed);
        gathered.extend(Heading::SessionState, listed.map(|fork| self.standing(material, fork)).chain(others));
        let mut findings = self.findings(material, own);
        findings.append(std::mem::take(gathered));
        *gathered = findings;
    }

    /// What the returns that this session was given have taught it, graded again.
    pub fn findings(&self, material: &Material, own: &Body) -> Body {
        let mut findings = Body::default();
        for fork in self.forks.iter().rev() {
            let given =
                self.store.returns_of(fork.entry).filter(|entry| entry.delivered_to == Some(self.session.clone()));
            for (entry, returned) in
                given.filter_map(|it| Some((it, Inheritance::of_entry(material.context, self.store, it)?)))
            {
                let mut body = returned.body(material, own);
                body.extend(Heading::Hypotheses, returned.unverified());
                let lead = format!("From return {}:", entry.reference());
                let credit = |item: Item| match item.quoted() {
                    _ if item.code().is_some() => item,
                    Some(text) if !item.is_bullet() => {
                        Item::quote(&format!("{lead} its agent said, unverified:"), &text)
                    }
                    _ => Item::bullet(&format!("{lead} {}", item.text())),
                };
                LEARNED
                    .into_iter()
                    .for_each(|heading| findings.extend(heading, body.take(heading).into_iter().map(credit)));
            }
        }
        findings
    }

    fn standing(&self, material: &Material, fork: &Fork) -> Item {
        let reference = fork.entry.reference();
        let state = match self.store.returns_of(fork.entry).last() {
            Some(entry) => format!("It has returned: `handoff pickup {}` shows the result.", entry.reference()),
            None if fork.entry.state() == State::Open => "Nobody has picked it up yet.".into(),
            None => format!("It has not returned; if its session has ended, run `handoff return --to {reference}`."),
        };
        let todos = material.session.todos.iter().filter(|todo| !todo.done && fork.took_over(&todo.text));
        let todos: String =
            todos.map(|todo| format!(" It took the todo \"{}\".", material.excerpt(&todo.text, 120))).collect();
        Item::bullet(&format!("Handed off as fork {reference}: \"{}\". {state}{todos}", fork.entry.written.title))
    }
}

impl Fork<'_> {
    fn took_over(&self, text: &str) -> bool {
        self.focus.as_ref().is_some_and(|focus| focus.is_subject_of(text))
    }
}

/// Whether a message only asks for something to be sent to another session.
pub fn asks_for_fork(text: &str) -> bool {
    const PHRASES: [&str; 9] = [
        "fork",
        "hand off",
        "handoff",
        "side task",
        "another session",
        "separate session",
        "new session",
        "own session",
        "elsewhere",
    ];
    text.len() <= 240 && PHRASES.iter().any(|phrase| format!(" {} ", words(text)).contains(&format!(" {phrase} ")))
}
