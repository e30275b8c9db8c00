//! What an agent loads before the first prompt, in tokens, with what it cuts and what it leaves.

use std::fmt::Write;
use std::path::Path;

use serde::Serialize;

use crate::agents::{self, Agent, Allowance, Role, Startup};
use crate::error::Result;
use crate::files::paths;
use crate::markdown::file as markdown_file;
use crate::redact::Redactor;
use crate::settings::Context;
use crate::sorting;
use crate::text::prose::{self, grouped};
use crate::text::tokens;

/// How many rows of one list the text shows.
const ROWS: usize = 12;
const LOST_LINE_CHARACTERS: usize = 100;

#[derive(Serialize)]
pub struct Budgets {
    pub tokenizer: &'static str,
    pub smart_zone: u64,
    pub agents: Vec<Budget>,
}

#[derive(Serialize)]
pub struct Budget {
    pub agent: &'static str,
    #[serde(skip)]
    title: &'static str,
    /// All that is loaded from files.
    pub tokens: u64,
    /// The same as the agent's model would count it, where that differs much. The shares use it.
    pub estimated_tokens: Option<u64>,
    /// About what the client's own prompt and tools take besides.
    pub built_in_tokens: Option<u64>,
    pub window: Option<u64>,
    pub percent_of_window: Option<f64>,
    pub percent_of_smart_zone: f64,
    pub loaded: Vec<Loaded>,
    pub cuts: Vec<Cut>,
    pub warnings: Vec<Allowance>,
    pub not_loaded: Vec<NotLoaded>,
    /// Loaded only because this file system ignores case.
    pub not_loaded_elsewhere: Vec<NotLoaded>,
}

#[derive(Serialize)]
pub struct Loaded {
    pub path: String,
    pub role: Role,
    pub tokens: u64,
}

#[derive(Serialize)]
pub struct Cut {
    pub path: String,
    pub line: usize,
    pub first_line_lost: String,
    #[serde(flatten)]
    pub allowance: Allowance,
}

#[derive(Serialize)]
pub struct NotLoaded {
    pub path: String,
    pub reason: String,
}

/// The budgets of the agents called `names`; with none, of those in use on this machine, or else of all.
pub fn budgets(context: &Context, names: &[String]) -> Result<Budgets> {
    let mut chosen = names.iter().map(|name| agents::named(name)).collect::<Result<Vec<_>>>()?;
    let known = || agents::ALL.iter().filter(|agent| agent.startup.is_some());
    if chosen.is_empty() {
        chosen.extend(known().filter(|agent| agent.startup.is_some_and(|rules| (rules.folder)(&context.env).is_dir())));
    }
    if chosen.is_empty() {
        chosen.extend(known());
    }
    let redactor = Redactor::new(&context.settings)?;
    let agents = chosen
        .iter()
        .map(|agent| Ok(Budget::of(agent, agent.require_startup()?, context, &redactor)))
        .collect::<Result<_>>()?;
    Ok(Budgets { tokenizer: tokens::TOKENIZER, smart_zone: context.settings.smart_zone, agents })
}

impl Budgets {
    pub fn has_cuts(&self) -> bool {
        self.agents.iter().any(|budget| !budget.cuts.is_empty())
    }

    /// With `all`, no list is shortened and each skill has its own row.
    pub fn text(&self, all: bool) -> String {
        self.agents.iter().map(|budget| budget.text(self.smart_zone, all)).collect::<Vec<_>>().join("\n")
    }
}

impl Budget {
    fn of(agent: &Agent, rules: &Startup, context: &Context, redactor: &Redactor) -> Self {
        let loadout = rules.loadout(agent.title, context);
        let name = |path: &Path| name(context, path);
        let count = |file: &agents::Loaded| Loaded {
            path: name(&file.path),
            role: file.role,
            tokens: tokens::count(&file.text) as u64,
        };
        let cut = |cut: &agents::Cut| Cut {
            path: name(&cut.path),
            line: cut.line,
            first_line_lost: prose::shorten(&prose::one_line(&redactor.clean(&cut.line_text)), LOST_LINE_CHARACTERS),
            allowance: cut.allowance,
        };
        let not_loaded = |file: &agents::Unloaded| NotLoaded {
            path: redactor.clean(&name(&file.path)),
            reason: prose::one_line(&redactor.clean(&file.reason)),
        };
        let loaded: Vec<_> = loadout.loaded.iter().map(count).collect();
        let tokens = loaded.iter().map(|file| file.tokens).sum();
        let estimated_tokens = loadout.model.token_ratio.map(|ratio| (tokens as f64 * ratio).round() as u64);
        let percent_of =
            |whole: u64| (estimated_tokens.unwrap_or(tokens) as f64 / whole.max(1) as f64 * 1e3).round() / 10.0;
        Self {
            agent: agent.name,
            title: agent.title,
            tokens,
            estimated_tokens,
            built_in_tokens: loadout.model.built_in_tokens,
            window: loadout.model.window,
            percent_of_window: loadout.model.window.map(percent_of),
            percent_of_smart_zone: percent_of(context.settings.smart_zone),
            loaded,
            cuts: loadout.cuts.iter().map(cut).collect(),
            warnings: loadout.nearly_spent,
            not_loaded: loadout.unloaded.iter().map(not_loaded).collect(),
            not_loaded_elsewhere: loadout.loaded_by_case.iter().map(not_loaded).collect(),
        }
    }

