//! What `verify` found, and on which state of the project.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::records::Record;
use super::{Event, Store};
use crate::document::Outcome;
use crate::document::{Baseline, Ref};

/// Whose commands were run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Handoff(Ref),
    /// A document or a run folder, with its links resolved.
    Path {
        path: PathBuf,
        anchor: Option<String>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Verification {
    /// A run's result speaks for its folder, the handoff that it was given, and the one that it left.
    pub subjects: Vec<Subject>,
    pub time: Timestamp,
    pub baseline: Baseline,
    /// Without git, one fingerprint for all of the project's code.
    pub files: Option<String>,
    /// For a run folder, when that run ended. A later run may use the same folder.
    pub run_ended: Option<Timestamp>,
    pub commands: Vec<Checked>,
    /// What stood beside the commands and was none, redacted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_run: Vec<String>,
}

/// Redacted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Checked {
    pub command: String,
    pub outcome: Outcome,
    pub exit_code: Option<i32>,
    /// What the outcome rests on, in a sentence or two.
    pub detail: String,
}

impl Verification {
    pub fn outcome(&self) -> Outcome {
        self.commands.iter().map(|checked| checked.outcome).min().unwrap_or(Outcome::Unknown)
    }
}

impl Store {
    /// The latest verification of any of `subjects`.
    pub fn verification(&self, subjects: &[Subject]) -> Option<&Verification> {
        self.verifications.iter().rfind(|verification| verification.subjects.iter().any(|it| subjects.contains(it)))
    }
}

pub(super) fn among(records: &[Record]) -> Vec<Verification> {
    let verification = |record: &Record| match &record.event {
        Event::Verified(verification) => Some((**verification).clone()),
        _ => None,
    };
    records.iter().filter_map(verification).collect()
}
