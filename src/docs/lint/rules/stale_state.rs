//! **What:** a thread whose entry block has not changed while `docs.stale_changes` commits changed the files that it
//! names; or a project's state file that `docs.stale_commits` commits have passed. Commits of Markdown alone do not count.
//!
//! **Why:** an agent believes it, and redoes or undoes finished work.
//!
//! **Example:** `STATUS.md` says "next: write `src/cache.rs`", which has had nine commits since.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Fault, Fix, Page, Rule, Site};
use crate::docs::role::Role;
use crate::docs::site::mentions;
use crate::docs::tree;
use crate::files::paths;
use crate::text::prose;

pub const RULE: Rule = Rule { name: "stale-state", finds_stale_state: true, check };

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    let Some(history) = (page.role == Role::Thread).then(|| site.history()).flatten() else {
        return Vec::new();
    };
    let state = site.state(page);
    let linked = page.source.outline.links.iter().filter(|link| state.bytes.contains(&link.bytes.start));
    let linked = linked.filter_map(|link| Some(paths::of_link(&site.root, &page.source.path, &link.local()?.path)));
    let named = mentions::paths_in(state.of(&page.source.text)).map(|path| paths::normal(&site.root.join(path)));
    let paths: BTreeSet<_> = linked.chain(named).map(|path| paths::relative(&site.root, &path)).collect();
    let mut changed: Vec<_> = paths.iter().map(|path| (path, history.changes_after(page, path))).collect();
    changed.retain(|(path, commits)| !commits.is_empty() && !tree::is_markdown(Path::new(path)));
    let changes = changed.iter().flat_map(|(_, commits)| commits).collect::<BTreeSet<_>>().len();
    let commits = history.commits_after(page);
    let speaks_for_project = page.place.is_state_file() || page.place.in_status_folder() || page.place.is_handoff();
    let message = match changed.iter().max_by_key(|(_, commits)| commits.len()) {
        Some((path, _)) if changes >= site.settings.stale_changes => format!(
            "Since this state was written, {} changed files that it names, such as {}.",
            prose::count(changes, "commit"),
            prose::code(path)
        ),
        _ if speaks_for_project && commits >= site.settings.stale_commits => {
            format!("Since this state was written, at least {} changed the code.", prose::count(commits, "commit"))
        }
        _ => return Vec::new(),
    };
    let fix = Fix::by_writing("Refresh it (", page, "), or archive it if the work is over.");
    vec![Fault { line: *state.lines.start(), message, fix, tokens: page.tokens_in(state.bytes) }]
}
