//! The formats in SQLite, with the columns and indexes that a reader uses.

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::{Value, json};

use super::story::{self, Body, FOLDER, Message};

fn write(path: PathBuf, schema: &str, fill: impl FnOnce(&Connection)) -> PathBuf {
    let database = Connection::open(&path).unwrap();
    database.execute_batch(&format!("BEGIN; {schema}")).unwrap();
    fill(&database);
    database.execute_batch("COMMIT").unwrap();
    path
}

pub fn opencode(folder: &Path) -> PathBuf {
    let schema = format!(
        "CREATE TABLE session AS SELECT 'ses_1' id, '{FOLDER}' directory, 'Bench' title, 1 time_updated, NULL revert,
             NULL permission, NULL parent_id;
         CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, data);
         CREATE TABLE part (id TEXT PRIMARY KEY, message_id, data);
         CREATE INDEX part_of_message ON part (message_id, id);
         CREATE TABLE todo (session_id, content, status, position);"
    );
    write(folder.join("opencode.db"), &schema, |database| {
        for Message { id, time, body } in story::messages() {
            let (role, part) = match body {
                Body::Prompt(words) => ("user", json!({"type": "text", "text": words})),
                Body::Reply(words) => ("assistant", json!({"type": "text", "text": words})),
                Body::Call(tool, output) => {
                    let (name, input) = tool.named(["read", "edit", "bash"], "filePath");
                    let state =
                        json!({"status": "completed", "input": input, "output": output, "metadata": {"exit": 0}});
                    ("assistant", json!({"type": "tool", "callID": id, "tool": name, "state": state}))
                }
            };
            let time = time.as_millisecond();
            let message = json!({"role": role, "time": {"created": time, "completed": time}});
            database
                .execute("INSERT INTO message VALUES (?, 'ses_1', ?, ?)", (&id, time, message.to_string()))
                .unwrap();
            database.execute("INSERT INTO part VALUES (?1, ?1, ?2)", (&id, part.to_string())).unwrap();
        }
    })
}

pub fn goose(folder: &Path) -> PathBuf {
    let schema = format!(
        "CREATE TABLE schema_version AS SELECT 16 version;
         CREATE TABLE sessions AS SELECT '1' id, 'Bench' name, 'user' session_type, '{FOLDER}' working_dir, NULL updated_at;
         CREATE TABLE messages (id INTEGER PRIMARY KEY, message_id, session_id, role, content_json, created_timestamp, metadata_json);
         CREATE INDEX message_of_session ON messages (session_id);"
    );
    write(folder.join("sessions.db"), &schema, |database| {
        for Message { id, time, body } in story::messages() {
            let add = |role: &str, block: Value| {
                let sql = "INSERT INTO messages VALUES (NULL, ?, '1', ?, ?, ?, '{}')";
                database.execute(sql, (&id, role, json!([block]).to_string(), time.as_second())).unwrap();
            };
            match body {
                Body::Prompt(words) => add("user", json!({"type": "text", "text": words})),
                Body::Reply(words) => add("assistant", json!({"type": "text", "text": words})),
                Body::Call(tool, output) => {
                    let (name, arguments) = tool.named(["analyze", "edit", "shell"], "path");
                    add(
                        "assistant",
                        json!({"type": "toolRequest", "id": id, "toolCall": {"value": {"name": name, "arguments": arguments}}}),
                    );
                    add(
                        "user",
                        json!({"type": "toolResponse", "id": id, "toolResult": {"value": {"content": [{"text": output}]}}}),
                    );
                }
            }
        }
    })
}

pub fn cursor_editor(folder: &Path) -> PathBuf {
    let schema = "CREATE TABLE ItemTable (key TEXT UNIQUE, value); CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value);";
    write(folder.join("state.vscdb"), schema, |database| {
        let set = |key: String, value: Value| {
            database.execute("INSERT INTO cursorDiskKV VALUES (?, ?)", (key, value.to_string())).unwrap()
        };
        let mut headers = Vec::new();
        for Message { id, time, body } in story::messages() {
            let mut bubble = match body {
                Body::Prompt(words) => json!({"type": 1, "text": words}),
                Body::Reply(words) => json!({"type": 2, "text": words}),
                Body::Call(tool, output) => {
                    let (name, params) =
                        tool.named(["read_file_v2", "edit_file_v2", "run_terminal_command_v2"], "targetFile");
                    let (params, result) = (params.to_string(), json!({"output": output}).to_string());
                    json!({"type": 2, "toolFormerData": {"name": name, "status": "completed", "params": params, "result": result}})
                }
            };
            (bubble["bubbleId"], bubble["createdAt"]) = (json!(id), json!(time));
            set(format!("bubbleId:bench:{id}"), bubble);
            headers.push(json!({"bubbleId": id}));
        }
        set("composerData:bench".into(), json!({"fullConversationHeadersOnly": headers}));
    })
}

pub fn cursor_cli(folder: &Path) -> PathBuf {
    write(folder.join("store.db"), "CREATE TABLE blobs (data BLOB);", |database| {
        let add = |role: &str, block: Value| {
            let message = json!({"role": role, "content": [block]});
            database.execute("INSERT INTO blobs VALUES (?)", [message.to_string().into_bytes()]).unwrap();
        };
        for Message { id, body, .. } in story::messages() {
            match body {
                Body::Prompt(words) => {
                    add("user", json!({"type": "text", "text": format!("<user_query>\n{words}\n</user_query>")}))
                }
                Body::Reply(words) => add("assistant", json!({"type": "text", "text": words})),
                Body::Call(tool, output) => {
                    let (name, arguments) = tool.named(["Read", "StrReplace", "Shell"], "path");
                    add(
                        "assistant",
                        json!({"type": "tool-call", "toolCallId": id, "toolName": name, "args": arguments}),
                    );
                    add("tool", json!({"type": "tool-result", "toolCallId": id, "result": output}));
                }
            }
        }
    })
}
