//! The skills that a successor may want: those that the notes name, and those that the session used.

use super::material::Material;
use crate::document::{Body, Heading, Item};
use crate::markdown::Block;
use crate::session::EventKind;

const MOST_USED: usize = 2;

pub fn complete(material: &Material, body: &mut Body) {
    mark_missing(material, body);
    let mut names: Vec<String> = body.items(Heading::Skills).iter().map(named_by).collect();
    let used = material.session.numbered().rev().filter_map(|(number, event)| match &event.kind {
        EventKind::Skill { name } if !name.starts_with("handoff") && !names.contains(name) => {
            names.push(name.clone());
            Some(Item::statement(format!(
                "{}: the session used it [{number}].{}",
                material.code(name),
                remark(material, name)
            )))
        }
        _ => None,
    });
    body.extend(Heading::Skills, used.take(MOST_USED).collect::<Vec<_>>());
}

/// A skill that the writer named.
pub fn named(material: &Material, name: &str) -> Item {
    Item::statement(material.code(name) + remark(material, name))
}

pub fn mark_missing(material: &Material, body: &mut Body) {
    for item in body.take(Heading::Skills) {
        let listed = item.block().filter(Block::is_bullet).filter(|_| !named_by(&item).is_empty());
        let marked =
            listed.map(|block| Item::note(&Block::bullet(&(block.text() + remark(material, &named_by(&item))))));
        body.push(Heading::Skills, marked.unwrap_or(item));
    }
}

fn remark(material: &Material, name: &str) -> &'static str {
    if crate::agents::has_skill(material.context, name) { "" } else { " (Not installed here.)" }
}

/// The first word of "`tdd`: for the parser" or "/tdd".
fn named_by(item: &Item) -> String {
    let text = item.statement_text();
    let word = text.split_whitespace().next().unwrap_or_default();
    word.trim_matches(|character: char| !character.is_alphanumeric()).to_owned()
}
