//! The formats with one record a line.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::story::{self, Body, FOLDER, Message, Tool};

fn write(folder: &Path, header: Option<Value>, records: impl FnMut(Message) -> Vec<Value>) -> PathBuf {
    let path = folder.join("session.jsonl");
    let mut out = BufWriter::new(File::create(&path).unwrap());
    header.into_iter().chain(story::messages().flat_map(records)).for_each(|record| writeln!(out, "{record}").unwrap());
    out.flush().unwrap();
    path
}

pub fn codex(folder: &Path) -> PathBuf {
    let header = json!({"type": "session_meta", "payload": {"id": "bench", "cwd": FOLDER, "source": "cli"}});
    write(folder, Some(header), |Message { id, time, body }| {
        let item = |payload: Value| json!({"timestamp": time, "type": "response_item", "payload": payload});
        let text = |role: &str, kind: &str, text: &str| {
            item(json!({"type": "message", "role": role, "content": [{"type": kind, "text": text}]}))
        };
        match body {
            Body::Prompt(words) => vec![
                text("user", "input_text", &words),
                json!({"timestamp": time, "type": "event_msg", "payload": {"type": "user_message", "message": words}}),
            ],
            Body::Reply(words) => vec![text("assistant", "output_text", &words)],
            Body::Call(tool, output) => {
                let line = match tool {
                    Tool::Read(path) => format!("cat {path}"),
                    Tool::Edit(path) => {
                        format!("apply_patch <<EOF\n*** Begin Patch\n*** Update File: {path}\n*** End Patch\nEOF")
                    }
                    Tool::Shell(line) => line,
                };
                let (arguments, output) =
                    (json!({"cmd": line}).to_string(), format!("Process exited with code 0\nOutput:\n{output}"));
                vec![
                    item(
                        json!({"type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": id}),
                    ),
                    item(json!({"type": "function_call_output", "call_id": id, "output": output})),
                ]
            }
        }
    })
}

pub fn copilot(folder: &Path) -> PathBuf {
    let header = json!({"type": "session.start", "data": {"sessionId": "bench", "context": {"cwd": FOLDER}}});
    write(folder, Some(header), |Message { id, time, body }| {
        let event = |kind: &str, data: Value| json!({"type": kind, "id": id, "timestamp": time, "data": data});
        match body {
            Body::Prompt(words) => vec![event("user.message", json!({"content": words}))],
            Body::Reply(words) => vec![event("assistant.message", json!({"content": words}))],
            Body::Call(tool, output) => {
                let (name, arguments) = tool.named(["view", "edit", "bash"], "path");
                vec![
                    event("tool.execution_start", json!({"toolCallId": id, "toolName": name, "arguments": arguments})),
                    event(
                        "tool.execution_complete",
                        json!({"toolCallId": id, "success": true, "result": {"content": output}}),
                    ),
                ]
            }
        }
    })
}

pub fn gemini(folder: &Path) -> PathBuf {
    write(folder, Some(json!({"sessionId": "bench", "projectHash": "0"})), |message| vec![gemini_message(message)])
}

pub fn gemini_message(Message { id, time, body }: Message) -> Value {
    match body {
        Body::Prompt(words) => json!({"id": id, "timestamp": time, "type": "user", "content": words}),
        Body::Reply(words) => json!({"id": id, "timestamp": time, "type": "gemini", "content": words}),
        Body::Call(tool, output) => {
            let (name, arguments) = tool.named(["read_file", "replace", "run_shell_command"], "file_path");
            let result = json!([{"functionResponse": {"response": {"output": output}}}]);
            let call = json!({"id": id, "name": name, "args": arguments, "status": "success", "result": result});
            json!({"id": id, "timestamp": time, "type": "gemini", "toolCalls": [call]})
        }
    }
}

pub fn pi(folder: &Path) -> PathBuf {
    let mut last = None;
    write(folder, Some(json!({"type": "session", "id": "bench", "cwd": FOLDER})), |Message { id, time, body }| {
        let mut entry = |id: String, message: Value| json!({"type": "message", "parentId": last.replace(id.clone()), "id": id, "timestamp": time, "message": message});
        match body {
            Body::Prompt(words) => vec![entry(id, json!({"role": "user", "content": words}))],
            Body::Reply(words) => {
                vec![entry(id, json!({"role": "assistant", "content": [{"type": "text", "text": words}]}))]
            }
            Body::Call(tool, output) => {
                let (name, arguments) = tool.named(["read", "edit", "bash"], "path");
                let call = json!({"type": "toolCall", "id": id, "name": name, "arguments": arguments});
                vec![
                    entry(id.clone(), json!({"role": "assistant", "content": [call]})),
                    entry(format!("{id}r"), json!({"role": "toolResult", "toolCallId": id, "content": output})),
                ]
            }
        }
    })
}

pub fn kimi(folder: &Path) -> PathBuf {
    write(folder, Some(json!({"type": "metadata", "protocol_version": "1.5"})), |Message { id, time, body }| {
        let time = time.as_millisecond();
        let event = |event: Value| json!({"type": "context.append_loop_event", "time": time, "event": event});
        match body {
            Body::Prompt(words) => {
                let message = json!({"id": id, "role": "user", "content": words, "origin": {"kind": "user"}});
                vec![json!({"type": "context.append_message", "time": time, "message": message})]
            }
            Body::Reply(words) => {
                vec![event(json!({"type": "content.part", "uuid": id, "part": {"type": "text", "text": words}}))]
            }
            Body::Call(tool, output) => {
                let (name, arguments) = tool.named(["Read", "Edit", "Bash"], "path");
                vec![
                    event(json!({"type": "tool.call", "toolCallId": id, "name": name, "args": arguments})),
                    event(json!({"type": "tool.result", "toolCallId": id, "result": {"output": output}})),
                ]
            }
        }
    })
}

/// It has no results, so the outputs stand for what the agent writes.
pub fn cursor(folder: &Path) -> PathBuf {
    write(folder, None, |message| {
        let (role, block) = match message.body {
            Body::Prompt(words) => {
                ("user", json!({"type": "text", "text": format!("<user_query>\n{words}\n</user_query>")}))
            }
            Body::Reply(words) => ("assistant", json!({"type": "text", "text": words})),
            Body::Call(tool, output) => {
                let (name, mut input) = tool.named(["Write", "StrReplace", "Shell"], "path");
                input["contents"] = output.into();
                ("assistant", json!({"type": "tool_use", "name": name, "input": input}))
            }
        };
        vec![json!({"role": role, "message": {"content": [block]}})]
    })
}
