//! A return: what a side task learned, which its code cannot say by itself.

use super::sheet::Sheet;
use crate::document::{Body, Heading, Item, Kind, Meta, Section, Step};
use crate::draft::checks::Checks;
use crate::draft::files::Edits;
use crate::draft::inheritance::Inheritance;
use crate::draft::later::EarlierNotes;
use crate::draft::material::Material;
use crate::draft::side_tasks::SideTasks;
use crate::draft::{Brief, Draft, Notes, Transcript, facts, next_action, state, todos};
use crate::error::Result;
use crate::settings::Context;
use crate::store::{Entry, Store};

const NEXT_ACTION: &str = "Tell the person what this side task found, and go on with your own work in its light.";

/// `context` is that of the child's project, and `store` the one that holds `fork`.
pub fn compose(
    context: &Context,
    store: &Store,
    fork: &Entry,
    transcript: Option<&Transcript>,
    brief: Brief,
) -> Result<Draft> {
    let material = Material::new(context, transcript)?;
    let earlier = transcript.and_then(|transcript| {
        // A child in another project keeps its own handoffs there.
        EarlierNotes::of(&Store::open(context), transcript).map(|notes| notes.text)
    });
    let mut sheet = Sheet::new(&material, transcript, &brief)?;
    let has_notes = sheet.notes.is_some();
    sheet.next_action_or(Item::action(Step::Other, NEXT_ACTION, "a side task has returned"));
    sheet.body.extend(Heading::Unresolved, brief.failure.as_deref().map(Item::statement));

    let mut gathered = Body::default();
    if let Some(transcript) = transcript {
        let inheritance = Inheritance::of(context, store, transcript);
        gathered = inheritance.map(|inheritance| inheritance.body(&material, &sheet.body)).unwrap_or_default();
        // The parent knows what it sent, and a side task's rules do not bind it.
        let side_tasks: Vec<_> =
            store.load(fork).iter().flat_map(|fork| fork.body.all_items().map(Item::words)).collect();
        gathered.take(Heading::Constraints);
        gathered.retain(|_, item| !side_tasks.iter().any(|words| item.words().starts_with(words)));
        gathered.append(earlier.map(|notes| findings_in(&material, &notes, &sheet)).unwrap_or_default());
        gathered.append(SideTasks::by(store, transcript).findings(&material, &sheet.body));
    }
    gathered.append(Checks::of(&material, sheet.is_present).body(&material));
    gathered.append(state::body(&material));
    gathered.append(todos::body(&material));
    sheet.add(gathered);
    if !has_notes {
        sheet.body.extend(Heading::Hypotheses, next_action::last_message(&material));
        sheet.quote(material.passages(|_| true), None);
    }
    sheet.edits = Edits::of(&material);
    let (parent, focus) = (Some(fork.reference().clone()), fork.written.focus.clone());
    Ok(sheet.finish(&fork.written.title, |meta| Meta { kind: Kind::Return, parent, focus, ..meta }))
}

/// What the child noted for a successor of its own, graded again. The return's own notes replace a section of it.
fn findings_in(material: &Material, notes: &str, sheet: &Sheet) -> Body {
    let mut body = Notes::parse(notes).unwrap_or_default().body;
    let next = body.take(Heading::NextAction).into_iter();
    body.extend(
        Heading::Unresolved,
        next.map(|item| Item::statement(format!("Its next action was: {}", item.statement_text()))),
    );
    let is_for_child = [Heading::Goal, Heading::Constraints, Heading::Skills].map(Section::from);
    if sheet.notes.is_some() {
        // It may have been done since, and the return's notes would say if not.
        body.take(Heading::Unresolved);
    }
    body.revise(|section, item| {
        (!is_for_child.contains(section) && sheet.body.items(section.clone()).is_empty()).then_some(item)
    });
    facts::grade_notes(material, &mut body, &mut Vec::new());
    body
}
