//! Each step of each write fails in turn, or its writer dies there. Only the old or the new state may remain.
//!
//! `src/failpoint.rs` makes the faults, in debug builds alone.

#![cfg(debug_assertions)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::Value;

use crate::install::machine;
use crate::scripted::Script;
use crate::sealed::{Done, Sealed};

const KILLED: i32 = 137;
const WRITE: &[&str] = &["write", "--notes", "-"];
const NOTES: &str = "# Cart rounding\n## Next action\nRound once.\n";

type Files = BTreeMap<String, String>;

fn with_fault(sealed: &Sealed, fault: &str, args: &[&str]) -> Done {
    Done::of(sealed.command(args).env("HANDOFF_FAULT", fault), NOTES.as_bytes())
}

/// Runs `args` once for each fault at each step, in a fresh home, and has `judge` look at what is left.
fn at_every_step(prepare: impl Fn() -> Sealed, args: &[&str], judge: impl Fn(&Sealed, &Done)) {
    for step in 0.. {
        for kind in ["kill", "fail", "full"] {
            let sealed = prepare();
            let done = with_fault(&sealed, &format!("{kind}:{step}"), args);
            println!("{kind}:{step} {done:?}");
            if kind == "kill" && done.code != KILLED {
                assert!(step >= 7 && done.code == 0, "every write has several steps");
                return;
            }
            if done.code != KILLED {
                assert!(done.code == 0 || done.code == 2 && done.stderr.contains("hint: "));
                assert_eq!(litter(&sealed), [""; 0]);
            }
            judge(&sealed, &done);
        }
    }
}

fn is_litter(path: &str) -> bool {
    path.ends_with(".tmp")
}

fn litter(sealed: &Sealed) -> Vec<String> {
    sealed.files_in(&sealed.home).into_keys().filter(|path| is_litter(path)).collect()
}

/// The files that belong to the person: those of the project and of the agents.
fn their_files(sealed: &Sealed) -> Files {
    let mut files = sealed.files_in(&sealed.home);
    files.retain(|path, _| {
        ![".local/state", ".claude/projects", "project/.git/"].iter().any(|ours| path.starts_with(ours))
    });
    files
}

/// Each file is whole at every step, and running `args` again gives what an undisturbed run gives.
fn every_fault_is_mended(prepare: impl Fn() -> Sealed, args: &[&str], judge: impl Fn(&Sealed, &Done)) {
    let undisturbed = prepare();
    let old = their_files(&undisturbed);
    undisturbed.run_with_input(args, NOTES).ok();
    let new = their_files(&undisturbed);
    assert_ne!(old, new);
    at_every_step(prepare, args, |sealed, done| {
        let left = their_files(sealed);
        assert!(done.code != 0 || left == new, "it reported success");
        for path in old.keys().chain(new.keys()) {
            assert!([old.get(path), new.get(path)].contains(&left.get(path)), "{path}: {:?}", left.get(path));
        }
        judge(sealed, done);
        sealed.run_with_input(args, NOTES).ok();
        assert_eq!(their_files(sealed), new);
    });
}

fn with_session() -> Sealed {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said("Make the cart round only once, at the end.").reply("Will do.");
    sealed
}

fn states(sealed: &Sealed) -> Vec<String> {
    let mut states: Vec<_> = sealed.handoffs().iter().map(|row| row["state"].as_str().unwrap().to_owned()).collect();
    states.sort();
    states
}

#[test]
fn a_handoff_is_stored_whole_or_its_notes_come_back() {
    let prepare = || {
        let sealed = with_session();
        sealed.write("handoffs/001-search.md", "# Search\n");
        sealed.run(&["write"]).ok();
        sealed
    };
    at_every_step(prepare, WRITE, |sealed, done| {
        let is_stored = states(sealed) == ["open", "superseded"];
        assert!(is_stored || states(sealed) == ["open"]);
        assert!(done.code == KILLED || is_stored == (done.code == 0));
        assert!(done.code != 2 || done.stdout == NOTES);
        match sealed.files_in(&sealed.project).get("handoffs/002-cart-rounding.md") {
            Some(copy) => assert!(is_stored && copy.contains("Round once.")),
            None => assert!(done.code != 0 || done.stderr.contains("its copy is not")),
        }
        assert_eq!(sealed.run(&["pickup", "--session", "00000001"]).ok().contains("Round once."), is_stored);
        sealed.run_with_input(WRITE, NOTES).ok();
        assert_eq!(states(sealed).iter().filter(|state| *state != "superseded").count(), 1);
        assert_eq!(litter(sealed), [""; 0]);
    });
}

#[test]
fn a_thread_is_updated_or_untouched() {
    let prepare = || {
        let sealed = with_session();
        sealed.write("cart.md", "# Cart\n\n## Goal\nRight totals.\n\n## Next action\nRead.\n\n## Log\nMine.\n");
        sealed
    };
    every_fault_is_mended(prepare, &["write", "--notes", "-", "--into", "cart.md"], |_, done| {
        assert!(done.code != 2 || done.stdout == NOTES);
    });
}

fn with_log() -> Sealed {
    let sealed = Sealed::new();
    sealed.write("log.md", "# Log\n## 2026-01-01\nFirst.\n## 2026-01-02\nSecond.\n## 2026-01-03\nThird.\n");
    sealed.write("notes/index.md", "[start](../log.md#2026-01-01)\n");
    sealed
}

fn no_entry_is_lost(sealed: &Sealed, _: &Done) {
    let files = sealed.files_in(&sealed.project);
    for entry in ["First.", "Second.", "Third."] {
        assert!(files.iter().any(|(path, text)| !is_litter(path) && text.contains(entry)), "{entry}");
    }
}

