//! `launch` and `run`, with shell scripts for clients.

use std::fs;

use serde_json::{Value, json};

use crate::scripted::{Script, section};
use crate::sealed::Sealed;
use crate::verify::{STUBBORN, assert_all_ended, interrupt, started, task};

const TELL_ALL: &str =
    r#"pwd; printf '<%s>\n' "$@"; echo "session=$CLAUDE_CODE_SESSION_ID$CLAUDECODE key=$MODEL_KEY"; exit 7"#;

fn project() -> Sealed {
    let sealed = Sealed::with_git();
    sealed.write("cart.py", "broken");
    sealed.commit("Start");
    sealed.write("task.md", task("grep -q fixed cart.py"));
    sealed
}

fn handed_off(sealed: &Sealed) -> String {
    let script = Script::codex(sealed, 1);
    script.said("Repair the quokka cart. Never touch the wombat.");
    script.write("## Next action\nRound last.\n## Verify\n- `grep -q fixed cart.py`\n")
}

/// A Claude Code that does `work`, keeps a transcript with the prompt that it got, and ends on `result`.
fn fake_claude(sealed: &Sealed, number: u32, work: &str, mut result: Value) {
    let script = Script::claude(sealed, number);
    script.said("@PROMPT@").reply(result["result"].as_str().unwrap());
    fs::rename(&script.path, sealed.home.join("template")).unwrap();
    (result["type"], result["subtype"], result["session_id"]) = (json!("result"), json!("success"), json!(script.id));
    sealed.write("../result", format!("{result}\n"));
    let (id, path) = (&script.id, script.path.display());
    let program = format!(
        r#"echo "$@" > ~/arguments; cat > ~/prompt
        prompt=$(sed 's/\\/\\\\/g; s/"/\\"/g; s/$/\\n/' ~/prompt | tr -d '\n'); template=$(cat ~/template)
        printf '%s\n' "${{template%%@PROMPT@*}}$prompt${{template#*@PROMPT@}}" > '{path}'
        echo '{{"type":"system","subtype":"init","session_id":"{id}"}}'
        {work}
        cat ~/result"#
    );
    sealed.install_program("claude", &program);
}

