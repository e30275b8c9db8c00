use super::Answer;
use crate::error::Result;
use crate::mcp;
use crate::settings::Environment;

/// Serve handoff's tools to an agent over MCP, on stdin and stdout
///
/// `handoff install` registers it. It is the way in where an agent has no shell, or a read-only one.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, env: &Environment) -> Result<Answer> {
    mcp::serve(env.clone()).map(|()| Answer::Yes)
}
