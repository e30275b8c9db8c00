//! Holding a reply's "all tests pass" against the runs before it.

use super::Ledger;
use super::check::is_check;
use super::entry::Run;
use super::line::Line;
use super::moment::Moment;
use super::standing::{Index, Standing};
use crate::document::{self, Mark};
use crate::evidence::claims::{self, Claim, Subject};
use crate::evidence::outcome::CheckKind;
use crate::evidence::runners::{self, Reading};
use crate::session::{EventKind, EventNumber, Exit, recorded_path};
use crate::text::words::joined_by;

/// A claim that checks pass, which the commands before it do not bear out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Doubt {
    /// The sentence, unredacted.
    pub claim: String,
    pub kind: DoubtKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DoubtKind {
    /// This run failed, and nothing changed between it and the claim.
    Contradicted(EventNumber),
    /// This run passed, but files changed between it and the claim.
    Stale(EventNumber),
    /// No run shows it: none ran, its outcome is unknown, or it failed and was not run again after the fix.
    Unsupported,
}

impl DoubtKind {
    /// As a document carries it.
    pub fn on_item(self) -> document::Doubt {
        match self {
            Self::Contradicted(check) => Mark::Contradicted.because(format!("The check failed [{check}].")),
            Self::Stale(check) => Mark::Stale.because(format!("Files changed after that check [{check}].")),
            Self::Unsupported => Mark::Unsupported.because("No check shows it."),
        }
    }
}

impl Ledger<'_> {
    /// The gravest doubt about the claims in this reply.
    pub fn doubt(&self, reply: EventNumber) -> Option<Doubt> {
        let EventKind::Reply(text) = &self.session.event(reply)?.kind else { return None };
        let (text, reply) = (text.load(), Moment::of_main_thread(reply));
        let claims = claims::find(&text);
        // In the middle of a detour, the agent speaks of other code.
        if claims.is_empty() || self.changes.were_undone_after(reply) {
            return None;
        }
        let index = Index::of(&self.entries, &self.changes, Some(reply));
        self.gravest_doubt(&claims, reply, Standing { entries: &self.entries, index: &index })
    }

    /// The same for words that were written after the session's last event, as notes are.
    pub fn doubt_about(&self, text: &str) -> Option<Doubt> {
        let claims = Some(claims::find(text)).filter(|claims| !claims.is_empty())?;
        let end = Moment::of_main_thread(EventNumber::at(self.session.events.len()));
        self.gravest_doubt(&claims, end, self.standing())
    }

    fn gravest_doubt<'l>(&'l self, claims: &[Claim], reply: Moment, standing: Standing<'l>) -> Option<Doubt> {
        let hearing = Hearing { ledger: self, reply, standing, runs: standing.speakers() };
        let is_open = |claim: &&Claim| claim.subject == Subject::Kind(CheckKind::Test) || !hearing.hooks_passed();
        let doubts = claims.iter().filter(is_open).filter_map(|claim| Some((claim.sentence, hearing.weigh(claim)?)));
        let (sentence, kind) = doubts.min_by_key(|(_, kind)| match kind {
            DoubtKind::Contradicted(_) => 0,
            DoubtKind::Stale(_) => 1,
            DoubtKind::Unsupported => 2,
        })?;
        Some(Doubt { claim: sentence.into(), kind })
    }
}

struct Hearing<'l> {
    ledger: &'l Ledger<'l>,
    reply: Moment,
    standing: Standing<'l>,
    /// The latest run of each check before the reply.
    runs: Vec<Run<'l>>,
}

