//! **What:** a thread, or a tracker with open entries, that no hub, README or always-loaded file leads to, by a link,
//! its path or its folder's. A tree with none of those is not judged.
//!
//! **Why:** a new session cannot resume work that it does not hear of.
//!
//! **Example:** `docs/threads/cache.md` was started last week, and `docs/INDEX.md` does not list it.

use super::{Fault, Page, Rule, Site};
use crate::agents::project_files;
use crate::docs::entries;
use crate::docs::role::Role;
use crate::files::paths;
use crate::markdown::State;

pub const RULE: Rule = Rule { name: "unreached-thread", finds_stale_state: false, check };

/// A session that misses a thread does not read it, so its length says little about the loss.
const MOST_TOKENS: usize = 2000;

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    let has_open_entries = || entries::entries(&page.source).iter().any(|entry| entry.state == Some(State::Open));
    let is_live = page.role == Role::Thread || (page.role == Role::Log && has_open_entries());
    if !is_live || site.is_reached(page) {
        return Vec::new();
    }
    let names = &[&["INDEX.md", "index.md", "README.md"], project_files::MAIN_INSTRUCTIONS, &["MEMORY.md"]].concat();
    let above = page
        .folder()
        .ancestors()
        .flat_map(|folder| names.iter().filter_map(move |name| site.page_at(&folder.join(name))));
    let Some(hub) = above.chain(&site.pages).find(|hub| hub.role == Role::Hub || hub.is_always_loaded()) else {
        return Vec::new();
    };
    vec![Fault {
        line: 1,
        message: "No hub or instruction file leads to this live work.".into(),
        fix: format!(
            "Link to {} from {}, or archive it if the work is over.",
            paths::relative(hub.folder(), &page.source.path),
            hub.source.name
        )
        .into(),
        tokens: page.tokens().min(MOST_TOKENS),
    }]
}

#[cfg(test)]
mod tests {
    use super::super::testing::assert_finds;
    use super::RULE;

    #[test]
    fn a_link_a_path_or_a_folder_reaches_a_thread() {
        let tree = |hub| [("AGENTS.md", hub), ("threads/a.md", "See [b](b.md).\n"), ("threads/b.md", "# B\n")];
        for hub in
            ["[a](threads/a.md)\n", "Read threads/a.md first.\n", "Work is in `threads/`.\n", "See threads/ first.\n"]
        {
            assert_finds(&RULE, &tree(hub), &[]);
        }
        assert_finds(&RULE, &tree("[b](threads/b.md)\n"), &["Link to threads/a.md from AGENTS.md"]);
    }

    #[test]
    fn the_manual_of_a_tool_is_no_live_work() {
        let files = [
            ("AGENTS.md", "Be brief.\n"),
            ("docs/todos.md", "# Todo tool\n## Arguments\n"),
            ("docs/tools/status.md", "# Status\n"),
        ];
        assert_finds(&RULE, &files, &[]);
    }
}
