//! The sections of a handoff.

/// In the order of the document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Heading {
    Goal,
    NextAction,
    Constraints,
    Completed,
    Unresolved,
    OpenDecisions,
    Files,
    VerifiedFacts,
    Hypotheses,
    Decisions,
    Findings,
    FailedAttempts,
    DurableContext,
    SessionState,
    Limitations,
    MutableState,
    Verify,
    Skills,
    Requests,
}

const TITLES: [(Heading, &str); 19] = [
    (Heading::Goal, "Goal"),
    (Heading::NextAction, "Next action"),
    (Heading::Constraints, "Constraints"),
    (Heading::Completed, "Completed work"),
    (Heading::Unresolved, "Unresolved work"),
    (Heading::OpenDecisions, "Open decisions"),
    (Heading::Files, "Repos / files / paths"),
    (Heading::VerifiedFacts, "Verified facts"),
    (Heading::Hypotheses, "Hypotheses"),
    (Heading::Decisions, "Decisions"),
    (Heading::Findings, "Unverified findings"),
    (Heading::FailedAttempts, "Failed attempts"),
    (Heading::DurableContext, "Durable context"),
    (Heading::SessionState, "Session state"),
    (Heading::Limitations, "Tool / runtime limitations"),
    (Heading::MutableState, "Mutable state to re-verify"),
    (Heading::Verify, "Run / Verify"),
    (Heading::Skills, "Suggested skills"),
    (Heading::Requests, "Requests so far"),
];

impl Heading {
    pub fn all() -> impl Iterator<Item = Self> {
        TITLES.into_iter().map(|(heading, _)| heading)
    }

    pub fn title(self) -> &'static str {
        TITLES[self as usize].1
    }

    /// The heading with exactly this title.
    pub fn titled(title: &str) -> Option<Self> {
        Self::all().find(|heading| heading.title() == title)
    }

    pub fn in_entry_block(self) -> bool {
        self <= Self::Files
    }
}
