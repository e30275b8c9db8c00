//! What an item rests on, as values that a later session inherits.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::prose;

/// The worst comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Failed,
    Unknown,
    Passed,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    /// Whole, and redacted.
    pub command: String,
    /// Relative to the checkout, which itself is empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub folder: String,
    pub outcome: Outcome,
    pub age: CheckAge,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckAge {
    /// It ran on the code as the session left it.
    Fresh,
    /// Files changed afterwards.
    Stale,
    /// It is stale, and later work went on to pass other checks.
    PassedBy,
}

impl Check {
    pub fn has_failed(&self) -> bool {
        self.outcome == Outcome::Failed
    }

    /// The shell line that runs it from the checkout.
    pub fn line(&self) -> String {
        match self.folder.as_str() {
            "" => self.command.clone(),
            // In quotes, a `~` is no home.
            folder if let Some(rest) = folder.strip_prefix("~/") => {
                format!("(cd ~/{} && {})", prose::shell_word(rest), self.command)
            }
            folder => format!("(cd {} && {})", prose::shell_word(folder), self.command),
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.command, &self.folder) == (&other.command, &other.folder)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubt {
    pub mark: Mark,
    /// Whole sentences.
    pub why: String,
}

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Contradicted,
    Stale,
    Unsupported,
}

impl Mark {
    pub fn because(self, why: impl Into<String>) -> Doubt {
        Doubt { mark: self, why: why.into() }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Contradicted => "Contradicted",
            Self::Stale => "Stale",
            Self::Unsupported => "Unsupported",
        })
    }
}
