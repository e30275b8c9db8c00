//! Skills, commands and subagents: files of which only an entry in a listing is loaded at first.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::loadout::{Allowance, Role};
use super::survey::Survey;
use super::text::{units, without_front_matter};
use crate::agents::reading::folders;
use crate::files::paths;
use crate::markdown::FrontMatter;

pub struct Skill {
    pub path: PathBuf,
    pub name: String,
    pub description: String,
    pub when_to_use: Option<String>,
    /// Whether only the person may invoke it.
    pub manual: bool,
    text: String,
}

#[derive(Deserialize)]
struct Fields {
    name: Option<String>,
    description: Option<String>,
    when_to_use: Option<String>,
}

impl Skill {
    /// Reads the file at `path`, which is called `name` unless it says otherwise.
    pub fn read(survey: &mut Survey<'_>, path: &Path, name: &str) -> Option<Self> {
        let text = survey.read(path)?;
        let front = FrontMatter::of(&text);
        let line = |key| front?.value(key).map(str::to_owned);
        // Clients forgive what YAML does not, such as a colon in a plain description.
        let fields = front.and_then(|front| serde_saphyr::from_str(front.yaml).ok()).unwrap_or_else(|| Fields {
            name: line("name"),
            description: line("description"),
            when_to_use: line("when_to_use"),
        });
        Some(Self {
            path: path.into(),
            name: fields.name.unwrap_or_else(|| name.into()),
            description: fields.description.unwrap_or_default().trim().into(),
            when_to_use: fields.when_to_use,
            manual: line("disable-model-invocation").is_some_and(|value| value == "true"),
            text,
        })
    }

    /// The first line of its body, which stands in for a missing description in some clients.
    pub fn opening(&self) -> &str {
        let mut lines = without_front_matter(&self.text).lines().map(|line| line.trim_start_matches('#').trim());
        lines.find(|line| !line.is_empty()).unwrap_or_default()
    }

    pub fn entry(&self) -> String {
        format!("{}: {}", self.name, self.description)
    }

    /// Notes a cut of its description.
    pub fn cut(&self, survey: &mut Survey<'_>, allowance: Allowance) {
        let line = self.text.lines().position(|line| line.starts_with("description")).map_or(1, |index| index + 1);
        survey.cut(&self.path, allowance, &self.text, line);
    }

    /// Shortens its description to `limit` characters.
    pub fn limit_description(&mut self, survey: &mut Survey<'_>, limit: usize) {
        if let Some((end, _)) = self.description.char_indices().nth(limit) {
            let used = self.description.chars().count();
            self.cut(survey, Allowance { of: "a skill's description", limit, used, unit: "characters" });
            self.description.truncate(end);
        }
    }
}

/// The skills in `<root>/<name>/SKILL.md` for each of `roots`, each file once.
pub fn find(survey: &mut Survey<'_>, roots: impl IntoIterator<Item = PathBuf>) -> Vec<Skill> {
    let mut seen = HashSet::new();
    let roots: Vec<_> = roots.into_iter().collect();
    roots.iter().for_each(|root| survey.look_in(root));
    let all = roots.iter().flat_map(|root| folders::entries(root)).filter(|folder| seen.insert(paths::real(folder)));
    all.filter_map(|folder| in_folder(survey, &folder)).collect()
}

/// Also notes a file that was meant as a skill, and has the wrong place or name for one.
fn in_folder(survey: &mut Survey<'_>, folder: &Path) -> Option<Skill> {
    let (name, file) = (folders::name(folder), folder.join("SKILL.md"));
    if let Some(stem) = name.strip_suffix(".md").filter(|stem| *stem != "README" && folder.is_file()) {
        let home = if stem.eq_ignore_ascii_case("skill") { "NAME" } else { stem };
        survey.leave(folder, &format!("a skill needs a folder of its own, as in {home}/SKILL.md"));
    } else if !file.exists() {
        for other in
            folders::entries(folder).iter().filter(|other| folders::name(other).eq_ignore_ascii_case("skill.md"))
        {
            survey.leave(other, "a skill's file must be named SKILL.md, in capitals");
        }
    }
    Skill::read(survey, &file, name)
}

/// Those of `skills` that a client offers if it wants a description and a name of their own.
pub fn offered(survey: &mut Survey<'_>, mut skills: Vec<Skill>) -> Vec<Skill> {
    let mut names = HashSet::new();
    skills.retain(|skill| {
        let reason = match skill.description.is_empty() {
            true => "it has no description",
            false if !names.insert(skill.name.clone()) => "another skill has its name",
            false => return true,
        };
        survey.leave(&skill.path, reason);
        false
    });
    skills
}

/// Those of `skills` that the model may invoke.
pub fn automatic(survey: &mut Survey<'_>, mut skills: Vec<Skill>) -> Vec<Skill> {
    for skill in skills.extract_if(.., |skill| skill.manual) {
        survey.leave(&skill.path, "it sets `disable-model-invocation`");
    }
    skills
}

/// Loads the entries of `skills`. Past `room` characters in all, an entry keeps only its name.
pub fn list(survey: &mut Survey<'_>, skills: &[Skill], room: Option<usize>) {
    let used = skills.iter().map(|skill| units(&skill.entry())).sum();
    let allowance =
        Allowance { of: "the listing of skills", limit: room.unwrap_or(usize::MAX), used, unit: "characters" };
    survey.warn_if_nearly_spent(allowance);
    let mut left = allowance.limit.saturating_sub(skills.iter().map(|skill| units(&skill.name)).sum());
    for skill in skills {
        let entry = skill.entry();
        match left.checked_sub(units(&entry) - units(&skill.name)) {
            Some(rest) => {
                left = rest;
                survey.load(&skill.path, Role::Skill, &entry);
            }
            None => {
                survey.load(&skill.path, Role::Skill, &skill.name);
                skill.cut(survey, allowance);
            }
        }
    }
}
