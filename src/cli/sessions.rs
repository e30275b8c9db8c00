use anstyle::Style;

use super::console::WARNING;
use super::table::{self, Fit, Table};
use super::{Answer, Console, Format};
use crate::agents::{self, Scope};
use crate::document::Ref;
use crate::error::{Error, Result};
use crate::pickup::listing::{Lister, Row};
use crate::pickup::status::State;
use crate::session::Zone;
use crate::settings::Context;
use crate::sorting;
use crate::text::prose;

const REQUEST_COLUMNS: usize = 50;
const NAME_COLUMNS: usize = 28;

/// List the project's sessions in every agent, newest first
#[derive(clap::Args)]
pub struct Args {
    /// Only the sessions, of any project, whose id starts with this
    #[arg(value_name = "ID")]
    prefix: Option<String>,
    /// List the sessions of every project
    #[arg(long)]
    all: bool,
    /// Only this agent's sessions
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// List at most this many; 0 for no limit
    #[arg(long, short = 'n', value_name = "COUNT", default_value_t = 20)]
    limit: usize,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let agent = args.agent.as_deref().map(agents::named).transpose()?;
    let everywhere = agents::sessions(&context.env, Scope::EVERYWHERE);
    let in_project = !args.all && args.prefix.is_none();
    let mut found = if in_project { agents::project_sessions(context) } else { everywhere.clone() };
    found.retain(|located| {
        located.id.starts_with(args.prefix.as_deref().unwrap_or_default())
            && agent.is_none_or(|agent| agent.name == located.agent.name)
    });
    if let Some(prefix) = args.prefix.as_ref().filter(|_| found.is_empty()) {
        return Err(Error::new(format!("no session has the id `{prefix}`")).hint("`handoff sessions --all` lists them"));
    }

    let mut lister = Lister::new(context, &everywhere)?;
    let (mut rows, mut left, mut unread) = (Vec::new(), found.len(), agents::by_last_event(found));
    while (args.limit == 0 || rows.len() < args.limit)
        && let Some((located, _)) = unread.next()
    {
        left -= 1;
        match lister.row(&located) {
            Ok(row) => rows.extend(row),
            Err(error) => console.notice(&format!("Left out: {}", error.cause())),
        }
    }
    rows.iter().filter_map(|row| row.notice.as_deref()).take(1).for_each(|notice| console.notice(notice));
    sorting::by_key(&mut rows, |row| std::cmp::Reverse(row.time));
    console.report(args.format, &rows, || text(&rows, context, !in_project))?;
    match left {
        0 if rows.is_empty() && in_project => console.notice(&format!(
            "No sessions in {}; `handoff sessions --all` lists every project's.",
            context.project.root.display()
        )),
        0 if rows.is_empty() => console.notice("No sessions."),
        0 => {}
        older => console.notice(&format!("And {}, which `--limit 0` lists too.", prose::count(older, "older session"))),
    }
    Ok(Answer::Yes)
}

fn text(rows: &[Row], context: &Context, with_folder: bool) -> String {
    let mut table = Table::new([
        ("ID", Fit::Whole),
        ("AGE", Fit::Whole),
        ("AGENT", Fit::Whole),
        ("FOLDER", Fit::Text),
        ("BRANCH", Fit::Optional),
        ("CONTEXT", Fit::Optional),
        ("ENDED", Fit::Whole),
        ("HANDOFF", Fit::Optional),
        ("TITLE", Fit::Text),
    ]);
    let width = table::width(&context.env);
    for row in rows {
        let or_dash = |text: Option<&str>, most| text.map_or("-".into(), |text| table::fitted(text, Some(most)));
        let folder = row.cwd.as_deref().and_then(|cwd| cwd.rsplit(['/', '\\']).next());
        let zone = match row.zone {
            Some(Zone::Past) => "past",
            Some(Zone::Nearing) => "nearing",
            _ => "smart",
        };
        let (style, ended) = match row.state {
            State::Answered => (Style::new(), "answered"),
            State::MidTurn => (Style::new(), "mid-turn"),
            State::Compacted => (Style::new(), "compacted"),
            State::Interrupted => (Style::new(), "interrupted"),
            State::UsageLimit => (WARNING, "usage limit"),
            State::ApiError => (WARNING, "API error"),
        };
        let cells = [
            row.short_id.clone(),
            prose::age(row.time, context.env.now()).trim_end_matches(" ago").into(),
            row.agent.into(),
            if with_folder { or_dash(folder, NAME_COLUMNS) } else { String::new() },
            or_dash(row.branch.as_deref(), NAME_COLUMNS),
            row.context_tokens.map_or("-".into(), |tokens| format!("{}k {zone}", tokens.saturating_add(500) / 1000)),
            ended.into(),
            row.handoff.as_ref().map_or("-".into(), Ref::to_string),
            or_dash(
                row.title.as_deref().or(row.first_request.as_deref()),
                if width.is_some() { usize::MAX } else { REQUEST_COLUMNS },
            ),
        ];
        table.add(style, cells);
    }
    table.to_text(width)
}
