//! `docs rotate`: a log's oldest or closed entries to `archive/` beside it.

use std::collections::BTreeMap;
use std::path::Path;

use super::layout::{Layout, Piece};
use super::plan::Plan;
use super::redirect;
use crate::docs::entries::{self, End, Entry};
use crate::error::{Error, Result};
use crate::markdown::file::MarkdownFile;
use crate::markdown::{Section, State};
use crate::settings::Context;
use crate::sorting;
use crate::text::prose;

/// Which entries go. One whose status is open never does.
#[derive(Debug, Clone, Copy)]
pub enum Selection {
    /// All but the newest `keep`, or else but the newest that fit in half of `docs.log_lines`.
    Oldest {
        keep: Option<usize>,
        end: Option<End>,
    },
    Closed,
}

pub fn rotate(context: &Context, log: &Path, selection: Selection) -> Result<Plan> {
    let source = MarkdownFile::open_to_edit(context, log)?;
    let file_name = source.path.file_name().unwrap_or_default();
    let archive = MarkdownFile::open_or_start(context, &source.folder().join("archive").join(file_name))?;
    if archive.path == source.path {
        return Err(Error::new(format!("the archive of {} is a link to that file", source.name)));
    }
    let entries = entries_of(&source, selection);
    let first_entry = entries.first().map_or(source.text.len(), |entry| entry.bytes.start);
    let mut opening_links =
        source.outline.links.iter().filter(|link| link.bytes.start < first_entry).filter_map(|link| link.local());
    let is_linked = opening_links.any(|local| local.anchor.is_none() && source.resolve(&local.path) == archive.path);
    // A log that was rotated down to one entry shows no run of them.
    if entries.is_empty() && !is_linked {
        return Err(Error::new(format!(
            "{} has no entries: no run of dated or numbered headings, or of dated items or paragraphs",
            source.name
        ))
        .hint("`--closed` archives the ticked items of a checklist")
        .hint(format!("move a section instead: `handoff docs move {}#ANCHOR DEST`", prose::shell_word(&source.name))));
    }
    let (due, oldest_end) = choose(context, &source, &entries, selection)?;
    let (live, old): (Vec<_>, Vec<_>) = due.into_iter().partition(|entry| may_be_live(&source, entry));
    let boxed: Vec<_> = old.iter().copied().filter(|entry| entry.has_open_box(&source)).collect();
    let notices = [
        notice(&source, "Kept for an unticked box, or a status that is not closed", &live),
        notice(&source, "Archived as closed, with an unticked box", &boxed),
    ];
    let with_notices = |mut plan: Plan| {
        plan.notices.extend(notices.into_iter().flatten());
        plan
    };
    if old.is_empty() {
        return Plan::nothing(&source, format!("no entry of {} is due for the archive", source.name)).map(with_notices);
    }
    let (insert_at, headings) = place(&source, &archive, &old, oldest_end);
    let title = source.outline.sections.first().filter(|first| first.level == 1 && first.own.bytes.start < first_entry);
    let title = title.and_then(|title| title.own.of(&source.text).lines().next());
    let title = title.map_or(String::new(), |line| format!(": {}", line.trim_start_matches(['#', ' '])));
    let layout = Layout {
        source: &source,
        destination: &archive,
        moved: old.iter().map(|entry| entry.bytes.clone()).collect(),
        stub: if is_linked {
            Vec::new()
        } else {
            vec![Piece::Gap, Piece::Pointer { lead: "Archived entries are in", target: None }]
        },
        stub_at: groups(&source, first_entry, old[0].level).first().map_or(first_entry, |group| group.own.bytes.start),
        header: format!("# Archive{title}\n\nArchived from {}.\n", redirect::link_to(&archive.path, &source.path, "")),
        insert_at,
        headings,
    };
    let lines = old.iter().map(|entry| source.outline.span(entry.bytes.clone()).line_count()).sum();
    let what = format!("{} of {} entries ({})", old.len(), entries.len(), prose::count(lines, "line"));
    Plan::of(context, &layout, format!("{what} from {} to {}", source.name, archive.name)).map(with_notices)
}

/// The items of a checklist are entries for `--closed`, unless they are details of dated or tracked sections.
fn entries_of(log: &MarkdownFile, selection: Selection) -> Vec<Entry> {
    let entries = entries::entries(log);
    let is_item = |entry: &Entry| {
        let next = log.outline.items.partition_point(|item| item.start < entry.bytes.start);
        log.outline.items.get(next).is_some_and(|item| log.text[entry.bytes.start..item.start].trim_start().is_empty())
    };
    let is_tracked = |entry: &Entry| (entry.date.is_some() || entry.state.is_some()) && !is_item(entry);
    if !matches!(selection, Selection::Closed) || entries.iter().any(is_tracked) {
        return entries;
    }
    Some(entries::list_items(log)).filter(|items| !items.is_empty()).unwrap_or(entries)
}