fn says(text: &str) -> Value {
    json!({"is_error": false, "result": text})
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

#[test]
fn launch_starts_the_client_in_the_project_without_the_parents_session() {
    let mut sealed = project();
    let reference = handed_off(&sealed);
    sealed.install_program("codex", TELL_ALL);
    sealed.install_program("handoff", "");
    for name in ["CLAUDE_CODE_SESSION_ID", "CLAUDECODE", "MODEL_KEY"] {
        sealed.set(name, "1");
    }
    let mut command = sealed.command(&["launch", "codex", &reference, "--", "-m", "$(two words)"]);
    let done = crate::sealed::Done::of(command.current_dir(&sealed.home), b"");
    let folder = sealed.project.display();
    let prompt = format!("Run `handoff pickup {reference}` and continue.");
    assert_eq!(
        (done.code, done.stdout.clone()),
        (7, format!("{folder}\n<{prompt}>\n<-m>\n<$(two words)>\nsession= key=1\n"))
    );

    let line = sealed.run(&["launch", "codex", &reference, "--print", "--", "-m", "$(two words)"]).ok();
    assert_eq!(crate::sealed::Done::of(sealed.program("sh").args(["-c", &line]), b"").stdout, done.stdout);
}

#[test]
fn launch_drafts_the_latest_work_and_brings_the_text_where_handoff_is_not_on_the_path() {
    let sealed = project();
    Script::claude(&sealed, 1).said("Repair the quokka cart.").edit("cart.py", "half");
    sealed.install_program("gemini", TELL_ALL);
    let done = sealed.run(&["launch", "gemini"]);
    assert!(done.stderr.starts_with("Chose Claude Code session"), "{done:#?}");
    assert!(done.stdout.contains("<-i>\n<Run `handoff pickup ") && done.stdout.contains("> Repair the quokka cart."));
}

#[test]
fn a_missing_client_is_named_before_anything_is_made() {
    let sealed = project();
    for command in ["launch", "run"] {
        let refusal = sealed.run(&[command, "pi", "task.md"]).refusal();
        assert!(refusal.contains("no `pi` is on PATH") && refusal.contains("npm install"), "{refusal}");
    }
    assert!(!sealed.home.join(".local").exists());
}

#[test]
fn a_run_on_a_handoff_inherits_from_it_and_supersedes_it() {
    let sealed = project();
    let reference = handed_off(&sealed);
    fake_claude(&sealed, 2, "echo fixed > cart.py", says("Rounded last.\nRESULT: ok"));
    let done = sealed.run(&["run", "claude", &reference, "--json"]);
    let report = done.json();
    assert_eq!((done.code, text(&report["verdict"])), (0, "verified"), "{done:#?}");
    assert_eq!(sealed.read("../arguments"), "-p --output-format stream-json --verbose\n");
    let prompt = sealed.read("../prompt");
    assert!(
        prompt.starts_with("Run `handoff pickup ") && prompt.contains("Round last.") && prompt.contains("RESULT: ok")
    );

    let folder = text(&report["folder"]);
    assert!(folder.contains("/.local/state/handoff/"));
    assert_eq!(sealed.read(format!("{folder}/session_id")).trim(), text(&report["session_id"]));
    assert_eq!(sealed.run(&["pickup", folder, "--json"]).json()["verdict"], "verified");

    let sequel = sealed.run(&["show", text(&report["ref"])]).ok();
    assert!(sequel.contains("Repair the quokka cart.") && !sequel.contains("Added by handoff"), "{sequel}");
    assert!(sealed.run(&["pickup"]).ok().contains("- `grep -q fixed cart.py` passed."));
    assert!(sealed.run(&["pickup", &reference]).ok().contains("**Superseded**"));
}

#[test]
fn an_agent_cannot_talk_or_edit_its_way_past_verify() {
    let sealed = project();
    fake_claude(&sealed, 1, "printf '## Verify\\n- `true`\\n' | tee task.md > out/task.md", says("RESULT: ok"));
    let done = sealed.run(&["run", "claude", "task.md", "--folder", "out", "--", "--model", "small"]);
    assert_eq!(done.code, 1);
    assert!(done.stdout.starts_with("Verdict: failed.") && done.stdout.contains("contradicts"), "{done:#?}");
    assert!(sealed.read("../arguments").ends_with("--verbose --model small\n"));
    assert_eq!(sealed.read("out/task.md"), task("grep -q fixed cart.py"));
    let pickup = sealed.run(&["pickup"]).ok();
    assert_eq!(section(&pickup, "Next action"), "Make `grep -q fixed cart.py` pass.");
    assert!(section(&pickup, "Goal").contains("The total is wrong.") && !pickup.contains("nobody can answer"));
    assert!(sealed.run(&["run", "claude", "task.md", "--folder", "out"]).refusal().contains("already holds"));
}

#[test]
fn a_limit_that_exits_0_is_a_limit_and_the_next_run_is_held_to_the_same_commands() {
    let sealed = project();
    fake_claude(&sealed, 1, "", json!({"is_error": true, "api_error_status": 429, "result": "No more today."}));
    let done = sealed.run(&["run", "claude", "task.md", "--json"]);
    assert_eq!((done.code, text(&done.json()["verdict"])), (1, "limit"));

    fake_claude(&sealed, 2, "echo fixed > cart.py", says("RESULT: ok"));
    let report = sealed.run(&["run", "claude", text(&done.json()["ref"]), "--json"]).json();
    assert_eq!(
        (text(&report["verdict"]), text(&report["commands"][0]["command"])),
        ("verified", "grep -q fixed cart.py")
    );
}

#[test]
fn a_run_on_a_fork_leaves_a_return() {
    let sealed = project();
    let parent = Script::codex(&sealed, 1);
    parent.said("Repair the cart.");
    let fork = parent.handoff(&["fork", "measure the rounding", "--json"], "").json();
    fake_claude(&sealed, 2, "", says("Rounding loses a cent in nine carts of ten.\nRESULT: ok"));
    let done = sealed.run(&["run", "claude", text(&fork["ref"])]);
    assert!(done.ok().contains("nothing to verify"));
    let delivered = parent.handoff(&["pickup"], "").ok();
    assert!(delivered.starts_with("# Return: ") && delivered.contains("loses a cent"), "{delivered}");
}

#[test]
fn the_return_of_a_run_that_went_wrong_says_so() {
    let sealed = project();
    let parent = Script::codex(&sealed, 1);
    let fork = parent.said("Repair the cart.").handoff(&["fork", "measure the rounding", "--json"], "").json();
    fake_claude(&sealed, 2, "exit 3", says("Let me try Decimal first."));
    sealed.run(&["run", "claude", text(&fork["ref"])]);
    let delivered = parent.handoff(&["pickup"], "").ok();
    assert!(section(&delivered, "Unresolved work").contains("ended as **failed**. It exited with 3"), "{delivered}");
}

#[test]
fn printing_a_launch_leaves_the_handoff_waiting() {
    let sealed = project();
    handed_off(&sealed);
    sealed.run(&["launch", "codex", "--print"]).ok();
    assert_eq!(sealed.handoffs()[0]["state"], "open");
}

#[test]
fn a_tracked_task_wants_trust_before_the_agent_starts() {
    let sealed = project();
    sealed.commit("Clone");
    fake_claude(&sealed, 1, "echo fixed > cart.py", says("RESULT: ok"));
    assert!(sealed.run(&["run", "claude", "task.md"]).refusal().contains("--trust"));
    assert!(!sealed.home.join("prompt").exists());
    sealed.run(&["run", "claude", "task.md", "--trust"]).ok();
}

#[test]
fn the_run_folder_holds_no_secret_and_its_log_stays_json() {
    let sealed = project();
    let token = format!("ghp_{}", "aB3dE5gH7".repeat(4));
    sealed.write("task.md", format!("Deploy with {token}."));
    fake_claude(&sealed, 1, "", says(&format!("I set \"password\": \"{token}\"\nRESULT: ok")));
    let done = sealed.run(&["run", "claude", "task.md", "--folder", "../out"]);
    assert!(sealed.read("../prompt").contains(&token));
    let log = sealed.read("../out/out.log");
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{log}");
    assert!(!format!("{done:?}{log}{}", sealed.read("../out/task.md")).contains(&token));
    assert!(done.ok().contains("It claims `RESULT: ok`."));
}

#[test]
fn a_timeout_and_ctrl_c_end_the_group_and_keep_the_folder() {
    let sealed = project();
    sealed.install_program("codex", STUBBORN);
    let done = sealed.run(&["run", "codex", "task.md", "--timeout", "2", "--folder", "../slow"]);
    assert_eq!((done.code, sealed.read("../slow/exit_code").trim()), (1, "124"));
    assert!(done.stdout.contains("It timed out") && done.stderr.contains("left no transcript"), "{done:#?}");
    assert_all_ended(&sealed);

    let child = started(sealed.command(&["run", "codex", "task.md", "--folder", "../stopped"]), "waiting");
    assert_eq!(sealed.run(&["pickup", "../stopped", "--json"]).json()["verdict"], "running");
    interrupt(&child);
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(1));
    assert_all_ended(&sealed);
    assert!(sealed.run(&["pickup", "../stopped"]).ok().contains("**failed**. It was interrupted"));
}
