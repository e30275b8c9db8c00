//! `(file: …)` and `(commit: …)`: the evidence that the project holds.

use std::path::Path;

use super::{Grade, Grounds, Mark};
use crate::document::citation::{Part, Place};
use crate::evidence::drift::{Worktree, is_markdown};
use crate::files::{self, Limit};
use crate::git::{CommitId, Git};
use crate::markdown::Outline;
use crate::settings::Context;
use crate::text::prose;
use crate::text::words::joined_by;

pub(super) fn grade_place(place: &Place, grounds: &Grounds) -> Grade {
    let Some(tree) = Worktree::open(grounds.context, grounds.root) else {
        return Grade::unsupported("The project's folder is not here.");
    };
    // An agent that works in a subfolder may cite from there.
    let folders = grounds.session.cwd.iter().chain([&grounds.context.env.cwd]);
    let mut paths = folders.filter_map(|folder| folder.join(&place.path).to_str().map(str::to_owned));
    let nearby = tree.resolve(&place.path).is_none().then(|| paths.find(|path| tree.resolve(path).is_some())).flatten();
    let place = Place { path: nearby.unwrap_or_else(|| place.path.clone()), part: place.part.clone() };
    place_fault(&tree, &place).map_or(Grade::Holds { event: None }, Grade::unsupported)
}

/// Why `place` points at nothing in the project. Nothing outside the project is read.
pub fn place_fault(tree: &Worktree, place: &Place) -> Option<String> {
    let relative = tree.relative(&place.path);
    let shown = prose::code(relative.as_deref().unwrap_or(&place.path));
    let Some(file) = tree.resolve(&place.path) else {
        let is_inside = relative.is_some() && !place.path.starts_with('~') && !tree.exists(&place.path);
        return Some(format!(
            "{shown} {}.",
            if is_inside { "is not in the project" } else { "leads outside the project" }
        ));
    };
    let part = place.part.as_ref()?;
    let Ok(text) = files::read_text(&file, Limit::MARKDOWN) else {
        return Some(format!("{shown} cannot be read as text."));
    };
    match part {
        Part::Line(line) => {
            let lines = text.lines().count();
            (!(1..=lines).contains(line))
                .then(|| format!("{shown} has {}, so no line {line}.", prose::count(lines, "line")))
        }
        Part::Anchor(anchor) if is_markdown(&place.path) => {
            let outline = Outline::of(&text);
            let exists = outline.anchors().any(|(known, _)| known == anchor) || outline.find(anchor).is_ok();
            (!exists).then(|| format!("{shown} has no section {}.", prose::code(anchor)))
        }
        Part::Name(name) | Part::Anchor(name) => {
            let mut words = joined_by(name, "_");
            (!words.all(|word| text.contains(word))).then(|| format!("{shown} has no {}.", prose::code(name)))
        }
    }
}

pub(super) fn grade_commit(hash: &str, grounds: &Grounds) -> Grade {
    let is_cited = |made: &str| CommitId::parse(hash).is_some() && (made.starts_with(hash) || hash.starts_with(made));
    let event = grounds
        .ledger
        .commits()
        .iter()
        .find(|commit| commit.hash.as_deref().is_some_and(is_cited))
        .map(|commit| commit.event);
    match commit_fault(grounds.context, grounds.root, hash) {
        // With the repository out of reach, the transcript still shows the commit being made.
        Some(_) if event.is_some() && Git::open(&grounds.context.env, grounds.root).is_none() => Grade::Holds { event },
        Some((mark, why)) => Grade::Demoted { mark, why, settle: None },
        None => Grade::Holds { event },
    }
}

/// Why `hash` is no commit of the project's history.
pub fn commit_fault(context: &Context, root: &Path, hash: &str) -> Option<(Mark, String)> {
    let shown = prose::code(hash);
    let Some(id) = CommitId::parse(hash) else {
        return Some((Mark::Unsupported, format!("{shown} is not a commit's hash.")));
    };
    let Some(git) = Git::open(&context.env, root) else {
        return Some((Mark::Unsupported, format!("There is no repository here to look {shown} up in.")));
    };
    match git.resolve(&id) {
        None => Some((Mark::Unsupported, format!("The repository has no commit {shown}."))),
        Some(id) if git.is_reachable(&id) => None,
        Some(_) => {
            Some((Mark::Stale, format!("The commit {shown} is on no branch: it was amended, rebased or dropped.")))
        }
    }
}
