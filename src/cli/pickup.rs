use super::session_arg::SessionArg;
use super::spinner::with_spinner;
use super::{Answer, Console, Format, writing};
use crate::document::BUDGET;
use crate::error::Result;
use crate::files::{self, Limit};
use crate::pickup::{Pickup, Reader};
use crate::settings::Context;

/// Print what the next session needs to continue, and what has changed since
///
/// With no target it takes the project's most recent work, and drafts a handoff if nobody wrote one.
/// It never runs a document's commands.
#[derive(clap::Args)]
pub struct Args {
    /// A handoff's ref, anyone's handoff as FILE or FILE#ANCHOR, a run folder, or `-` for standard input
    #[arg(conflicts_with = "session")]
    target: Option<String>,
    #[command(flatten)]
    session: SessionArg,
    #[command(flatten)]
    budget: BudgetArg,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct BudgetArg {
    /// Fill this many bytes, from 2,000 up. Clients cut a hook's output at 10,000
    #[arg(long, value_name = "BYTES", default_value_t = BUDGET as u64, value_parser = clap::value_parser!(u64).range(2_000..))]
    budget: u64,
}

impl BudgetArg {
    pub fn bytes(&self) -> usize {
        usize::try_from(self.budget).unwrap_or(usize::MAX)
    }
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let reader = Reader::new(context, writing::caller(context)).within(args.budget.bytes());
    let pickup = match args.session.session {
        Some(_) => reader.session(&args.session.transcript(context, console)?)?,
        None if args.target.as_deref() == Some("-") => {
            reader.text(files::read_stream(std::io::stdin(), "standard input", Limit::MARKDOWN)?)?
        }
        None => with_spinner("Picking up", || reader.pick_up(args.target.as_deref()))?,
    };
    report(&pickup, args.format, console)
}

pub fn report(pickup: &Pickup, format: Format, console: &Console) -> Result<Answer> {
    pickup.notices.iter().for_each(|notice| console.notice(notice));
    console.report(format, pickup, || pickup.text.clone())?;
    Ok(Answer::Yes)
}
