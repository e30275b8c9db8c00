//! **What:** a link to a file or an anchor that is not there, or the path of a doc that has moved. An `@` import
//! counts as a link, and so does `FILE#ANCHOR` in a next step.
//! URLs are not checked, nor links that leave the project, nor archives.
//!
//! **Why:** the reader searches, or reads the whole file for want of the section.
//!
//! **Example:** `[setup](guide.md#3-setup)`, after that section became "4. Setup".

use std::collections::HashSet;
use std::path::Path;

use super::{Fault, Page, Rule, Site};
use crate::agents;
use crate::docs::entries;
use crate::docs::role::Role;
use crate::docs::site::mentions;
use crate::docs::tree;
use crate::files::paths;
use crate::foreign::{Foreign, mention};
use crate::markdown::file::{Label, MarkdownFile};
use crate::markdown::{Link, LinkKind, Miss, Outline, State};
use crate::text::prose;

pub const RULE: Rule = Rule { name: "dead-link", finds_stale_state: false, check };

/// A guess at what the search for a missing file costs.
const SEARCH_TOKENS: usize = 500;
/// Finding the heading that was meant takes a pass over the target's outline, so it is tried only
/// for a page's first dead anchors, and in outlines of a bounded size.
const SEARCHED_ANCHORS: usize = 12;
const SEARCHED_SECTIONS: usize = 500;

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    if page.role == Role::Archive {
        return Vec::new();
    }
    let mut faults = Vec::new();
    let mut seen = HashSet::new();
    let is_checked = |link: &&Link| {
        !matches!(link.kind, LinkKind::Reference { .. }) && !link.destination.contains(['{', '$', '<', '*', '…'])
    };
    for link in page.source.outline.links.iter().filter(is_checked).filter(|link| seen.insert(&link.destination)) {
        let Some(local) = link.local() else { continue };
        let path = paths::of_link(&site.root, &page.source.path, &local.path);
        let line = page.source.outline.line_at(link.bytes.start);
        let Some(target) = site.page_at(&path) else {
            faults.extend(missing_file(site, page, &local.path, &path, line));
            continue;
        };
        if let Some(anchor) = local.anchor.filter(|anchor| !target.has_anchor(anchor) && !is_built_in(anchor)) {
            faults.push(missing_anchor(site, target, &anchor, line, faults.len()));
        }
    }
    match page.role {
        Role::Instructions => faults.extend(missing_imports(site, page)),
        Role::Thread => faults.extend(missing_in_step(site, page)),
        _ => {}
    }
    faults.extend(page.place.date().is_none().then(|| moved_paths(site, page)).flatten());
    faults
}

/// `earlier` is how many faults the page has so far.
fn missing_anchor(site: &Site, target: &Page, anchor: &str, line: usize, earlier: usize) -> Fault {
    let meant = (earlier < SEARCHED_ANCHORS).then(|| suggest(site, target, anchor)).flatten();
    Fault {
        line,
        message: format!("{} has no anchor {}.", target.source.name, prose::code(&format!("#{anchor}"))),
        fix: meant.unwrap_or_else(|| format!("`handoff docs outline {}` lists the anchors.", target.argument())).into(),
        tokens: target.tokens(),
    }
}

/// A `.local.md` file is each person's own, and need not exist.
fn missing_imports(site: &Site, page: &Page) -> Vec<Fault> {
    let source = &page.source;
    let fault = |(at, name): (usize, String)| {
        let is_due = name.ends_with(".md") && !name.ends_with(".local.md") && !site.root.join(&name).exists();
        let fault =
            is_due.then(|| missing_file(site, page, &name, &source.resolve(&name), source.outline.line_at(at)))??;
        Some(Fault {
            message: format!("The import {} loads nothing: there is no such file.", prose::code(&format!("@{name}"))),
            ..fault
        })
    };
    agents::import_names(&source.text, &source.outline).into_iter().filter_map(fault).collect()
}

/// A step is followed with `docs read`, so all that it takes counts as an anchor.
fn missing_in_step(site: &Site, page: &Page) -> Vec<Fault> {
    let text = &page.source.text;
    let foreign = text.contains(".md#").then(|| Foreign::read(text));
    let Some(step) = foreign.as_ref().and_then(Foreign::step) else { return Vec::new() };
    let links = Outline::of(&step.first).links;
    let fault = |(earlier, file): (usize, mention::NamedFile)| {
        let anchor = file.anchor.filter(|anchor| !is_built_in(anchor))?;
        let target =
            [page.folder(), &site.root].iter().find_map(|from| site.page_at(&paths::normal(&from.join(file.path))))?;
        let MarkdownFile { text: its_text, outline, .. } = &target.source;
        let is_gone = matches!(outline.find(anchor), Err(Miss::Unknown(_))) && outline.row(its_text, anchor).is_none();
        let at = (is_gone && !target.has_anchor(anchor)).then(|| text.find(&format!("{}#{anchor}", file.path)))??;
        Some(missing_anchor(site, target, anchor, page.source.outline.line_at(at), earlier))
    };
    let named = mention::files(&step.first).filter(|file| !links.iter().any(|link| link.bytes.contains(&file.offset)));
    named.enumerate().filter_map(fault).collect()
}

