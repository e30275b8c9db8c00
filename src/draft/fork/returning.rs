//! A return: what a side task learned, which its code cannot say by itself.

use super::Sheet;
use crate::document::{Body, Heading, Item, Kind, Meta};
use crate::draft::checks::Checks;
use crate::draft::files::Edits;
use crate::draft::inheritance::Inheritance;
use crate::draft::material::Material;
use crate::draft::person::{Person, Role};
use crate::draft::{Brief, Draft, Transcript, abridge, account};
use crate::error::Result;
use crate::session::Session;
use crate::settings::Context;
use crate::store::{Entry, Store};

const NEXT_ACTION: &str = "Tell the person what this side task found, and go on with your own work in its light.";
const REQUEST_BYTES: usize = 500;
const MOST_REQUESTS: usize = 10;

/// `context` is that of the child's project, and `store` the one that holds `fork`.
pub fn compose(
    context: &Context,
    store: &Store,
    fork: &Entry,
    transcript: Option<&Transcript>,
    brief: Brief,
) -> Result<Draft> {
    let no_session = Session::default();
    let material = Material::new(context, transcript.map_or(&no_session, |transcript| &transcript.session))?;
    let person = Person::of(&material);
    let mut sheet = Sheet::new(&material, transcript, &brief)?;
    let has_notes = sheet.notes.is_some();
    sheet.next_action_or(NEXT_ACTION);

    let mut gathered = Body::default();
    if let Some(transcript) = transcript {
        let inheritance = Inheritance::of(context, store, transcript);
        gathered = inheritance.map(|inheritance| inheritance.body(&material, &sheet.body)).unwrap_or_default();
        // The parent knows what it sent, and a side task's rules do not bind it.
        let sent: Vec<_> = store.load(fork).iter().flat_map(|fork| fork.body.all_items().map(Item::words)).collect();
        gathered.take(Heading::Constraints);
        gathered.revise(|_, item| (!sent.iter().any(|words| item.words().starts_with(words))).then_some(item));
        gathered.append(super::sent::Sent::by(store, transcript).findings(&material, &sheet.body));
    }
    gathered.append(Checks::of(&material, &person, sheet.is_present).body(&material));
    let mut account = account::body(&material, &person, !has_notes);
    if has_notes {
        account.take(Heading::SessionState);
    } else {
        let said = person.messages.iter().filter(|message| message.role != Role::AboutHandoff);
        let latest = said.clone().skip(said.count().saturating_sub(MOST_REQUESTS));
        let quotes =
            latest.map(|it| it.quote(&material, "", &abridge::abridge(&material.clean(it.text), REQUEST_BYTES)));
        account.extend(Heading::Requests, quotes);
    }
    gathered.append(account);
    sheet.add(gathered);
    sheet.edits = Edits::of(&material);
    let (parent, focus) = (Some(fork.reference().clone()), fork.written.focus.clone());
    Ok(sheet.finish(&fork.written.title, |meta| Meta { kind: Kind::Return, parent, focus, ..meta }))
}
