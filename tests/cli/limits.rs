//! Input past a limit is refused quickly and in little memory. Unusual paths work from end to end.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use serde_json::json;

use crate::drafting::{RED, TESTS};
use crate::scripted::{Script, section};
use crate::sealed::{Done, Sealed};

const MB: u64 = 1 << 20;

/// Runs the rest of a shell line after `handoff`, with ten seconds of processor time and `megabytes` of address space.
fn capped(sealed: &Sealed, megabytes: u64, line: &str) -> Done {
    let script = format!("ulimit -v {} && ulimit -t 10 && exec \"$0\" {line}", megabytes << 10);
    let mut shell = sealed.program("sh");
    // Otherwise glibc reserves 64 MB for each thread.
    shell.env("MALLOC_ARENA_MAX", "1").args(["-c", &script, env!("CARGO_BIN_EXE_handoff")]);
    Done::of(&mut shell, b"")
}

/// Adds a hole, which takes no room on disk.
fn grow(path: &Path, size: u64) {
    File::options().write(true).open(path).unwrap().set_len(size).unwrap();
}

#[track_caller]
fn all_refuse(sealed: &Sealed, lines: &[&str], cause: &str) {
    let wrong = lines.iter().map(|line| (line, capped(sealed, 200, line)));
    let wrong: Vec<_> = wrong.filter(|(_, done)| done.code != 2 || !done.stderr.contains(cause)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_transcript_over_4_gb() {
    for is_claude in [true, false] {
        let sealed = Sealed::new();
        let script = if is_claude { Script::claude(&sealed, 1) } else { Script::codex(&sealed, 1) };
        script.said("Fix the cart, please.").reply("Done.");
        grow(&script.path, 4096 * MB + 1);
        let by_path = format!("--session {}", script.path.display());
        for command in ["status", "inspect", "draft", "write", "fork cart", "pickup", "recall cart", "docs cost"] {
            let lines = [format!("{command} --session {}", script.id), format!("{command} {by_path}")];
            all_refuse(&sealed, &[&lines[0], &lines[1]], "is over 4 GB, the limit for a transcript");
        }
        // Only its content would tell which project a Codex session belongs to.
        if is_claude {
            assert!(capped(&sealed, 200, "sessions").stderr.contains("is over 4 GB"));
            all_refuse(&sealed, &["pickup", "write"], "is over 4 GB");
        }
    }
}

#[test]
fn a_line_over_64_mb_costs_that_record_alone() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Fix the cart, please.");
    grow(&script.path, 600 * MB);
    File::options().append(true).open(&script.path).unwrap().write_all(b"\n").unwrap();
    script.ran(TESTS, 1, RED);
    let done = capped(&sealed, 500, "draft");
    assert!(done.stderr.contains("1 record") || done.stdout.contains("1 record"), "{done:?}");
    let draft = done.ok();
    assert!(draft.contains("Fix the cart") && draft.contains("**failed**"), "{draft}");
}

#[test]
fn a_markdown_file_over_64_mb() {
    let sealed = Sealed::new();
    grow(&sealed.write("big.md", "# Big\n## A\n"), 64 * MB + 1);
    sealed.write("small.md", "# Small\n## A\nText.\n");
    let lines = [
        "check big.md",
        "write --notes small.md --into big.md",
        "docs outline big.md",
        "docs read big.md#a",
        "docs cost big.md",
        "docs move big.md#a small.md",
        "docs move small.md#a big.md",
        "docs rotate big.md",
    ];
    all_refuse(&sealed, &lines, "big.md is over 64 MB, the limit for a Markdown file");
    for line in ["docs outline .", "docs lint"] {
        let done = capped(&sealed, 400, line);
        assert!(format!("{done:?}").contains("big.md is over 64 MB"), "{line}: {done:?}");
    }
}

#[test]
fn a_file_to_pick_up_over_8_mb() {
    let sealed = Sealed::new();
    sealed.write("HANDOFF.md", "# Cart\n## Next\n- Round totals.\n".repeat(300_000));
    let lines = ["pickup", "pickup HANDOFF.md", "verify HANDOFF.md", "launch claude HANDOFF.md --print"];
    all_refuse(&sealed, &lines, "HANDOFF.md is over 8 MB, the limit for a file to pick up");
}

#[test]
fn a_transcript_that_unpacks_to_over_512_mb() {
    let sealed = Sealed::new();
    let script = Script::codex(&sealed, 1);
    script.said("Fix the cart, please.");
    let frame = zstd::encode_all((sealed.read(&script.path) + &"\n".repeat(MB as usize)).as_bytes(), 1).unwrap();
    sealed.write("long.jsonl.zst", frame.repeat(5000));
    all_refuse(&sealed, &["draft --session long.jsonl.zst"], "is over 512 MB");
}

#[test]
fn a_stored_handoff_that_has_grown_past_64_mb() {
    let sealed = Sealed::new();
    let written = sealed.run_with_input(&["write", "--notes", "-", "--json"], "## Goal\nRight totals.\n").json();
    grow(Path::new(written["path"].as_str().unwrap()), 64 * MB + 1);
    for command in ["show", "pickup", "check", "verify"] {
        all_refuse(&sealed, &[&format!("{command} {}", written["ref"])], "is over 64 MB");
    }
}

#[test]
fn notes_over_1_mb() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said("Fix the cart, please.");
    grow(&sealed.write("notes.md", "## Goal\n"), MB + 1);
    for command in ["write", "draft", "fork cart", "return"] {
        for notes in ["notes.md", "/dev/zero", "- </dev/zero"] {
            all_refuse(&sealed, &[&format!("{command} --notes {notes}")], "is over 1 MB, the limit for notes");
        }
    }
}

