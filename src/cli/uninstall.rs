use super::installing::{Options, change, named};
use super::{Answer, Console};
use crate::agents;
use crate::error::Result;
use crate::install::Action;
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
    let chosen = if args.agents.is_empty() { agents::ALL.to_vec() } else { named(&args.agents)? };
    change(Action::Uninstall, &chosen, &args.options, env, console)
}
