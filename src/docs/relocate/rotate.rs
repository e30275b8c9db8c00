//! `docs rotate`: a log's oldest or closed entries to `archive/` beside it.

use std::path::Path;

use super::layout::{Layout, Piece};
use super::plan::Plan;
use super::redirect;
use crate::docs::entries::{self, End, Entry, State};
use crate::markdown_file::MarkdownFile;

use crate::error::{Error, Result};
use crate::prose;
use crate::settings::Context;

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
    let entries = entries::entries(&source);
    let first_entry = entries.first().map_or(source.text.len(), |entry| entry.bytes.start);
    let mut opening_links =
        source.outline.links.iter().filter(|link| link.bytes.start < first_entry).filter_map(|link| link.local());
    let is_linked = opening_links.any(|local| local.anchor.is_none() && source.resolve(&local.path) == archive.path);
    // A log that was rotated down to one entry shows no run of them.
    if entries.is_empty() && !is_linked {
        return Err(Error::new(format!(
            "{} has no entries: no run of dated or numbered headings or list items",
            source.name
        ))
        .hint(format!("move a section instead: `handoff docs move {}#ANCHOR DEST`", prose::shell_word(&source.name))));
    }
    let (old, oldest_end) = choose(context, &source, &entries, selection)?;
    let Some(first_old) = old.first() else {
        return Plan::nothing(&source, format!("no entry of {} is due for the archive", source.name));
    };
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
        stub_at: first_entry,
        header: format!("# Archive{title}\n\nArchived from {}.\n", redirect::link_to(&archive.path, &source.path, "")),
        // The archive runs in the log's own direction.
        insert_at: match oldest_end {
            Some(End::Bottom) => first_like(&archive, first_old).unwrap_or(archive.text.len()),
            _ => archive.text.len(),
        },
    };
    let lines = old.iter().map(|entry| source.outline.span(entry.bytes.clone()).line_count()).sum();
    let what = format!("{} of {} entries ({})", old.len(), entries.len(), prose::count(lines, "line"));
    Plan::of(context, &layout, format!("{what} from {} to {}", source.name, archive.name))
}

/// The entries that go, in the order of the file, and the end that is oldest.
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
    let mut old: Vec<_> =
        newest_first.into_iter().skip(keep).filter(|entry| entry.state != Some(State::Open)).collect();
    if end.is_none() && keep > 0 && !old.is_empty() {
        return Err(Error::new(format!("cannot tell which end of {} is the oldest", log.name))
            .hint("say so with `--oldest top` or `--oldest bottom`"));
    }
    old.sort_by_key(|entry| entry.bytes.start);
    Ok((old, end))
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