/// A tracker may use any word for a status, so there only one that is known to be closed lets an entry go.
fn may_be_live(log: &MarkdownFile, entry: &Entry) -> bool {
    let has_status = || entry.date.is_none() && State::status(&log.text[entry.bytes.clone()]).is_some();
    entry.state.map_or_else(|| has_status() || entry.has_open_box(log), |state| state == State::Open)
}

fn notice(log: &MarkdownFile, what: &str, entries: &[&Entry]) -> Option<String> {
    const NAMED: usize = 8;
    let lines = entries.iter().take(NAMED).map(|entry| log.outline.line_at(entry.bytes.start).to_string());
    let lines = lines.collect::<Vec<_>>().join(", ");
    let more = if entries.len() > NAMED { format!(" and {} more", entries.len() - NAMED) } else { String::new() };
    (!entries.is_empty()).then(|| format!("{what}: what stood at {}:{lines}{more}.", log.name))
}

/// The entries that are due, in the order of the file, and the end that is oldest.
fn choose<'a>(
    context: &Context,
    log: &MarkdownFile,
    entries: &'a [Entry],
    selection: Selection,
) -> Result<(Vec<&'a Entry>, Option<End>)> {
    let Selection::Oldest { keep, end } = selection else {
        return Ok((
            entries.iter().filter(|entry| entry.state == Some(State::Closed)).collect(),
            entries::oldest_end(entries),
        ));
    };
    let end = end.or_else(|| entries::oldest_end(entries));
    let mut newest_first: Vec<_> = entries.iter().collect();
    if end != Some(End::Bottom) {
        newest_first.reverse();
    }
    let mut lines = 0;
    let fits = |entry: &&&Entry| {
        lines += log.text[entry.bytes.clone()].trim_end().lines().count() + usize::from(entry.level.is_some());
        lines <= context.settings.docs.log_lines / 2
    };
    let keep = keep.unwrap_or_else(|| newest_first.iter().take_while(fits).count().max(1));
    let mut old: Vec<_> = newest_first.into_iter().skip(keep).collect();
    if end.is_none() && keep > 0 && !old.iter().all(|entry| may_be_live(log, entry)) {
        return Err(Error::new(format!("cannot tell which end of {} is the oldest", log.name))
            .hint("say so with `--oldest top` or `--oldest bottom`"));
    }
    sorting::by_key(&mut old, |entry| entry.bytes.start);
    Ok((old, end))
}

/// Where the entries go in the archive, which runs in the log's own direction, and the copies of the headings that they stood under.
fn place(
    log: &MarkdownFile,
    archive: &MarkdownFile,
    old: &[&Entry],
    oldest_end: Option<End>,
) -> (usize, BTreeMap<usize, String>) {
    let written = |groups: Vec<&Section>| -> Vec<_> {
        groups.iter().map(|group| format!("{} {}\n\n", "#".repeat(group.level.into()), group.title)).collect()
    };
    let wanted: Vec<_> = old.iter().map(|entry| written(groups(log, entry.bytes.start, entry.level))).collect();
    let level = old[0].level;
    let (insert_at, mut standing) = match first_like(archive, old[0]).filter(|_| oldest_end == Some(End::Bottom)) {
        None => (archive.text.len(), written(groups(archive, archive.text.len(), level))),
        Some(first) => {
            let above = groups(archive, first, level);
            let before_them = above.first().map_or(first, |outermost| outermost.own.bytes.start);
            let above = written(above);
            if wanted.iter().all(|groups| *groups == above) { (first, above) } else { (before_them, Vec::new()) }
        }
    };
    let mut headings = BTreeMap::new();
    for (entry, groups) in old.iter().zip(wanted) {
        let shared = groups.iter().zip(&standing).take_while(|(a, b)| a == b).count();
        headings.extend((shared < groups.len()).then(|| (entry.bytes.start, groups[shared..].concat())));
        standing = groups;
    }
    (insert_at, headings)
}

/// The sections that hold an entry of this `level` at `offset`, outermost first, without the file's title.
fn groups(file: &MarkdownFile, offset: usize, level: Option<u8>) -> Vec<&Section> {
    let around = file.outline.section_at(offset).into_iter().flat_map(|section| file.outline.lineage(section));
    let is_group = |section: &&Section| {
        level.is_none_or(|level| section.level < level) && (section.index > 0 || section.level > 1)
    };
    let mut groups: Vec<_> = around.filter(is_group).collect();
    groups.reverse();
    groups
}

/// Where the archive's first entry of the same shape starts.
fn first_like(archive: &MarkdownFile, entry: &Entry) -> Option<usize> {
    let Some(level) = entry.level else {
        return entries::dated_items(archive).first().map(|item| item.bytes.start);
    };
    let mut sections = archive.outline.sections.iter().filter(|section| section.level == level);
    sections
        .find(|section| section.index > 0 || !section.title.starts_with("Archive"))
        .map(|section| section.own.bytes.start)
}
