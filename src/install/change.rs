//! Installs and uninstalls. A part that fails is reported, and the others go on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::agents_here::connectable;
use super::part::{self, Part, State};
use super::receipt::Receipt;
use super::{lasting_copy, program};
use crate::agents::Agent;
use crate::agents::setup::{Feature, Level, Setup};
use crate::error::{Error, Result};
use crate::files::paths;
use crate::files::text_file::{self, TextFile};
use crate::files::{self, Limit};
use crate::redact::Redactor;
use crate::settings::Environment;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Install,
    Uninstall,
}

#[derive(Default, Serialize)]
pub struct Report {
    pub agents: Vec<AgentReport>,
    /// The copy of the program that was made, or removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<PathBuf>,
    /// Each changed file's text before and after; `None` where there is no file.
    #[serde(skip)]
    pub texts: BTreeMap<PathBuf, (Option<String>, Option<String>)>,
}

impl Report {
    /// Redacted, because the lines around ours can hold keys.
    pub fn diff(&self, redactor: &Redactor) -> String {
        let diffs = self.texts.iter().map(|(path, (before, after))| {
            text_file::diff(&path.display().to_string(), before.as_deref(), after.as_deref(), 2) + "\n"
        });
        redactor.clean(&diffs.collect::<String>())
    }
}

#[derive(Serialize)]
pub struct AgentReport {
    pub agent: &'static str,
    #[serde(skip)]
    pub title: &'static str,
    pub parts: Vec<PartReport>,
    /// What only the person can do.
    pub by_hand: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct PartReport {
    pub feature: Feature,
    pub path: PathBuf,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    Added,
    Updated,
    Unchanged,
    Removed,
    InPlugin,
    Kept { reason: String },
    Failed { reason: String, hints: Vec<String> },
}

struct Editor<'a> {
    env: &'a Environment,
    level: Level<'a>,
    dry_run: bool,
    program: String,
    receipt: Receipt,
    report: Report,
}

pub fn change(env: &Environment, action: Action, chosen: &[&Agent], level: Level<'_>, dry_run: bool) -> Result<Report> {
    let setups = chosen.iter().map(|agent| agent.require_setup(env, level)).collect::<Result<Vec<_>>>()?;
    let program = match action {
        Action::Install => program::for_level(env, level)?,
        Action::Uninstall => program::NAME.into(),
    };
    let mut editor = Editor { env, level, dry_run, program, receipt: Receipt::load(env), report: Report::default() };
    if action == Action::Install && lasting_copy::make(env, &mut editor.receipt, dry_run)? {
        editor.report.copy = Some(lasting_copy::place(env));
    }
    // Before any change, since agents share the skills that show an earlier install.
    for (agent, setup) in chosen.iter().zip(&setups) {
        editor.note_hand_made(agent, setup);
    }
    for (agent, setup) in chosen.iter().zip(setups) {
        let report = match action {
            Action::Install => editor.install(agent, &setup)?,
            Action::Uninstall => editor.uninstall(agent, &setup, chosen),
        };
        editor.report.agents.push(report);
    }
    if editor.receipt.agents.values().all(BTreeSet::is_empty) && lasting_copy::remove(env, &editor.receipt, dry_run) {
        editor.report.copy = Some(lasting_copy::place(env));
    }
    if action == Action::Uninstall && !dry_run {
        editor.receipt.tidy(env)?;
    }
    Ok(editor.report)
}

/// Whether `agent` was installed at this level. Skills do not show it, since agents share them.
pub(super) fn is_installed(agent: &Agent, setup: &Setup, receipt: &Receipt) -> bool {
    let is_there = |part: &Part| part.feature != Feature::Skill && part.is_present();
    receipt.names(&paths::real(&setup.skills), agent.name)
        || part::all(agent, setup, program::NAME, receipt).iter().any(is_there)
}

