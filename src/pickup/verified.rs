//! What an earlier `verify` found, as a pickup shows it, and whether that still holds.

use std::path::Path;

use crate::document::citation::Citation;
use crate::document::{Body, Check, Document, Heading, Item, ItemKind, Mark, Step};
use crate::evidence::drift::{self, Change, Moment, Worktree};
use crate::evidence::{Checklist, Inputs, Outcome, run_folder};
use crate::foreign::Foreign;
use crate::markdown::Block;
use crate::settings::Context;
use crate::sorting;
use crate::store::{Checked, Entry, Store, Subject, Verification};
use crate::text::prose;

/// With drift, it must fit in the part of a pickup that is never cut.
const MOST_BYTES: usize = 1_300;
const MOST_FILES: usize = 20_000;

pub struct Verified {
    pub(super) verification: Verification,
    /// Why it no longer holds.
    stale: Option<&'static str>,
    age: String,
}

/// The record of `commands`, which have just run in the project of `context`.
pub fn record_of(context: &Context, subjects: Vec<Subject>, commands: Vec<Checked>) -> Verification {
    let root = &context.project.root;
    let baseline = drift::capture(context, root, &[], Moment::Now).baseline;
    let has_git = baseline.commit.is_some() || baseline.branch.is_some();
    let files = if has_git { None } else { fingerprint(context, root, &commands) };
    Verification { subjects, time: context.env.now(), baseline, files, run_ended: None, commands, not_run: Vec::new() }
}

fn fingerprint(context: &Context, root: &Path, commands: &[Checked]) -> Option<String> {
    let tree = Worktree::open(context, root)?;
    let paths = tree.walk(MOST_FILES);
    let inputs = inputs(context, commands);
    let counts = |path: &&str| (!drift::is_markdown(path) || inputs.include(path)) && !tree.is_left_out(path);
    Some(tree.fingerprint_all(&paths.iter().map(String::as_str).filter(counts).collect::<Vec<_>>()))
}

fn inputs(context: &Context, commands: &[Checked]) -> Inputs {
    Inputs::of(commands.iter().map(|checked| checked.command.as_str()), &context.settings)
}

impl Verified {
    /// A verification that was made a moment ago.
    pub fn fresh(verification: Verification) -> Self {
        Self { verification, stale: None, age: "just now".into() }
    }

    /// What was found for an earlier handoff of the same session counts too, for as long as it holds.
    pub(super) fn of_handoff(context: &Context, store: &Store, entry: &Entry, root: &Path) -> Option<Self> {
        let subject = |entry: &Entry| Subject::Handoff(entry.reference().clone());
        let is_akin = |other: &&Entry| {
            entry.session().is_some() && other.session() == entry.session() && other.written.kind == entry.written.kind
        };
        let subjects: Vec<_> = store.every_entry().filter(is_akin).chain([entry]).map(subject).collect();
        let verified = Self::held_against(context, store.verification(&subjects)?, root);
        (verified.stale.is_none() || verified.verification.subjects.contains(&subject(entry))).then_some(verified)
    }

    /// `project` is the context of the folder that the commands run in, and `commands` gives them as they stand now.
    pub(super) fn of_path(
        project: &Context,
        path: &Path,
        anchor: Option<&str>,
        commands: impl FnOnce() -> Vec<String>,
    ) -> Option<Self> {
        let subject = Subject::Path { path: path.into(), anchor: anchor.map(Into::into) };
        let mut verified =
            Self::held_against(project, Store::open(project).verification(&[subject])?, &project.project.root);
        if !verified.verification.commands.iter().map(|checked| &checked.command).eq(&commands()) {
            verified.stale = Some("the commands have changed since");
        }
        Some(verified)
    }

    /// The section for a foreign document's pickup, whose own words stay as they are.
    pub(super) fn of_document(
        context: &Context,
        path: &Path,
        anchor: Option<&str>,
        document: &Foreign,
        step: Option<&str>,
    ) -> Option<String> {
        let project = context.in_folder(&run_folder::project_of(context, path.parent()?)).ok()?;
        let verified = Self::of_path(&project, path, anchor, || Checklist::of(document, &context.settings).commands)?;
        let caveat = verified
            .caveat(&Item::note(&Block::sentence(step.unwrap_or_default())))
            .map(|caveat| format!("\nOn its next action: {caveat}\n"));
        Some(verified.section() + &caveat.unwrap_or_default())
    }

    fn held_against(context: &Context, verification: &Verification, root: &Path) -> Self {
        let drift = drift::since(context, root, &verification.baseline, verification.time);
        let is_lost = |change: &Change| matches!(change, Change::CommitMissing { .. });
        let inputs = inputs(context, &verification.commands);
        let stale = match &verification.files {
            Some(files) if fingerprint(context, root, &verification.commands).as_ref() == Some(files) => None,
            Some(_) => Some("code has changed since"),
            None if drift.code_changed() => Some("code has changed since"),
            None if drift.paths().any(|path| inputs.include(path)) => Some("a file that it names has changed since"),
            None if drift.unknown.is_some() || drift.changes.iter().any(is_lost) => {
                Some("whether code has changed since cannot be told")
            }
            None => None,
        };
        Self { verification: verification.clone(), stale, age: prose::age(verification.time, context.env.now()) }
    }

