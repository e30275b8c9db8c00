//! Fifty writers and hooks at once lose and mix nothing.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::scripted::Script;
use crate::sealed::{Done, Sealed};

const CROWD: u32 = 50;

type Call = (Command, String);

/// Each process waits for its input, so all of them are running before any begins.
fn at_once(calls: impl IntoIterator<Item = Call>) -> Vec<Done> {
    let start = |(mut command, input): Call| {
        (command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(), input)
    };
    let mut children: Vec<_> = calls.into_iter().map(start).collect();
    for (child, input) in &mut children {
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    }
    children.into_iter().map(|(child, _)| child.wait_with_output().unwrap().into()).collect()
}

fn session(sealed: &Sealed, number: u32) -> Script<'_> {
    let script = Script::claude(sealed, number);
    script.at("10:00").said(&format!("Make cart <{number}> round only once, please.")).reply("Will do.");
    script
}

fn writer(sealed: &Sealed, script: &Script, number: u32) -> Call {
    let notes = format!("# Cart rounding\n## Next action\nRound <{number}> once.\n");
    (sealed.command(&["write", "--json", "--notes", "-", "--session", &script.id]), notes)
}

fn hook(sealed: &Sealed, script: &Script) -> Call {
    let payload = json!({
        "hook_event_name": "PreCompact", "session_id": script.id, "transcript_path": script.path, "cwd": sealed.project,
    });
    (sealed.command(&["hook", "claude"]), payload.to_string())
}

fn numbers_in(text: &str) -> BTreeSet<u32> {
    text.split('<').filter_map(|rest| rest.split_once('>')?.0.parse().ok()).collect()
}

fn all_went_well(sealed: &Sealed, calls: &[Done]) {
    assert!(calls.iter().all(|done| done.code == 0), "{calls:#?}");
    // Drafts go on behind their hooks, and any command waits for them.
    sealed.handoffs();
    let files = sealed.files_in(&sealed.home);
    assert_eq!(files.iter().find(|(path, _)| path.ends_with(".tmp") || path.ends_with("hook-faults.log")), None);
}

#[test]
fn every_session_keeps_its_own_handoff() {
    let sealed = Sealed::new();
    let scripts: Vec<_> = (0..CROWD).map(|number| session(&sealed, number)).collect();
    let call = |(number, script)| if number % 2 == 0 { writer(&sealed, script, number) } else { hook(&sealed, script) };
    all_went_well(&sealed, &at_once((0..).zip(&scripts).map(call)));
    let rows = sealed.handoffs();
    assert_eq!(rows.len(), scripts.len());
    for (number, script) in (0..).zip(&scripts) {
        let row = rows.iter().find(|row| row["session"] == script.id).unwrap();
        assert!(row["state"] == "open" && row["notes"] == (number % 2 == 0), "{row}");
        assert_eq!(numbers_in(&sealed.read(row["path"].as_str().unwrap())), [number].into());
    }
}

#[test]
fn one_sessions_handoffs_supersede_each_other_and_no_draft_hides_their_notes() {
    let sealed = Sealed::new();
    let script = session(&sealed, 0);
    let call = |number| if number % 10 == 5 { writer(&sealed, &script, number) } else { hook(&sealed, &script) };
    all_went_well(&sealed, &at_once((0..CROWD).map(call)));
    let rows = sealed.handoffs();
    assert_eq!(rows.iter().filter(|row| row["automatic"] == false).count(), 5);
    let open: Vec<_> = rows.iter().filter(|row| row["state"] == "open").collect();
    assert!(matches!(open[..], [row] if row["notes"] == true), "{open:#?}");
    assert!(sealed.run(&["pickup"]).ok().contains("> once."));
}

#[cfg(unix)]
#[test]
fn parallel_notes_of_one_session_all_stay() {
    let sealed = Sealed::new();
    let script = session(&sealed, 0);
    let call = |number| {
        let notes = format!("## Constraints\n- Never use lib<{number}>.\n");
        (sealed.command(&["write", "--notes", "-", "--session", &script.id]), notes)
    };
    all_went_well(&sealed, &at_once((1..=12).map(call)));
    let pickup = sealed.run(&["pickup"]).ok();
    assert!(numbers_in(&pickup).is_superset(&(1..=12).collect()), "{pickup}");
}

#[test]
fn handoffs_that_want_the_same_file_name_each_get_one() {
    for neighbour in ["2026-01-05-search.md", "001-search.md"] {
        let sealed = Sealed::new();
        sealed.write(format!("handoffs/{neighbour}"), "# Search\n");
        let scripts: Vec<_> = (0..CROWD).map(|number| session(&sealed, number)).collect();
        let calls = at_once((0..).zip(&scripts).map(|(number, script)| writer(&sealed, script, number)));
        all_went_well(&sealed, &calls);
        for (number, done) in (0..).zip(&calls) {
            let path = done.json()["path"].as_str().unwrap().to_owned();
            assert!(path.contains("project/handoffs/"), "{done:?}");
            assert_eq!(numbers_in(&sealed.read(path)), [number].into());
        }
        assert_eq!(sealed.files_in(&sealed.project).len(), calls.len() + 1);
    }
}

#[cfg(unix)]
#[test]
fn no_writer_undoes_anothers_update_of_a_thread() {
    let sealed = Sealed::new();
    sealed.write("cart.md", "# Cart\n\n## Goal\nRight totals.\n\n## Next action\nRead.\n");
    let call = |number| {
        (
            sealed.command(&["write", "--notes", "-", "--into", "cart.md"]),
            format!("## Unresolved work\n- Cart <{number}>\n"),
        )
    };
    let mut succeeded = BTreeSet::new();
    for (number, done) in (0..).zip(at_once((0..CROWD).map(call))) {
        if done.code == 0 {
            succeeded.insert(number);
        } else {
            assert_eq!(numbers_in(&done.stdout), [number].into());
            let message = done.refusal();
            assert!(message.contains("changed while it was being edited\nhint: try again"), "{message}");
        }
    }
    assert!(!succeeded.is_empty());
    assert_eq!(numbers_in(&sealed.read("cart.md")), succeeded);
}

#[cfg(all(unix, debug_assertions))]
#[test]
fn writers_inside_and_outside_a_sandbox_all_arrive() {
    let sealed = Sealed::new();
    let scripts: Vec<_> = (0..CROWD).map(|number| session(&sealed, number)).collect();
    let mut calls: Vec<_> = (0..).zip(&scripts).map(|(number, script)| writer(&sealed, script, number)).collect();
    for (command, _) in calls.iter_mut().step_by(2) {
        command.env("HANDOFF_FAULT", crate::faults::sandbox(&sealed));
    }
    all_went_well(&sealed, &at_once(calls));
    let rows = sealed.handoffs();
    assert_eq!(rows.len(), scripts.len());
    assert!(rows.iter().all(|row| row["path"].as_str().unwrap().contains(".local/state")), "{rows:#?}");
}
