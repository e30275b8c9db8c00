//! Checks what is installed, tries each hook, and names the fix for what is broken.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::agents_here::found;
use super::change::{is_installed, other_user_of_skills};
use super::diagnosis::{Diagnosis, Judgement, Verdict};
use super::part::{self, Part, State};
use super::receipt::Receipt;
use super::{feature_name, program, session_health, shown};
use crate::agents::hooking::{FAULT_LOG, trial_payload};
use crate::agents::setup::{Feature, Level, Setup};
use crate::agents::{self, Agent};
use crate::error::Error;
use crate::files::text_file::TextFile;
use crate::files::{self, Limit};
use crate::settings::{Context, Environment, Project};

const RECENT_FAULTS: usize = 5;
const TRIAL_LIMIT: Duration = Duration::from_secs(20);

pub fn examine(env: &Environment) -> Vec<Diagnosis> {
    let (project, receipt, in_use) = (Project::around(&env.cwd), Receipt::load(env), found(env));
    let mut levels = vec![Level::User];
    // In the home folder, the project's files would be the person's own again.
    if !program::same_file(&project.root, &env.home) {
        levels.push(Level::Project(&project.root));
    }
    let mut findings = Vec::new();
    let mut add = |subject: &str, judgements: Vec<Judgement>| {
        let finding = |(verdict, text, fix)| Diagnosis { subject: subject.into(), verdict, text, fix };
        findings.extend(judgements.into_iter().map(finding));
    };
    let installed_at = |agent: &Agent| -> Vec<_> {
        let setups = levels.iter().filter_map(|&level| Some((level, agent.setup?(env, level))));
        setups.filter(|(_, setup)| setup.has_our_plugin || is_installed(agent, setup, &receipt)).collect()
    };
    let installed: Vec<_> = agents::ALL.iter().map(|agent| (agent, installed_at(agent))).collect();

    let mut own = own_health(env);
    if installed.iter().all(|(_, levels)| levels.is_empty()) {
        own.push(problem("no agent is connected".into(), "run `handoff install`".into()));
    }
    add(program::NAME, own);
    for (agent, levels) in installed {
        if levels.is_empty() && in_use.iter().any(|found| found.name == agent.name) {
            let fix = format!("run `handoff install {}`", agent.name);
            add(agent.title, vec![(Verdict::Note, "found, but not connected".into(), Some(fix))]);
            add(agent.title, in_the_way(env, agent));
        }
        add(agent.title, session_health::of_agent(env, agent));
        for (level, setup) in levels {
            let suffix = if level == Level::User { "" } else { ", in this project" };
            add(&format!("{}{suffix}", agent.title), agent_health(env, agent, &setup, level));
        }
    }
    findings
}

fn own_health(env: &Environment) -> Vec<Judgement> {
    let mut judgements = vec![match program::path_problem(env) {
        Some((text, fix)) => problem(text, fix),
        None => (Verdict::Ok, format!("version {} is on the PATH", env!("CARGO_PKG_VERSION")), None),
    }];
    judgements.extend(Context::load(env.clone()).err().map(|error| from_error(&error, "mend or remove that setting")));

    let state = env.state_folder();
    if let Some(Err(error)) = state.ancestors().find(|folder| folder.exists()).map(tempfile::tempfile_in) {
        let text = format!("cannot write to {}: {error}", shown(env, &state));
        judgements
            .push(problem(text, "make it writable, or set XDG_STATE_HOME; inside a sandbox this is expected".into()));
    }
    let log = state.join(FAULT_LOG);
    if let Some(faults) = recent_faults(&log) {
        let fix = format!("once they are dealt with, delete {}", shown(env, &log));
        judgements.push((Verdict::Note, format!("hooks logged these faults last:\n{faults}"), Some(fix)));
    }
    judgements
}

/// The settings files on which installing would fail.
fn in_the_way(env: &Environment, agent: &Agent) -> Vec<Judgement> {
    let attempt =
        |part: &Part| part.added_to(TextFile::of_settings(&part.path)?.text.as_deref(), &mut Default::default());
    let Some(describe) = agent.setup else { return Vec::new() };
    let parts = part::all(agent, &describe(env, Level::User), program::NAME, &Receipt::default());
    let errors = parts.iter().filter_map(|part| attempt(part).err());
    errors.map(|error| (Verdict::Note, error.cause().trim_end().into(), error.hints().first().cloned())).collect()
}

fn agent_health(env: &Environment, agent: &Agent, setup: &Setup, level: Level<'_>) -> Vec<Judgement> {
    let program = program::for_level(env, level).unwrap_or_else(|_| program::NAME.into());
    let flag = if level == Level::User { "" } else { " --project" };
    let reinstall = format!("run `handoff install {}{flag}`", agent.name);
    let judge =
        |part: &Part| part_health(env, part, level, &reinstall).unwrap_or_else(|error| from_error(&error, &reinstall));
    let obstacles = setup.obstacles.iter().map(|obstacle| problem(obstacle.problem.clone(), obstacle.fix.clone()));
    let receipt = Receipt::load(env);
    let mut parts = part::all(agent, setup, &program, &receipt);
    let mut judgements = Vec::new();
    if setup.has_our_plugin {
        judgements.push((Verdict::Ok, "the plugin is on".into(), None));
        let are_skills_shared = other_user_of_skills(env, level, setup, &receipt).is_some();
        let doubles = parts.iter().filter(|part| part.is_in_plugin && part.is_present());
        for part in doubles.filter(|part| part.feature != Feature::Skill || !are_skills_shared) {
            let text = format!("{} in {}: the plugin has it too", feature_name(part.feature), shown(env, &part.path));
            judgements.push((Verdict::Note, text, Some(format!("{reinstall}, which takes it out"))));
        }
        parts.retain(|part| !part.is_in_plugin && is_installed(agent, setup, &receipt));
    }
    judgements.into_iter().chain(parts.iter().map(judge)).chain(obstacles).collect()
}

