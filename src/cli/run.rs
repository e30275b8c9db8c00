use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::{Answer, Console, Format};
use crate::agents;
use crate::error::{Error, Result};
use crate::run::headless::{self, Order, Worker};
use crate::run::relay::{self, Bounds};
use crate::settings::{Context, Timeout};

/// Have an agent do the work headless, verify it, and write a handoff
///
/// It exits 0 only when the work is verified, or when there was nothing to verify. A client gets
/// no permission that you do not pass after `--` or in `--with`.
#[derive(clap::Args)]
pub struct Args {
    /// The agent, such as claude or codex; with --relay, several, as in claude,codex
    agent: String,
    /// A handoff's or a fork's ref, a task as FILE or FILE#ANCHOR, or an earlier run's folder
    target: String,
    /// How long the agent may work, as in 90s, 15m or 2h [default: no limit; 8h for a whole relay]
    #[arg(long, value_name = "TIME")]
    timeout: Option<Timeout>,
    /// Where to keep the run [default: a new folder in the private store]
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Run the Verify commands of a task that came with the repository. Read them first
    #[arg(long)]
    trust: bool,
    /// Arguments for one client, as in --with 'codex=--sandbox workspace-write'
    #[arg(long, value_name = "AGENT=ARGUMENTS")]
    with: Vec<String>,
    /// Go on in fresh sessions, past a full context, a usage limit or a false claim, until the work is verified
    #[arg(long)]
    relay: bool,
    /// The most sessions that a relay starts
    #[arg(long, value_name = "N", default_value = "10", requires = "relay")]
    legs: NonZeroUsize,
    /// How long an agent past the smart zone has to finish its step, and again to write notes
    #[arg(long, value_name = "TIME", default_value = "5m", requires = "relay")]
    grace: Timeout,
    /// When every agent of a relay is limited, wait for the first to reset
    #[arg(long, requires = "relay")]
    wait: bool,
    #[command(flatten)]
    format: Format,
    /// Arguments for the client, if there is only one
    #[arg(last = true, value_name = "ARGUMENTS")]
    extra: Vec<OsString>,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let workers = args.workers(context)?;
    let order = Order {
        target: &args.target,
        folder: args.folder.as_deref(),
        timeout: args.timeout.map(Duration::from),
        trusted: args.trust,
    };
    let progress = &|line: &str| console.notice(line);
    let is_success = if args.relay {
        let bounds = Bounds { legs: args.legs.get(), grace: args.grace.into(), waits: args.wait };
        let report = relay::run(context, &workers, &order, &bounds, progress)?;
        console.report(args.format, &report, || report.text())?;
        report.is_success
    } else {
        let report = headless::run(context, &workers[0], &order, progress)?;
        report.notices.iter().for_each(|notice| console.notice(notice));
        console.report(args.format, &report, || report.text())?;
        report.is_success
    };
    Ok(if is_success { Answer::Yes } else { Answer::No })
}

impl Args {
    /// At least one.
    fn workers(&self, context: &Context) -> Result<Vec<Worker>> {
        let listed = self.agent.split(',').map(|name| Ok((agents::named(name.trim())?, self.extra.clone())));
        let mut listed: Vec<_> = listed.collect::<Result<_>>()?;
        if listed.len() > 1 && !self.relay {
            return Err(Error::new("several agents work only in a relay").hint("add --relay"));
        }
        if listed.len() > 1 && !self.extra.is_empty() {
            return Err(Error::new("the arguments after `--` do not say which client they are for")
                .hint(format!("give each its own, as in --with '{}=ARGUMENTS'", listed[0].0.name)));
        }
        for given in &self.with {
            let unusable = |why: &str| {
                Error::new(format!("cannot use `--with {given}`: {why}"))
                    .hint("as in --with 'codex=--sandbox workspace-write'")
            };
            let (name, line) = given.split_once('=').ok_or_else(|| unusable("it has no `=`"))?;
            let words = shlex::split(line).ok_or_else(|| unusable("a quote is not closed"))?;
            let own = listed.iter_mut().find(|(agent, _)| agent.name == name);
            let (_, arguments) = own.ok_or_else(|| unusable("it names none of this run's agents"))?;
            arguments.extend(words.into_iter().map(OsString::from));
        }
        listed.into_iter().map(|(agent, arguments)| Worker::new(&context.env, agent, arguments)).collect()
    }
}
