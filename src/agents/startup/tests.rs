use std::fs;
use std::path::Path;

use super::*;
use crate::agents::named;
use crate::files::paths;
use crate::platform::System;

/// A home with a checkout in `work/shop`. Paths are given from the checkout, or with `~/`.
struct Home {
    _scratch: tempfile::TempDir,
    path: PathBuf,
}

impl Home {
    fn with(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = Self { path: paths::real(scratch.path()), _scratch: scratch };
        home.write(".git/HEAD", "ref: refs/heads/main\n");
        files.iter().for_each(|(name, text)| home.write(name, text));
        home
    }

    fn resolve(&self, name: &str) -> PathBuf {
        name.strip_prefix("~/").map_or_else(|| self.path.join("work/shop").join(name), |name| self.path.join(name))
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.resolve(name).parent().unwrap()).unwrap();
        fs::write(self.resolve(name), text).unwrap();
    }

    fn loadout(&self, agent: &str, folder: &str) -> Loadout {
        named(agent)
            .unwrap()
            .startup
            .unwrap()
            .loadout(agent, &Context::load(Environment::bare(&self.path, &self.resolve(folder))).unwrap())
    }

    fn unloaded(&self, loadout: &Loadout) -> Vec<String> {
        let name =
            |path: &Path| path.strip_prefix(self.resolve("")).or(path.strip_prefix(&self.path)).unwrap().to_owned();
        let mut names: Vec<_> =
            loadout.unloaded.iter().map(|file| System::THIS.with_slashes(&name(&file.path))).collect();
        names.sort();
        names
    }
}

fn texts(loadout: &Loadout) -> Vec<&str> {
    loadout.loaded.iter().map(|loaded| loaded.text.as_str()).collect()
}

fn skill(description: &str) -> String {
    format!("---\ndescription: {description}\n---\nThe body\n")
}

#[test]
fn each_client_takes_its_own_files_from_one_tree() {
    let home = Home::with(&[
        ("~/work/AGENTS.md", "above"),
        ("AGENTS.md", "agents"),
        ("CLAUDE.md", "claude"),
        ("GEMINI.md", "gemini"),
        ("api/AGENTS.override.md", "override"),
        ("api/AGENTS.md", "api"),
        ("api/deep/AGENTS.md", "deep"),
    ]);
    let expected: [(&str, &[&str]); 6] = [
        ("claude", &["claude"]),
        ("codex", &["agents", "override"]),
        ("copilot", &["agents", "claude", "gemini", "api"]),
        ("gemini", &["gemini"]),
        ("opencode", &["api", "agents"]),
        ("pi", &["above", "agents", "override"]),
    ];
    for (agent, loaded) in expected {
        assert_eq!(texts(&home.loadout(agent, "api")), loaded, "{agent}");
    }
    let left = ["CLAUDE.md", "GEMINI.md", "api/AGENTS.md", "api/deep/AGENTS.md", "work/AGENTS.md"];
    assert_eq!(home.unloaded(&home.loadout("codex", "api")), left);
}

#[test]
fn claude_follows_imports_four_hops_outside_code_and_comments() {
    let root = "---\nkey: value\n---\nSee @a.md. Ask @alice, not `@span.md` (@span.md)\n\n<!-- a\n@span.md -->\n\n@gone.md @my\\ file.md @~/out.md\n";
    let chain = [("a.md", "@b.md"), ("b.md", "@c.md @a.md"), ("c.md", "@d.md"), ("d.md", "@e.md"), ("e.md", "fifth")];
    let others = [("CLAUDE.md", root), ("span.md", "span"), ("my file.md", "spaced"), ("~/out.md", "outside")];
    let home = Home::with(&[&chain[..], &others].concat());
    let loadout = home.loadout("claude", "");
    let first = "See @a.md. Ask @alice, not `@span.md` (@span.md)\n\n@gone.md @my\\ file.md @~/out.md";
    assert_eq!(texts(&loadout), [first, "@b.md", "@c.md @a.md", "@d.md", "@e.md", "spaced"]);
    assert_eq!(home.unloaded(&loadout), ["e.md", "gone.md", "out.md"]);
}