fn part_health(env: &Environment, part: &Part, level: Level<'_>, reinstall: &str) -> Result<Judgement, Error> {
    let text = TextFile::of_settings(&part.path)?.text;
    let what = format!("{} in {}", feature_name(part.feature), shown(env, &part.path));
    let broken = |why: &str| Ok(problem(format!("{what}: {why}"), reinstall.into()));
    let state = part.state(text.as_deref())?;
    if matches!(state, State::Missing | State::Outdated) {
        // Installing again is no fix where the file's form would stop it.
        part.added_to(text.as_deref(), &mut Default::default())?;
    }
    match state {
        State::Missing => return broken("missing"),
        State::Theirs | State::Edited => {
            let why = if state == State::Theirs { "your own" } else { "edited by you" };
            return Ok((Verdict::Note, format!("{what}: {why}"), Some(format!("for ours, remove it and {reinstall}"))));
        }
        State::Current | State::Outdated => {}
    }
    for (name, event) in part.programs(text.as_deref().unwrap_or_default()) {
        // A project's file may have come with a clone, and could name a program inside it.
        if level != Level::User && name != program::NAME {
            return broken(&format!("names {name}, so it was not tried"));
        }
        let Some(program) = program::locate(env, &name) else {
            return broken(&format!("{name} does not exist"));
        };
        if let Some(fault) =
            (part.feature == Feature::Hooks).then(|| try_hook(env, &program, &part.args, event)).flatten()
        {
            let fix = format!("mend what it names; if {name} is an old copy, {reinstall} from this one");
            return Ok(problem(format!("{what}: a trial run {fault}"), fix));
        }
    }
    match (state, part.feature) {
        (State::Outdated, _) => broken("incomplete, or from another copy of handoff"),
        (_, Feature::Hooks) => Ok((Verdict::Ok, format!("{what}: a trial run passed"), None)),
        _ => Ok((Verdict::Ok, what, None)),
    }
}

/// What went wrong, if anything. The hook gets a state folder of its own, so the trial leaves no
/// trace, and a fault that it hides from a client shows in that folder's log.
fn try_hook(env: &Environment, program: &Path, args: &[&str], event: &str) -> Option<String> {
    let trial = || -> std::io::Result<Option<String>> {
        let scratch = tempfile::tempdir_in(&env.temp)?;
        let env = env.clone().with("XDG_STATE_HOME", scratch.path());
        let [input, output, errors] = ["input", "output", "errors"].map(|name| scratch.path().join(name));
        fs::write(&input, trial_payload(event, &env.cwd))?;
        let mut command = Command::new(program);
        command.args(args).env_clear().envs(env.variables()).stdin(Stdio::from(File::open(&input)?));
        let mut child = command.stdout(File::create(&output)?).stderr(File::create(&errors)?).spawn()?;
        let start = Instant::now();
        let status = loop {
            match child.try_wait()? {
                Some(status) => break status,
                None if start.elapsed() < TRIAL_LIMIT => std::thread::sleep(Duration::from_millis(5)),
                None => {
                    child.kill()?;
                    child.wait()?;
                    return Ok(Some(format!("did not end in {} seconds", TRIAL_LIMIT.as_secs())));
                }
            }
        };
        let read = |path: &Path| files::read_text(path, Limit::NOTES).unwrap_or_default();
        let printed = read(&output);
        Ok(if !status.success() {
            Some(format!("failed ({status}): {}", read(&errors).lines().next().unwrap_or("it said nothing")))
        } else if !printed.trim().is_empty() && serde_json::from_str::<serde_json::Map<_, _>>(&printed).is_err() {
            Some("printed something that is not JSON".into())
        } else {
            recent_faults(&env.state_folder().join(FAULT_LOG)).map(|faults| format!("logged a fault:\n{faults}"))
        })
    };
    trial().unwrap_or_else(|error| Some(format!("could not start: {error}")))
}

fn recent_faults(log: &Path) -> Option<String> {
    let text = files::read_text(log, Limit::SETTINGS).ok()?;
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    (!lines.is_empty()).then(|| lines[lines.len().saturating_sub(RECENT_FAULTS)..].join("\n"))
}

fn problem(text: String, fix: String) -> Judgement {
    (Verdict::Problem, text, Some(fix))
}

fn from_error(error: &Error, otherwise: &str) -> Judgement {
    problem(error.cause().trim_end().into(), error.hints().first().map_or(otherwise, String::as_str).into())
}
