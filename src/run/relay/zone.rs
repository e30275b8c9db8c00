//! Stopping an agent whose context has left the smart zone, and asking it for notes.
//!
//! A headless client takes no message while it works, and most run only hooks that the person has
//! trusted. So it is stopped between two steps, and its session is resumed on one more prompt.

use std::time::{Duration, Instant};

use crate::agents::{Located, RunPace, Scope};
use crate::document::marks;
use crate::run::headless::Worker;
use crate::run::process::{Observer, Stop};
use crate::session::Zone;
use crate::settings::Context;

/// How often the transcript's end is read, beside once after each step.
const POLL: Duration = Duration::from_secs(1);

const WRAP_UP: &str = "\
This context has grown too long, so a fresh agent takes over from you. Finish the step that you are on, start no other, \
and stop. That agent knows the task but nothing of this session, so make your last message your notes for it: short \
Markdown bullets under those of these headings that you need, before the `RESULT:` line.

## Next action
## Constraints
## Decisions
## Failed attempts
## Unresolved work
## Hypotheses";

/// It opens with our mark, so that no draft takes it for the person's words.
pub fn wrap_up_prompt() -> String {
    format!("{}\n\n{WRAP_UP}", marks::with_run_terms("").trim_start())
}

/// The notes in the message that answers [`wrap_up_prompt`].
pub fn notes_in(message: &str) -> Option<String> {
    let is_result = |line: &&str| line.trim_start_matches(['*', '`', ' ']).starts_with("RESULT");
    let lines: Vec<_> =
        message.lines().skip_while(|line| !line.starts_with("## ")).filter(|it| !is_result(it)).collect();
    (!lines.is_empty()).then(|| lines.join("\n") + "\n")
}

pub struct ZoneWatch<'a> {
    project: &'a Context,
    worker: &'a Worker,
    /// How long a step that is under way may still take.
    grace: Duration,
    pace: RunPace,
    session: Option<String>,
    transcript: Option<Located>,
    /// None when a look at the transcript is due.
    looked: Option<Instant>,
    left_zone: Option<Instant>,
    pub has_stopped_it: bool,
}

impl<'a> ZoneWatch<'a> {
    pub fn new(project: &'a Context, worker: &'a Worker, session: Option<String>, grace: Duration) -> Self {
        Self {
            project,
            worker,
            grace,
            pace: RunPace::default(),
            session,
            transcript: None,
            looked: None,
            left_zone: None,
            has_stopped_it: false,
        }
    }

    fn context_tokens(&mut self) -> Option<u64> {
        if self.transcript.is_none() {
            let id = self.session.as_deref()?;
            let found = self.worker.agent.transcripts.find(&self.project.env, Scope::Id(id));
            self.transcript = found.into_iter().find(|located| located.id == id);
        }
        self.worker.agent.transcripts.context_tokens(self.transcript.as_ref()?).ok()?
    }
}

impl Observer for ZoneWatch<'_> {
    fn take(&mut self, line: &str) {
        if self.session.is_none() {
            self.session = self.worker.launcher.read_run(line).session_id;
        }
        let was_in_a_step = !self.pace.is_between_steps();
        self.pace.follow(self.worker.launcher, line);
        if was_in_a_step && self.pace.is_between_steps() {
            self.looked = None;
        }
    }

    fn wants_it_stopped(&mut self) -> Option<Stop> {
        if self.left_zone.is_none() && self.looked.is_none_or(|looked| looked.elapsed() >= POLL) {
            let is_past =
                self.context_tokens().is_some_and(|size| Zone::of(size, &self.project.settings) == Zone::Past);
            (self.looked, self.left_zone) = (Some(Instant::now()), is_past.then(Instant::now));
        }
        self.has_stopped_it =
            self.left_zone.is_some_and(|since| self.pace.is_between_steps() || since.elapsed() >= self.grace);
        self.has_stopped_it.then_some(if self.worker.launcher.undoes_a_stopped_turn { Stop::Kill } else { Stop::Ask })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_run_from_the_first_heading_and_hold_no_claim() {
        let message = "Here they are.\n\n## Next action\nRound last.\n\n**RESULT: fail**";
        assert_eq!(notes_in(message).unwrap().trim_end(), "## Next action\nRound last.");
        assert_eq!(notes_in("Stopping.\nRESULT: fail"), None);
    }

    #[test]
    fn the_prompt_is_not_the_persons() {
        assert_eq!(marks::before_additions(&wrap_up_prompt()), "");
    }
}
