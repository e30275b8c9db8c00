use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use super::console::{BAD, DIM, GOOD, WARNING};
use super::session_arg::SessionArg;
use super::{Answer, Console, Format, chart, summary};
use crate::agents;
use crate::error::Result;
use crate::evidence::{CheckRun, Ledger, Outcome};
use crate::redact::Redactor;
use crate::session::{EventKind, Session, Stop, Todo, Zone};
use crate::settings::Context;
use crate::text::prose;

/// How many files, checks or todos the text shows.
const SHOWN: usize = 8;
const LINE_WIDTH: usize = 80;

/// Show a session at a glance: its context over time, its edits, checks and todos
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report<'a> {
    agent: &'a str,
    session: &'a str,
    context_tokens: Option<u64>,
    context_history: Vec<u64>,
    compactions: usize,
    edited: Vec<String>,
    todos: Vec<Todo>,
    commands: Vec<CommandReport<'a>>,
    skipped_records: usize,
}

#[derive(Serialize)]
struct CommandReport<'a> {
    id: &'a str,
    event: String,
    command: String,
    outcome: Outcome,
    check: bool,
    stale: bool,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let session = args.session.read(context, console)?;
    let view = View {
        session: &session,
        ledger: Ledger::of(&session, &context.settings),
        redactor: crate::draft::redactor_for(&context.settings, [&session])?,
    };
    // Only the JSON needs every command judged.
    let report = args.format.json.then(|| view.report());
    console.report(args.format, &report, || view.text(context))?;
    Ok(Answer::Yes)
}

struct View<'s> {
    session: &'s Session,
    ledger: Ledger<'s>,
    redactor: Redactor,
}

