//! The step that the agent was on when its turn was cut short.

use super::change::Change;
use super::progress::{Announced, Progress, shows_something};
use super::{MOST_LISTED, Situation, mend};
use crate::document::CheckAge;
use crate::draft::last_steps;
use crate::draft::state::is_act;
use crate::session::recorded_path::file_name;
use crate::session::{Event, EventKind, EventNumber, Exit, Stop, ToolRole};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::text::sentences::sentences;
use crate::timeline::pastes;

/// A call that only reads or searches has no more than this beside its path.
const LONGEST_OPTIONS: usize = 160;
const SEARCHED_CALLS: usize = 24;
const MOST_FAILED: usize = 2;
/// In a longer request, a "then" may be about anything.
const REQUEST_IN_STEPS: usize = 200;

/// A sentence on where the agent had got to.
pub enum InHand {
    /// It names something to do.
    Step(String),
    /// It tells what is done, so only the request says what to do.
    Behind(String),
}

impl InHand {
    pub fn into_text(self) -> String {
        let (Self::Step(text) | Self::Behind(text)) = self;
        text
    }
}

impl Situation<'_> {
    /// The most concrete first. There is none if the agent has not begun. With `is_last`, no other step is known to follow.
    pub(super) fn steps_in_hand(&self, progress: &Progress, is_last: bool) -> Vec<InHand> {
        let (material, Progress { last_words, last_act, failing, .. }) = (self.material, progress);
        let unfinished = last_act.and_then(|(number, event)| self.unfinished_command(number, event));
        let unfinished = unfinished.or_else(|| self.running_check(progress));
        // A rerun may show that the failure is gone.
        let is_rerun = unfinished.is_some() && last_act.is_some_and(|(number, _)| material.ledger.is_check(number));
        let fresh_failure = failing.filter(|run| run.check.age == CheckAge::Fresh && !is_rerun);
        let steps = [
            fresh_failure.map(|run| prose::sentence(&mend(material, run))),
            unfinished,
            self.awaited_subagents(progress.prompt.map(|prompt| prompt.event).or(progress.last_said)),
        ];
        let mut steps: Vec<_> = steps.into_iter().flatten().map(InHand::Step).collect();
        // The list is newer than the agent's words.
        if let Some(todos) = self.open_todos().filter(|_| progress.announced == Announced::Passed) {
            steps.push(InHand::Step(todos));
            return steps;
        }
        let is_led = !steps.is_empty();
        match (last_act.map(|(number, event)| (number, &event.kind)), last_words) {
            (None, None) => {}
            (None, Some(words)) => {
                let look = material.timeline.work_back_to(progress.last_said).find(|(_, it)| shows_something(it));
                let looked = look
                    .map(|(look, _)| format!(" It has since read and searched up to [{look}]."))
                    .unwrap_or_default();
                let step = match progress.announced {
                    Announced::Look(Some(look)) => {
                        format!("The agent had got as far as {words}, and has taken that look [{look}].")
                    }
                    Announced::Passed => format!("The agent had got past {words}."),
                    _ if words.each().any(|it| Cues::of(it).has(Cue::Narration)) => {
                        format!("Do what the agent said it would: {words}.{looked}")
                    }
                    _ => format!("Go on from the agent's last words: {words}.{looked}"),
                };
                // After a look, the edits tell what the work is.
                let change = progress.change.as_ref().filter(|it| !it.paths.iter().all(|path| self.is_plan(path)));
                let change = change.filter(|_| progress.announced != Announced::InHand && !is_led);
                let text = change.into_iter().fold(step, |step, change| step + " " + &change.so_far(material));
                let is_behind = matches!(progress.announced, Announced::Look(Some(_)) | Announced::Passed);
                steps.push(if is_behind { InHand::Behind(text) } else { InHand::Step(text) });
            }
            (Some((_, EventKind::Edit { path, .. })), _) if self.is_plan(path) => {
                steps.push(InHand::Step(format!("Present the plan in {}.", material.code(path))));
            }
            (Some((number, EventKind::Edit { path, .. })), _) => {
                steps.push(InHand::Step(self.after_edit(number, path, progress)))
            }
            (Some(_), Some(words)) if is_led => steps.push(InHand::Behind(format!("The agent had said {words}."))),
            (Some(_), None) if is_led => {}
            (Some((number, act)), _) => steps.push(self.after_result(number, act, progress, is_last)),
        }
        steps.extend(self.unconfirmed_writes(progress).into_iter().map(InHand::Step));
        steps
    }

    /// The calls since anyone last spoke that carried a text for a file and failed or have no result, unless the agent
    /// has come back to that file.
    fn unconfirmed_writes(&self, progress: &Progress) -> Vec<String> {
        let material = self.material;
        let (mut failed, mut pending, mut edited, mut lines) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let since = material.timeline.work_back_to(progress.last_said).take(SEARCHED_CALLS);
        // The person may have refused those before.
        for (number, event) in since.take_while(|(_, it)| !matches!(it.kind, EventKind::Stop(Stop::Interrupted))) {
            match &event.kind {
                EventKind::Edit { path, .. } => edited.push(material.paths.shown(path)),
                EventKind::Command(command) if is_act(event) => lines.push(&command.line),
                EventKind::Tool(call) if call.role == ToolRole::Other && (call.failed || is_pending(event)) => {
                    let path = call.named_path(|text| material.clean(text));
                    let Some(path) = path.filter(|it| call.input.size() > it.len() + LONGEST_OPTIONS) else { continue };
                    let path = material.paths.shown(&path);
                    let mut words = lines.iter().flat_map(|line| line.split([' ', '\n', '"', '\'']));
                    if path.is_empty() || edited.contains(&path) || words.any(|it| file_name(it) == file_name(&path)) {
                        continue;
                    }
                    let told = format!("{} on {} [{number}]", material.code(&call.name), material.code(&path));
                    edited.push(path);
                    match call.failed {
                        true => failed.insert(0, told + &last_steps::result(material, &call.output.load(), true)),
                        false => pending.insert(0, told),
                    }
                }
                _ => {}
            }
        }
        // A hook or the person may have forbidden it, so it is told with its reason and not ordered.
        let failed = failed.iter().take(MOST_FAILED).map(|call| format!("This did not go through: {call}."));
        let pending = (!pending.is_empty())
            .then(|| format!("See whether {} went through.", prose::first_few(&pending, MOST_LISTED)));
        failed.chain(pending).collect()
    }

    fn after_edit(&self, edit: EventNumber, path: &str, progress: &Progress) -> String {
        let material = self.material;
        let path = material.code(&material.paths.shown(path));
        match (&progress.last_words, Change::since(material, progress.last_said)) {
            (Some(words), Some(change)) if progress.announced != Announced::Passed => {
                format!(
                    "Finish the agent's change, if any of it is left: {words}. It has since edited {} [{edit}].",
                    change.files(material)
                )
            }
            (Some(words), _) => {
                format!(
                    "Finish what is left of the change to {path} [{edit}]. Several steps before it, the agent had said {words}."
                )
            }
            (None, _) => format!("Finish what is left of the change to {path} [{edit}]."),
        }
    }

    /// The last act came to its end.
    fn after_result(&self, event: EventNumber, act: &EventKind, progress: &Progress, is_last: bool) -> InHand {
        let (material, words) = (self.material, progress.last_words.as_ref());
        let had_said = words.map(|words| format!(" The agent had said {words}.")).unwrap_or_default();
        let EventKind::Command(command) = act else {
            return InHand::Behind(format!("A subagent has reported on it [{event}].{had_said}"));
        };
        let (activity, line) = (&material.activity, last_steps::shown(material, &command.line));
        let has_edited = progress.prompt.is_some_and(|prompt| material.timeline.has_edited_after(prompt.event));
        let checks = || self.checks.runs.iter().filter(|run| run.event == event);
        let rounds_off = activity.last_push == Some(event)
            || activity.last_commit() == Some(event)
            || activity.pull_requests.iter().any(|it| it.event == event)
            || has_edited && checks().next().is_some() && checks().all(|run| run.is_verified());
        let ends_turn = is_last && !self.has_more_in_mind(progress);
        let output = command.output.load();
        match (pastes::failure_line(&output), words) {
            _ if rounds_off && ends_turn => {
                InHand::Step(format!("Report to the person what was done: {line} succeeded [{event}].{had_said}"))
            }
            _ if rounds_off => InHand::Behind(format!("{line} has succeeded [{event}].{had_said}")),
            (Some(verdict), _) if !material.ledger.is_check(event) => {
                let verdict = prose::code(&material.excerpt(verdict, 120));
                InHand::Step(format!("Find out why {line} printed {verdict} [{event}].{had_said}"))
            }
            (_, Some(words)) if progress.announced != Announced::Passed => InHand::Behind(format!(
                "Start from the result of {line} [{event}], which the agent ran after saying {words}."
            )),
            _ => InHand::Behind(format!("Start from the result of {line} [{event}].{had_said}")),
        }
    }

    /// The agent or the request spoke of a further step, or a call is under way.
    fn has_more_in_mind(&self, progress: &Progress) -> bool {
        let timeline = &self.material.timeline;
        let promises = |sentence: &str| [Cue::Later, Cue::Narration].iter().all(|cue| Cues::of(sentence).has(*cue));
        let mut last_reply = timeline.replies().take(1).filter(|_| progress.last_words.is_some());
        last_reply.any(|(_, reply)| sentences(&reply.load()).any(promises))
            || timeline
                .work()
                .next_back()
                .is_some_and(|(event, last)| is_pending(last) && Some(event) != self.material.session.todos_changed)
            || progress.prompt.is_some_and(|it| it.text.len() < REQUEST_IN_STEPS && Cues::of(&it.text).has(Cue::Later))
    }

    /// One that was started beside the last command.
    fn running_check(&self, progress: &Progress) -> Option<String> {
        let mut since = self.material.timeline.work_back_to(progress.last_said);
        let (event, check) = since.find(|(event, _)| self.material.ledger.is_check(*event))?;
        let is_running = matches!(&check.kind, EventKind::Command(it) if it.exit == Exit::Running);
        self.unfinished_command(event, check).filter(|_| is_running)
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
            Exit::Running if is_check && self.checks.failing().all(|run| run.event != event) => {
                format!("Get the result of {line}, which was still running [{event}].")
            }
            Exit::Code(1..) | Exit::Failure
                if self.material.activity.conflict.as_ref().is_some_and(|it| it.event == event) =>
            {
                return None;
            }
            // A search or a probe says no by this code alone.
            Exit::Code(1) if command.output.load().trim_start_matches("Exit code 1").trim().is_empty() => return None,
            Exit::Code(1..) | Exit::Failure if !is_check => format!("Deal with the failure of {line} [{event}]."),
            _ => return None,
        })
    }
}

fn is_pending(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Tool(call) if call.output.size() == 0)
}
