//! The tools. Their names and arguments are a promise, like the command line's.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, Implementation, RequestMetaObject, ServerCapabilities, ServerConfig};
use rmcp::{ServerHandler, schemars, tool, tool_handler, tool_router};
use serde::Deserialize;

use super::call::{Call, with_notices};
use crate::docs::{outline, read};
use crate::document::{BUDGET, CONTRACT};
use crate::error::OrError;
use crate::history::search::Filter;
use crate::history::{History, Reach};
use crate::pickup::status::Status;
use crate::settings::Environment;
use crate::write;

/// Some clients load this into every session.
const INSTRUCTIONS: &str = "Hand work to another session, or pick it up, where the `handoff` command cannot run.";

/// Their passages stay within a pickup's budget.
const MOST_HITS: usize = 8;

#[derive(Clone)]
pub struct Server {
    pub env: Environment,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct WriteArgs {
    #[schemars(description = CONTRACT)]
    notes: Option<String>,
    /// What the next session should work on.
    focus: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct ForkArgs {
    /// What the side task is. Name its subject as this session does.
    focus: String,
    /// Markdown, as for `write`.
    notes: Option<String>,
    /// Skills that the other session should use.
    #[serde(default)]
    skills: Vec<String>,
    /// Ask for an adversarial review of this session's work.
    #[serde(default)]
    review: bool,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReturnArgs {
    /// Findings, decisions and failed attempts, in Markdown as for `write`.
    notes: Option<String>,
    /// The fork's ref. By default: the one that this session picked up.
    to: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct RecallArgs {
    /// Words to search for, or a pointer such as e8 or 7k2mq4:e8.
    query: String,
    /// A session's id. By default: the one behind the handoff last picked up, else this one.
    session: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct SearchArgs {
    /// A few words, a file's name or an error.
    query: String,
    /// Cover every project, not only this one.
    #[serde(default)]
    all: bool,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct PickupArgs {
    /// A ref, or a project's FILE or FILE#ANCHOR. By default: waiting returns, else the latest work.
    target: Option<String>,
    /// A session's id, instead of a target.
    session: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct StatusArgs {
    /// A session's id. By default: this session.
    session: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct OutlineArgs {
    /// A Markdown FILE, FILE#ANCHOR or folder of the project.
    target: String,
    /// Rows to skip, for the next page of a long list.
    #[serde(default)]
    skip: usize,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadArgs {
    /// Each as FILE#ANCHOR, by GitHub anchor, section number or id.
    sections: Vec<String>,
}

#[tool_router]
impl Server {
    #[tool(
        description = "Store a handoff of this session, and get the line to paste into the next one.",
        annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false)
    )]
    fn write(&self, meta: RequestMetaObject, Parameters(args): Parameters<WriteArgs>) -> CallToolResult {
        Call::answer(&self.env, &meta, |call| {
            call.write(args.focus, args.notes, |transcript, brief| write::handoff(&call.context, transcript, brief))
        })
    }

    #[tool(
        description = "Send a side task to another session, with only what bears on it.",
        annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false)
    )]
    fn fork(&self, meta: RequestMetaObject, Parameters(args): Parameters<ForkArgs>) -> CallToolResult {
        let options = write::ForkOptions { skills: args.skills, review: args.review };
        Call::answer(&self.env, &meta, |call| {
            call.write(Some(args.focus), args.notes, |transcript, brief| {
                write::fork(&call.context, transcript, brief, options)
            })
        })
    }

    #[tool(
        name = "return",
        description = "Bring a side task's findings back to the session that forked it.",
        annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false)
    )]
    fn give_back(&self, meta: RequestMetaObject, Parameters(args): Parameters<ReturnArgs>) -> CallToolResult {
        let to = args.to.as_deref().filter(|to| !to.is_empty());
        Call::answer(&self.env, &meta, |call| {
            call.write(None, args.notes, |transcript, brief| write::give_back(&call.context, transcript, brief, to))
        })
    }

    #[tool(
        description = "Open a handoff's pointer, or search the sessions behind it for words.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn recall(&self, meta: RequestMetaObject, Parameters(args): Parameters<RecallArgs>) -> CallToolResult {
        Call::answer(&self.env, &meta, |call| {
            let session =
                args.session.as_deref().filter(|id| !id.is_empty()).map(|id| call.transcript(Some(id))).transpose()?;
            let recall = call.reader().recall(&args.query, session, false)?;
            Ok(with_notices(&recall.notices, crate::redact::printable(&recall.to_text())))
        })
    }

    #[tool(
        description = "Find earlier sessions of any agent by a few words. `recall` and `pickup` take their ids.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn search(&self, meta: RequestMetaObject, Parameters(args): Parameters<SearchArgs>) -> CallToolResult {
        Call::answer(&self.env, &meta, |call| {
            let mut history =
                History::new(&call.context, if args.all { Reach::All } else { Reach::Project }, &|_, _| {});
            history.caller = call.reader().caller;
            let found = history.search(Some(&args.query), &Filter::default(), MOST_HITS)?;
            Ok(found.to_text(call.context.env.now(), str::to_owned))
        })
    }

    // Read-only as far as the project goes: it only keeps its own records.
    #[tool(
        description = "Get what is needed to continue earlier work, and what has changed since.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn pickup(&self, meta: RequestMetaObject, Parameters(args): Parameters<PickupArgs>) -> CallToolResult {
        Call::answer(&self.env, &meta, |call| {
            let target = args.target.as_deref().filter(|target| !target.is_empty());
            target.map(|target| call.confine(target)).transpose()?;
            let pickup = match args.session.as_deref().filter(|id| !id.is_empty() && target.is_none()) {
                Some(id) => call.reader().session(&call.transcript(Some(id))?)?,
                None => call.reader().pick_up(target)?,
            };
            Ok(with_notices(&pickup.notices, pickup.text))
        })
    }

    #[tool(
        description = "Tell how full a session's context is, against the end of its smart zone.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn status(&self, meta: RequestMetaObject, Parameters(args): Parameters<StatusArgs>) -> CallToolResult {
        Call::answer(&self.env, &meta, |call| {
            let status = Status::of(&call.context, &call.session(args.session.as_deref())?)?;
            serde_json::to_string(&status).or_error(|| "cannot write JSON".into())
        })
    }

    #[tool(
        description = "List the headings of Markdown docs with their anchors and token costs.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn docs_outline(&self, meta: RequestMetaObject, Parameters(args): Parameters<OutlineArgs>) -> CallToolResult {
        Call::answer(&self.env, &meta, |call| {
            call.confine(&args.target)?;
            let listing = outline::outline(&call.context, &args.target)?;
            let text = listing.text(outline::View { budget: BUDGET, skip: args.skip });
            Ok(with_notices(&listing.unreadable, crate::redact::printable(&text)))
        })
    }

    #[tool(
        description = "Read just some sections of Markdown docs.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    fn docs_read(&self, meta: RequestMetaObject, Parameters(args): Parameters<ReadArgs>) -> CallToolResult {
        Call::answer(&self.env, &meta, |call| {
            args.sections.iter().try_for_each(|section| call.confine(section))?;
            Ok(read::read(&call.context, &args.sections, read::Subsections::Included, read::MOST_TOKENS)?.text())
        })
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("handoff", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }
}
