//! What a successor's handoff takes over from the one that it picked up.

use super::material::Material;
use super::requests::OPENING_LEAD;
use super::{Transcript, constraints, facts, lineage};
use crate::document::citation::Citation;
use crate::document::{Body, Document, Heading, Item, Pointer, Ref, Section, marks, words};
use crate::evidence::drift::{self, Drift};
use crate::evidence::grade::{self, Grade, Mark};
use crate::settings::Context;
use crate::store::{Entry, Store};

const HANDED_LEAD: &str = "The session was handed this goal:";
const CARRIED: [Heading; 6] = [
    Heading::Constraints,
    Heading::Decisions,
    Heading::OpenDecisions,
    Heading::DurableContext,
    Heading::FailedAttempts,
    Heading::Unresolved,
];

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
        let absolute = |pointer: Pointer| {
            Some(Pointer { handoff: pointer.handoff.or(Some(holder.reference().clone())), ..pointer })
        };
        parent.body.revise(|_, item| Some(item.with_pointers(absolute)));
        let drift = match parent.body.items(Heading::VerifiedFacts) {
            [] => Drift::default(),
            _ => drift::since(context, &context.project.root, &parent.meta.baseline, parent.meta.time),
        };
        Some(Self { reference, title: parent.title.clone(), parent, drift })
    }

    /// The goal as it last stood, and as it first did. What lay between is dropped, so a chain does not grow.
    pub fn goal(&self) -> Vec<Item> {
        let goal = self.parent.body.items(Heading::Goal);
        let is_written = |item: &&Item| item.quoted().is_none();
        let mut items: Vec<_> = goal.iter().take_while(is_written).cloned().collect();
        let requote = |lead: &str, item: &Item| {
            let pointer = item.pointers().last().map(|pointer| format!(" [{pointer}]")).unwrap_or_default();
            Item::quote(lead, &(item.quoted().unwrap_or_else(|| item.text()) + &pointer))
        };
        let latest = goal.iter().find(|item| !is_written(item)).filter(|_| items.is_empty());
        items.extend(latest.map(|item| requote(HANDED_LEAD, item)));
        let led = |lead: &str| goal.iter().rfind(|item| item.markdown().starts_with(lead));
        let earlier_written = goal.iter().skip_while(is_written).find(is_written);
        let opening =
            led(OPENING_LEAD).or(led(HANDED_LEAD)).or(earlier_written).filter(|&opening| Some(opening) != latest);
        items.extend(opening.map(|item| requote(OPENING_LEAD, item)));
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
        let mut body = if self.parent.meta.notes { self.parent.body.clone() } else { Body::default() };
        body.revise(|section, item| match section {
            Section::Known(Heading::Hypotheses | Heading::Limitations) => item.quoted().is_none().then_some(item),
            Section::Own(_) => Some(item),
            _ => None,
        });
        body
    }

    pub fn names(&self, path: &str) -> bool {
        self.parent.meta.baseline.named.iter().any(|file| file.path == path)
    }

    pub fn left_open(&self, item: &Item) -> bool {
        self.parent.body.items(Heading::Unresolved).contains(item)
    }

    /// Its next action, unless that was derived from a check or a todo of which this session knows better.
    pub fn next_action(&self, material: &Material) -> Option<String> {
        let open = self.parent.body.items(Heading::Unresolved).iter();
        let mut taken_up = open.filter(|item| is_taken_up(material, item));
        self.parent.next_action().filter(|action| {
            let is_its_subject =
                |item: &Item| action.contains(&checked_command(item).unwrap_or_else(|| todo_text(item)));
            !(action.contains(marks::DERIVED) && taken_up.any(is_its_subject))
        })
    }

    pub fn verify(&self) -> &[Item] {
        self.parent.body.items(Heading::Verify)
    }

    /// What still holds. `own` is the new document so far, with its goal.
    pub fn body(&self, material: &Material, own: &Body) -> Body {
        let mut body = Body::default();
        for heading in CARRIED {
            let items = self.parent.body.items(heading).iter();
            body.extend(
                heading,
                items.filter(|item| heading != Heading::Unresolved || !is_taken_up(material, item)).cloned(),
            );
        }
        body.extend(Heading::Constraints, self.rules_in_goal(own));
        let is_noted_again = |fact: &Item| own.all_items().any(|item| item.words().starts_with(&fact.words()));
        for fact in self.parent.body.items(Heading::VerifiedFacts).iter().filter(|fact| !is_noted_again(fact)) {
            let is_derived = fact.pointers().next().is_some();
            match self.demotion(material, fact) {
                _ if is_derived && !material.ledger.latest_checks().is_empty() => {}
                Some((mark, why)) => body.push(Heading::Hypotheses, facts::marked(fact, mark, &why)),
                None => body.push(Heading::VerifiedFacts, fact.clone()),
            }
        }
        body
    }

    /// A rule that stood in the parent's goal must outlive that goal.
    fn rules_in_goal(&self, own: &Body) -> Vec<Item> {
        let mut rules = Vec::new();
        for item in self.parent.body.items(Heading::Goal) {
            let (Some(quote), Some(pointer)) = (item.quoted(), item.pointers().last()) else { continue };
            let binding = constraints::binding_sentences(&quote).into_iter();
            let dropped = binding.filter(|sentence| !constraints::is_stated_in(own.items(Heading::Goal), sentence));
            rules.extend(dropped.map(|sentence| constraints::bullet(sentence, &format!(" [{pointer}]"))));
        }
        rules
    }

    /// What this session shows decides. Where it shows nothing, the old evidence stands until files change.
    fn demotion(&self, material: &Material, fact: &Item) -> Option<(Mark, String)> {
        let text = fact.text();
        let citations = Citation::all_in(&text);
        let ran_again = citations.iter().any(|citation| {
            matches!(citation, Citation::Passed(command) | Citation::Failed(command) if material.ledger.latest_run_of(command).is_some())
        });
        match grade::grade(&text, &material.grounds()) {
            Grade::Holds { .. } if ran_again => None,
            Grade::Demoted { mark, why, .. } if mark != Mark::Unsupported => Some((mark, material.excerpt(&why, 400))),
            _ if grade::made_stale(&text, &self.drift) => {
                Some((Mark::Stale, format!("Files changed after handoff {} verified it.", self.reference)))
            }
            _ => None,
        }
    }
}

/// The check that a draft wrote this item about.
pub fn checked_command(item: &Item) -> Option<String> {
    let text = item.markdown().strip_prefix("- `")?;
    let is_about_check = [marks::FAILED, marks::STALE, marks::UNKNOWN].iter().any(|mark| text.contains(mark));
    text.split('`').find(|span| is_about_check && !span.is_empty()).map(|command| command.trim().to_owned())
}

/// Whether this session ran the check again or took over the todo, so that its own record is the newer one.
fn is_taken_up(material: &Material, item: &Item) -> bool {
    if let Some(command) = checked_command(item) {
        return material.ledger.latest_run_of(&command).is_some();
    }
    let wanted = words(&todo_text(item));
    material.session.todos.iter().any(|todo| words(&todo.text) == wanted)
}

fn todo_text(item: &Item) -> String {
    let text = item.text();
    text.strip_prefix(marks::TODO).unwrap_or(&text).trim_end_matches(" (in progress)").to_owned()
}
