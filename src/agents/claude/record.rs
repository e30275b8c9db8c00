//! From one record to the facts that it holds, without knowing any other record.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::branch::{Key, Node, Role};
use super::queue::Operation;
use super::speech::{self, Speech};
use super::tools::{self, Call, Reply};
use crate::agents::reading::failure::api_failure;
use crate::agents::reading::json::{self, Json};
use crate::agents::reading::lines::Record;
use crate::session::{Command, EventKind, Exit, Occasion, Stop, Text};

/// Kinds of record that hold nothing of the conversation.
#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "agent-", "ai-title", "api-request", "atis-latch", "attribution-snapshot", "bridge-session", "call-started",
    "content-replacement", "cost-state", "custom-title", "file-history-", "last-prompt", "mode", "permission-mode",
    "pr-link", "saved_hook_context", "summary", "tag", "task-summary", "tools-used", "worktree-state",
];

pub enum Fact {
    /// An event that is complete in itself.
    Event(EventKind),
    Call(Box<Call>),
    Reply(Reply),
    /// The context size after the reply with this id, which takes a record for each of its blocks.
    Context {
        reply: Option<Key>,
        tokens: u64,
    },
    /// The summary that belongs to the last compaction.
    Summary(Text),
    /// The output of the person's last `!` command.
    ShellOutput(String),
    /// A background task has ended.
    Finished {
        task: String,
        exit: Exit,
    },
    Queue(Operation),
}

pub struct Entry {
    /// The index of its record in [`Part::nodes`].
    pub node: u32,
    /// The call's id for a call or its result, else the record's.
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
    pub start: Option<Start>,
    /// The last that was recorded.
    pub branch: Option<String>,
    pub has_main_thread: bool,
    pub unknown_records: usize,
    /// Shared by the commands that ran there.
    last_cwd: Option<Arc<str>>,
}

/// What the first record with a folder says about the session.
pub struct Start {
    pub cwd: PathBuf,
    pub headless: bool,
}

impl Part {
    pub fn add(&mut self, record: Record<'_>) {
        let json = record.json;
        let in_subagent = json.get("isSidechain").is_true();
        let entries_before = self.entries.len();
        let mut reader = Reader { part: self, record, json, in_subagent, time: None };
        let role = reader.read();
        let key = Key::of(json.get("uuid").undecoded());
        if key.is_some() || self.entries.len() > entries_before {
            let parent = Key::of(json.get("parentUuid").or(json.get("logicalParentUuid")).undecoded());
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
        let branch = json.get("gitBranch");
        if !in_subagent && self.branch.as_deref().map(str::as_bytes) != Some(branch.undecoded()) {
            // The client writes `HEAD` where there is no branch.
            self.branch = branch.string().filter(|name| name != "HEAD").or(self.branch.take());
        }
    }
}

struct Reader<'p, 'r> {
    part: &'p mut Part,
    record: Record<'r>,
    /// The record, or the subagent's record inside it.
    json: Json<'r>,
    in_subagent: bool,
    time: Option<Timestamp>,
}

impl<'r> Reader<'_, 'r> {
    fn read(&mut self) -> Role {
        let json = self.json;
        match json.get("type").tag() {
            "assistant" => return self.assistant(),
            "user" => return self.user(),
            "system" if json.get("subtype").tag() == "compact_boundary" => {
                self.event(EventKind::Compaction { summary: None });
                return Role::Work;
            }
            "attachment" if json.get("attachment").get("type").tag() == "queued_command" => self.queued_command(),
            "progress" if !self.in_subagent && json.get("data").get("message").is_object() => {
                (self.json, self.in_subagent) = (json.get("data").get("message"), true);
                self.read();
            }
            "queue-operation" => self.queue_operation(),
            "system" | "attachment" | "progress" => {}
            kind => self.part.unknown_records += usize::from(!BOOKKEEPING.iter().any(|known| kind.starts_with(known))),
        }
        Role::Other
    }

    fn assistant(&mut self) -> Role {
        let message = self.json.get("message");
        let content = message.get("content");
        if self.json.get("isApiErrorMessage").is_true() || message.get("model").tag() == "<synthetic>" {
            if let Some(stop) = stop(self.json, content.text()) {
                self.event(EventKind::Stop(stop));
            }
            return Role::Other;
        }
        for block in blocks(content) {
            let text = block.get("text").or(block);
            if block.get("type").tag() == "tool_use" {
                let (record, last_cwd) = (self.record, &mut self.part.last_cwd);
                let call = tools::call(&record, block, || {
                    let cwd = record.json.get("cwd").str()?;
                    last_cwd.take_if(|last| **last != *cwd);
                    Some(Arc::clone(last_cwd.get_or_insert_with(|| cwd.into())))
                });
                self.emit(block.get("id").tag(), Fact::Call(Box::new(call)));
            } else if !is_blank(text) {
                self.event(EventKind::Reply(self.record.text(text)));
            }
        }
        if let Some(tokens) = context_size(message.get("usage")) {
            let reply = Key::of(message.get("id").undecoded());
            // Each block of a reply repeats its count, and the last is the final one.
            let entries = &mut self.part.entries;
            let is_earlier =
                |entry: &Entry| matches!(entry.fact, Fact::Context { reply: earlier, .. } if earlier == reply);
            if let Some(earlier) = entries.iter().rev().take(2).position(is_earlier).filter(|_| reply.is_some()) {
                entries.remove(entries.len() - 1 - earlier);
            }
            self.emit("", Fact::Context { reply, tokens });
        }
        Role::Work
    }

