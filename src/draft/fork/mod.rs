//! Side tasks: the fork that sends one away, and the return that brings its result back.
//!
//! A fork holds the `slice` of a session that bears on its `focus` (`excerpt` writes it down), or
//! else a brief for a `review`. `returning` drafts the answer. Each fills a `sheet`.

mod excerpt;
mod likeness;
pub mod returning;
mod review;
mod sheet;
mod slice;

use sheet::Sheet;

use super::focus::Focus;
use super::inheritance::Inheritance;
use super::later::EarlierNotes;
use super::material::Material;
use super::{Brief, Draft, Notes, Transcript, next_action, skills};
use crate::document::{Body, Heading, Item, ItemKind, Kind, Meta, Source};
use crate::error::{Error, Result};
use crate::settings::Context;
use crate::store::Store;
use crate::text::prose;

#[derive(Debug, Default)]
pub struct Options {
    /// The skills that the side task should use.
    pub skills: Vec<String>,
    /// Ask for an adversarial review of the session's work, and withhold its author's reasoning.
    pub review: bool,
}

/// With notices for the writer. `context` and `store` are those of the transcript's project.
pub fn compose(
    context: &Context,
    store: &Store,
    transcript: Option<&Transcript>,
    brief: Brief,
    options: &Options,
) -> Result<(Draft, Vec<String>)> {
    let mut material = Material::new(context, transcript)?;
    if options.review {
        review::set_aside_request(&mut material);
    }
    let focus = brief.focus.as_deref().map(|focus| prose::one_line(&material.clean(focus))).filter(|it| !it.is_empty());
    if focus.is_none() && !options.review {
        return Err(Error::new("a fork needs a focus").hint("say what the side task is: handoff fork \"FOCUS\""));
    }
    let mut sheet = Sheet::new(&material, transcript, &brief)?;
    let inheritance = transcript.and_then(|transcript| Inheritance::of(context, store, transcript));
    let mut standing = inheritance.as_ref().map(|it| it.body(&material, &Body::default())).unwrap_or_default();
    let earlier = transcript.and_then(|transcript| EarlierNotes::of(store, transcript));
    standing.append(earlier.and_then(|notes| Notes::parse(&notes.text).ok()).unwrap_or_default().body);

    let mut notices = Vec::new();
    let title = match focus.as_deref().filter(|_| !options.review) {
        Some(focus) => {
            if !side_task(&mut sheet, focus, &standing) && transcript.is_some() {
                let carried = if brief.notes.is_some() { "the focus, the notes" } else { "the focus" };
                notices.push(format!(
                    "Nothing in the session bears on this focus, so the fork holds only {carried} and any standing constraints."
                ));
            }
            focus.to_owned()
        }
        None => review::brief(&mut sheet, focus.as_deref(), inheritance.as_ref(), &standing, &mut notices),
    };
    skills::mark_missing(&material, &mut sheet.body);
    let named = options.skills.iter().map(|name| skills::named(&material, name.trim_start_matches(['/', '$'])));
    sheet.body.extend(Heading::Skills, named);
    let parent = inheritance.map(|inheritance| inheritance.reference);
    Ok((sheet.finish(&title, |meta| Meta { kind: Kind::Fork, parent, focus, ..meta }), notices))
}

/// Says whether anything in the session bears on the focus. `standing` is what earlier handoffs and notes hold.
fn side_task(sheet: &mut Sheet, text: &str, standing: &Body) -> bool {
    let material = sheet.material;
    let focus = Focus::new(text);
    sheet.body.prepend(Heading::Goal, [Item::new(ItemKind::Focus, Source::Notes, text)]);
    sheet.next_action_or(next_action::focused(text, "it is this fork's focus"));

    let excerpt = excerpt::of(material, &focus, sheet.is_present);
    let (mut gathered, mut bears) = (Body::default(), excerpt.bears);
    gathered.extend(Heading::Constraints, standing.items(Heading::Constraints).iter().cloned());
    for heading in [
        Heading::Decisions,
        Heading::OpenDecisions,
        Heading::Findings,
        Heading::FailedAttempts,
        Heading::DurableContext,
    ] {
        let on_focus = standing.items(heading).iter().filter(|item| focus.is_named_in(&item.text));
        gathered.extend(heading, on_focus.cloned());
        bears |= !gathered.items(heading).is_empty();
    }
    gathered.append(excerpt.body);
    sheet.add(gathered);
    sheet.quote(excerpt.passages, Some(&focus.query));
    sheet.edits = excerpt.edits;
    bears
}
