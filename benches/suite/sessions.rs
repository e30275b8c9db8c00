//! `handoff sessions` with 2,000 sessions on disk: 40 projects, four agents, 60 KB each.

use serde_json::{Value, json};

use crate::median_time;
use crate::sealed::Sealed;

const SESSIONS: usize = 2000;
const TURNS: usize = 20;
const TIME: &str = "2026-12-25T12:00:00Z";

pub fn run() {
    let sealed = Sealed::with_git();
    for number in 0..SESSIONS {
        let folder = if number % 200 < 5 { "project".into() } else { format!("other{}", number / 5 % 40) };
        let id = format!("{:08x}-0000-4000-8000-000000000000", (number as u32).wrapping_mul(2_654_435_761));
        let write = [claude, codex, copilot, pi, claude][number % 5];
        let (path, opening, turn) = write(&id, &sealed.home.join(folder).display().to_string());
        let lines = |records: &[Value]| records.iter().map(|record| format!("{record}\n")).collect::<String>();
        sealed.write(sealed.home.join(path), lines(&[opening]) + &lines(&turn).repeat(TURNS));
    }
    let listed = sealed.run(&["sessions", "--all", "--limit", "0", "--json"]).json();
    assert_eq!(listed.as_array().map(Vec::len), Some(SESSIONS));
    for arguments in [&["sessions"][..], &["sessions", "--all"], &["sessions", "--all", "--limit", "0"]] {
        println!("  {:<26} {:.1?}", arguments.join(" "), median_time(9, || sealed.command(arguments)));
    }
}

/// A transcript's path in the home, its first record, and the records of one turn.
pub type Transcript = (String, Value, Vec<Value>);

const REQUEST: &str = "The cart total ignores quantity. Fix it, and do not change the tests.";

fn answer() -> String {
    "The total now multiplies price by quantity. ".repeat(60)
}

fn claude(id: &str, cwd: &str) -> Transcript {
    let record = |role: &str, message| json!({"type": role, "uuid": role, "sessionId": id, "cwd": cwd, "gitBranch": "main", "timestamp": TIME, "message": message});
    let reply = json!({"id": "m", "content": [{"type": "text", "text": answer()}], "usage": {"input_tokens": 50_000}});
    let folder = cwd.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    let turn = vec![record("user", json!({"role": "user", "content": REQUEST})), record("assistant", reply)];
    (format!(".claude/projects/{folder}/{id}.jsonl"), json!({"type": "mode", "sessionId": id}), turn)
}

pub fn codex(id: &str, cwd: &str) -> Transcript {
    let record = |kind: &str, payload| json!({"timestamp": TIME, "type": kind, "payload": payload});
    let turn = [
        json!({"type": "user_message", "message": REQUEST}),
        json!({"type": "agent_message", "message": answer()}),
        json!({"type": "token_count", "info": {"last_token_usage": {"total_tokens": 50_000}}}),
    ];
    let meta = json!({"id": id, "cwd": cwd, "base_instructions": {"text": "Be helpful. ".repeat(1500)}});
    let path = format!(".codex/sessions/2026/12/25/rollout-2026-12-25T12-00-00-{id}.jsonl");
    (path, record("session_meta", meta), turn.map(|payload| record("event_msg", payload)).into())
}

fn copilot(id: &str, cwd: &str) -> Transcript {
    let record = |kind: &str, data| json!({"type": kind, "data": data, "id": kind, "timestamp": TIME});
    let turn = vec![
        record("user.message", json!({"content": REQUEST})),
        record("session.usage_record", json!({"usage": {"inputTokens": 50_000}})),
        record("assistant.message", json!({"content": answer()})),
    ];
    let start = record("session.start", json!({"sessionId": id, "context": {"cwd": cwd}}));
    (format!(".copilot/session-state/{id}/events.jsonl"), start, turn)
}

fn pi(id: &str, cwd: &str) -> Transcript {
    let turn = [
        json!({"role": "user", "content": REQUEST}),
        json!({"role": "assistant", "content": [{"type": "text", "text": answer()}], "usage": {"input": 50_000}}),
    ];
    let turn = turn.map(|message| json!({"type": "message", "timestamp": TIME, "message": message}));
    let path = format!(".pi/agent/sessions/-{}--/2026-12-25_{id}.jsonl", cwd.replace('/', "-"));
    (path, json!({"type": "session", "id": id, "cwd": cwd}), turn.into())
}
