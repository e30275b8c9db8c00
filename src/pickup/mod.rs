//! The reader: chooses a handoff and renders it, with what has changed since, for the next session.

pub mod foreign;
pub mod reading_list;

/// What the next session is given.
#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct Pickup {
    pub text: String,
    pub next_action: Option<String>,
    pub drift: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading_list: Option<reading_list::ReadingList>,
}
