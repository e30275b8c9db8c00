//! What a successor's handoff takes over from the one that it picked up.

use super::material::Material;
use super::{Transcript, goal, lineage};
use crate::document::citation::Citation;
use crate::document::{
    Body, Check, Document, Doubt, GoalPlace, Heading, Item, ItemKind, Mark, Ref, RequestState, Section, Source, Step,
};
use crate::evidence::drift::{self, Drift};
use crate::evidence::grade::{self, Grade};
use crate::session::EventKind;
use crate::settings::Context;
use crate::store::{Entry, Store};
use crate::text::words;
use crate::timeline::binding;

const CARRIED: [Heading; 7] = [
    Heading::Constraints,
    Heading::Decisions,
    Heading::Findings,
    Heading::OpenDecisions,
    Heading::DurableContext,
    Heading::FailedAttempts,
    Heading::Unresolved,
];
/// A quoted passage loses a fifth of its worth with each session, and is dropped below this. So a chain does not grow.
const LEAST_WORTH: u16 = 400;

pub struct Inheritance {
    pub reference: Ref,
    pub title: String,
    /// With its pointers made absolute.
    parent: Document,
    drift: Drift,
}

impl Inheritance {
    pub fn of(context: &Context, store: &Store, transcript: &Transcript) -> Option<Self> {
        let picked_up = lineage::parent(store, transcript)?;
        let reference = picked_up.reference().clone();
        // Once `gc` has removed the parent, what this session inherited lives on in its own last handoff.
        let key = transcript.key();
        let own = || store.written_from(&key).find(|entry| entry.written.parent.as_ref() == Some(&reference));
        let held = [Some(picked_up), own()].into_iter().flatten().find_map(|it| Self::of_entry(context, store, it))?;
        Some(Self { reference, ..held })
    }

    pub fn of_entry(context: &Context, store: &Store, holder: &Entry) -> Option<Self> {
        let (reference, mut parent) = (holder.reference().clone(), store.load(holder).ok()?);
        parent.body.point_through(&reference);
        let drift = match parent.body.items(Heading::VerifiedFacts) {
            [] => Drift::default(),
            _ => drift::since(context, &context.project.root, &parent.meta.baseline, parent.meta.time),
        };
        Some(Self { reference, title: parent.title.clone(), parent, drift })
    }

    /// The goal as it last stood, and as it first did. What lay between is dropped, so a chain does not grow.
    pub fn goal(&self) -> Vec<Item> {
        let goal = self.parent.body.items(Heading::Goal);
        let place_of = |item: &Item| if let ItemKind::Request { place, .. } = item.kind { Some(place) } else { None };
        let placed = |place, item: &Item| Item {
            kind: ItemKind::Request { place, state: RequestState::Unknown },
            text: if item.source == Source::Person {
                goal::without_standing_rules(item.text.clone())
            } else {
                item.statement_text()
            },
            ..item.clone()
        };
        let mut items: Vec<_> = goal.iter().take_while(|item| place_of(item).is_none()).cloned().collect();
        let latest = goal.first().filter(|_| items.is_empty());
        items.extend(latest.map(|item| placed(GoalPlace::Handed, item)));
        let last_at = |place| goal.iter().rfind(|item| place_of(item) == Some(place));
        let earlier_written =
            goal.iter().skip_while(|item| place_of(item).is_none()).find(|item| place_of(item).is_none());
        let opening = last_at(GoalPlace::Opening).or(last_at(GoalPlace::Handed)).or(earlier_written);
        items.extend(opening.filter(|&opening| Some(opening) != latest).map(|item| placed(GoalPlace::Opening, item)));
        items
    }

    /// What it holds unproven: its hypotheses, and notes under headings of their own.
    pub fn unverified(&self) -> Vec<Item> {
        let is_unproven = |section: &Section| matches!(section, Section::Known(Heading::Hypotheses) | Section::Own(_));
        self.parent
            .body
            .sections()
            .filter(|(section, _)| is_unproven(section))
            .flat_map(|(_, items)| items)
            .cloned()
            .collect()
    }

    /// What its notes knew and could not prove, for a successor that ended before writing its own.
    pub fn diagnosis(&self) -> Body {
        let mut body = self.parent.body.clone();
        body.retain(|section, item| {
            let is_unproven =
                matches!(section, Section::Known(Heading::Hypotheses | Heading::Limitations) | Section::Own(_));
            is_unproven && item.source == Source::Notes
        });
        body
    }

    pub fn names(&self, path: &str) -> bool {
        self.parent.meta.baseline.named.iter().any(|file| file.path == path)
    }

    pub fn holds(&self, heading: Heading, item: &Item) -> bool {
        self.parent.body.items(heading).contains(item)
    }

