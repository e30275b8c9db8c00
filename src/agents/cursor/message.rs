//! What a message is in all of Cursor's stores: whose words it holds, and what it does to the todo list.

use std::collections::HashSet;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::tools::{TodoChange, TodoList};
use crate::agents::reading::{Step, StepKind, StepList, markup};
use crate::session::Relay;

/// What the editor sends when the person clicks to build a plan.
const PLAN_BUTTON: &str = "Implement the plan as specified, it is attached for your reference.";

pub struct Message {
    pub steps: Vec<Step>,
    pub todos: Option<TodoChange>,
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

/// Whether a store has the person's words in a `<user_query>`, after the client's own context.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wrapping {
    Never,
    /// Older builds left them bare.
    Usually,
    Always,
}

/// Adds a message in the person's role as their words, or as what else it is.
pub fn in_persons_role(text: &str, wrapping: Wrapping, steps: &mut StepList) {
    let (context, query) = split_query(text.trim());
    let stamp = markup::element(context, "timestamp").filter(|_| context.starts_with("<timestamp>") || query.is_some());
    steps.time = steps.time.or_else(|| prose_time(stamp?));
    let undated = |text| markup::without_elements(text, |name| name == "timestamp");
    let words = undated(query.unwrap_or(context));
    let is_notice = |text: &str| markup::opening_name(text) == Some("system_notification");
    let is_persons = match wrapping {
        _ if query.is_some() => true,
        Wrapping::Never => true,
        Wrapping::Usually => markup::opening_name(&words).is_none(),
        Wrapping::Always => false,
    };
    if is_notice(&words) {
        steps.relayed(words.into(), Relay::Notice);
    } else if is_notice(&undated(context)) {
        // The query after it is the client's too.
        steps.relayed(undated(context).into(), Relay::Notice);
    } else if words.contains(PLAN_BUTTON) {
        steps.relayed(words.into(), Relay::Template);
    } else if is_persons {
        steps.prompt(&words);
    }
}

/// What comes before the `<user_query>`, and what is in it. One inside an attached file does not count.
fn split_query(text: &str) -> (&str, Option<&str>) {
    let mut rest = text;
    while !rest.is_empty() {
        let name = markup::opening_name(rest);
        if let Some(inside) = rest.strip_prefix("<user_query>") {
            let query = inside.rsplit_once("</user_query>").map_or(inside, |(query, _)| query);
            return (&text[..text.len() - rest.len()], Some(query));
        }
        let after_element = name.and_then(|name| rest.split_once(&format!("</{name}>")));
        rest = after_element.or(rest.split_once('\n')).unwrap_or_default().1.trim_start();
    }
    (text, None)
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
