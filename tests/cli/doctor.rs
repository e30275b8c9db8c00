//! `doctor`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::install::machine;
use crate::scripted::Script;
use crate::sealed::Sealed;

/// Each problem that `doctor` finds, with its fix.
fn problems(sealed: &Sealed) -> Vec<String> {
    let done = sealed.run(&["doctor", "--json"]);
    let findings = done.json()["findings"].as_array().unwrap().clone();
    let problems = findings.iter().filter(|finding| finding["verdict"] == "problem");
    let problems: Vec<_> = problems.map(|found| format!("{} | {}", found["text"], found["fix"])).collect();
    assert_eq!(done.code, i32::from(!problems.is_empty()), "{done:#?}");
    problems
}

#[track_caller]
fn assert_problem(sealed: &Sealed, text: &str, fix: &str) {
    let problems = problems(sealed);
    assert!(problems.iter().any(|problem| problem.contains(text) && problem.contains(fix)), "{problems:#?}");
}

fn script(sealed: &Sealed, path: &Path, body: &str) {
    fs::set_permissions(sealed.write(path, format!("#!/bin/sh\n{body}\n")), fs::Permissions::from_mode(0o755)).unwrap();
}

fn edit(sealed: &Sealed, path: &str, old: &str, new: &str) {
    let path = sealed.home.join(path);
    assert!(sealed.read(&path).contains(old));
    sealed.write(&path, sealed.read(&path).replace(old, new));
}

#[test]
fn all_is_well_once_an_agent_is_connected() {
    let sealed = machine();
    assert_problem(&sealed, "no agent is connected", "handoff install");
    sealed.run(&["install", "pi"]).ok();
    assert!(sealed.run(&["doctor"]).ok().ends_with("No problems.\n"));
}

