//! **What:** a file that holds, for `docs.mixed_lines` or more, something of another kind: closed entries among live
//! ones, a log inside canon, or measurements beside the decisions drawn from them.
//!
//! **Why:** the two are read at different times, and whoever wants one pays for both.
//!
//! **Example:** a backlog of 240 entries, 190 of them closed. `handoff docs rotate --closed` archives those.

use std::ops::Range;

use super::{Fault, Fix, Page, Rule, Site};
use crate::docs::entries;
use crate::docs::role::Role;
use crate::document::Heading;
use crate::markdown::{Section, State};
use crate::text::dates::date_in;
use crate::text::languages::WordList;
use crate::text::prose;

pub const RULE: Rule = Rule { name: "mixed-file", finds_stale_state: false, check };

static LOG_TITLES: WordList = WordList::named("log titles");
static MEASUREMENTS: WordList = WordList::named("measurements");

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    // Whoever resumes from a good entry block does not meet what lies below it.
    let is_shielded = || {
        site.entry_block(page).is_some_and(|block| {
            block.parts.contains(&Heading::NextAction) && block.span.line_count() <= site.settings.entry_lines
        })
    };
    if page.role == Role::Archive || (page.role == Role::Thread && is_shielded()) {
        return Vec::new();
    }
    let found = closed_among_live(site, page)
        .or_else(|| log_in_canon(site, page))
        .or_else(|| changelog_before_canon(site, page));
    found.or_else(|| measurements_beside_decisions(site, page)).into_iter().collect()
}

fn closed_among_live(site: &Site, page: &Page) -> Option<Fault> {
    let entries = entries::entries(&page.source);
    let (closed, live): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.state == Some(State::Closed));
    let lines: usize = closed.iter().map(|entry| page.source.outline.span(entry.bytes.clone()).line_count()).sum();
    let has_live = live.iter().any(|entry| entry.state == Some(State::Open) || page.role != Role::Reference);
    (closed.len() >= 2 && has_live && lines >= site.settings.mixed_lines && 3 * lines >= page.lines()).then(|| Fault {
        line: page.source.outline.line_at(closed[0].bytes.start),
        message: format!(
            "{} of {} entries are closed, and fill {} of {} around the live ones.",
            closed.len(),
            entries.len(),
            prose::grouped(lines as u64),
            prose::count(page.lines(), "line")
        ),
        fix: Fix::by_command(
            "Archive them, with links mended: ",
            format!("handoff docs rotate {} --closed", page.argument()),
            "",
        ),
        tokens: closed.iter().map(|entry| page.tokens_in(entry.bytes.clone())).sum(),
    })
}

fn log_in_canon(site: &Site, page: &Page) -> Option<Fault> {
    const ENTRIES: usize = 5;
    if page.role == Role::Log {
        return None;
    }
    let outline = &page.source.outline;
    // For each section, and last for the file: the count, the size and the extent of the dated entries right inside it.
    let mut dated = vec![(0, 0, None::<Range<usize>>); outline.sections.len() + 1];
    let headed = outline.sections.iter().filter(|section| date_in(&section.title).is_some());
    let headed = headed.map(|section| (section.parent, section.whole.bytes.clone()));
    let items = entries::dated_items(&page.source).into_iter();
    let listed = items.map(|item| (outline.section_at(item.bytes.start).map(|section| section.index), item.bytes));
    for (parent, bytes) in headed.chain(listed) {
        let (count, size, extent) = &mut dated[parent.unwrap_or(outline.sections.len())];
        (*count, *size) = (*count + 1, *size + bytes.len());
        *extent =
            Some(extent.take().map_or(bytes.clone(), |seen| seen.start.min(bytes.start)..seen.end.max(bytes.end)));
    }
    let (parent, &(count, size, ref extent)) =
        dated.iter().enumerate().max_by_key(|(_, (count, size, _))| (*count >= ENTRIES, *size))?;
    let lines = page.lines() * size / page.source.text.len().max(1);
    // What is always loaded has less room.
    let most = site.settings.mixed_lines / if page.is_always_loaded() { 4 } else { 1 };
    if count < ENTRIES || lines < most || 5 * lines < page.lines() {
        return None;
    }
    let own_section = outline.sections.get(parent).filter(|section| section.level > 1);
    let (first, last) = outline.span(extent.clone()?).lines.into_inner();
    let by_lines =
        || format!("Cut at line {first}: move the dated entries, down to line {last}, to a log of their own.").into();
    let fix = own_section.map_or_else(by_lines, |log| cut(site, page, log));
    Some(Fault {
        line: own_section.map_or(first, |log| *log.own.lines.start()),
        message: format!(
            "A log of {count} dated entries takes {}% of a file that says what holds now.",
            100 * lines / page.lines().max(1)
        ),
        fix,
        tokens: page.tokens() * lines / page.lines().max(1),
    })
}

