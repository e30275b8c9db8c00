use super::console::{BOLD, DIM};
use super::history::{ReachArg, capped};
use super::{Answer, Console, Format};
use crate::error::Result;
use crate::history::rules::Rule;
use crate::redact;
use crate::settings::Context;
use crate::text::prose;

const MOST_QUOTED: usize = 3;

/// List what you keep telling your agents, and no instruction file says yet
///
/// It quotes your own words, and changes nothing.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    reach: ReachArg,
    /// List at most this many; 0 for no limit
    #[arg(long, short = 'n', value_name = "COUNT", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let mut rules = args.reach.ask(context, console, |history| history.rules())?;
    if rules.is_empty() {
        console.notice(&format!("No rule was given in two sessions and written down nowhere.{}", args.reach.advice()));
    }
    let more = capped(&mut rules, args.limit, "other rule");
    console.report(args.format, &rules, || rules.iter().map(text).collect::<Vec<_>>().join("\n"))?;
    more.inspect(|notice| console.notice(notice));
    Ok(Answer::Yes)
}

fn text(rule: &Rule) -> String {
    let mut lines = Vec::from_iter(rule.reason.as_ref().map(|reason| format!("Why: {reason}")));
    let file = rule.file.as_ref().map(|file| format!(" It would go in {}.", file.display())).unwrap_or_default();
    lines.push(format!("Said in {}.{file}", prose::count(rule.sessions.len(), "session")));
    let quoted = rule.said.iter().rev().take(MOST_QUOTED);
    lines.extend(quoted.map(|said| format!("{} [{}] {}", said.short_id, said.pointer, prose::shorten(&said.text, 60))));
    let lines: String = lines.iter().map(|line| format!("  {DIM}{}{DIM:#}\n", redact::printable(line))).collect();
    format!("{BOLD}{}{BOLD:#}\n{lines}", prose::quoted(&rule.text))
}
