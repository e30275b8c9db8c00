//! Whether the output that is left proves a pass, when the exit code is hidden.
//!
//! A cut view proves only what it shows. So each rule asks: had the check failed, would that be here to see?

use super::check::Check;
use crate::evidence::outcome::CheckKind;
use crate::evidence::runners::{self, Mark, Reading, Signal, Style, tasks};
use crate::evidence::shell::{Stderr, Step, View};

/// What a client writes in place of no output, or adds to it.
const CLIENT_REMARKS: &[&str] = &[
    "(Bash completed with no",
    "(PowerShell completed with no",
    "(no output)",
    "(No content)",
    "Shell cwd was reset",
    "Exit code ",
];
/// With these, it opens a note that stands in place of the output, or of its end.
const NOT_THE_OUTPUT: &[&str] = &["too large", "in background", "to the background", "content cleared"];
/// How the lines open that tools print whatever the outcome.
const BANNERS: &[&str] = &[
    "> ",
    "$ ",
    "# ",
    "go: downloading",
    "npm notice",
    "npm warn",
    "npm WARN",
    "yarn run v",
    "Scope: ",
    "make: Nothing",
    "make[",
    "Compiling ",
    "Checking ",
];
/// Lines that a `grep -v` may drop without hiding a failure.
const HARMLESS: &[&str] = &[
    "",
    "# shop/cart",
    "> tsc",
    "$ tsc",
    "go: downloading x",
    "npm warn x",
    "npm notice",
    "cart.c:1:2: warning: x",
    "warning: x",
];
/// Words of an error in any tool's form, in lower case.
const TROUBLE: &[&str] = &[
    "error",
    "fail",
    "fatal",
    "panic",
    "cannot",
    "can't",
    "unable",
    "not ",
    "no ",
    "unknown",
    "undefined",
    "invalid",
    "missing",
    "denied",
    "usage",
    "killed",
    "terminated",
    "abort",
];

/// One check, and the part of the output that may be its own.
pub struct Sight<'a> {
    pub step: &'a Step,
    pub check: &'a Check,
    pub reading: &'a Reading<'a>,
    /// The whole output, blank outside this check's part.
    pub lines: &'a [&'a str],
    /// How many lines that part has, blank ones included.
    pub length: usize,
    /// What the client left of the whole output.
    pub client_view: View,
}

