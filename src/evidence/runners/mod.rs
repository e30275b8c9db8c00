//! The programs that run checks: how each is called, and what the lines of its output mean.
//!
//! One file a runner, with its recorded output in `tests/fixtures/runners/`. To add one, write its
//! [`Runner`] and list it in [`ALL`]. [`tasks`] covers whatever runs other runners.

mod biome;
mod bun;
mod cargo;
mod complaint;
mod ctest;
mod dotnet;
mod eslint;
mod go;
mod gradle;
mod jest;
mod linters;
mod maven;
mod mocha;
mod mypy;
mod nextest;
mod node;
mod phpunit;
mod pre_commit;
mod pytest;
mod reading;
mod rspec;
mod ruff;
mod tally;
pub mod tasks;
#[cfg(test)]
mod tests;
mod tsc;
mod unittest;
mod vitest;

pub use complaint::complaint;
pub use reading::{Mark, Reading, plain_text};
pub use tally::RUNNER as FALLBACK;

use super::outcome::CheckKind;
use super::shell::Call;

pub static ALL: &[&Runner] = &[
    &cargo::TEST,
    &cargo::BUILD,
    &nextest::RUNNER,
    &go::TEST,
    &go::BUILD,
    &pytest::RUNNER,
    &unittest::RUNNER,
    &jest::RUNNER,
    &vitest::RUNNER,
    &mocha::RUNNER,
    &node::RUNNER,
    &bun::RUNNER,
    &rspec::RUNNER,
    &phpunit::RUNNER,
    &maven::RUNNER,
    &gradle::RUNNER,
    &dotnet::RUNNER,
    &ctest::RUNNER,
    &tsc::RUNNER,
    &eslint::RUNNER,
    &ruff::RUNNER,
    &mypy::RUNNER,
    &biome::RUNNER,
    &pre_commit::RUNNER,
    &linters::RUNNER,
    &tally::RUNNER,
];

#[derive(Debug)]
pub struct Runner {
    /// Runners of one toolchain share it.
    pub name: &'static str,
    pub programs: &'static [&'static str],
    /// What a call of one of the `programs` checks, if anything.
    pub recognise: fn(&Call) -> Option<CheckKind>,
    /// The kinds of task whose output may be this runner's.
    pub serves: &'static [CheckKind],
    pub style: Style,
    /// What a run that fails may print beside a line of success. A filter must let these through.
    pub failure_lines: &'static [&'static str],
    /// What one line of output means. It comes without colours or surrounding space.
    pub read: fn(&str) -> Option<Signal<'_>>,
}

impl Runner {
    /// One that runs tests whenever it is called, and closes with one summary.
    const fn named(
        name: &'static str,
        programs: &'static [&'static str],
        read: fn(&str) -> Option<Signal<'_>>,
    ) -> Self {
        let (serves, style) = (&[CheckKind::Test], Style::OneSummary);
        Self { name, programs, recognise: |_| Some(CheckKind::Test), serves, style, failure_lines: &[], read }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    OneSummary,
    /// A summary for each package or binary, so that one of them does not speak for the run.
    /// A run that fails says so last.
    SummaryPerPart,
    /// The same, with nothing at the end to say that an earlier part failed.
    PartsAlone,
    /// Counts in no known form, perhaps with a list between those of failures and of passes.
    Tally,
    /// Silent when all is well.
    OnlyProblems,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal<'a> {
    /// A summary of success; of tests, one that counts some.
    Passed,
    /// A summary of success that is also printed when no test ran.
    Finished,
    NoTests,
    /// A summary of failure.
    Failed,
    /// The name of a test that failed.
    FailingTest(&'a str),
    /// A diagnostic that fails the run.
    Error,
    /// A closing line of failure that says less than a summary would.
    GaveUp,
    /// It explains a failure, but a run that passes may print it too.
    Detail,
}

pub fn recognise(call: &Call) -> Option<(&'static Runner, CheckKind)> {
    let mut candidates = ALL.iter().filter(|runner| runner.programs.contains(&call.program));
    candidates.find_map(|runner| Some((*runner, (runner.recognise)(call)?)))
}

/// Whether `line` opens a run of tests that a summary must close: cargo's for one binary, or pytest's.
pub fn starts_tests(line: &str) -> bool {
    let counted = line.strip_prefix("running ").and_then(leading_number);
    matches!(counted, Some((1.., " test" | " tests"))) || line.contains("= test session starts =")
}

pub fn is_tally(line: &str) -> bool {
    tally::has_only_counts(line)
}

/// Whether `line` opens as a compiler's diagnostic does.
pub fn has_position(line: &str) -> bool {
    after_position(line).is_some()
}

/// The number in `3 failed`, for the word `failed` or any that starts with it.
fn count_before(line: &str, word: &str) -> Option<u64> {
    line.match_indices(word).find_map(|(at, _)| {
        let before = line[..at].strip_suffix(' ')?;
        before[before.trim_end_matches(|c: char| c.is_ascii_digit()).len()..].parse().ok()
    })
}

/// The number in `Failures: 3`, for the label `Failures:`.
fn count_after(line: &str, label: &str) -> Option<u64> {
    Some(leading_number(line.split_once(label)?.1.trim_start())?.0)
}

fn leading_number(text: &str) -> Option<(u64, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

/// The meaning of a summary with these counts.
fn summary(passed: Option<u64>, failed: &[Option<u64>]) -> Signal<'static> {
    match passed {
        _ if failed.iter().flatten().any(|&count| count > 0) => Signal::Failed,
        Some(1..) => Signal::Passed,
        _ => Signal::NoTests,
    }
}

/// A test's name without the `(3 ms)` or `[3 ms]` after it.
fn without_duration(name: &str) -> &str {
    let timed = name.ends_with("s)") || name.ends_with("s]");
    let start = name.rfind(['(', '[']).filter(|&at| timed && leading_number(&name[at + 1..]).is_some());
    name[..start.unwrap_or(name.len())].trim()
}

/// What follows `path:12:5:` or `path:12:`.
fn after_position(line: &str) -> Option<&str> {
    let (position, message) = line.split_once(' ')?;
    let (path, number) = position.strip_suffix(':')?.rsplit_once(':')?;
    (path.contains('.') && matches!(leading_number(number), Some((_, "")))).then_some(message)
}
