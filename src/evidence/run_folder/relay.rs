//! The folder of a relay: a run folder for each leg, and one file that tells of them all.

use std::fs::File;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::document::Ref;
use crate::error::{Error, Result};
use crate::files::{self, Limit};
use crate::text::prose;

pub const RELAY: &str = "relay.json";
/// Locked for as long as the relay runs.
pub const RELAY_LOCK: &str = "relay.lock";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Relay {
    /// A hash of the project and the target, by which the same command finds it again.
    pub key: String,
    /// The Verify commands that it began with, redacted.
    pub commands: Vec<String>,
    pub legs: Vec<Leg>,
    /// None while it runs, and after a crash.
    pub end: Option<RelayEnd>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Leg {
    pub agent: String,
    pub ending: LegEnding,
    pub context_tokens: Option<u64>,
    /// How many of the Verify commands passed after it, if they ran.
    pub passed: Option<usize>,
    pub changed_nothing: bool,
    /// When its agent's usage limit ends, if the client said.
    pub resets_at: Option<Timestamp>,
    /// The handoff that it left.
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LegEnding {
    Running,
    Verified,
    /// With nothing to verify.
    Finished,
    FalseClaim,
    Unfinished,
    ZoneWithNotes,
    ZoneWithoutNotes,
    Limit,
    ClientFailed,
    OutOfTime,
    Interrupted,
    Crashed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RelayEnd {
    Verified,
    /// With nothing to verify.
    Finished,
    Limit,
    OutOfLegs,
    OutOfTime,
    NoProgress,
    Interrupted,
}

impl Relay {
    /// None if `folder` is no relay's.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(RELAY);
        if !path.is_file() {
            return Ok(None);
        }
        serde_json::from_str(&files::read_text(&path, Limit::NOTES)?).map(Some).map_err(|error| {
            Error::new(format!("cannot read {}: {error}", path.display()))
                .hint("each leg's folder beside it is a run folder, which `pickup` and `run` take")
        })
    }

    pub fn is_done(&self) -> bool {
        matches!(self.end, Some(RelayEnd::Verified | RelayEnd::Finished))
    }

    /// The run folder of the last leg that got as far as having one.
    pub fn last_run(&self, folder: &Path) -> Option<PathBuf> {
        (1..=self.legs.len()).rev().map(|number| leg_folder(folder, number)).find(|leg| leg.join(super::TASK).exists())
    }

    /// One line for the leg with this `number`, from 1.
    pub fn line(&self, number: usize) -> String {
        let leg = &self.legs[number - 1];
        let size = leg.context_tokens.map(|tokens| format!(", {} tokens", prose::grouped(tokens)));
        let checks =
            leg.passed.map(|passed| format!(", {passed} of {} passed", prose::count(self.commands.len(), "check")));
        let idle = if leg.changed_nothing { " It changed nothing." } else { "" };
        let agent = prose::shorten(&prose::one_line(&leg.agent), 20);
        let (size, checks) = (size.unwrap_or_default(), checks.unwrap_or_default());
        format!("Leg {number}: {agent}{size}{checks}. {}{idle}", leg.why_it_ended())
    }
}

impl Leg {
    pub fn starting(agent: &str) -> Self {
        Self {
            agent: agent.into(),
            ending: LegEnding::Running,
            context_tokens: None,
            passed: None,
            changed_nothing: false,
            resets_at: None,
            reference: None,
        }
    }

    fn why_it_ended(&self) -> String {
        let words = match self.ending {
            LegEnding::Limit if let Some(time) = self.resets_at => {
                return format!("It hit a usage limit, which resets at {}.", local_time(time));
            }
            LegEnding::Limit => "It hit a usage limit.",
            LegEnding::Running => "It has not ended.",
            LegEnding::Verified => "Its work is verified.",
            LegEnding::Finished => "It ended well, with nothing to verify.",
            LegEnding::FalseClaim => "It claimed success, which the checks did not bear out.",
            LegEnding::Unfinished => "It stopped with the work unfinished.",
            LegEnding::ZoneWithNotes => "It left the smart zone, and wrote notes.",
            LegEnding::ZoneWithoutNotes => "It left the smart zone, and was stopped without notes.",
            LegEnding::ClientFailed => "Its client failed.",
            LegEnding::OutOfTime => "The relay's time ran out.",
            LegEnding::Interrupted => "It was interrupted.",
            LegEnding::Crashed => "The relay was killed.",
        };
        words.into()
    }
}

impl RelayEnd {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Verified => "The work is verified.",
            Self::Finished => "The agent calls the work done, and there was nothing to verify.",
            Self::Limit => "The relay stopped: every agent has hit its usage limit.",
            Self::OutOfLegs => "The relay stopped: it has used all its legs.",
            Self::OutOfTime => "The relay stopped: its time ran out.",
            Self::NoProgress => "The relay stopped: two legs in a row changed nothing.",
            Self::Interrupted => "The relay was interrupted.",
        }
    }
}

pub fn leg_folder(relay: &Path, number: usize) -> PathBuf {
    relay.join(format!("leg-{number}"))
}

/// Whether a process runs the relay in `folder` now.
pub fn is_under_way(folder: &Path) -> bool {
    files::open(&folder.join(RELAY_LOCK), Limit::NOTES).is_ok_and(|lock: File| lock.try_lock_shared().is_err())
}

pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}
