//! Starting clients and `bash`, and leaving nothing of them behind.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::home;
use crate::sealed::{Sealed, fixture};

const TASK: &str = "# Fix the cart\n\nThe total is 100% \"wrong\" & late.\n\n## Verify\n```sh\ntest -d .\n```\n";

fn stand_in(sealed: &Sealed, place: &str) -> PathBuf {
    let built = Path::new(env!("CARGO_BIN_EXE_handoff")).with_file_name("examples/stand_in.exe");
    sealed.write(sealed.home.join(place), fs::read(built).expect("`cargo build --example stand_in` makes it"))
}

/// The program that was last started, and its arguments.
fn call(sealed: &Sealed) -> (PathBuf, Vec<String>) {
    let call: Value = serde_json::from_str(&sealed.read("call.json")).unwrap();
    serde_json::from_value(Value::from([call["program"].clone(), call["arguments"].clone()])).unwrap()
}

/// With a task, and Git for Windows laid out as its installer does. Gives its `bash`.
fn with_bash() -> (Sealed, PathBuf) {
    let mut sealed = home();
    sealed.write("HANDOFF.md", TASK);
    sealed.write(sealed.home.join("Git/cmd/git.exe"), "");
    stand_in(&sealed, "System32/bash.exe");
    let bash = stand_in(&sealed, "Git/bin/bash.exe");
    sealed.set("PATH", std::env::join_paths(["System32", r"Git\cmd"].map(|it| sealed.home.join(it))).unwrap());
    (sealed, bash)
}

/// The system frees the child's lock soon after it ends.
fn assert_child_ended(sealed: &Sealed) {
    let alive = File::open(sealed.project.join("alive")).unwrap();
    let is_free = |_| alive.try_lock().inspect_err(|_| std::thread::sleep(Duration::from_millis(100))).is_ok();
    assert!((0..300).any(is_free));
}

#[test]
fn a_client_from_npm_gets_a_prompt_of_many_lines_unchanged() {
    let sealed = home();
    sealed.write("HANDOFF.md", TASK);
    let claude = stand_in(&sealed, "bin/node_modules/@anthropic-ai/claude-code/bin/claude.exe");
    for (agent, program) in [("claude", claude), ("gemini", stand_in(&sealed, "bin/node.exe"))] {
        fs::copy(fixture(&format!("shims/{agent}.cmd")), sealed.home.join(format!("bin/{agent}.cmd"))).unwrap();
        sealed.run(&["launch", agent, "HANDOFF.md"]).ok();
        let (started, arguments) = call(&sealed);
        assert_eq!(started, program);
        assert!(arguments.iter().any(|it| it.contains('\n') && it.contains("100% \"wrong\" & late")), "{arguments:?}");
    }
    assert_eq!(
        Path::new(&call(&sealed).1[1]),
        sealed.home.join("bin/node_modules/@google/gemini-cli/bundle/gemini.js")
    );
}

#[test]
fn any_other_batch_file_is_run_by_cmd() {
    let sealed = home();
    sealed.write("docs/HANDOFF.md", TASK);
    sealed.write(sealed.home.join("bin/handoff.exe"), "");
    sealed.write(sealed.home.join("bin/claude.cmd"), "@\"%~dp0real.exe\" --own %*\r\n");
    stand_in(&sealed, "bin/real.exe");
    sealed.run(&["launch", "claude", r"docs\HANDOFF.md"]).ok();
    let (_, arguments) = call(&sealed);
    assert!(
        arguments[0] == "--own" && arguments.last().unwrap().contains("`handoff pickup docs/HANDOFF.md`"),
        "{arguments:?}"
    );
}

#[test]
fn verify_uses_gits_bash_and_ends_what_a_command_leaves_running() {
    let (mut sealed, bash) = with_bash();
    sealed.set("LINGER", "child");
    sealed.run(&["verify", "HANDOFF.md"]).ok();
    let (started, arguments) = call(&sealed);
    assert!(started == bash && arguments.last().unwrap().contains("test -d ."), "{started:?} {arguments:?}");
    assert_child_ended(&sealed);
}

#[test]
fn a_whole_tree_ends_when_handoff_is_killed() {
    let (mut sealed, _) = with_bash();
    sealed.set("LINGER", "both");
    let mut handoff = sealed.command(&["verify", "HANDOFF.md"]).stderr(Stdio::piped()).spawn().unwrap();
    assert!(BufReader::new(handoff.stderr.as_mut().unwrap()).lines().any(|line| line.unwrap().trim() == "waiting"));
    handoff.kill().and_then(|()| handoff.wait()).unwrap();
    assert_child_ended(&sealed);
}

#[test]
fn a_command_that_outlasts_its_time_is_stopped() {
    let (mut sealed, _) = with_bash();
    sealed.set("LINGER", "both");
    let done = sealed.run(&["verify", "HANDOFF.md", "--timeout", "1s"]);
    assert!(done.code == 1 && done.stdout.contains("timed out"), "{done:#?}");
}
