//! The hook that runs on every prompt. Its time should depend on neither the transcript's size nor the store's.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::sealed::{Done, Sealed};
use crate::{median_time, transcript};

const HANDOFFS: usize = 2_000;

pub fn run() {
    let sealed = Sealed::with_git();
    let small = transcript::claude(&sealed, 0);
    fill_store(&sealed);
    let floor = median_time(201, || sealed.program("true"));
    println!("  with {} records in the store; starting `true` takes {floor:.2?}", 2 * HANDOFFS);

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
}

fn hook(sealed: &Sealed, event: &str, session: &str, transcript: &Path) -> Command {
    let payload = json!({
        "hook_event_name": event, "session_id": session, "transcript_path": transcript, "cwd": sealed.project,
        "source": "startup", "prompt": "Go on.",
    });
    let mut command = sealed.command(&["hook", "claude"]);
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
