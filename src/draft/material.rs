//! What every part of a draft reads from.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::paths::Paths;
use super::transcript::Transcript;
use crate::document::{Body, Item, ItemKind, Source};
use crate::error::Result;
use crate::evidence::drift::LaterEdits;
use crate::evidence::grade::Grounds;
use crate::evidence::repository::Activity;
use crate::evidence::{CheckRun, Ledger};
use crate::platform;
use crate::redact::{self, Redactor};
use crate::search::Query;
use crate::select;
use crate::session::{EventKind, EventNumber, Session, Todo};
use crate::settings::Context;
use crate::text::prose;
use crate::timeline::{Passage, Role, Timeline, Title};

pub struct Material<'a> {
    pub context: &'a Context,
    pub session: &'a Session,
    pub timeline: Timeline<'a>,
    pub ledger: Ledger<'a>,
    pub activity: Activity,
    pub paths: Paths,
    /// The session's todos, less those that a fork took over.
    pub todos: Vec<&'a Todo>,
    latest_checks: OnceCell<Vec<CheckRun>>,
    title: OnceCell<Option<Title>>,
    later_edits: LaterEdits,
    redactor: Redactor,
}

impl<'a> Material<'a> {
    pub fn new(context: &'a Context, transcript: Option<&'a Transcript>) -> Result<Self> {
        static NO_SESSION: LazyLock<Session> = LazyLock::new(Session::default);
        let session = transcript.map_or_else(|| &*NO_SESSION, |transcript| &transcript.session);
        let checked = || Ledger::of(session, &context.settings);
        let told = || -> Result<_> {
            let (timeline, activity) = (Timeline::of(session), Activity::of(session));
            let redactor = super::secret_answers::redactor_for(&context.settings, [session])?;
            timeline.pieces();
            // The ledger mostly takes longer, which leaves this thread the time.
            let title = timeline.title(&activity, &|text| redactor.clean(text));
            Ok((timeline, activity, redactor, title))
        };
        let (ledger, told) = platform::side_by_side(checked, told);
        let (timeline, activity, redactor, title) = told?;
        Ok(Self {
            context,
            session,
            timeline,
            ledger,
            activity,
            paths: Paths::of(context, session),
            todos: session.todos.iter().collect(),
            latest_checks: OnceCell::new(),
            later_edits: LaterEdits::default(),
            title: title.into(),
            redactor,
        })
    }

    /// Gives the message at `event` another role, as when a fork took it over.
    pub fn recast(&mut self, event: EventNumber, role: Role) {
        self.timeline.recast(event, role);
        self.title.take();
    }

    /// Those of the ledger.
    pub fn latest_checks(&self) -> &[CheckRun] {
        self.latest_checks.get_or_init(|| self.ledger.latest_checks())
    }

    pub fn clean(&self, text: &str) -> String {
        self.redactor.clean(text)
    }

    /// The start of `text` on one line, redacted.
    pub fn excerpt(&self, text: &str, characters: usize) -> String {
        let start = redact::with_margin(text, characters * 4);
        prose::shorten(&prose::one_line(&self.clean(start)), characters)
    }

    /// A command or a path, redacted, in a code span.
    pub fn code(&self, text: &str) -> String {
        prose::code(&prose::shorten(&self.clean(text), 240))
    }

    /// With the path as it was recorded.
    pub fn last_edit(&self) -> Option<(EventNumber, &'a str)> {
        self.timeline.work().rev().find_map(|(number, event)| match &event.kind {
            EventKind::Edit { path, .. } => Some((number, path.as_str())),
            _ => None,
        })
    }

    pub fn title(&self) -> Option<Title> {
        self.title.get_or_init(|| self.timeline.title(&self.activity, &|text| self.clean(text))).clone()
    }

    pub fn passages(&self, wanted: impl Fn(EventNumber) -> bool + Sync) -> Vec<Passage> {
        self.passages_beside(wanted, || ()).1
    }

    /// [`Self::passages`], begun while this thread does `other_work`.
    pub fn passages_beside<T>(
        &self,
        wanted: impl Fn(EventNumber) -> bool + Sync,
        other_work: impl FnOnce() -> T,
    ) -> (T, Vec<Passage>) {
        let redactor = &self.redactor;
        self.timeline.passages(&|text| redactor.clean(text), &wanted, other_work)
    }

    /// Those of `passages` that add something to what `told` says, for a reader who knows `known` as well.
    pub fn quote(&self, passages: Vec<Passage>, told: &Body, known: &[String], focus: Option<&Query>) -> Body {
        let knows =
            told.all_items().filter(|item| item.source != Source::Tool || matches!(item.kind, ItemKind::Action { .. }));
        let knows = knows.map(|item| item.text.as_str()).chain(known.iter().map(String::as_str)).collect();
        let current_since = self.timeline.current_piece().map(|piece| EventNumber::at(piece.events.start));
        select::quote(passages, &select::Audience { knows, focus, current_since })
    }

    pub fn grounds(&self) -> Grounds<'_> {
        Grounds {
            context: self.context,
            root: &self.paths.root,
            session: self.session,
            ledger: &self.ledger,
            later_edits: &self.later_edits,
        }
    }

    /// The client's id of each event of this session that `body` points at.
    pub fn record_ids(&self, body: &Body) -> BTreeMap<String, String> {
        let own = body.all_items().flat_map(Item::pointers).filter(|pointer| pointer.handoff.is_none());
        own.filter_map(|pointer| Some((pointer.to_string(), self.session.event(pointer.event)?.id.to_string())))
            .collect()
    }
}
