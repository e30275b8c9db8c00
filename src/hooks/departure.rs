//! The draft that is saved before a compaction and when a session ends.
//!
//! Its time grows with the transcript and the repository, and the client should not wait for that. A second process
//! writes it, and whatever reads the store waits for that process. If it is killed, a pickup drafts the transcript itself.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::agents::Located;
use crate::document::Kind;
use crate::draft::{self, Transcript};
use crate::error::Result;
use crate::platform;
use crate::settings::{Context, Environment};
use crate::store::Store;

/// The argument after `hook AGENT` that marks the second process.
pub const BEHIND: &str = "--behind";
/// A short session is saved within this, even where nothing outlives the client, as in a container.
const PATIENCE: Duration = Duration::from_millis(20);

/// Repeats the hook's call in a process of its own. That says, with one byte, when readers have begun to wait for it.
pub fn start_behind(env: &Environment, agent: &str, payload: &str) -> io::Result<()> {
    let mut command = Command::new(env.own_program().map_err(|error| io::Error::other(error.to_string()))?);
    command.args(["hook", agent, BEHIND]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = platform::detached(&mut command).spawn()?;
    child.stdin.take().into_iter().try_for_each(|mut stdin| stdin.write_all(payload.as_bytes()))?;
    child.stdout.take().into_iter().try_for_each(|mut stdout| stdout.read_exact(&mut [0]))?;
    let (ended, has_ended) = mpsc::channel();
    std::thread::spawn(move || ended.send(child.wait()));
    let _ = has_ended.recv_timeout(PATIENCE);
    Ok(())
}

pub fn save_draft(context: &Context, located: &Located) -> Result<()> {
    let session = located.agent.transcripts.read(&context.env, located)?;
    if session.events.is_empty() {
        return Ok(());
    }
    let transcript = Transcript { located: located.clone(), session };
    let project = transcript.project(context)?;
    let mut store = Store::open(&project);
    let key = transcript.key();
    let latest = store.written_from(&key).find(|entry| entry.written.kind == Kind::Continue);
    if latest.is_none_or(|entry| transcript.has_outgrown(entry)) {
        draft::keep(&project, &mut store, &transcript, true)?;
    }
    Ok(())
}
