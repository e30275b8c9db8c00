//! Where a client keeps what `handoff install` adds, and in which shape. This only describes;
//! `install/` does the editing and knows no client.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

/// How many seconds a hook may take. It needs milliseconds, but the clients' defaults for the end
/// of a session are too short to draft from a long transcript on a busy machine.
pub(super) const HOOK_SECONDS: u32 = 30;

/// Our plugin and its marketplace, as Claude Code and Codex name the two.
pub(super) const PLUGIN_ID: &str = "handoff@handoff";

/// Whose settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level<'a> {
    User,
    /// Those of the project with this root.
    Project(&'a Path),
}

#[derive(Debug, Default)]
pub struct Setup {
    /// The client's own folder in the home, which shows that the client is in use.
    pub client_folder: PathBuf,
    /// The folder of skills, which other clients may read too.
    pub skills: PathBuf,
    pub entries: Vec<Entry>,
    pub plugins: Vec<Plugin>,
    /// Whether the client has our own plugin on, which brings the skills, the hooks and the MCP server.
    pub has_our_plugin: bool,
    /// What only the person can do after installing.
    pub by_hand: Vec<&'static str>,
    /// What now keeps the client from running hooks that are installed.
    pub obstacles: Vec<Obstacle>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    Skill,
    Hooks,
    StatusLine,
    Mcp,
}

/// An object in a settings file that has the client run `handoff`.
#[derive(Debug, Clone)]
pub struct Entry {
    pub feature: Feature,
    pub file: SettingsFile,
    /// The keys that lead to its slot. A hook's last key is its event.
    pub keys: Vec<&'static str>,
    pub slot: Slot,
    pub command: CommandForm,
    /// Its fields apart from the command.
    pub fields: Value,
    /// One more, for a client whose own shell on Windows cannot take a line with quotes.
    pub field_for_quotes: Option<(&'static str, &'static str)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SettingsFile {
    pub path: PathBuf,
    pub syntax: Syntax,
    /// The file's text with no settings in it.
    pub blank: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// With comments and trailing commas.
    Json,
    Toml,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// The entry is the value there, so it has room for only one.
    Single,
    /// It is one of the list there.
    List,
    /// The list there holds groups, and each group has its entries under this key.
    Grouped(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommandForm {
    /// One line for a shell, under each of these keys. The client runs the first on this system.
    ShellLine(&'static [&'static str]),
    /// `command` is the program and `args` a list.
    ProgramAndArgs,
    /// `command` is a list that starts with the program.
    Words,
}

/// A script that stands in for hooks.
#[derive(Debug, Clone)]
pub struct Plugin {
    pub path: PathBuf,
    /// Its first `"handoff"` is the program to run.
    pub source: String,
}

#[derive(Debug, Clone)]
pub struct Obstacle {
    pub problem: String,
    pub fix: String,
}

impl Level<'_> {
    /// `user` itself, or else `in_project` under the project's root.
    pub(super) fn choose(self, user: PathBuf, in_project: &str) -> PathBuf {
        let path = match self {
            Self::User => user,
            Self::Project(root) => root.join(in_project),
        };
        // With this system's separators.
        path.components().collect()
    }

    /// The folder of skills that most clients share.
    pub(super) fn shared_skills(self, home: &Path) -> PathBuf {
        self.choose(home.join(".agents/skills"), ".agents/skills")
    }
}

impl SettingsFile {
    pub(super) fn json(path: PathBuf) -> Self {
        Self { path, syntax: Syntax::Json, blank: "{}\n" }
    }

    /// A file of hooks in the layout of Copilot CLI and Cursor, which want a version in it.
    pub(super) fn versioned_json(path: PathBuf) -> Self {
        Self { blank: "{\n  \"version\": 1\n}\n", ..Self::json(path) }
    }

    /// A hook in such a file, with its shell line under `keys`.
    pub(super) fn listed_hook(&self, event: &'static str, keys: &'static [&'static str], fields: Value) -> Entry {
        Entry { slot: Slot::List, command: CommandForm::ShellLine(keys), fields, ..self.grouped_hook(event, 0) }
    }

    /// A hook in the layout that Claude Code introduced. The unit of `timeout` is the client's.
    pub(super) fn grouped_hook(&self, event: &'static str, timeout: u32) -> Entry {
        let fields = json!({ "type": "command", "timeout": timeout });
        Entry { slot: Slot::Grouped("hooks"), ..self.entry(Feature::Hooks, vec!["hooks", event], fields) }
    }

    pub(super) fn status_line(&self) -> Entry {
        self.entry(Feature::StatusLine, vec!["statusLine"], json!({ "type": "command" }))
    }

    pub(super) fn mcp_server(&self, servers: &'static str, fields: Value) -> Entry {
        Entry { command: CommandForm::ProgramAndArgs, ..self.entry(Feature::Mcp, vec![servers, "handoff"], fields) }
    }

    /// A shell line that is alone in its slot.
    fn entry(&self, feature: Feature, keys: Vec<&'static str>, fields: Value) -> Entry {
        let command = CommandForm::ShellLine(&["command"]);
        Entry { feature, file: self.clone(), keys, slot: Slot::Single, command, fields, field_for_quotes: None }
    }

    /// The settings now in the file; null if there are none that can be read.
    pub(super) fn current(&self) -> Value {
        let text = crate::files::read_text(&self.path, crate::files::Limit::SETTINGS).unwrap_or_default();
        self.syntax.parse(&text).unwrap_or_default()
    }

    /// An obstacle if the setting at the JSON `pointer` has the `value` that turns hooks off.
    pub(super) fn hooks_off(&self, pointer: &str, value: bool) -> Option<Obstacle> {
        let name = pointer[1..].replace('/', ".");
        (self.current().pointer(pointer) == Some(&value.into())).then(|| Obstacle {
            problem: format!("`{name}` is {value}, so no hook runs"),
            fix: format!("remove it from {}", self.path.display()),
        })
    }
}

impl Syntax {
    /// The most that any client accepts beyond strict JSON.
    pub const JSON_OPTIONS: jsonc_parser::ParseOptions = jsonc_parser::ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };

    /// The settings in `text`, or why and where it does not parse. The reason quotes none of
    /// `text`, which may hold keys.
    pub fn parse(self, text: &str) -> Result<Value, String> {
        match self {
            Self::Json => {
                jsonc_parser::parse_to_serde_value(text, &Self::JSON_OPTIONS).map_err(|error| error.to_string())
            }
            Self::Toml => toml::from_str(text).map_err(|error| {
                let before = &text[..text.floor_char_boundary(error.span().map_or(0, |span| span.start))];
                format!("{} on line {}", error.message().trim_end(), before.matches('\n').count() + 1)
            }),
        }
    }
}
