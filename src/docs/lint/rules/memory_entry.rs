//! **What:** an entry of a memory index that runs over one line, or over `docs.memory_entry` characters besides its link.
//!
//! **Why:** the index is loaded into every session and cut at a fixed size, so long entries push others out.
//!
//! **Example:** `- [Deploys](deploys.md): staging first` is enough; the steps belong in `deploys.md`.

use std::ops::Range;

use super::{Fault, Page, Rule, Site};
use crate::docs::role::Role;
use crate::text::prose;

pub const RULE: Rule = Rule { name: "memory-entry", finds_stale_state: false, check };

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    let outline = &page.source.outline;
    let fault = |item: &Range<usize>| {
        let text = page.source.text[item.clone()].trim_end();
        let link = outline.links.get(outline.links.partition_point(|link| link.bytes.start < item.start));
        let link = link.filter(|link| item.contains(&link.bytes.start));
        let characters = text.chars().count().saturating_sub(link.map_or(0, |link| link.destination.chars().count()));
        let size = match text.lines().count() {
            1 if characters <= site.settings.memory_entry => return None,
            1 => prose::count(characters, "character"),
            lines => prose::count(lines, "line"),
        };
        let home = link.map_or("a file of its own", |link| &link.destination);
        Some(Fault {
            line: outline.line_at(item.start),
            message: format!("This index entry takes {size} in every {}: {}", page.sessions(), site.quote(text)),
            fix: format!("Keep one short line and a link; move the rest to {home}.").into(),
            tokens: page.tokens_in(item.clone()),
        })
    };
    outline.items.iter().filter(|_| page.role == Role::MemoryIndex).filter_map(fault).collect()
}

#[cfg(test)]
mod tests {
    use super::super::testing::assert_finds;
    use super::RULE;

    #[test]
    fn an_entry_is_one_short_line() {
        let index = format!("- [A](a.md): short\n- [B](b.md): one\n  and two\n- [C](c.md): {}\n", "long ".repeat(50));
        assert_finds(
            &RULE,
            &[("memory/MEMORY.md", &index), ("list.md", &index)],
            &["move the rest to c.md", "takes 2 lines"],
        );
    }
}
