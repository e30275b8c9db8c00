//! From one line of any generation to the facts that it holds, without knowing any other line.

use jiff::Timestamp;

use super::subagents::Report;
use super::tools::{self, Call, Output};
use super::{directives, speech};
use crate::agents::UsageWindow;
use crate::agents::reading::markup::{self, element};
use crate::agents::reading::{Json, Record, Tape, api_failure, json, message};
use crate::session::{Change, Command, EventKind, Exit, Stop, ToolCall, ToolRole};

pub enum Fact {
    /// An event that is complete in itself, and recorded once.
    Event(EventKind),
    /// A reply or a command as the person saw it.
    Shown(EventKind),
    /// The same as the model saw it. It counts only in a rollout that shows none of its kind.
    Sent(EventKind),
    /// A message in the person's role, which is recorded in both ways too.
    Message {
        events: Vec<EventKind>,
        is_shown: bool,
    },
    Report(Box<Report>),
    Label(Label),
    Goal(String),
    Call(Box<Call>),
    Output(Output),
    /// A command has ended. Its id is its call's, except in code mode.
    Ran(Box<Command>),
    /// A patch was applied, or failed and changed nothing.
    Patched(Vec<(String, Change)>),
    /// An MCP tool has answered.
    Answered(Box<ToolCall>),
    /// The subagent with this thread id was set to work.
    Delegated(String),
    Folder(String),
    Context {
        tokens: u64,
        window: Option<u64>,
    },
    Usage(UsageWindow),
    /// Of the reply before this one: whether it was no final answer.
    Commentary(bool),
    TurnStarted,
    TurnEnded {
        has_answer: bool,
    },
    /// A rewind took back this many of the person's messages.
    RolledBack(usize),
}

/// What is noted about the session as a whole.
pub enum Label {
    Title(String),
    PullRequest(String),
    PlanMode(bool),
}

pub struct Entry {
    pub id: Box<str>,
    pub time: Option<Timestamp>,
    pub fact: Fact,
}

/// What a stretch of lines holds.
#[derive(Default)]
pub struct Part {
    pub entries: Vec<Entry>,
    pub unknown_records: usize,
}

impl Part {
    pub fn add(&mut self, record: Record<'_>) {
        let (line, payload) = (record.json, record.json.get("payload"));
        let mut reader = Reader { entries: &mut self.entries, record, subject: payload };
        match line.get("type").tag() {
            "response_item" => reader.response_item(),
            "event_msg" => reader.event(),
            "token_usage_record" => reader.context(payload.get("usage"), Json::default()),
            "turn_context" => {
                reader.emit_some(tools::folder(payload.get("cwd")).map(Fact::Folder));
                reader.mode(payload.get("collaboration_mode").get("mode"));
            }
            "inter_agent_communication" => reader.agent_message(),
            "compacted" => {
                let message = Some(payload.get("message")).filter(|message| !message.undecoded().is_empty());
                let decode = |bytes: &[u8]| speech::summary(&json::decode_text(bytes));
                let summary = message.map(|message| record.text_with(message, decode));
                reader.emit(Fact::Event(EventKind::Compaction { summary }));
            }
            "" if line.get("record_type").or(line.get("id")).exists() => {}
            // The first generation had no envelope.
            "message" | "reasoning" | "function_call" | "function_call_output" | "local_shell_call" => {
                reader.subject = line;
                reader.response_item();
            }
            kind => self.unknown_records += usize::from(!super::kinds::is_known(kind)),
        }
    }
}

struct Reader<'p, 'r> {
    entries: &'p mut Vec<Entry>,
    record: Record<'r>,
    /// The payload, or the item in it.
    subject: Json<'r>,
}

impl Reader<'_, '_> {
    fn response_item(&mut self) {
        let item = self.subject;
        match (item.get("type").tag(), item.get("role").tag()) {
            ("message", "user") => self.sent_as_user(item.get("content")),
            ("message", "assistant") => self.reply(item.get("content"), Fact::Sent),
            ("agent_message", _) => self.agent_message(),
            ("function_call" | "custom_tool_call" | "local_shell_call" | "web_search_call", _) => {
                self.emit(Fact::Call(Box::new(tools::call(&self.record, item))));
            }
            ("function_call_output" | "custom_tool_call_output", _) => {
                self.emit(Fact::Output(tools::output(&self.record, item.get("output"))));
            }
            _ => {}
        }
    }