    fn user(&mut self) -> Role {
        let content = self.json.get("message").get("content");
        let mut has_results = false;
        for block in content.items().filter(|block| block.get("type").tag() == "tool_result") {
            let reply = tools::reply(&self.record, self.json, block);
            self.emit(block.get("tool_use_id").tag(), Fact::Reply(reply));
            has_results = true;
        }
        if has_results {
            // Words beside a result were typed while approving its call.
            self.speech(content, Occasion::MidTurn, is_persons(self.json));
            Role::Work
        } else if self.json.get("isCompactSummary").is_true() {
            self.summary(content);
            Role::Work
        } else {
            self.speech(content, Occasion::Prompt, is_persons(self.json))
        }
    }

    /// Takes in the text of a "user" message, and tells whether it was a prompt.
    fn speech(&mut self, content: Json<'r>, occasion: Occasion, is_persons: bool) -> Role {
        let mut role = Role::Other;
        let mut words = Vec::new();
        for text in blocks(content).filter_map(|block| block.get("text").or(block).str()) {
            match Speech::of(&text) {
                Speech::Finished { task, exit } => self.emit("", Fact::Finished { task, exit }),
                Speech::Interruption => self.event(EventKind::Stop(Stop::Interrupted)),
                Speech::ShellOutput(output) => self.emit("", Fact::ShellOutput(output)),
                _ if !is_persons => {}
                Speech::Injected => {}
                Speech::Summary => self.summary(content),
                Speech::Words(typed) => words.push(typed),
                Speech::ShellInput(line) => {
                    let cwd = self.json.get("cwd").str().map(Arc::from);
                    let command =
                        Command { line, cwd, exit: Exit::Unrecorded, output: Text::default(), by_person: true };
                    self.event(EventKind::Command(Box::new(command)));
                }
                Speech::Skill { name, line } => {
                    self.event(EventKind::Skill { name });
                    words.extend(line);
                    role = Role::Prompt;
                }
                Speech::Plan { plan, feedback } => {
                    self.event(EventKind::Said { text: plan, occasion: Occasion::ApprovedPlan });
                    words.extend(feedback);
                    role = Role::Prompt;
                }
            }
        }
        if words.is_empty() {
            return role;
        }
        self.event(EventKind::Said { text: words.join("\n"), occasion });
        Role::Prompt
    }

    fn summary(&mut self, content: Json<'r>) {
        self.emit(
            "",
            Fact::Summary(self.record.text_with(content, |bytes| speech::summary(&json::decode_text(bytes)))),
        );
    }

    fn queued_command(&mut self) {
        let attachment = self.json.get("attachment");
        let prompt = attachment.get("prompt");
        self.emit("", Fact::Queue(Operation::Recorded(prompt.text())));
        let is_prompt = matches!(attachment.get("commandMode").tag(), "prompt" | "");
        self.speech(prompt, Occasion::MidTurn, is_prompt && is_persons(attachment));
    }

    fn queue_operation(&mut self) {
        let text = self.json.get("content").text();
        let operation = match self.json.get("operation").tag() {
            "enqueue" => match Speech::of(&text) {
                Speech::Words(words) if !speech::is_slash_command(&words) => {
                    Operation::Add { text, words: Some(words) }
                }
                Speech::Finished { task, exit } => {
                    self.emit("", Fact::Finished { task, exit });
                    Operation::Add { text, words: None }
                }
                _ => Operation::Add { text, words: None },
            },
            "dequeue" => Operation::StartTurn,
            "remove" => Operation::Deliver(text),
            "popAll" | "popOne" => Operation::Withdraw(text),
            _ => return,
        };
        self.emit(&format!("queued-{}", self.json.get("timestamp").tag()), Fact::Queue(operation));
    }

    fn event(&mut self, kind: EventKind) {
        match self.json.get("uuid").tag() {
            "" => self.emit(&format!("at-{}", self.record.offset), Fact::Event(kind)),
            id => self.emit(id, Fact::Event(kind)),
        }
    }

    fn emit(&mut self, id: &str, fact: Fact) {
        if !id.is_empty() && self.time.is_none() {
            self.time = self.json.get("timestamp").time();
        }
        let (node, time, in_subagent) = (self.part.nodes.len() as u32, self.time, self.in_subagent);
        self.part.entries.push(Entry { node, id: id.into(), time, in_subagent, fact });
    }
}

/// The prompt and the reply of one request.
pub fn context_size(usage: Json<'_>) -> Option<u64> {
    let counts = usage.fields().filter_map(|(name, count)| match name.undecoded() {
        b"input_tokens" | b"cache_creation_input_tokens" | b"cache_read_input_tokens" | b"output_tokens" => {
            count.number::<u32>().map(u64::from)
        }
        _ => None,
    });
    Some(counts.sum()).filter(|&tokens| tokens > 0)
}

/// A message's content is a list of blocks, or one string.
fn blocks(content: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    content.items().chain(content.is_string().then_some(content))
}

fn is_blank(text: Json<'_>) -> bool {
    let is_short = text.undecoded().len() <= "(no content)".len();
    is_short && text.str().is_none_or(|text| matches!(text.trim(), "" | "(no content)"))
}

/// Whether nothing marks `message` as the client's or another agent's.
fn is_persons(message: Json<'_>) -> bool {
    !message.get("isMeta").is_true()
        && matches!(message.get("origin").get("kind").tag(), "human" | "")
        && message.get("promptSource").tag() != "system"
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
