//! What is remembered of a session. All of it is redacted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::passages::{self, Passage};
use super::tellings;
use crate::agents::Located;
use crate::draft;
use crate::error::Result;
use crate::evidence::repository::Activity;
use crate::evidence::{Ledger, Outcome};
use crate::session::{EventKind, EventNumber, Occasion, Session, Stop, ToolRole, recorded_path};
use crate::settings::{Context, Project};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::text::sentences::sentences;
use crate::timeline::{Clean, Timeline, binding, pastes, questions};

const ACTION_CHARACTERS: usize = 200;
/// A longer message is a brief, a plan or a paste rather than a remark in passing.
const LONGEST_REMARK: usize = 1_200;

#[derive(Serialize, Deserialize)]
pub struct Digest {
    pub summary: Summary,
    /// The files that it edited, relative to its folder where they lie in it.
    pub edited: BTreeSet<String>,
    pub remarks: Vec<Remark>,
    pub passages: Vec<Passage>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub agent: String,
    pub id: String,
    /// The start of the id that no other known session has. It is set when the index is read.
    #[serde(skip)]
    pub short_id: String,
    pub title: String,
    pub started: Timestamp,
    pub time: Timestamp,
    pub last_request: Timestamp,
    /// Where it ended.
    pub folder: PathBuf,
    /// The main checkout of that folder.
    pub project: PathBuf,
    pub branch: Option<String>,
    pub headless: bool,
    pub ending: Ending,
    pub next_action: Option<String>,
}

/// What needs the person most comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Waiting,
    UsageLimit,
    FailingChecks,
    MidTurn,
    Done,
}

impl Ending {
    pub fn label(self) -> &'static str {
        ["waiting", "usage limit", "failing checks", "mid-turn", "done"][self as usize]
    }
}

/// A sentence of the person's that may be a rule, or a fact of their surroundings that the agent missed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Remark {
    pub event: usize,
    pub text: String,
    /// The sentence after it, where that gives the reason.
    pub reason: Option<String>,
}

impl Digest {
    /// By the settings of the session's own project, where that is still here.
    pub fn of(context: &Context, located: &Located) -> Result<Self> {
        let session = located.read_even_if_empty(&context.env)?;
        let folder = session.workdir.as_deref().or(session.cwd.as_deref()).map(as_text).unwrap_or_default();
        let own = context_around(context, &folder)?;
        let settings = &own.as_ref().unwrap_or(context).settings;
        let redactor = draft::redactor_for(settings, [&session])?;
        let clean = |text: &str| redactor.clean(text);
        let timeline = Timeline::of(&session);
        let activity = Activity::of(&session);
        let title = timeline.title(&activity, &clean).map(|title| title.text).unwrap_or_default();
        let ledger = Ledger::of(&session, settings);
        let (ending, next_action) = ending(&timeline, &activity, &ledger);
        let shell_edits = ledger.shell_edits();
        let time = session.last_time().unwrap_or(located.modified);
        Ok(Self {
            edited: edited(&session, &shell_edits).map(clean).collect(),
            remarks: if session.headless { Vec::new() } else { remarks(&session, &clean) },
            passages: passages::of(&session, &title, &redactor, settings.keeps_conversations),
            summary: Summary {
                agent: located.agent.name.into(),
                id: located.id.clone(),
                short_id: String::new(),
                title,
                last_request: timeline
                    .requests()
                    .next_back()
                    .and_then(|it| session.event(it.event)?.time)
                    .unwrap_or_default(),
                started: session.events.iter().find_map(|event| event.time).unwrap_or(time),
                time,
                project: own.as_ref().map_or(folder.clone(), |own| as_text(&own.project.main_root)),
                folder: own.map_or(folder, |own| as_text(&own.project.root)),
                branch: session.branch.as_deref().map(clean),
                headless: session.headless,
                ending,
                next_action: next_action.map(|text| prose::shorten(&prose::one_line(&clean(&text)), ACTION_CHARACTERS)),
            },
        })
    }
}

