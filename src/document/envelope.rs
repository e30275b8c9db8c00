//! The first and the last line of an export. They are HTML comments, so no reader of the rendered page sees them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Baseline, Kind};

const OPENING: &str = "<!-- handoff export ";
const CLOSING: &str = " -->";
/// Without it, the document was cut off.
pub const LAST_LINE: &str = "<!-- end of handoff -->";
/// The sections that an export adds, which tell of the checkout that it left.
pub const PLACE: &str = "Where the work is";
pub const PATCH: &str = "Patch";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Envelope {
    pub kind: Kind,
    pub time: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The checkout at `time`.
    #[serde(flatten)]
    pub baseline: Baseline,
    #[serde(default)]
    pub has_patch: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<Work>,
}

/// When and where the session worked, which can be long before the export and on another branch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub time: Timestamp,
    pub branch: Option<String>,
    pub commit: Option<String>,
}

impl Envelope {
    pub fn first_line(&self) -> String {
        let json = serde_json::to_string(self).expect("its keys are strings");
        // A file's name could otherwise end the comment.
        format!("{OPENING}{}{CLOSING}", json.replace('>', "\\u003e"))
    }

    /// Whether `text` starts as an export does, however soon it ends.
    pub fn opens(text: &str) -> bool {
        text.trim_start().starts_with(OPENING)
    }

    /// The envelope, and the text after its first line.
    pub fn parse(text: &str) -> Option<(Self, &str)> {
        let (line, rest) = text.trim_start().split_once('\n')?;
        Some((serde_json::from_str(line.trim_end().strip_prefix(OPENING)?.strip_suffix(CLOSING)?).ok()?, rest))
    }
}
