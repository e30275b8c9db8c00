use super::{Answer, Console};
use crate::hooks;
use crate::settings::Environment;

/// Answer one hook call of an agent, whose payload comes on stdin
///
/// `handoff install` registers it. It always exits 0; `handoff doctor` shows its faults.
#[derive(clap::Args)]
pub struct Args {
    /// The agent whose settings hold the hook, such as claude or cursor
    #[arg(default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    agent: String,
    /// A usage error would exit with 2, which blocks the client's prompt.
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    _ignored: Vec<String>,
    #[arg(skip)]
    is_behind: bool,
}

impl Args {
    /// A hook runs on every prompt, and building the parser of all the commands is much of its time.
    pub fn of_plain_call() -> Option<Self> {
        let arguments: Vec<_> = std::env::args_os().skip(1).collect();
        let (command, agent, is_behind) = match &arguments[..] {
            [command, agent] => (command, agent, false),
            [command, agent, last] if last == hooks::BEHIND => (command, agent, true),
            _ => return None,
        };
        let agent = agent.to_str().filter(|agent| command == "hook" && !agent.starts_with('-'))?;
        Some(Self { agent: agent.into(), _ignored: Vec::new(), is_behind })
    }
}

pub fn run(args: &Args, env: &Environment, console: &Console) -> Answer {
    if args.is_behind {
        hooks::draft_behind(env, &args.agent, std::io::stdin(), || drop(console.print_verbatim("\n")));
        return Answer::Yes;
    }
    // A client that has stopped listening is no reason to fail.
    let _ = console.print_verbatim(&hooks::answer(env, &args.agent, std::io::stdin()));
    Answer::Yes
}
