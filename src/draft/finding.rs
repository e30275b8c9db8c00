//! What a writer is told about its notes.

use std::fmt;

use serde::Serialize;

use crate::document::Mark;
use crate::text::prose;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Finding {
    /// A fact whose evidence does not hold. `settle` is the command that would settle it.
    Demoted {
        text: String,
        mark: Mark,
        why: String,
        settle: Option<String>,
    },
    /// Lines of the notes that repeat something of the project's.
    Copy {
        line: usize,
        lines: usize,
        pointer: String,
    },
    Retired {
        text: String,
    },
    /// Open work of the parent's that is passed on.
    Inherited {
        text: String,
    },
    /// A rule or an open decision of the parent's that is passed on.
    Standing {
        text: String,
    },
    NothingRetired {
        text: String,
    },
    /// Items of the session's earlier notes that the new ones leave behind.
    Replaced {
        section: &'static str,
        items: usize,
    },
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = |text: &str| prose::shorten(&prose::one_line(text), 100);
        match self {
            Self::Demoted { text, mark, why, settle } => {
                write!(f, "{mark}: \"{}\" {why}", start(text))?;
                settle
                    .iter()
                    .try_for_each(|command| write!(f, " To settle it, run {} and write again.", prose::code(command)))
            }
            Self::Copy { line, lines, pointer } => {
                write!(
                    f,
                    "Copy: {} from line {line} of the notes repeat {}. Point at it instead.",
                    prose::count(*lines, "line"),
                    prose::code(pointer)
                )
            }
            Self::Replaced { section, items } => {
                let items = prose::count(*items, "item");
                write!(
                    f,
                    "Replaced: {items} under {section} in this session's earlier notes. Write again with any that still hold."
                )
            }
            Self::Retired { text } => write!(f, "Retired: {}", start(text)),
            Self::Inherited { text } => {
                write!(f, "Passed on as still open, unless you list it under Retired: {}", start(text))
            }
            Self::Standing { text } => write!(f, "Passed on, unless you list it under Retired: {}", start(text)),
            Self::NothingRetired { text } => {
                write!(
                    f,
                    "Nothing retired: \"{}\" matches nothing that was inherited. Quote a few words of the item itself.",
                    start(text)
                )
            }
        }
    }
}
