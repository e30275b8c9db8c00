//! The Markdown files that some commands name, and so depend on although they are no code.

use super::is_check;
use super::places::is_markdown;
use crate::settings::Settings;

/// Files, folders and patterns. Only their last part counts, since a command may run in any folder.
pub struct Inputs(Vec<String>);

impl Inputs {
    pub fn of<'a>(commands: impl Iterator<Item = &'a str>, settings: &Settings) -> Self {
        let mut names = Vec::new();
        for command in commands {
            // `grep -r shop docs` reads the Markdown in a folder; `pytest tests` does not.
            let reads_folders = !is_check(command, settings);
            let words = command.split(|letter: char| letter.is_whitespace() || "'\"`;&|<>()=,".contains(letter));
            let last_parts = words.filter_map(|word| word.rsplit('/').find(|part| !matches!(*part, "" | "*" | "**")));
            names.extend(last_parts.filter(|name| reads_folders || is_markdown(name)).map(String::from));
        }
        Self(names)
    }

    /// `path` is relative to the project.
    pub fn include(&self, path: &str) -> bool {
        let is_wide = |name: &str| name == "." || name.contains('*') && is_markdown(name);
        self.0.iter().any(|name| is_wide(name) || path.split('/').any(|part| part == name))
    }
}
