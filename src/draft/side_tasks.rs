//! What a session's own handoffs say of the side tasks that it, or a predecessor, sent away.

use std::collections::HashSet;

use super::Transcript;
use super::focus::Focus;
use super::inheritance::Inheritance;
use super::material::Material;
use crate::document::{Body, Heading, Item, Kind, SessionKey};
use crate::session::EventNumber;
use crate::store::{Entry, State, Store};
use crate::timeline::handoff_talk::asks_for_fork;
use crate::timeline::{Message, Role, Timeline};

const MOST_LISTED: usize = 8;
/// What a return teaches, and what it leaves to do. Its files stay with it.
const LEARNED: [Heading; 8] = [
    Heading::Unresolved,
    Heading::Findings,
    Heading::VerifiedFacts,
    Heading::Hypotheses,
    Heading::Decisions,
    Heading::OpenDecisions,
    Heading::FailedAttempts,
    Heading::DurableContext,
];

pub struct SideTasks<'a> {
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
    /// What it carried, if this very session made it.
    carried: Body,
}

impl<'a> SideTasks<'a> {
    pub fn none(store: &'a Store) -> Self {
        Self { store, session: None, forks: Vec::new() }
    }

    pub fn by(store: &'a Store, transcript: &Transcript) -> Self {
        let key = transcript.key();
        let parent = super::lineage::parent(store, transcript);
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
            let focus = entry.written.focus.as_deref().filter(|_| !entry.written.is_review());
            let carried = last.and_then(|_| store.load(entry).ok()).map(|fork| fork.body);
            Fork {
                entry,
                focus: focus.map(Focus::new),
                made_after: made_after.map(|(number, _)| number),
                carried: carried.unwrap_or_default(),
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
    pub fn took_check(&self, material: &Material, run: &super::checks::ToldCheck) -> bool {
        let request = || material.timeline.requests().rfind(|request| request.event < run.event);
        let (command, failures) = (&run.check.command, &run.recorded.failures);
        self.forks.iter().any(|fork| {
            let Some(focus) = &fork.focus else { return false };
            let is_on_focus = || {
                focus.is_touched_by(command)
                    || !failures.is_empty() && failures.iter().all(|failure| focus.is_touched_by(failure))
                    || request().is_some_and(|request| focus.is_subject_of(&request.text))
            };
            let is_this_run = |item: &Item| {
                item.check().is_some_and(|check| check.is_same_as(&run.check)) && item.own_event() == Some(run.event)
            };
            fork.took_over(command) || fork.carried.items(Heading::Unresolved).iter().any(is_this_run) && is_on_focus()
        })
    }

    /// The sentences that went with a fork, and so are no longer this session's to pass on.
    pub fn passages(&self) -> HashSet<(EventNumber, &str)> {
        let carried = self.forks.iter().filter(|fork| fork.focus.is_some()).flat_map(|fork| fork.carried.all_items());
        carried
            .filter(|item| item.is_passage())
            .filter_map(|item| Some((item.own_event()?, item.text.as_str())))
            .collect()
    }

    /// Keeps the requests that went to a fork, and the request to fork, from standing as this session's goal.
    pub fn set_aside(&self, material: &mut Material) {
        material.todos.retain(|todo| todo.done || !self.took_over(&todo.text));
        for fork in &self.forks {
            fork.requests_in(&material.timeline).into_iter().for_each(|event| material.recast(event, Role::Forked));
        }
    }

    /// Takes the forks' work out of `gathered`'s open work, and adds where each fork stands and what it found.
    pub fn account(&self, material: &Material, own: &Body, gathered: &mut Body) {
        gathered.retain(|section, item| {
            let is_work =
                *section == Heading::Unresolved.into() && item.check().is_none() && item.returned_by.is_none();
            !is_work || !self.took_over(&item.statement_text())
        });
        let listed = self.forks.iter().filter(|fork| !fork.entry.closed);
        gathered.prepend(Heading::SessionState, listed.map(|fork| self.standing(material, fork)));
        gathered.append(self.findings(material, own));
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
                let credit = |item: Item| Item { returned_by: Some(entry.reference().clone()), ..item };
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
        Item::statement(format!("Handed off as fork {reference}: \"{}\". {state}{todos}", fork.entry.written.title))
    }
}

impl Fork<'_> {
    /// Those that went to it, and the one that asked for it. The opening request is the session's own goal.
    fn requests_in(&self, timeline: &Timeline) -> Vec<EventNumber> {
        let before = timeline.requests().skip(1).take_while(|request| Some(request.event) <= self.made_after);
        let before: Vec<_> = before.collect();
        let is_taken = |(back, request): &(usize, &&Message)| {
            self.took_over(&request.text) || *back == 0 && asks_for_fork(&request.text)
        };
        before.iter().rev().enumerate().filter(is_taken).map(|(_, request)| request.event).collect()
    }

    fn took_over(&self, text: &str) -> bool {
        self.focus.as_ref().is_some_and(|focus| focus.is_subject_of(text))
    }
}
