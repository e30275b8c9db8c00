//! The step that the agent was on when its turn was cut short.

use super::progress::{Announced, Progress};
use super::{Situation, mend};
use crate::document::{CheckAge, Outcome};
use crate::draft::checks::Run;
use crate::draft::last_steps;
use crate::session::{Event, EventKind, EventNumber, Exit, ToolRole};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::timeline::pastes;

/// A call that only reads or searches has no more than this beside its path.
const LONGEST_OPTIONS: usize = 160;

impl Situation<'_> {
    /// The most concrete first. There is none if the agent has not begun. With `is_last`, no other step is known to follow.
    pub(super) fn steps_in_hand(&self, progress: &Progress, is_last: bool) -> Vec<String> {
        let (material, Progress { last_words, last_act, failing, .. }) = (self.material, progress);
        let unfinished = last_act.and_then(|(number, event)| self.unfinished_command(number, event));
        // A rerun may show that the failure is gone.
        let is_rerun = unfinished.is_some() && last_act.is_some_and(|(number, _)| material.ledger.is_check(number));
        let fresh_failure = failing.filter(|run| run.check.age == CheckAge::Fresh && !is_rerun);
        let steps = [
            fresh_failure.map(|run| format!("{}.", mend(material, run))),
            unfinished,
            self.awaited_subagents(progress.last_said),
        ];
        let mut steps: Vec<_> = steps.into_iter().flatten().collect();
        // The list is newer than the agent's words.
        if let Some(todos) = self.open_todos().filter(|_| progress.announced == Announced::Passed) {
            return [steps, vec![todos]].concat();
        }
        let is_led = !steps.is_empty();
        match (last_act.map(|(number, event)| (number, &event.kind)), last_words) {
            (None, None) => {}
            (None, Some(words)) => steps.push(match progress.announced {
                Announced::Looked(look) => {
                    format!("The agent had got as far as {words}, and has taken that look [{look}].")
                }
                Announced::Passed => format!("The agent had got past {words}."),
                Announced::InHand if Cues::of(words).has(Cue::Narration) => {
                    format!("Do what the agent said it would: {words}.")
                }
                Announced::InHand => format!("Go on from the agent's last words: {words}."),
            }),
            (Some((_, EventKind::Edit { path, .. })), _) if self.is_plan(path) => {
                steps.push(format!("Present the plan in {}.", material.code(path)));
            }
            (Some((number, EventKind::Edit { path, .. })), _) => steps.push(self.after_edit(number, path, progress)),
            (Some(_), Some(words)) if is_led => steps.push(format!("The agent had said {words}.")),
            (Some(_), None) if is_led => {}
            (Some((number, act)), _) => steps.push(self.after_result(number, act, progress, is_last)),
        }
        steps.extend(self.unconfirmed_write());
        steps
    }

    /// The very last call carried a text for a file, and has no result.
    fn unconfirmed_write(&self) -> Option<String> {
        let material = self.material;
        let (event, last) = material.timeline.work().next_back().filter(|(_, last)| is_pending(last))?;
        let EventKind::Tool(call) = &last.kind else { return None };
        let path =
            call.named_path(|text| material.clean(text)).filter(|it| call.input.size() > it.len() + LONGEST_OPTIONS)?;
        let path = Some(material.paths.shown(&path)).filter(|path| !path.is_empty())?;
        let (tool, path) = (material.code(&call.name), material.code(&path));
        (call.role == ToolRole::Other)
            .then(|| format!("See whether its last call, {tool} on {path}, went through [{event}]."))
    }

    fn after_edit(&self, edit: EventNumber, path: &str, progress: &Progress) -> String {
        let path = self.material.code(&self.material.paths.shown(path));
        match &progress.last_words {
            Some(words) if progress.announced == Announced::Passed => {
                format!(
                    "Finish what is left of the change to {path} [{edit}]. Several steps before it, the agent had said {words}."
                )
            }
            Some(words) => {
                format!(
                    "Finish what is left of the change that the agent was making: {words}. It has edited {path} for that [{edit}]."
                )
            }
            None => format!("Finish what is left of the change to {path} [{edit}]."),
        }
    }

    /// The last act came to its end.
    fn after_result(&self, event: EventNumber, act: &EventKind, progress: &Progress, is_last: bool) -> String {
        let (material, words) = (self.material, progress.last_words.as_deref());
        let had_said = words.map(|words| format!(" The agent had said {words}.")).unwrap_or_default();
        let EventKind::Command(command) = act else {
            return format!("A subagent has reported on it [{event}].{had_said}");
        };
        let (activity, line) = (&material.activity, last_steps::shown(material, &command.line));
        let is_verified = |run: &Run| run.check.outcome == Outcome::Passed && run.check.age == CheckAge::Fresh;
        let rounds_off = activity.last_push == Some(event)
            || activity.commits.last().is_some_and(|commit| commit.event == event)
            || activity.pull_requests.iter().any(|it| it.event == event)
            || progress.prompt.is_some_and(|prompt| material.timeline.has_edited_after(prompt.event))
                && self.checks.runs.iter().any(|run| run.event == event && is_verified(run));
        let mut last_reply = material.timeline.replies().take(1).filter(|_| words.is_some());
        let has_more_in_mind = last_reply.any(|(_, reply)| Cues::of(&reply.load()).has(Cue::Later))
            || material.timeline.work().next_back().is_some_and(|(_, last)| is_pending(last));
        let output = command.output.load();
        match (pastes::failure_line(&output), words) {
            _ if rounds_off && is_last && !has_more_in_mind => {
                format!("Report to the person what was done: {line} succeeded [{event}].{had_said}")
            }
            (Some(verdict), _) if !rounds_off && !material.ledger.is_check(event) => {
                let verdict = prose::code(&material.excerpt(verdict, 120));
                format!("Find out why {line} printed {verdict} [{event}].{had_said}")
            }
            (_, Some(words)) if progress.announced != Announced::Passed => {
                let end = if is_last && !has_more_in_mind {
                    ": use that result, and report if nothing else is left"
                } else {
                    ""
                };
                format!("Carry on with what the agent was doing: {words}. It has since run {line} [{event}]{end}.")
            }
            _ => format!("Go on from the result of {line} [{event}].{had_said}"),
        }
    }

    /// The last command that did something failed, still runs, or has no result.
    fn unfinished_command(&self, event: EventNumber, last: &Event) -> Option<String> {
        let EventKind::Command(command) = &last.kind else { return None };
        let (line, is_check) = (last_steps::shown(self.material, &command.line), self.material.ledger.is_check(event));
        let has_no_result = || {
            command.output.load().is_empty()
                && self.material.timeline.work().next_back().is_some_and(|(last, _)| last == event)
        };
        Some(match command.exit {
            Exit::Unrecorded if is_check && has_no_result() => format!("Run {line} again: it has no result [{event}]."),
            Exit::Unrecorded if has_no_result() => {
                format!("See whether {line} went through, and repeat it if not: it has no result [{event}].")
            }
            Exit::Running if is_check => format!("Get the result of {line}, which was still running [{event}]."),
            Exit::Code(1..) | Exit::Failure
                if self.material.activity.conflict.as_ref().is_some_and(|it| it.event == event) =>
            {
                return None;
            }
            Exit::Code(1..) | Exit::Failure if !is_check => format!("Deal with the failure of {line} [{event}]."),
            _ => return None,
        })
    }
}

fn is_pending(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Tool(call) if call.output.size() == 0)
}
