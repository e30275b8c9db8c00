//! The repository installs with each client's own plugin command.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::lab::{Client, Lab, Request, Step, eventually, mcp, say, shell, tool};
use crate::sealed::Done;
use crate::shop::{self, FAILURE, NEXT_ACTION, REQUEST, RULE};
use crate::zone::{REMINDER, WARNING};

/// Codex lists a skill with its file, and the others with its description.
fn times_skill_is_listed(client: Client, request: &Request) -> usize {
    request.count(if client == Client::Codex { "handoff-pickup/SKILL.md" } else { "Continue work from a handoff" })
}

/// Gemini CLI copies all of a folder, so it is not given the one that holds `target`.
fn copy_repository(lab: &Lab, destination: &Path) -> PathBuf {
    let parts = [".agents", ".claude-plugin", "gemini-extension.json", "hooks", "plugin", "skills"];
    fs::create_dir_all(destination).unwrap();
    let mut copy = lab.program("cp");
    Done::of(copy.current_dir(env!("CARGO_MANIFEST_DIR")).arg("-r").args(parts).arg(destination), b"").ok();
    destination.into()
}

fn add_plugin(lab: &Lab, client: Client) {
    let clone = copy_repository(lab, &lab.home.join("a clone"));
    let run = |arguments: &[&str]| Done::of(lab.program(client.name()).args(arguments), b"y\n").ok();
    if client == Client::Gemini {
        run(&["extensions", "install", clone.to_str().unwrap(), "--consent"]);
    } else {
        run(&["plugin", "marketplace", "add", clone.to_str().unwrap()]);
        run(&["plugin", if client == Client::Claude { "install" } else { "add" }, "handoff@handoff"]);
    }
}

fn call_pickup(client: Client) -> Step {
    match client {
        Client::Claude => tool("mcp__plugin_handoff_handoff__pickup", json!({})),
        _ => mcp("pickup", json!({})),
    }
}

for_clients!(brings_skills_hooks_and_tools_and_install_adds_none: claude codex gemini);
fn brings_skills_hooks_and_tools_and_install_adds_none(client: Client) {
    let mut lab = shop::open(&[]);
    // A client may withhold variables from a plugin, which would then miss the store.
    let state = lab.home.join("moved state");
    lab.set("XDG_STATE_HOME", state);
    add_plugin(&lab, client);
    let installed = lab.run(&["install", client.name()]).ok();
    assert_eq!(installed.matches("the plugin has it").count(), 4, "{installed}");

    let steps = [shop::run_tests(), shop::with_notes("write", &shop::notes()), say("Handed off.")];
    let turn = lab.headless(client, &format!("{REQUEST} {RULE}"), steps);
    assert_eq!(times_skill_is_listed(client, &turn.requests[0]), 1);
    let reference = shop::written_ref(&turn.requests[2]);

    let turn = lab.headless(client, "Pick up.", [call_pickup(client), say("On it.")]);
    assert_eq!(turn.requests[0].count(&format!("handoff pickup {reference}")), 1);
    turn.requests[1].assert_news(&[REQUEST, RULE, FAILURE, NEXT_ACTION]);
}

// It knows its terminal only as the hook's parent, which the launcher must not change.
for_clients!(delivers_after_a_clear: gemini);
fn delivers_after_a_clear(client: Client) {
    let lab = shop::open(&[]);
    add_plugin(&lab, client);
    let terminal = lab.terminal(client);
    let steps = [shop::run_tests(), shop::with_notes("write", &shop::notes()), say("Handed off.")];
    terminal.turn(&format!("{REQUEST} {RULE}"), steps);
    terminal.clear();
    shop::assert_picked_up(&terminal.turn("Go on.", [say("Went on.")])[0]);
}

for_clients!(says_nothing_twice_after_install: claude codex gemini);
fn says_nothing_twice_after_install(client: Client) {
    let lab = shop::open(&[client]);
    add_plugin(&lab, client);
    let terminal = lab.terminal(client);
    let steps = [shop::run_tests(), shell("seq 2000"), shell("true"), say("It fails.")];
    let requests = terminal.turn(&format!("{REQUEST} {RULE}"), steps.map(|step| step.at(125_000)));
    assert_eq!(requests[3].count(WARNING), 1);
    terminal.turn("Look at the rounding.", [say("Looked.").at(126_000)]);
    terminal.compact();
    assert_eq!(terminal.turn("Carry on.", [shell("true"), say("Carried on.")])[1].count(REMINDER), 1);
}

for_clients!(tells_once_how_to_get_the_program: claude codex gemini);
fn tells_once_how_to_get_the_program(client: Client) {
    let lab = Lab::start();
    add_plugin(&lab, client);
    fs::remove_file(lab.home.join("bin/handoff")).unwrap();
    let terminal = lab.terminal(client);
    terminal.turn("Say hello.", [shell("true"), say("Said it.")]);
    terminal.wait_for("cargo install");
    let screen = terminal.screen();
    assert_eq!(screen.matches("cargo install").count(), 1, "{screen}");
    assert!(!screen.contains("not found"), "{screen}");
}

#[test]
fn doctor_sees_codex_come_to_trust_the_plugins_hooks() {
    let lab = Lab::start();
    add_plugin(&lab, Client::Codex);
    let complains = || lab.run(&["doctor"]).stdout.contains("until you trust them");
    assert!(complains());
    let terminal = lab.terminal_at(Client::Codex, &[], "Hooks need review");
    terminal.press(&["Down", "Enter"]);
    assert!(eventually(|| !complains()), "{}", lab.read(lab.home.join(".codex/config.toml")));
}

for_clients!(is_not_loaded_by_working_in_the_repository: claude codex copilot gemini);
fn is_not_loaded_by_working_in_the_repository(client: Client) {
    let lab = Lab::start();
    copy_repository(&lab, &lab.project);
    assert_eq!(times_skill_is_listed(client, &lab.headless(client, "Say hello.", [say("Hello.")]).requests[0]), 0);
    assert!(!lab.home.join(".local/state/handoff").exists());
}
