//! How far each thread is behind the code, from three calls of git for a whole tree.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::{Page, Site};
use crate::docs::role::Role;
use crate::docs::tree;
use crate::files::paths;
use crate::git::Git;

/// How far back lint looks.
const DEPTH: usize = 2000;

pub struct History {
    /// For each path, the commits that changed it. A commit is known by how many are newer.
    commits_of: HashMap<String, Vec<usize>>,
    /// The commits that changed more than Markdown.
    code_commits: Vec<usize>,
    /// For each thread that has no uncommitted changes, the commit that last changed its entry block.
    refreshed: HashMap<usize, usize>,
}

impl History {
    pub fn of(site: &Site) -> Option<Self> {
        let git = Git::open(&site.context.env, &site.root)?;
        let commits = git.commits_since(None, DEPTH);
        let uncommitted = git.status()?.uncommitted;
        let mut history = Self { commits_of: HashMap::new(), code_commits: Vec::new(), refreshed: HashMap::new() };
        for (age, commit) in commits.iter().enumerate() {
            commit.paths.iter().for_each(|path| history.commits_of.entry(path.clone()).or_default().push(age));
            history
                .code_commits
                .extend(commit.paths.iter().any(|path| !tree::is_markdown(Path::new(path))).then_some(age));
        }
        let mut threads = HashMap::new();
        for page in site.pages.iter().filter(|page| page.role == Role::Thread && page.is_asked_for) {
            let path = paths::relative(&site.root, &page.source.path);
            if !uncommitted.contains_key(&path) && !path.starts_with("../") {
                // Being at the top, the state's last line hardly shifts from commit to commit.
                threads.insert(path, (page.index, *site.state(page).lines.end()));
            }
        }
        if threads.is_empty() {
            return Some(history);
        }
        let ages: HashMap<_, _> = commits.iter().enumerate().map(|(age, commit)| (commit.id.as_str(), age)).collect();
        let mut arguments =
            vec!["log", "--format=/%H", "--unified=0", "--no-renames", "--relative", "--no-prefix", "--"];
        arguments.extend(threads.keys().map(String::as_str));
        let (mut age, mut thread) = (0, None);
        for line in git.output(&arguments)?.lines() {
            if let Some(id) = line.strip_prefix('/') {
                age = ages.get(id).copied().unwrap_or(DEPTH);
            } else if let Some(path) = line.strip_prefix("+++ ") {
                thread = threads.get(path.trim_end_matches('\t'));
            } else if let (Some(first), Some(&(page, end))) = (first_changed_line(line), thread)
                && first <= end
            {
                history.refreshed.entry(page).or_insert(age);
            }
        }
        Some(history)
    }

    /// How many commits changed code after the entry block of `page` last changed.
    pub fn commits_after(&self, page: &Page) -> usize {
        self.refreshed.get(&page.index).map_or(0, |&age| self.code_commits.partition_point(|&commit| commit < age))
    }

    /// Those of them that changed `path`, which is from the root.
    pub fn changes_after(&self, page: &Page, path: &str) -> BTreeSet<usize> {
        let age = self.refreshed.get(&page.index).copied().unwrap_or(0);
        self.commits_of.get(path).into_iter().flatten().copied().take_while(|&commit| commit < age).collect()
    }
}

/// `7` of `@@ -5,2 +7,3 @@`.
fn first_changed_line(line: &str) -> Option<usize> {
    let (_, new) = line.strip_prefix("@@ -")?.split_once(" +")?;
    new.split([',', ' ']).next()?.parse().ok()
}
