//! **What:** a log over `docs.log_lines`.
//!
//! **Why:** a session wants the last few entries, and often reads them all to get there.
//!
//! **Example:** a `WORKLOG.md` of 3,000 lines. `handoff docs rotate WORKLOG.md` archives the oldest.

use super::{Fault, Fix, Page, Rule, Site};
use crate::docs::entries;
use crate::docs::role::Role;
use crate::markdown::State;
use crate::text::prose;

pub const RULE: Rule = Rule { name: "long-log", finds_stale_state: false, check };

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    let most = site.settings.log_lines;
    // Open entries are not old history. What is closed among them is for `mixed-file` to find.
    let is_tracker = || entries::entries(&page.source).iter().any(|entry| entry.state == Some(State::Open));
    if page.role != Role::Log || page.lines() <= most || is_tracker() {
        return Vec::new();
    }
    vec![Fault {
        line: 1,
        message: format!(
            "This log has {}; the limit is {}.",
            prose::count(page.lines(), "line"),
            prose::grouped(most as u64)
        ),
        fix: Fix::by_command("Archive the oldest entries: ", format!("handoff docs rotate {}", page.argument()), ""),
        tokens: page.tokens_past(most),
    }]
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_finds, numbered, prose};
    use super::RULE;

    #[test]
    fn changelogs_and_archives_may_grow() {
        let log = numbered(28, &format!("## 2026-02-{{}}\n{}", prose(40)));
        let files = [
            ("notes.md", log.as_str()),
            ("CHANGELOG.md", &log),
            ("archive/notes.md", &log),
            ("changelogs/index.md", &log),
        ];
        assert_finds(&RULE, &files, &["notes.md:1: This log has 1,148 lines"]);
    }
}
