//! Writes a Claude Code or Codex transcript step by step, in a sealed home, as the client would.

use std::cell::Cell;
use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::sealed::{Done, Sealed};

#[derive(Clone, Copy, PartialEq)]
enum Client {
    Claude,
    Codex,
}

pub struct Script<'a> {
    sealed: &'a Sealed,
    client: Client,
    pub id: String,
    pub path: PathBuf,
    records: Cell<u32>,
    clock: Cell<Timestamp>,
    tokens: Cell<u64>,
    branch: Cell<Option<&'a str>>,
}

impl<'a> Script<'a> {
    /// Session `number` starts that many half hours after 02:00 on the day of the fixed clock.
    pub fn claude(sealed: &'a Sealed, number: u32) -> Self {
        let folder = sealed.project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        Self::start(sealed, Client::Claude, number, |id| format!(".claude/projects/{folder}/{id}.jsonl"))
    }

    pub fn codex(sealed: &'a Sealed, number: u32) -> Self {
        let path = |id: &str| format!(".codex/sessions/2026/12/25/rollout-2026-12-25T02-00-00-{id}.jsonl");
        let script = Self::start(sealed, Client::Codex, number, path);
        let meta = json!({"id": script.id, "cwd": sealed.project, "originator": "codex-tui", "source": "vscode", "history_mode": "paginated"});
        script.append(json!({"type": "session_meta", "payload": meta}));
        script
    }

    fn start(sealed: &'a Sealed, client: Client, number: u32, path: impl Fn(&str) -> String) -> Self {
        let id = format!("{number:08x}-0000-4000-8000-000000000000");
        let start =
            "2026-12-25T02:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_mins(30 * i64::from(number));
        let path = sealed.write(sealed.home.join(path(&id)), "");
        Self {
            sealed,
            client,
            id,
            path,
            records: Cell::new(0),
            clock: Cell::new(start),
            tokens: Cell::new(20_000),
            branch: Cell::new(None),
        }
    }

    /// Moves the session's clock, as in `at("19:59")`.
    pub fn at(&self, time: &str) -> &Self {
        self.clock.set(format!("2026-12-25T{time}:00Z").parse().unwrap());
        self
    }

    /// Sets the context size that Claude Code's next replies record.
    pub fn tokens(&self, tokens: u64) -> &Self {
        self.tokens.set(tokens);
        self
    }

    /// Sets the branch that Claude Code's next records name.
    pub fn on(&self, branch: &'a str) -> &Self {
        self.branch.set(Some(branch));
        self
    }

    pub fn said(&self, text: &str) -> &Self {
        match self.client {
            Client::Claude => self.message("user", json!(text)),
            Client::Codex => self.item(json!({"type": "UserMessage", "content": [{"type": "text", "text": text}]})),
        }
    }

    /// A reply that ends the turn.
    pub fn reply(&self, text: &str) -> &Self {
        match self.client {
            Client::Claude => self.message("assistant", json!([{"type": "text", "text": text}])),
            Client::Codex => {
                self.item(json!({"type": "AgentMessage", "content": [{"type": "Text", "text": text}], "phase": "final_answer"}));
                self.append(
                    json!({"type": "event_msg", "payload": {"type": "task_complete", "last_agent_message": text}}),
                )
            }
        }
    }

    /// Claude Code answers in the model's place.
    pub fn hits_limit(&self) -> &Self {
        let content = json!([{"type": "text", "text": "You've hit your limit · resets 11pm"}]);
        self.record(json!({"role": "assistant", "model": "<synthetic>", "content": content}))
    }

    pub fn ran(&self, command: &str, code: i32, output: &str) -> &Self {
        match self.client {
            Client::Claude if code == 0 => self.tool("Bash", json!({"command": command}), output, false),
            Client::Claude => self.tool("Bash", json!({"command": command}), &format!("Exit code {code}\n{output}"), true),
            Client::Codex => self.item(json!({
                "type": "CommandExecution", "command": ["/bin/bash", "-lc", command], "status": "completed",
                "cwd": format!("file://{}", self.sealed.project.display()), "exit_code": code, "aggregated_output": output,
            })),
        }
    }

