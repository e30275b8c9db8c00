//! The names of what agents keep in a project.

use std::path::Path;

use super::reading::json;
use crate::settings::{Context, StoreSetting};

/// A client's own folder, which holds its settings and scratch files, and none of the project's work.
pub const CLIENT_FOLDERS: &[&str] =
    &[".claude", ".cline", ".codex", ".gemini", ".kilo", ".omp", ".opencode", ".pi", ".qwen"];
/// Several clients read skills from these.
pub(super) const SHARED_FOLDERS: &[&str] = &[".agents", ".github"];
/// Further folders from which some agent takes instructions.
const OTHER_FOLDERS: &[&str] = &[
    ".clinerules",
    ".continue",
    ".copilot",
    ".cursor",
    ".factory",
    ".goose",
    ".kimi-code",
    ".kiro",
    ".roo",
    ".vibe",
    ".vscode",
    ".windsurf",
];

/// The files, and the folders of rules, that some client puts before its model.
pub(super) const INSTRUCTIONS: &[&str] = &[
    "AGENTS.md",
    "AGENTS.override.md",
    "AGENTS.local.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    "QWEN.md",
    ".claude/AGENTS.md",
    ".claude/CLAUDE.md",
    ".claude/rules",
    ".codex/AGENTS.md",
    ".cursor/rules",
    ".cursorrules",
    ".gemini/GEMINI.md",
    ".github/copilot-instructions.md",
    ".github/instructions",
];
/// The instruction files that most projects start from.
pub const MAIN_INSTRUCTIONS: &[&str] = &["AGENTS.md", "CLAUDE.md", "GEMINI.md"];

/// The folders in which Cline and its kin keep the state of the work, each with the names of the files that do.
pub const MEMORY_BANKS: [(&str, &[&str]); 2] =
    [("memory-bank", &["activecontext"]), ("cline_docs", &["activecontext"])];
/// The index of an agent's memory, as clients spell it.
pub const MEMORY_INDEX: &str = "MEMORY.md";

/// Whether a line of a rule's front matter has it loaded only for some paths.
pub fn limits_a_rule(line: &str) -> bool {
    line.starts_with("paths:") || line.trim_end() == "alwaysApply: false"
}

/// The main instruction file to create for the agent called `agent`.
pub fn instruction_file_of(agent: &str) -> &'static str {
    let is_its_own = |file: &&str| file.trim_end_matches(".md").eq_ignore_ascii_case(agent);
    MAIN_INSTRUCTIONS.iter().copied().find(is_its_own).unwrap_or(MAIN_INSTRUCTIONS[0])
}

/// The folders in which a session may have left a handoff.
pub fn handoff_folders() -> impl Iterator<Item = &'static str> {
    CLIENT_FOLDERS.iter().copied().chain([".agent", ".agents"])
}

/// The store that is set, in our settings or in the file of another handoff tool for Claude Code.
pub fn store_setting(context: &Context) -> Option<StoreSetting> {
    const FILE: &str = ".claude/handoff.json";
    // A file that does not parse is not ours to complain about.
    let other_tools = || {
        let folder = |file: json::Json<'_>| file.get("handoff").get("dir").or(file.get("handoff.dir")).string();
        let folder = json::of_file(&context.project.root.join(FILE), folder)?.map(Into::into);
        StoreSetting::new(&context.env, folder, &format!("`handoff.dir` in {FILE}"), true)
    };
    context.settings.store.clone().or_else(other_tools).or_else(|| context.settings.users_store.clone())
}

/// Whether an agent would take files in a folder called `name` for instructions or settings. Case does not count.
pub fn is_agents_folder(name: &str) -> bool {
    [CLIENT_FOLDERS, SHARED_FOLDERS, OTHER_FOLDERS].concat().iter().any(|folder| folder.eq_ignore_ascii_case(name))
}

/// Whether `name` is that of a Markdown file of instructions. Case does not count.
pub fn is_instruction_file(name: &str) -> bool {
    let mut names = INSTRUCTIONS.iter().filter_map(|path| path.rsplit('/').next());
    names.any(|known| known.ends_with(".md") && known.eq_ignore_ascii_case(name))
}

/// Whether `parent/folder` holds a client's rules.
pub fn is_rules_folder(parent: &str, folder: &str) -> bool {
    folder == "rules" && INSTRUCTIONS.iter().any(|path| path.split_once('/') == Some((parent, folder)))
}

/// The name that clients look for, if `path` is an instruction file or a rule that has it in another case.
pub fn name_in_right_case(path: &Path) -> Option<&'static str> {
    let steps: Vec<_> = path.iter().map(|step| step.to_string_lossy()).collect();
    let written = |known: &'static str| {
        let mut windows = steps.windows(known.split('/').count()).map(|window| window.join("/"));
        Some((known, windows.find(|window| window.eq_ignore_ascii_case(known))?))
    };
    let (known, written) = INSTRUCTIONS.iter().copied().filter_map(written).max_by_key(|(known, _)| known.len())?;
    (known != written).then_some(known)
}

/// What `docs budget` and `docs lint` both say of a file whose name should be `right`.
pub fn case_warning(right: &str) -> String {
    format!("it loads only on a file system that ignores case; name it {right}")
}
