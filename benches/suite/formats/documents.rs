//! The formats in which one JSON document holds many messages, or all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::logs;
use super::story::{self, Body, Message, Tool};

/// Writes `items` as an array between `before` and `after`.
fn write(path: PathBuf, before: &str, items: impl IntoIterator<Item = Value>, after: &str) -> PathBuf {
    let mut out = BufWriter::new(File::create(&path).unwrap());
    write!(out, "{before}[").unwrap();
    for (index, item) in items.into_iter().enumerate() {
        write!(out, "{}{item}", if index == 0 { "" } else { "," }).unwrap();
    }
    writeln!(out, "]{after}").and_then(|()| out.flush()).unwrap();
    path
}

/// The messages of each turn.
fn turns() -> impl Iterator<Item = Vec<Message>> {
    let mut messages = story::messages().peekable();
    std::iter::from_fn(move || {
        let prompt = messages.next()?;
        let rest = std::iter::from_fn(|| messages.next_if(|next| !matches!(next.body, Body::Prompt(_))));
        Some(std::iter::once(prompt).chain(rest).collect())
    })
}

pub fn gemini(folder: &Path) -> PathBuf {
    let before = r#"{"sessionId":"bench","projectHash":"0","messages":"#;
    write(folder.join("session.json"), before, story::messages().map(logs::gemini_message), "}")
}

pub fn cline(folder: &Path) -> PathBuf {
    let messages = story::messages().flat_map(|Message { id, time, body }| {
        let message =
            |role: &str, block: Value| json!({"id": id, "ts": time.as_millisecond(), "role": role, "content": [block]});
        match body {
            Body::Prompt(words) => vec![message(
                "user",
                json!({"type": "text", "text": format!("<user_input mode=\"act\">{words}</user_input>")}),
            )],
            Body::Reply(words) => vec![message("assistant", json!({"type": "text", "text": words}))],
            Body::Call(tool, output) => {
                let (name, input) = match tool {
                    Tool::Read(path) => ("read_files", json!({"files": [{"path": path}]})),
                    Tool::Edit(path) => ("editor", json!({"path": path})),
                    Tool::Shell(line) => ("run_commands", json!({"commands": [line]})),
                };
                let results = json!([{"result": output, "success": true}]);
                vec![
                    message("assistant", json!({"type": "tool_use", "id": id, "name": name, "input": input})),
                    message(
                        "user",
                        json!({"type": "tool_result", "tool_use_id": id, "name": name, "content": results}),
                    ),
                ]
            }
        }
    });
    write(folder.join("bench.messages.json"), r#"{"updated_at":"","sessionId":"bench","messages":"#, messages, "}")
}

/// The worst case: the log has just been folded into its first line.
pub fn vscode(folder: &Path) -> PathBuf {
    let request = |turn: Vec<Message>| {
        let (mut request, mut response, mut results) = (json!({}), Vec::new(), json!({}));
        for Message { id, time, body } in turn {
            let call = |tool: &str, data: Value| json!({"kind": "toolInvocationSerialized", "toolCallId": id, "toolId": tool, "isComplete": true, "toolSpecificData": data});
            match body {
                Body::Prompt(words) => request = json!({"requestId": id, "timestamp": time.as_millisecond(), "message": {"text": words}}),
                Body::Reply(words) => response.push(json!({"value": words})),
                Body::Call(Tool::Read(_), output) => {
                    response.push(call("copilot_readFile", Value::Null));
                    results[&id] = json!({"content": [{"value": output}]});
                }
                Body::Call(Tool::Edit(path), _) => response.push(json!({"kind": "textEditGroup", "uri": {"path": path}})),
                Body::Call(Tool::Shell(line), output) => response.push(call(
                    "run_in_terminal",
                    json!({"kind": "terminal", "commandLine": {"original": line}, "terminalCommandOutput": {"text": output}}),
                )),
            }
        }
        request["response"] = response.into();
        request["result"] = json!({"metadata": {"toolCallResults": results}});
        request
    };
    write(
        folder.join("session.jsonl"),
        r#"{"kind":0,"v":{"version":3,"creationDate":1,"requests":"#,
        turns().map(request),
        "}}",
    )
}

pub fn vibe(folder: &Path) -> PathBuf {
    let entry = |Message { id, time, body }| {
        let time = time.as_millisecond();
        let message = |role: &str, words: String| json!({"type": "message", "id": id, "createdAt": time, "role": role, "source": "turn_start", "content": words});
        match body {
            Body::Prompt(words) => message("user", words),
            Body::Reply(words) => message("assistant", words),
            Body::Call(tool, output) => {
                let (name, input) =
                    tool.named(["file_system.read_file", "file_system.search_replace", "file_system.bash"], "path");
                let state = json!({"status": "completed", "output": {"structured_content": {"stdout": output, "returncode": 0}}});
                json!({"type": "effect", "id": id, "createdAt": time, "detail": {"toolName": name, "input": input}, "state": state})
            }
        }
    };
    for inner in ["chunks", "generations/1"] {
        fs::create_dir_all(folder.join(inner)).unwrap();
    }
    let chunk = |(number, turn): (usize, Vec<Message>)| {
        write(folder.join(format!("chunks/{number}.json")), "", turn.into_iter().map(entry), "");
        Value::from(number.to_string())
    };
    write(
        folder.join("generations/1/manifest.json"),
        r#"{"projection_state":{"chunks":"#,
        turns().enumerate().map(chunk),
        "}}",
    );
    let current = json!({"generation": "1", "store_format": "mistral.vibe.unified-session-store/v1"});
    fs::write(folder.join("CURRENT"), current.to_string()).unwrap();
    folder.join("CURRENT")
}
