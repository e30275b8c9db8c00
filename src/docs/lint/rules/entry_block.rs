//! **What:** a thread whose entry block is missing, not at the top, over `docs.entry_lines`, or incomplete.
//! It tells its goal, next step, done, remaining, open decisions and files, bar `docs.missing_parts` of them.
//! Free-form notes within `docs.entry_lines` are their own entry block, and need only a next step.
//!
//! **Why:** with a good entry block a thread costs the same to resume at any length. Without one it is read whole.
//!
//! **Example:** a handoff of 520 lines whose "What is next" starts at line 422.

use super::{Fault, Fix, Page, Rule, Site};
use crate::docs::entry_block::PARTS;
use crate::docs::role::Role;
use crate::docs::site::mentions;
use crate::document::Heading;
use crate::foreign::{Foreign, Next};
use crate::text::prose;

pub const RULE: Rule = Rule { name: "entry-block", finds_stale_state: false, check };

/// A note this short is taken in at a glance, whatever its shape.
const GLANCE: usize = 20;

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    if page.role != Role::Thread {
        return Vec::new();
    }
    let most = site.settings.entry_lines;
    let block = site.entry_block(page);
    let has = |part| block.as_ref().is_some_and(|block| block.parts.contains(&part));
    let is_free_form = !page.role_is_declared && PARTS.iter().filter(|(part, _)| has(*part)).count() < 4;
    let is_short_note = is_free_form && page.lines() <= most;
    if is_short_note && (page.lines() <= GLANCE || leads_on_in_prose(page)) {
        return Vec::new();
    }
    let write = |lead| Fix::by_writing(lead, page, "");
    let fault = |line, message, fix, tokens| vec![Fault { line, message, fix, tokens }];
    let next_step = page.parts().iter().find(|part| part.meaning == Heading::NextAction);
    if let Some(next_step) = next_step.filter(|_| !has(Heading::NextAction)) {
        let message =
            format!("The next step is not at the top: it comes at line {} of {}.", next_step.line, page.lines());
        let fix = write("Open the file with its goal, next step and open work: ");
        return fault(next_step.line, message, fix, page.tokens_in(0..next_step.offset));
    }
    let Some(block) = &block else {
        let message = format!("This thread has no entry block, so resuming means reading all {} lines.", page.lines());
        return fault(1, message, write("Open it with its goal, next step and open work: "), page.tokens());
    };
    let (line, lines) = (*block.span.lines.start(), block.span.line_count());
    // Labels in the opening lines do not make all the prose after them a block.
    let last_part = page.parts().iter().take_while(|part| part.offset < block.span.bytes.end).last();
    let ends_in_prose =
        last_part.is_some_and(|part| !page.source.text[part.offset..].starts_with('#') && part.line <= most);
    if lines > most && !ends_in_prose && has(Heading::NextAction) {
        let message = format!("The entry block has {}; the limit is {most}.", prose::count(lines, "line"));
        let fix = "Keep a line for each item, and move the detail to sections below that it links to.".into();
        return fault(line, message, fix, page.tokens_in(block.span.bytes.clone()) * (lines - most) / lines);
    }
    // `write --into` leaves out an empty section, and a thread may have finished nothing and have nothing to decide.
    let titled = page.source.outline.sections.iter().filter_map(|section| Heading::titled(&section.title));
    let is_ours = titled.filter(|heading| matches!(heading, Heading::Goal | Heading::NextAction)).count() >= 2;
    let may_be_empty = |part| is_ours && matches!(part, Heading::Completed | Heading::OpenDecisions);
    let missing: Vec<_> =
        PARTS.iter().filter(|(part, _)| !has(*part) && !may_be_empty(*part)).map(|(_, name)| *name).collect();
    // In a short note, the list of what remains serves as the next step.
    let leads_on = has(Heading::NextAction) || (is_short_note && has(Heading::Unresolved));
    if leads_on && (missing.len() <= site.settings.missing_parts || is_short_note) {
        return Vec::new();
    }
    let message = format!("The entry block lacks: {}.", missing.join(", "));
    fault(line, message, write("Add them, by hand or with "), page.tokens() * missing.len() / PARTS.len())
}

/// Whether a pickup can tell what comes next, or the page hands on to other files.
fn leads_on_in_prose(page: &Page) -> bool {
    Foreign::read(&page.source.text).next != Next::NotStated || mentions::markdown_paths(&page.source.text).count() >= 5
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_finds, prose};
    use super::RULE;

    const OURS: &str =
        "# Cache\n## Goal\ng\n## Next action\nn\n## Completed work\nc\n## Unresolved work\nu\n## Files\nf\n";
    const BY_HAND: &str = "# Cache\n## TL;DR\n**Goal:** g\n- Done: c\n- **Remaining**: u\n\n**Next step:** n\n**Open questions:** none\n**Files:** f\n";

    fn thread(top: &str, bottom: &str) -> String {
        format!("{top}## How the cache fills\n{}{bottom}", prose(850))
    }

    #[test]
    fn a_long_thread_with_a_good_block_is_healthy() {
        assert_finds(&RULE, &[("a.md", &thread(OURS, "")), ("threads/b.md", &thread(BY_HAND, ""))], &[]);
    }

    #[test]
    fn each_fault_has_its_message() {
        for (text, expected) in [
            (thread("# Cache\n", ""), "has no entry block"),
            (thread("# Cache\n", "## What is next\nn\n"), "it comes at line 853 of 854"),
            (thread(&format!("{OURS}{}", prose(100)), ""), "The entry block has 110 lines"),
            (thread(&OURS.replace("Next action", "Open questions"), ""), "lacks: next step."),
            (thread(&OURS.replace("## Files\nf\n", ""), ""), "lacks: files."),
            (OURS.replace("## Unresolved work\nu\n", ""), "lacks: remaining work."),
            (thread(&BY_HAND.replace("- Done: c\n", ""), ""), "lacks: completed work."),
        ] {
            assert_finds(&RULE, &[("threads/cache.md", &text)], &[expected]);
        }
    }

    #[test]
    fn a_short_thread_needs_only_to_lead_on() {
        let short = |ending: &str| format!("# Cache\n{}\n{ending}", prose(40));
        assert_finds(&RULE, &[("HANDOFF.md", &short("<next_action>\nAdd the lock.\n</next_action>\n"))], &[]);
        assert_finds(&RULE, &[("HANDOFF.md", &short(""))], &["has no entry block"]);
    }

    #[test]
    fn a_guide_is_no_thread() {
        let guide = thread("# Codes\n", "## Next steps\nRead on.\n");
        assert_finds(&RULE, &[("http-status.md", &guide), ("reports/2026-01-02-audit.md", &guide)], &[]);
    }
}