#[test]
fn each_installed_hook_gets_one_trial() {
    let sealed = machine();
    sealed.run(&["install", "claude", "codex", "copilot", "gemini", "opencode"]).ok();
    sealed.run(&["install", "claude", "--project"]).ok();
    let (program, calls) = (sealed.home.join("bin/handoff"), sealed.home.join("calls"));
    fs::remove_file(&program).unwrap();
    script(&sealed, &program, &format!("read payload; echo \"$* $payload\" >> {}", calls.display()));
    let report = sealed.run(&["doctor"]).stdout;
    assert!(report.contains("a trial run passed") && !report.contains("a trial run failed"), "{report}");
    let calls = sealed.read(&calls);
    let agents: Vec<_> = calls.lines().map(|call| call.split(' ').nth(1).unwrap()).collect();
    assert_eq!(agents, ["claude", "claude", "codex", "copilot", "gemini", "opencode"]);
    assert_eq!(calls.matches(r#""session_id":"handoff-doctor""#).count(), 6);
}

#[test]
fn codex_is_a_problem_until_its_hooks_are_trusted() {
    let sealed = machine();
    sealed.run(&["install", "codex"]).ok();
    assert_problem(&sealed, "until you trust them", "Hooks need review");
    let (hooks, config) = (sealed.home.join(".codex/hooks.json"), sealed.home.join(".codex/config.toml"));
    for event in ["session_start", "user_prompt_submit", "post_tool_use", "pre_compact", "stop", "session_end"] {
        let trust = format!("[hooks.state.\"{}:{event}:0:0\"]\ntrusted_hash = \"sha256:0\"\n", hooks.display());
        sealed.write(&config, sealed.read(&config) + &trust);
    }
    assert!(!problems(&sealed).concat().contains("trust"));
}

#[test]
fn each_fault_of_the_settings_has_its_fix() {
    let faults = [
        ("\"statusLine\"", "\"disableAllHooks\": true, \"statusLine\"", "no hook runs", "remove it from"),
        (
            "\"statusLine\"",
            "\"statusline\"",
            "status line in ~/.claude/settings.json: missing",
            "handoff install claude",
        ),
        ("\"statusLine\"", "statusLine", "does not parse", "mend it"),
        ("/bin/handoff", "/gone/handoff", "/gone/handoff does not exist", "handoff install claude"),
    ];
    for (old, new, problem, fix) in faults {
        let sealed = machine();
        sealed.run(&["install", "claude"]).ok();
        edit(&sealed, ".claude/settings.json", old, new);
        assert_problem(&sealed, problem, fix);
    }
}

#[test]
fn a_hook_that_misbehaves_is_caught_by_its_trial() {
    let misbehaviours = [
        ("echo 'unknown command' >&2; exit 2", "unknown command"),
        ("echo '[not json'", "not JSON"),
        ("cd $XDG_STATE_HOME; /bin/mkdir handoff; echo hidden fault > handoff/hook-faults.log", "hidden fault"),
    ];
    for (body, problem) in misbehaviours {
        let sealed = machine();
        sealed.run(&["install", "gemini"]).ok();
        script(&sealed, &sealed.home.join("old/handoff"), body);
        edit(&sealed, ".gemini/settings.json", "/bin/handoff", "/old/handoff");
        assert_problem(&sealed, problem, "handoff install gemini");
    }
}

#[test]
fn nothing_that_a_project_names_is_run() {
    let sealed = machine();
    let (program, trace) = (sealed.project.join("tools/handoff"), sealed.home.join("ran"));
    script(&sealed, &program, &format!("echo > {}", trace.display()));
    for command in [format!("{} hook claude", program.display()), "handoff hook claude; tools/handoff".into()] {
        let settings = serde_json::json!({ "hooks": { "Stop": [{ "hooks": [{ "command": command }] }] } });
        sealed.write(".claude/settings.local.json", settings.to_string());
        assert!(!problems(&sealed).is_empty());
        assert!(!trace.exists());
    }
}

#[test]
fn the_last_faults_are_shown_even_when_the_settings_are_broken() {
    let mut sealed = machine();
    let log: String = (1..=8).map(|number| format!("fault {number}\u{1b}[2J\n")).collect();
    sealed.write(sealed.home.join(".local/state/handoff/hook-faults.log"), log);
    sealed.write(".handoff.toml", "stor = 1\n");
    sealed.set("PATH", "/nowhere");
    let report = sealed.run(&["doctor"]).stdout;
    assert!(report.contains("fault 4\n") && report.contains("fault 8\n") && !report.contains("fault 3"), "{report}");
    assert_problem(&sealed, ".handoff.toml", "mend");
    assert_problem(&sealed, "cannot find `handoff`", "to your PATH");
}

#[test]
fn a_file_that_stops_an_install_is_named_as_the_cause() {
    for (agent, path, text, fix) in [
        ("codex", ".codex/config.toml", "mcp_servers = { a = { command = 'x' } }\n", "[mcp_servers.NAME]"),
        ("claude", ".claude/settings.json", "{\"hooks\": null}", "write `hooks` as"),
    ] {
        let sealed = machine();
        sealed.write(sealed.home.join(path), text);
        assert!(sealed.run(&["doctor"]).stdout.contains(fix), "{agent}");
        sealed.run(&["install", agent]);
        assert_problem(&sealed, "unexpected form", fix);
    }
}

#[test]
fn the_newest_session_shows_that_its_client_has_moved_on() {
    let sealed = machine();
    let script = Script::claude(&sealed, 1);
    script.said("Fix the cart.").ran("make", 0, "").reply("Fixed.");
    assert!(sealed.run(&["doctor"]).stdout.contains("was read: 3 events"));

    let changed = sealed.read(&script.path).replace("tool_result", "tool_outcome");
    sealed.write(&script.path, changed + "{\"type\":\"hologram\"}\n{torn\n");
    let report = sealed.run(&["doctor"]).stdout;
    for expected in ["which are skipped: hologram", "2 records that cannot be read", "no outcome for 1 of 1 command"] {
        assert!(report.contains(expected), "{report}");
    }
}

#[test]
fn a_newer_session_that_cannot_be_read_is_named_by_doctor_pickup_and_draft() {
    for (content, cause) in
        [("{\"type\":\"turn\"}\n", "unknown kinds, such as `turn`"), ("\u{1}\u{2}\n", "1 record could not")]
    {
        let sealed = machine();
        let older = Script::claude(&sealed, 1);
        older.said("Rename the walrus.").edit("walrus.py", "").reply("Renamed.");
        fs::File::open(&older.path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        sealed.write(&Script::claude(&sealed, 2).path, content);
        assert_problem(&sealed, cause, "update handoff");
        for command in ["pickup", "draft"] {
            let done = sealed.run(&[command]);
            assert!(done.stdout.contains("walrus") && done.stderr.contains(cause), "{done:#?}");
        }
    }
}
