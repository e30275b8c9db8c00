use super::installing::{Options, change, named};
use super::{Answer, Console};
use crate::agents::setup::Level;
use crate::error::{Error, Result};
use crate::install::{self, Action};
use crate::settings::Environment;

/// Connect agents: add the skills, hooks, status line and MCP server to their settings
#[derive(clap::Args)]
pub struct Args {
    /// The agents to connect [default: those found on this machine]
    #[arg(value_name = "AGENT")]
    agents: Vec<String>,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args, env: &Environment, console: &Console) -> Result<Answer> {
    let chosen = if args.agents.is_empty() { install::found(env) } else { named(&args.agents)? };
    if chosen.is_empty() {
        let names: Vec<_> = install::connectable(env, Level::User).iter().map(|(agent, _)| agent.name).collect();
        return Err(Error::new("found no agent on this machine")
            .hint(format!("name one, as in `handoff install claude`; the agents are {}", names.join(", "))));
    }
    if let Some((problem, fix)) = install::path_problem(env) {
        console.notice(&format!("warning: {problem}; {fix}"));
    }
    change(Action::Install, &chosen, &args.options, env, console)
}