#[test]
fn claude_falls_back_on_agents_md_and_defers_scoped_rules() {
    let home = Home::with(&[
        ("~/.claude/CLAUDE.md", "user"),
        ("AGENTS.md", "agents"),
        (".claude/rules/all.md", "---\nglobs: '*'\n---\nrule"),
        (".claude/rules/some.md", "---\npaths:\n  - src/**\n---\nscoped"),
        (".claude/skills/ship/SKILL.md", &skill("Use when: shipping")),
        (".claude/skills/mine/SKILL.md", "---\ndescription: x\ndisable-model-invocation: true\n---\n"),
        (".claude/agents/critic.md", &skill(">\n  Finds\n  faults")),
        (".agents/skills/other/SKILL.md", &skill("Another client's")),
    ]);
    let loadout = home.loadout("claude", "");
    assert_eq!(texts(&loadout), ["user", "agents", "rule", "ship: Use when: shipping", "critic: Finds faults"]);
    assert_eq!(home.unloaded(&loadout), [".agents/skills", ".claude/rules/some.md", ".claude/skills/mine/SKILL.md"]);
    home.write("CLAUDE.local.md", "local");
    assert!(home.unloaded(&home.loadout("claude", "")).contains(&"AGENTS.md".into()));
    home.write("CLAUDE.local.md", "@AGENTS.md");
    assert!(!home.unloaded(&home.loadout("claude", "")).contains(&"AGENTS.md".into()));
}

#[test]
fn the_memory_index_is_cut_by_lines_or_by_utf16_units() {
    let home = Home::with(&[]);
    let encoded =
        home.path.join("work/shop").to_string_lossy().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    let memory = |count: usize, filler: &str| {
        let lines: String = (1..=count).map(|number| format!("{number:03}{filler}\r\n")).collect();
        home.write(&format!("~/.claude/projects/{encoded}/memory/MEMORY.md"), &format!("<!-- hidden -->\r\n{lines}"));
        home.loadout("claude", "")
    };
    let counts = |loadout: Loadout| (loadout.nearly_spent.len(), loadout.cuts.len());
    assert_eq!([149, 150, 200].map(|lines| counts(memory(lines, ""))), [(0, 0), (1, 0), (1, 0)]);
    let cut = memory(201, "").cuts.remove(0);
    assert_eq!((cut.line, cut.line_text.as_str(), cut.allowance.limit), (202, "201", 200));
    // 250 units a line, with its ending, in far more bytes.
    let cut = memory(120, &"🦘".repeat(123)).cuts.remove(0);
    assert_eq!((&cut.line_text[..3], cut.allowance.limit), ("101", 25_000));
}

#[test]
fn codex_spends_its_bytes_from_the_root_down() {
    let home = Home::with(&[
        ("~/.codex/config.toml", "project_doc_max_bytes = 8\nproject_doc_fallback_filenames = ['TEAM.md']"),
        ("~/.codex/AGENTS.md", "the global file is exempt"),
        ("AGENTS.md", "one\ntwoé\nthree\n"),
        ("api/TEAM.md", "\nteam"),
    ]);
    let loadout = home.loadout("codex", "api");
    assert_eq!(texts(&loadout), ["the global file is exempt", "one\ntwo"]);
    let cuts: Vec<_> = loadout.cuts.iter().map(|cut| (cut.line, cut.line_text.as_str())).collect();
    assert_eq!(cuts, [(2, "twoé"), (2, "team")]);
    let project = home.path.join("work/shop");
    home.write("~/.codex/config.toml", &format!("[projects.'{}']\ntrust_level = 'untrusted'", project.display()));
    assert_eq!(texts(&home.loadout("codex", "api")), ["the global file is exempt"]);
}

#[test]
fn settings_add_files_and_broken_ones_are_named() {
    let home = Home::with(&[
        ("opencode.json", r#"{"instructions": ["docs/*.md"], /* a comment */}"#),
        ("docs/style.md", "style"),
        ("docs/old/style.md", "old"),
        ("AGENTS.md", "agents"),
        (".gemini/settings.json", "{"),
        ("~/.gemini/settings.json", r#"{"context": {"fileName": "AGENTS.md"}}"#),
    ]);
    assert_eq!(texts(&home.loadout("opencode", "")), ["agents", "style"]);
    let gemini = home.loadout("gemini", "");
    assert_eq!((texts(&gemini), home.unloaded(&gemini)), (vec!["agents"], vec![".gemini/settings.json".into()]));
}

#[test]
fn a_full_listing_keeps_only_names() {
    let home = Home::with(&[]);
    (0..30)
        .for_each(|number| home.write(&format!(".claude/skills/s{number:02}/SKILL.md"), &skill(&"word ".repeat(200))));
    let loadout = home.loadout("claude", "");
    assert_eq!((loadout.loaded.len(), loadout.cuts.len(), texts(&loadout)[29]), (30, 7, "s29"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_misfiled_skill_is_named_with_its_fault() {
    let text = skill("Deploys");
    let home = Home::with(&[(".claude/skills/x.md", &text), (".claude/skills/y/skill.md", &text)]);
    let loadout = home.loadout("claude", "");
    assert_eq!(home.unloaded(&loadout), [".claude/skills/x.md", ".claude/skills/y/skill.md"]);
    let reasons: Vec<_> = loadout.unloaded.iter().map(|file| file.reason.as_str()).collect();
    assert!(reasons[0].ends_with("x/SKILL.md") && reasons[1].ends_with("in capitals"), "{reasons:?}");
}
