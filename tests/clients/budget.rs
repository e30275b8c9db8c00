//! `docs budget` against what the clients really send.
//!
//! Each file holds a canary made from its path, so the report says which canaries the model must see.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::lab::{Client, Lab, Request, say};

const INSTRUCTIONS: &[&str] = &[
    "~/AGENTS.md",
    "~/.claude/CLAUDE.md",
    "~/.codex/AGENTS.md",
    "~/.copilot/copilot-instructions.md",
    "~/.gemini/GEMINI.md",
    "~/.pi/agent/AGENTS.md",
    "AGENTS.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".claude/CLAUDE.md",
    ".claude/rules/style.md",
    ".claude/rules/style.txt",
    ".github/copilot-instructions.md",
    "api/AGENTS.md",
    "api/AGENTS.override.md",
    "api/CLAUDE.md",
    "api/GEMINI.md",
    "api/deep/AGENTS.md",
    "api/deep/CLAUDE.md",
];
const SKILL_FOLDERS: &[&str] =
    &["~/.agents", "~/.claude", ".agents", ".claude", ".codex", ".github", "api/.agents", "api/.claude", "api/.gemini"];

fn canary(path: &str) -> String {
    format!("canary-{}-x", path.to_lowercase().replace('~', "home").replace('.', "0").replace('/', "-"))
}

fn write(lab: &Lab, path: &str, text: String) {
    lab.write(path.strip_prefix("~/").map_or(path.into(), |rest| lab.home.join(rest)), text);
}

/// The report on `client`, and the first request that it makes.
fn report_and_request(lab: &Lab, client: Client) -> (Value, Request) {
    // First, since the report goes by the version that has been run.
    let request = lab.headless(client, "Say hello.", [say("Hello.")]).requests.remove(0);
    let report = lab.run(&["docs", "budget", "--json", "--agent", client.name()]).json()["agents"][0].take();
    (report, request)
}

for_clients!(loads_the_files_that_the_report_names: claude codex copilot gemini opencode opencode2 pi);
fn loads_the_files_that_the_report_names(client: Client) {
    for launch_folder in ["", "api"] {
        let mut lab = Lab::start();
        let mut paths = Vec::new();
        for path in INSTRUCTIONS {
            let import = format!("{}.import.md", path.rsplit('/').next().unwrap());
            let imports = !path.contains("rules");
            write(
                &lab,
                path,
                format!("{}\n\n{}\n", canary(path), if imports { format!("@./{import}") } else { "".into() }),
            );
            paths.push(path.to_string());
            if imports {
                paths.push(format!("{path}.import.md"));
                write(&lab, &paths[paths.len() - 1], canary(&paths[paths.len() - 1]));
            }
        }
        for folder in SKILL_FOLDERS {
            // Gemini CLI is sent a listing of folders, so their names cannot be the canaries.
            let path = format!("{folder}/skills/idle{}/SKILL.md", paths.len());
            write(&lab, &path, format!("---\nname: {0}\ndescription: {0}\n---\n", canary(folder)));
            paths.push(path);
        }
        let root = lab.project.clone();
        lab.project = root.join(launch_folder).components().collect();
        let folder = lab.project.clone();
        lab.set("PWD", &folder);

        let (report, request) = report_and_request(&lab, client);
        let real = |base: &std::path::Path, path: &str| {
            dunce::canonicalize(path.strip_prefix("~/").map_or(base.join(path), |rest| lab.home.join(rest))).unwrap()
        };
        let loaded = report["loaded"].as_array().unwrap().iter();
        let reported: BTreeSet<_> = loaded.map(|file| real(&folder, file["path"].as_str().unwrap())).collect();
        let is_sent = |path: &&String| request.count(&canary(path.split("/skills/").next().unwrap())) > 0;
        let sent: BTreeSet<_> = paths.iter().filter(is_sent).map(|path| real(&root, path)).collect();
        let (missed, invented): (Vec<_>, Vec<_>) =
            (sent.difference(&reported).collect(), reported.difference(&sent).collect());
        assert!(missed.is_empty() && invented.is_empty(), "in {folder:?}: missed {missed:#?}, invented {invented:#?}");
        assert!(!sent.is_empty());
    }
}

for_clients!(cuts_where_the_report_says: claude codex);
fn cuts_where_the_report_says(client: Client) {
    // Short lines meet a limit on lines, and long ones a limit on size.
    for (lines, filler) in [(2000, "and so on".into()), (150, "żółć 🦘 ".repeat(40))] {
        let lab = Lab::start();
        let text: String = (1..=lines).map(|number| format!("- {filler} end-of-{number}.\n")).collect();
        let encoded = lab.project.to_string_lossy().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let memory = format!("~/.claude/projects/{encoded}/memory/MEMORY.md");
        write(&lab, if client.name() == "claude" { &memory } else { "AGENTS.md" }, text);

        let (report, request) = report_and_request(&lab, client);
        let first_lost = report["cuts"][0]["line"].as_u64().unwrap();
        request.assert_has(&format!("end-of-{}.", first_lost - 1));
        request.assert_lacks(&format!("end-of-{}.", first_lost + 1));
        // Claude Code quotes the start of the first lost line in its warning.
        assert!(client.name() == "claude" && lines == 2000 || request.count(&format!("end-of-{first_lost}.")) == 0);
    }
}
