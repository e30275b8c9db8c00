//! Changes that the session made and then took back: a stash, a visit to another branch, an experiment.
//!
//! A run in the middle of one did not test the project's code, and a run from before it is not stale.

use std::collections::HashMap;
use std::ops::Range;

use super::moment::Moment;
use crate::session::recorded_path::within;
use crate::sorting;

/// How far back the start of a detour is looked for, in changes.
const LONGEST: usize = 200;

pub struct Change {
    pub moment: Moment,
    /// The file, or the folder in which a command changed files that it does not name.
    pub path: String,
    pub how: How,
    pub in_subagent: bool,
    /// The start of the detour that it is part of. For a run before that, it never happened.
    pub detour_start: Option<Moment>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum How {
    Created,
    Written,
    /// By an edit that is the reverse of the last one.
    Undone,
    CopiedFrom(String),
    Removed,
    /// To what git holds.
    Restored,
    Stashed,
    Unstashed,
    /// To a branch or commit. `is_back` if that is `-` or the branch that the session ended on.
    Switched {
        is_back: bool,
    },
    Unnamed,
}

impl Change {
    fn names_its_file(&self) -> bool {
        matches!(self.how, How::Created | How::Written | How::CopiedFrom(_) | How::Removed)
    }
}

/// Marks the changes that cancel out. Gives the spans, in order and apart, in which a run saw only undone work.
pub fn find(changes: &mut [Change]) -> Vec<Range<Moment>> {
    let (mut stashes, mut backups, mut detours) = (Vec::new(), HashMap::new(), Vec::new());
    for (at, change) in changes.iter().enumerate() {
        let earlier = || (at.saturating_sub(LONGEST)..at).rev();
        let same_line = |other: usize| changes[other].moment.event == change.moment.event;
        let detour = |members: Vec<usize>, cancels, hides_runs| Detour { members, end: at, cancels, hides_runs };
        let found = match &change.how {
            How::Stashed => {
                stashes.push(at);
                None
            }
            How::Unstashed => stashes.pop().map(|stash| detour(vec![stash], true, true)),
            How::Switched { is_back: true } => {
                let mut since_edit = earlier().take_while(|&other| !changes[other].names_its_file());
                let away = since_edit.find(|&other| matches!(changes[other].how, How::Switched { .. }));
                let away = away.filter(|&away| changes[away].how == How::Switched { is_back: false });
                away.map(|away| detour(vec![away], same_line(away), true))
            }
            How::CopiedFrom(source) => {
                let backup = backups.get(&(&change.path, source)).copied();
                if backup.is_none() {
                    backups.insert((source, &change.path), at);
                }
                backup.map(|backup| {
                    let since = earlier().take_while(|&other| other > backup && changes[other].how != change.how);
                    detour(since.filter(|&other| changes[other].path == change.path).collect(), true, true)
                })
            }
            // Git may also take away earlier edits, and the main thread's failure may be the project's.
            How::Restored => {
                let own = |other: usize| same_line(other) || change.in_subagent && changes[other].in_subagent;
                let is_restored = |&other: &usize| within(&change.path, &changes[other].path).is_some();
                let members: Vec<_> = earlier().filter(is_restored).take_while(|&other| own(other)).collect();
                let cancels = at <= LONGEST && earlier().filter(is_restored).count() == members.len();
                Some(detour(members, cancels, true))
            }
            How::Undone => {
                let is_open = |&other: &usize| {
                    changes[other].path == change.path
                        && changes[other].how != How::Undone
                        && !detours.iter().rev().take(LONGEST).any(|detour: &Detour| detour.members == [other])
                };
                earlier().find(is_open).map(|edit| detour(vec![edit], true, true))
            }
            How::Removed => {
                let mut members: Vec<_> = earlier().filter(|&other| changes[other].path == change.path).collect();
                members.iter().position(|&other| changes[other].how == How::Created).map(|created| {
                    members.truncate(created + 1);
                    detour(members, true, change.in_subagent)
                })
            }
            _ => None,
        };
        detours.extend(found);
    }
    detours.retain(|detour| !detour.members.is_empty());
    let mut is_undone = vec![false; changes.len()];
    detours.iter().flat_map(|detour| detour.members.iter().chain([&detour.end])).for_each(|&at| is_undone[at] = true);
    let mut spans: Vec<Range<Moment>> = Vec::new();
    for Detour { members, end, cancels, hides_runs } in detours {
        let first = members[members.len() - 1];
        let start = changes[first].moment;
        if hides_runs {
            // After an edit that stays, a run tests real work again.
            let lasting = (first..end).find(|&at| !is_undone[at] && changes[at].names_its_file());
            spans.push(start..changes[lasting.unwrap_or(end)].moment);
        }
        if cancels {
            members.into_iter().chain([end]).for_each(|at| changes[at].detour_start = Some(start));
        }
    }
    sorting::by_key(&mut spans, |span| span.start);
    spans.dedup_by(|later, earlier| {
        let overlap = later.start <= earlier.end;
        earlier.end = if overlap { earlier.end.max(later.end) } else { earlier.end };
        overlap
    });
    spans
}

struct Detour {
    /// The changes that were taken back, newest first.
    members: Vec<usize>,
    /// The change that took them back.
    end: usize,
    /// Whether the files are then surely what they were.
    cancels: bool,
    hides_runs: bool,
}
