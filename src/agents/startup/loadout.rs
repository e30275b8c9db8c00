//! What a survey finds.

use std::path::PathBuf;

use serde::Serialize;

/// What a client's default model starts with, as far as that is known.
#[derive(Debug, Clone, Copy, Default)]
pub struct Model {
    pub window: Option<u64>,
    /// About how many tokens the client's own prompt and tools take.
    pub built_in_tokens: Option<u64>,
    /// About how many tokens it counts for one of o200k's, where that is far from one.
    pub token_ratio: Option<f64>,
}

/// What a client that starts in the current folder loads, cuts and leaves. Nothing here is redacted.
#[derive(Debug, Default)]
pub struct Loadout {
    pub model: Model,
    pub loaded: Vec<Loaded>,
    pub cuts: Vec<Cut>,
    /// Allowances that cut nothing yet, and are at least three quarters spent.
    pub nearly_spent: Vec<Allowance>,
    pub unloaded: Vec<Unloaded>,
    /// What is loaded here, and would not be on a file system that heeds case.
    pub loaded_by_case: Vec<Unloaded>,
}

#[derive(Debug)]
pub struct Loaded {
    pub path: PathBuf,
    pub role: Role,
    /// As the model gets it, without the client's framing.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Instructions,
    Import,
    Rule,
    MemoryIndex,
    /// A skill's or a command's entry in the listing, not its body.
    Skill,
    Subagent,
}

/// A limit of the client's, and how much is asked of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Allowance {
    /// What it limits: "the memory index".
    pub of: &'static str,
    pub limit: usize,
    pub used: usize,
    /// In the plural.
    pub unit: &'static str,
}

#[derive(Debug)]
pub struct Cut {
    pub path: PathBuf,
    pub allowance: Allowance,
    /// The first line of the file that does not reach the model whole, counted from 1.
    pub line: usize,
    pub line_text: String,
}

/// A file or folder that looks as if it were loaded.
#[derive(Debug)]
pub struct Unloaded {
    pub path: PathBuf,
    pub reason: String,
}
