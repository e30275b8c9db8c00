//! A session as one row of a list. All but its title comes from its two ends.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

use super::status::State;
use crate::agents::Located;
use crate::document::{Kind, Ref, SessionKey};
use crate::draft::Transcript;
use crate::error::{Error, Result};
use crate::redact::{self, Redactor};
use crate::select::Room;
use crate::session::Zone;
use crate::settings::{Context, Project};
use crate::store::{Store, Written};
use crate::text::prose;

const TITLE_BYTES: usize = 256 << 20;
/// A database holds many sessions, so no file counts for more than this, and none for less than that.
const LARGEST_SHARE: u64 = 32 << 20;
const SESSION_COST: usize = 1 << 20;
const SHORTEST_ID: usize = 8;
const REQUEST_CHARACTERS: usize = 200;

#[derive(Serialize)]
pub struct Row {
    pub agent: &'static str,
    pub id: String,
    /// The start of the id that `--session` needs.
    pub short_id: String,
    pub path: String,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub time: Timestamp,
    pub headless: bool,
    pub context_tokens: Option<u64>,
    pub zone: Option<Zone>,
    pub state: State,
    /// That of its handoff, or else the one that a draft would give it.
    pub title: Option<String>,
    pub first_request: Option<String>,
    /// The newest handoff written from it.
    pub handoff: Option<Ref>,
    /// Why the row may be wrong.
    #[serde(skip)]
    pub notice: Option<String>,
}

pub struct Lister<'a> {
    context: &'a Context,
    /// Those of every session on this machine, sorted.
    ids: Vec<&'a str>,
    redactor: Redactor,
    /// By the folder that a session started in.
    stores: HashMap<PathBuf, Store>,
    /// The bytes that may still be read for titles.
    reading: Room,
}

impl<'a> Lister<'a> {
    /// `everywhere` are the sessions of all projects, from which a short id must set its own apart.
    pub fn new(context: &'a Context, everywhere: &'a [Located]) -> Result<Self> {
        let mut ids: Vec<_> = everywhere.iter().map(|located| located.id.as_str()).collect();
        ids.sort_unstable();
        ids.dedup();
        Ok(Self {
            context,
            ids,
            redactor: Redactor::new(&context.settings)?,
            stores: HashMap::new(),
            reading: Room(TITLE_BYTES),
        })
    }

    /// `None` for a session that was opened and left without a word.
    pub fn row(&mut self, located: &Located) -> Result<Option<Row>> {
        let (head, tail) = (located.head()?, located.tail()?);
        if head.first_request.is_none() && tail.context_tokens.is_none() {
            let session = located.agent.transcripts.read(&self.context.env, located)?;
            match (session.events.is_empty(), session.skipped_records) {
                (true, 0) => return Ok(None),
                (true, _) => {
                    return Err(Error::new(format!("{} has no readable conversation", located.path.display())));
                }
                (false, _) => {}
            }
        }
        let handoff = self.handoff(located, head.cwd.as_deref());
        let title = match &handoff {
            Some(written)
                if written.kind == Kind::Continue
                    && written.source.as_ref().is_some_and(|it| it.modified == located.modified) =>
            {
                Some(written.title.clone())
            }
            _ => self.drafted_title(located),
        };
        let clean = |text: &str| prose::one_line(&self.redactor.clean(redact::with_margin(text, REQUEST_CHARACTERS)));
        Ok(Some(Row {
            agent: located.agent.name,
            id: located.id.clone(),
            short_id: short_id(&located.id, &self.ids).into(),
            path: located.path.display().to_string(),
            cwd: head.cwd.map(|cwd| cwd.display().to_string()),
            branch: tail.branch.or(head.branch).as_deref().map(clean),
            time: tail.last_time.unwrap_or(located.modified),
            headless: head.headless,
            context_tokens: tail.context_tokens,
            zone: tail.context_tokens.map(|tokens| Zone::of(tokens, &self.context.settings)),
            state: State::of(&tail.ending),
            title,
            first_request: head.first_request.map(|text| prose::shorten(&clean(&text), REQUEST_CHARACTERS)),
            handoff: handoff.map(|written| written.handoff),
            notice: tail.notice,
        }))
    }

    /// A title takes the whole session, so a list reads only so much for them. Further rows go by their first request.
    fn drafted_title(&mut self, located: &Located) -> Option<String> {
        let bytes = located.path.metadata().ok()?.len().min(LARGEST_SHARE);
        self.reading
            .take(bytes as usize + SESSION_COST)
            .then(|| Transcript::read(self.context, located.clone()).ok()?.title(&self.context.settings).ok()?)?
    }

    /// A handoff lies with the session's project, or with the project that it was written from.
    fn handoff(&mut self, located: &Located, cwd: Option<&Path>) -> Option<Written> {
        let (session, context) = (SessionKey::new(located.agent.name, &located.id), self.context);
        cwd.into_iter().chain([context.env.cwd.as_path()]).find_map(|folder| {
            let open = || Store::open(&Context { project: Project::around(folder), ..context.clone() });
            let store = self.stores.entry(folder.into()).or_insert_with(open);
            Some(store.written_from(&session).next()?.written.clone())
        })
    }
}

/// The shortest start of `id` that none of the other sorted `ids` has.
pub fn short_id<'a>(id: &'a str, ids: &[&str]) -> &'a str {
    let place = ids.partition_point(|other| *other < id);
    let neighbours = ids[place.saturating_sub(1)..].iter().take(3).filter(|other| **other != id);
    let shared = neighbours.map(|other| id.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count()).max();
    &id[..id.ceil_char_boundary(SHORTEST_ID.max(shared.unwrap_or(0) + 1))]
}
