//! **What:** a hub, an always-loaded file or the stub of an archived one that calls a file current, when that file is
//! superseded or archived.
//!
//! **Why:** it sends every session that opens it to old state.
//!
//! **Example:** `AGENTS.md` says "the current handoff is `handoffs/2026-07-31.md`", and there have been two since.

use std::collections::BTreeMap;

use super::{Fault, Page, Rule, Site};
use crate::docs::role::{self, Role};
use crate::docs::site::mentions;

pub const RULE: Rule = Rule { name: "stale-pointer", finds_stale_state: true, check };

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    if !page.is_signpost() && !page.is_forwarding_stub() {
        return Vec::new();
    }
    let mut faults = BTreeMap::new();
    for (target, at) in &page.mentions {
        let target = &site.pages[*target];
        let is_over =
            || (target.place.is_handoff() && target.place.date().is_some()) || role::says_it_is_over(&target.source);
        let is_past = target.superseded_by.is_some() || (target.role == Role::Archive && is_over());
        if !is_past || target.place.is_readme() || !mentions::is_called_current(&page.source, at) {
            continue;
        }
        let fix = match successor(site, target) {
            Some(newest) => format!("Point to {} instead.", newest.source.name).into(),
            None => "Point to the file that took its place, or to their folder.".into(),
        };
        faults.entry(target.index).or_insert_with(|| Fault {
            line: page.source.outline.line_at(at.start),
            message: format!("This calls {} current, but that file has been superseded.", target.source.name),
            fix,
            tokens: target.tokens(),
        });
    }
    faults.into_values().collect()
}

/// The last of the files that claim to supersede `old`, or else the one live handoff beside it.
fn successor<'a>(site: &'a Site, old: &'a Page) -> Option<&'a Page> {
    let claimants = std::iter::successors(Some(old), |old| old.superseded_by.map(|index| &site.pages[index]));
    let last = claimants.take(site.pages.len()).skip(1).last();
    last.filter(|page| page.role != Role::Archive).or_else(|| {
        let is_beside = |page: &&Page| page.role == Role::Thread && page.folder() == old.folder();
        let mut live = site.pages.iter().filter(|_| old.place.is_handoff()).filter(is_beside);
        live.next().filter(|_| live.next().is_none())
    })
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_finds, prose};
    use super::RULE;

    #[test]
    fn only_the_newest_handoff_may_be_called_current() {
        let tree =
            |rule| [("AGENTS.md", rule), ("handoffs/2026-01-05.md", "# A\n"), ("handoffs/2026-01-09.md", "# B\n")];
        assert_finds(&RULE, &tree("The current handoff is\n`handoffs/2026-01-05.md`.\n"), &["AGENTS.md:2"]);
        assert_finds(&RULE, &tree("Current: `handoffs/2026-01-09.md`, after `handoffs/2026-01-05.md`.\n"), &[]);
    }

    #[test]
    fn a_stub_must_send_its_readers_to_live_state() {
        let stub = |name| format!("# A\n\n> Archived.\n>\n> Live state: [{name}]({name})\n");
        let tree = |stub| {
            [("handoffs/2026-01-01.md", stub), ("handoffs/2026-01-05.md", "# B\n"), ("handoffs/2026-01-09.md", "# C\n")]
        };
        let (stale, fresh) = (stub("2026-01-05.md"), stub("2026-01-09.md"));
        assert_finds(&RULE, &tree(&stale), &["Point to handoffs/2026-01-09.md instead"]);
        assert_finds(&RULE, &tree(&fresh), &[]);
        let record = stale.clone() + &prose(40);
        assert_finds(&RULE, &tree(&record), &[]);
    }

    #[test]
    fn the_stubs_of_a_folder_are_one_finding() {
        let stub = |label| format!("# A\n\n> Archived.\n>\n> - **{label}:** [B](2026-01-05.md)\n");
        let files = [
            ("handoffs/2026-01-01.md", &*stub("Live state")),
            ("handoffs/2026-01-02.md", &stub("Superseded by / live state")),
            ("handoffs/2026-01-03.md", &stub("Superseded by")),
            ("handoffs/2026-01-05.md", "# B\n"),
            ("handoffs/2026-01-09.md", "# C\n"),
        ];
        assert_finds(&RULE, &files, &["serves 1 other place in this folder: 2026-01-02.md:5. |"]);
    }

    #[test]
    fn open_handoffs_that_are_listed_together_run_in_parallel() {
        let (billing, search) = ("handoffs/2026-01-05-billing.md", "handoffs/2026-01-09-search.md");
        let tree = |list| [("AGENTS.md", list), (billing, "# A\nStatus: Open\n"), (search, "# B\nStatus: Open\n")];
        let (one, both) = (format!("- Current: {billing}\n"), format!("- Current: {billing}\n- Current: {search}\n"));
        assert_finds(&RULE, &tree(&both), &[]);
        assert_finds(&RULE, &tree(&one), &["AGENTS.md:1"]);
    }
}
