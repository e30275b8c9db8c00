//! The steps of one record, while a reader takes it apart.

use jiff::Timestamp;

use super::{Call, CallResult, Purpose, Step, StepKind};
use crate::agents::reading::json::Json;
use crate::agents::reading::lines::Record;
use crate::agents::reading::message::Message;
use crate::session::{Change, EventKind, Occasion, Relay, Text};

pub struct StepList {
    id: String,
    pub time: Option<Timestamp>,
    steps: Vec<Step>,
}

impl StepList {
    /// `id` is the record's, which its steps share unless they belong to a call.
    pub fn new(id: impl Into<String>, time: Option<Timestamp>) -> Self {
        Self { id: id.into(), time, steps: Vec::new() }
    }

    pub fn push(&mut self, kind: StepKind) {
        self.steps.push(Step::new(&self.id, self.time, kind));
    }

    pub fn event(&mut self, kind: EventKind) {
        self.push(StepKind::Event(kind));
    }

    /// What the person typed, apart from any template around it.
    pub fn said(&mut self, text: &str, occasion: Occasion) {
        Message::typed(text).events(occasion).for_each(|kind| self.event(kind));
    }

    pub fn prompt(&mut self, text: &str) {
        self.said(text, Occasion::Prompt);
    }

    pub fn relayed(&mut self, text: Text, origin: Relay) {
        self.event(EventKind::Relayed { text, origin });
    }

    /// The agent's words in `value`, a part of `record`, unless they are blank.
    pub fn reply(&mut self, record: Record<'_>, value: Json<'_>) {
        if !value.text().trim().is_empty() {
            self.event(EventKind::Reply(record.text(value)));
        }
    }

    /// The context size after a reply. Clients record none as 0.
    pub fn size(&mut self, tokens: u64) {
        if tokens > 0 {
            self.push(StepKind::Size(tokens));
        }
    }

    /// A call whose `purpose` is not known is just a tool's.
    pub fn call(&mut self, id: &str, tool: &str, input: Text, purpose: Option<Purpose>) {
        let call = Call { tool: tool.into(), input, purpose: purpose.unwrap_or(Purpose::Other) };
        self.steps.push(Step::new(if id.is_empty() { &self.id } else { id }, self.time, StepKind::Call(call)));
    }

    pub fn result(&mut self, id: &str, result: CallResult) {
        self.steps.push(Step::new(if id.is_empty() { &self.id } else { id }, self.time, StepKind::Result(result)));
    }

    pub fn finish(mut self) -> Vec<Step> {
        // A long session has one of these for every record.
        self.steps.shrink_to_fit();
        self.steps
    }
}

impl Purpose {
    /// The agent's own shell `line`, in the folder `cwd` if that is recorded.
    pub fn shell(line: Json<'_>, cwd: Json<'_>) -> Option<Self> {
        Some(Self::Shell { line: line.string()?, cwd: cwd.string().map(Into::into), by_person: false })
    }

    pub fn edit(path: Json<'_>, change: Change) -> Option<Self> {
        Some(Self::Edit(vec![(path.string()?, change)]))
    }

    /// A read of `path`, which is whole unless the call names a `range`.
    pub fn read(path: Json<'_>, range: Json<'_>) -> Option<Self> {
        Some(Self::Read { path: path.string()?, whole: !range.exists() })
    }
}