impl View<'_> {
    fn report(&self) -> Report<'_> {
        let session = self.session;
        let commands = self.ledger.commands().into_iter().filter_map(|judged| {
            let event = session.event(judged.event)?;
            let EventKind::Command(command) = &event.kind else { return None };
            Some(CommandReport {
                id: &event.id,
                event: judged.event.to_string(),
                command: self.redactor.clean(&command.line),
                outcome: judged.outcome,
                check: judged.check,
                stale: judged.stale,
            })
        });
        let clean_todo = |todo: &Todo| Todo {
            text: self.redactor.clean(&todo.text),
            detail: todo.detail.as_ref().map(|detail| self.redactor.clean(detail)),
            ..*todo
        };
        Report {
            agent: session.agent,
            session: &session.id,
            context_tokens: session.context_tokens,
            context_history: session.context_history.iter().map(|sample| sample.tokens).collect(),
            compactions: self.count(|kind| matches!(kind, EventKind::Compaction { .. })),
            edited: self.edited().into_iter().map(|path| self.redactor.clean(path)).collect(),
            todos: session.todos.iter().map(clean_todo).collect(),
            commands: commands.collect(),
            skipped_records: session.skipped_records,
        }
    }

    fn text(&self, context: &Context) -> String {
        let session = self.session;
        let title = agents::named(session.agent).map_or(session.agent, |agent| agent.title);
        let age = session.last_time().map(|time| format!(", {}", prose::age(time, context.env.now())));
        let branch = session.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
        let mut requests = session.events.iter().filter_map(|event| match &event.kind {
            EventKind::Said { text, .. } => Some(text),
            _ => None,
        });
        let settings = &context.settings;
        let size = session
            .context_tokens
            .map(|tokens| summary::context_size(tokens, Zone::of(tokens, settings), settings.smart_zone));
        let checks = self.ledger.latest_checks();
        let open: Vec<_> = session.todos.iter().filter(|todo| !todo.done).collect();
        let rows = [
            ("Session", Some(format!("{title} {}{}", self.line(&session.id), age.unwrap_or_default()))),
            ("Folder", session.cwd.as_ref().map(|cwd| self.line(&format!("{}{branch}", cwd.display())))),
            ("First", requests.next().map(|text| self.line(text))),
            ("Last", requests.next_back().map(|text| self.line(text))),
            ("Activity", Some(self.activity())),
            ("Ended", self.ending()),
            ("Edited", listed(self.edited().iter(), |path| self.line(self.relative(path)))),
            ("Checks", listed(checks.iter().rev(), |run| self.check(run))),
            ("To do", listed(open.iter(), |todo| self.line(&todo.text))),
            ("Context", Some(size.unwrap_or_else(|| "not recorded since the start or the last compaction".into()))),
        ];
        let rows: Vec<_> = rows.into_iter().filter_map(|(label, value)| Some((label, value?))).collect();
        let chart = chart::context_chart(session, settings, super::table::width(&context.env))
            .map(|chart| format!("\n{chart}"));
        summary::table(&rows) + &chart.unwrap_or_default()
    }

    fn activity(&self) -> String {
        let counts = [
            (self.count(|kind| matches!(kind, EventKind::Said { .. })), "message"),
            (self.count(|kind| matches!(kind, EventKind::Command(_))), "command"),
            (self.count(|kind| matches!(kind, EventKind::Edit { .. })), "edit"),
            (self.count(|kind| matches!(kind, EventKind::Read { .. })), "file read"),
            (self.count(|kind| matches!(kind, EventKind::Compaction { .. })), "compaction"),
        ];
        let shown = counts.into_iter().filter(|&(count, noun)| count > 0 || noun == "message");
        shown.map(|(count, noun)| prose::count(count, noun)).collect::<Vec<_>>().join(", ")
    }

    fn ending(&self) -> Option<String> {
        match &self.session.events.last()?.kind {
            EventKind::Stop(Stop::UsageLimit { message } | Stop::ApiError { message }) => Some(self.line(message)),
            EventKind::Stop(Stop::Interrupted) => Some("interrupted".into()),
            _ => None,
        }
    }

    fn check(&self, run: &CheckRun) -> String {
        let (style, note) = match (run.outcome, run.settled_by, run.stale_since) {
            (_, Some(later), _) => (DIM, format!(", settled by {later}")),
            (Outcome::Failed, ..) => (BAD, String::new()),
            (Outcome::Passed, _, Some(edit)) => (WARNING, format!(", stale since {edit}")),
            (Outcome::Passed, ..) => (GOOD, String::new()),
            (Outcome::Unknown, ..) => (WARNING, String::new()),
        };
        format!("{style}{:<8}{style:#}{} {DIM}[{}{note}]{DIM:#}", run.outcome, self.line(&run.command), run.event)
    }

    /// The paths of the edits, each once, in the order of their first edit.
    fn edited(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let paths = self.session.events.iter().filter_map(|event| match &event.kind {
            EventKind::Edit { path, .. } => Some(path.as_str()),
            _ => None,
        });
        paths.filter(|path| seen.insert(*path)).collect()
    }

    fn relative<'p>(&self, path: &'p str) -> &'p str {
        let cwd = self.session.cwd.as_deref().and_then(Path::to_str);
        cwd.and_then(|cwd| path.strip_prefix(cwd)?.strip_prefix(['/', '\\'])).unwrap_or(path)
    }

    fn count(&self, is_wanted: impl Fn(&EventKind) -> bool) -> usize {
        self.session.events.iter().filter(|event| is_wanted(&event.kind)).count()
    }

    fn line(&self, text: &str) -> String {
        prose::shorten(&prose::one_line(&self.redactor.clean(text)), LINE_WIDTH)
    }
}

/// The first few `items`, one a line, and a count of the rest.
fn listed<T>(items: impl ExactSizeIterator<Item = T>, show: impl Fn(T) -> String) -> Option<String> {
    let left_out = items.len().saturating_sub(SHOWN);
    let more = (left_out > 0).then(|| format!("{DIM}and {left_out} more; --json lists all{DIM:#}"));
    Some(items.take(SHOWN).map(show).chain(more).collect::<Vec<_>>().join("\n")).filter(|lines| !lines.is_empty())
}
