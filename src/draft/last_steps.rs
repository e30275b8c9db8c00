//! The last calls of a turn that was cut short, with their results, so that the successor repeats none.

use super::checks::Checks;
use super::material::Material;
use super::state::only_looks;
use crate::document::{Item, ItemKind, Outcome};
use crate::evidence::is_client_remark;
use crate::session::our_calls::calls_handoff;
use crate::session::{Command, Event, EventKind, EventNumber, Exit, ToolRole};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::timeline::pastes;

const MOST_STEPS: usize = 4;
const LINE_CHARACTERS: usize = 120;
const SEARCHED_EVENTS: usize = 12;
/// Only this much of an output's end is read for its result.
const OUTPUT_BYTES: usize = 16_384;

pub fn item(material: &Material, checks: &Checks) -> Option<Item> {
    let turn = material.timeline.work().rev().take_while(|(_, event)| !matches!(event.kind, EventKind::Said { .. }));
    let turn = turn.filter(|(_, event)| !matches!(event.kind, EventKind::Reply(_) | EventKind::Stop(_)));
    // In a turn of research, the looks are the work.
    let only_looked =
        turn.clone().take(SEARCHED_EVENTS).all(|(_, event)| describe(material, event, false, None).is_none());
    let mut steps: Vec<(String, EventNumber)> = Vec::new();
    for (back, (number, event)) in turn.take(SEARCHED_EVENTS).enumerate() {
        let step = describe(material, event, back == 0 || only_looked && is_look(event), outcome_at(checks, number))
            .filter(|step| steps.iter().all(|(told, _)| told != step));
        steps.extend(step.filter(|_| steps.len() < MOST_STEPS).map(|step| (step, number)));
    }
    let steps: Vec<_> = steps.iter().rev().map(|(step, number)| format!("{step} [{number}]")).collect();
    (!steps.is_empty()).then(|| Item::ours(ItemKind::LastSteps, steps.join("; ") + "."))
}

/// Of a line with several checks, a failure counts first.
fn outcome_at(checks: &Checks, event: EventNumber) -> Option<Outcome> {
    let outcomes = checks.runs.iter().filter(|run| run.event == event).map(|run| run.check.outcome);
    outcomes.min_by_key(|outcome| (*outcome != Outcome::Failed, *outcome == Outcome::Passed))
}

fn is_look(event: &Event) -> bool {
    matches!(event.kind, EventKind::Read { .. } | EventKind::Command(_))
}

/// A look at the project counts only with `is_last`.
fn describe(material: &Material, event: &Event, is_last: bool, outcome: Option<Outcome>) -> Option<String> {
    let file = |path: &str| material.code(&material.paths.shown(path));
    match &event.kind {
        EventKind::Edit { path, .. } => Some(format!("edited {}", file(path))),
        EventKind::Read { path, .. } if is_last => Some(format!("read {}", file(path))),
        EventKind::Command(command) if !calls_handoff(&command.line) && (is_last || !only_looks(&command.line)) => {
            // The checks' own items say more.
            let line = shown(material, &command.line);
            Some(match outcome {
                Some(Outcome::Failed) => format!("{line} failed"),
                Some(Outcome::Passed) => format!("{line} passed"),
                _ => ran(material, command),
            })
        }
        EventKind::Tool(call) => match &call.role {
            ToolRole::Subagent { description, .. } => {
                Some(format!("started the subagent \"{}\"", material.excerpt(description, 80)))
            }
            _ if call.failed && is_last => {
                Some(format!("{} failed{}", material.code(&call.name), result(material, &call.output.load(), true)))
            }
            _ if is_last && call.output.size() == 0 => {
                let path = Some(material.paths.shown(&call.named_path(|text| material.clean(text))?))
                    .filter(|path| !path.is_empty())?;
                Some(format!("called {} on {}, with no result yet", material.code(&call.name), material.code(&path)))
            }
            _ => None,
        },
        _ => None,
    }
}

/// "`make` failed: `…`".
pub fn ran(material: &Material, command: &Command) -> String {
    let line = shown(material, &command.line);
    let has_failed = command.exit.is_failure();
    match command.exit {
        Exit::NeverRan => format!("{line} did not run"),
        Exit::Killed => format!("{line} was stopped"),
        Exit::Running => format!("started {line}"),
        _ if has_failed => format!("{line} failed{}", result(material, &command.output.load(), true)),
        _ if command.has_no_result() => format!("called {line}, with no result recorded"),
        _ if only_looks(&command.line) => format!("ran {line}"),
        _ => format!("ran {line}{}", result(material, &command.output.load(), false)),
    }
}

/// The start of a command line in a code span, without the comments that it opens with.
pub fn shown(material: &Material, line: &str) -> String {
    let comments = line.split_inclusive('\n').take_while(|it| it.trim_start().starts_with('#') && it.ends_with('\n'));
    prose::code(&material.excerpt(&line[comments.map(str::len).sum()..], LINE_CHARACTERS))
}

/// ", printing `…`", or nothing.
pub fn result(material: &Material, output: &str, has_failed: bool) -> String {
    let ending = material.clean(&output[output.floor_char_boundary(output.len().saturating_sub(OUTPUT_BYTES))..]);
    let ending: String = ending.split_inclusive('\n').filter(|line| !is_client_remark(line)).collect();
    let mut lines = pastes::telling_lines(&ending);
    if !has_failed {
        // A fault's word in the middle of a line is most often code that was shown.
        let fault = lines.iter().copied().find(|line| Cues::of(line).opens_with(Cue::Fault));
        lines = Vec::from_iter(
            fault
                .or(pastes::failure_line(&ending))
                .or(ending.lines().rfind(|line| line.contains(char::is_alphanumeric))),
        );
    }
    lines.truncate(2);
    let shown: Vec<_> = lines
        .iter()
        .map(|line| prose::code(&prose::shorten(&prose::one_line(line), if has_failed { 180 } else { 120 })))
        .collect();
    if shown.is_empty() { String::new() } else { format!(", printing {}", shown.join(" and ")) }
}
