//! What pi loads before the first prompt.

use super::config_folder;
use crate::agents::startup::{Model, Role, Startup, Survey, skills, text};

const NAMES: [&str; 5] = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

pub static STARTUP: Startup = Startup { folder: config_folder, survey };

fn survey(survey: &mut Survey<'_>) -> Model {
    let home = config_folder(survey.env);
    for folder in [home.clone()].into_iter().chain(survey.ancestors()) {
        if let Some(path) = survey.first_of(NAMES.map(|name| folder.join(name)))
            && let Some(text) = survey.load_whole(&path, Role::Instructions)
        {
            text::leave_imports(survey, &path, &text);
        }
    }
    survey.leave_below(&NAMES, "it is below the launch folder");

    let shared = survey.chain().into_iter().rev().chain([survey.env.home.clone()]).map(|folder| folder.join(".agents"));
    let roots = [survey.cwd.join(".pi"), home].into_iter().chain(shared).map(|folder| folder.join("skills"));
    let found = skills::find(survey, roots);
    let found = skills::automatic(survey, found);
    let listed = skills::offered(survey, found);
    skills::list(survey, &listed, None);
    Model::default()
}