#[test]
fn a_move_loses_nothing_and_can_be_finished() {
    every_fault_is_mended(with_log, &["docs", "move", "log.md#2026-01-01", "old/first.md"], no_entry_is_lost);
}

#[test]
fn a_rotation_loses_nothing_and_can_be_finished() {
    every_fault_is_mended(with_log, &["docs", "rotate", "log.md", "--keep", "1"], no_entry_is_lost);
}

const SETTINGS: &str = "{\n  // Mine.\n  \"theme\": \"a private value\"\n}\n";

fn with_settings() -> Sealed {
    let sealed = Sealed::new();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_handoff"), sealed.home.join("bin/handoff")).unwrap();
    let path = sealed.write(sealed.home.join(".gemini/settings.json"), SETTINGS);
    fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
    sealed
}

/// With settings as the values that they hold, in whichever order they were added.
fn their_values(sealed: &Sealed) -> BTreeMap<String, Value> {
    let value =
        |text: String| jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap_or(Value::String(text));
    their_files(sealed).into_iter().map(|(path, text)| (path, value(text))).collect()
}

/// Hooks and the server are added to one file in turn, so between old and new it can hold one of them.
#[test]
fn an_interrupted_install_can_be_finished_and_undone() {
    let undisturbed = with_settings();
    let old = their_files(&undisturbed);
    undisturbed.run(&["install", "gemini"]).ok();
    let new = their_values(&undisturbed);
    at_every_step(with_settings, &["install", "gemini"], |sealed, done| {
        assert!(done.code != 0 || their_values(sealed) == new);
        for (path, _) in their_files(sealed).iter().filter(|(_, text)| text.contains("a private")) {
            assert_eq!(fs::metadata(sealed.home.join(path)).unwrap().permissions().mode() & 0o777, 0o600, "{path}");
        }
        sealed.run(&["install", "gemini"]).ok();
        assert_eq!(their_values(sealed), new);
        sealed.run(&["uninstall"]).ok();
        assert_eq!(their_files(sealed), old);
    });
}

#[test]
fn an_interrupted_uninstall_can_be_finished() {
    let prepare = || {
        let sealed = with_settings();
        sealed.run(&["install", "gemini"]).ok();
        sealed
    };
    let old = their_files(&with_settings());
    at_every_step(prepare, &["uninstall"], |sealed, _| {
        sealed.run(&["uninstall"]).ok();
        assert_eq!(their_files(sealed), old);
    });
}

#[test]
fn a_read_only_home_changes_nothing_and_says_what_to_do() {
    let sealed = machine();
    sealed.write("log.md", "## 2026-01-01\nFirst.\n## 2026-01-02\nSecond.\n");
    let before = their_files(&sealed);
    let fault = format!("read-only:{}", sealed.home.display());
    for args in [
        WRITE,
        &["write", "--notes", "-", "--into", "log.md"],
        &["install", "claude"],
        &["docs", "move", "log.md#2026-01-01", "old.md"],
        &["docs", "rotate", "log.md", "--keep", "1"],
    ] {
        let done = with_fault(&sealed, &fault, args);
        assert!(args[0] != "write" || done.stdout == NOTES, "{done:?}");
        let message = done.refusal();
        assert!(message.contains("read-only") && message.contains("writable"), "{message}");
        assert_eq!(their_files(&sealed), before);
    }
}

#[test]
fn a_read_back_that_differs_is_a_failure() {
    let sealed = with_session();
    let failures = (0..17).map(|step| with_fault(&sealed, &format!("fail:{step}"), WRITE).refusal());
    assert_eq!(failures.filter(|message| message.contains("read back differs")).count(), 4);
    assert!(sealed.handoffs().is_empty());
}

pub fn sandbox(sealed: &Sealed) -> String {
    format!("read-only:{}", sealed.home.join(".local").display())
}

/// One handoff from before, and a second that was written and picked up in a sandbox.
fn after_a_sandboxed_call() -> Sealed {
    let sealed = with_session();
    sealed.run(&["write"]).ok();
    let written = with_fault(&sealed, &sandbox(&sealed), &["write", "--notes", "-", "--json"]);
    assert!(written.stderr.contains("The next call outside the sandbox moves it in"), "{written:?}");
    let written = written.json();
    assert!(PathBuf::from(written["path"].as_str().unwrap()).starts_with(sealed.home.join("tmp")));
    let pickup = with_fault(&sealed, &sandbox(&sealed), &["pickup", written["ref"].as_str().unwrap()]);
    assert!(pickup.ok().contains("Round once."));
    sealed
}

#[test]
fn what_a_sandbox_kept_out_is_moved_in_once() {
    at_every_step(after_a_sandboxed_call, &["list"], |sealed, _| {
        assert_eq!(states(sealed), ["picked_up", "superseded"]);
        assert!(sealed.files_in(&sealed.home.join("tmp")).values().all(String::is_empty));
        let private = sealed.files_in(&sealed.home.join(".local"));
        assert_eq!(
            private.values().filter(|text| text.contains("Round once.")).count(),
            3,
            "document, items and notes"
        );
        let (_, log) = private.iter().find(|(path, _)| path.ends_with("records.jsonl")).unwrap();
        assert_eq!(log.lines().filter(|line| serde_json::from_str::<Value>(line).is_ok()).count(), 3);
    });
}

#[test]
fn a_temp_folder_that_others_can_write_is_neither_used_nor_believed() {
    let sealed = after_a_sandboxed_call();
    let root = fs::read_dir(sealed.home.join("tmp")).unwrap().next().unwrap().unwrap().path();
    fs::set_permissions(root, fs::Permissions::from_mode(0o777)).unwrap();
    assert_eq!(states(&sealed), ["open"]);
    assert!(with_fault(&sealed, &sandbox(&sealed), WRITE).refusal().contains("open to other users"));
}
