//! What OpenCode loads before the first prompt.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::config_folder;
use crate::agents::startup::{Model, Role, Startup, Survey, files_below, skills, text};
use crate::settings::Environment;

/// Only the first of these names that is found anywhere in the project's folders is loaded.
const NAMES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"];

pub static STARTUP: Startup = Startup { folder: config_folder, survey };

fn survey(survey: &mut Survey<'_>) -> Model {
    let (env, config, chain) = (survey.env, config_folder(survey.env), survey.chain());
    let is_on = |name: &str| matches!(env.var(&format!("OPENCODE_DISABLE_{name}")), Some("1" | "true"));
    // Version 2 knows one name, and looks for it up to the home folder.
    let is_two = super::READER.has_run_version_two(env);
    let names = if is_two { &NAMES[..1] } else { &NAMES };
    let mut upward = survey.ancestors();
    upward.retain(|folder| {
        if is_two && survey.cwd.starts_with(&env.home) { folder.starts_with(&env.home) } else { chain.contains(folder) }
    });
    let reads_claudes = !is_two && !is_on("CLAUDE_CODE") && !is_on("CLAUDE_CODE_PROMPT");

    let claudes = env.home.join(".claude/CLAUDE.md");
    let personal = survey.first_of([config.join("AGENTS.md")].into_iter().chain(reads_claudes.then_some(claudes)));
    let mut files: Vec<_> = personal.into_iter().collect();
    for name in names.iter().filter(|&&name| reads_claudes || name != "CLAUDE.md") {
        upward.iter().for_each(|folder| survey.seek(&folder.join(name)));
    }
    let named =
        |name: &'static str| upward.iter().rev().map(move |folder| folder.join(name)).filter(|path| path.is_file());
    let mut present =
        names.iter().copied().filter(|&name| named(name).count() > 0 && (reads_claudes || name != "CLAUDE.md"));
    if let Some(first) = present.next() {
        files.extend(named(first));
        present
            .flat_map(named)
            .for_each(|path| survey.leave(&path, &format!("the project has {first}, which hides it")));
    }
    for folder in std::iter::once(&config).chain(&chain) {
        for name in ["opencode.json", "opencode.jsonc"] {
            let patterns = text::settings::<Settings>(survey, &folder.join(name)).unwrap_or_default().instructions;
            files.extend(patterns.iter().flat_map(|pattern| matching(env, &chain, pattern)));
        }
    }
    for path in files {
        if let Some(text) = survey.load_whole(&path, Role::Instructions) {
            text::leave_imports(survey, &path, &text);
        }
    }
    survey.leave_above_root(&NAMES[..2]);
    survey.leave_below(&NAMES[..1], "it is loaded later, when a file in its folder is read");

    let shares = !is_on("EXTERNAL_SKILLS");
    let shares_claudes = shares && !is_on("CLAUDE_CODE") && !is_on("CLAUDE_CODE_SKILLS");
    let vendors = [(".opencode", true), (".agents", shares), (".claude", shares_claudes)];
    let in_folder = |folder: &PathBuf| vendors.map(|(vendor, used)| used.then(|| folder.join(vendor).join("skills")));
    let roots = chain.iter().rev().chain([&env.home]).flat_map(in_folder).flatten();
    let found = skills::find(survey, roots.chain([config.join("skills")]));
    let listed = skills::offered(survey, found);
    skills::list(survey, &listed, None);
    Model::default()
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    instructions: Vec<String>,
}

/// The files that an entry of `instructions` names: a path or a glob, tried from each folder of the chain.
fn matching(env: &Environment, chain: &[PathBuf], pattern: &str) -> Vec<PathBuf> {
    let from = |folder: &PathBuf| {
        let path = pattern.strip_prefix("~/").map_or_else(|| folder.join(pattern), |rest| env.home.join(rest));
        let is_plain = |path: &&Path| !path.to_string_lossy().contains(['*', '?', '{']);
        let base = path.ancestors().find(is_plain)?;
        if base == path {
            return Some(vec![path]);
        }
        let glob = format!("/{}", crate::platform::System::THIS.with_slashes(path.strip_prefix(base).ok()?));
        let globs = ignore::overrides::OverrideBuilder::new(base).add(&glob).ok()?.build().ok()?;
        Some(files_below(base).into_iter().filter(|file| globs.matched(file, false).is_whitelist()).collect())
    };
    chain.iter().filter_map(from).flatten().collect()
}