#[test]
fn settings_over_their_limit_and_a_hook_payload_without_end() {
    let sealed = Sealed::new();
    grow(&sealed.write(".handoff.toml", ""), 64 * MB + 1);
    grow(&sealed.write(sealed.home.join(".gemini/settings.json"), ""), 64 * MB + 1);
    all_refuse(&sealed, &["list", "redact", "install gemini"], "is over 64 MB, the limit for a settings file");
    assert_eq!(capped(&sealed, 400, "hook claude </dev/zero").ok(), "");
    assert!(sealed.read(sealed.home.join(".local/state/handoff/hook-faults.log")).contains("is over 64 MB"));
}

#[test]
fn a_device_or_a_pipe_is_never_read_as_a_document() {
    let sealed = Sealed::new();
    std::os::unix::fs::symlink("/dev/zero", sealed.project.join("zero.md")).unwrap();
    Done::of(sealed.program("mkfifo").arg("pipe.md"), b"").ok();
    for command in ["pickup", "check", "verify", "docs read", "docs rotate", "inspect --session"] {
        all_refuse(&sealed, &[&format!("{command} ./zero.md"), &format!("{command} ./pipe.md")], "not a regular file");
    }
}

#[test]
fn paths_with_spaces_and_other_scripts() {
    let sealed = Sealed::named("Zażółć 漢字 it's ");
    sealed.git(&["init", "--quiet"]);
    sealed.write("handoffs/2026-01-05-żółw.md", "# Żółw\n");
    let file = "źródła/mój koszyk.py";
    sealed.write(file, "1");
    sealed.commit("Start");
    let script = Script::claude(&sealed, 1);
    script.said("Napraw koszyk, proszę, bez zmiany sygnatury.").edit(file, "2").ran(TESTS, 1, RED);
    let notes = format!(
        "# Zaokrąglanie 合計\n## Next action\nRead `{file}`.\n## Verified facts\n- It rounds (file: `{file}:1`)\n"
    );
    let written = script.handoff(&["write", "--json", "--notes", "-"], &notes).json();
    let copy = written["path"].as_str().unwrap();
    assert!(
        copy.ends_with("handoffs/2026-12-25-zaokrąglanie-合計.md") && written["findings"] == json!([]),
        "{written}"
    );
    sealed.run(&["check", copy]).ok();
    sealed.write(file, "3");
    let pickup = sealed.run(&["pickup", copy]).ok();
    assert!(section(&pickup, "Changed since this was written").contains(&format!("`{file}` was edited")), "{pickup}");
    assert!(sealed.run(&["recall", &format!("{}:e1", written["ref"].as_str().unwrap())]).ok().contains("proszę"));
}

#[test]
fn a_transcript_recorded_on_windows() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Fix the discount test.\r\nNever change the signature of total().");
    script.tool("Edit", json!({"file_path": r"c:\Users\Zoë K\shop\src\cart.py"}), "The file has been updated.", false);
    script.tool(
        "PowerShell",
        json!({"command": "python -m unittest"}),
        &format!("Exit code 1\r\n{}", RED.replace('\n', "\r\n")),
        true,
    );
    let folder = json!(r"C:\Users\Zoë K\shop").to_string();
    let recorded = sealed.read(&script.path).replace(&json!(sealed.project).to_string(), &folder).replace('\n', "\r\n");
    fs::remove_dir_all(sealed.home.join(".claude")).unwrap();
    let utf_16 = format!("\u{feff}{recorded}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [("utf-8.jsonl", recorded.into_bytes()), ("utf-16.jsonl", utf_16)] {
        sealed.write(name, bytes);
        let reference = sealed.run(&["write", "--json", "--session", name]).json()["ref"].as_str().unwrap().to_owned();
        let pickup = sealed.run(&["pickup", &reference]).ok();
        assert!(section(&pickup, "Repos / files / paths").contains("`src/cart.py`"), "{pickup}");
        assert!(section(&pickup, "Unresolved work").contains("`python -m unittest` **failed**"), "{pickup}");
        assert!(pickup.contains("Never change the signature") && !pickup.contains('\r'), "{pickup}");
        assert!(sealed.run(&["recall", &format!("{reference}:e3")]).ok().contains("FAILED (failures=1)"));
    }
}