    /// None once it is stale.
    pub fn outcome(&self) -> Option<Outcome> {
        self.stale.is_none().then(|| self.verification.outcome())
    }

    fn holding(&self, outcome: Outcome) -> impl Iterator<Item = &Checked> {
        self.verification.commands.iter().filter(move |checked| self.stale.is_none() && checked.outcome == outcome)
    }

    /// "Make `cargo test` pass.", while a failure stands.
    pub(super) fn repair(&self) -> Option<String> {
        self.holding(Outcome::Failed).next().map(|checked| format!("Make {} pass.", name(checked)))
    }

    /// Under its own heading, failures first.
    pub(super) fn section(&self) -> String {
        let standing = match self.stale {
            Some(why) => format!("That is **stale**: {why}. Run it again."),
            None => "No code has changed since.".into(),
        };
        let mut text = format!("\n## Verification\n`handoff verify` ran {}. {standing}\n", self.age);
        let not_run = self.not_run();
        let mut commands: Vec<_> = self.verification.commands.iter().collect();
        sorting::by_key(&mut commands, |checked| checked.outcome);
        for (shown, checked) in commands.iter().enumerate() {
            let line = format!("- {}\n", describe(checked));
            if shown > 0 && text.len() + line.len() + not_run.len() > MOST_BYTES {
                let rest = &commands[shown..];
                let failed = rest.iter().filter(|checked| checked.outcome == Outcome::Failed).count();
                return text + &format!("- And {} more, of which {failed} failed.\n{not_run}", rest.len());
            }
            text += &line;
        }
        text + &not_run
    }

    /// A pass says nothing of these.
    fn not_run(&self) -> String {
        const MOST: usize = 3;
        let items = &self.verification.not_run;
        let named = items.iter().take(MOST).map(|words| format!("- Not run: {}\n", prose::code(words)));
        named.chain((items.len() > MOST).then(|| format!("- Not run: {} more.\n", items.len() - MOST))).collect()
    }

    /// What a reader must know before it follows `action`.
    fn caveat(&self, action: &Item) -> Option<String> {
        let is_about = |checked: &Checked| match &action.kind {
            ItemKind::Action { step: Step::Check(check), .. } => runs(checked, check),
            ItemKind::Action { step: Step::Handed(written), .. } => written.contains(&prose::code(&checked.command)),
            ItemKind::Note => action.text.contains(&prose::code(&checked.command)),
            _ => false,
        };
        if let Some(failed) = self.holding(Outcome::Failed).next() {
            return (!is_about(failed))
                .then(|| format!("First make {} pass: it failed under `handoff verify`.", name(failed)));
        }
        let passed = self.holding(Outcome::Passed).find(|checked| is_about(checked))?;
        Some(format!("{} now passes under `handoff verify`, so that part of this is done.", name(passed)))
    }

    /// Brings the next action, and all else that the document says of these commands, up to date.
    pub(super) fn amend(&self, document: &mut Document) {
        let body = &mut document.body;
        let written = body.items(Heading::NextAction).first();
        if let Some(caveat) = self.caveat(written.unwrap_or(&Item::statement(""))) {
            let lead = if written.is_some() { " As it was written:" } else { "" };
            body.prepend(Heading::NextAction, [Item::paragraph(&format!("{caveat}{lead}"))]);
        }
        self.amend_findings(body);
    }

    /// Drops the failures that now pass, and demotes the passes that now fail.
    pub fn amend_findings(&self, body: &mut Body) {
        let now_passes = |check: &Check| self.holding(Outcome::Passed).any(|checked| runs(checked, check));
        body.retain(|section, item| *section != Heading::Unresolved.into() || !item.check().is_some_and(now_passes));
        let now_fails = |fact: &Item| {
            self.holding(Outcome::Failed).any(|checked| {
                fact.check().is_some_and(|check| runs(checked, check))
                    || fact.citations().contains(&Citation::Passed(checked.command.clone()))
            })
        };
        body.demote_facts(now_fails, &Mark::Contradicted.because("It failed under `handoff verify`."));
    }
}

/// One line of Markdown.
pub fn describe(checked: &Checked) -> String {
    match checked.outcome {
        Outcome::Passed => format!("{} passed.", name(checked)),
        Outcome::Failed => format!("{} **failed**. {}", name(checked), checked.detail),
        Outcome::Unknown => format!("{} proved nothing. {}", name(checked), checked.detail),
    }
}

fn name(checked: &Checked) -> String {
    prose::code(&prose::shorten(&prose::one_line(&checked.command.replace("\\\n", " ")), 120))
}

fn runs(checked: &Checked, check: &Check) -> bool {
    checked.command == check.line()
}
