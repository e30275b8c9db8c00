//! A Claude Code transcript of any size, in the proportions of real ones: about 300 records and 110
//! events a megabyte, most of its bytes in tool results that are recorded twice.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sealed::Sealed;

pub const SESSION: &str = "11111111-2222-4333-8444-555555555555";
pub const LAST_REQUEST: &str = "Now rename the ledger module, and keep its tests green.";

/// Writes a session of the sealed project where the client would, and gives its path.
pub fn claude(sealed: &Sealed, megabytes: usize) -> PathBuf {
    let cwd = sealed.project.display().to_string();
    let folder = sealed.home.join(".claude/projects").join(cwd.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    fs::create_dir_all(&folder).unwrap();
    let path = folder.join(format!("{SESSION}.jsonl"));
    let mut writer = Writer { out: BufWriter::new(File::create(&path).unwrap()), cwd, records: 0, bytes: 0, tokens: 0 };
    for turn in 0.. {
        writer.turn(turn);
        if writer.bytes >= megabytes * 1_000_000 {
            break;
        }
    }
    writer.user(LAST_REQUEST.into(), json!({}));
    writer.out.flush().unwrap();
    path
}

struct Writer {
    out: BufWriter<File>,
    cwd: String,
    records: usize,
    bytes: usize,
    tokens: usize,
}

impl Writer {
    fn turn(&mut self, turn: usize) {
        let module = format!("module_{}", turn % 40);
        let path = format!("{}/src/{module}.rs", self.cwd);
        let request = format!("Case {turn} of {module} rounds wrongly. Fix it, and do not change the public API.");
        self.user(request.into(), json!({}));

        let source = lines(260, |n| format!("\tlet total_{n} = round(\"case {turn}\", prices[{n}], \"half-up\")?;"));
        let listing =
            lines(260, |n| format!("{n:>6}→\tlet total_{n} = round(\"case {turn}\", prices[{n}], \"half-up\")?;"));
        self.call(
            "Grep",
            json!({"pattern": "round\\(", "path": "src"}),
            &lines(20, |n| format!("src/module_{n}.rs")),
            json!({}),
        );
        self.call("Read", json!({"file_path": path}), &listing, json!({"type": "text", "file": {"content": source}}));
        let patch: Vec<_> = source.lines().take(12).collect();
        let edit = json!({"file_path": path, "old_string": patch[..6].join("\n"), "new_string": patch[6..].join("\n")});
        let edited = json!({"filePath": path, "originalFile": source, "structuredPatch": [{"lines": patch}]});
        self.call("Edit", edit, "The file has been updated successfully.", edited);

        let summary = if turn.is_multiple_of(3) { "FAILED. 59 passed; 1 failed" } else { "ok. 60 passed; 0 failed" };
        let tests = lines(60, |n| format!("test {module}::case_{n} ... ok"));
        self.shell(
            &format!("cargo test {module} 2>&1 | tail -70"),
            &format!("{tests}\n\ntest result: {summary}; 0 ignored"),
        );
        self.shell(
            &format!("git log --oneline -{} && git status --short", turn % 20 + 1),
            &format!(" M src/{module}.rs"),
        );
        let account = format!("Case {turn} rounded before the discount was applied. It now rounds once, at the end. ");
        self.assistant(json!({"type": "text", "text": account.repeat(5)}));

        if self.tokens > 160_000 {
            self.tokens = 0;
            self.record("system", json!({"subtype": "compact_boundary"}));
            let summary = lines(120, |n| format!("- Module {n} was fixed, and its rounding is covered by tests."));
            self.user(summary.into(), json!({"isCompactSummary": true}));
        }
    }

    fn shell(&mut self, command: &str, output: &str) {
        self.call(
            "Bash",
            json!({"command": command}),
            output,
            json!({"stdout": output, "stderr": "", "interrupted": false}),
        );
    }

    fn call(&mut self, name: &str, input: Value, output: &str, facts: Value) {
        let id = format!("toolu_{:024}", self.records);
        self.assistant(
            json!({"type": "thinking", "thinking": "The next step follows. ".repeat(12), "signature": "x".repeat(500)}),
        );
        self.assistant(json!({"type": "tool_use", "id": id, "name": name, "input": input}));
        self.record(
            "progress",
            json!({"data": {"type": "hook_progress", "hookEvent": "PostToolUse"}, "toolUseID": id}),
        );
        self.user(
            json!([{"type": "tool_result", "tool_use_id": id, "content": output}]),
            json!({"toolUseResult": facts}),
        );
        self.tokens += 200 + output.len() / 4;
    }

    fn assistant(&mut self, block: Value) {
        let usage = json!({
            "input_tokens": 3, "cache_creation_input_tokens": 400, "cache_read_input_tokens": 20_000 + self.tokens,
            "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 400},
            "output_tokens": 120, "service_tier": "standard",
        });
        let id = format!("msg_{:024}", self.tokens);
        self.record(
            "assistant",
            json!({"message": {"id": id, "role": "assistant", "content": [block], "usage": usage}}),
        );
    }

    fn user(&mut self, content: Value, mut fields: Value) {
        fields["message"] = json!({"role": "user", "content": content});
        self.record("user", fields);
    }

    fn record(&mut self, kind: &str, fields: Value) {
        let uuid = |number: usize| format!("00000000-0000-4000-8000-{number:012x}");
        let time = jiff::Timestamp::from_second(1_790_000_000 + self.records as i64).unwrap();
        let mut record = json!({
            "parentUuid": self.records.checked_sub(1).map(uuid), "isSidechain": false, "userType": "external",
            "cwd": self.cwd, "sessionId": SESSION, "version": "2.1.358", "gitBranch": "main", "type": kind,
            "uuid": uuid(self.records), "timestamp": time,
        });
        let Value::Object(fields) = fields else { unreachable!() };
        record.as_object_mut().unwrap().extend(fields);
        let line = format!("{record}\n");
        self.out.write_all(line.as_bytes()).unwrap();
        self.records += 1;
        self.bytes += line.len();
    }
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(line).collect::<Vec<_>>().join("\n")
}