/// At the end of a file a revision history is in nobody's way. Its lines may be paragraphs, so its tokens count.
fn changelog_before_canon(site: &Site, page: &Page) -> Option<Fault> {
    const TOKENS_A_LINE: usize = 15;
    let is_in_the_way = |section: &&Section| {
        let title = section.title.to_lowercase();
        let name = title.split(['(', ':']).next().unwrap_or_default().trim_end();
        let bytes = &section.whole.bytes;
        let after = page.source.text.len() - bytes.end;
        LOG_TITLES.phrases().any(|log| name.ends_with(log))
            && after > bytes.start.max(bytes.len() / 4)
            && page.tokens_in(bytes.clone()) >= site.settings.mixed_lines * TOKENS_A_LINE
    };
    let log = page.source.outline.sections.iter().find(is_in_the_way).filter(|_| page.role != Role::Log)?;
    Some(Fault {
        line: *log.own.lines.start(),
        message: "A reader must pass this revision history to reach most of what holds now.".into(),
        fix: cut(site, page, log),
        tokens: page.tokens_in(log.whole.bytes.clone()),
    })
}

fn measurements_beside_decisions(site: &Site, page: &Page) -> Option<Fault> {
    let sections = &page.source.outline.sections;
    let is_measured = |section: &&Section| {
        let title = section.title.to_lowercase();
        let is_figures =
            |line: &&str| line.starts_with('|') && line.bytes().filter(u8::is_ascii_digit).count() * 8 >= line.len();
        section.level > 1
            && MEASUREMENTS.is_in(&title)
            && 4 * section.whole.of(&page.source.text).lines().filter(is_figures).count() >= section.whole.line_count()
    };
    let mut measured: Vec<_> = sections.iter().filter(is_measured).collect();
    measured.dedup_by(|inner, outer| outer.whole.bytes.contains(&inner.own.bytes.start));
    let lines: usize = measured.iter().map(|section| section.whole.line_count()).sum();
    let largest = measured
        .iter()
        .max_by_key(|section| section.whole.bytes.len())
        .filter(|_| lines >= site.settings.mixed_lines)?;
    let decisions = sections.iter().find(|section| Heading::by_meaning(&section.title) == Some(Heading::Decisions))?;
    Some(Fault {
        line: *largest.own.lines.start(),
        message: format!(
            "{} of measurements share a file with {}.",
            prose::count(lines, "line"),
            site.quote(&decisions.title)
        ),
        fix: cut(site, page, largest),
        tokens: measured.iter().map(|section| page.tokens_in(section.whole.bytes.clone())).sum(),
    })
}

fn cut(site: &Site, page: &Page, section: &Section) -> Fix {
    Fix::by_moving(&format!("Cut at {}: ", site.quote(&section.title)), site, page, section)
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_finds, numbered, prose};
    use super::RULE;

    #[test]
    fn closed_entries_among_live_ones() {
        let closed = numbered(5, &format!("## T-{{}}: Fixed-size cache\n**Status:** Closed\n{}", prose(30)));
        assert_finds(
            &RULE,
            &[("work.md", &format!("{closed}## T-9: Locks\nStatus: open\n"))],
            &["5 of 6 entries are closed"],
        );
        assert_finds(&RULE, &[("work.md", &closed)], &[]);
    }

    #[test]
    fn a_log_inside_canon() {
        let log = numbered(9, &format!("### 2026-01-0{{}}\n{}", prose(15)));
        let text = format!("# Design\n## Layers\n{}## Diary\n{log}", prose(150));
        assert_finds(&RULE, &[("design.md", &text)], &["handoff docs move design.md#diary"]);
        let flat = format!("# Design\n## Layers\n{}{}", prose(400), log.replace("###", "##"));
        assert_finds(&RULE, &[("design.md", &flat)], &["Cut at line 403: move the dated entries, down to line 546"]);
    }

    #[test]
    fn a_revision_history_counts_only_before_the_canon() {
        let history =
            |lines| format!("## 0.2 Amendment changelog (traceability)\n{}\n", prose(lines).replace('\n', " "));
        let (long, short, canon) = (history(250), history(60), format!("## Layers\n{}", prose(2000)));
        let files = [
            ("a.md", &*format!("{long}{canon}")),
            ("b.md", &format!("{canon}{long}")),
            ("c.md", &format!("{short}{canon}")),
        ];
        assert_finds(&RULE, &files, &["a.md:1: A reader must pass"]);
    }

    #[test]
    fn measurements_beside_decisions() {
        let results = format!("# Cache\n## Results\n| n | ms |\n|-|-|\n{}", numbered(120, "| {} | 12.5 |\n"));
        assert_finds(
            &RULE,
            &[("a.md", &format!("{results}## Decisions\nUse LRU.\n")), ("b.md", &results)],
            &["move a.md#results"],
        );
    }
}
