//! The checks that a successor should know about: failing, stale, unsettled, and really passing.

use std::collections::HashSet;

use super::material::Material;
use super::person::Person;
use crate::document::{Body, Heading, Item, marks};
use crate::evidence::grade::{self, Grade};
use crate::evidence::{Basis, CheckKind, CheckRun, Outcome};
use crate::redact;
use crate::session::{EventKind, EventNumber};
use crate::text::prose;

const MOST_FAILING: usize = 4;
const MOST_PASSING: usize = 4;
/// A failure from before this many requests, with edits and a passing check after it, is most likely history.
const RECENT_REQUESTS: usize = 3;
/// A longer line is a script that the agent made up, not the project's check.
const LONGEST_COMMAND: usize = 300;

/// Each list is newest first.
pub struct Checks {
    pub failing: Vec<CheckRun>,
    /// The last of its kind, with no known outcome or with files changed after its pass.
    pub doubtful: Vec<CheckRun>,
    passing: Vec<CheckRun>,
    /// Failed long ago, and never run again in that form.
    forgotten: Vec<CheckRun>,
}

impl Checks {
    /// With `is_present`, a pass is also held against the files as they are now.
    pub fn of(material: &Material, person: &Person, is_present: bool) -> Self {
        let mut checks = Self { failing: Vec::new(), doubtful: Vec::new(), passing: Vec::new(), forgotten: Vec::new() };
        let recent = person.recent_since(RECENT_REQUESTS);
        let mut later: Vec<CheckRun> = Vec::new();
        for run in material
            .ledger
            .latest_checks()
            .into_iter()
            .rev()
            .filter(|run| run.settled_by.is_none() && run.basis != Basis::NeverRan)
        {
            let of_its_kind = || later.iter().filter(|other| other.kind == run.kind);
            let is_last_of_kind = of_its_kind().next().is_none();
            let is_old = run.event < recent && run.stale_since.is_some();
            let is_overtaken = is_old && later.iter().any(|other| other.outcome == Outcome::Passed);
            // Tests that ran later have compiled the code.
            let is_implied = run.kind == CheckKind::Build
                && later.iter().any(|other| other.kind == CheckKind::Test && other.outcome == Outcome::Passed);
            let could_not_start = matches!(run.basis, Basis::Missing { .. });
            let is_fresh = || run.stale_since.is_none() && !(is_present && changed_unseen(material, &run));
            let list = match run.outcome {
                Outcome::Failed if could_not_start && !is_last_of_kind => None,
                Outcome::Failed if checks.failing.len() == MOST_FAILING || is_overtaken => Some(&mut checks.forgotten),
                Outcome::Failed => Some(&mut checks.failing),
                Outcome::Passed if checks.passing.len() < MOST_PASSING && is_fresh() => Some(&mut checks.passing),
                Outcome::Passed if checks.passing.len() == MOST_PASSING => None,
                _ if is_implied || is_overtaken && run.kind != CheckKind::Test => None,
                _ => Some(&mut checks.doubtful).filter(|_| is_last_of_kind),
            };
            list.into_iter().for_each(|list| list.push(run.clone()));
            later.push(run);
        }
        checks
    }

