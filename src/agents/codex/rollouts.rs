//! Where rollouts lie, and how they refer to each other.
//!
//! A file is called `rollout-<time>-<thread id>.jsonl`. A rewind starts another for the same thread,
//! with `_<rollout id>` added, and an old one may be compressed to `.jsonl.zst`.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use jiff::civil::Date;

use crate::agents::reading::folders::{self, named_entries};
use crate::agents::reading::{Json, JsonLines, lines};
use crate::error::{Error, Result};

const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
/// The first line embeds the system prompt, and can embed tool definitions.
const HEADER_SIZES: [u64; 3] = [32 << 10, 4 << 20, 64 << 20];
const MAX_HISTORY: usize = 200;

/// A rollout's first line.
#[derive(Default)]
pub struct Header {
    pub id: String,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub commit: Option<String>,
    pub headless: bool,
    pub is_subagent: bool,
    /// Lines with a lower ordinal are a subagent's copy of its parent's history.
    pub own_from: u64,
    /// The rollout that this one continues, and how many of its bytes count.
    base: Option<(String, u64)>,
}

impl Header {
    pub fn of_file(path: &Path) -> Option<Self> {
        let has_line =
            |head: &Vec<u8>, size| head.trim_ascii_start().contains(&b'\n') || (head.len() as u64) < size / 2;
        let whole_line = |size| lines::first_bytes(path, size).ok().filter(|head| has_line(head, size));
        HEADER_SIZES.into_iter().find_map(whole_line).and_then(|head| Self::in_head(&head))
    }

    pub fn in_head(head: &[u8]) -> Option<Self> {
        lines::first_record(head.trim_ascii_start(), Self::of)
    }

    fn of(json: Json<'_>) -> Option<Self> {
        // In the first generation, lines had no envelope.
        let is_bare = !json.get("type").exists() && !json.get("instructions").raw().is_empty();
        let meta = if is_bare {
            json
        } else {
            Some(json.get("payload")).filter(|_| json.get("type").tag() == "session_meta")?
        };
        let (git, base, source) = (meta.get("git"), meta.get("history_base"), meta.get("source"));
        Some(Self {
            id: meta.get("id").string()?,
            cwd: meta.get("cwd").string(),
            branch: git.get("branch").string(),
            commit: git.get("commit_hash").string(),
            headless: source.tag() == "exec" || meta.get("originator").tag() == "codex_exec",
            is_subagent: source.get("subagent").exists() || meta.get("thread_source").tag() == "subagent",
            own_from: meta.get("subagent_history_start_ordinal").number().unwrap_or(0),
            base: base.get("thread_id").string().zip(base.get("end_byte_offset").number()),
        })
    }
}

/// A file, by its name. Of one thread's files, the greatest is the current one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Rollout {
    pub thread: String,
    /// These ids grow with time. A thread's first file has none.
    rewind: Option<String>,
    is_plain: bool,
    pub path: PathBuf,
}

impl Rollout {
    pub fn named(name: &str, path: PathBuf) -> Option<Self> {
        let stem = name.strip_prefix("rollout-")?.trim_end_matches(".zst").strip_suffix(".jsonl")?;
        let ids = stem.get("2026-01-31T12-00-00-".len()..)?;
        let (thread, rewind) =
            ids.split_once('_').map_or((ids, None), |(thread, rewind)| (thread, Some(rewind.into())));
        Some(Self { thread: thread.into(), rewind, is_plain: name.ends_with(".jsonl"), path })
    }
}

/// The rollouts in `folder`, and in the folders of years, months and days up to `depth` below it.
fn collect(folder: &Path, depth: usize, found: &mut Vec<Rollout>) {
    for (name, path) in named_entries(folder) {
        if depth > 0 && name.bytes().all(|byte| byte.is_ascii_digit()) {
            collect(&path, depth - 1, found);
        } else {
            found.extend(Rollout::named(&name, path));
        }
    }
}

