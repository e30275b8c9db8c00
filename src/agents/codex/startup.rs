//! What Codex loads before the first prompt.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::config_folder;
use crate::agents::startup::{Allowance, Model, Role, Startup, Survey, skills, text};
use crate::files::{self, Limit};

const NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];
const PROJECT_BYTES: usize = 32 << 10;
const SKILL_DESCRIPTION: usize = 1_024;
const SKILL_LISTING: usize = 22_000;
/// The client uses this share of a model's window.
const USABLE_PERCENT: u64 = 95;
const DEFAULT_WINDOW: u64 = 272_000;

pub static STARTUP: Startup = Startup { folder: config_folder, survey };

fn survey(survey: &mut Survey<'_>) -> Model {
    let home = config_folder(survey.env);
    let mut config = Config::read(survey, &home);
    let places = [&survey.cwd, &survey.context.project.root, &survey.context.project.main_root];
    let trust = places.into_iter().find_map(|folder| config.projects.get(folder)?.trust_level.clone());
    if trust.as_deref() == Some("trusted") {
        config = survey
            .chain()
            .iter()
            .fold(config, |config, folder| Config::read(survey, &folder.join(".codex")).over(config));
    }

    let has_text = |path: &PathBuf| files::read_text(path, Limit::MARKDOWN).is_ok_and(|text| !text.trim().is_empty());
    if let Some(path) = survey.first_of(NAMES.map(|name| home.join(name)).into_iter().filter(has_text))
        && let Some(text) = survey.load_whole(&path, Role::Instructions)
    {
        text::leave_imports(survey, &path, &text);
    }
    project_files(survey, &config, trust.as_deref() == Some("untrusted"));
    list_skills(survey, &home, config.features.omit_skill_descriptions.unwrap_or(true));
    let window = config.model_context_window.unwrap_or(DEFAULT_WINDOW).saturating_mul(USABLE_PERCENT) / 100;
    Model { window: Some(window), built_in_tokens: Some(12_000), token_ratio: None }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    project_doc_max_bytes: Option<usize>,
    project_doc_fallback_filenames: Option<Vec<String>>,
    model_context_window: Option<u64>,
    features: Features,
    projects: HashMap<PathBuf, Trust>,
}

#[derive(Default, Deserialize)]
struct Features {
    omit_skill_descriptions: Option<bool>,
}

#[derive(Deserialize)]
struct Trust {
    trust_level: Option<String>,
}

impl Config {
    fn read(survey: &mut Survey<'_>, folder: &Path) -> Self {
        let path = folder.join("config.toml");
        toml::from_str(&files::read_text(&path, Limit::SETTINGS).unwrap_or_default()).unwrap_or_else(|error| {
            survey.leave(&path, &format!("these settings cannot be read: {}", error.message()));
            Self::default()
        })
    }

    fn over(self, base: Self) -> Self {
        let omit_skill_descriptions = self.features.omit_skill_descriptions.or(base.features.omit_skill_descriptions);
        Self {
            project_doc_max_bytes: self.project_doc_max_bytes.or(base.project_doc_max_bytes),
            project_doc_fallback_filenames: self.project_doc_fallback_filenames.or(base.project_doc_fallback_filenames),
            model_context_window: self.model_context_window.or(base.model_context_window),
            features: Features { omit_skill_descriptions },
            projects: base.projects,
        }
    }
}

/// One file a folder. They share an allowance, which is spent from the root down.
fn project_files(survey: &mut Survey<'_>, config: &Config, untrusted: bool) {
    let fallbacks = config.project_doc_fallback_filenames.iter().flatten().map(String::as_str);
    let names: Vec<_> = NAMES.into_iter().chain(fallbacks).collect();
    let mut chosen = Vec::new();
    for folder in survey.chain() {
        let Some(path) = survey.first_of(names.iter().map(|name| folder.join(name))) else { continue };
        match untrusted {
            true => survey.leave(&path, "config.toml marks the project as untrusted"),
            false => chosen
                .extend(survey.read(&path).filter(|text| !text.trim().is_empty()).map(|text| (path.clone(), text))),
        }
        survey.leave(&path, "it is empty");
    }
    let limit = config.project_doc_max_bytes.unwrap_or(PROJECT_BYTES);
    let used = chosen.iter().map(|(_, text)| text.len()).sum();
    let allowance = Allowance { of: "the project's instructions", limit, used, unit: "bytes" };
    survey.warn_if_nearly_spent(allowance);
    let mut left = limit;
    for (path, text) in chosen {
        let (kept, lost) = text.split_at(text.floor_char_boundary(left));
        left = left.saturating_sub(text.len());
        survey.load(&path, Role::Instructions, kept);
        text::leave_imports(survey, &path, kept);
        if let Some(first_lost) = lost.find(|character: char| !character.is_whitespace()) {
            survey.cut(&path, allowance, &text, 1 + text[..kept.len() + first_lost].matches('\n').count());
        }
    }
    survey.leave_above_root(&names);
    survey.leave_below(&names, "it is below the launch folder");
}

fn list_skills(survey: &mut Survey<'_>, home: &Path, names_only: bool) {
    let in_project =
        survey.chain().into_iter().flat_map(|folder| [".codex/skills", ".agents/skills"].map(|name| folder.join(name)));
    let found = skills::find(survey, in_project.chain([home.join("skills"), survey.env.home.join(".agents/skills")]));
    let mut listed = skills::offered(survey, found);
    if names_only {
        for skill in listed {
            survey.load(&skill.path, Role::Skill, &format!("{}: {}", skill.name, skill.path.display()));
        }
    } else {
        listed.iter_mut().for_each(|skill| skill.limit_description(survey, SKILL_DESCRIPTION));
        skills::list(survey, &listed, Some(SKILL_LISTING));
    }
}
