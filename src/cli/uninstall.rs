use super::installing::{Options, change, named};
use super::{Answer, Console};
use crate::agents::setup::Level;
use crate::error::Result;
use crate::install::{self, Action};
use crate::settings::Environment;

/// Take out of agents' settings what `install` put in, and nothing else
#[derive(clap::Args)]
pub struct Args {
    /// The agents to disconnect [default: all]
    #[arg(value_name = "AGENT")]
    agents: Vec<String>,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args, env: &Environment, console: &Console) -> Result<Answer> {
    let all = || install::connectable(env, Level::User).into_iter().map(|(agent, _)| agent).collect();
    let chosen = if args.agents.is_empty() { all() } else { named(&args.agents)? };
    change(Action::Uninstall, &chosen, &args.options, env, console)
}
