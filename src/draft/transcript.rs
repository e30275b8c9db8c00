//! A session that has been read.

use std::thread;
use std::time::Duration;

use crate::agents::Located;
use crate::document::SessionKey;
use crate::error::Result;
use crate::evidence;
use crate::evidence::repository::Activity;
use crate::session::{EventKind, Session};
use crate::settings::{Context, Settings};
use crate::timeline::Timeline;

const POLL: Duration = Duration::from_millis(150);
const POLLS: usize = 4;

/// A session, and where it was read from.
pub struct Transcript {
    pub located: Located,
    pub session: Session,
}

impl Transcript {
    pub fn read(context: &Context, located: Located) -> Result<Self> {
        Ok(Self { session: located.read(&context.env)?, located })
    }

    /// For the session that is making this call. Clients write their transcripts in batches, so the result of a check
    /// that ran just before the call may still be on its way.
    pub fn caught_up(mut self, context: &Context) -> Result<Self> {
        for _ in 0..POLLS {
            if !awaits_a_check(&self.session, &context.settings) {
                break;
            }
            thread::sleep(POLL);
            self.session = self.located.read(&context.env)?;
        }
        Ok(self)
    }

    /// The title that a draft without notes gives it.
    pub fn title(&self, settings: &Settings) -> Result<Option<String>> {
        let redactor = super::secret_answers::redactor_for(settings, [&self.session])?;
        Ok(Timeline::of(&self.session)
            .title(&Activity::of(&self.session), &|text| redactor.clean(text))
            .map(|title| title.text))
    }

    pub fn key(&self) -> SessionKey {
        SessionKey::new(self.located.agent.name, &self.located.id)
    }

    /// The project that the session worked in; the caller's, if that folder is gone.
    pub fn project(&self, context: &Context) -> Result<Context> {
        let folders = [&self.session.workdir, &self.session.cwd];
        match folders.into_iter().flatten().find(|folder| folder.is_absolute() && folder.is_dir()) {
            Some(cwd) => context.in_folder(cwd),
            None => Ok(context.clone()),
        }
    }
}

/// Whether a check since the person last spoke has neither an exit nor any output. One in the background has output.
fn awaits_a_check(session: &Session, settings: &Settings) -> bool {
    let events = session.events.iter().rev().map(|event| &event.kind);
    events.take_while(|kind| !matches!(kind, EventKind::Said { .. })).any(|kind| {
        matches!(kind, EventKind::Command(command) if command.has_no_result()
            && evidence::is_check(&command.line, settings))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::{Command, Event, Exit};
    use crate::settings::Environment;

    #[test]
    fn only_a_check_without_any_result_is_awaited() {
        let home = tempfile::tempdir().unwrap();
        let settings = Context::load(Environment::bare(home.path(), home.path())).unwrap().settings;
        let awaits = |line: &str, exit, output: &str| {
            let event = Event::unrecorded(Command::ended(line, exit, output));
            awaits_a_check(&Session { events: vec![event], ..Session::default() }, &settings)
        };
        assert!(awaits("cargo test", Exit::Unrecorded, ""));
        assert!(!awaits("cargo test", Exit::Code(0), ""));
        assert!(!awaits("cargo test", Exit::Unrecorded, "Running in the background"));
        assert!(!awaits("handoff write", Exit::Unrecorded, ""));
    }
}
