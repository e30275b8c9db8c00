//! A document's front matter.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Baseline, Ref};

/// The version of the document format that this release writes.
pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Meta {
    #[serde(rename = "handoff")]
    pub format: u32,
    pub kind: Kind,
    /// Given by the store; a draft that is only printed has none.
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<Ref>,
    /// The handoff that the source session picked up; for a return, the fork that it answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<Ref>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<String>,
    /// The moment that it describes. For a draft made later, that is the session's last event.
    pub time: Timestamp,
    /// None for notes written with no transcript at hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<SessionKey>,
    /// Whether it holds an agent's notes, beside what the transcript shows.
    #[serde(default)]
    pub notes: bool,
    #[serde(default)]
    pub baseline: Baseline,
    /// The client's own record id behind each pointer, so that a mended reader does not shift it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pointers: BTreeMap<String, String>,
}

impl Meta {
    pub fn new(kind: Kind, time: Timestamp) -> Self {
        Self {
            format: FORMAT,
            kind,
            reference: None,
            parent: None,
            focus: None,
            time,
            session: None,
            notes: false,
            baseline: Baseline::default(),
            pointers: BTreeMap::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Continue,
    Fork,
    Return,
}

impl Kind {
    /// The word before a document's title.
    pub fn label(self) -> &'static str {
        match self {
            Self::Continue => "Handoff",
            Self::Fork => "Fork",
            Self::Return => "Return",
        }
    }
}

/// Which session, of which agent.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionKey {
    pub agent: String,
    pub id: String,
}

impl SessionKey {
    pub fn new(agent: &str, id: &str) -> Self {
        Self { agent: agent.into(), id: id.into() }
    }
}
