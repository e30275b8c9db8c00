use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::console::{BAD, BOLD, WARNING};
use super::{Answer, Console, Format};
use crate::agents::{self, Scope};
use crate::document::Ref;
use crate::error::{Error, Result};
use crate::pickup::listing::{Lister, Row};
use crate::pickup::status::State;
use crate::session::Zone;
use crate::settings::Context;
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
    let (mut rows, mut unread) = (Vec::new(), found.iter());
    while (args.limit == 0 || rows.len() < args.limit)
        && let Some(located) = unread.next()
    {
        match lister.row(located) {
            Ok(row) => rows.extend(row),
            Err(error) => console.notice(&format!("Left out: {}", error.cause())),
        }
    }
    rows.iter().filter_map(|row| row.notice.as_deref()).take(1).for_each(|notice| console.notice(notice));
    rows.sort_by_key(|row| std::cmp::Reverse(row.time));
    console.report(args.format, &rows, || table(&rows, context, !in_project))?;
    match unread.len() {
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

fn table(rows: &[Row], context: &Context, with_folder: bool) -> String {
    let headings = ["ID", "AGE", "AGENT", "FOLDER", "BRANCH", "CONTEXT", "ENDED", "HANDOFF", "FIRST REQUEST"];
    let mut lines = vec![headings.map(|heading| (BOLD, heading.to_owned()))];
    for row in rows {
        let plain = |text: String| (anstyle::Style::new(), text);
        let or_dash = |text: Option<String>| plain(text.unwrap_or_else(|| "-".into()));
        let size = row.context_tokens.map(|tokens| format!("{}k", tokens.saturating_add(500) / 1000));
        let folder = row.cwd.as_deref().and_then(|cwd| cwd.rsplit(['/', '\\']).next());
        lines.push([
            plain(printable(&row.short_id)),
            plain(prose::age(row.time, context.env.now()).trim_end_matches(" ago").into()),
            plain(row.agent.into()),
            or_dash(folder.map(|name| fitted(&printable(name), NAME_COLUMNS))),
            or_dash(row.branch.as_deref().map(|branch| fitted(branch, NAME_COLUMNS))),
            match (row.zone, size) {
                (Some(Zone::Past), Some(size)) => (BAD, format!("{size} past")),
                (Some(Zone::Nearing), Some(size)) => (WARNING, format!("{size} nearing")),
                (_, size) => or_dash(size.map(|size| format!("{size} smart"))),
            },
            match row.state {
                State::Answered => plain("answered".into()),
                State::MidTurn => plain("mid-turn".into()),
                State::Compacted => plain("compacted".into()),
                State::Interrupted => plain("interrupted".into()),
                State::UsageLimit => (WARNING, "usage limit".into()),
                State::ApiError => (WARNING, "API error".into()),
            },
            or_dash(row.handoff.as_ref().map(Ref::to_string)),
            or_dash(row.first_request.as_deref().map(|request| fitted(request, REQUEST_COLUMNS))),
        ]);
    }
    let columns: Vec<_> = (0..headings.len()).filter(|&column| with_folder || headings[column] != "FOLDER").collect();
    let width = |&column: &usize| lines.iter().map(|cells| cells[column].1.width()).max().unwrap_or(0);
    let widths: Vec<_> = columns.iter().map(width).collect();
    let line = |cells: &[(anstyle::Style, String); 9]| {
        let padded = columns.iter().zip(&widths).map(|(&column, width)| {
            let (style, text) = &cells[column];
            format!("{style}{text}{style:#}{}", " ".repeat(width + 2 - text.width()))
        });
        padded.collect::<String>().trim_end().to_owned() + "\n"
    };
    if rows.is_empty() { String::new() } else { lines.iter().map(line).collect() }
}

fn printable(text: &str) -> String {
    prose::one_line(&crate::redact::printable(text))
}

/// `text` within `columns` of a terminal, where some characters take two.
fn fitted(text: &str, columns: usize) -> String {
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < columns
    };
    if text.width() <= columns { text.into() } else { prose::shorten(text, text.chars().take_while(fits).count()) }
}
