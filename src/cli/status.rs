use std::io::IsTerminal;

use jiff::Timestamp;

use super::console::WARNING;
use super::session_arg::SessionArg;
use super::summary::{context_size, table, zone_style};
use super::{Answer, Console, Format};
use crate::agents::{self, Ending, Located, StatusLine};
use crate::error::{Error, Result};
use crate::files::{self, Limit};
use crate::pickup::status::{Gauge, State, Status};
use crate::session::Zone;
use crate::settings::Context;
use crate::text::prose;

/// From this share of a usage limit on, the limit is worth a warning.
const USAGE_WARNING: f64 = 80.0;

/// Show how full a session's context is, and how fast it grows
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
    /// Print one short line for the status line of Claude Code or Copilot CLI, whose JSON comes on stdin
    #[arg(long, conflicts_with_all = ["session", "json"])]
    statusline: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    if args.statusline {
        // The client reads a pipe and shows its colours.
        let line = status_line(context)?;
        let line = if context.env.var("NO_COLOR").is_some() { crate::redact::printable(&line) } else { line };
        console.print_verbatim(&format!("{line}\n"))?;
        return Ok(Answer::Yes);
    }
    let located = args.session.select(context, console)?;
    let status = Status::of(context, &located)?;
    console.report(args.format, &status, || text(&status, &located, context.env.now()))?;
    Ok(Answer::Yes)
}

fn status_line(context: &Context) -> Result<String> {
    let unusable = || {
        Error::new("--statusline reads the JSON that a client sends on stdin")
            .hint("`handoff status` shows a session without it")
    };
    if std::io::stdin().is_terminal() {
        return Err(unusable());
    }
    let payload = files::read_stream(std::io::stdin(), "standard input", Limit::NOTES)?;
    let StatusLine { project, tail } = agents::status_line(&payload).ok_or_else(unusable)?;
    let of_project = project.and_then(|folder| context.in_folder(&folder).ok());
    let gauge = Gauge::of(&tail, of_project.as_ref().unwrap_or(context));
    let thousands = |tokens: u64| format!("{}k", tokens / 1000);
    let mut parts = vec![match gauge.context_tokens.zip(gauge.zone) {
        Some((tokens, zone)) => {
            let style = zone_style(zone);
            format!("{style}{}/{} {}{style:#}", thousands(tokens), thousands(gauge.smart_zone), zone.phrase())
        }
        None if tail.ending == Ending::Compacted => "just compacted".into(),
        None => "fresh context".into(),
    }];
    parts.extend(
        gauge.growth_per_turn.filter(|&growth| growth >= 1000).map(|growth| format!("+{}/turn", thousands(growth))),
    );
    let usage = gauge.usage.filter(|usage| usage.used_percent >= USAGE_WARNING);
    parts.extend(usage.map(|usage| format!("{WARNING}usage {:.0}%{WARNING:#}", usage.used_percent)));
    Ok(parts.join(" · "))
}

fn text(status: &Status, located: &Located, now: Timestamp) -> String {
    let gauge = &status.gauge;
    let age = status.last_time.map(|time| format!(", {}", prose::age(time, now))).unwrap_or_default();
    let size = match gauge.context_tokens.zip(gauge.zone) {
        Some((tokens, zone)) => context_size(tokens, zone, gauge.smart_zone),
        None => "unknown until the next reply".into(),
    };
    let mut rows = vec![
        ("Session", crate::redact::printable(&format!("{} {}", located.agent.title, located.id))),
        ("State", format!("{}{age}", status.state.phrase())),
        ("Context", size),
    ];
    if let Some(growth) = gauge.growth_per_turn {
        let outlook = match gauge.turns_left.filter(|_| gauge.zone != Some(Zone::Past)) {
            Some(0) => "; the next may leave the smart zone".into(),
            Some(turns) => format!("; room for about {}", prose::count(turns as usize, "turn")),
            None => String::new(),
        };
        rows.push(("Growth", format!("{} tokens a turn{outlook}", prose::grouped(growth))));
    }
    if let Some(usage) = gauge.usage {
        let reset = usage.resets_at.map(|time| time.strftime(", until %Y-%m-%d %H:%M UTC").to_string());
        rows.push(("Usage", format!("{:.0}% of the limit{}", usage.used_percent, reset.unwrap_or_default())));
    }
    if status.state == State::UsageLimit {
        rows.push(("Next", "`handoff pickup` continues the work in any agent".into()));
    } else if gauge.zone > Some(Zone::Smart) || gauge.usage.is_some_and(|usage| usage.used_percent >= USAGE_WARNING) {
        rows.push(("Next", "`handoff write` saves the work for a fresh session".into()));
    }
    table(&rows)
}
