//! Finding where a named file went.

use std::collections::BTreeMap;
use std::path::Path;

use super::Worktree;
use super::change::Fate;
use crate::document::{Baseline, Content, FileState};
use crate::git::{CommitId, Git};
use crate::sorting;

const MOST_WALKED: usize = 10_000;
const MOST_READ: usize = 300;

/// Turns `Gone` into `Moved` where it can: by the content, by git's likeness, or by a name that only one new file has.
pub(super) fn find(
    tree: &Worktree,
    repository: Option<(&Git, &CommitId)>,
    baseline: &Baseline,
    fates: &mut BTreeMap<String, Fate>,
) {
    let gone: Vec<_> = baseline.named.iter().filter(|file| fates.get(&file.path) == Some(&Fate::Gone)).collect();
    if gone.is_empty() {
        return;
    }
    let created = fates.iter().filter(|(_, fate)| **fate == Fate::Created).map(|(path, _)| path.clone());
    let (mut candidates, renames) = match repository {
        Some((git, base)) => (created.collect(), git.renames_since(base)),
        None => (tree.walk(MOST_WALKED), BTreeMap::new()),
    };
    if repository.is_none() {
        candidates
            .retain(|path| baseline.named.iter().all(|file| file.path != *path || file.content == Content::Absent));
    }
    let likeness = |path: &str| gone.iter().map(|file| likeness(&file.path, path)).max();
    sorting::by_key(&mut candidates, |path| std::cmp::Reverse(likeness(path)));
    let contents: Vec<_> = candidates.iter().take(MOST_READ).map(|path| (path, tree.content(path))).collect();
    for FileState { path, content } in gone {
        let same = contents.iter().filter(|(_, now)| now == content).map(|(to, _)| *to);
        let same = same.max_by_key(|to| self::likeness(path, to));
        let namesakes: Vec<_> = candidates.iter().filter(|to| self::likeness(path, to).0).collect();
        // Without git nothing says that a namesake is new.
        let namesake = namesakes.first().copied().filter(|_| namesakes.len() == 1 && repository.is_some());
        if let Some(to) = same.or(renames.get(path)).or(namesake) {
            let is_edited = same.is_none() && matches!(content, Content::Fingerprint(_));
            fates.remove(to);
            fates.insert(path.clone(), Fate::Moved { to: to.clone(), is_edited });
        }
    }
}

/// Whether two paths share their name, their folder and their extension.
fn likeness(old: &str, new: &str) -> (bool, bool, bool) {
    let (old, new) = (Path::new(old), Path::new(new));
    (old.file_name() == new.file_name(), old.parent() == new.parent(), old.extension() == new.extension())
}
