//! The clients accept what `handoff install` writes.

use std::fs;

use crate::lab::{Client, Lab, say, shell};

/// Puts a stand-in for `handoff` where the settings look for it. It logs how it is called, and what a hook is sent.
fn record_calls(lab: &Lab) {
    let program = lab.home.join("bin/handoff");
    fs::remove_file(&program).unwrap();
    let log = lab.home.join("calls").display().to_string();
    let real = env!("CARGO_BIN_EXE_handoff");
    let script = format!("echo \"$*\" >> {log}\ncase $1 in hook) cat >> {log};; mcp) exec '{real}' mcp;; esac");
    lab.install_program("handoff", &script);
}

fn assert_connected(lab: &Lab, client: Client) {
    record_calls(lab);
    let turn = lab.headless(client, "Say hello.", [shell("echo hello"), say("Said it.")]);
    turn.requests[0].assert_has("handoff-pickup");
    turn.requests[0].assert_lacks("Pass your notes on standard input");
    let events: &[&str] = match client {
        Client::Claude => &["SessionStart", "UserPromptSubmit", "PostToolBatch", "SessionEnd"],
        Client::Qwen => &["SessionStart", "UserPromptSubmit", "Stop"],
        Client::Cline => &["TaskStart", "PostToolUse"],
        Client::OpenCode2 => &["SessionStart", "UserPromptSubmit", "PostToolUse"],
        Client::Gemini => &["SessionStart", "BeforeAgent", "AfterTool", "SessionEnd"],
        _ => &["SessionStart", "UserPromptSubmit", "PostToolUse", "SessionEnd"],
    };
    let calls = lab.read(lab.home.join("calls"));
    for expected in events.iter().copied().chain([&format!("hook {}\n", client.name()), "mcp\n"]) {
        assert!(calls.contains(expected), "no {expected:?} in:\n{calls}");
    }
}

for_clients!(connects_for_the_user: claude codex copilot gemini opencode pi kilo);
fn connects_for_the_user(client: Client) {
    let lab = Lab::start();
    lab.install(client);
    assert_connected(&lab, client);

    lab.run(&["uninstall"]).ok();
    lab.write(lab.home.join("calls"), "");
    lab.headless(client, "Say hello.", [say("Hello.")]).requests[0].assert_lacks("handoff-pickup");
    assert_eq!(lab.read(lab.home.join("calls")), "");
}

for_clients!(connects_for_a_project: claude codex copilot gemini opencode opencode2 pi qwen);
fn connects_for_a_project(client: Client) {
    let lab = Lab::start();
    lab.run(&["install", "--project", client.name()]).ok();
    assert_connected(&lab, client);
}

for_clients!(shows_the_status_line: claude copilot);
fn shows_the_status_line(client: Client) {
    let lab = Lab::start();
    lab.install(client);
    if client == Client::Claude {
        // The status line must not depend on a hook's having run.
        let path = lab.home.join(".claude/settings.json");
        lab.write(&path, lab.read(&path).replace("\"hooks\": {", "\"unused\": {"));
    }
    let terminal = lab.terminal(client);
    terminal.turn("Say hello.", [shell("echo hello").at(40_000), say("Said it.").at(50_000)]);
    terminal.wait_for("50k/120k");
}

#[test]
fn doctor_sees_codex_come_to_trust_the_hooks() {
    let lab = Lab::start();
    lab.install(Client::Codex);
    let complains = || lab.run(&["doctor"]).stdout.contains("until you trust them");
    assert!(complains());
    let terminal = lab.terminal_at(Client::Codex, &[], "Hooks need review");
    terminal.press(&["Down", "Enter"]);
    assert!(crate::lab::eventually(|| !complains()), "{}", terminal.screen());
}
