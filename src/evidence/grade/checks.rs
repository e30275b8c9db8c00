//! `(passed: …)` and `(failed: …)`.

use super::{Grade, Grounds, Mark};
use crate::evidence::outcome::{CheckRun, Outcome};
use crate::evidence::places::is_linked_worktree;
use crate::session::EventKind;
use crate::text::prose;

pub(super) fn grade(command: &str, claimed: Outcome, grounds: &Grounds) -> Grade {
    let shown = prose::code(command);
    let Some(run) = grounds.ledger.latest_run_of(command) else {
        let why = match grounds.ledger.folder_of(command) {
            Some(folder) => format!("{shown} ran only outside the project, in {}.", prose::code(&folder)),
            None => format!("{shown} never ran in this session."),
        };
        return Grade::Demoted { mark: Mark::Unsupported, why, settle: Some(command.into()) };
    };
    let (ran, event, outcome) = (prose::code(&run.command), run.event, run.outcome);
    let (mark, why) = if outcome == Outcome::Unknown {
        (Mark::Unsupported, format!("How {ran} ended is not known [{event}]. {}", run.basis.explain()))
    } else if let Some(again) = run.inconclusive_rerun.filter(|_| outcome != claimed) {
        (Mark::Unsupported, format!("{ran} {outcome} [{event}], and how its next run ended is not known [{again}]."))
    } else if outcome != claimed {
        (Mark::Contradicted, format!("{ran} {outcome} when it last ran [{event}]. {}", run.basis.explain()))
    } else if let Some(edit) = run.stale_since {
        (Mark::Stale, format!("{ran} {outcome} [{event}], but files changed after that [{edit}]."))
    } else if let Some(path) = edited_unseen_after(&run, grounds) {
        (Mark::Stale, format!("{ran} {outcome} [{event}], but {} was written after that.", prose::code(&path)))
    } else {
        return Grade::Holds { event: Some(event) };
    };
    let folder = run.folder.as_deref().map(prose::shell_word);
    let settle = folder.map_or_else(|| run.command.clone(), |folder| format!("cd {folder} && {}", run.command));
    Grade::Demoted { mark, why, settle: Some(settle) }
}

/// An edit that the transcript does not show: the person's, a formatter's, another agent's.
pub fn edited_unseen_after(run: &CheckRun, grounds: &Grounds) -> Option<String> {
    let events = &grounds.session.events;
    let started = events.get(run.event.index())?.time?;
    // The check may have written files itself, until the next event.
    let ended =
        events[run.event.index()..].iter().take(1000).filter_map(|event| event.time).find(|&time| time > started);
    let known = events.iter().filter_map(|event| match &event.kind {
        EventKind::Edit { path, .. } | EventKind::Read { path, .. } => Some(path.as_str()),
        _ => None,
    });
    let folder = grounds.session.cwd.as_ref().zip(run.folder.as_ref()).map(|(cwd, folder)| cwd.join(folder));
    let folder = folder.and_then(|folder| dunce::canonicalize(&folder).ok());
    let worktree = folder.iter().flat_map(|folder| folder.ancestors()).find(|folder| is_linked_worktree(folder));
    grounds.later_edits.after(grounds.context, worktree.unwrap_or(grounds.root), known, ended.unwrap_or(started))
}
