//! One tool call: who makes it, and what it may read.

use std::path::Path;

use rmcp::model::{CallToolResult, ContentBlock, RequestMetaObject};

use crate::agents::{self, Caller, Located, Scope};
use crate::document::SessionKey;
use crate::draft::{Brief, Transcript};
use crate::error::{Error, Result};
use crate::evidence::run_folder::{self, RunFolder};
use crate::files::Limit;
use crate::markdown;
use crate::pickup::Reader;
use crate::settings::{Context, Environment};
use crate::write::Receipt;

pub struct Call {
    pub context: Context,
    /// Known even before the client has written a transcript.
    caller: Option<SessionKey>,
}

impl Call {
    /// Settings are read for each call, since the server lives as long as its client. A failure is
    /// the tool's result, so that the model reads the cause and the hints.
    pub fn answer(
        env: &Environment,
        meta: &RequestMetaObject,
        work: impl FnOnce(&Self) -> Result<String>,
    ) -> CallToolResult {
        crate::store::wait_for_drafts(env, crate::store::LONGEST_DRAFT);
        let result =
            Context::load(env.clone()).and_then(|context| work(&Self { caller: caller(&context, meta), context }));
        match result {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(
                crate::redact::Redactor::default().clean(&error.to_string()),
            )]),
        }
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader::new(&self.context, self.caller.clone())
    }

    /// The session with the id `wanted`, else the caller's, else the project's newest.
    pub fn session(&self, wanted: Option<&str>) -> Result<Located> {
        let id = wanted.or(self.caller.as_ref().map(|caller| caller.id.as_str()));
        if id.is_some_and(|id| !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))) {
            return Err(Error::new("over MCP, a session is named by its id, not by a path"));
        }
        Ok(agents::select(&self.context, id)?.located)
    }

    pub fn transcript(&self, wanted: Option<&str>) -> Result<Transcript> {
        Transcript::read(&self.context, self.session(wanted)?)
    }

    /// Calls `write` with the caller's session, and gives its receipt as text.
    pub fn write(
        &self,
        focus: Option<String>,
        notes: Option<String>,
        write: impl FnOnce(Option<&Transcript>, Brief) -> Result<Receipt>,
    ) -> Result<String> {
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let (focus, notes) = (given(focus), given(notes));
        Limit::NOTES.check("`notes`", notes.as_ref().map_or(0, String::len) as u64)?;
        let transcript = match self.transcript(None) {
            Err(_) if notes.is_some() => None,
            read => Some(read?.caught_up(&self.context)?),
        };
        let receipt = write(transcript.as_ref(), Brief { focus, notes, is_live: true, ..Brief::default() })?;
        Ok(with_notices(&receipt.notices, receipt.text()))
    }

    /// Refuses a `FILE[#ANCHOR]` that leads out of the project. `..` is refused outright, since what it
    /// means after a link or a missing folder depends on who resolves it.
    pub fn confine(&self, target: &str) -> Result<()> {
        let is_inside = |real: &Path| {
            real.strip_prefix(&self.context.project.root).is_ok_and(|inside| inside.iter().all(|part| part != ".git"))
        };
        let leaves = |path: &str| {
            let path = Path::new(path);
            path.iter().any(|part| part == "..")
                || dunce::canonicalize(self.context.absolute(path)).is_ok_and(|real| !is_inside(&real))
        };
        // A run folder leads on through its files and its `cwd`.
        let run_leaves = || {
            let folder = self.context.absolute(Path::new(target));
            let cwd = || RunFolder::read(&self.context, &folder).ok()?.cwd;
            folder.is_dir()
                && (run_folder::FILES.iter().any(|name| leaves(&format!("{target}/{name}")))
                    || cwd().is_some_and(|cwd| !is_inside(&cwd)))
        };
        if leaves(target) || run_leaves() || leaves(markdown::split_address(target).0) {
            return Err(Error::new(format!(
                "{target} is outside the project, and the MCP server reads no other files"
            ))
            .hint("name a file of the project without `..`, or use the `handoff` command in a shell"));
        }
        Ok(())
    }
}

/// MCP has no stderr that the model reads.
pub fn with_notices(notices: &[String], text: String) -> String {
    notices.iter().map(|notice| format!("{notice}\n\n")).collect::<String>() + &text
}

/// What the call itself says beats the server's variables, which go stale after `/clear`. Of the sessions
/// that the variables allow, the one written last has just made this call. That a session ran `handoff` in
/// its shell shows nothing here: the one before a `/clear` did.
fn caller(context: &Context, meta: &RequestMetaObject) -> Option<SessionKey> {
    let env = &context.env;
    if let Some((agent, id)) = agents::mcp_caller(env, &meta.0.0) {
        return Some(SessionKey::new(agent.name, &id));
    }
    let allowed = agents::ALL.iter().flat_map(|agent| match (agent.caller)(env) {
        Caller::NotThisClient => Vec::new(),
        Caller::Session(id) => agent.transcripts.find(env, Scope::Id(&id)),
        Caller::Unnamed => agent.transcripts.find(env, Scope::Under(&context.project.root)),
    });
    allowed.max_by_key(|located| located.modified).map(|located| SessionKey::new(located.agent.name, &located.id))
}