    fn sent_as_user(&mut self, content: Json<'_>) {
        let mut words = Vec::new();
        for text in content.items().chain([content]).filter_map(|part| part.get("text").or(part).str()) {
            let inner = |name| element(&text, name).map(str::to_owned);
            match markup::opening_name(text.trim_start()) {
                Some("skill") => self.emit_some(inner("name").map(|name| Fact::Event(EventKind::Skill { name }))),
                Some("environment_context") => self.emit_some(inner("cwd").map(Fact::Folder)),
                Some("user_shell_command") if let Some(line) = inner("command") => {
                    let (exit, _, output) = tools::unwrap(inner("result").unwrap_or_default());
                    self.emit(Fact::Sent(Command { by_person: true, ..Command::ended(line, exit, output) }.into()));
                }
                Some("subagent_notification") => {
                    let (notification, mut tape) =
                        (inner("subagent_notification").unwrap_or_default(), Tape::default());
                    let json = tape.parse(notification.as_bytes()).unwrap_or_default();
                    let agent = json.get("agent_path").or(json.get("agent_id")).text();
                    Report::of_status(agent, json.get("status")).into_iter().for_each(|report| self.announce(report));
                }
                _ if speech::events(&text).is_some() => words.push(text),
                _ => {}
            }
        }
        self.message(&words.join("\n"), false);
    }

    fn message(&mut self, text: &str, is_shown: bool) {
        self.emit_some(speech::events(text).map(|events| Fact::Message { events, is_shown }));
    }

    /// A message from one agent to another. A subagent's last one is its report.
    fn agent_message(&mut self) {
        let text = self.subject.get("content").text();
        let (heading, payload) = text.split_once("\nPayload:\n").unwrap_or(("", &text));
        if heading.contains("FINAL_ANSWER") {
            self.announce(Report { agent: self.subject.get("author").text(), text: payload.into(), failed: false });
        } else if !payload.trim().is_empty() {
            self.emit(Fact::Event(message::notice(payload)));
        }
    }

    fn announce(&mut self, report: Report) {
        if !report.text.is_empty() {
            self.emit(Fact::Event(message::notice(report.text.as_str())));
        }
        self.emit(Fact::Report(Box::new(report)));
    }

    fn mode(&mut self, mode: Json<'_>) {
        self.emit_some(mode.is_string().then(|| Fact::Label(Label::PlanMode(mode.tag() == "plan"))));
    }

    fn event(&mut self) {
        let event = self.subject;
        match event.get("type").tag() {
            "item_completed" => {
                self.subject = event.get("item");
                self.item();
            }
            "user_message" if matches!(event.get("kind").tag(), "" | "plain") => {
                self.message(&event.get("message").text(), true);
            }
            "agent_message" => self.reply(event.get("message"), Fact::Shown),
            "thread_name_updated" => {
                self.emit_some(event.get("thread_name").string().map(Label::Title).map(Fact::Label))
            }
            "exec_command_end" => self.ran(),
            "patch_apply_end" => self.patched(event.get("success").is_true()),
            "collab_agent_spawn_end" => self.emit_some(event.get("new_thread_id").string().map(Fact::Delegated)),
            "thread_goal_updated" => self.emit_some(event.get("goal").get("objective").string().map(Fact::Goal)),
            "thread_rolled_back" => self.emit_some(event.get("num_turns").number().map(Fact::RolledBack)),
            "token_count" => {
                self.context(event.get("info").get("last_token_usage"), event.get("info").get("model_context_window"));
                self.emit_some(fullest_window(event.get("rate_limits")).map(Fact::Usage));
            }
            "task_started" | "turn_started" => self.emit(Fact::TurnStarted),
            "task_complete" | "turn_complete" => match event.get("error") {
                error if error.exists() => self.emit(Fact::Event(EventKind::Stop(stop(error)))),
                _ => self.emit(Fact::TurnEnded { has_answer: event.get("last_agent_message").exists() }),
            },
            "error" => self.emit(Fact::Event(EventKind::Stop(stop(event)))),
            "turn_aborted" => self.emit(Fact::Event(EventKind::Stop(Stop::Interrupted))),
            _ => {}
        }
    }

