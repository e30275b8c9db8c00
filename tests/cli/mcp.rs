//! The MCP server, driven over stdio as the clients drive it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::scripted::Script;
use crate::sealed::Sealed;

pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Client {
    fn start(sealed: &Sealed) -> Self {
        let mut server = sealed.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(server.stdout.take().unwrap()), server }
    }

    pub fn initialized(sealed: &Sealed) -> Self {
        let mut client = Self::start(sealed);
        client.initialize();
        client
    }

    fn initialize(&mut self) {
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(self.request("initialize", hello)["serverInfo"]["name"], "handoff");
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let mut reply: Value = serde_json::from_str(&line).unwrap();
        if reply["error"].is_null() {
            reply["result"].take()
        } else {
            json!({"isError": true, "content": [{"text": reply["error"]["message"]}]})
        }
    }

    fn call(&mut self, tool: &str, arguments: Value, meta: Value) -> Result<String, String> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments, "_meta": meta}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking(), "{status}");
    }
}

fn from_codex(script: &Script) -> Value {
    json!({"threadId": script.id, "sessionId": script.id})
}

#[test]
fn it_answers_discovery_and_then_either_way_of_going_on() {
    let sealed = Sealed::new();
    let meta = json!({"_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    }});
    for initializes in [true, false] {
        let mut client = Client::start(&sealed);
        assert!(client.request("server/discover", meta.clone())["capabilities"]["tools"].is_object());
        if initializes {
            client.initialize();
        }
        let tools = client.request("tools/list", if initializes { json!({}) } else { meta.clone() });
        assert!(tools["tools"].as_array().is_some_and(|tools| tools.len() > 4), "{tools}");
    }
}

#[test]
fn a_call_writes_for_the_session_that_makes_it() {
    let sealed = Sealed::new();
    let (caller, newer, successor) = (Script::codex(&sealed, 1), Script::codex(&sealed, 2), Script::codex(&sealed, 3));
    caller.said("Port the shop to the new API.");
    newer.said("Something else entirely.");
    let mut client = Client::initialized(&sealed);
    let receipt =
        client.call("write", json!({"notes": "## Next action\nPort the refunds."}), from_codex(&caller)).unwrap();
    let pickup = client.call("pickup", json!({"target": receipt.split(' ').nth(1)}), from_codex(&successor)).unwrap();
    assert!(
        pickup.contains("Port the shop") && pickup.contains("Port the refunds.") && !pickup.contains("Something else"),
        "{pickup}"
    );
    assert!(client.call("status", json!({}), from_codex(&caller)).unwrap().contains(&caller.id));
}

#[test]
fn a_fork_makes_its_round_trip_without_a_shell() {
    let sealed = Sealed::new();
    let (parent, child) = (Script::codex(&sealed, 1), Script::codex(&sealed, 2));
    parent.said("Why is the VAT a cent off?").reply("Perhaps the rounding in vat.py.");
    child.said("Look into it.");
    let mut client = Client::initialized(&sealed);
    let receipt = client.call("fork", json!({"focus": "VAT rounding"}), from_codex(&parent)).unwrap();
    client.call("pickup", json!({"target": receipt.split(' ').nth(1)}), from_codex(&child)).unwrap();
    assert!(client.call("recall", json!({"query": "rounding"}), from_codex(&child)).unwrap().contains("vat.py"));
    client.call("return", json!({"notes": "## Decisions\n- Round halves up."}), from_codex(&child)).unwrap();
    assert!(client.call("pickup", json!({}), from_codex(&parent)).unwrap().contains("Round halves up."));
}

#[test]
fn claude_codes_session_is_followed_across_clear() {
    let mut sealed = Sealed::new();
    sealed.set("CLAUDECODE", "1");
    sealed.set("CLAUDE_CODE_SESSION_ID", "00000002-0000-4000-8000-000000000000");
    let (current, stale) = (Script::claude(&sealed, 1), Script::claude(&sealed, 2));
    current.said("After the clear.").reply("Yes.");
    stale.said("Before the clear.").reply("Yes.");
    sealed.write(
        sealed.home.join(format!(".claude/sessions/{}.json", std::process::id())),
        json!({"sessionId": current.id}).to_string(),
    );
    let status =
        Client::initialized(&sealed).call("status", json!({}), json!({"claudecode/toolUseId": "toolu_1"})).unwrap();
    assert!(status.contains(&current.id), "{status}");
}

#[test]
fn a_client_that_names_no_session_is_followed_across_clear() {
    let mut sealed = Sealed::new();
    sealed.set("GEMINI_CLI", "1");
    let folder = sealed.home.join(".gemini/tmp/project");
    sealed.write(folder.join(".project_root"), sealed.project.to_str().unwrap());
    for (minute, id, command) in [(1, "aaaaaaaa-1", "handoff write"), (2, "bbbbbbbb-2", "ls")] {
        let time = format!("2026-12-25T19:0{minute}:00Z");
        let call = json!({"id": "c", "name": "run_shell_command", "args": {"command": command}, "status": "success"});
        let records = [
            json!({"sessionId": id, "projectHash": "0", "startTime": time, "kind": "main"}),
            json!({"id": "1", "timestamp": time, "type": "user", "content": "Port the shop."}),
            json!({"id": "2", "timestamp": time, "type": "gemini", "content": "", "toolCalls": [call]}),
        ];
        let name = format!("chats/session-2026-12-25T19-0{minute}-{}.jsonl", &id[..8]);
        let path = sealed.write(folder.join(name), records.map(|record| format!("{record}\n")).concat());
        std::fs::File::open(path)
            .unwrap()
            .set_modified(time.parse::<jiff::Timestamp>().unwrap().try_into().unwrap())
            .unwrap();
    }
    let status = Client::initialized(&sealed).call("status", json!({}), json!({})).unwrap();
    assert!(status.contains("bbbbbbbb-2"), "{status}");
}

#[cfg(unix)]
#[test]
fn it_reads_only_the_project_and_takes_no_destination() {
    let sealed = Sealed::with_git();
    let private = sealed.write(sealed.home.join("private.md"), "# Diary\nMine.\n");
    sealed.write("docs/plan.md", "# Plan\n## Next steps\n- Read [the diary](../../private.md#diary)\n## Other\nNo.\n");
    std::os::unix::fs::symlink(&private, sealed.project.join("docs/link.md")).unwrap();
    let mut client = Client::initialized(&sealed);
    let mut call = |tool: &str, arguments: Value| client.call(tool, arguments, json!({}));
    assert!(call("docs_read", json!({"sections": ["docs/plan.md#other"]})).unwrap().contains("No."));
    assert!(!call("docs_outline", json!({"target": "docs"})).unwrap().contains("Diary"));
    assert!(!call("pickup", json!({"target": "docs/plan.md"})).unwrap().contains("Diary"));
    for target in
        ["../private.md", "docs/link.md#diary", "missing/../../private.md", private.to_str().unwrap(), ".git/config"]
    {
        for (tool, arguments) in [
            ("pickup", json!({"target": target})),
            ("docs_outline", json!({"target": target})),
            ("docs_read", json!({"sections": [target]})),
        ] {
            assert!(call(tool, arguments).unwrap_err().contains("outside the project"), "{tool} {target}");
        }
    }
    sealed.write("run/task.md", "Work elsewhere.");
    assert!(call("pickup", json!({"target": "run"})).unwrap().contains("**running**"));
    sealed.write("run/cwd", "../..");
    assert!(call("pickup", json!({"target": "run"})).unwrap_err().contains("outside the project"));
    assert!(call("status", json!({"session": private})).unwrap_err().contains("by its id"));
    assert!(call("write", json!({"notes": "x", "store": "/tmp"})).unwrap_err().contains("store"));
}

#[test]
fn a_server_that_cursor_starts_in_the_home_folder_serves_the_open_project() {
    let mut sealed = Sealed::new();
    let project = std::mem::replace(&mut sealed.project, sealed.home.clone());
    sealed.set("WORKSPACE_FOLDER_PATHS", &project);
    sealed.write(project.join("NOTES.md"), "# Only in the project\n");
    let outline = Client::initialized(&sealed).call("docs_outline", json!({"target": "NOTES.md"}), json!({}));
    assert!(outline.unwrap().contains("Only in the project"));
}
