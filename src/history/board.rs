//! What is open: one row a branch or worktree, from its latest session, git and the store.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

use super::checkouts::Branches;
pub use super::digest::Ending;
use super::digest::Summary;
use super::update::History;
use crate::document::{Kind, Ref, SessionKey};
use crate::error::Result;
use crate::git::Git;
use crate::platform;
use crate::render;
use crate::settings::{Context, Project};
use crate::sorting;
use crate::store::{Entry, Store};
use crate::text::prose;

/// Most of a project's time goes to waiting for git.
const THREADS: usize = 8;

#[derive(Serialize)]
pub struct Row {
    pub branch: Option<String>,
    pub folder: PathBuf,
    pub title: String,
    pub state: Ending,
    pub agent: String,
    pub session: String,
    pub short_id: String,
    pub time: Timestamp,
    /// The session's latest handoff.
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    pub next_action: Option<String>,
    /// In files.
    pub uncommitted: usize,
    /// In commits.
    pub unpushed: usize,
    /// Those that its sessions sent, and that still owe a return.
    pub forks: Vec<Ref>,
    /// Those that wait for its sessions.
    pub returns: Vec<Ref>,
}

pub struct Board {
    pub rows: Vec<Row>,
    /// How many rows dropped off.
    pub finished: usize,
}

impl History<'_> {
    /// What needs the person first, and the newest first among equals.
    pub fn board(&mut self) -> Result<Board> {
        let mut projects: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for row in self.ask(|_, rows| Ok(rows))? {
            projects.entry(row.summary.project.clone()).or_default().push(row.summary);
        }
        let context = self.context;
        let of_each = || |(root, all): (&PathBuf, &Vec<_>)| of_project(context, root, all);
        let lines: Vec<_> =
            platform::share(THREADS.min(projects.len()), projects.iter(), of_each).into_iter().flatten().collect();
        let finished = lines.iter().filter(|row| row.is_none()).count();
        let mut rows: Vec<_> = lines.into_iter().flatten().collect();
        // Nobody can answer or go on in a folder that is gone.
        sorting::by_key(&mut rows, |row| {
            (!row.folder.is_dir(), row.returns.is_empty(), row.state, std::cmp::Reverse(row.time))
        });
        Ok(Board { rows, finished })
    }
}

fn of_project(context: &Context, root: &Path, sessions: &[Summary]) -> Vec<Option<Row>> {
    let branches = Branches::of(&context.env, root);
    let store = Store::open(&Context { project: Project::around(root), ..context.clone() });
    // Some clients record no branch, and a detached checkout has none.
    let mut lines: BTreeMap<_, Vec<&Summary>> = BTreeMap::new();
    for session in sessions {
        let recorded = session.branch.as_deref().filter(|branch| *branch != "HEAD");
        let branch = recorded.or_else(|| branches.as_ref()?.checked_out_in(&session.folder));
        lines.entry(branch.ok_or(&session.folder)).or_default().push(session);
    }
    let row = |(branch, sessions): (Result<&str, _>, Vec<_>)| {
        of_line(context, &store, branches.as_ref(), branch.ok(), &sessions)
    };
    lines.into_iter().map(row).collect()
}

/// `None` when the work is merged or finished.
fn of_line(
    context: &Context,
    store: &Store,
    branches: Option<&Branches>,
    name: Option<&str>,
    sessions: &[&Summary],
) -> Option<Row> {
    let sent = store.entries().filter(|entry| entry.written.kind == Kind::Fork);
    let children: Vec<_> = sent.flat_map(|fork| store.children_of(fork)).collect();
    let is_side_task =
        |session: &Summary| children.iter().any(|key| session.id == key.id && session.agent == key.agent);
    let latest = *sessions.iter().max_by_key(|session| (!is_side_task(session), !session.headless, session.time))?;
    let is_own = |key: &SessionKey| sessions.iter().any(|session| session.id == key.id && session.agent == key.agent);
    let reference = |entry: &Entry| entry.reference().clone();
    let forks: Vec<_> =
        store.entries().filter(|it| it.is_out() && it.session().is_some_and(is_own)).map(reference).collect();
    let returns = store.waiting_returns().filter(|(_, parents)| parents.iter().copied().any(is_own));
    let returns: Vec<_> = returns.map(|(entry, _)| reference(entry)).collect();
    let key = SessionKey::new(&latest.agent, &latest.id);
    let mut handoffs = store.written_from(&key).filter(|entry| entry.written.kind == Kind::Continue);
    let handoff = handoffs.next();
    let is_current = |entry: &&Entry| entry.written.time >= latest.last_request;
    let written = handoff.into_iter().chain(handoffs).find(|it| !it.is_automatic() && it.is_live()).filter(is_current);

    let tracked = branches.filter(|branches| !branches.is_empty()).zip(name);
    let branch = tracked.and_then(|(branches, name)| branches.named(name));
    let worktree =
        if tracked.is_some() { branch.and_then(|branch| branch.worktree.as_ref()) } else { Some(&latest.folder) };
    let status = worktree.and_then(|folder| Git::open(&context.env, folder)?.status());
    let uncommitted = status.map_or(0, |status| status.uncommitted.len());
    let unpushed = branches.zip(branch).map_or(0, |(branches, branch)| branches.unpushed(branch));

    // A new branch counts as merged too, until something is committed on it.
    let is_merged = tracked.is_some_and(|(branches, name)| {
        branch.is_none_or(|branch| {
            branches.is_merged(name)
                && (branch.committed >= latest.started || latest.ending == Ending::Done && written.is_none())
        })
    });
    let awaits_merging = tracked.is_some_and(|(branches, name)| !branches.is_trunk(name));
    let is_finished = latest.ending == Ending::Done && written.is_none() && unpushed == 0 && !awaits_merging;
    let is_closed = handoff.filter(is_current).is_some_and(|entry| entry.closed);
    if (is_closed || (is_merged || is_finished) && uncommitted == 0) && forks.is_empty() && returns.is_empty() {
        return None;
    }
    let noted = written.filter(|it| it.written.notes).and_then(|entry| render::next_action(&store.load(entry).ok()?));
    let leftover = match (returns.first(), uncommitted, unpushed) {
        (Some(waiting), ..) => Some(format!("Pick up the return {waiting}")),
        (_, 1.., _) => Some("Review and commit".into()),
        (_, _, 1..) => Some("Push".into()),
        _ => awaits_merging.then(|| "Merge".into()),
    };
    Some(Row {
        branch: name.map(String::from),
        folder: worktree.unwrap_or(&latest.folder).clone(),
        title: latest.title.clone(),
        state: latest.ending,
        agent: latest.agent.clone(),
        session: latest.id.clone(),
        short_id: latest.short_id.clone(),
        time: latest.time,
        reference: handoff.map(reference),
        next_action: noted.map(|text| prose::one_line(&text)).or(latest.next_action.clone()).or(leftover),
        uncommitted,
        unpushed,
        forks,
        returns,
    })
}
