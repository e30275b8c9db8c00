//! `install` and `uninstall`, and the lines that they leave for a shell.

use std::collections::BTreeSet;
use std::fs;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::home;
use crate::scripted::Script;
use crate::sealed::{Done, Sealed};

const AGENTS: [&str; 7] = ["claude", "codex", "gemini", "copilot", "qwen", "cursor", "vscode"];

fn copy_of_program(sealed: &Sealed, folder: &str) -> PathBuf {
    let copy = sealed.write(sealed.home.join(folder).join("handoff.exe"), "");
    fs::copy(env!("CARGO_BIN_EXE_handoff"), &copy).unwrap();
    copy
}

fn run(sealed: &Sealed, program: &Path, args: &[&str]) -> Done {
    Done::of(sealed.program(program).args(args), b"")
}

fn settings(sealed: &Sealed, path: &str) -> Value {
    serde_json::from_str(&sealed.read(sealed.home.join(path))).unwrap()
}

/// Every string in `value` that has a shell run the program.
fn lines_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(line) if line.contains("handoff.exe ") => vec![line.clone()],
        Value::Array(items) => items.iter().flat_map(lines_in).collect(),
        Value::Object(fields) => fields.values().flat_map(lines_in).collect(),
        _ => Vec::new(),
    }
}

/// Leaves the lines in `hook-lines.json`, for `lines.ps1` to try in PowerShell and bash.
#[test]
fn every_line_runs_in_cmd_and_uninstall_leaves_the_home_as_it_was() {
    let mut all = Vec::new();
    for (sealed, folder) in [(Sealed::new(), "bin"), (home(), "O'Neil's R&D (x86); #1")] {
        let program = copy_of_program(&sealed, folder);
        let script = Script::claude(&sealed, 1);
        script.said("Port the shop.").reply("Half done.").write("## Next action\nGo on.\n");
        sealed.write(sealed.home.join(".claude/settings.json"), "{\r\n  \"model\": \"opus\"\r\n}\r\n");
        let visible = || {
            let folders =
                [".agents", ".claude", ".codex", ".copilot", ".cursor", ".gemini", ".qwen", "AppData/Roaming"];
            folders.map(|folder| sealed.files_in(&sealed.home.join(folder)))
        };
        let before = visible();
        run(&sealed, &program, &[&["install"], &AGENTS[..]].concat()).ok();

        let files = [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".copilot/settings.json"];
        let more = [
            ".copilot/hooks/handoff.json",
            ".copilot/hooks/handoff-vscode.json",
            ".qwen/settings.json",
            ".cursor/hooks.json",
        ];
        let lines: BTreeSet<_> =
            files.iter().chain(&more).flat_map(|file| lines_in(&settings(&sealed, file))).collect();
        assert_eq!(lines.len(), AGENTS.len() + 1, "{lines:#?}");
        for line in &lines {
            let payload = json!({"hook_event_name": "SessionStart", "session_id": "next", "cwd": sealed.project});
            let mut cmd = sealed.program("cmd");
            let printed = Done::of(cmd.raw_arg(format!("/d /s /c \"{line}\"")), payload.to_string().as_bytes()).ok();
            assert!(!line.ends_with("hook claude") || printed.contains("A handoff is waiting"), "{line}: {printed}");
            all.push(json!({ "line": line, "program": program.to_str().unwrap().replace('\\', "/") }));
        }
        let copilot = &settings(&sealed, ".copilot/hooks/handoff.json")["hooks"]["SessionStart"][0];
        assert!(copilot["powershell"].is_string() && copilot["powershell"] == copilot["bash"]);
        let qwen = &settings(&sealed, ".qwen/settings.json")["hooks"]["SessionStart"][0]["hooks"][0];
        assert_eq!(qwen["shell"] == "powershell", qwen["command"].as_str().unwrap().contains('"'));
        assert!(sealed.home.join("AppData/Roaming/Code/User/mcp.json").is_file());
        let health = run(&sealed, &program, &["doctor"]).stdout;
        assert_eq!(health.matches("a trial run passed").count(), AGENTS.len(), "{health}");

        run(&sealed, &program, &[&["uninstall"], &AGENTS[..]].concat()).ok();
        assert_eq!(visible(), before);
    }
    fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join("hook-lines.json"), json!(all).to_string()).unwrap();
}

#[test]
fn an_earlier_install_is_mended_and_can_be_removed() {
    let sealed = home();
    let program = copy_of_program(&sealed, "bin");
    run(&sealed, &program, &["install", "copilot"]).ok();
    let (file, receipt) =
        (".copilot/hooks/handoff.json", sealed.home.join("AppData/Local/handoff/state/installed.json"));
    let current = settings(&sealed, file);
    let mut earlier = current.clone();
    for hooks in earlier["hooks"].as_object_mut().unwrap().values_mut() {
        hooks[0]["bash"] = shlex::try_join([program.to_str().unwrap(), "hook", "copilot"]).unwrap().into();
        hooks[0].as_object_mut().unwrap().remove("powershell");
    }
    sealed.write(sealed.home.join(file), format!("{earlier:#}\n"));
    let drive = &sealed.home.to_str().unwrap()[..2];
    sealed.write(&receipt, sealed.read(&receipt).replace(&format!("\"{drive}"), &format!(r#""\\\\?\\{drive}"#)));

    run(&sealed, &program, &["install", "copilot"]).ok();
    assert_eq!(settings(&sealed, file), current);
    run(&sealed, &program, &["uninstall", "copilot"]).ok();
    assert!(!sealed.home.join(".copilot").exists() && !receipt.exists());
}

#[test]
fn a_path_that_the_shells_would_read_differently_is_refused() {
    let sealed = home();
    let refusal = run(&sealed, &copy_of_program(&sealed, "$tools"), &["install", "claude"]).refusal();
    assert!(refusal.contains("do not agree on the $ in its path"), "{refusal}");
    assert!(!sealed.home.join(".claude").exists());
}
