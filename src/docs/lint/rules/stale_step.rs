//! **What:** a thread whose next step is to work on an entry that is closed, or names a file that git shows to have
//! been deleted since. An entry that the step only cites does not count.
//!
//! **Why:** it is the first thing that a session does, and it has been done or dropped.
//!
//! **Example:** "Next: finish BL-221", where the backlog's BL-221 says "Status: Closed".

use std::collections::BTreeSet;

use super::{Fault, Fix, Page, Rule, Site};
use crate::docs::role::Role;
use crate::docs::site::mentions;
use crate::document::Heading;
use crate::files::paths;
use crate::foreign::{Foreign, mention};
use crate::markdown::{Outline, State};
use crate::text::cues::{Cue, Cues};
use crate::text::languages::WordList;
use crate::text::prose;
use crate::text::words::joined_by;

pub const RULE: Rule = Rule { name: "stale-step", finds_stale_state: true, check };

static FILLERS: WordList = WordList::named("before a task");

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    let foreign = (page.role == Role::Thread).then(|| Foreign::read(&page.source.text));
    let Some(step) = foreign.as_ref().and_then(Foreign::step) else { return Vec::new() };
    let Some(message) = closed_entries(site, page, &step.first).or_else(|| deleted_files(site, page, &step.first))
    else {
        return Vec::new();
    };
    vec![Fault {
        line: page.parts().iter().find(|part| part.meaning == Heading::NextAction).map_or(1, |part| part.line),
        message,
        fix: Fix::by_writing("Say what is next now (", page, "), or archive it if the work is over."),
        tokens: page.tokens(),
    }]
}

fn closed_entries(site: &Site, page: &Page, step: &str) -> Option<String> {
    let describe = |name: &str, home: &Page, line: usize| format!("{name} ({}:{line})", home.source.name);
    let named = mention::ids(step).filter(|(at, _)| is_task(&step[..*at])).filter_map(|(_, id)| {
        let tickets = site.tickets(page, id);
        let first = tickets.first().filter(|_| tickets.iter().all(|ticket| ticket.state == Some(State::Closed)))?;
        Some(describe(id, &site.pages[first.home], first.line))
    });
    let links = Outline::of(step).links;
    let linked = links.iter().filter(|link| is_task(&step[..link.bytes.start])).filter_map(|link| {
        let local = link.local()?;
        let home = site.page_at(&paths::of_link(&site.root, &page.source.path, &local.path))?;
        let entry = home.source.outline.find(&local.anchor?).ok()?;
        let name = entry.id().map_or_else(|| site.quote(&entry.title), str::to_owned);
        let is_closed = State::of(&home.source.text, &home.source.outline, entry) == Some(State::Closed);
        is_closed.then(|| describe(&name, home, *entry.own.lines.start()))
    });
    let closed: BTreeSet<_> = named.chain(linked).collect();
    (!closed.is_empty())
        .then(|| format!("The next step points at work that is closed: {}.", Vec::from_iter(closed).join(", ")))
}

/// Whether what follows `lead` is the thing to work on: it opens the step, or a verb of doing leads to it.
fn is_task(lead: &str) -> bool {
    let words = joined_by(lead, "-").rev();
    let mut words = words.filter(|word| word.contains(char::is_alphabetic) && !word.contains(char::is_numeric));
    words.find(|word| !FILLERS.has(word)).is_none_or(|word| Cues::of(word).is(Cue::TakingUp))
}

fn deleted_files(site: &Site, page: &Page, step: &str) -> Option<String> {
    let named = mentions::paths_in(step).flat_map(|path| [site.root.join(path), page.folder().join(path)]);
    let gone = named.map(|path| paths::normal(&path)).filter(|path| path.starts_with(&site.root) && !path.exists());
    let was_there = |path: &String| site.history().is_some_and(|history| !history.changes_after(page, path).is_empty());
    let deleted: BTreeSet<_> = gone.map(|path| paths::relative(&site.root, &path)).filter(was_there).collect();
    let names: Vec<_> = deleted.iter().map(|path| prose::code(path)).collect();
    (!names.is_empty())
        .then(|| format!("The next step names what has since been deleted or moved: {}.", names.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::super::testing::assert_finds;
    use super::RULE;

    #[test]
    fn a_closed_entry_counts_as_the_task_and_not_as_a_precedent() {
        let backlog = "## BL-101: Keys\n**Status:** **Closed**\n## BL-102: Locks\nStatus: open\n";
        for (step, expected) in [
            ("Merge, then close `BL-102` and `BL-101`.", &["closed: BL-101 (backlog.md:1)."][..]),
            ("Finish [the keys](backlog.md#bl-101-keys).", &["closed: BL-101"]),
            ("Fix BL-102 as in BL-101.", &[]),
        ] {
            let state = format!("# Status\n## Next action\n{step}\n");
            assert_finds(&RULE, &[("backlog.md", backlog), ("STATUS.md", &state)], expected);
        }
    }
}