/// A worktree that was removed still belongs to the repository that it lay in.
fn context_around(context: &Context, folder: &Path) -> Result<Option<Context>> {
    let Some(existing) = folder.ancestors().find(|it| it.is_absolute() && it.is_dir()) else { return Ok(None) };
    let project = Project::around(existing);
    let is_its_own = existing == folder || project.in_git && project.root != context.env.home;
    is_its_own.then(|| context.in_folder(existing)).transpose()
}

/// JSON holds no other.
fn as_text(path: &Path) -> PathBuf {
    path.to_string_lossy().into_owned().into()
}

fn edited<'a>(session: &'a Session, by_shell: &'a [(EventNumber, String)]) -> impl Iterator<Item = &'a str> {
    let folder = session.cwd.as_deref().unwrap_or("".as_ref()).to_string_lossy();
    let by_tool = session.events.iter().filter_map(|event| match &event.kind {
        EventKind::Edit { path, .. } => Some(path),
        _ => None,
    });
    let paths = by_tool.chain(by_shell.iter().map(|(_, path)| path));
    paths.map(move |path| recorded_path::within(&folder, path).unwrap_or(path))
}

/// How the session ended, and what that leaves to do.
fn ending(timeline: &Timeline, activity: &Activity, ledger: &Ledger) -> (Ending, Option<String>) {
    let todos = || timeline.session.todos.iter().filter(|todo| !todo.done);
    let todo = todos().find(|todo| todo.in_progress).or(todos().next()).map(|todo| todo.text.clone());
    let unfinished = || {
        let request = timeline.requests().next_back().map(|request| format!("Finish: {}", request.opening()));
        todo.clone().or(request)
    };
    // As in a pickup's next action, a failure from before the last commit is no longer the work in hand.
    let last_commit = activity.last_commit();
    let failing = ledger.latest_checks().into_iter().rfind(|check| {
        check.outcome == Outcome::Failed && check.settled_by.is_none() && Some(check.event) > last_commit
    });
    let answered = || match &failing {
        Some(check) => (Ending::FailingChecks, Some(format!("Fix {}", prose::code(&check.command)))),
        None => (Ending::Done, todo.clone()),
    };
    match timeline.work().next_back().map(|(_, event)| &event.kind) {
        Some(EventKind::Stop(Stop::UsageLimit { .. })) => (Ending::UsageLimit, unfinished()),
        Some(EventKind::Plan(_)) => (Ending::Waiting, Some("Approve or change the plan".into())),
        Some(EventKind::Tool(call)) => match &call.role {
            ToolRole::Question(asked) => (Ending::Waiting, asked.first().map(|it| format!("Answer: {}", it.text))),
            _ => (Ending::MidTurn, unfinished()),
        },
        Some(EventKind::Reply(reply)) => match questions::closing_question(&reply.load()) {
            Some(asked) => (Ending::Waiting, Some(format!("Answer: {}", asked.question))),
            None => answered(),
        },
        Some(_) => (Ending::MidTurn, unfinished()),
        None => answered(),
    }
}

fn remarks(session: &Session, clean: Clean) -> Vec<Remark> {
    let mut remarks = Vec::new();
    for (index, event) in session.events.iter().enumerate() {
        let EventKind::Said { text, occasion } = &event.kind else { continue };
        if text.len() > LONGEST_REMARK || *occasion == Occasion::ApprovedPlan {
            continue;
        }
        let text = clean(text);
        let said: Vec<_> =
            pastes::typed(&text).into_iter().flat_map(sentences).map(pastes::without_command_name).collect();
        for (place, sentence) in said.iter().enumerate() {
            if !sentence.ends_with(['?', '？']) && !tellings::in_sentence(sentence).is_empty() {
                let reason = said.get(place + 1).filter(|next| Cues::of(next).has(Cue::Reason));
                let text = prose::one_line(binding::without_bullet(sentence));
                remarks.push(Remark { event: index, text, reason: reason.map(|reason| prose::one_line(reason)) });
            }
        }
    }
    remarks
}
