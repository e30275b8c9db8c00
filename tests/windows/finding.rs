//! Each client's sessions are found under the name and the spelling that it gives a Windows folder.

use serde_json::{Value, json};

use crate::home;
use crate::scripted::Script;
use crate::sealed::{Done, Sealed, fixture};

fn agents_found(sealed: &Sealed) -> Vec<String> {
    let done = sealed.run(&["sessions", "--json"]);
    let mut agents: Vec<_> =
        done.json().as_array().unwrap().iter().map(|it| it["agent"].as_str().unwrap().into()).collect();
    agents.sort();
    agents
}

fn dashed(path: &str) -> String {
    path.replace(|character: char| !character.is_ascii_alphanumeric(), "-")
}

/// As VS Code, and whatever it starts, spells the project.
fn with_small_drive(sealed: &Sealed) -> String {
    let project = sealed.project.to_str().unwrap();
    project[..1].to_lowercase() + &project[1..]
}

/// Puts the fixture `name` at `place` in the home, as if it was recorded in `folder` and not in `recorded`.
fn replant(sealed: &Sealed, name: &str, recorded: &str, folder: &str, place: &str) {
    let text = std::fs::read_to_string(fixture(name)).unwrap();
    assert!(text.contains(recorded), "{name}");
    sealed.write(sealed.home.join(place), text.replace(recorded, Value::from(folder).to_string().trim_matches('"')));
}

#[test]
fn claude_code_and_codex_are_found_however_they_spell_the_folder() {
    let mut sealed = home();
    let project = sealed.project.clone();
    let (plain, small) = (project.to_str().unwrap(), with_small_drive(&sealed));
    for (number, spelling) in (1..).zip([plain, &small, &plain.to_uppercase(), &format!(r"{small}\web")]) {
        sealed.project = spelling.into();
        Script::claude(&sealed, number).said("Port the shop.");
    }
    for (number, spelling) in (5..).zip([&small, &format!(r"\\?\{plain}"), &format!("{plain}2")]) {
        sealed.project = spelling.into();
        Script::codex(&sealed, number).said("Port the shop.");
    }
    sealed.project = project;
    assert_eq!(agents_found(&sealed), ["claude", "claude", "claude", "claude", "codex", "codex"]);
    let elsewhere = Done::of(sealed.command(&["sessions", "--json"]).current_dir(small.to_uppercase()), b"");
    assert_eq!(elsewhere.json().as_array().unwrap().len(), 6);
}

#[test]
fn the_other_terminal_clients_are_found() {
    let sealed = home();
    let (small, lower) = (with_small_drive(&sealed), sealed.project.to_str().unwrap().to_lowercase());
    let separators = small.replace([':', '\\'], "-");
    for (name, recorded, place) in [
        (
            "qwen/projects/-tmp-v-shop/chats/6dc706c6-900d-4113-abbe-ce93e1c37ba1.jsonl",
            "/tmp/v/shop",
            format!(".qwen/projects/{}/chats/q.jsonl", dashed(&lower)),
        ),
        (
            "pi/sessions/--tmp-w-work-bugfix--/2026-12-25T17-35-37-347Z_01a2ae45-c359-7468-912b-762d9fea324b.jsonl",
            "/tmp/w/work/bugfix",
            format!(".pi/agent/sessions/--{separators}--/2026-12-25T17-35-37-347Z_p.jsonl"),
        ),
        (
            "droid/bc492c04-1576-40c6-bbc4-f969760d7bb1.jsonl",
            "/tmp/w/work/my_shop.v2",
            format!(".factory/sessions/-{}/d.jsonl", separators.replacen("--", "-", 1)),
        ),
        (
            "copilot/session-state/34ef9db1-7820-4e9b-88c0-6d54436c5994/events.jsonl",
            "/tmp/v/work",
            ".copilot/session-state/c/events.jsonl".into(),
        ),
    ] {
        replant(&sealed, name, recorded, &small, &place);
    }
    sealed.copy_fixture("gemini/.gemini/tmp/quota", ".gemini/tmp/project");
    sealed.write(sealed.home.join(".gemini/tmp/project/.project_root"), &lower);

    let database = sealed.write(
        sealed.home.join("AppData/Roaming/Block/goose/data/sessions/sessions.db"),
        std::fs::read(fixture("goose/data/sessions/sessions.db")).unwrap(),
    );
    rusqlite::Connection::open(database).unwrap().execute("UPDATE sessions SET working_dir = ?", [&small]).unwrap();

    let database = sealed.write(
        sealed.home.join(".local/share/opencode/opencode.db"),
        std::fs::read(fixture("opencode/opencode.db")).unwrap(),
    );
    let slashed = small.replace('\\', "/");
    rusqlite::Connection::open(database).unwrap().execute("UPDATE session SET directory = ?", [slashed]).unwrap();

    let mut found = agents_found(&sealed);
    found.dedup();
    assert_eq!(found, ["copilot", "droid", "gemini", "goose", "opencode", "pi", "qwen"]);
}

#[test]
fn the_editors_are_found() {
    let sealed = home();
    let small = with_small_drive(&sealed);
    let window = sealed.home.join("AppData/Roaming/Code/User/workspaceStorage/hash");
    let uri = format!("file:///{}", small.replace('\\', "/").replace(':', "%3A").replace(' ', "%20"));
    sealed.write(window.join("workspace.json"), json!({ "folder": uri }).to_string());
    let request = json!({"message": {"text": "Port the shop."}, "response": [{"value": "On it."}]});
    let chat = json!({"kind": 0, "v": {"version": 3, "creationDate": 1, "requests": [request]}});
    sealed.write(window.join("chatSessions/chat.jsonl"), format!("{chat}\n"));

    let said = json!({"role": "user", "message": {"content": [{"type": "text", "text": "Port the shop."}]}});
    let project = dashed(&small.replace(':', ""));
    sealed.write(
        sealed.home.join(format!(".cursor/projects/{project}/agent-transcripts/t/t.jsonl")),
        format!("{said}\n"),
    );
    assert_eq!(agents_found(&sealed), ["cursor", "vscode"]);
}

#[test]
fn a_pickup_names_files_from_the_project_whatever_case_its_folder_was_recorded_in() {
    let mut sealed = home();
    let project = sealed.project.clone();
    sealed.project = project.to_str().unwrap().to_lowercase().into();
    let script = Script::claude(&sealed, 1);
    script
        .said("Fix the total.")
        .edit(project.join(r"src\Cart.py").to_str().unwrap(), "total = 1\n")
        .reply("Half done.");
    let pickup = sealed.run(&["pickup"]).ok();
    assert!(pickup.contains("Fix the total.") && pickup.contains("`src/Cart.py`"), "{pickup}");
}