    pub fn retain(&mut self, keep: impl Fn(&CheckRun) -> bool) {
        for list in [&mut self.failing, &mut self.doubtful, &mut self.passing, &mut self.forgotten] {
            list.retain(&keep);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.failing.is_empty() && self.doubtful.is_empty() && self.passing.is_empty()
    }

    pub fn body(&self, material: &Material) -> Body {
        let mut body = Body::default();
        let mut told = HashSet::new();
        body.extend(
            Heading::Unresolved,
            self.failing.iter().chain(&self.doubtful).map(|run| unresolved(material, run, &mut told)),
        );
        body.extend(Heading::VerifiedFacts, self.passing.iter().map(|run| fact(material, run)));
        if let Some(latest) = self.forgotten.first() {
            body.push(
                Heading::SessionState,
                Item::bullet(&format!(
                    "{} failed and did not run again in that form; the latest was {} [{}].",
                    prose::count(self.forgotten.len(), "earlier check"),
                    material.code(&latest.command),
                    latest.event
                )),
            );
        }
        let runs = self.failing.iter().chain(&self.doubtful).chain(&self.passing);
        let lines: Vec<_> = runs.filter_map(|run| runnable(material, run)).take(MOST_FAILING + 2).collect();
        body.extend(Heading::Verify, (!lines.is_empty()).then(|| Item::shell(&lines.join("\n"))));
        body
    }
}

/// The check as a code span, with its folder where that is not the checkout.
pub fn name(material: &Material, run: &CheckRun) -> String {
    let place = Some(folder(material, run))
        .filter(|folder| !folder.is_empty())
        .map(|folder| format!(" in {}", material.code(&folder)));
    material.code(&run.command) + &place.unwrap_or_default()
}

fn folder(material: &Material, run: &CheckRun) -> String {
    material.paths.shown(run.folder.as_deref().unwrap_or("."))
}

fn runnable(material: &Material, run: &CheckRun) -> Option<String> {
    let line = match folder(material, run) {
        folder if folder.is_empty() => run.command.clone(),
        folder => format!("(cd {} && {})", prose::shell_word(&folder), run.command),
    };
    Some(material.clean(&line))
        .filter(|line| line.len() <= LONGEST_COMMAND && !line.contains('\n') && !line.contains(redact::MARK))
}

fn citation(material: &Material, run: &CheckRun) -> String {
    format!("(passed: {})", prose::code(&material.clean(&run.command)))
}

/// Whether a file's time shows a change that no event does, as a script or the person's editor makes.
fn changed_unseen(material: &Material, run: &CheckRun) -> bool {
    matches!(
        grade::grade(&citation(material, run), &material.grounds()),
        Grade::Demoted { mark: grade::Mark::Stale, .. }
    )
}

fn fact(material: &Material, run: &CheckRun) -> Item {
    let place = Some(folder(material, run))
        .filter(|folder| !folder.is_empty())
        .map(|folder| format!(" in {}", material.code(&folder)));
    let what = match run.kind {
        CheckKind::Test => "Tests",
        CheckKind::Build => "A build",
        CheckKind::Lint => "A lint",
        CheckKind::TypeCheck => "A type check",
        CheckKind::Other => "A check",
    };
    let since =
        if run.markdown_edited_since { "only Markdown was edited afterwards" } else { "nothing was edited afterwards" };
    Item::bullet(&format!(
        "{what} passed{} [{}], and {since} {}",
        place.unwrap_or_default(),
        run.event,
        citation(material, run)
    ))
}

/// `told` holds the failures that other items name.
fn unresolved<'a>(material: &Material, run: &'a CheckRun, told: &mut HashSet<&'a str>) -> Item {
    let (name, event) = (name(material, run), run.event);
    let explanation = run.basis.explain();
    let basis = material.excerpt(&explanation, 260);
    let changed = run.stale_since.map(|edit| changed_at(material, edit));
    Item::bullet(&match run.outcome {
        Outcome::Failed => {
            let failures: Vec<_> = run
                .failures
                .iter()
                .filter(|failure| told.insert(failure) && !explanation.contains(*failure))
                .take(3)
                .map(|failure| prose::code(&material.excerpt(failure, 140)))
                .collect();
            let failures =
                if failures.is_empty() { String::new() } else { format!(" Failures: {}.", failures.join(", ")) };
            let stale =
                changed.map(|changed| format!(" That is {}: {changed}, and it has not run since.", marks::STALE));
            format!("{name} {} [{event}]. {basis}{failures}{}", marks::FAILED, stale.unwrap_or_default())
        }
        Outcome::Unknown => format!("{name} has an {} outcome [{event}]. {basis}", marks::UNKNOWN),
        Outcome::Passed => {
            let changed = changed.unwrap_or_else(|| "files changed afterwards".into());
            format!("{name} passed [{event}], but that is {}: {changed}.", marks::STALE)
        }
    })
}

fn changed_at(material: &Material, edit: EventNumber) -> String {
    let what = match material.session.event(edit).map(|event| &event.kind) {
        Some(EventKind::Edit { path, .. }) => material.code(&material.paths.shown(path)),
        _ => "files".into(),
    };
    format!("{what} changed afterwards [{edit}]")
}
