//! Finding and reading sessions.

use std::path::Path;

use super::{AGENT, config_folder, ends, find, replay};
use crate::agents::reading::LookBack;
use crate::agents::{Head, Located, Scope, Tail, Transcripts};
use crate::error::Result;
use crate::session::Session;
use crate::settings::Environment;

pub struct Reader;

impl Transcripts for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        find::sessions(&config_folder(env).join("projects"), scope)
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        find::recognise(path, head)
    }

    fn read(&self, _: &Environment, located: &Located) -> Result<Session> {
        let session = replay::read(&located.path)?;
        Ok(Session { agent: AGENT.name, id: located.id.clone(), ..session })
    }

    fn tail(&self, located: &Located) -> Result<Tail> {
        ends::tail(&located.path, LookBack::default())
    }

    fn context_tokens(&self, located: &Located) -> Result<Option<u64>> {
        Ok(ends::tail(&located.path, LookBack::for_context())?.context_tokens)
    }

    fn unknown_kinds(&self, _env: &Environment, located: &Located) -> Result<Vec<String>> {
        super::kinds::unknown_in(&located.path)
    }

    fn head(&self, located: &Located) -> Result<Head> {
        ends::head(&located.path)
    }
}
