use anstyle::Style;
use jiff::Timestamp;

use super::console::WARNING;
use super::history::{ReachArg, capped};
use super::picker::{self, Choice};
use super::table::{self, Fit, Table};
use super::{Answer, Console, Format};
use crate::error::Result;
use crate::history::board::{Board, Ending, Row};
use crate::session::recorded_path::file_name;
use crate::settings::Context;
use crate::text::prose;
use crate::text::words::normalised;

/// Show what is open: one row a branch or worktree, across agents
///
/// What needs you comes first. Merged and finished work drops off.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    reach: ReachArg,
    /// List at most this many; 0 for no limit
    #[arg(long, short = 'n', value_name = "COUNT", default_value_t = 20)]
    limit: usize,
    /// Filter as you type, and continue the work that you choose
    #[arg(long, short, conflicts_with = "json")]
    interactive: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let Board { mut rows, finished } = args.reach.ask(context, console, |history| history.board())?;
    let now = context.env.now();
    if rows.is_empty() {
        console.notice(&format!("Nothing is open.{}", args.reach.advice()));
    } else if args.interactive {
        let choices = |typed: &str| {
            let holds_all = |choice: &Choice| {
                let text = normalised(&format!("{} {}", choice.title, choice.facts));
                normalised(typed).split(' ').all(|word| text.contains(word))
            };
            Ok(rows.iter().map(|row| choice(row, args.reach, now)).filter(holds_all).collect())
        };
        return picker::run(context, console, String::new(), choices);
    }
    let more = capped(&mut rows, args.limit, "other row");
    console.report(args.format, &rows, || text(&rows, args.reach, context))?;
    more.inspect(|notice| console.notice(notice));
    if finished > 0 {
        let rows = prose::count(finished, "row");
        console
            .notice(&format!("Left out {rows} of merged, closed or finished work; `handoff sessions` lists it all."));
    }
    Ok(Answer::Yes)
}

fn choice(row: &Row, reach: ReachArg, now: Timestamp) -> Choice {
    let facts = format!("{}, {}, {}, {}", row.state.label(), place(row, reach), row.agent, prose::age(row.time, now));
    Choice { session: row.session.clone(), title: row.title.clone(), facts, passages: Vec::new() }
}

/// Each row of the table has what is next on a line below it, where there is room for a sentence.
fn text(rows: &[Row], reach: ReachArg, context: &Context) -> String {
    let columns = [
        ("STATE", Fit::Whole),
        ("WHERE", Fit::Text),
        ("AGE", Fit::Optional),
        ("AGENT", Fit::Optional),
        ("SESSION", Fit::Whole),
        ("TITLE", Fit::Text),
    ];
    let (mut table, width) = (Table::new(columns), table::width(&context.env));
    for row in rows {
        let age = prose::age(row.time, context.env.now()).trim_end_matches(" ago").into();
        let style = if row.state < Ending::MidTurn { WARNING } else { Style::new() };
        table.add(
            style,
            [
                row.state.label().into(),
                place(row, reach),
                age,
                row.agent.clone(),
                row.short_id.clone(),
                row.title.clone(),
            ],
        );
    }
    let below = rows.iter().map(|row| {
        let counted = [
            (row.uncommitted, "uncommitted file"),
            (row.unpushed, "unpushed commit"),
            (row.forks.len(), "open fork"),
            (row.returns.len(), "waiting return"),
        ];
        let counts: Vec<_> = counted
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| prose::count(count, noun))
            .collect();
        let lines = [
            (!counts.is_empty()).then(|| counts.join(", ")),
            row.next_action.as_ref().map(|action| format!("→ {action}")),
        ];
        lines.into_iter().flatten().map(|line| table::fitted(&format!("  {line}"), width) + "\n").collect::<String>()
    });
    table
        .to_text(width)
        .split_inclusive('\n')
        .zip([String::new()].into_iter().chain(below))
        .map(|(line, below)| line.to_owned() + &below)
        .collect()
}

fn place(row: &Row, reach: ReachArg) -> String {
    let folder = row.folder.to_string_lossy();
    let folder = file_name(&folder);
    match &row.branch {
        Some(branch) if reach.all => format!("{folder}:{branch}"),
        Some(branch) => branch.clone(),
        None => folder.into(),
    }
}
