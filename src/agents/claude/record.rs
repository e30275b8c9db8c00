//! From one record to the facts that it holds. Of other records, only the last few are looked at.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::branch::{Key, Node, Role};
use super::labels::Labels;
use super::queue::Operation;
use super::results::{self, Reply};
use super::speech::{self, Speech};
use super::tasks::Status;
use super::tools::{self, Call};
use super::{kinds, notice};
use crate::agents::reading::{Json, Message, Record, api_failure, json, message};
use crate::session::{Command, EventKind, Exit, Occasion, Stop, Text};

/// Few parts have more. Room that stays unused costs nothing, while growing copies.
const USUAL_ENTRIES: usize = 512;
const USUAL_NODES: usize = 400;
/// A result is joined to its call among this many of the latest entries.
const NEARBY_ENTRIES: usize = 8;

pub enum Fact {
    /// An event that is complete in itself.
    Event(EventKind),
    /// With the key of the call's id.
    Call(Option<Key>, Box<Call>),
    Reply(Option<Key>, Reply),
    /// A call with a result that stands alone. Most are such, and joining them here is work for all cores.
    Completed(Option<Key>, EventKind),
    /// The context size after the reply with this id, which takes a record for each of its blocks.
    Context {
        reply: Option<Key>,
        tokens: u64,
    },
    /// The reply before this one led on to a tool call.
    LedOn,
    /// The summary that belongs to the last compaction.
    Summary(Text),
    /// The output of the person's last `!` command.
    ShellOutput(String),
    /// A hidden message, which is a command's body if it follows the person's use of one.
    Template(Text),
    TaskStatus(Box<Status>),
    Queue(Operation),
}

pub struct Entry {
    /// The index of its record in [`Part::nodes`].
    pub node: u32,
    /// That of the record with the result of a [`Fact::Completed`], else the same.
    pub last_node: u32,
    /// The call's id for a call or its result, else the record's. Empty where no event can come of it.
    pub id: Box<str>,
    pub time: Option<Timestamp>,
    pub in_subagent: bool,
    pub fact: Fact,
}

/// What a stretch of records holds.
#[derive(Default)]
pub struct Part {
    pub nodes: Vec<Node>,
    pub entries: Vec<Entry>,
    /// How many events its entries make at most, as a rule.
    pub events: usize,
    pub start: Option<Start>,
    /// The last that was recorded.
    pub branch: Option<String>,
    pub labels: Labels,
    pub has_main_thread: bool,
    pub unknown_records: usize,
    /// Shared by the commands that ran there.
    last_cwd: Option<Arc<str>>,
    /// Whether a call's result came after the last context size.
    is_context_final: bool,
}

/// What the first record with a folder says about the session.
pub struct Start {
    pub cwd: PathBuf,
    pub headless: bool,
}

impl Part {
    pub fn add(&mut self, record: Record<'_>) {
        let json = record.json;
        let envelope = Envelope::of(json);
        let in_subagent = envelope.is_sidechain.is_true();
        let mut reader = Reader { part: self, record, json, envelope, in_subagent, time: None, has_facts: false };
        let role = reader.read();
        let key = Key::of(envelope.id.undecoded());
        if key.is_some() || reader.has_facts {
            let parent =
                Key::of(envelope.parent.undecoded()).or_else(|| Key::of(json.get("logicalParentUuid").undecoded()));
            self.nodes.reserve(USUAL_NODES.saturating_sub(self.nodes.len()));
            self.nodes.push(Node { key, parent, role: if in_subagent { Role::Other } else { role } });
        }
        if role == Role::Other {
            return;
        }
        self.has_main_thread |= !in_subagent;
        if self.start.is_none() {
            let headless = matches!(json.get("entrypoint").tag(), "sdk-cli" | "claude-code-github-action");
            self.start = json.get("cwd").string().map(|cwd| Start { cwd: cwd.into(), headless });
        }
        let branch = envelope.branch;
        if !in_subagent && self.branch.as_deref().map(str::as_bytes) != Some(branch.undecoded()) {
            // The client writes `HEAD` where there is no branch.
            self.branch = branch.string().filter(|name| name != "HEAD").or(self.branch.take());
        }
    }
}

/// The fields that are read of nearly every record.
#[derive(Clone, Copy)]
struct Envelope<'r> {
    kind: Json<'r>,
    id: Json<'r>,
    parent: Json<'r>,
    is_sidechain: Json<'r>,
    time: Json<'r>,
    branch: Json<'r>,
    message: Json<'r>,
}

