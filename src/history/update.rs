//! Opens the index, and first brings it in step with the transcripts.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Mutex, mpsc};

use sha2::{Digest as _, Sha256};

use super::digest::Digest;
use super::index::{Index, Origin, Prepared, Row};
use super::{checkouts, kept};
use crate::agents::{self, Located, Scope};
use crate::document::SessionKey;
use crate::error::{OrError, Result};
use crate::pickup::listing;
use crate::platform;
use crate::settings::Context;
use crate::text::prose;

/// Raise its number with any change to a digest, to stemming or to redaction. A new release starts afresh in any case.
const INDEX_FILE: &str = concat!("index-", env!("CARGO_PKG_VERSION"), "-3.sqlite");
/// A build that is stopped loses no more sessions than this.
const SESSIONS_PER_COMMIT: usize = 250;
/// Each holds a session in memory.
const MOST_THREADS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// This project and its worktrees.
    Project,
    All,
}

/// Told how many sessions have been read, and of how many.
pub type Progress<'a> = &'a dyn Fn(usize, usize);

pub struct History<'a> {
    pub context: &'a Context,
    pub reach: Reach,
    pub progress: Progress<'a>,
    /// A session to leave out, and not to read again.
    pub caller: Option<SessionKey>,
    /// Which sessions could not be read, and the like.
    pub notices: Vec<String>,
}

enum Source {
    Transcript(Located),
    Kept(PathBuf),
}

impl<'a> History<'a> {
    pub fn new(context: &'a Context, reach: Reach, progress: Progress<'a>) -> Self {
        Self { context, reach, progress, caller: None, notices: Vec::new() }
    }

    /// Gives `ask` the index and the sessions within reach. An index that fails is rebuilt, once.
    pub(super) fn ask<T>(&mut self, ask: impl Fn(&Index, Vec<Row>) -> rusqlite::Result<T>) -> Result<T> {
        let env = &self.context.env;
        let (folder, held) = (env.cache_folder(), kept::lock(env));
        let path = held.is_some().then(|| folder.join(INDEX_FILE));
        match &path {
            Some(path) if path.exists() => {}
            Some(_) => kept::remove_index(env)?,
            None => {
                self.notices.push(format!("{} is not writable, so every session was read again.", folder.display()))
            }
        }
        let mut attempt = || {
            let mut index = Index::open(path.as_deref())?;
            let rows = self.update(&mut index)?;
            ask(&index, rows)
        };
        if let Ok(answer) = attempt() {
            return Ok(answer);
        }
        kept::remove_index(env)?;
        let answer = attempt().or_error(|| format!("cannot use the index in {}", folder.display()));
        answer.map_err(|error| error.hint("free some disk space, or set XDG_CACHE_HOME to a writable folder"))
    }

    fn update(&mut self, index: &mut Index) -> rusqlite::Result<Vec<Row>> {
        let Context { env, project, settings } = self.context;
        let own: Vec<_> = match self.reach {
            Reach::All => Vec::new(),
            Reach::Project => checkouts::of_project(self.context)
                .iter()
                .flat_map(|it| agents::sessions(env, Scope::Under(it)))
                .collect(),
        };
        // What is to be kept must be read before its client deletes it, in whichever project.
        let is_everything = self.reach == Reach::All || settings.keeps_conversations;
        let (rows, everywhere) = platform::side_by_side(|| index.rows(), || agents::sessions(env, Scope::EVERYWHERE));
        let ids: Vec<_> = everywhere.iter().map(|located| located.id.clone()).collect();
        let listed = if is_everything { everywhere } else { own.clone() };
        let mut rows = rows?;
        let (stale, unread) = self.changes(&rows, listed, is_everything);
        if !stale.is_empty() || !unread.is_empty() {
            index.begin()?;
            stale.into_iter().try_for_each(|number| index.remove(number))?;
            self.read_into(index, unread)?;
            index.commit()?;
            rows = index.rows()?;
        }
        let known: BTreeSet<_> = rows.iter().map(|row| row.summary.id.clone()).chain(ids).collect();
        let known: Vec<_> = known.iter().map(String::as_str).collect();
        rows.iter_mut().for_each(|row| row.summary.short_id = listing::short_id(&row.summary.id, &known).into());
        let own: HashSet<_> = own.iter().map(|located| (located.agent.name, located.id.as_str())).collect();
        rows.retain(|Row { summary, size, .. }| {
            let is_own = || summary.project == project.main_root || own.contains(&(&summary.agent, &summary.id));
            *size > 1 && !self.is_caller(&summary.agent, &summary.id) && (self.reach == Reach::All || is_own())
        });
        Ok(rows)
    }