    /// Its next action, unless that was derived from a check or a todo of which this session knows better.
    pub fn next_action(&self, material: &Material) -> Option<Item> {
        let items = self.parent.body.items(Heading::NextAction);
        match &items.first()?.kind {
            ItemKind::Action { step: Step::Check(check), .. } if ran_again(material, check) => None,
            ItemKind::Action { step: Step::Todo(todo), .. } if has_todo(material, todo) => None,
            ItemKind::Action { .. } => items.first().cloned(),
            _ => {
                let written = items.iter().filter(|item| item.source == Source::Notes).map(Item::statement_text);
                Some(Item::statement(written.collect::<Vec<_>>().join("\n")))
            }
        }
    }

    pub fn verify(&self) -> &[Item] {
        self.parent.body.items(Heading::Verify)
    }

    /// What still holds. `noted` is what the new notes say.
    pub fn body(&self, material: &Material, noted: &Body) -> Body {
        let mut body = Body::default();
        for heading in CARRIED {
            let items = self.parent.body.items(heading).iter();
            let holding = items.filter(|item| heading != Heading::Unresolved || is_still_open(material, item));
            body.extend(heading, holding.filter_map(faded));
        }
        body.extend(Heading::Constraints, self.rules_in_goal());
        if !body.items(Heading::Constraints).is_empty() {
            let reversals = material.timeline.reversals();
            body.retain(|section, item| {
                *section != Heading::Constraints.into()
                    || !reversals.reverse_after(&item.statement_text(), item.question.as_deref())
            });
        }
        let is_noted_again = |fact: &Item| noted.all_items().any(|item| item.words().starts_with(&fact.words()));
        for fact in self
            .parent
            .body
            .items(Heading::VerifiedFacts)
            .iter()
            .filter(|fact| fact.check().is_some() || !is_noted_again(fact))
        {
            match self.doubt_about(material, fact) {
                _ if fact.source == Source::Tool && material.ledger.has_checks() => {}
                Some(doubt) => body.push(Heading::Hypotheses, fact.clone().doubted(doubt)),
                None => body.push(Heading::VerifiedFacts, fact.clone()),
            }
        }
        body
    }

    /// Format 1 left a rule out of Constraints when the goal quoted it. It must outlive that goal.
    fn rules_in_goal(&self) -> Vec<Item> {
        let goal = self.parent.body.items(Heading::Goal).iter();
        let quoted = goal.filter(|item| self.parent.meta.format == 1 && item.source == Source::Person);
        let rules_of = |request: &Item| {
            let rule = |(text, _)| Item {
                pointer: request.pointer.clone(),
                ..Item::new(ItemKind::Rule, Source::Person, binding::without_bullet(text))
            };
            binding::in_text(&request.text).into_iter().map(rule).collect::<Vec<_>>()
        };
        quoted.flat_map(rules_of).collect()
    }

    /// What this session shows decides. Where it shows nothing, the old evidence stands until files change.
    fn doubt_about(&self, material: &Material, fact: &Item) -> Option<Doubt> {
        let ran_again = fact.citations().iter().any(|citation| {
            matches!(citation, Citation::Passed(command) | Citation::Failed(command) if material.ledger.latest_run_of(command).is_some())
        });
        match fact.block().map(|note| grade::grade(&note.text(), &material.grounds())) {
            Some(Grade::Holds { .. }) if ran_again => None,
            Some(Grade::Demoted { mark, why, .. }) if mark != Mark::Unsupported => {
                Some(mark.because(material.excerpt(&why, 400)))
            }
            _ => grade::made_stale(fact, &self.drift)
                .then(|| Mark::Stale.because(format!("Files changed after handoff {} verified it.", self.reference))),
        }
    }
}

fn faded(item: &Item) -> Option<Item> {
    let ItemKind::Passage { place, worth, .. } = item.kind else { return Some(item.clone()) };
    let worth = worth - worth / 5;
    (worth >= LEAST_WORTH).then(|| Item { kind: ItemKind::Passage { place, worth, is_recent: false }, ..item.clone() })
}

/// Where this session ran the check again or took over the todo, its own record is the newer one.
fn is_still_open(material: &Material, item: &Item) -> bool {
    match &item.kind {
        ItemKind::Check(check) => !ran_again(material, check),
        // The agent's remark on what is left was true of its own turn.
        ItemKind::Passage { .. } => {
            !material.session.events.iter().any(|event| matches!(event.kind, EventKind::Edit { .. }))
        }
        _ => !has_todo(material, &item.statement_text()),
    }
}

fn ran_again(material: &Material, check: &Check) -> bool {
    material.ledger.latest_of(&check.command, &check.folder).is_some()
}

fn has_todo(material: &Material, text: &str) -> bool {
    let wanted = words::normalised(text);
    material.session.todos.iter().any(|todo| words::normalised(&todo.text) == wanted)
}
