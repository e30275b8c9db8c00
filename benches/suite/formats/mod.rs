//! Drafting one long session in each family of formats: none should need the memory to hold it.
//!
//! `draft` covers Claude Code's. Kimi Code's log stands for those of Droid, Qwen Code, Kiro and Antigravity,
//! which are read the same way.

mod databases;
mod documents;
mod logs;
mod story;

use std::path::{Path, PathBuf};

use crate::draft::peak_megabytes;
use crate::median_time;
use crate::sealed::Sealed;
use crate::transcript::LAST_REQUEST;

/// Writes the story into a folder, and gives the path that names the session.
type Writer = fn(&Path) -> PathBuf;

const FORMATS: &[(&str, Writer)] = &[
    ("Codex", logs::codex),
    ("Copilot CLI", logs::copilot),
    ("Gemini CLI", logs::gemini),
    ("pi", logs::pi),
    ("Kimi Code", logs::kimi),
    ("Cursor, transcript", logs::cursor),
    ("Gemini CLI, one document", documents::gemini),
    ("Cline", documents::cline),
    ("VS Code, one line", documents::vscode),
    ("Vibe, chunks", documents::vibe),
    ("OpenCode", databases::opencode),
    ("Goose", databases::goose),
    ("Cursor, editor's database", databases::cursor_editor),
    ("Cursor, CLI's database", databases::cursor_cli),
];

pub fn run() {
    for (name, write) in FORMATS {
        let sealed = Sealed::with_git();
        let folder = sealed.home.join("session");
        std::fs::create_dir(&folder).unwrap();
        let path = write(&folder);
        let draft = ["draft", "--session", path.to_str().unwrap()];
        let text = sealed.run(&draft).ok();
        assert!(text.contains(LAST_REQUEST) && text.contains("cargo test"), "{name}: {text}");
        let time = median_time(3, || sealed.command(&draft));
        let memory =
            peak_megabytes(&sealed, &draft).map_or("unknown without GNU time".into(), |peak| format!("{peak} MB"));
        println!("  {name}, {} MB: {time:.1?}, peak memory {memory}", megabytes_in(&folder));
    }
}

fn megabytes_in(folder: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum::<u64>() / 1_000_000
}