    /// The rows that no longer hold, and what is to be read. `listed` are newest first.
    fn changes(&self, rows: &[Row], listed: Vec<Located>, is_everything: bool) -> (Vec<i64>, Vec<Source>) {
        let (env, patterns) = (&self.context.env, patterns(self.context));
        let forgotten = kept::forgotten(env);
        let mut unseen: HashMap<_, _> =
            rows.iter().map(|row| ((&*row.summary.agent, row.summary.id.clone()), row)).collect();
        let (mut stale, mut unread, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for located in listed {
            let key = (located.agent.name, located.id.clone());
            let row = unseen.remove(&key);
            let is_current = row.is_some_and(|row| {
                let is_redacted_alike =
                    row.summary.folder != self.context.project.root || row.origin.patterns == patterns;
                row.origin.stamp == stamp(self.context, &located) && is_redacted_alike
            });
            let is_left_out = || {
                self.is_caller(located.agent.name, &located.id)
                    || forgotten.contains(&kept::name(located.agent.name, &located.id))
            };
            if seen.insert(key) && !is_current && !is_left_out() {
                stale.extend(row.map(|row| row.number));
                unread.push(Source::Transcript(located));
            }
        }
        let mut conversations: HashSet<_> = kept::conversations(env).collect();
        for ((agent, id), row) in unseen {
            let is_kept = conversations.remove(&kept::conversation(env, agent, &id));
            let is_gone = || {
                is_everything
                    || row.summary.project == self.context.project.main_root && !row.origin.transcript.exists()
            };
            stale.extend((!is_kept && is_gone()).then_some(row.number));
        }
        if !conversations.is_empty() {
            seen.iter().for_each(|(agent, id)| drop(conversations.take(&kept::conversation(env, agent, id))));
        }
        unread.extend(conversations.into_iter().map(Source::Kept));
        (stale, unread)
    }

    fn read_into(&mut self, index: &mut Index, sources: Vec<Source>) -> rusqlite::Result<()> {
        let (context, total) = (self.context, sources.len());
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(total);
        let queue = Mutex::new(sources.into_iter());
        std::thread::scope(|scope| {
            let (sender, prepared) = mpsc::sync_channel(MOST_THREADS);
            for sender in vec![sender; threads] {
                let next = || queue.lock().ok()?.next();
                scope.spawn(move || {
                    std::iter::from_fn(next).try_for_each(|source| sender.send(prepare(context, source)).ok())
                });
            }
            for (done, session) in (1..).zip(prepared) {
                match session {
                    Ok(session) => index.add(session)?,
                    Err(error) => self.notices.push(format!("Left out: {}", error.cause())),
                }
                if done % SESSIONS_PER_COMMIT == 0 {
                    index.commit().and_then(|()| index.begin())?;
                }
                (self.progress)(done, total);
            }
            Ok(())
        })
    }

    fn is_caller(&self, agent: &str, id: &str) -> bool {
        self.caller.as_ref().is_some_and(|caller| caller.id == id && caller.agent == agent)
    }
}

fn prepare(context: &Context, source: Source) -> Result<Prepared> {
    let (digest, stamp, transcript) = match source {
        Source::Kept(path) => (kept::read(&path)?, String::new(), path),
        Source::Transcript(located) => {
            let digest = Digest::of(context, &located)?;
            context.settings.keeps_conversations.then(|| kept::keep(&context.env, &digest)).transpose()?;
            (digest, stamp(context, &located), located.path)
        }
    };
    Ok(Prepared::of(&digest, Origin { stamp, transcript, patterns: patterns(context) }))
}

fn stamp(context: &Context, located: &Located) -> String {
    format!("{} {}", located.modified.as_nanosecond(), context.settings.keeps_conversations)
}

fn patterns(context: &Context) -> String {
    prose::hex(&Sha256::digest(context.settings.redact_patterns.join("\n"))[..8])
}
