//! The goal, and the rest of what the person said.

use std::collections::HashSet;

use super::abridge::abridge;
use super::constraints::Constraints;
use super::material::Material;
use super::person::{Message, Person, Role};
use crate::document::{Item, words};
use crate::session::{EventNumber, Occasion};
use crate::text::prose;

pub const OPENING_LEAD: &str = "The work began with:";
const CURRENT_BYTES: usize = 2_200;
const EARLIER_BYTES: usize = 700;
const OPENING_BYTES: usize = 900;
/// A shorter request ("commit this") says little without the one before it.
const TELLING: usize = 40;
/// A shorter message is a remark, which does not stand for the person's last words alone.
const REMARK: usize = 20;
/// The stored document keeps this many; `recall` searches them all.
const MOST_REQUESTS: usize = 150;

pub struct Goal {
    pub items: Vec<Item>,
    quoted: Vec<EventNumber>,
}

impl Goal {
    /// The current request, the person's last words, and how the work began. `inherited` is the
    /// goal that the session was handed, latest first.
    pub fn of(material: &Material, person: &Person, follows_notes: bool, inherited: Option<Vec<Item>>) -> Self {
        let mut goal = Self { items: Vec::new(), quoted: Vec::new() };
        let said =
            || person.messages.iter().filter(|message| !matches!(message.role, Role::AboutHandoff | Role::Forked));
        let first = person.requests().next().or(said().next().filter(|_| inherited.is_none()));
        let current = person.requests().next_back().or(first);
        let since = |message: &&Message| current.is_none_or(|current| message.event > current.event);
        if current.is_none() {
            goal.items.extend(inherited.clone().unwrap_or_default());
        }
        let lead = if follows_notes { "The person's latest request:" } else { "" };
        goal.quote(material, current, lead, if follows_notes { EARLIER_BYTES } else { CURRENT_BYTES });
        let telling = said().rfind(|message| message.text.chars().count() >= REMARK);
        let last = said().next_back();
        for message in [telling, last].into_iter().flatten().filter(since) {
            // A rule or a rejection shows under Constraints.
            let lead = "Then the person said:";
            goal.quote(material, Some(message).filter(|message| message.role == Role::Response), lead, EARLIER_BYTES);
        }
        if let Some(current) = current.filter(|current| needs_context(current)) {
            let before = |message: &&Message| message.event < current.event && message.role != Role::Rejection;
            let earlier = person.requests().filter(before).rfind(|request| !needs_context(request));
            for message in [telling.filter(before).filter(|it| it.role != Role::Rule), earlier].into_iter().flatten() {
                let is_first = inherited.is_none() && first.is_some_and(|first| first.event == message.event);
                goal.quote(material, Some(message).filter(|_| !is_first), "Before that:", EARLIER_BYTES);
            }
        }
        match inherited {
            Some(inherited) if current.is_some() => goal.items.extend(inherited),
            Some(_) => {}
            None => goal.quote(material, first.filter(|_| !follows_notes), OPENING_LEAD, OPENING_BYTES),
        }
        goal
    }

    /// The latest request that can stand alone, for a title.
    pub fn topic(material: &Material, person: &Person) -> Option<String> {
        let request = person.requests().rfind(|request| !needs_context(request)).or(person.requests().next());
        let request = request?;
        let plan_title = request
            .text
            .lines()
            .find_map(|line| line.strip_prefix("# "))
            .filter(|_| *request.occasion == Occasion::ApprovedPlan);
        Some(material.excerpt(plan_title.unwrap_or(request.text), 200))
    }

    fn quote(&mut self, material: &Material, message: Option<&Message>, lead: &str, bytes: usize) {
        if let Some(message) = message.filter(|message| !self.quoted.contains(&message.event)) {
            self.quoted.push(message.event);
            self.items.push(message.quote(material, lead, &abridge(&material.clean(message.text), bytes)));
        }
    }
}

fn needs_context(request: &Message) -> bool {
    request.text.len() < TELLING || *request.occasion == Occasion::MidTurn
}

/// What neither the goal nor the constraints show, oldest first. Words said twice stand once.
pub fn others(material: &Material, person: &Person, goal: &Goal, constraints: &Constraints) -> Vec<Item> {
    let is_quoted = |message: &&Message| goal.quoted.contains(&message.event);
    let mut seen: HashSet<_> = person.messages.iter().filter(is_quoted).map(|message| (message.text, None)).collect();
    let unquoted =
        person.messages.iter().rev().filter(|message| !is_quoted(message) && message.role != Role::Rejection);
    let mut distinct = unquoted.filter(|message| {
        let question = (message.role == Role::Response).then(|| message.question(material)).flatten();
        seen.insert((message.text, question))
    });
    let item = |message: &Message| {
        let text = constraints.remove_from(message.event, material.clean(message.text));
        let is_all_shown = text != message.text && words(&text).is_empty();
        (!is_all_shown).then(|| message.quote(material, "", &abridge(&text, EARLIER_BYTES)))
    };
    let mut items: Vec<_> = distinct.by_ref().take(MOST_REQUESTS).filter_map(item).collect();
    if let earlier @ 1.. = distinct.count() {
        let count = prose::count(earlier, "earlier message");
        items.push(Item::sentence(&format!("({count} not kept here: `handoff recall \"WORDS\"` searches them.)")));
    }
    items.reverse();
    items
}
