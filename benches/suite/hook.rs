//! The hooks. Their time should depend on the size of no transcript, store, history or repository.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::scripted::Script;
use crate::sealed::{Done, Sealed};
use crate::{median_time, sessions, transcript};

const HANDOFFS: usize = 5_000;
const CODEX_SESSIONS: usize = 20_000;
const FILES: usize = 100_000;

pub fn run() {
    let sealed = Sealed::with_git();
    let small = transcript::claude(&sealed, 0);
    fill_store(&sealed);
    let floor = median_time(201, || sealed.program("true"));
    println!("  with {HANDOFFS} handoffs in the store; starting `true` takes {floor:.2?}");

    let mut sessions = 0..;
    let time = median_time(21, || hook(&sealed, "SessionStart", &format!("new-{}", sessions.next().unwrap()), &small));
    println!("  start of a session: {time:.2?}");

    for megabytes in [0, 100] {
        let path = transcript::claude(&sealed, megabytes);
        let prompt = || hook(&sealed, "UserPromptSubmit", &format!("of-{megabytes}"), &path);
        // A hook exits 0 whatever happens, so only its answer shows that it reads the transcript.
        let answer = prompt().env("HANDOFF_ZONE_SMART", "1000").output().unwrap();
        assert!(String::from_utf8_lossy(&answer.stdout).contains("left the smart zone"), "{answer:?}");
        let size = fs::metadata(&path).unwrap().len() as f64 / 1e6;
        println!("  prompt, on {size:.1} MB: {:.2?}", median_time(201, prompt));
    }
    assert!(!sealed.home.join(".local/state/handoff/hook-faults.log").exists());
    departures();
}

/// Codex names no terminal, so the hook has to find the session that was last at work.
pub fn clear_among_many_sessions() {
    let sealed = Sealed::with_git();
    for number in 0..CODEX_SESSIONS {
        let (id, day) = (format!("{number:08x}-0000-4000-8000-000000000000"), number * 28 / CODEX_SESSIONS + 1);
        let (_, opening, turn) = sessions::codex(&id, &sealed.project.to_string_lossy());
        let path = format!(".codex/sessions/2025/02/{day:02}/rollout-2025-02-{day:02}T12-00-00-{id}.jsonl");
        sealed.write(sealed.home.join(path), format!("{opening}\n{}\n", turn[0]).replace("2026-12-25", "2025-02-01"));
    }
    let writer = Script::codex(&sealed, 1);
    writer.said("Fix the discount in the cart.").reply("Begun.");
    let mut sessions = 0..;
    let mut clear = || {
        let id = format!("new-{}", sessions.next().unwrap());
        let payload =
            json!({"hook_event_name": "SessionStart", "source": "clear", "session_id": id, "cwd": sealed.project});
        with_payload(&sealed, "codex", &payload)
    };
    println!("  /clear among {CODEX_SESSIONS} sessions: {:.2?}", median_time(21, &mut clear));
    let mut write_and_clear = || {
        let write = ["write", "--session", &writer.id, "--notes", "-"];
        sealed.run_with_input(&write, "## Next action\nRound half up.\n").ok();
        clear()
    };
    let answer = write_and_clear().output().unwrap();
    assert!(String::from_utf8_lossy(&answer.stdout).contains("picked up already"), "{answer:?}");
    let time = median_time(9, write_and_clear);
    println!("  the same, picking up a handoff just written: {time:.2?}");
}

fn departures() {
    let time = |sealed: &Sealed, what: &str, transcript: &Path| {
        for event in ["PreCompact", "SessionEnd"] {
            let time = median_time(3, || {
                // This waits for the draft before, and takes it away, so that each call has one to write.
                for draft in sealed.run(&["list", "--all", "--json"]).json().as_array().into_iter().flatten() {
                    fs::remove_file(draft["path"].as_str().unwrap()).unwrap();
                }
                hook(sealed, event, transcript::SESSION, transcript)
            });
            assert_eq!(sealed.run(&["list", "--all", "--json"]).json().as_array().map(Vec::len), Some(1));
            println!("  {event}, {what}: {time:.2?}");
        }
    };
    let sealed = Sealed::with_git();
    time(&sealed, "1 GB", &transcript::claude(&sealed, 1_000));
    let small = transcript::claude(&sealed, 0);
    (0..FILES).for_each(|number| drop(sealed.write(format!("src/part{}/file{number}.rs", number / 100), "// code\n")));
    time(&sealed, &format!("{FILES} untracked files"), &small);
    sealed.git(&["config", "gc.auto", "0"]);
    sealed.commit("Start");
    time(&sealed, &format!("{FILES} tracked files"), &small);
}

fn hook(sealed: &Sealed, event: &str, session: &str, transcript: &Path) -> Command {
    let payload = json!({
        "hook_event_name": event, "session_id": session, "transcript_path": transcript, "cwd": sealed.project,
        "source": "startup", "prompt": "Go on.",
    });
    with_payload(sealed, "claude", &payload)
}

fn with_payload(sealed: &Sealed, agent: &str, payload: &Value) -> Command {
    let mut command = sealed.command(&["hook", agent]);
    command.stdin(File::open(sealed.write(sealed.home.join("payload.json"), payload.to_string())).unwrap());
    command
}

/// Many handoffs that were picked up, and a return that waits for another session.
fn fill_store(sealed: &Sealed) {
    let write = |args: &[&str]| {
        let mut command = sealed.command(args);
        Done::of(command.args(["--json", "--notes", "-"]), b"## Decisions\n- Round half up.\n").json()
    };
    let first = write(&["write"]);
    let document = PathBuf::from(first["path"].as_str().unwrap());
    let log = document.with_file_name("records.jsonl");
    let record = fs::read_to_string(&log).unwrap();
    let time = &serde_json::from_str::<Value>(&record).unwrap()["time"];
    let mut records = String::new();
    for number in 0..HANDOFFS {
        let reference = format!("2g{number:04}");
        fs::copy(&document, document.with_file_name(format!("{reference}.md"))).unwrap();
        records += &record.replace(first["ref"].as_str().unwrap(), &reference).replace(transcript::SESSION, &reference);
        records += &format!("{}\n", json!({"time": time, "event": {"picked_up": {"handoff": reference, "by": null}}}));
    }
    fs::write(&log, records + &record).unwrap();
    write(&["return", "--to", write(&["fork", "How do refunds round?"])["ref"].as_str().unwrap()]);
    assert!(sealed.run(&["list", "--all", "--json"]).json().as_array().unwrap().len() > HANDOFFS);
}
