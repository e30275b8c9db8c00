//! The skills that a successor may want: those that the notes name, and those that the session used.

use super::material::Material;
use crate::document::{Body, Heading, Item};
use crate::session::EventKind;

pub fn complete(material: &Material, body: &mut Body) {
    let mut items = body.take(Heading::Skills);
    let mut names: Vec<String> = items.iter().map(named_by).collect();
    for (number, event) in material.session.numbered().rev() {
        if let EventKind::Skill { name } = &event.kind
            && !name.starts_with("handoff")
            && !names.contains(name)
        {
            items.push(Item::bullet(&format!("{}: the session used it [{number}].", material.code(name))));
            names.push(name.clone());
        }
    }
    body.extend(Heading::Skills, items);
    mark_missing(material, body);
}

pub fn mark_missing(material: &Material, body: &mut Body) {
    for item in body.take(Heading::Skills) {
        let name = named_by(&item);
        let is_missing = item.is_bullet() && !name.is_empty() && !crate::agents::has_skill(material.context, &name);
        body.push(Heading::Skills, if is_missing { item.with_remark("(Not installed here.)") } else { item });
    }
}

/// The first word of "`tdd`: for the parser" or "/tdd".
fn named_by(item: &Item) -> String {
    let text = item.text();
    let word = text.split_whitespace().next().unwrap_or_default();
    word.trim_matches(|character: char| !character.is_alphanumeric()).to_owned()
}
