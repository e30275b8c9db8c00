//! What every part of a draft reads from.

use std::collections::BTreeMap;

use super::paths::Paths;
use crate::document::{Body, Item};
use crate::error::Result;
use crate::evidence::Ledger;
use crate::evidence::grade::Grounds;
use crate::redact::Redactor;
use crate::session::{Session, Todo};
use crate::settings::Context;
use crate::text::prose;

/// How far past a cut text is redacted, so that a secret across the cut is still seen whole.
const REDACTION_MARGIN: usize = 4_096;

pub struct Material<'a> {
    pub context: &'a Context,
    pub session: &'a Session,
    pub ledger: Ledger<'a>,
    pub paths: Paths,
    /// The session's todos, less those that a fork took over.
    pub todos: Vec<&'a Todo>,
    redactor: Redactor,
}

impl<'a> Material<'a> {
    pub fn new(context: &'a Context, session: &'a Session) -> Result<Self> {
        Ok(Self {
            context,
            session,
            ledger: Ledger::of(session, &context.settings),
            paths: Paths::new(context, session.cwd.as_deref()),
            todos: session.todos.iter().collect(),
            redactor: super::redactor_for(&context.settings, [session])?,
        })
    }

    pub fn clean(&self, text: &str) -> String {
        self.redactor.clean(text)
    }

    /// The start of `text` on one line, redacted.
    pub fn excerpt(&self, text: &str, characters: usize) -> String {
        let start = &text[..text.floor_char_boundary(characters * 4 + REDACTION_MARGIN)];
        prose::shorten(&prose::one_line(&self.clean(start)), characters)
    }

    /// A command or a path, redacted, in a code span.
    pub fn code(&self, text: &str) -> String {
        prose::code(&prose::shorten(&self.clean(text), 240))
    }

    pub fn grounds(&self) -> Grounds<'_> {
        Grounds { context: self.context, root: &self.paths.root, session: self.session, ledger: &self.ledger }
    }

    /// The client's id of each event of this session that `body` points at.
    pub fn record_ids(&self, body: &Body) -> BTreeMap<String, String> {
        let own = body.all_items().flat_map(Item::pointers).filter(|pointer| pointer.handoff.is_none());
        own.filter_map(|pointer| Some((pointer.to_string(), self.session.event(pointer.event)?.id.to_string())))
            .collect()
    }
}