    /// Really writes the file, at the session's time.
    pub fn edit(&self, path: &str, content: &str) -> &Self {
        let path = self.sealed.write(path, content);
        File::open(&path).unwrap().set_modified(self.clock.get().try_into().unwrap()).unwrap();
        match self.client {
            Client::Claude => self.tool("Edit", json!({"file_path": path}), "The file has been updated.", false),
            Client::Codex => {
                let changes = json!({path.to_str().unwrap(): {"type": "update", "unified_diff": ""}});
                self.item(json!({"type": "FileChange", "changes": changes, "status": "completed"}))
            }
        }
    }

    /// A Claude Code tool call and its result.
    pub fn tool(&self, name: &str, input: Value, output: &str, is_error: bool) -> &Self {
        let id = format!("toolu_{}", self.records.get());
        self.calls(name, input).message(
            "user",
            json!([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}]),
        )
    }

    /// The call alone.
    pub fn calls(&self, name: &str, input: Value) -> &Self {
        let id = format!("toolu_{}", self.records.get());
        self.message("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]))
    }

    /// Codex's model starts a script, whose record gives way to those of the calls that it makes.
    pub fn starts_script(&self, code: &str) -> &Self {
        let id = format!("call_{}", self.records.get());
        let call = json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": code});
        self.append(json!({"type": "response_item", "payload": call}))
    }

    /// What tells a command that it runs inside this session.
    pub fn variable(&self) -> (&str, &str) {
        (if self.client == Client::Claude { "CLAUDE_CODE_SESSION_ID" } else { "CODEX_THREAD_ID" }, &self.id)
    }

    /// Runs `handoff` from inside this session, and records the call.
    pub fn handoff(&self, args: &[&str], input: &str) -> Done {
        let mut command = self.sealed.command(args);
        command.envs([self.variable()]).env("HANDOFF_NOW", self.clock.get().to_string());
        let done = Done::of(&mut command, input.as_bytes());
        self.ran(&format!("handoff {}", args.join(" ")), done.code, &done.stdout);
        done
    }

    /// Writes a handoff from inside this session, and gives its ref.
    #[track_caller]
    pub fn write(&self, notes: &str) -> String {
        let args: &[&str] = if notes.is_empty() { &["write", "--json"] } else { &["write", "--json", "--notes", "-"] };
        self.handoff(args, notes).json()["ref"].as_str().unwrap().to_owned()
    }

    fn message(&self, role: &str, content: Value) -> &Self {
        let number = self.records.get();
        let mut message = json!({"role": role, "content": content});
        if role == "assistant" {
            message["id"] = json!(format!("msg_{number}"));
            message["stop_reason"] = json!(if content[0]["type"] == "text" { "end_turn" } else { "tool_use" });
            message["usage"] = json!({"input_tokens": self.tokens.get(), "output_tokens": 0});
        }
        self.record(message)
    }

    fn record(&self, message: Value) -> &Self {
        let number = self.records.get();
        let uuid = |number: u32| format!("{}-0000-4000-8000-{number:012x}", &self.id[..8]);
        let mut record = json!({
            "type": message["role"], "uuid": uuid(number), "parentUuid": number.checked_sub(1).map(uuid), "isSidechain": false,
            "sessionId": self.id, "cwd": self.sealed.project, "entrypoint": "cli", "message": message,
        });
        if let Some(branch) = self.branch.get() {
            record["gitBranch"] = json!(branch);
        }
        self.append(record)
    }

    fn item(&self, mut item: Value) -> &Self {
        item["id"] = json!(format!("item_{}", self.records.get()));
        self.append(json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}}))
    }

    pub fn append(&self, mut record: Value) -> &Self {
        self.clock.set(self.clock.get() + SignedDuration::from_secs(5));
        record["timestamp"] = json!(self.clock.get().to_string());
        if self.client == Client::Codex {
            record["ordinal"] = json!(self.records.get());
        }
        self.records.set(self.records.get() + 1);
        let mut file = OpenOptions::new().append(true).open(&self.path).unwrap();
        writeln!(file, "{record}").unwrap();
        file.set_modified(self.clock.get().try_into().unwrap()).unwrap();
        self
    }

    /// As a client does to old transcripts.
    pub fn delete(&self) {
        fs::remove_file(&self.path).unwrap();
    }
}

/// The text under one `##` heading of a pickup; empty if there is none.
pub fn section<'a>(markdown: &'a str, heading: &str) -> &'a str {
    let rest = markdown.split_once(&format!("\n## {heading}\n")).map_or("", |(_, rest)| rest);
    rest.split("\n## ").next().unwrap_or_default().trim_end()
}
