//! What `doctor` finds.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    /// `handoff` itself, or an agent.
    pub subject: String,
    pub verdict: Verdict,
    /// Not redacted: it can quote the fault log, or a hook's output.
    pub text: String,
    pub fix: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    /// Worth knowing, and perhaps meant.
    Note,
    Problem,
}

/// A finding before it has its subject.
pub type Judgement = (Verdict, String, Option<String>);
