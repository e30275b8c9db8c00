//! Claude Code.
//!
//! A transcript is a tree of records in one file. Reading it takes three steps: `record` turns each
//! line into a few facts, on all cores; `branch` tells which records a rewind abandoned; `replay`
//! goes through the facts of the others in order and makes the events. `speech` knows whose words
//! a "user" message holds, and `tools` knows the calls and their results.

mod branch;
mod ends;
mod find;
mod hooks;
mod launch;
mod queue;
mod record;
mod replay;
mod setup;
mod speech;
mod startup;
mod status_line;
mod subagents;
#[cfg(test)]
mod tests;
mod tools;

use std::path::{Path, PathBuf};

use super::{Agent, Caller, Head, Located, Scope, Tail, Transcripts};
use crate::error::Result;
use crate::session::Session;
use crate::settings::Environment;

pub static AGENT: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    transcripts: &ClaudeCode,
    launcher: &launch::Launch,
    startup: &startup::Rules,
    hooking: Some(&hooks::Hooks),
    setup: setup::describe,
};

/// The folder that holds the client's settings and transcripts.
fn config_folder(env: &Environment) -> PathBuf {
    env.path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| env.home.join(".claude"))
}

struct ClaudeCode;

impl Transcripts for ClaudeCode {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        find::sessions(&config_folder(env).join("projects"), scope)
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        find::recognise(path, head)
    }

    fn caller(&self, env: &Environment) -> Caller {
        match (env.var("CLAUDE_CODE_SESSION_ID"), env.var("CLAUDECODE")) {
            (Some(id), _) => Caller::Session(id.into()),
            (None, Some(_)) => Caller::Unnamed,
            (None, None) => Caller::NotThisClient,
        }
    }

    fn read(&self, _: &Environment, located: &Located) -> Result<Session> {
        let session = replay::read(&located.path, &mut subagents::SideFiles::of(located))?;
        Ok(Session { agent: AGENT.name, id: located.id.clone(), ..session })
    }

    fn tail(&self, located: &Located) -> Result<Tail> {
        ends::tail(&located.path)
    }

    fn head(&self, located: &Located) -> Result<Head> {
        ends::head(&located.path)
    }
}
