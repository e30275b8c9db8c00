//! How a command ended, and how that is known.

use serde::Serialize;

pub use crate::document::Outcome;
use crate::session::EventNumber;
use crate::text::prose;

pub(super) const MOST_FAILURES: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    Test,
    Build,
    Lint,
    TypeCheck,
    /// Several kinds at once (`make ci`), a check from the settings, or a cited command that is no check.
    Other,
}

/// One run of one check. Its text is as the transcript has it: whole and unredacted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CheckRun {
    pub event: EventNumber,
    /// The check alone, with its own variable assignments and without pipes, redirects or neighbours.
    pub command: String,
    /// Where it ran, relative to the session's folder if it lies inside; `None` for that folder itself.
    pub folder: Option<String>,
    pub kind: CheckKind,
    /// The paths, packages and tests to which its command line keeps it. None for a whole suite.
    pub picked: Vec<String>,
    pub outcome: Outcome,
    pub basis: Basis,
    /// Up to five names of failing tests, or else the first error lines.
    pub failures: Vec<String>,
    /// Whether those are names.
    pub names_failing_tests: bool,
    /// The first later change to a project file that is not Markdown.
    pub stale_since: Option<EventNumber>,
    pub markdown_edited_since: bool,
    /// For a failed or unknown run: a later pass of a check that evidently covers it.
    pub settled_by: Option<EventNumber>,
    /// For a failure that is not settled: a later run of it or of a wider check, whose outcome is unknown.
    pub inconclusive_rerun: Option<EventNumber>,
}

/// What an [`Outcome`] rests on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Basis {
    /// The command's own exit code (`None` for a failure without one), and its summary if that agrees.
    ExitCode { code: Option<i32>, summary: Option<String> },
    /// Under `verify`: a command failed with this code, and an `||` went on.
    Masked { code: i32 },
    /// The runner's summary decided.
    Summary { line: String, hidden_by: Hidden },
    /// The exit code was hidden, and the output does not settle it.
    NoSummary(Hidden),
    /// The exit code was hidden, but a failure would have shown in the output, and none does.
    Silent(Hidden),
    /// There is a summary, but a filter could have dropped a failure, or a neighbour could have printed it.
    Inconclusive { line: String, hidden_by: Hidden },
    /// It ended well, but ran no tests.
    NoTests { line: String },
    /// It could not start: its program, target or folder is missing, or it refused its options.
    Missing { line: String },
    /// It was denied, or a command before it kept it from starting.
    NeverRan,
}

/// Why the exit code of a line is not that of a command in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    Pipe,
    /// `|| true` and the like.
    Fallback,
    /// `; echo done` and the like.
    LaterCommand,
    /// A chain of `&&` failed, and any link could be the cause.
    Chain,
    /// A condition, a loop, `!` or `$(…)`.
    ControlFlow,
    Background,
    Killed,
    Unrecorded,
    /// The line is not one that a POSIX shell reads.
    Unparsed,
    /// A task runner or script exited with 0 over a failure.
    Wrapper,
    /// Git ran it, for a commit or a push.
    Hook,
}

impl Hidden {
    fn clause(self) -> &'static str {
        match self {
            Self::Pipe => "A pipe hid the exit code",
            Self::Fallback => "An `||` hid the exit code",
            Self::LaterCommand => "A later command hid the exit code",
            Self::Chain => "It was one link of a chain that failed",
            Self::ControlFlow => "A condition, loop or substitution hid the exit code",
            Self::Background => "It ran in the background",
            Self::Killed => "It was interrupted or timed out",
            Self::Unrecorded => "No exit code was recorded",
            Self::Unparsed => "The exit code could be another command's",
            Self::Wrapper => "It exited with 0",
            Self::Hook => "It ran in a git hook",
        }
    }
}

impl CheckRun {
    pub fn names_all_failures(&self) -> bool {
        (1..MOST_FAILURES).contains(&self.failures.len())
    }
}

/// Whether a verbose runner's `output` lists `test` as passed.
pub fn shows_passing(output: &str, test: &str) -> bool {
    let has = |line: &str, wanted: &[&str]| line.split_whitespace().any(|word| wanted.contains(&word));
    let mut about_it = output.lines().filter(|line| line.contains(test) && has(line, &[test]));
    about_it.any(|line| has(line, &["PASS:", "PASSED", "ok"]))
}

impl Basis {
    /// The line of output that it rests on.
    pub fn quoted_line(&self) -> Option<&str> {
        match self {
            Self::ExitCode { summary, .. } => summary.as_deref(),
            Self::Summary { line, .. } | Self::Inconclusive { line, .. } => Some(line),
            Self::NoTests { line } | Self::Missing { line } => Some(line),
            Self::Masked { .. } | Self::NoSummary(_) | Self::Silent(_) | Self::NeverRan => None,
        }
    }

    /// One sentence for a reader. It quotes output, so it needs redacting.
    pub fn explain(&self) -> String {
        match self {
            Self::ExitCode { code, summary } => {
                let ending = code.map_or("It exited with an error".into(), |code| format!("It exited with {code}"));
                match summary {
                    Some(line) => format!("{ending}; the output says {}.", prose::code(line)),
                    None => format!("{ending}."),
                }
            }
            Self::Summary { line, hidden_by } => {
                format!("{}; the output says {}.", hidden_by.clause(), prose::code(line))
            }
            Self::Masked { code } => format!("A command exited with {code}, which an `||` hid."),
            Self::NoSummary(hidden_by) => format!("{}, and the output holds no summary.", hidden_by.clause()),
            Self::Silent(hidden_by) => format!("{}; it printed no error.", hidden_by.clause()),
            Self::Inconclusive { line, hidden_by } => {
                format!(
                    "{}; the output says {}, but that may be partial or another command's.",
                    hidden_by.clause(),
                    prose::code(line)
                )
            }
            Self::NoTests { line } => format!("No tests ran: the output says {}.", prose::code(line)),
            Self::Missing { line } => format!("It could not start: {}.", prose::code(line)),
            Self::NeverRan => "It never started.".into(),
        }
    }
}
