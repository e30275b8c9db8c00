//! The reader: chooses a handoff and renders it, with what has changed since, for the next session.

pub mod foreign;

/// What the next session is given.
#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct Pickup {
    pub text: String,
    pub next_action: Option<String>,
    pub drift: Vec<String>,
}
