//! Connecting the agents: `install`, `uninstall` and `doctor`.
//!
//! Each agent describes its [`Setup`](crate::agents::setup::Setup), and [`part`] turns that into
//! parts: a whole file of ours ([`stamp`]), or our entries in a file of the person's ([`entry`]).
//! Settings are edited by splicing their text ([`json`], [`toml`]), and a removal is the exact
//! inverse of an insertion, so every other byte stays. The little that the text cannot tell
//! afterwards, such as which folders were ours, is in the [`receipt`].

mod agents_here;
mod change;
mod diagnosis;
mod doctor;
mod entry;
mod json;
mod lasting_copy;
mod part;
mod program;
mod receipt;
mod session_health;
mod shell_line;
mod skills;
mod stamp;
mod toml;

pub use agents_here::{connectable, found};
pub use change::{Action, Outcome, Report, change};
pub use diagnosis::{Diagnosis, Verdict};
pub use doctor::examine;
pub use program::path_problem;

use crate::agents::setup::Feature;
use crate::settings::Environment;

pub fn feature_name(feature: Feature) -> &'static str {
    match feature {
        Feature::Skill => "skill",
        Feature::Hooks => "hooks",
        Feature::StatusLine => "status line",
        Feature::Mcp => "MCP server",
    }
}

/// `path` for a report: from `~` if it lies in the home folder.
pub fn shown(env: &Environment, path: &std::path::Path) -> String {
    path.strip_prefix(&env.home)
        .map_or_else(|_| path.display().to_string(), |rest| format!("~/{}", env.system.with_slashes(rest)))
}
