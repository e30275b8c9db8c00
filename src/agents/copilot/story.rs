//! The steps of a run of entries, with what one entry says about another applied.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::record::{Entry, Place};
use crate::agents::reading::{Call, CallResult, Purpose, Step, StepKind};
use crate::session::{Exit, Text};

#[derive(Default)]
pub struct Story {
    pub steps: Vec<Step>,
    /// Where it started, with the last branch.
    pub place: Place,
    pub workdir: Option<PathBuf>,
    pub title: Option<String>,
    pub plan_mode: bool,
    pub window: Option<u64>,
    hook_texts: HashSet<String>,
    /// For each shell whose command outlasted its call, the place of that call's result among the steps.
    background: HashMap<String, usize>,
    last_words: HashMap<String, Text>,
    /// The reports, by call, of subagents that ended before their call did.
    early_reports: HashMap<String, CallResult>,
}

impl Story {
    pub fn of(entries: Vec<Entry>) -> Self {
        let mut story = Self::default();
        entries.into_iter().for_each(|entry| story.add(entry));
        story
    }

    pub fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Steps(steps) => steps.into_iter().for_each(|step| self.push(step)),
            Entry::Usage(step, window) => {
                self.window = window;
                self.steps.push(step);
            }
            Entry::FromShell(shell, step) => {
                self.follow_shell(shell, &step);
                self.steps.push(step);
            }
            Entry::ShellEnded(shell, exit, notice) => {
                if let Some(command) = self.in_background(&shell).filter(|command| command.exit == Exit::Running) {
                    command.exit = exit;
                }
                self.steps.push(notice);
            }
            Entry::SubagentReply(id, text) => _ = self.last_words.insert(id, text),
            Entry::SubagentEnded { id, call, error } => {
                let failed = error.is_some();
                let report = error.or_else(|| self.last_words.remove(&id)).unwrap_or_default();
                let report = CallResult::new(report, failed, Exit::Unrecorded);
                match self.steps.iter_mut().rfind(|step| step.id == call).map(|step| &mut step.kind) {
                    Some(StepKind::Result(result)) => *result = report,
                    _ => _ = self.early_reports.insert(call, report),
                }
            }
            Entry::Title(title) => self.title = Some(title),
            Entry::PlanMode(is_on) => self.plan_mode = is_on,
            Entry::HookText(texts) => self.hook_texts.extend(texts),
            Entry::Place(place) => {
                if self.place.cwd.is_none() {
                    (self.place.cwd, self.place.commit) = (place.cwd, place.commit);
                } else if place.cwd.is_some() {
                    self.workdir = place.cwd.filter(|folder| Some(folder) != self.place.cwd.as_ref());
                }
                self.place.branch = place.branch.or(self.place.branch.take());
            }
        }
    }

    fn push(&mut self, mut step: Step) {
        if let StepKind::Result(result @ CallResult { exit: Exit::Running, .. }) = &mut step.kind {
            let unfinished = || CallResult::new(Text::default(), false, Exit::Running);
            *result = self.early_reports.remove(&step.id).unwrap_or_else(unfinished);
        }
        if step.request().is_none_or(|text| !self.hook_texts.contains(text)) {
            self.steps.push(step);
        }
    }

    /// A background command's output and its ending arrive with later calls that read or stop its shell.
    fn follow_shell(&mut self, shell: String, step: &Step) {
        let StepKind::Result(result) = &step.kind else { return };
        let call = self.steps.iter().rfind(|call| call.id == step.id).map(|call| &call.kind);
        if matches!(call, Some(StepKind::Call(Call { purpose: Purpose::Shell { .. }, .. }))) {
            // A shell's name may be used again for another command.
            match result.exit {
                Exit::Running | Exit::Unrecorded => self.background.insert(shell, self.steps.len()),
                _ => self.background.remove(&shell),
            };
        } else if let Some(command) = self.in_background(&shell) {
            if matches!(command.exit, Exit::Running | Exit::Unrecorded) {
                command.exit = result.exit;
            }
            let (old, new) = (command.output.load(), result.output.load());
            command.output = if new.contains(&*old) { result.output.clone() } else { format!("{old}\n{new}").into() };
        }
    }

    fn in_background(&mut self, shell: &str) -> Option<&mut CallResult> {
        match &mut self.steps.get_mut(*self.background.get(shell)?)?.kind {
            StepKind::Result(result) => Some(result),
            _ => None,
        }
    }
}
