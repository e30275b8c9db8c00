//! What a message is in all of Cursor's stores: whose words it holds, and what it does to the todo list.

use std::collections::HashSet;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::tools::{TodoChange, TodoList};
use crate::agents::reading::markup;
use crate::agents::reading::steps::{Step, StepKind, StepList};
use crate::session::Relay;

/// What the editor sends when the person clicks to build a plan.
const PLAN_BUTTON: &str = "Implement the plan as specified, it is attached for your reference.";

pub struct Message {
    pub steps: Vec<Step>,
    pub todos: Option<TodoChange>,
}

impl AsRef<[Step]> for Message {
    fn as_ref(&self) -> &[Step] {
        &self.steps
    }
}

/// A call that is stored again counts once, with its last result.
pub fn steps_of(messages: Vec<Message>) -> Vec<Step> {
    let mut steps = Vec::with_capacity(messages.iter().map(|message| message.steps.len() + 1).sum());
    let (mut calls, mut todos) = (HashSet::new(), TodoList::default());
    for message in messages {
        steps.extend(
            message
                .steps
                .into_iter()
                .filter(|step| !matches!(step.kind, StepKind::Call(_)) || calls.insert(step.id.clone())),
        );
        steps.extend(message.todos.map(|change| Step::new("", None, StepKind::Todos(todos.after(change)))));
    }
    steps
}

/// Adds the person's own words, which follow the client's elements. They are in a `<user_query>` unless they `may_be_bare`.
pub fn in_persons_role(text: &str, may_be_bare: bool, steps: &mut StepList) {
    let mut rest = text.trim();
    let mut is_wrapped = false;
    while let Some(name) = markup::opening_name(rest) {
        let (opening, closing) = (format!("<{name}>"), format!("</{name}>"));
        match name {
            "system_notification" => return steps.relayed(rest.into(), Relay::Notice),
            "user_query" if !is_wrapped => {
                let inside = rest.strip_prefix(&opening).unwrap_or(rest);
                (rest, is_wrapped) = (inside.rsplit_once(&closing).map_or(inside, |(words, _)| words).trim(), true);
                continue;
            }
            "timestamp" => steps.time = steps.time.or_else(|| prose_time(markup::element(rest, name)?)),
            // The client's names have an underscore, unlike those of the HTML that a person may start with.
            _ if is_wrapped || !name.contains('_') && !rest.contains("<user_query>") => break,
            _ => {}
        }
        let Some((_, after)) = rest.split_once(&closing) else { break };
        rest = after.trim_start();
    }
    // Some of the client's context is not in an element.
    match rest
        .find("<user_query>")
        .filter(|&at| !is_wrapped && rest[..at].ends_with('\n') && rest.ends_with("</user_query>"))
    {
        Some(at) => in_persons_role(&rest[at..], may_be_bare, steps),
        None if rest.contains(PLAN_BUTTON) => steps.relayed(rest.into(), Relay::Template),
        None if is_wrapped || may_be_bare => steps.prompt(rest),
        None => {}
    }
}

/// "Monday, Aug 24, 2026, 3:01 PM (UTC-5)".
fn prose_time(text: &str) -> Option<Timestamp> {
    let (local, zone) = text.split_once(", ")?.1.split_once(" (UTC")?;
    let zone = zone.trim_end_matches(')');
    let (hours, minutes) =
        zone.trim_start_matches(['+', '-']).split_once(':').unwrap_or((zone.trim_start_matches(['+', '-']), ""));
    let seconds =
        i32::from(hours.parse::<u8>().unwrap_or(0)) * 3600 + i32::from(minutes.parse::<u8>().unwrap_or(0)) * 60;
    let offset = Offset::from_seconds(if zone.starts_with('-') { -seconds } else { seconds }).ok()?;
    offset.to_timestamp(DateTime::strptime("%b %d, %Y, %I:%M %p", local).ok()?).ok()
}