/// `#top` and `#L12` need no heading.
fn is_built_in(anchor: &str) -> bool {
    anchor == "top"
        || anchor.strip_prefix('L').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

fn missing_file(site: &Site, page: &Page, written: &str, path: &Path, line: usize) -> Option<Fault> {
    // In a tree of Markdown alone, the code and the images live elsewhere. A path with no extension may be a site's route.
    let can_tell =
        tree::is_markdown(path) || (path.extension().is_some() && site.has_other_files && page.place.date().is_none());
    if !can_tell || !path.starts_with(&site.root) || written.starts_with(['/', '~']) || path.exists() {
        return None;
    }
    let fix = match site
        .only_page_named(path.file_name()?)
        .filter(|found| found.index != page.index && !found.place.is_readme())
    {
        Some(found) => format!(
            "If it means {}, the one file of that name, link to that.",
            paths::relative(page.folder(), &found.source.path)
        )
        .into(),
        None => "Mend the link, or remove it.".into(),
    };
    Some(Fault { line, message: format!("There is no file {}.", prose::code(written)), fix, tokens: SEARCH_TOKENS })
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
    let mut moved: Vec<_> = moved.collect();
    if !moved.is_empty() {
        // A closed entry, or a past one of a log, tells where the file was then.
        let is_past =
            |state: Option<State>| state == Some(State::Closed) || (page.role == Role::Log && state.is_none());
        let past: Vec<_> = entries::entries(&page.source).into_iter().filter(|entry| is_past(entry.state)).collect();
        moved.retain(|(at, ..)| !past.iter().any(|entry| entry.bytes.contains(at)));
    }
    let &(offset, path, found) = moved.first()?;
    let others = if moved.len() > 1 {
        format!(", like {} here", prose::count(moved.len() - 1, "other path"))
    } else {
        String::new()
    };
    Some(Fault {
        line: page.source.outline.line_at(offset),
        message: format!("{} has moved to an archive{others}.", prose::code(path)),
        fix: format!("Write {} instead.", paths::relative(&site.root, &found.source.path)).into(),
        tokens: SEARCH_TOKENS * moved.len(),
    })
}

fn suggest(site: &Site, target: &Page, anchor: &str) -> Option<String> {
    let outline = Some(&target.source.outline).filter(|outline| outline.sections.len() <= SEARCHED_SECTIONS)?;
    // Sections are renumbered more often than renamed.
    let unnumbered = anchor.trim_start_matches(|character: char| character.is_ascii_digit() || character == '-');
    let same = outline.find(anchor).or_else(|_| outline.find(unnumbered)).ok();
    let section = same.or_else(|| {
        let likeness = |section| (strsim::normalized_levenshtein(anchor, outline.anchor(section)), section);
        let alike = outline.sections.iter().map(likeness).filter(|(likeness, _)| *likeness > 0.7);
        alike.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, section)| section)
    })?;
    let found = outline.anchor(section);
    let is_redacted = Label::of(section, target.addresses(), &site.redactor).redacted;
    (!is_redacted).then(|| match same {
        Some(_) => format!("Link to #{found} instead."),
        None => format!("The nearest is #{found}, which may be another section."),
    })
}

#[cfg(test)]
mod tests {
    use super::super::testing::assert_finds;
    use super::RULE;

    #[test]
    fn dead_files_and_anchors_get_their_likely_targets() {
        let links = "[a](guide.md) [b](docs/guide.md#3-setup) [c](docs/guide.md#4-setup) [d](https://x.test/a.md) `[e](e.md)`\n";
        let files = [("a.md", links), ("archive/a.md", links), ("docs/guide.md", "## 4. Setup\n")];
        assert_finds(&RULE, &files, &["If it means docs/guide.md", "Link to #4-setup instead"]);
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

    #[test]
    fn each_anchor_is_found_at_its_line_and_a_guess_says_so() {
        let files =
            [("a.md", "[a](b.md#setup)\n[b](b.md#stream-options)\n"), ("b.md", "## Setup steps\n## Steam options\n")];
        assert_finds(
            &RULE,
            &files,
            &[
                "a.md:1: b.md has no anchor `#setup`. | Link to #setup-steps",
                "a.md:2: b.md has no anchor `#stream-options`. | The nearest is #steam-options",
            ],
        );
    }

    #[test]
    fn neither_the_file_itself_nor_any_readme_is_offered() {
        assert_finds(&RULE, &[("a.md", "[b](b/README.md)\n"), ("c/README.md", "")], &["Mend the link"]);
        assert_finds(&RULE, &[("sub/AGENTS.md", "[up](../AGENTS.md)\n")], &["Mend the link"]);
    }

    #[test]
    fn records_of_the_past_are_left_alone() {
        let tracker = "## T-1: a\nStatus: closed\n\nSee `plans/x.md`.\n## T-2: b\nStatus: open\n";
        let files = [("a.md", tracker), ("plans/archive/x.md", ""), ("reports/2026-01-02-audit.md", "[a](#gone)\n")];
        assert_finds(&RULE, &files, &[]);
    }

    #[test]
    fn an_import_counts_as_a_link() {
        let text = "@a.md @gone.md\n`@b.md` <!-- @c.md --> @~/d.md @e.local.md @types/node\n";
        assert_finds(&RULE, &[("CLAUDE.md", text), ("a.md", "")], &["CLAUDE.md:1: The import `@gone.md`"]);
    }

    #[test]
    fn an_address_in_a_next_step_counts_as_a_link() {
        let state = "# Status\n## Next action\nDo `plan.md#1`, then `plan.md#9-rollout`.\n";
        let files = [("STATUS.md", state), ("plan.md", "## 1. Keys\n")];
        assert_finds(&RULE, &files, &["STATUS.md:3: plan.md has no anchor `#9-rollout`"]);
    }
}
