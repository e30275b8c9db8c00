//! What the person keeps telling their agents, and no instruction file says yet.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::digest::{Remark, Summary};
use super::update::History;
use crate::agents::{self, Role, project_files};
use crate::error::Result;
use crate::session::EventNumber;
use crate::settings::Context;
use crate::text::cues::{Cue, Cues};
use crate::text::sentences::sentences;
use crate::text::words;

#[derive(Serialize)]
pub struct Rule {
    /// The person's own words.
    pub text: String,
    pub reason: Option<String>,
    /// The instruction file that the agents of those sessions would read it in.
    pub file: Option<PathBuf>,
    pub sessions: Vec<String>,
    pub said: Vec<Said>,
}

#[derive(Serialize)]
pub struct Said {
    pub session: String,
    pub short_id: String,
    pub pointer: String,
    pub text: String,
}

struct Telling<'a> {
    session: &'a Summary,
    remark: &'a Remark,
    subject: BTreeSet<String>,
    denies: bool,
    is_limit: bool,
}

impl History<'_> {
    /// The most often said first.
    pub fn rules(&mut self) -> Result<Vec<Rule>> {
        let sessions: Vec<_> = self
            .ask(|index, rows| rows.into_iter().map(|row| Ok((index.remarks(row.number)?, row.summary))).collect())?;
        let mut tellings: Vec<_> = sessions
            .iter()
            .flat_map(|(remarks, session)| remarks.iter().filter_map(move |it| Telling::of(session, it)))
            .collect();
        tellings.sort_by_key(|telling| (telling.subject.len(), telling.session.time));
        let mut rules: Vec<_> = groups(&tellings).iter().filter_map(|group| rule(self.context, group)).collect();
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.sessions.len()));
        Ok(rules)
    }
}

impl<'a> Telling<'a> {
    fn of(session: &'a Summary, remark: &'a Remark) -> Option<Self> {
        let cues = Cues::of(&remark.text);
        let is_limit = cues.has(Cue::Unavailable);
        let denies = is_limit || cues.has(Cue::Prohibition);
        Some(Self { session, remark, subject: subject(&cues), denies, is_limit }).filter(|it| !it.subject.is_empty())
    }

    fn repeats(&self, other: &Self) -> bool {
        let shared = self.subject.intersection(&other.subject).count();
        let (fewer, more) = (self.subject.len().min(other.subject.len()), self.subject.len().max(other.subject.len()));
        let is_same_limit = self.is_limit && other.is_limit && shared * 2 >= fewer;
        self.denies == other.denies && (is_same_limit || shared * 3 >= fewer * 2 && shared * 3 > more)
    }
}

/// The stems of what a sentence is about, without those that make it a rule.
fn subject(cues: &Cues) -> BTreeSet<String> {
    let wording = [
        Cue::Prohibition,
        Cue::Obligation,
        Cue::Unavailable,
        Cue::Negation,
        Cue::Sweeping,
        Cue::Nudge,
        Cue::Filler,
        Cue::Pointing,
        Cue::TaskVerb,
    ];
    let mut stems = BTreeSet::new();
    words::each_stem(&cues.without_any(&wording), |stem| stems.extend([stem.to_owned()]));
    stems
}

/// Each telling joins the first group whose opener it repeats.
fn groups<'a>(tellings: &'a [Telling<'a>]) -> Vec<Vec<&'a Telling<'a>>> {
    let mut groups: Vec<Vec<&Telling>> = Vec::new();
    let mut by_stem: HashMap<&str, Vec<usize>> = HashMap::new();
    for telling in tellings {
        let related = telling.subject.iter().filter_map(|stem| by_stem.get(&**stem)).flatten();
        match related.copied().filter(|&group| groups[group][0].repeats(telling)).min() {
            Some(group) => groups[group].push(telling),
            None => {
                telling.subject.iter().for_each(|stem| by_stem.entry(stem).or_default().push(groups.len()));
                groups.push(vec![telling]);
            }
        }
    }
    groups
}

fn rule(context: &Context, group: &[&Telling]) -> Option<Rule> {
    let mut said = group.to_vec();
    // A session that was resumed or forked repeats its parent's messages.
    said.sort_by_key(|telling| (telling.session.started, telling.remark.event));
    said.dedup_by_key(|telling| telling.session.started);
    if said.len() < 2 {
        return None;
    }
    let projects: BTreeSet<_> = said.iter().map(|telling| &*telling.session.project).collect();
    let says_it = |sentence: &str| {
        let written = subject(&Cues::of(sentence));
        said.iter().any(|telling| telling.subject.intersection(&written).count() * 3 >= telling.subject.len() * 2)
    };
    if projects.iter().all(|project| instructions(context, project).any(|text| sentences(&text).any(says_it))) {
        return None;
    }
    let gives_reason =
        |telling: &&&Telling| telling.remark.reason.is_some() || Cues::of(&telling.remark.text).has(Cue::Reason);
    let best = group.iter().find(gives_reason).unwrap_or(&group[0]).remark;
    let as_said = |telling: &&Telling| Said {
        session: telling.session.id.clone(),
        short_id: telling.session.short_id.clone(),
        pointer: EventNumber::at(telling.remark.event).to_string(),
        text: telling.remark.text.clone(),
    };
    Some(Rule {
        text: best.text.clone(),
        reason: best.reason.clone(),
        file: home(context, &said, projects.first().copied().filter(|_| projects.len() == 1)),
        sessions: said.iter().map(|telling| telling.session.id.clone()).collect(),
        said: said.iter().map(as_said).collect(),
    })
}

/// What any agent that starts in `project` is told, by the project's files and by the person's own.
fn instructions(context: &Context, project: &Path) -> impl Iterator<Item = String> {
    let there = context.in_folder(project).unwrap_or_else(|_| context.clone());
    let loadouts = agents::ALL.iter().filter_map(move |agent| Some(agent.startup?.loadout(agent.title, &there)));
    let loaded =
        loadouts.flat_map(|loadout| loadout.loaded).filter(|it| !matches!(it.role, Role::Skill | Role::Subagent));
    loaded.map(|loaded| loaded.text)
}

/// The project's file for a rule of one project, and else the person's own, as the agent that was told last reads them.
fn home(context: &Context, said: &[&Telling], project: Option<&Path>) -> Option<PathBuf> {
    let agent = agents::named(&said.last()?.session.agent).ok()?;
    let name = project_files::instruction_file_of(agent.name);
    let Some(project) = project else { return Some(agent.startup?.folder(&context.env).join(name)) };
    let loaded = agent
        .startup
        .zip(context.in_folder(project).ok())
        .map(|(rules, there)| rules.loadout(agent.title, &there).loaded);
    let mut existing =
        loaded.into_iter().flatten().filter(|it| it.role == Role::Instructions && it.path.starts_with(project));
    Some(existing.next().map_or_else(|| project.join(name), |loaded| loaded.path))
}