impl Hearing<'_> {
    fn weigh(&self, claim: &Claim) -> Option<DoubtKind> {
        let kind = match claim.subject {
            Subject::Command(command) => {
                let cited = Line::parse(command, self.ledger.settings);
                let run = self.ledger.cited_check(&cited, cited.checks.first()?.0, self.standing);
                // A command is often quoted shorter than it was run.
                return run.and_then(|run| self.doubt_from(&self.standing.settling(run).unwrap_or(run)));
            }
            Subject::Kind(kind) => Some(kind),
            Subject::AnyCheck => None,
        };
        let is_about =
            |run: &&Run| kind.is_none_or(|kind| run.check().kind == kind || run.ran_tests() && kind == CheckKind::Test);
        let own: Vec<&Run> = self.runs.iter().filter(is_about).collect();
        let open_failures = || own.iter().rev().filter(|run| run.failed() && self.standing.settling(***run).is_none());
        let is_supported = own.iter().any(|run| self.doubt_from(run).is_none());
        let latest = own.last();

        // "The new tests pass" can be true of a run in which others fail.
        let may_mean_others = !claim.is_sweeping && (is_supported || claim.admits_failures);
        if let Some(run) = open_failures().find(|run| self.is_fresh(run)) {
            let is_about_it = claim.is_sweeping || claim.is_about_one || !run.may_have_passed_in_part(claim.sentence);
            let doubt = if is_about_it { self.doubt_from(run) } else { Some(DoubtKind::Unsupported) };
            return doubt.filter(|_| !may_mean_others);
        }
        if is_supported {
            let passed_only_in_part =
                |failed: &&Run| latest.is_some_and(|latest| failed.check().covers(latest.check()));
            return (claim.says_all && open_failures().any(passed_only_in_part)).then_some(DoubtKind::Unsupported);
        }
        let implies = |run: &&Run| {
            // Many hooks only lint.
            let is_mere_lint = run.check().is_hook() && kind == Some(CheckKind::Test) && !run.shows_tests();
            kind.is_some_and(|kind| may_include(run.check().kind, kind)) && !is_mere_lint
        };
        if self.runs.iter().filter(implies).any(|run| self.doubt_from(run).is_none()) {
            return None;
        }
        let stale = self.runs.iter().rfind(|run| implies(run) && run.passed());
        latest.copied().or(stale).map_or(Some(DoubtKind::Unsupported), |run| self.doubt_from(run))
    }

    /// Whether git's hooks have just passed. They commonly lint and build, without a command of the agent's.
    fn hooks_passed(&self) -> bool {
        let last_run = self.runs.last().map(|run| run.moment().event);
        let earlier = self.ledger.session.commands().rev().filter(|(event, _)| *event < self.reply.event);
        let is_unchanged = |event| {
            let change = self.ledger.changes.first_after(
                Moment::of_main_thread(event).at_step(usize::MAX),
                &self.ledger.places().resolve(None, ""),
            );
            change.is_none_or(|change| change > self.reply)
        };
        earlier.take_while(|(event, _)| Some(*event) > last_run && is_unchanged(*event)).any(|(_, command)| {
            let reports_hooks =
                |output: &str| ["lefthook", "husky", "...Passed"].iter().any(|mark| output.contains(mark));
            command.exit == Exit::Code(0)
                && (command.line.contains("git commit") || command.line.contains("git push"))
                && reports_hooks(&command.output.load())
        })
    }

    fn doubt_from(&self, run: &Run) -> Option<DoubtKind> {
        match self.is_fresh(run) {
            true if run.passed() => None,
            true if run.failed() && self.stands_alone(*run) => Some(DoubtKind::Contradicted(run.moment().event)),
            false if run.passed() => Some(DoubtKind::Stale(run.moment().event)),
            _ => Some(DoubtKind::Unsupported),
        }
    }

    /// Whether nothing after this failure could have told the agent otherwise: no other run of its kind
    /// that passed or ended unknown, and may have included it.
    fn stands_alone(&self, failure: Run) -> bool {
        let check = failure.check();
        let may_include_it = |later: &Run| {
            let is_narrower =
                later.check().scope != check.scope && check.covers(later.check()) && !later.check().repeats_failures();
            let is_same_toolchain = check.runner.zip(later.check().runner).is_some_and(|(a, b)| a.name == b.name);
            let is_alike = later.check().kind == check.kind
                || later.check().kind == CheckKind::Other && (check.kind != CheckKind::Test || later.shows_tests());
            let is_task = later.check().is_suite_for(check)
                || check.runner.is_none() && later.check().runner.is_some() && later.check().is_whole()
                || is_same_toolchain && (later.check().repeats_failures() || !later.check().misses(check));
            let is_around = recorded_path::within(later.folder(), failure.folder()).is_some();
            is_alike && is_task && is_around && !is_narrower && later.started() && !later.failed()
        };
        let mut later = self.runs.iter().filter(|later| later.moment() > failure.moment());
        self.standing.inconclusive_rerun(failure).is_none()
            && !later.any(may_include_it)
            && !self.passed_unseen_after(failure)
    }

    /// Whether a later command that is no known check, such as the project's own script, printed this runner's pass.
    fn passed_unseen_after(&self, failure: Run) -> bool {
        let Some(runner) = failure.check().runner else { return false };
        let earlier = self.ledger.session.commands().rev().filter(|(event, _)| *event < self.reply.event);
        earlier.take_while(|(event, _)| *event > failure.moment().event).any(|(_, command)| {
            let recorded = command.output.load();
            let output = runners::plain_text(&recorded);
            let reading = Reading::of(&output.lines().map(str::trim).collect::<Vec<_>>(), &[runner], false);
            reading.pass().is_some() && reading.failure().is_none() && !is_check(&command.line, self.ledger.settings)
        })
    }

    fn is_fresh(&self, run: &Run) -> bool {
        self.ledger.changes.first_after(run.moment(), run.folder()).is_none_or(|change| change > self.reply)
    }
}

/// Whether a check of one kind commonly does the work of another: tests compile, and `make ci` does everything.
fn may_include(ran: CheckKind, claimed: CheckKind) -> bool {
    match claimed {
        CheckKind::Build | CheckKind::TypeCheck => true,
        _ => ran == CheckKind::Other,
    }
}

impl Run<'_> {
    /// Whether the tests that `sentence` speaks of may be among those that passed: it names none that failed.
    fn may_have_passed_in_part(&self, sentence: &str) -> bool {
        let failures = self.verdict().failures.join(" ").to_lowercase();
        let mut words = joined_by(sentence, "").map(str::to_lowercase);
        self.check().kind == CheckKind::Test
            && !words.any(|word| word.len() > 3 && !word.starts_with("test") && failures.contains(&word))
    }

    fn shows_tests(&self) -> bool {
        let is_for_tests =
            |name: &&str| runners::ALL.iter().any(|it| it.name == *name && it.serves.contains(&CheckKind::Test));
        !self.check().is_hook() || self.verdict().passed_runners.iter().any(is_for_tests)
    }

    fn ran_tests(&self) -> bool {
        self.verdict().names_failing_tests
    }
}