impl<'r> Envelope<'r> {
    fn of(json: Json<'r>) -> Self {
        let [kind, id, parent, is_sidechain, time, branch, message] =
            json.get_each(["type", "uuid", "parentUuid", "isSidechain", "timestamp", "gitBranch", "message"]);
        Self { kind, id, parent, is_sidechain, time, branch, message }
    }
}

struct Reader<'p, 'r> {
    part: &'p mut Part,
    record: Record<'r>,
    /// The record, or the subagent's record inside it.
    json: Json<'r>,
    envelope: Envelope<'r>,
    in_subagent: bool,
    time: Option<Timestamp>,
    has_facts: bool,
}

impl<'r> Reader<'_, 'r> {
    fn read(&mut self) -> Role {
        let json = self.json;
        let kind = self.envelope.kind;
        match kind.undecoded() {
            b"assistant" => return self.assistant(),
            b"user" => return self.user(),
            b"system" if json.get("subtype").is("compact_boundary") => {
                self.event(EventKind::Compaction { summary: None });
                return Role::Work;
            }
            b"attachment" => self.attachment(),
            b"progress" if !self.in_subagent && json.get("data").get("message").is_object() => {
                (self.json, self.in_subagent) = (json.get("data").get("message"), true);
                self.envelope = Envelope::of(self.json);
                self.read();
            }
            b"queue-operation" => self.queue_operation(),
            b"system" | b"progress" | b"file-history-snapshot" => {}
            _ if self.part.labels.note(kind.tag(), json) => {}
            _ => self.part.unknown_records += usize::from(!kinds::is_known(kind.tag())),
        }
        Role::Other
    }

    fn assistant(&mut self) -> Role {
        let [model, id, content, usage, stop_reason] =
            self.envelope.message.get_each(["model", "id", "content", "usage", "stop_reason"]);
        if self.json.get("isApiErrorMessage").is_true() || model.is("<synthetic>") {
            if let Some(stop) = stop(self.json, content.text()) {
                self.event(EventKind::Stop(stop));
            }
            return Role::Other;
        }
        for block in blocks(content) {
            if block.get("type").is("tool_use") {
                let (record, last_cwd) = (self.record, &mut self.part.last_cwd);
                let call = tools::call(&record, block, || {
                    let cwd = record.json.get("cwd").str()?;
                    last_cwd.take_if(|last| **last != *cwd);
                    Some(Arc::clone(last_cwd.get_or_insert_with(|| cwd.into())))
                });
                let id = block.get("id").tag();
                self.emit(id, Fact::Call(Key::of(id.as_bytes()), Box::new(call)));
            } else if let text = block.get("text").or(block)
                && !is_blank(text)
            {
                self.event(EventKind::Reply(self.record.text(text)));
                if stop_reason.is("tool_use") {
                    self.emit("", Fact::LedOn);
                }
            }
        }
        if let Some(tokens) = context_size(usage) {
            let reply = Key::of(id.undecoded());
            // Each block of a reply repeats its count, and the last is the final one.
            let entries = &mut self.part.entries;
            let is_earlier =
                |entry: &Entry| matches!(entry.fact, Fact::Context { reply: earlier, .. } if earlier == reply);
            let may_replace = !std::mem::take(&mut self.part.is_context_final) && reply.is_some();
            if let Some(earlier) = entries.iter().rev().take(2).position(is_earlier).filter(|_| may_replace) {
                entries.remove(entries.len() - 1 - earlier);
            }
            self.emit("", Fact::Context { reply, tokens });
        }
        Role::Work
    }

    fn user(&mut self) -> Role {
        let content = self.envelope.message.get("content");
        let mut has_results = false;
        for block in content.items().filter(|block| block.get("type").is("tool_result")) {
            let reply = results::reply(&self.record, self.json, block);
            if let Some(is_planning) = results::plan_mode(block).filter(|_| !self.in_subagent) {
                self.part.labels.note_plan(is_planning, self.json.get("toolUseResult").get("filePath"));
            }
            self.result(block.get("tool_use_id"), reply);
            has_results = true;
        }
        if has_results {
            // Words beside a result were typed while approving its call.
            if content.items().any(|block| block.is_string() || block.get("text").exists()) {
                self.speech(content, Occasion::MidTurn, self.json);
            }
            Role::Work
        } else if self.json.get("isCompactSummary").is_true() {
            self.summary(content);
            Role::Work
        } else {
            if !self.in_subagent {
                self.part.labels.note_mode(self.json);
            }
            self.speech(content, Occasion::Prompt, self.json)
        }
    }

    /// Takes in the `reply` to the call with this `id`.
    fn result(&mut self, id: Json<'r>, reply: Reply) {
        let (key, last_node) = (Key::of(id.undecoded()), self.part.nodes.len() as u32);
        self.part.is_context_final = true;
        let entries = &mut self.part.entries;
        let has_key = |&place: &usize| matches!(entries[place].fact, Fact::Call(own, _) | Fact::Reply(own, _) | Fact::Completed(own, _) if own == key);
        if let Some(place) = (0..entries.len()).rev().take(NEARBY_ENTRIES).find(has_key).filter(|_| key.is_some())
            && matches!(&entries[place].fact, Fact::Call(_, call) if reply.stands_alone(&call.intent))
            && let Entry { fact: Fact::Call(_, mut call), id, time, node, in_subagent, .. } = entries.remove(place)
        {
            reply.complete(&mut call.kind, &call.intent);
            let (time, fact) = (self.envelope.time.time().or(time), Fact::Completed(key, call.kind));
            entries.insert(place, Entry { node, last_node, id, time, in_subagent, fact });
            self.has_facts = true;
        } else {
            self.emit(if reply.detail.is_some() { id.tag() } else { "" }, Fact::Reply(key, reply));
        }
    }

    /// Takes in the text of a "user" message, and tells whether it was a prompt. `marks` say who sent it.
    fn speech(&mut self, content: Json<'r>, occasion: Occasion, marks: Json<'r>) -> Role {
        let (mut role, mut message, sender) = (Role::Other, Message::default(), Sender::of(marks));
        for block in blocks(content).map(|block| block.get("text").or(block)) {
            let Some(text) = block.str() else { continue };
            match (Speech::of(&text), sender) {
                (Speech::Notice { task }, _) => {
                    self.task_status(task, block, &text);
                    self.event(message::notice(self.record.text_with(block, notice::text)));
                }
                (Speech::Interruption, _) => self.event(EventKind::Stop(Stop::Interrupted)),
                (Speech::ShellOutput(output), _) => self.emit("", Fact::ShellOutput(output)),
                (Speech::Words(_), Sender::Other) => {
                    self.event(message::notice(self.record.text_with(block, notice::text)));
                }
                (_, Sender::Client) if speech::may_be_template(&text) => {
                    let body = self.record.text_with(block, speech::template);
                    self.emit(self.envelope.id.tag(), Fact::Template(body));
                }
                (Speech::Injected, _) | (_, Sender::Client | Sender::Other) => {}
                (Speech::Summary, _) => self.summary(content),
                (Speech::Words(part), _) => message.append(part),
                (Speech::ShellInput(line), _) => {
                    let cwd = self.json.get("cwd").str().map(Arc::from);
                    self.event(Command { by_person: true, ..Command::started(line, cwd) }.into());
                }
                (Speech::Skill { name, line }, _) => {
                    self.event(EventKind::Skill { name });
                    message.append(speech::with_pastes(&line.unwrap_or_default()));
                    role = Role::Prompt;
                }
                (Speech::Plan { plan, feedback }, _) => {
                    self.event(message::approved_plan(&plan));
                    message.append(speech::with_pastes(&feedback.unwrap_or_default()));
                    role = Role::Prompt;
                }
            }
        }
        for kind in message.events(occasion) {
            self.event(kind);
            role = Role::Prompt;
        }
        role
    }

    fn task_status(&mut self, task: Option<(String, Exit)>, notice: Json<'r>, text: &str) {
        if let Some((task, exit)) = task {
            let has_report = !notice::report_in(text).is_empty();
            let report = if has_report { self.record.text_with(notice, notice::report) } else { Text::default() };
            self.emit("", Fact::TaskStatus(Box::new(Status { task, exit, report })));
        }
    }

    fn summary(&mut self, content: Json<'r>) {
        self.emit(
            "",
            Fact::Summary(self.record.text_with(content, |bytes| speech::summary(&json::decode_text(bytes)))),
        );
    }

    fn attachment(&mut self) {
        let attachment = self.json.get("attachment");
        match attachment.get("type").tag() {
            "queued_command" => {
                let prompt = attachment.get("prompt");
                self.emit("", Fact::Queue(Operation::Recorded(prompt.text())));
                self.speech(prompt, Occasion::MidTurn, attachment);
            }
            kind if kind.starts_with("plan_mode") && !self.in_subagent => {
                self.part.labels.note_plan(kind != "plan_mode_exit", attachment.get("planFilePath"));
            }
            _ => {}
        }
    }

    fn queue_operation(&mut self) {
        let content = self.json.get("content");
        let text = content.text();
        let operation = match self.json.get("operation").tag() {
            "enqueue" => match Speech::of(&text) {
                Speech::Notice { task } => {
                    self.task_status(task, content, &text);
                    Operation::Add { text, message: Box::default() }
                }
                speech => Operation::Add { text, message: Box::new(speech::queued(speech)) },
            },
            "dequeue" => Operation::StartTurn,
            "remove" => Operation::Deliver(text),
            "popAll" | "popOne" => Operation::Withdraw(text),
            _ => return,
        };
        self.emit(&format!("queued-{}", self.envelope.time.tag()), Fact::Queue(operation));
    }

    fn event(&mut self, kind: EventKind) {
        match self.envelope.id.tag() {
            "" => self.emit(&format!("at-{}", self.record.offset), Fact::Event(kind)),
            id => self.emit(id, Fact::Event(kind)),
        }
    }

    fn emit(&mut self, id: &str, fact: Fact) {
        if self.time.is_none() && (!id.is_empty() || matches!(fact, Fact::Reply(..))) {
            self.time = self.envelope.time.time();
        }
        let (node, time, in_subagent) = (self.part.nodes.len() as u32, self.time, self.in_subagent);
        if self.part.entries.capacity() == 0 {
            self.part.entries.reserve(USUAL_ENTRIES);
        }
        self.has_facts = true;
        self.part.events += usize::from(!matches!(fact, Fact::Context { .. } | Fact::LedOn));
        self.part.entries.push(Entry { node, last_node: node, id: id.into(), time, in_subagent, fact });
    }
}

