//! What the client notes about the session as a whole. Of each note, the last one counts.

use super::branch::Key;
use crate::agents::reading::Json;

#[derive(Default)]
pub struct Labels {
    pub custom_title: Option<String>,
    pub ai_title: Option<String>,
    /// Each with the record that it sums up: older clients file other sessions' summaries here too.
    pub summaries: Vec<(Option<Key>, String)>,
    pub pull_request: Option<String>,
    pub plan_mode: Option<bool>,
    pub plan_file: Option<String>,
    /// Where `/cd` or a worktree took the session. It is empty once the session has come back.
    pub moved_to: Option<String>,
}

impl Labels {
    /// Takes in a record of this `kind`, and tells whether it was a label.
    pub fn note(&mut self, kind: &str, json: Json<'_>) -> bool {
        match kind {
            "custom-title" => self.custom_title = json.get("customTitle").string(),
            "ai-title" => self.ai_title = json.get("aiTitle").string(),
            "summary" => self.summaries.push((Key::of(json.get("leafUuid").undecoded()), json.get("summary").text())),
            "pr-link" => self.pull_request = json.get("prUrl").string(),
            "permission-mode" => self.note_mode(json),
            "relocated" => self.moved_to = json.get("relocatedCwd").string(),
            "worktree-state" => self.moved_to = Some(json.get("worktreeSession").get("worktreePath").text()),
            _ => return false,
        }
        true
    }

    /// Takes in the mode that a prompt or a label names.
    pub fn note_mode(&mut self, json: Json<'_>) {
        match json.get("permissionMode").tag() {
            "" => {}
            mode => self.plan_mode = Some(mode == "plan"),
        }
    }

    pub fn note_plan(&mut self, is_planning: bool, file: Json<'_>) {
        self.plan_mode = Some(is_planning);
        self.plan_file = file.string().or(self.plan_file.take());
    }

    #[must_use]
    pub fn followed_by(mut self, later: Self) -> Self {
        self.summaries.extend(later.summaries);
        Self {
            custom_title: later.custom_title.or(self.custom_title),
            ai_title: later.ai_title.or(self.ai_title),
            summaries: self.summaries,
            pull_request: later.pull_request.or(self.pull_request),
            plan_mode: later.plan_mode.or(self.plan_mode),
            plan_file: later.plan_file.or(self.plan_file),
            moved_to: later.moved_to.or(self.moved_to),
        }
    }

    /// The session's name, given a test for whether a record is its own.
    pub fn title(&self, is_own: impl Fn(Key) -> bool) -> Option<String> {
        let summary = || self.summaries.iter().rfind(|(leaf, _)| leaf.is_none_or(&is_own)).map(|(_, text)| text);
        self.custom_title.as_ref().or(self.ai_title.as_ref()).or_else(summary).cloned()
    }
}
