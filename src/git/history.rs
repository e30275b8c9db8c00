//! Questions about commits and branches.

use jiff::Timestamp;

use super::Git;

/// A commit's hash, whole or abbreviated. Being hexadecimal, it cannot be taken for an option.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CommitId(String);

impl CommitId {
    pub fn parse(text: &str) -> Option<Self> {
        let is_hash = (4..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then(|| Self(text.to_ascii_lowercase()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        &self.0[..self.0.len().min(7)]
    }
}

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: CommitId,
    pub subject: String,
    /// The files that it changed; none for a merge.
    pub paths: Vec<String>,
}

/// One entry of `HEAD`'s reflog.
pub struct Move {
    pub time: Timestamp,
    pub to: CommitId,
    /// The branch, or the commit, that a checkout left.
    pub left: Option<String>,
}

impl Git<'_> {
    pub fn head(&self) -> Option<CommitId> {
        self.one_commit(&["rev-parse", "--quiet", "--verify", "HEAD"])
    }

    /// The whole hash, if this repository has the commit.
    pub fn resolve(&self, id: &CommitId) -> Option<CommitId> {
        self.one_commit(&["rev-parse", "--quiet", "--verify", &format!("{}^{{commit}}", id.0)])
    }

    pub fn is_shallow(&self) -> bool {
        self.output(&["rev-parse", "--is-shallow-repository"]).is_some_and(|answer| answer.trim() == "true")
    }

    /// Whether `HEAD`, a branch or a tag leads to the commit. One that was amended lingers without.
    pub fn is_reachable(&self, id: &CommitId) -> bool {
        self.one_commit(&["rev-list", "--max-count=1", &id.0, "--not", "--all", "--"]).is_none()
    }

    pub fn has_parent(&self, id: &CommitId) -> bool {
        self.one_commit(&["rev-parse", "--quiet", "--verify", &format!("{}^", id.0)]).is_some()
    }

    /// How many commits only `base` has, and how many only `HEAD` has. No `base` is an empty history.
    pub fn divergence(&self, base: Option<&CommitId>) -> Option<(usize, usize)> {
        let range = base.map_or("HEAD".into(), |base| format!("{}...HEAD", base.0));
        let counts = self.output(&["rev-list", "--left-right", "--count", &range, "--"])?;
        let (left, right) = counts.trim().split_once('\t')?;
        Some((left.parse().ok()?, right.parse().ok()?))
    }

    /// The newest of the commits that `HEAD` has and `base` has not.
    pub fn commits_since(&self, base: Option<&CommitId>, most: usize) -> Vec<Commit> {
        let range = base.map_or("HEAD".into(), |base| format!("{}..HEAD", base.0));
        let most = format!("--max-count={most}");
        // No path starts with a slash, so one marks where a commit starts.
        let format = "--format=/%H %s";
        let log = self.fields(&["log", "-z", format, "--name-only", "--no-renames", "--relative", &most, &range, "--"]);
        let mut commits: Vec<Commit> = Vec::new();
        for field in log.unwrap_or_default() {
            if let Some((id, subject)) = field.strip_prefix('/').and_then(|header| header.split_once(' ')) {
                commits.push(Commit { id: CommitId(id.into()), subject: subject.into(), paths: Vec::new() });
            } else if let Some(commit) = commits.last_mut() {
                commit.paths.push(field.trim_start_matches('\n').into());
            }
        }
        commits
    }

    /// The commit that last changed `path`.
    pub fn last_change(&self, path: &str) -> Option<CommitId> {
        self.one_commit(&["rev-list", "--max-count=1", "HEAD", "--", path])
    }

    /// The tip of `branch`, or of `HEAD`, at `time`, as far as commit dates tell.
    pub fn tip_at(&self, branch: Option<&str>, time: Timestamp) -> Option<CommitId> {
        let tip = branch.map_or("HEAD".into(), |branch| format!("refs/heads/{branch}"));
        let before = format!("--min-age={}", time.as_second());
        self.one_commit(&["rev-list", "--max-count=1", "--first-parent", &before, &tip, "--"])
    }

    /// Where `HEAD` has been in this checkout, newest first.
    pub fn moves(&self) -> Vec<Move> {
        let format = "--format=%H %gd %gs";
        let log =
            self.fields(&["log", "-z", "--walk-reflogs", "--max-count=2000", "--date=unix", format, "HEAD", "--"]);
        let parse = |entry: &String| {
            let (id, rest) = entry.split_once(" HEAD@{")?;
            let (seconds, action) = rest.split_once('}')?;
            let left = action.strip_prefix(" checkout: moving from ").and_then(|rest| rest.split(' ').next());
            let time = Timestamp::from_second(seconds.parse().ok()?).ok()?;
            Some(Move { time, to: CommitId::parse(id)?, left: left.map(str::to_owned) })
        };
        log.unwrap_or_default().iter().filter_map(parse).collect()
    }

    /// Whether there is a branch of this name, here or on a remote as last fetched.
    pub fn has_branch(&self, name: &str) -> bool {
        let (local, remote) = (format!("refs/heads/{name}"), format!("refs/remotes/*/{name}"));
        let found = self.output(&["for-each-ref", "--format=%(refname)", &local, &remote]).unwrap_or_default();
        found.lines().any(|reference| reference.ends_with(&format!("/{name}")))
    }

    /// Today's name of a branch that was renamed. Its reflog went with it.
    pub fn renamed_branch(&self, old: &str) -> Option<String> {
        let entry = format!("--grep-reflog=Branch: renamed refs/heads/{old} to ");
        let found = self.output(&["log", "--walk-reflogs", "--branches", "-F", &entry, "-1", "--format=%gD", "--"])?;
        let (name, _) = found.rsplit_once("@{")?;
        Some(name.trim_start_matches("refs/heads/").to_owned()).filter(|name| name != old)
    }

    fn one_commit(&self, arguments: &[&str]) -> Option<CommitId> {
        CommitId::parse(self.output(arguments)?.trim())
    }
}
