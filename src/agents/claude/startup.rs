//! What Claude Code loads before the first prompt.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

use super::config_folder;
use crate::agents::startup::skills::{self, Skill};
use crate::agents::startup::text::{self, Imports, joined, units, visible_lines};
use crate::agents::startup::{Allowance, Model, Role, Startup, Survey, files_below};
use crate::files::paths;
use crate::markdown::FrontMatter;

const MEMORY_LINES: usize = 200;
const MEMORY_UNITS: usize = 25_000;
const IMPORT_HOPS: usize = 4;
const SKILL_DESCRIPTION: usize = 1_536;
/// The listing has about 30,000 characters, of which the built-in skills take 6,450.
const SKILL_LISTING: usize = 23_550;

pub static STARTUP: Startup = Startup { folder: config_folder, survey };

fn survey(survey: &mut Survey<'_>) -> Model {
    let config = config_folder(survey.env);
    let project = [survey.cwd.join(".claude/settings.json"), survey.root().join(".claude/settings.local.json")];
    let layers = [config.join("settings.json")].into_iter().chain(project);
    let settings: Vec<Settings> = layers.filter_map(|path| text::settings(survey, &path)).collect();
    instructions(survey, &config, &settings);
    if survey.env.var("CLAUDE_CODE_DISABLE_AUTO_MEMORY") != Some("1")
        && settings.iter().rev().find_map(|layer| layer.auto_memory_enabled) != Some(false)
    {
        let chosen = survey.env.var("CLAUDE_CONFIG_DIR").and(survey.env.var("CLAUDE_CODE_PROJECT_DIR_NAME"));
        let root = super::find::composed(&survey.context.project.main_root);
        let name = chosen.map_or_else(|| folder_name(&root), str::to_owned);
        memory(survey, &config.join("projects").join(name).join("memory"));
    }
    listings(survey, &config);
    // The model reports a window of a million tokens, but the client compacts before 400,000.
    Model { window: Some(400_000), built_in_tokens: Some(13_000), token_ratio: Some(1.55) }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    auto_memory_enabled: Option<bool>,
    plugin_configs: HashMap<String, PluginConfig>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PluginConfig {
    options: PluginOptions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PluginOptions {
    instruction_files: Option<String>,
}

fn instructions(survey: &mut Survey<'_>, config: &Path, settings: &[Settings]) {
    let user_file = config.join("CLAUDE.md");
    let unconfined = Imports { max_hops: IMPORT_HOPS, within: None, prepare };
    load(survey, &user_file, Role::Instructions, &unconfined);
    rules(survey, &config.join("rules"), &unconfined);

    let (folders, cwd) = (survey.ancestors(), survey.cwd.clone());
    let own_files = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
    let mut candidates = folders.iter().flat_map(|folder| own_files.map(|name| folder.join(name)));
    let has_own_file = candidates.any(|path| path.is_file() && path != paths::real(config).join("CLAUDE.md"));
    let choice = |layer: &Settings| layer.plugin_configs.get("agents-md@builtin")?.options.instruction_files.clone();
    let wants_both = settings.iter().rev().find_map(choice).is_some_and(|files| files == "claude-md-and-agents-md");
    let outside = "it is imported from outside the launch folder, which needs the person's approval";
    let imports = Imports { within: Some((&cwd, outside)), ..unconfined };
    for folder in &folders {
        load(survey, &folder.join("CLAUDE.md"), Role::Instructions, &imports);
        load(survey, &folder.join(".claude/CLAUDE.md"), Role::Instructions, &imports);
        for path in [folder.join("AGENTS.md"), folder.join(".claude/AGENTS.md")] {
            match has_own_file && !wants_both {
                true => survey.leave(&path, "a CLAUDE.md switches it off; import it there with `@AGENTS.md`"),
                false => load(survey, &path, Role::Instructions, &imports),
            }
        }
        rules(survey, &folder.join(".claude/rules"), &imports);
        load(survey, &folder.join("CLAUDE.local.md"), Role::Instructions, &imports);
    }
    survey.leave_below(&["CLAUDE.md", "CLAUDE.local.md"], "it is loaded later, when a file in its folder is read");
}

fn prepare(text: &str) -> String {
    joined(&visible_lines(text))
}

fn load(survey: &mut Survey<'_>, path: &Path, role: Role, imports: &Imports<'_>) {
    let Some(text) = survey.read(path) else { return };
    let names_paths = |front: FrontMatter<'_>| front.yaml.lines().any(|line| line.starts_with("paths:"));
    if role == Role::Rule && FrontMatter::of(&text).is_some_and(names_paths) {
        return survey.leave(path, "it is loaded later, when a file that its `paths:` cover is read");
    }
    let text = prepare(&text);
    survey.load(path, role, &text);
    imports.follow(survey, path, &text);
}

fn rules(survey: &mut Survey<'_>, folder: &Path, imports: &Imports<'_>) {
    survey.seek(folder);
    for path in files_below(folder) {
        match is_markdown(&path) {
            true => load(survey, &path, Role::Rule, imports),
            false => survey.leave(&path, "a rule's name must end in .md"),
        }
    }
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

/// The whole name of a project's folder: one that is too long ends in a hash of the path.
fn folder_name(root: &Path) -> String {
    let (name, path) = (super::find::encode(root), root.to_string_lossy());
    if units(&path) <= super::find::MAX_NAME {
        return name;
    }
    let hash = path.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let shifted = std::iter::successors(Some(hash.unsigned_abs()), |rest| Some(rest / 36).filter(|&rest| rest > 0));
    let digits: Vec<_> = shifted.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    format!("{name}-{}", digits.iter().rev().collect::<String>())
}

fn memory(survey: &mut Survey<'_>, folder: &Path) {
    let path = folder.join("MEMORY.md");
    if files_below(folder).iter().any(|file| *file != path) {
        survey.leave(folder, "only MEMORY.md in it is loaded; the other files are read on demand");
    }
    let Some(text) = survey.read(&path) else { return };
    let lines = visible_lines(&text);
    let of = "the memory index";
    let by_lines = Allowance { of, limit: MEMORY_LINES, used: lines.len(), unit: "lines" };
    let by_units = Allowance { of, limit: MEMORY_UNITS, used: units(&joined(&lines)), unit: "UTF-16 units" };
    let mut spent = 0;
    let fits = |(_, line): &&(usize, &str)| {
        spent += units(line) + 1;
        spent <= MEMORY_UNITS + 1
    };
    let kept = lines.iter().take(MEMORY_LINES).take_while(fits).count();
    let loaded = match (kept, lines.first()) {
        (0, Some((_, line))) => String::from_utf16_lossy(&line.encode_utf16().take(MEMORY_UNITS).collect::<Vec<_>>()),
        _ => joined(&lines[..kept]),
    };
    survey.load(&path, Role::MemoryIndex, &loaded);
    match lines[kept..].iter().find(|(_, line)| !line.trim().is_empty()) {
        Some(&(line, _)) => survey.cut(&path, if kept == MEMORY_LINES { by_lines } else { by_units }, &text, line),
        None => [by_lines, by_units].into_iter().for_each(|allowance| survey.warn_if_nearly_spent(allowance)),
    }
}

fn listings(survey: &mut Survey<'_>, config: &Path) {
    let in_project = survey.chain().into_iter().map(|folder| folder.join(".claude"));
    let mut roots: Vec<_> = [paths::real(config)].into_iter().chain(in_project).collect();
    roots.dedup();
    let files_in = |survey: &mut Survey<'_>, kind: &str| -> Vec<Skill> {
        let files = roots.iter().flat_map(|root| files_below(&root.join(kind))).filter(|path| is_markdown(path));
        files.filter_map(|path| Skill::read(survey, &path, &path.file_stem()?.to_string_lossy())).collect()
    };
    let mut found = skills::find(survey, roots.iter().map(|root| root.join("skills")));
    found.extend(files_in(survey, "commands"));
    let mut listed = skills::automatic(survey, found);
    for skill in &mut listed {
        if skill.description.is_empty() {
            skill.description = skill.opening().into();
        }
        if let Some(occasions) = skill.when_to_use.take() {
            skill.description = format!("{} - {}", skill.description, occasions.trim());
        }
        skill.limit_description(survey, SKILL_DESCRIPTION);
    }
    let listed = skills::offered(survey, listed);
    skills::list(survey, &listed, Some(SKILL_LISTING));
    for subagent in files_in(survey, "agents") {
        match subagent.description.is_empty() {
            true => survey.leave(&subagent.path, "it has no description"),
            false => survey.load(&subagent.path, Role::Subagent, &subagent.entry()),
        }
    }
}
