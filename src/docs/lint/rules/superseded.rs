//! **What:** a file that another says it supersedes, and that does not say so itself.
//!
//! **Why:** a session that opens it, from a search or an old link, takes its next steps for today's.
//!
//! **Example:** Friday's handoff opens with "Supersedes `monday.md`", and Monday's still opens with "Where we are".

use super::{Fault, Page, Rule, Site};
use crate::docs::role;
use crate::files::paths;

pub const RULE: Rule = Rule { name: "superseded", finds_stale_state: true, check };

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    let is_marked = || page.place.is_retired() || page.role_is_declared || role::says_it_is_over(&page.source);
    let Some(newer) = page.superseded_by.filter(|_| !is_marked()).map(|index| &site.pages[index]) else {
        return Vec::new();
    };
    let link = paths::relative(page.folder(), &newer.source.path);
    vec![Fault {
        line: 1,
        message: format!("{} supersedes this file, which still reads as current.", newer.source.name),
        fix: format!("Open it with \"> Superseded by {link}\", or move it to archive/.").into(),
        tokens: page.tokens(),
    }]
}

#[cfg(test)]
mod tests {
    use super::super::testing::assert_finds;
    use super::RULE;

    #[test]
    fn a_banner_settles_it() {
        let new = ("new.md", "# New\n\n> Supersedes [the old one](old.md). See [more](other.md).\n");
        assert_finds(&RULE, &[new, ("old.md", "# Old\n"), ("other.md", "# Other\n")], &["old.md:1: new.md supersedes"]);
        assert_finds(&RULE, &[new, ("old.md", "# Old\n\n> **Superseded** by new.md\n")], &[]);
    }
}
