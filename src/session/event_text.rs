//! An event as text for a reader.

use super::{Change, Event, EventKind, Exit, Occasion, Relay, Stop};

/// What the event is, and all that it holds. Neither is redacted.
pub fn describe(event: &Event) -> (String, String) {
    let actor = if event.in_subagent { "A subagent" } else { "The agent" };
    match &event.kind {
        EventKind::Said { text, occasion } => match occasion {
            Occasion::Prompt => ("The person said".into(), text.clone()),
            Occasion::ApprovedPlan => ("The person approved the agent's plan".into(), text.clone()),
            Occasion::MidTurn => ("The person said, while the agent worked".into(), text.clone()),
            Occasion::Rejection => ("The person rejected a tool call, saying".into(), text.clone()),
            Occasion::PlanFeedback => ("The person refused a plan, saying".into(), text.clone()),
            Occasion::Answer { question, .. } => {
                ("The agent asked, and the person answered".into(), format!("{question}\n\n{text}"))
            }
        },
        EventKind::Relayed { text, origin } => {
            let what = match origin {
                Relay::Paste => "The person pasted",
                Relay::Template => "A command or preset sent",
                Relay::Notice => "The client told the agent",
            };
            (what.into(), text.load().into())
        }
        EventKind::Reply(text) => ("The agent said".into(), text.load().into()),
        EventKind::Plan(text) => ("The agent planned".into(), text.load().into()),
        EventKind::Command(command) => {
            let ending = match command.exit {
                Exit::Code(code) => format!("the line exited with {code}"),
                Exit::Failure => "the line failed".into(),
                Exit::Killed => "it was interrupted".into(),
                Exit::NeverRan => "it did not run".into(),
                Exit::Running => "it was still running when the transcript ends".into(),
                Exit::Unrecorded => "no exit code was recorded".into(),
            };
            let actor = if command.by_person { "The person" } else { actor };
            (format!("{actor} ran a command, and {ending}"), format!("$ {}\n{}", command.line, command.output.load()))
        }
        EventKind::Edit { path, change } => {
            let verb = match change {
                Change::Created => "created",
                Change::Modified | Change::Undone => "edited",
                Change::Deleted => "deleted",
            };
            (format!("{actor} {verb} a file"), path.clone())
        }
        EventKind::Read { path, output, .. } => (format!("{actor} read a file"), format!("{path}\n{}", output.load())),
        EventKind::Skill { name } => ("A skill was used".into(), name.clone()),
        EventKind::Tool(call) => {
            let ending = if call.failed { ", which failed" } else { "" };
            (format!("{actor} called {}{ending}", call.name), format!("{}\n{}", call.input.load(), call.output.load()))
        }
        EventKind::Compaction { summary } => (
            "The context was compacted".into(),
            summary.as_ref().map_or("The client kept no readable summary.".into(), |text| text.load().into()),
        ),
        EventKind::Stop(Stop::UsageLimit { message }) => ("A usage limit ended the turn".into(), message.clone()),
        EventKind::Stop(Stop::ApiError { message }) => ("An API error ended the turn".into(), message.clone()),
        EventKind::Stop(Stop::Interrupted) => ("The person interrupted the turn".into(), String::new()),
    }
}