impl Sight<'_> {
    pub fn view(&self) -> View {
        self.view_given(self.length)
    }

    fn view_given(&self, length: usize) -> View {
        match (self.step.view.given(length), self.client_view) {
            (View::Whole | View::Tail(_), cut) if cut != View::Whole => cut,
            (view, _) => view,
        }
    }

    /// Whether `pass` speaks for the whole run.
    pub fn summary_holds(&self, pass: &Mark) -> bool {
        let style = pass.runner.map_or(Style::OneSummary, |runner| runner.style);
        let shows_the_end = match self.view() {
            View::Whole => true,
            View::Tail(_) => self.end_speaks_for_all(pass, style),
            _ => false,
        };
        // A test runner's verdict and its counts go to one stream. Other tools report errors on the other.
        let shows_errors =
            self.step.stderr != Stderr::Dropped || self.check.runner.is_some() && self.check.kind == CheckKind::Test;
        shows_the_end && shows_errors && self.ran_to_its_end(pass, style) && self.sieves_keep_failure(pass)
    }

    fn end_speaks_for_all(&self, pass: &Mark, style: Style) -> bool {
        if self.step.shares_cut {
            return false;
        }
        if self.reading.marks.iter().any(|mark| mark.runner.is_none() && mark.signal == Signal::Finished) {
            return true;
        }
        // A task's own banner comes first, so one that survived the cut is an inner package's.
        let shows_inner_task = self.step.view.given(self.length + 3) != View::Whole
            && self.shown().skip(1).any(|line| line.starts_with("> ") && line.contains('@'));
        // Failures are listed above the count of passes, so the line above that count must be there to see.
        let is_under_no_list = || {
            let above = self.lines[..pass.index].iter().rev().find(|line| !line.is_empty() && !runners::is_tally(line));
            pass.line.to_lowercase().contains("fail")
                || above.is_some_and(|line| !line.contains(" › ") || line.starts_with('✓'))
        };
        !self.check.goes_on_after_failure
            && !shows_inner_task
            && match style {
                Style::PartsAlone => false,
                Style::Tally => is_under_no_list(),
                _ => true,
            }
    }

    fn ran_to_its_end(&self, pass: &Mark, style: Style) -> bool {
        let last_summary = self.reading.last(Signal::NoTests).map_or(pass.index, |empty| empty.index.max(pass.index));
        let is_more =
            |line: &&str| runners::starts_tests(line) || line.starts_with("Terminated") || line.starts_with("Killed");
        // A task may run a tool that no runner here knows, after one that passed.
        let opens_badly = |line: &&str| {
            TROUBLE[..4].iter().any(|word| line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)))
        };
        let may_have_timed_out = self.step.has_time_limit()
            && match (self.check.runner, style) {
                (Some(_), Style::OneSummary | Style::OnlyProblems | Style::Tally) => false,
                (Some(_), _) => !self.check.has_one_part(),
                (None, _) => {
                    style != Style::OneSummary || self.check.kind != CheckKind::Test || self.check.goes_on_after_failure
                }
            };
        // A runner that is interrupted still counts the tests that passed until then.
        let was_interrupted = self.step.has_time_limit() && self.step.texts().iter().any(|word| word.ends_with("INT"))
            || self.shown().any(|line| line.starts_with("!!!"));
        !(may_have_timed_out
            || was_interrupted
            || self.lines[last_summary + 1..].iter().any(is_more)
            || self.check.runner.is_none() && self.lines[pass.index + 1..].iter().any(opens_badly))
    }

    fn sieves_keep_failure(&self, pass: &Mark) -> bool {
        if self.step.sieves.is_empty() {
            return true;
        }
        let known = pass.runner.map_or(&[][..], |runner| runner.failure_lines);
        // A runner with several reporters opens both of its lines alike.
        let is_alike = |line: &&str| line.chars().next() == pass.line.chars().next();
        let has_alike = known.iter().any(is_alike);
        let label = self.lines[pass.index].strip_suffix(pass.line).filter(|label| !label.ends_with(':')).unwrap_or("");
        let known = known.iter().filter(|line| !has_alike || is_alike(line));
        let mut failures: Vec<String> = known.map(|line| format!("{label}{line}")).collect();
        if self.check.runner.is_none() || self.step.repeats {
            // It may have run its runner again, or another tool.
            failures.extend(pass.line.contains("passed").then(|| pass.line.replace("passed", "failed")));
            if self.check.kind != CheckKind::Test || pass.runner.is_none() {
                failures.extend(tasks::FAILURE_LINES.iter().map(|&line| line.to_owned()));
            }
        }
        self.step.sieves.iter().all(|sieve| sieve.keeps(&failures))
    }

    /// Whether it printed nothing but banners and warnings, and would have printed an error.
    ///
    /// Where its part `is_shared` with a neighbour that prints, it is enough that no line looks like an error.
    pub fn silence_holds(&self, is_shared: bool, strays: &[&str], is_explained: impl Fn(&str) -> bool) -> bool {
        let Self { step, check, .. } = self;
        let drops_passes = || {
            let lines = |line: &str| [line.to_owned()];
            step.sieves.iter().any(|sieve| !sieve.keeps(&lines("ok  \tshop/cart\t0.1s")))
                && step.sieves.iter().all(|sieve| sieve.is_inverted && sieve.keeps(&lines("FAIL")))
        };
        let would_speak = match check.kind {
            CheckKind::Test | CheckKind::Other if !step.sieves.is_empty() => {
                check.runner.is_none_or(|runner| runner.name == "go") && !check.picks_tests() && drops_passes()
            }
            CheckKind::Test | CheckKind::Other => {
                check.runner.is_some_and(|runner| matches!(runner.name, "maven" | "gradle"))
                    && step.texts().contains(&"-q")
            }
            _ => step.sieves.iter().all(|sieve| sieve.drops_only(HARMLESS)),
        };
        let is_harmless = |line: &str| {
            let line = tasks::unlabelled(line).filter(|rest| rest.starts_with("$ ")).unwrap_or(line);
            BANNERS.iter().any(|banner| line.starts_with(banner))
                || check.kind == CheckKind::Build && line.contains("warning: ") && !line.contains("error")
                || Check::echoed(line).is_some()
        };
        let is_no_error = |line: &str| {
            let lower = line.to_lowercase();
            is_harmless(line)
                || is_explained(line)
                || !(TROUBLE.iter().any(|word| lower.contains(word)) || runners::has_position(line))
        };
        let own_length = if is_shared { self.shown().filter(|line| is_harmless(line)).count() } else { self.length };
        would_speak
            && (check.runner.is_some() || !check.tasks.is_empty())
            && !step.texts().iter().any(|word| {
                word.starts_with("--out") && !word.contains("format") || *word == "-o" && check.kind == CheckKind::Lint
            })
            && step.stderr != Stderr::Dropped
            && !step.has_time_limit()
            && self.view_given(own_length) == View::Whole
            && self
                .shown()
                .all(|line| if is_shared { is_no_error(line) } else { is_harmless(line) || is_explained(line) })
            && strays.iter().all(|line| is_no_error(line))
    }

    fn shown(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().copied().filter(|line| !line.is_empty())
    }
}

pub fn is_client_remark(line: &str) -> bool {
    CLIENT_REMARKS.iter().any(|remark| line.starts_with(remark))
}

/// A client that keeps only part of a long output says so where it cuts.
pub fn client_view(lines: &[&str]) -> View {
    let is_cut =
        |line: &&str| line.len() < 200 && line.contains("truncated") && line.contains(|it: char| it.is_ascii_digit());
    match lines {
        _ if lines.iter().take(2).any(|line| NOT_THE_OUTPUT.iter().any(|remark| line.contains(remark))) => {
            View::Head(0)
        }
        [.., last] if is_cut(last) => View::Head(0),
        _ if lines.iter().any(is_cut) => View::Tail(0),
        _ => View::Whole,
    }
}