/// The prompt and the reply of one request.
pub fn context_size(usage: Json<'_>) -> Option<u64> {
    // A reply that consulted an advisor took several requests, and `usage` is their sum.
    let requests = usage.get("iterations").items().filter(|request| request.get("type").is("message"));
    let names = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
    let counts = requests.last().unwrap_or(usage).get_each(names);
    Some(counts.into_iter().filter_map(Json::count).map(u64::from).sum()).filter(|&tokens| tokens > 0)
}

/// A message's content is a list of blocks, or one string.
fn blocks(content: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    content.items().chain(content.is_string().then_some(content))
}

fn is_blank(text: Json<'_>) -> bool {
    let is_short = text.undecoded().len() <= "(no content)".len();
    is_short && text.str().is_none_or(|text| matches!(text.trim(), "" | "(no content)"))
}

/// Who sent a message in the person's role, as far as its record says.
#[derive(Clone, Copy)]
enum Sender {
    Person,
    /// The client, in a message that it does not show.
    Client,
    /// A background task, another agent or a channel.
    Other,
}

impl Sender {
    fn of(marks: Json<'_>) -> Self {
        if !matches!(marks.get("origin").get("kind").tag(), "human" | "") {
            Self::Other
        } else if marks.get("isMeta").is_true() {
            Self::Client
        } else if marks.get("promptSource").is("system") || !matches!(marks.get("commandMode").tag(), "prompt" | "") {
            Self::Other
        } else {
            Self::Person
        }
    }
}

/// Why the client wrote a reply in the model's place, unless it only filled a gap.
fn stop(record: Json<'_>, message: String) -> Option<Stop> {
    let status = record.get("apiErrorStatus").number();
    let is_error = record.get("isApiErrorMessage").is_true() || message.starts_with("API Error");
    // The limit's name stands between the words: "You've hit your session limit".
    let names_limit = message.contains("hit your") || message.contains("out of extra usage");
    if names_limit || matches!(record.get("error").tag(), "rate_limit" | "billing_error") {
        return Some(Stop::UsageLimit { message });
    }
    Some(api_failure(status, message)).filter(|stop| is_error || matches!(stop, Stop::UsageLimit { .. }))
}
