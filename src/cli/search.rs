use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::history::ReachArg;
use super::picker::{self, Choice};
use super::{Answer, Console, Format, table, writing};
use crate::agents;
use crate::error::{Error, Result};
use crate::history::search::Filter;
use crate::settings::Context;

/// The picker shows no more than a screen or two.
const MOST_TO_PICK_FROM: usize = 50;

/// Find a past session of any agent by a few words
///
/// It searches what you and the agent said, plans, commands, errors and file names. Other forms of a
/// word and small typos match too.
#[derive(clap::Args)]
pub struct Args {
    /// Words that you remember, in any order
    #[arg(required_unless_present_any = ["interactive", "file", "branch"])]
    words: Vec<String>,
    #[command(flatten)]
    reach: ReachArg,
    /// Only this agent's sessions
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only sessions active on or after a date, such as 2026-03-01, or within a time, such as 3d or 2w
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Only sessions begun on or before a date, or at least that long ago
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Only sessions that ended on this branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Only sessions that edited this file, or a file in this folder
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// List at most this many; 0 for no limit
    #[arg(long, short = 'n', value_name = "COUNT", default_value_t = 10)]
    limit: usize,
    /// Search as you type, and continue the session that you choose
    #[arg(long, short, conflicts_with = "json")]
    interactive: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let now = context.env.now();
    let filter = Filter {
        agent: args.agent.as_deref().map(agents::named).transpose()?.map(|agent| agent.name),
        since: args.since.as_deref().map(|when| moment(when, now, Ok)).transpose()?,
        until: args.until.as_deref().map(|when| moment(when, now, Date::tomorrow)).transpose()?,
        branch: args.branch,
        file: args.file,
    };
    let flags = [
        ("--agent", filter.agent.is_some()),
        ("--since", filter.since.is_some()),
        ("--until", filter.until.is_some()),
        ("--branch", filter.branch.is_some()),
        ("--file", filter.file.is_some()),
    ];
    let flags: Vec<_> =
        flags.into_iter().filter(|(_, is_given)| *is_given).map(|(flag, _)| format!("`{flag}`")).collect();
    let caller = writing::caller(context);
    let search = |words: Option<&str>, limit| {
        args.reach.ask(context, console, |history| {
            history.caller = caller.clone();
            history.search(words, &filter, limit)
        })
    };
    let words = args.words.join(" ");
    if args.interactive {
        let choices = |typed: &str| {
            let found =
                search(Some(typed).filter(|typed| !crate::search::Query::new(typed).is_empty()), MOST_TO_PICK_FROM)?;
            Ok(found.hits.into_iter().map(|hit| Choice::of_hit(hit, now)).collect())
        };
        return picker::run(context, console, words, choices);
    }
    let found =
        search((!args.words.is_empty()).then_some(&words), if args.limit == 0 { usize::MAX } else { args.limit })?;
    if found.searched == 0 && !flags.is_empty() {
        console.notice(&format!("No session fits {}.", flags.join(" and ")));
    }
    if found.hits.is_empty() && !args.reach.all {
        console.notice(args.reach.advice().trim_start());
    }
    let width = table::width(&context.env);
    console.report(args.format, &found.hits, || found.to_text(now, |line| table::fitted(line, width)))?;
    Ok(if found.hits.is_empty() { Answer::No } else { Answer::Yes })
}

/// A time ago, or the start of the day that `day` makes of a date.
fn moment(when: &str, now: Timestamp, day: fn(Date) -> Result<Date, jiff::Error>) -> Result<Timestamp> {
    let zone = TimeZone::system();
    let moment = match when.parse::<Date>() {
        Ok(date) => day(date).and_then(|date| date.to_zoned_datetime(zone)),
        Err(_) => when.parse::<Span>().and_then(|span| now.to_zoned_datetime(zone).checked_sub(span.abs())),
    };
    let error = |_| {
        Error::new(format!("`{when}` is neither a date nor a length of time")).hint("write 2026-03-01, 12h, 3d or 2w")
    };
    moment.map(|moment| moment.timestamp()).map_err(error)
}
