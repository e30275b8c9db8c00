//! What the person keeps telling their agents, and no instruction file says yet.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::digest::{Remark, Summary};
use super::tellings::{self, Stance, Telling};
use super::update::History;
use crate::agents::{self, Role, project_files};
use crate::error::Result;
use crate::session::EventNumber;
use crate::settings::Context;
use crate::sorting;
use crate::text::cues::{Cue, Cues};
use crate::text::sentences::sentences;

#[derive(Serialize)]
pub struct Rule {
    /// The person's own words.
    pub text: String,
    pub reason: Option<String>,
    /// The instruction file that the agents of those sessions would read it in.
    pub file: Option<PathBuf>,
    pub sessions: Vec<String>,
    pub said: Vec<RuleQuote>,
}

#[derive(Serialize)]
pub struct RuleQuote {
    pub session: String,
    pub short_id: String,
    pub pointer: String,
    pub text: String,
}

/// A telling, and where it was told.
struct RuleOccurrence<'a> {
    session: &'a Summary,
    remark: &'a Remark,
    telling: Telling<'a>,
}

impl History<'_> {
    /// The most often said first.
    pub fn rules(&mut self) -> Result<Vec<Rule>> {
        let sessions: Vec<_> = self
            .ask(|index, rows| rows.into_iter().map(|row| Ok((index.remarks(row.number)?, row.summary))).collect())?;
        let mut all = Vec::new();
        for (remarks, session) in &sessions {
            for remark in remarks {
                all.extend(tellings::in_sentence(&remark.text).into_iter().map(|telling| RuleOccurrence {
                    session,
                    remark,
                    telling,
                }));
            }
        }
        // The plainest wording opens its group.
        sorting::by_key(&mut all, |told| (told.telling.subject.len(), told.telling.text.len(), told.session.time));
        let mut rules: Vec<_> = groups(&all).iter().filter_map(|group| rule(self.context, group)).collect();
        sorting::by_key(&mut rules, |rule| std::cmp::Reverse(rule.sessions.len()));
        Ok(rules)
    }
}

/// Each telling joins the first group whose opener it repeats.
fn groups<'a>(all: &'a [RuleOccurrence<'a>]) -> Vec<Vec<&'a RuleOccurrence<'a>>> {
    let mut groups: Vec<Vec<&RuleOccurrence>> = Vec::new();
    let mut by_stem: HashMap<&str, Vec<usize>> = HashMap::new();
    for told in all {
        let related = told.telling.subject.iter().filter_map(|stem| by_stem.get(&**stem)).flatten();
        match related.copied().filter(|&group| groups[group][0].telling.repeats(&told.telling)).min() {
            Some(group) => groups[group].push(told),
            None => {
                told.telling.subject.iter().for_each(|stem| by_stem.entry(stem).or_default().push(groups.len()));
                groups.push(vec![told]);
            }
        }
    }
    groups
}

fn rule(context: &Context, group: &[&RuleOccurrence]) -> Option<Rule> {
    let mut said = group.to_vec();
    // A session that was resumed or forked repeats its parent's messages.
    sorting::by_key(&mut said, |told| (told.session.started, told.remark.event));
    said.dedup_by_key(|told| told.session.started);
    if said.len() < 2 {
        return None;
    }
    let projects: BTreeSet<_> = said.iter().map(|told| &*told.session.project).collect();
    let Telling { subject, stance, .. } = &group[0].telling;
    // One word, such as "commit", stands in many an instruction about something else.
    let says_it = |sentence: &str| {
        let takes_same_stance = || tellings::in_sentence(sentence).iter().any(|written| written.stance == *stance);
        subject.intersection(&tellings::stems(sentence)).count() * 3 >= subject.len() * 2
            && (subject.len() > 1 || *stance == Stance::Lacks || takes_same_stance())
    };
    if projects.iter().all(|project| instructions(context, project).any(|text| sentences(&text).any(says_it))) {
        return None;
    }
    let gives_reason =
        |told: &&&RuleOccurrence| told.remark.reason.is_some() || Cues::of(told.telling.text).has(Cue::Reason);
    let best = group.iter().find(gives_reason).unwrap_or(&group[0]);
    let as_said = |told: &&RuleOccurrence| RuleQuote {
        session: told.session.id.clone(),
        short_id: told.session.short_id.clone(),
        pointer: EventNumber::at(told.remark.event).to_string(),
        text: told.remark.text.clone(),
    };
    Some(Rule {
        text: best.telling.text.into(),
        reason: best.remark.reason.clone(),
        file: home(context, &said, projects.first().copied().filter(|_| projects.len() == 1)),
        sessions: said.iter().map(|told| told.session.id.clone()).collect(),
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
fn home(context: &Context, said: &[&RuleOccurrence], project: Option<&Path>) -> Option<PathBuf> {
    let agent = agents::named(&said.last()?.session.agent).ok()?;
    let name = project_files::instruction_file_of(agent.name);
    let Some(project) = project else { return Some((agent.startup?.folder)(&context.env).join(name)) };
    let loaded = agent
        .startup
        .zip(context.in_folder(project).ok())
        .map(|(rules, there)| rules.loadout(agent.title, &there).loaded);
    let mut existing =
        loaded.into_iter().flatten().filter(|it| it.role == Role::Instructions && it.path.starts_with(project));
    Some(existing.next().map_or_else(|| project.join(name), |loaded| loaded.path))
}