    fn text(&self, smart_zone: u64, all: bool) -> String {
        let cut = |cut: &Cut| {
            let Allowance { of, limit, used, unit } = cut.allowance;
            let (limit, used) = (grouped(limit as u64), grouped(used as u64));
            format!(
                "{}:{}  past the {limit} {unit} for {of} ({used})\n    > {}",
                cut.path, cut.line, cut.first_line_lost
            )
        };
        let warning = |&Allowance { of, limit, used, unit }: &Allowance| {
            format!("{of}: {} of {} {unit} ({}%)", grouped(used as u64), grouped(limit as u64), used * 100 / limit)
        };
        let with_reason = |file: &NotLoaded| format!("{}: {}", file.path, file.reason);
        let lists: [(&str, Vec<String>); 5] = [
            ("Loaded", self.rows(all)),
            ("Cut, from this line on", self.cuts.iter().map(cut).collect()),
            ("Near a limit", self.warnings.iter().map(warning).collect()),
            ("Not loaded", self.not_loaded.iter().map(with_reason).collect()),
            ("Not loaded on other systems", self.not_loaded_elsewhere.iter().map(with_reason).collect()),
        ];
        let mut text = self.summary(smart_zone);
        for (heading, rows) in lists.iter().filter(|(_, rows)| !rows.is_empty()) {
            let shown = if all || rows.len() == ROWS + 1 { rows.len() } else { rows.len().min(ROWS) };
            let _ = writeln!(text, "\n{heading}:\n  {}", rows[..shown].join("\n  "));
            if shown < rows.len() {
                let _ = writeln!(text, "  and {} more, which --all shows", grouped((rows.len() - shown) as u64));
            }
        }
        text
    }

    fn summary(&self, smart_zone: u64) -> String {
        if self.loaded.is_empty() {
            return format!("# {}: loads no files here\n", self.title);
        }
        let mut text = format!("# {}: {} tokens ({})", self.title, grouped(self.tokens), tokens::TOKENIZER);
        if let Some(estimate) = self.estimated_tokens {
            let _ = write!(text, ", an estimated {} for its models", grouped(estimate));
        }
        let _ = write!(text, "\n{:.1}% of the smart zone ({})", self.percent_of_smart_zone, grouped(smart_zone));
        if let Some((percent, window)) = self.percent_of_window.zip(self.window) {
            let _ = write!(text, ", {percent:.1}% of the window ({})", grouped(window));
        }
        if let Some(tokens) = self.built_in_tokens {
            let _ = write!(text, ". Its own prompt and tools add about {}", grouped(tokens));
        }
        text + ".\n"
    }

    /// The costliest first. Several skills or subagents share a row.
    fn rows(&self, all: bool) -> Vec<String> {
        let of_role = |role| self.loaded.iter().filter(move |file| file.role == role);
        let is_folded = |role| !all && matches!(role, Role::Skill | Role::Subagent) && of_role(role).count() > 1;
        let single = self.loaded.iter().filter(|file| !is_folded(file.role));
        let mut rows: Vec<_> = single.map(|file| (file.tokens, label(file.role), file.path.clone())).collect();
        for role in [Role::Skill, Role::Subagent].into_iter().filter(|&role| is_folded(role)) {
            let what = prose::count(of_role(role).count(), label(role));
            rows.push((of_role(role).map(|file| file.tokens).sum(), "listing", what));
        }
        sorting::by_key(&mut rows, |(tokens, ..)| std::cmp::Reverse(*tokens));
        let width = rows.first().map_or(0, |(tokens, ..)| grouped(*tokens).len());
        rows.into_iter()
            .map(|(tokens, role, what)| format!("{:>width$}  {role:<12}  {what}", grouped(tokens)))
            .collect()
    }
}

fn label(role: Role) -> &'static str {
    match role {
        Role::Instructions => "instructions",
        Role::Import => "import",
        Role::Rule => "rule",
        Role::MemoryIndex => "memory index",
        Role::Skill => "skill",
        Role::Subagent => "subagent",
    }
}

fn name(context: &Context, path: &Path) -> String {
    let name = markdown_file::name(context, &paths::normal(path));
    Path::new(&name)
        .strip_prefix(&context.env.home)
        .map_or(name.clone(), |inside| format!("~/{}", context.env.system.with_slashes(inside)))
}
