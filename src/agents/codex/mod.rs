//! The Codex CLI.
//!
//! A transcript is a "rollout": a log whose format has had several generations, and which may
//! continue a prefix of another (`find`). `record` turns each line of any generation into facts,
//! with `tools` for calls and their output and `script` for the JavaScript of code mode. `replay`
//! goes through the facts in order, drops what is recorded twice, and makes the events.

mod ends;
mod find;
mod hooks;
mod launch;
mod record;
mod replay;
mod script;
mod setup;
mod speech;
mod startup;
#[cfg(test)]
mod tests;
mod tools;

use std::path::{Path, PathBuf};

use super::{Agent, Caller, Head, Located, Scope, Tail, Transcripts};
use crate::error::Result;
use crate::session::Session;
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "codex",
    title: "Codex",
    transcripts: &Codex,
    launcher: &launch::Launch,
    startup: &startup::Rules,
    hooking: Some(&hooks::Hooks),
    setup: setup::describe,
};

/// The folder that holds the client's settings and transcripts.
fn config_folder(env: &Environment) -> PathBuf {
    env.path("CODEX_HOME").unwrap_or_else(|| env.home.join(".codex"))
}

struct Codex;

impl Transcripts for Codex {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        find::sessions(&config_folder(env), scope)
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        find::recognise(path, head)
    }

    fn caller(&self, env: &Environment) -> Caller {
        // The first names the root thread, also inside a subagent.
        match env.var("CODEX_SESSION_ID").or(env.var("CODEX_THREAD_ID")) {
            Some(id) => Caller::Session(id.into()),
            None if env.var("CODEX_SANDBOX").or(env.var("CODEX_SANDBOX_NETWORK_DISABLED")).is_some() => Caller::Unnamed,
            None => Caller::NotThisClient,
        }
    }

    fn read(&self, env: &Environment, located: &Located) -> Result<Session> {
        let session = replay::read(&located.path, &find::Relatives::of(&located.path, Some(config_folder(env))))?;
        Ok(Session { agent: AGENT.name, id: located.id.clone(), ..session })
    }

    fn tail(&self, located: &Located) -> Result<Tail> {
        ends::tail(&located.path)
    }

    fn head(&self, located: &Located) -> Result<Head> {
        ends::head(&located.path)
    }
}
