//! A document's front matter.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Baseline, Ref};
use crate::error::{Error, OrError, Result};

/// The version of the document format that this release writes.
const FORMAT: u32 = 2;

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
    /// Whether it is a fork that asks for a review. Only the store's record keeps that.
    #[serde(skip)]
    pub is_review: bool,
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
    /// The front matter of `markdown`, and what follows it.
    pub(super) fn parse(markdown: &str) -> Result<(Self, &str)> {
        #[derive(Deserialize)]
        struct Version {
            handoff: u32,
        }
        let not_ours = || Error::new("it has no `handoff` front matter");
        let (front_matter, rest) =
            markdown.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")).ok_or_else(not_ours)?;
        let Version { handoff: format } = serde_saphyr::from_str(front_matter).map_err(|_| not_ours())?;
        if format > FORMAT {
            return Err(Error::new(format!("it is in format {format}, and this release reads up to {FORMAT}"))
                .hint("update handoff, or read the file as it is: it is plain Markdown"));
        }
        Ok((serde_saphyr::from_str(front_matter).or_error(|| "its front matter is damaged".into())?, rest))
    }

    pub fn new(kind: Kind, time: Timestamp) -> Self {
        Self {
            format: FORMAT,
            kind,
            reference: None,
            parent: None,
            focus: None,
            is_review: false,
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