/// The title of an installed agent that needs the skills which the plugin has brought to the client of `setup`.
pub(super) fn other_user_of_skills(
    env: &Environment,
    level: Level<'_>,
    setup: &Setup,
    receipt: &Receipt,
) -> Option<&'static str> {
    if !setup.has_our_plugin {
        return None;
    }
    let needs_them = |(user, theirs): &(&Agent, Setup)| {
        !theirs.has_our_plugin
            && paths::real(&theirs.skills) == paths::real(&setup.skills)
            && is_installed(user, theirs, receipt)
    };
    connectable(env, level).into_iter().find(needs_them).map(|(user, _)| user.title)
}

impl Editor<'_> {
    /// Entries that are there while the agent is not installed are the person's, until they remove them.
    fn note_hand_made(&mut self, agent: &Agent, setup: &Setup) {
        let parts = part::all(agent, setup, &self.program, &self.receipt);
        let text = |part: &Part| TextFile::of_settings(&part.path).ok()?.text;
        let is_our_skill = |part: &Part| {
            part.feature == Feature::Skill
                && matches!(part.state(text(part).as_deref()), Ok(State::Current | State::Outdated))
        };
        let was_installed = match self.receipt.agents.get(&paths::real(&setup.skills)) {
            Some(agents) => agents.contains(agent.name),
            None => parts.iter().any(is_our_skill),
        };
        let mut present: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for part in &parts {
            present.entry(paths::real(&part.path)).or_default().extend(part.keys_in(&text(part).unwrap_or_default()));
        }
        for (path, keys) in present {
            let noted = self.receipt.hand_made.entry(path).or_default();
            *noted = if was_installed { &*noted & &keys } else { keys };
        }
    }

    fn install(&mut self, agent: &Agent, setup: &Setup) -> Result<AgentReport> {
        self.receipt.agents.entry(paths::real(&setup.skills)).or_default().insert(agent.name.into());
        if !self.dry_run {
            self.receipt.save(self.env)?;
        }
        let parts = part::all(agent, setup, &self.program, &self.receipt);
        let sharer = other_user_of_skills(self.env, self.level, setup, &self.receipt);
        let mut outcome = |part: &Part| {
            if !part.is_in_plugin {
                return self.add(part);
            }
            let removal = self.remove(part, sharer.filter(|_| part.feature == Feature::Skill))?;
            Ok(removal.unwrap_or(Outcome::InPlugin))
        };
        let parts: Vec<_> = parts.iter().map(|part| reported(part, outcome(part))).collect();
        let changed = |part: &PartReport| {
            part.feature != Feature::Skill && matches!(part.outcome, Outcome::Added | Outcome::Updated)
        };
        let by_hand = if parts.iter().any(changed) { setup.by_hand.clone() } else { Vec::new() };
        Ok(AgentReport { agent: agent.name, title: agent.title, parts, by_hand })
    }

    fn uninstall(&mut self, agent: &Agent, setup: &Setup, leaving: &[&Agent]) -> AgentReport {
        let skills = paths::real(&setup.skills);
        let uses_skills = |(user, theirs): &(&Agent, Setup)| {
            paths::real(&theirs.skills) == skills && is_installed(user, theirs, &self.receipt)
        };
        let users: Vec<_> =
            connectable(self.env, self.level).into_iter().filter(uses_skills).map(|(user, _)| user).collect();
        let among = |agents: &[&Agent], one: &Agent| agents.iter().any(|other| other.name == one.name);
        let staying = users.iter().find(|user| !among(leaving, user)).map(|user| user.title);
        let owns_skills = users.is_empty() || among(&users, agent);

        let mut parts = Vec::new();
        let all = part::all(agent, setup, &self.program, &self.receipt);
        // Backwards, so that each removal meets the text that its insertion left.
        for part in all.iter().rev().filter(|part| owns_skills || part.feature != Feature::Skill) {
            let outcome = self.remove(part, staying.filter(|_| part.feature == Feature::Skill));
            parts.extend(outcome.transpose().map(|outcome| reported(part, outcome)));
        }
        parts.reverse();
        if !parts.iter().any(|part| matches!(part.outcome, Outcome::Failed { .. })) {
            self.receipt.agents.entry(skills).or_default().remove(agent.name);
            for entry in &setup.entries {
                self.receipt.files.remove(&paths::real(&entry.file.path));
                self.receipt.hand_made.remove(&paths::real(&entry.file.path));
            }
        }
        AgentReport { agent: agent.name, title: agent.title, parts, by_hand: Vec::new() }
    }

    fn add(&mut self, part: &Part) -> Result<Outcome> {
        let file = self.read(&part.path)?;
        let outcome = match part.state(file.text.as_deref())? {
            State::Missing => Outcome::Added,
            State::Outdated => Outcome::Updated,
            State::Current => return Ok(Outcome::Unchanged),
            State::Edited => return Ok(kept("you have edited it")),
            State::Theirs => return Ok(kept("you have your own")),
        };
        let text =
            part.added_to(file.text.as_deref(), self.receipt.files.entry(paths::real(&part.path)).or_default())?;
        if !self.dry_run {
            // First, so that a crash cannot leave a change that the receipt does not know.
            self.receipt.note_new_folders(&part.path);
            self.receipt.save(self.env)?;
        }
        self.write(&part.path, file, Some(text))?;
        Ok(outcome)
    }

    /// `None` if there is nothing of ours.
    fn remove(&mut self, part: &Part, needed_by: Option<&str>) -> Result<Option<Outcome>> {
        // A broken file that cannot hold anything of ours is no reason to fail.
        if !part.path.exists() || !files::read_text(&part.path, Limit::SETTINGS)?.contains(program::NAME) {
            return Ok(None);
        }
        let file = self.read(&part.path)?;
        let Some(text) = file.text.as_deref() else {
            return Ok(None);
        };
        match (part.state(Some(text))?, needed_by) {
            (State::Missing | State::Theirs, _) => return Ok(None),
            (State::Edited, _) => return Ok(Some(kept("you have edited it"))),
            (_, Some(other)) => return Ok(Some(kept(&format!("{other} uses it too")))),
            (State::Current | State::Outdated, None) => {}
        }
        let rest = part.removed_from(text, self.receipt.files.entry(paths::real(&part.path)).or_default())?;
        if rest.as_deref() == Some(text) {
            return Ok(Some(kept("`install` did not add it")));
        }
        self.write(&part.path, file, rest)?;
        if let Some(own_folder) = part.path.parent().filter(|_| part.feature == Feature::Skill && !self.dry_run) {
            // It stays if the person has put anything beside the skill.
            let _ = fs::remove_dir(own_folder);
        }
        Ok(Some(Outcome::Removed))
    }

    /// The file as it is, or as a dry run would have left it so far.
    fn read(&self, path: &Path) -> Result<TextFile> {
        let mut file = TextFile::of_settings(path)?;
        if let Some((_, after)) = self.report.texts.get(&paths::real(path)).filter(|_| self.dry_run) {
            file.text.clone_from(after);
        }
        Ok(file)
    }

    fn write(&mut self, path: &Path, file: TextFile, text: Option<String>) -> Result<()> {
        let real = paths::real(path);
        if matches!(self.level, Level::Project(root) if !real.starts_with(root)) {
            return Err(Error::new(format!("{} leads out of the project, to {}", path.display(), real.display()))
                .hint("remove the link, or leave out `--project`"));
        }
        if !self.dry_run {
            file.check_writable().map_err(|error| error.hint("or make by hand the change that `--dry-run` shows"))?;
            file.write(text.as_deref())?;
        }
        self.report.texts.entry(real).or_insert((file.text, None)).1 = text;
        Ok(())
    }
}

fn kept(reason: &str) -> Outcome {
    Outcome::Kept { reason: reason.into() }
}

fn reported(part: &Part, outcome: Result<Outcome>) -> PartReport {
    let failed = |error: Error| Outcome::Failed { reason: error.cause().into(), hints: error.hints().to_vec() };
    PartReport { feature: part.feature, path: part.path.clone(), outcome: outcome.unwrap_or_else(failed) }
}
