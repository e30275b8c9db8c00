//! What Copilot CLI loads before the first prompt.

use std::path::{Path, PathBuf};

use super::config_folder;
use crate::agents::reading::folders;
use crate::agents::startup::text::{Imports, leave_imports, units, without_front_matter};
use crate::agents::startup::{Allowance, Model, Role, Startup, Survey, files_below, skills};
use crate::markdown::FrontMatter;

const NAMES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
/// The client states no depth; this is the deepest that others go.
const IMPORT_HOPS: usize = 5;
/// The limit of the Agent Skills format. A skill past it is dropped, not shortened.
const SKILL_DESCRIPTION: usize = 1_024;
/// Of 120 skills with descriptions of 500 characters, 22 kept theirs.
const SKILL_LISTING: usize = 12_000;

pub static STARTUP: Startup = Startup { folder: config_folder, survey };

fn survey(survey: &mut Survey<'_>) -> Model {
    let (home, root) = (config_folder(survey.env), survey.root());
    let in_chain = survey.chain().into_iter().flat_map(|folder| NAMES.map(|name| folder.join(name)));
    let own = [home.join("copilot-instructions.md"), root.join(".github/copilot-instructions.md")];
    for path in own.into_iter().chain(in_chain) {
        let Some(text) = survey.read(&path) else { continue };
        if survey.has_text(&text) {
            survey.leave(&path, "another file has the same text, which is sent once");
        } else {
            survey.load(&path, Role::Instructions, &text);
            match path.ends_with("GEMINI.md") {
                true => leave_imports(survey, &path, &text),
                false => {
                    Imports { max_hops: IMPORT_HOPS, within: None, prepare: str::to_owned }.follow(survey, &path, &text)
                }
            }
        }
    }
    rules(survey, &home.join("instructions"), ".instructions.md");
    rules(survey, &root.join(".github/instructions"), ".instructions.md");
    rules(survey, &root.join(".claude/rules"), ".md");
    survey.leave(&home.join("AGENTS.md"), "the name for personal instructions is copilot-instructions.md");
    survey.leave_above_root(&NAMES);
    survey.leave_below(&NAMES, "it is below the launch folder");

    let vendors = |folder: PathBuf| [".github", ".agents", ".claude"].map(|vendor| folder.join(vendor).join("skills"));
    let in_project = survey.chain().into_iter().rev().flat_map(vendors);
    let shared = super::reads_shared_skills(survey.env).then(|| survey.env.home.join(".agents/skills"));
    let personal = [home.join("skills")].into_iter().chain(shared);
    let found = skills::find(survey, in_project.chain(personal));
    let mut listed = skills::offered(survey, found);
    for skill in listed.extract_if(.., |skill| units(&skill.description) > SKILL_DESCRIPTION) {
        let (limit, used) = (SKILL_DESCRIPTION, units(&skill.description));
        skill.cut(
            survey,
            Allowance { of: "a skill's description, or the skill is dropped", limit, used, unit: "characters" },
        );
    }
    skills::list(survey, &listed, Some(SKILL_LISTING));
    Model { window: Some(168_000), built_in_tokens: Some(11_600), token_ratio: None }
}

fn rules(survey: &mut Survey<'_>, folder: &Path, ending: &str) {
    survey.seek(folder);
    for path in files_below(folder) {
        if !folders::name(&path).ends_with(ending) {
            survey.leave(&path, &format!("its name must end in {ending}"));
        } else if let Some(text) = survey.read(&path) {
            match FrontMatter::of(&text).and_then(|front| front.value("applyTo")) {
                None | Some("**" | "**/*") => survey.load(&path, Role::Rule, without_front_matter(&text)),
                Some(_) => survey.leave(&path, "its `applyTo` is narrower than `**`, so only its path is listed"),
            }
        }
    }
}
