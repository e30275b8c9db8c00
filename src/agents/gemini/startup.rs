//! What Gemini CLI loads before the first prompt.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::config_folder;
use crate::agents::startup::text::{self, Imports};
use crate::agents::startup::{Model, Role, Startup, Survey, skills};

const IMPORT_HOPS: usize = 5;

pub static STARTUP: Startup = Startup { folder: config_folder, survey };

fn survey(survey: &mut Survey<'_>) -> Model {
    let (home, cwd, root) = (config_folder(survey.env), survey.cwd.clone(), survey.root());
    let layers = [cwd.join(".gemini/settings.json"), home.join("settings.json")];
    let chosen = layers.iter().find_map(|path| text::settings::<Settings>(survey, path)?.context.file_name);
    let mut names = match &chosen {
        Some(FileNames::One(name)) => vec![name.as_str()],
        Some(FileNames::Several(names)) => names.iter().map(String::as_str).collect(),
        None => Vec::new(),
    };
    names.push("GEMINI.md");

    let folders = [(home.clone(), &home)].into_iter().chain(survey.chain().into_iter().map(|folder| (folder, &root)));
    for (folder, project) in folders {
        let within = Some((project.as_path(), "it is imported from outside the project"));
        for path in names.iter().map(|name| folder.join(name)) {
            if let Some(text) = survey.load_whole(&path, Role::Instructions) {
                Imports { max_hops: IMPORT_HOPS, within, prepare: str::to_owned }.follow(survey, &path, &text);
            }
        }
        survey.leave(&folder.join("AGENTS.md"), "`context.fileName` in settings.json does not name it");
    }
    let registry: Option<Registry> = text::settings(survey, &home.join("projects.json"));
    if let Some(slug) = registry.and_then(|mut registry| registry.projects.remove(&cwd)) {
        survey.load_whole(&home.join("tmp").join(slug).join("memory/MEMORY.md"), Role::MemoryIndex);
    }
    survey.leave_above_root(&names);
    survey.leave_below(&names, "it is loaded later, when a file in its folder is read");

    let shared = home.with_file_name(".agents");
    let roots = [cwd.join(".agents"), cwd.join(".gemini"), shared, home].map(|folder| folder.join("skills"));
    let found = skills::find(survey, roots);
    let listed = skills::offered(survey, found);
    skills::list(survey, &listed, None);
    Model { window: Some(1_048_576), ..Model::default() }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    context: ContextSettings,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextSettings {
    file_name: Option<FileNames>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum FileNames {
    One(String),
    Several(Vec<String>),
}

/// The name of each launch folder's own folder in `tmp`.
#[derive(Deserialize)]
struct Registry {
    projects: HashMap<PathBuf, String>,
}
