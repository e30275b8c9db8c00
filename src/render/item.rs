//! The wording of each kind of item.

use crate::document::{
    Check, CheckAge, Document, GoalPlace, Heading, Item, ItemKind, Outcome, RequestState, Source, TodoState,
};
use crate::markdown::Block;
use crate::text::prose;

const COMMAND_CHARACTERS: usize = 240;

pub fn block(item: &Item) -> Block {
    let (text, pointer) = (&item.text, pointer(item));
    let bullet = |text: String| Block::bullet(&with_remarks(item, text));
    match &item.kind {
        ItemKind::Note => match Block::from_markdown(text) {
            note if item.doubt.is_none() && item.returned_by.is_none() || note.code().is_some() => note,
            note => bullet(note.text()),
        },
        ItemKind::Statement | ItemKind::Running | ItemKind::Edits => bullet(format!("{text}{pointer}")),
        ItemKind::Focus => Block::sentence(&format!("Focus: {text}")),
        ItemKind::Request { place, state } => {
            Block::quote(&goal_lead(item, *place, *state), &format!("{text}{pointer}"))
        }
        ItemKind::Rule => {
            let after = item.question.as_ref().map(|before| format!(", said after \"{before}\""));
            bullet(format!("\"{}\"{}{pointer}", prose::one_line(text), after.unwrap_or_default()))
        }
        ItemKind::Passage { .. } => quotation(item, text),
        ItemKind::Check(check) => bullet(check_sentence(check, text, &pointer)),
        ItemKind::Command { .. } => Block::shell(text),
        ItemKind::Todo(TodoState::Waiting) => bullet(format!("Todo: {text}")),
        ItemKind::Todo(TodoState::InProgress) => bullet(format!("Todo: {text} (in progress)")),
        ItemKind::Todo(TodoState::Overtaken) => bullet(format!("An old todo, which may be done or dropped: {text}")),
        ItemKind::Action { reason, .. } => Block::sentence(&format!("{text} (Derived: {reason}.)")),
        ItemKind::LastSteps => Block::sentence(&format!("Its last steps: {text}")),
        ItemKind::Excerpt { lead } => Block::quote(&with_remarks(item, lead.clone()), &format!("{text}{pointer}")),
    }
}

/// `words`, from the message of `item`, with who said them.
pub(super) fn quotation(item: &Item, words: &str) -> Block {
    let speaker = match (item.source, &item.question) {
        (_, Some(question)) => &format!("Asked \"{question}\", the person said"),
        (Source::Person, _) if let Some(call) = &item.refused => &format!("Refusing {call}, the person said"),
        (Source::Person, _) => "The person",
        (Source::Paste, _) => "Pasted",
        (Source::Template, _) => "A command's text",
        (Source::Agent | Source::Notes | Source::Tool, _) => "Agent",
        (Source::Plan, _) => "Plan",
        (Source::Subagent, _) => "Subagent",
        (Source::Summary, _) => "Compaction summary",
    };
    Block::bullet(&with_remarks(item, format!("{speaker}: \"{}\"{}", prose::one_line(words), pointer(item))))
}

/// The check as a code span, with its folder where that is not the checkout.
pub fn check_name(check: &Check) -> String {
    let command = prose::code(&prose::shorten(&check.command, COMMAND_CHARACTERS));
    if check.folder.is_empty() { command } else { format!("{command} in {}", prose::code(&check.folder)) }
}

/// What stands under `Next action`, without the steps that led to it.
pub fn next_action(document: &Document) -> Option<String> {
    let items = document.body.items(Heading::NextAction).iter().filter(|item| item.kind != ItemKind::LastSteps);
    let texts: Vec<_> = items.map(|item| block(item).text()).collect();
    (!texts.is_empty()).then(|| texts.join("\n"))
}

fn pointer(item: &Item) -> String {
    item.pointer.as_ref().map(|pointer| format!(" [{pointer}]")).unwrap_or_default()
}

fn with_remarks(item: &Item, mut text: String) -> String {
    if let Some(doubt) = &item.doubt {
        text += &format!("{}**{}**. {}", if text.contains('\n') { "\n" } else { " " }, doubt.mark, doubt.why);
    }
    item.returned_by.iter().fold(text, |text, reference| format!("From return {reference}: {text}"))
}

fn goal_lead(item: &Item, place: GoalPlace, state: RequestState) -> String {
    let what = match place {
        GoalPlace::Only => "The request",
        GoalPlace::Purpose => "This work began with",
        GoalPlace::Latest => "A later request",
        GoalPlace::Opening => "Earlier work began with",
        GoalPlace::Handed => "The session was handed this goal",
    };
    let source = match item.source {
        Source::Plan => Some("a plan that the person approved"),
        Source::Paste => Some("pasted"),
        Source::Template => Some("a command's text"),
        Source::Notes => Some("from an agent's notes"),
        _ => None,
    };
    let state = match state {
        RequestState::Open => "still open",
        RequestState::Done => "answered",
        RequestState::Replaced => "replaced",
        RequestState::Unknown => "it may be done by now",
    };
    // An inherited goal has no state of its own here.
    let remarks: Vec<_> = source.into_iter().chain((place != GoalPlace::Handed).then_some(state)).collect();
    let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) };
    let question = item.question.as_ref().map(|question| format!(", in answer to \"{question}\""));
    format!("{what}{remarks}{}:", question.unwrap_or_default())
}

fn check_sentence(check: &Check, basis: &str, pointer: &str) -> String {
    let name = check_name(check);
    match (check.outcome, check.age) {
        (Outcome::Failed, CheckAge::PassedBy) => format!("{name} **failed** in earlier work{pointer}. {basis}"),
        (Outcome::Failed, _) => format!("{name} **failed**{pointer}. {basis}"),
        (Outcome::Unknown, _) => format!("{name} has an **unknown** outcome{pointer}. {basis}"),
        (Outcome::Passed, CheckAge::Fresh) => {
            let folder =
                if check.folder.is_empty() { String::new() } else { format!(" in {}", prose::code(&check.folder)) };
            format!("{basis}{folder}{pointer} (passed: {})", prose::code(&check.command))
        }
        (Outcome::Passed, _) => format!("{name} passed{pointer}, but that is **stale**: {basis}"),
    }
}
