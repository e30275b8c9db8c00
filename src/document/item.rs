//! The unit that is kept, dropped, inherited or retired. It stays a value until `render` words it.

use serde::{Deserialize, Serialize};

use super::citation::Citation;
use super::{Check, Doubt, Pointer, Ref};
use crate::markdown::Block;
use crate::session::EventNumber;
use crate::text::{prose, words};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub kind: ItemKind,
    pub source: Source,
    /// Redacted. What it holds depends on the kind, and never includes a label of ours.
    pub text: String,
    /// The event that shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointer: Option<Pointer>,
    /// The agent's question, when the text is an answer that means little without it. For a rule, the sentence that it points at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// The call or the plan that the person refused with these words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
    /// Why it is not to be believed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    /// The return that brought it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub returned_by: Option<Ref>,
}

/// Whose words an item's text is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Person,
    /// The person pasted it, and someone else wrote it.
    Paste,
    /// A command's or a preset's text, which the person called up.
    Template,
    Agent,
    Plan,
    Subagent,
    /// The client's summary at a compaction.
    Summary,
    /// The notes that an agent wrote for the handoff.
    Notes,
    /// Ours, from what the transcript and git show.
    Tool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    /// A block of Markdown, as its writer gave it.
    Note,
    /// A sentence of ours.
    Statement,
    /// What the writer wants the next session to work on.
    Focus,
    /// A request under Goal.
    Request {
        place: GoalPlace,
        state: RequestState,
    },
    /// A sentence of the person's that binds later work.
    Rule,
    /// Sentences quoted from a message. `place` counts the passages of that message, and `worth` is what `select` gave it.
    Passage {
        place: u32,
        worth: u16,
        /// Whether it is from the last turn, so that nothing has overtaken it.
        is_recent: bool,
    },
    /// A run of a check. The text says how its outcome is known.
    Check(Check),
    /// A shell line that verifies the work. `check` is what it runs again, if it came from a run.
    Command {
        check: Option<Check>,
    },
    Todo(TodoState),
    /// A next action that nobody wrote. The text says what to do.
    Action {
        step: Step,
        reason: String,
    },
    /// The session's last calls, with their results.
    LastSteps,
    /// A command or a subagent that had not ended.
    Running,
    /// A list of files that the session edited.
    Edits,
    /// A longer text, quoted whole under a line of ours.
    Excerpt {
        lead: String,
    },
}

/// Why a request stands under Goal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalPlace {
    /// It opened the current piece of work, and nothing was asked after it.
    Only,
    /// It opened the current piece of work.
    Purpose,
    Latest,
    /// It opened the session, or the chain of sessions, with other work.
    Opening,
    /// It was the goal of the handoff that the session picked up.
    Handed,
}

/// What became of a request, by what followed it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RequestState {
    /// The agent had not come to its closing words.
    Open,
    /// The agent ended its turn on it.
    Done,
    /// The person stopped the agent and asked for something else.
    Replaced,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TodoState {
    Waiting,
    InProgress,
    /// Later requests were answered while the list stood still, so it may be done or dropped.
    Overtaken,
}

/// What a derived next action is about, as far as later logic needs to know.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Mend this check, or run it again.
    Check(Check),
    Todo(String),
    /// An action that an earlier handoff gave, in its words.
    Handed(String),
    /// Nothing is known to be open.
    Finished,
    Other,
}

impl Item {
    pub fn new(kind: ItemKind, source: Source, text: impl Into<String>) -> Self {
        Self {
            kind,
            source,
            text: text.into(),
            pointer: None,
            question: None,
            refused: None,
            doubt: None,
            returned_by: None,
        }
    }

    pub fn note(block: &Block) -> Self {
        Self::new(ItemKind::Note, Source::Notes, block.markdown())
    }

    pub fn ours(kind: ItemKind, text: impl Into<String>) -> Self {
        Self::new(kind, Source::Tool, text)
    }

    pub fn statement(text: impl Into<String>) -> Self {
        Self::ours(ItemKind::Statement, text)
    }

    /// Sentences of ours that stand outside any list.
    pub fn paragraph(text: &str) -> Self {
        Self::ours(ItemKind::Note, Block::sentence(text).markdown())
    }

    pub fn action(step: Step, text: impl Into<String>, reason: &str) -> Self {
        Self::ours(ItemKind::Action { step, reason: reason.into() }, text)
    }

    #[must_use]
    pub fn at(self, event: EventNumber) -> Self {
        Self { pointer: Some(event.into()), ..self }
    }

    #[must_use]
    pub fn doubted(self, doubt: Doubt) -> Self {
        Self { doubt: Some(doubt), ..self }
    }

    /// A note's Markdown.
    pub fn block(&self) -> Option<Block> {
        (self.kind == ItemKind::Note).then(|| Block::from_markdown(&self.text))
    }

    pub fn check(&self) -> Option<&Check> {
        if let ItemKind::Check(check) = &self.kind { Some(check) } else { None }
    }

    pub fn is_failing_check(&self) -> bool {
        self.check().is_some_and(Check::has_failed)
    }

    pub fn is_passage(&self) -> bool {
        matches!(self.kind, ItemKind::Passage { .. })
    }

    /// What it says, without a bullet's marker. For a check, that is its command.
    pub fn statement_text(&self) -> String {
        match (self.block(), self.check()) {
            (Some(block), _) => block.text(),
            (_, Some(check)) => prose::code(&check.line()),
            _ => self.text.clone(),
        }
    }

    /// Its words in lower case, without markup and pointers: equal for two ways of writing the same thing.
    pub fn words(&self) -> String {
        words::normalised(&Pointer::rewrite(&self.statement_text(), |_| None))
    }

    /// The evidence that a note cites.
    pub fn citations(&self) -> Vec<Citation> {
        self.block()
            .filter(|block| block.code().is_none())
            .map(|block| Citation::all_in(&block.text()))
            .unwrap_or_default()
    }

    /// The event of its own session that it points at; `None` once it is inherited.
    pub fn own_event(&self) -> Option<EventNumber> {
        self.pointer.as_ref().filter(|pointer| pointer.handoff.is_none()).map(|pointer| pointer.event)
    }

    pub fn pointers(&self) -> impl Iterator<Item = Pointer> {
        let texts = [self.may_hold_pointers().then_some(&self.text), self.doubt.as_ref().map(|doubt| &doubt.why)];
        let within = texts.into_iter().flatten().flat_map(|text| Pointer::all_in(text)).map(|(_, pointer)| pointer);
        self.pointer.clone().into_iter().chain(within)
    }

    /// With each pointer replaced, or dropped where `change` gives none.
    #[must_use]
    pub fn with_pointers(mut self, change: impl Fn(Pointer) -> Option<Pointer>) -> Self {
        self.pointer = self.pointer.and_then(&change);
        if self.may_hold_pointers() {
            self.text = Pointer::rewrite(&self.text, &change);
        }
        if let Some(doubt) = &mut self.doubt {
            doubt.why = Pointer::rewrite(&doubt.why, &change);
        }
        if let ItemKind::Action { step: Step::Handed(action), .. } = &mut self.kind {
            *action = Pointer::rewrite(action, &change);
        }
        self
    }

    /// In somebody's quoted words, and in a command, `[e8]` is just text.
    fn may_hold_pointers(&self) -> bool {
        matches!(self.source, Source::Notes | Source::Tool) && !matches!(self.kind, ItemKind::Command { .. })
    }
}
