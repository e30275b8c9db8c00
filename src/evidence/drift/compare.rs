//! Holding a project against its baseline.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;

use super::change::{Change, Fate};
use super::differing::{Differing, differing};
use super::position::History;
use super::report::{Compared, Drift, FOLDER_GONE};
use super::worktree::Worktree;
use super::{moves, position, state};
use crate::document::{Baseline, Content};
use crate::git::{CommitId, Git, Status};
use crate::platform;
use crate::redact;
use crate::settings::Context;

/// Named files past these are counted with the others.
const MOST_LINES: usize = 10;

/// `written` is the moment of the baseline.
pub fn since(context: &Context, root: &Path, baseline: &Baseline, written: Timestamp) -> Drift {
    match Worktree::open(context, root) {
        Some(tree) => compare(context, &tree, Git::open(&context.env, root).as_ref(), baseline, written, None),
        None => Drift::untold(FOLDER_GONE),
    }
}

/// `own` is the path of the handoff itself, whatever it is called.
pub(super) fn compare(
    context: &Context,
    tree: &Worktree,
    git: Option<&Git>,
    baseline: &Baseline,
    written: Timestamp,
    own: Option<&str>,
) -> Drift {
    let compared = if baseline.named.is_empty() { Compared::Nothing } else { Compared::NamedFiles };
    let mut drift = Drift { unknown: baseline.unknown.clone(), compared, ..Drift::default() };
    let base = baseline.commit.as_deref().and_then(CommitId::parse);
    let had_git = baseline.commit.is_some() || baseline.branch.is_some();
    let git = git.filter(|_| had_git);
    let mut differs = None;
    match git.and_then(|git| Some((git, survey(git, baseline, base.as_ref())?))) {
        Some((git, (status, history))) => {
            let is_left_out = |path: &str| own == Some(path) || tree.is_left_out(path);
            position::compare(context, git, baseline, &status, history.as_ref(), &is_left_out, &mut drift);
            (drift.compared, drift.state) = (Compared::Checkout, state::of(git, &status, baseline, written));
            differs = history.map(|history| differing(tree, git, history.files, &status));
        }
        None if had_git => {
            drift.cannot_tell("Git cannot read a repository here, so only the named files were compared.")
        }
        None => {}
    }
    let mut fates = file_fates(tree, baseline, differs.as_ref(), written, &mut drift);
    fates.retain(|path, _| own != Some(path));
    if let Some((git, differs)) = git.zip(differs.as_ref()) {
        find_undone(git, differs, &mut fates);
    }
    moves::find(tree, git.zip(base.as_ref()), baseline, &mut fates);
    for file in &baseline.named {
        let lines = drift.changes.iter().filter(|change| matches!(change, Change::File { .. })).count();
        if lines < MOST_LINES
            && let Some(fate) = fates.remove(&file.path)
        {
            let is_uncommitted =
                differs.as_ref().and_then(|differs| differs.get(&file.path)).is_some_and(|it| it.is_uncommitted);
            drift.changes.push(Change::File { path: file.path.clone(), fate, is_uncommitted });
        }
    }
    if !fates.is_empty() {
        let besides_named = drift.changes.iter().any(|change| matches!(change, Change::File { .. }));
        drift.changes.push(Change::Others { paths: fates.into_keys().collect(), besides_named });
    }
    drift
}

/// The status, and the history since `base` unless that commit is missing. The two are asked for side by side.
fn survey(git: &Git, baseline: &Baseline, base: Option<&CommitId>) -> Option<(Status, Option<History>)> {
    let (status, history) = platform::side_by_side(|| git.status(), || History::since(git, base));
    let status = status?;
    let history = match (&baseline.commit, base, &status.head) {
        (Some(_), None, _) => None,
        (None, _, None) => Some(History::default()),
        _ => history,
    };
    Some((status, history))
}

/// What became of each file that changed. A fingerprint decides where there is one, else git does.
fn file_fates(
    tree: &Worktree,
    baseline: &Baseline,
    differs: Option<&BTreeMap<String, Differing>>,
    written: Timestamp,
    drift: &mut Drift,
) -> BTreeMap<String, Fate> {
    let listed = baseline.named.iter().chain(&baseline.uncommitted);
    // A path that was redacted, or that leads out of the project, names no file of it.
    let listed = listed.filter(|file| !file.path.contains(redact::MARK) && tree.relative(&file.path).is_some());
    let listed: BTreeMap<_, _> = listed.map(|file| (file.path.as_str(), &file.content)).collect();
    let fate = |path: &str, was_there: bool| match (was_there, tree.exists(path)) {
        (_, false) => Fate::Gone,
        (true, true) => Fate::Edited,
        (false, true) => Fate::Created,
    };
    let mut fates = BTreeMap::new();
    for (&path, &then) in &listed {
        let found = match then {
            Content::Committed => differs.and_then(|differs| differs.get(path)).map(|it| fate(path, it.was_there)),
            Content::Overwritten => Some(fate(path, true)),
            _ => (tree.content(path) != *then).then(|| fate(path, *then != Content::Absent)),
        };
        fates.extend(found.map(|fate| (path.to_owned(), fate)));
    }
    let Some(differs) = differs else { return fates };
    let mut others: Vec<_> = differs.keys().map(String::as_str).filter(|path| !listed.contains_key(path)).collect();
    others.retain(|path| !is_unchanged_under_hidden_name(tree, baseline, path));
    match &baseline.unlisted {
        Some(then) if *then == tree.fingerprint_all(&others) => others.clear(),
        // Some of these were uncommitted already. Only their times tell which changed since.
        Some(then) => {
            let (later, earlier): (Vec<_>, Vec<_>) = others.iter().partition(|path| tree.written_after(path, written));
            if *then != tree.fingerprint_all(&earlier) && later.iter().all(|path| super::is_markdown(path)) {
                drift.changes.push(Change::Unlisted);
            }
            others = later;
        }
        None => {}
    }
    fates.extend(others.into_iter().map(|path| (path.to_owned(), fate(path, differs[path].was_there))));
    fates
}

/// A tracked file that changed, and yet is what the commit holds, has lost the work that the handoff speaks of.
fn find_undone(git: &Git, differs: &BTreeMap<String, Differing>, fates: &mut BTreeMap<String, Fate>) {
    let as_committed = fates.iter().filter(|(path, fate)| **fate == Fate::Edited && !differs.contains_key(*path));
    let paths: Vec<_> = as_committed.map(|(path, _)| path.as_str()).collect();
    let tracked = (!paths.is_empty()).then(|| git.fields(&[&["ls-files", "-z", "--"], &paths[..]].concat())).flatten();
    for path in tracked.unwrap_or_default() {
        fates.entry(path).and_modify(|fate| *fate = Fate::Undone);
    }
}

/// A file whose name was redacted is known by the rest of its name and by its content.
fn is_unchanged_under_hidden_name(tree: &Worktree, baseline: &Baseline, path: &str) -> bool {
    baseline.named.iter().chain(&baseline.uncommitted).any(|file| {
        let ends = file.path.split_once(redact::MARK).zip(file.path.rsplit_once(']'));
        ends.is_some_and(|((start, _), (_, end))| path.starts_with(start) && path.ends_with(end))
            && tree.content(path) == file.content
    })
}
