//! Questions about files.

use std::collections::BTreeMap;

use super::{CommitId, Git};

/// Where the checkout stands.
#[derive(Debug, Clone, Default)]
pub struct Status {
    /// `None` when `HEAD` is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<CommitId>,
    /// Changed, deleted and untracked files, against `head`.
    pub uncommitted: BTreeMap<String, Difference>,
    /// The files with conflicts that are not marked as resolved.
    pub conflicts: Vec<String>,
    pub has_stashes: bool,
}

/// How a file differs from a commit.
#[derive(Debug, Clone, Default)]
pub struct Difference {
    /// Its blob in that commit; `None` if it was not there.
    pub blob: Option<String>,
    /// Whether it changed in two steps, of which the second may have undone the first.
    pub may_be_undone: bool,
}

impl Git<'_> {
    pub fn status(&self) -> Option<Status> {
        let options = ["--branch", "--show-stash", "--no-ahead-behind", "--no-renames", "--untracked-files=all"];
        let output = self.output(&[&["status", "--porcelain=v2", "-z"], &options[..], &["--", "."]].concat())?;
        let inner = self.folder.strip_prefix(&self.top).ok()?;
        let prefix: String = inner.iter().map(|part| format!("{}/", part.to_string_lossy())).collect();
        let mut status = Status::default();
        for record in output.split_terminator('\0') {
            if let Some(id) = record.strip_prefix("# branch.oid ") {
                status.head = CommitId::parse(id);
            } else if let Some(name) = record.strip_prefix("# branch.head ") {
                status.branch = (name != "(detached)").then(|| name.into());
            } else if record.starts_with("# stash ") {
                status.has_stashes = true;
            } else if let Some((path, difference)) = status_entry(record) {
                let path = path.strip_prefix(&prefix).unwrap_or(path).trim_end_matches('/');
                status.conflicts.extend(record.starts_with("u ").then(|| path.to_owned()));
                // After `git rm --cached`, a file is listed as deleted and again as untracked.
                let entry = status.uncommitted.entry(path.into());
                entry.and_modify(|first| first.may_be_undone = true).or_insert(difference);
            }
        }
        for (folder, inner) in self.submodules() {
            let files = inner.status().unwrap_or_default().uncommitted.into_iter();
            status.uncommitted.extend(files.map(|(path, difference)| (format!("{folder}/{path}"), difference)));
        }
        Some(status)
    }

    /// The submodules that are checked out below this folder, by their paths.
    fn submodules(&self) -> Vec<(String, Self)> {
        let declared = self.top.join(".gitmodules");
        let ask = |file| self.fields(&["config", "-z", "--file", file, "--get-regexp", r"^submodule\..*\.path$"]);
        let settings = declared.to_str().filter(|_| declared.is_file()).and_then(ask).unwrap_or_default();
        let open = |setting: &String| {
            let folder = self.top.join(setting.split_once('\n')?.1);
            let inner =
                Self::open(self.env, &folder).filter(|inner| inner.top == folder && inner.top != self.folder)?;
            Some((inner.top.strip_prefix(&self.folder).ok()?.to_str()?.replace('\\', "/"), inner))
        };
        settings.iter().filter_map(open).collect()
    }

    /// The files whose content differs between `base` and `HEAD`. No `base` is an empty tree.
    pub fn committed_since(&self, base: Option<&CommitId>) -> Option<BTreeMap<String, Difference>> {
        let Some(base) = base else {
            let paths = self.fields(&["ls-tree", "-r", "-z", "--name-only", "HEAD"])?;
            return Some(paths.into_iter().map(|path| (path, Difference::default())).collect());
        };
        let fields = self.fields(&["diff-tree", "-r", "-z", "--relative", base.as_str(), "HEAD", "--"])?;
        let changed = fields.chunks_exact(2).filter_map(|entry| match entry[0].split(' ').collect::<Vec<_>>()[..] {
            [_, _, old, new, _] if old != new => {
                Some((entry[1].clone(), Difference { blob: blob(old), may_be_undone: false }))
            }
            _ => None,
        });
        Some(changed.collect())
    }

    /// The blob that each of these regular files would be stored as.
    pub fn blobs(&self, paths: &[&str]) -> Option<Vec<String>> {
        let mut blobs = Vec::new();
        for some in paths.chunks(200) {
            blobs.extend(self.output(&[&["hash-object", "--"], some].concat())?.lines().map(str::to_owned));
        }
        Some(blobs)
    }

    /// The tracked files that moved since `base`, edited or not: the new path by the old one.
    pub fn renames_since(&self, base: &CommitId) -> BTreeMap<String, String> {
        let options = ["--find-renames", "-l200", "--diff-filter=R", "--name-status", "--relative"];
        let fields = self.fields(&[&["diff-index", "-z"], &options[..], &[base.as_str(), "--"]].concat());
        fields.unwrap_or_default().chunks_exact(3).map(|entry| (entry[1].clone(), entry[2].clone())).collect()
    }

    /// Every file that is tracked, or untracked and not ignored.
    pub fn files(&self) -> Option<Vec<String>> {
        self.fields(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    }
}

/// One record of `git status --porcelain=v2`: untracked (`?`), changed (`1`) or unmerged (`u`).
fn status_entry(record: &str) -> Option<(&str, Difference)> {
    let (kind, rest) = record.split_once(' ')?;
    let (columns, head_column) = match kind {
        "?" => return Some((rest, Difference::default())),
        "1" => (8, 5),
        "u" => (10, 7),
        _ => return None,
    };
    let columns: Vec<_> = rest.splitn(columns, ' ').collect();
    let difference = Difference { blob: blob(columns.get(head_column)?), may_be_undone: !columns[0].contains('.') };
    Some((columns.last()?, difference))
}

/// Git writes zeros for a file that is not there.
fn blob(id: &str) -> Option<String> {
    id.bytes().any(|digit| digit != b'0').then(|| id.into())
}