pub fn collect_all(home: &Path, found: &mut Vec<Rollout>) {
    FOLDERS.iter().for_each(|folder| collect(&home.join(folder), 3, found));
}

/// The `count` rollouts that were begun last.
pub fn latest(home: &Path, count: usize) -> Vec<Rollout> {
    latest_first(home).take(count).collect()
}

/// The rollouts that may continue the one at `path`, if that still lies in the folder of its day in `home`.
pub fn since(home: &Path, path: &Path) -> Option<Vec<Rollout>> {
    let (tree, name) = (home.join(FOLDERS[0]), folders::name(path));
    let day: Date = name.strip_prefix("rollout-")?.get(.."2026-01-31".len())?.parse().ok()?;
    let folder_of = |day: Date| tree.join(day.strftime("%Y/%m/%d").to_string());
    // The dates are local, and the clock may have gone back.
    let first = folder_of(day.yesterday().ok()?);
    let is_in_place = path.parent() == Some(&folder_of(day)) && path.is_file();
    is_in_place.then(|| latest_first(home).take_while(|rollout| rollout.path > first).collect())
}

/// Names hold the time, so a folder is opened only when its turn comes.
fn latest_first(home: &Path) -> impl Iterator<Item = Rollout> {
    let mut unvisited = vec![(String::new(), home.join(FOLDERS[0]))];
    std::iter::from_fn(move || {
        loop {
            let (name, path) = unvisited.pop()?;
            if name.bytes().all(|byte| byte.is_ascii_digit()) {
                unvisited.extend(named_entries(&path));
            } else if let Some(rollout) = Rollout::named(&name, path) {
                return Some(rollout);
            }
        }
    })
}

/// The rollouts that one may refer to. They are listed only when one is needed.
pub struct Relatives {
    path: PathBuf,
    home: Option<PathBuf>,
    rollouts: OnceCell<Vec<Rollout>>,
}

impl Relatives {
    /// Those beside `path`, in the tree that holds it, and in the client's `home`.
    pub fn of(path: &Path, home: Option<PathBuf>) -> Self {
        Self { path: path.into(), home, rollouts: OnceCell::new() }
    }

    fn greatest(&self, wanted: impl Fn(&Rollout) -> bool) -> Option<&Path> {
        let rollouts = self.rollouts.get_or_init(|| {
            let mut found = Vec::new();
            let tree = self.path.ancestors().find(|folder| FOLDERS.iter().any(|name| folder.ends_with(name)));
            let own_home = tree.and_then(Path::parent);
            let homes = own_home.into_iter().chain(self.home.as_deref().filter(|home| Some(*home) != own_home));
            homes.for_each(|home| collect_all(home, &mut found));
            self.path.parent().inspect(|folder| collect(folder, 0, &mut found));
            found
        });
        rollouts.iter().filter(|rollout| wanted(rollout)).max().map(|rollout| &*rollout.path)
    }

    pub fn thread(&self, id: &str) -> Option<&Path> {
        self.greatest(|rollout| rollout.thread == id)
    }

    /// The earlier rollouts that `header`'s continues, newest first, each cut where it was left.
    pub fn history(&self, header: &Header) -> impl Iterator<Item = Result<JsonLines>> {
        let mut base = header.base.clone();
        let mut seen = Vec::new();
        std::iter::from_fn(move || {
            let (id, length) = base.take().filter(|(id, _)| !seen.contains(id) && seen.len() < MAX_HISTORY)?;
            let Some(path) = self.greatest(|rollout| *rollout.rewind.as_ref().unwrap_or(&rollout.thread) == id) else {
                return Some(Err(Error::new(format!("the rollout {id} is gone"))));
            };
            seen.push(id);
            base = Header::of_file(path).and_then(|header| header.base);
            Some(JsonLines::open(path).map(|lines| lines.up_to(length)))
        })
    }
}
