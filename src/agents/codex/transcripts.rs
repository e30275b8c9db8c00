//! Finding and reading sessions.

use std::path::Path;

use jiff::Timestamp;

use super::rollouts::Relatives;
use super::{AGENT, config_folder, ends, find, replay};
use crate::agents::{Head, Located, Scope, Tail, Transcripts};
use crate::error::Result;
use crate::session::Session;
use crate::settings::Environment;

pub struct Reader;

impl Transcripts for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        find::sessions(&config_folder(env), scope)
    }

    fn find_recent(&self, env: &Environment, root: &Path) -> Vec<Located> {
        find::recent_sessions(&config_folder(env), root)
    }

    fn find_again(&self, env: &Environment, id: &str, path: &Path) -> Option<Vec<Located>> {
        find::again(&config_folder(env), id, path)
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        find::recognise(path, head)
    }

    fn read(&self, env: &Environment, located: &Located) -> Result<Session> {
        let session = replay::read(&located.path, &Relatives::of(&located.path, Some(config_folder(env))))?;
        let title = find::title(&config_folder(env), &located.id).or(session.title);
        Ok(Session { agent: AGENT.name, id: located.id.clone(), title, ..session })
    }

    fn tail(&self, located: &Located) -> Result<Tail> {
        ends::tail(&located.path)
    }

    fn last_time(&self, located: &Located) -> Result<Option<Timestamp>> {
        ends::last_time(&located.path)
    }

    fn unknown_kinds(&self, _env: &Environment, located: &Located) -> Result<Vec<String>> {
        super::kinds::unknown_in(&located.path)
    }

    fn head(&self, located: &Located) -> Result<Head> {
        ends::head(&located.path)
    }
}
