use std::ffi::OsString;

use super::spinner::with_spinner;
use super::{Answer, Console};
use crate::agents;
use crate::error::Result;
use crate::pickup::Reader;
use crate::run::launch;
use crate::settings::Context;

/// Start an agent on a handoff
///
/// With no target it chooses as `pickup` does, so after a usage limit `handoff launch codex` is enough.
#[derive(clap::Args)]
pub struct Args {
    /// The agent, such as claude or codex
    agent: String,
    /// A handoff's ref, anyone's handoff as FILE or FILE#ANCHOR, or a run folder
    target: Option<String>,
    /// Print the command instead of running it
    #[arg(long)]
    print: bool,
    /// With --print: print JSON instead of a shell line
    #[arg(long, requires = "print")]
    json: bool,
    /// Arguments for the client
    #[arg(last = true, value_name = "ARGUMENTS")]
    extra: Vec<OsString>,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let agent = agents::named(&args.agent)?;
    let program = (!args.print).then(|| launch::program_of(&context.env, agent)).transpose()?;
    let reader = if args.print { Reader::peeking(context) } else { Reader::new(context, None) };
    let (invocation, notices) =
        with_spinner("Picking up", || launch::prepare(&reader, agent, args.target.as_deref(), &args.extra))?;
    notices.iter().for_each(|notice| console.notice(notice));
    match program {
        Some(program) => Err(invocation.become_client(&context.env, &program)),
        None => console
            .report(super::Format { json: args.json }, &invocation, || invocation.shell_line())
            .map(|()| Answer::Yes),
    }
}