    fn item(&mut self) {
        let item = self.subject;
        match item.get("type").tag() {
            "UserMessage" => self.message(&item.get("content").text(), true),
            "AgentMessage" => self.reply(item.get("content"), Fact::Shown),
            "Plan" => self.emit(Fact::Event(EventKind::Plan(self.record.text(item.get("text"))))),
            "CommandExecution" => self.ran(),
            "FileChange" => self.patched(matches!(item.get("status").tag(), "completed" | "")),
            "McpToolCall" => {
                let output = item.get("result").get("content").or(item.get("error").get("message"));
                self.emit(Fact::Answered(Box::new(ToolCall {
                    name: format!("mcp__{}__{}", item.get("server").tag(), item.get("tool").tag()),
                    input: self.record.verbatim(item.get("arguments")),
                    output: self.record.text(output),
                    failed: item.get("status").tag() == "failed",
                    role: ToolRole::Other,
                })));
            }
            "SubAgentActivity" if item.get("kind").tag() != "completed" => {
                self.emit_some(item.get("agent_thread_id").string().map(Fact::Delegated));
            }
            "CollabAgentToolCall" if item.get("tool").tag() == "wait" => {
                Report::all_in(item.get("agents_states")).for_each(|report| self.emit(Fact::Report(Box::new(report))));
            }
            "CollabAgentToolCall" if item.get("tool").tag() != "close_agent" => {
                for thread in item.get("receiver_thread_ids").items() {
                    self.emit_some(thread.string().map(Fact::Delegated));
                }
            }
            _ => {}
        }
    }

    fn ran(&mut self) {
        let item = self.subject;
        let Some(line) = tools::shell_line(item.get("command")) else { return };
        let output = item.get("aggregated_output").or(item.get("stdout"));
        let exit = match (item.get("status").tag(), item.get("exit_code").number()) {
            ("declined", _) => Exit::NeverRan,
            (_, Some(code)) => tools::exit(code, output.tag()),
            ("failed", None) => Exit::Failure,
            (_, None) => Exit::Unrecorded,
        };
        let (cwd, by_person) =
            (tools::folder(item.get("cwd")).map(Into::into), item.get("source").tag() == "user_shell");
        self.emit(Fact::Ran(Box::new(Command {
            cwd,
            by_person,
            ..Command::ended(line, exit, self.record.text(output))
        })));
    }

    fn patched(&mut self, succeeded: bool) {
        let changes = if succeeded { self.subject.get("changes") } else { Json::default() };
        self.emit(Fact::Patched(tools::reported_changes(changes)));
    }

    fn reply(&mut self, content: Json<'_>, as_fact: fn(EventKind) -> Fact) {
        let has_text = content.items().chain([content]).any(|part| !part.get("text").or(part).undecoded().is_empty());
        if has_text {
            self.emit(as_fact(EventKind::Reply(self.record.text_with(content, directives::shown_reply))));
            self.emit(Fact::Commentary(self.subject.get("phase").is("commentary")));
            self.emit_some(directives::pull_request(content).map(Label::PullRequest).map(Fact::Label));
        }
    }

    fn context(&mut self, usage: Json<'_>, window: Json<'_>) {
        let tokens = usage.get("total_tokens").number().filter(|&tokens| tokens > 0);
        self.emit_some(tokens.map(|tokens| Fact::Context { tokens, window: window.number() }));
    }

    fn emit_some(&mut self, fact: Option<Fact>) {
        if let Some(fact) = fact {
            self.emit(fact);
        }
    }

    fn emit(&mut self, fact: Fact) {
        let id = self.subject.get("call_id").or(self.subject.get("id")).string();
        let id = id.unwrap_or_else(|| format!("at-{}", self.record.offset)).into();
        self.entries.push(Entry { id, time: self.record.json.get("timestamp").time(), fact });
    }
}

fn stop(error: Json<'_>) -> Stop {
    let message = error.get("message").or(error).text();
    match error.get("codex_error_info").tag() {
        "usage_limit_exceeded" => Stop::UsageLimit { message },
        _ => api_failure(None, message),
    }
}

/// Of the short and the long window, the one that is nearer its limit.
fn fullest_window(limits: Json<'_>) -> Option<UsageWindow> {
    let windows = ["primary", "secondary"].map(|name| limits.get(name));
    UsageWindow::fullest(windows.map(|window| (window.get("used_percent").number(), window.get("resets_at").number())))
}

/// Older clients record a usage limit only as a turn without an answer while a window is full.
pub fn silent_limit(usage: Option<UsageWindow>) -> Option<Stop> {
    usage
        .filter(|usage| usage.used_percent >= 100.0)
        .map(|_| Stop::UsageLimit { message: "The usage limit was reached.".into() })
}
