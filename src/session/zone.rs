//! Where a context size stands. Quality slides with absolute tokens, whatever the model's window.

use crate::settings::Settings;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Zone {
    Smart,
    /// Still in the smart zone, past the heads-up.
    Nearing,
    Past,
}

impl Zone {
    pub fn of(tokens: u64, settings: &Settings) -> Self {
        if tokens >= settings.smart_zone {
            Self::Past
        } else if tokens >= settings.heads_up {
            Self::Nearing
        } else {
            Self::Smart
        }
    }

    /// A phrase to follow a size: "131,000 tokens, past the smart zone".
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Smart => "in the smart zone",
            Self::Nearing => "nearing the end of the smart zone",
            Self::Past => "past the smart zone",
        }
    }
}
