//! **What:** a link to a file or an anchor that is not there, or the path of a doc that has moved.
//! URLs are not checked, nor links that leave the project.
//!
//! **Why:** the reader searches, or reads the whole file for want of the section.
//!
//! **Example:** `[setup](guide.md#3-setup)`, after that section became "4. Setup".

use std::collections::BTreeMap;
use std::path::Path;

use super::{Fault, Page, Rule, Site};
use crate::docs::role::Role;
use crate::docs::site::mentions;
use crate::docs::tree;
use crate::markdown::{Link, LinkKind};
use crate::markdown_file::Label;
use crate::{paths, prose};

pub const RULE: Rule = Rule { name: "dead-link", finds_stale_state: false, check };

/// A guess at what the search for a missing file costs.
const SEARCH_TOKENS: usize = 500;
/// Finding the heading that was meant takes a pass over the target's outline, so it is tried only
/// for a page's first few links, and in outlines of a bounded size.
const SUGGESTIONS: usize = 20;
const SEARCHED_SECTIONS: usize = 500;

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    // A dated record may outlive the files that it links to, but a link within it was wrong from the start.
    let is_record = page.place.date().is_some()
        && !page.role_is_declared
        && !page.place.is_retired()
        && !page.place.is_unmaintained();
    if page.role == Role::Archive && !is_record {
        return Vec::new();
    }
    let is_checked = |link: &&Link| {
        !matches!(link.kind, LinkKind::Reference { .. })
            && (page.role != Role::Archive || link.destination.starts_with('#'))
    };
    let mut faults = BTreeMap::<&str, (Fault, usize)>::new();
    for link in page.source.outline.links.iter().filter(is_checked) {
        if let Some((_, repeats)) = faults.get_mut(link.destination.as_str()) {
            *repeats += 1;
        } else if let Some(fault) = check_link(site, page, link, faults.len() < SUGGESTIONS) {
            faults.insert(&link.destination, (fault, 0));
        }
    }
    let counted = |(mut fault, repeats): (Fault, usize)| {
        if repeats > 0 {
            fault.message += &format!(" It is linked {} here.", prose::count(repeats + 1, "time"));
        }
        fault
    };
    let moved = (page.role != Role::Archive && page.place.date().is_none()).then(|| moved_paths(site, page));
    faults.into_values().map(counted).chain(moved.flatten()).collect()
}

fn check_link(site: &Site, page: &Page, link: &Link, suggests: bool) -> Option<Fault> {
    let local = link.local().filter(|_| !link.destination.contains(['{', '$', '<', '*', '…']))?;
    let path = paths::of_link(&site.root, &page.source.path, &local.path);
    let line = page.source.outline.line_at(link.bytes.start);
    if let Some(target) = site.page_at(&path) {
        let is_line = |anchor: &str| {
            anchor.strip_prefix('L').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
        };
        let anchor = local.anchor.filter(|anchor| !target.has_anchor(anchor) && anchor != "top" && !is_line(anchor))?;

        let fix = (suggests && target.source.outline.sections.len() <= SEARCHED_SECTIONS)
            .then(|| suggest(site, target, &anchor))
            .flatten();
        let fix = fix.unwrap_or_else(|| format!("Choose an anchor from `handoff docs outline {}`", target.argument()));
        let message = format!("{} has no anchor {}.", target.source.name, prose::code(&format!("#{anchor}")));
        return Some(Fault {
            line,
            message,
            fix,
            tokens: if page.role == Role::Archive { SEARCH_TOKENS } else { target.tokens() },
        });
    }
    // In a tree of Markdown alone, the code and the images live elsewhere. A path with no extension may be a site's route.
    let can_tell =
        tree::is_markdown(&path) || (path.extension().is_some() && site.has_other_files && page.place.date().is_none());
    if !can_tell || !path.starts_with(&site.root) || local.path.starts_with(['/', '~']) || path.exists() {
        return None;
    }
    let fix = match site.only_page_named(path.file_name()?) {
        Some(found) => format!("Link to {} instead.", paths::relative(page.folder(), &found.source.path)),
        None => "Mend the link, or remove it.".into(),
    };
    Some(Fault { line, message: format!("There is no file {}.", prose::code(&local.path)), fix, tokens: SEARCH_TOKENS })
}

/// A path in a code span may be of another project, or yet to be made. It is dead only if the file
/// is in an archive below that place. Such files go in batches, so a page gets one finding for all.
fn moved_paths(site: &Site, page: &Page) -> Option<Fault> {
    let text = &page.source.text;
    let moved = mentions::markdown_paths(text).filter(|at| text[..at.start].ends_with('`')).filter_map(|at| {
        let path = &text[at.clone()];
        let found = site
            .only_page_named(Path::new(path).file_name()?)
            .filter(|found| found.place.is_retired() && path.contains('/'))?;
        let expected = paths::normal(&site.root.join(path));
        (found.source.path.starts_with(expected.parent()?) && !expected.exists()).then_some((at.start, path, found))
    });
    let moved: Vec<_> = moved.collect();
    let &(offset, path, found) = moved.first()?;
    let others = if moved.len() > 1 {
        format!(", like {} here", prose::count(moved.len() - 1, "other path"))
    } else {
        String::new()
    };
    Some(Fault {
        line: page.source.outline.line_at(offset),
        message: format!("{} has moved to an archive{others}.", prose::code(path)),
        fix: format!("Write {} instead.", paths::relative(&site.root, &found.source.path)),
        tokens: SEARCH_TOKENS * moved.len(),
    })
}

fn suggest(site: &Site, target: &Page, anchor: &str) -> Option<String> {
    let outline = &target.source.outline;
    // Sections are renumbered more often than renamed.
    let unnumbered = anchor.trim_start_matches(|character: char| character.is_ascii_digit() || character == '-');
    let section = outline.find(anchor).or_else(|_| outline.find(unnumbered)).ok().or_else(|| {
        let alike = |section: &&_| strsim::normalized_levenshtein(anchor, outline.anchor(section)) > 0.7;
        outline.sections.iter().find(alike)
    })?;
    let label = Label::of(section, target.addresses(), &site.redactor);
    (!label.redacted).then(|| format!("Link to #{} instead.", outline.anchor(section)))
}

#[cfg(test)]
mod tests {
    use super::super::testing::assert_finds;
    use super::RULE;

    #[test]
    fn dead_files_and_anchors_get_their_likely_targets() {
        let links = "[a](guide.md) [b](docs/guide.md#3-setup) [c](docs/guide.md#4-setup) [d](https://x.test/a.md) `[e](e.md)`\n";
        let files = [("a.md", links), ("archive/a.md", links), ("docs/guide.md", "## 4. Setup\n")];
        assert_finds(&RULE, &files, &["Link to docs/guide.md instead", "Link to #4-setup instead"]);
    }

    #[test]
    fn code_is_missed_only_in_a_tree_that_has_code() {
        assert_finds(&RULE, &[("a.md", "[a](src/gone.rs)\n")], &[]);
        assert_finds(&RULE, &[("a.md", "[a](src/gone.rs)\n"), ("src/main.rs", "")], &["no file `src/gone.rs`"]);
    }

    #[test]
    fn a_named_file_may_have_been_archived() {
        let files = [("a.md", "See `plans/x.md`, then write `plans/y.md`.\n"), ("plans/archive/x.md", "")];
        assert_finds(&RULE, &files, &["Write plans/archive/x.md instead"]);
    }
}
