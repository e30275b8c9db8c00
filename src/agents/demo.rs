//! The made-up sessions of `handoff demo`, as their clients would have kept them.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::settings::Environment;

pub struct DemoSession {
    id: &'static str,
    /// The variable by which its client tells a command the session.
    variable: &'static str,
    /// Where it lies, from the home folder.
    path: &'static str,
    template: &'static str,
}

pub const CLAUDE: DemoSession = DemoSession {
    id: "5d1e7c42-0000-4000-8000-000000000001",
    variable: "CLAUDE_CODE_SESSION_ID",
    path: ".claude/projects/@FOLDER@/@SESSION@.jsonl",
    template: include_str!("claude/demo.jsonl"),
};

pub const CODEX: DemoSession = DemoSession {
    id: "01a2b3c4-0000-7000-8000-000000000002",
    variable: "CODEX_THREAD_ID",
    path: ".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-@SESSION@.jsonl",
    template: include_str!("codex/demo.jsonl"),
};

impl DemoSession {
    /// The path and the text of its transcript, had it run in the current folder at `time`.
    pub fn transcript(&self, env: &Environment, time: Timestamp) -> (PathBuf, String) {
        let project = env.cwd.to_string_lossy();
        let folder = project.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let path = self.path.replace("@FOLDER@", &folder).replace("@SESSION@", self.id);
        let text = self
            .template
            .replace("@PROJECT@", serde_json::Value::from(project).to_string().trim_matches('"'))
            .replace("@SESSION@", self.id)
            .replace("@TIME@", &time.to_string());
        (env.home.join(path), text)
    }

    /// `env` as a command in this session sees it.
    pub fn inside(&self, env: &Environment) -> Environment {
        env.clone().with(self.variable, self.id)
    }
}
