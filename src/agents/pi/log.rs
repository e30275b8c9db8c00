//! A session's file: its header, and the live branch of its tree of entries.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::record::{self, Entry, Note, Parent};
use crate::agents::reading::{JsonLines, Step, Tape, folders, kinds, lines, steps};
use crate::agents::stepwise::{Extent, Reading, if_newer};
use crate::agents::{Agent, Located, Scope};
use crate::error::Result;

const HEADER_BYTES: u64 = 8 << 10;
const NEWEST_VERSION: u32 = 3;

#[derive(Default)]
pub struct Header {
    pub id: String,
    cwd: Option<PathBuf>,
    version: Option<u32>,
    /// Oh My Pi keeps a line for the title before the header, even while there is none.
    pub title_line: Option<String>,
}

impl Header {
    fn of(path: &Path) -> Option<Self> {
        Self::parse(&lines::first_bytes(path, HEADER_BYTES).ok()?)
    }

    pub fn parse(head: &[u8]) -> Option<Self> {
        let (mut tape, mut title_line) = (Tape::default(), None);
        for line in head.split(|&byte| byte == b'\n').take(2) {
            let json = tape.parse(line)?;
            match json.get("type").tag() {
                "title" => title_line = Some(json.get("title").text()),
                "session" => {
                    let (id, cwd) = (json.get("id").string()?, Some(json.get("cwd").string()?.into()));
                    return Some(Self { id, cwd, version: json.get("version").number(), title_line });
                }
                _ => return None,
            }
        }
        None
    }
}

/// The sessions in `project` that are in `scope`. One without a header counts if `is_exact`, which says that the
/// project's name is that of the scope's folder.
pub fn sessions_in(agent: &'static Agent, project: &Path, scope: Scope<'_>, is_exact: bool) -> Vec<Located> {
    let locate = |(name, path): (String, PathBuf)| {
        let (_time, id) = name.strip_suffix(".jsonl")?.split_once('_')?;
        let in_scope = match scope {
            Scope::Under(_) => Header::of(&path).map_or(is_exact, |header| scope.holds(id, || header.cwd)),
            Scope::Id(_) => scope.allows_id(id),
        };
        in_scope.then(|| Located::in_file(agent, id, &path))?
    };
    folders::named_entries(project).filter_map(locate).collect()
}

pub fn reading(path: &Path, extent: Extent<'_>) -> Result<Reading> {
    let entries = || extent.of_lines(path, Entry::parse, |entry| &entry.steps);
    let (entries, skipped_records) = match extent {
        Extent::Whole(_) => entries().map(|(all, skipped)| (live_branch(all), skipped))?,
        Extent::Start => entries()?,
        Extent::End => (live_branch(last_entries(path)?), 0),
    };
    let Header { cwd, version, title_line, .. } = Header::of(path).unwrap_or_default();
    let mut reading = Reading {
        cwd,
        skipped_records,
        title: title_line.filter(|title| !title.is_empty()),
        unknown_version: if_newer(version, NEWEST_VERSION),
        ..Reading::default()
    };
    let mut calls_of_jobs = HashMap::new();
    for entry in entries {
        reading.steps.extend(entry.steps);
        match entry.note.map(|note| *note) {
            Some(Note::Title(title)) => reading.title = Some(title),
            Some(Note::PlanMode(is_on)) => reading.plan_mode = is_on,
            Some(Note::JobStarted { job, call }) => drop(calls_of_jobs.insert(job, call)),
            Some(Note::JobsEnded(jobs)) => reading.end_jobs(jobs, &mut calls_of_jobs),
            None => {}
        }
    }
    Ok(reading)
}

pub fn unknown_kinds(path: &Path) -> Result<Vec<String>> {
    kinds::unknown_in(path, record::kind, record::KINDS)
}

fn last_entries(path: &Path) -> Result<Vec<Entry>> {
    // Going back, an entry that is not the awaited parent lies on a branch that was left.
    let mut awaited: Option<String> = None;
    steps::last_records(&JsonLines::open(path)?, Entry::parse, |entry| {
        if awaited.is_some() && awaited != entry.id {
            return false;
        }
        awaited = if let Parent::Entry(parent) = &entry.parent { Some(parent.clone()) } else { None };
        entry.steps.iter().any(Step::settles_size)
    })
}

/// The entries on the way from the root to the last one. Where a parent is lost, the file's order stands in.
fn live_branch(mut entries: Vec<Entry>) -> Vec<Entry> {
    let places: HashMap<_, _> =
        entries.iter_mut().enumerate().filter_map(|(place, entry)| Some((entry.id.take()?, place))).collect();
    let mut branch = Vec::new();
    while let Some(entry) = entries.pop() {
        match &entry.parent {
            Parent::Root => entries.clear(),
            Parent::Entry(parent) => entries.truncate(places.get(parent).map_or(usize::MAX, |place| place + 1)),
            Parent::Unrecorded => {}
        }
        branch.push(entry);
    }
    branch.reverse();
    branch
}
