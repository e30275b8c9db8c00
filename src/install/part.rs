//! One feature in one file: what its text says now, and the text with the feature or without it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::entry::{self, Found, Presence};
use super::receipt::{Emptiness, Receipt};
use super::stamp::{self, Author, Comment};
use super::{program, skills};
use crate::agents::Agent;
use crate::agents::setup::{Entry, Feature, SettingsFile, Setup, Syntax};
use crate::error::{Error, Result};
use crate::files::paths;
use crate::files::text_file::{TextFile, newline_of};
use crate::platform::System;

pub struct Part {
    pub feature: Feature,
    pub path: PathBuf,
    /// What its command passes to `handoff`.
    pub args: Vec<&'static str>,
    /// Whether the client's plugin brings it already.
    pub is_in_plugin: bool,
    program: String,
    content: Content,
    /// As in [`Receipt::hand_made`].
    hand_made: BTreeSet<String>,
}

enum Content {
    WholeFile(String, Comment),
    Entries(SettingsFile, Vec<Entry>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Missing,
    Current,
    /// Ours, but incomplete, from another version, or naming another copy of the program.
    Outdated,
    /// A file of ours that the person has changed.
    Edited,
    /// The person has their own there.
    Theirs,
}

/// The parts of `setup`, set to run `program`.
pub fn all(agent: &Agent, setup: &Setup, program: &str, receipt: &Receipt) -> Vec<Part> {
    let program = &System::THIS.with_slashes(Path::new(program));
    let part = |feature, path: PathBuf, content| {
        let args = match feature {
            Feature::Skill => vec![],
            Feature::Hooks => vec!["hook", agent.name],
            Feature::StatusLine => vec!["status", "--statusline"],
            Feature::Mcp => vec!["mcp"],
        };
        let hand_made = receipt.hand_made.get(&paths::real(&path)).cloned().unwrap_or_default();
        let is_in_plugin = setup.has_our_plugin && feature != Feature::StatusLine;
        Part { feature, path, args, is_in_plugin, program: program.into(), content, hand_made }
    };
    let whole = |text: &str, comment| Content::WholeFile(stamp::stamped(text, comment), comment);
    let skills = skills::all().map(|(name, text)| {
        part(Feature::Skill, setup.skills.join(name).join("SKILL.md"), whole(&text, stamp::MARKDOWN))
    });
    let plugins = setup.plugins.iter().map(|plugin| {
        let source = plugin.source.replacen(&quoted(program::NAME), &quoted(program), 1);
        part(Feature::Hooks, plugin.path.clone(), whole(&source, stamp::SCRIPT))
    });
    let entries = setup.entries.chunk_by(|a, b| a.feature == b.feature && a.file == b.file).map(|entries| {
        let Entry { feature, file, .. } = &entries[0];
        part(*feature, file.path.clone(), Content::Entries(file.clone(), entries.to_vec()))
    });
    skills.into_iter().chain(plugins).chain(entries).collect()
}

impl Part {
    /// `text` is the file's, or `None` if there is no file.
    pub fn state(&self, text: Option<&str>) -> Result<State> {
        let Some(text) = text else {
            return Ok(State::Missing);
        };
        Ok(match &self.content {
            Content::WholeFile(ours, comment) => match stamp::author(text, *comment) {
                Author::Us if text.replace("\r\n", "\n") == *ours => State::Current,
                Author::Us => State::Outdated,
                Author::UsThenEdited => State::Edited,
                Author::Other => State::Theirs,
            },
            Content::Entries(file, entries) => {
                let settings = parse(file, text)?;
                let state = |entry| match entry::find(entry, &self.args, &settings) {
                    Presence::Absent => State::Missing,
                    Presence::Taken => State::Theirs,
                    Presence::Ours(found) if self.is_current(entry, &found) => State::Current,
                    Presence::Ours(_) => State::Outdated,
                };
                let states = entries.iter().map(state);
                states.reduce(|a, b| if a == b { a } else { State::Outdated }).unwrap_or(State::Missing)
            }
        })
    }

    /// Whether its file now holds it, in any version.
    pub fn is_present(&self) -> bool {
        let state = TextFile::of_settings(&self.path).and_then(|file| self.state(file.text.as_deref()));
        matches!(state, Ok(State::Current | State::Outdated | State::Edited))
    }

    /// The person's own way to name the program stays for as long as it leads somewhere.
    fn is_current(&self, entry: &Entry, found: &Found) -> bool {
        let program = &found.program;
        let is_gone = Path::new(program).is_absolute() && !Path::new(program).exists();
        found.runs_here && *program == self.program || self.hand_made.contains(&key(entry)) && !is_gone
    }

    /// The keys of its entries that `text` holds.
    pub fn keys_in(&self, text: &str) -> Vec<String> {
        let Content::Entries(file, entries) = &self.content else { return Vec::new() };
        let settings = parse(file, text).unwrap_or_default();
        entries
            .iter()
            .filter(|entry| matches!(entry::find(entry, &self.args, &settings), Presence::Ours(_)))
            .map(key)
            .collect()
    }

    /// Each program that the installed part runs, with the last key of an entry that names it:
    /// for a hook, its event.
    pub fn programs(&self, text: &str) -> Vec<(String, &'static str)> {
        let mut programs: Vec<_> = match &self.content {
            Content::WholeFile(..) if self.feature == Feature::Skill => vec![],
            Content::WholeFile(..) => {
                let strings = text.match_indices('"').filter_map(|(at, _)| {
                    serde_json::Deserializer::from_str(&text[at..]).into_iter::<String>().next()?.ok()
                });
                strings.filter(|string| program::is_ours(string)).take(1).map(|program| (program, "Stop")).collect()
            }
            Content::Entries(file, entries) => {
                let settings = parse(file, text).unwrap_or_default();
                let program = |entry: &Entry| match entry::find(entry, &self.args, &settings) {
                    Presence::Ours(found) => Some((found.program, *entry.keys.last()?)),
                    _ => None,
                };
                entries.iter().filter_map(program).collect()
            }
        };
        programs.dedup_by(|a, b| a.0 == b.0);
        programs
    }

    /// The file's text with this part current.
    pub fn added_to(&self, text: Option<&str>, emptiness: &mut Emptiness) -> Result<String> {
        let (file, entries) = match &self.content {
            Content::WholeFile(ours, _) => return Ok(ours.clone()),
            Content::Entries(file, entries) => (file, entries),
        };
        let mut text = match text {
            None => {
                *emptiness = Emptiness::default();
                file.blank.to_owned()
            }
            Some(text) => {
                let bare = parse(file, text)?.is_null();
                if bare || text.trim() == file.blank.trim() {
                    emptiness.file = Some(text.into());
                }
                if bare { with_blank(text, file) } else { text.to_owned() }
            }
        };
        let words = [&[self.program.as_str()], &self.args[..]].concat();
        for entry in entries {
            let settings = parse(file, &text)?;
            let edited = match entry::find(entry, &self.args, &settings) {
                Presence::Absent => entry::add(entry, &words, &text, &settings, &mut emptiness.hollows),
                Presence::Ours(found) if !self.is_current(entry, &found) => {
                    entry::repoint(entry, &found, &words, &text)
                }
                Presence::Ours(_) | Presence::Taken => continue,
            };
            text = checked(entry, edited)?;
        }
        Ok(text)
    }

    /// The file's text without this part, or `None` if that leaves nothing that the person had.
    pub fn removed_from(&self, text: &str, emptiness: &Emptiness) -> Result<Option<String>> {
        let Content::Entries(file, entries) = &self.content else {
            return Ok(None);
        };
        let mut text = text.to_owned();
        for entry in entries.iter().rev().filter(|entry| !self.hand_made.contains(&key(entry))) {
            while let Presence::Ours(found) = entry::find(entry, &self.args, &parse(file, &text)?) {
                text = checked(entry, entry::remove(entry, &found, &text, &emptiness.hollows))?;
            }
        }
        Ok(match &emptiness.file {
            Some(original) if text == with_blank(original, file) && file.syntax == Syntax::Json => {
                Some(original.clone())
            }
            None if text.trim() == file.blank.trim() && !self.path.is_symlink() => None,
            _ => Some(text),
        })
    }
}

fn key(entry: &Entry) -> String {
    entry.keys.join(".")
}

fn parse(file: &SettingsFile, text: &str) -> Result<Value> {
    file.syntax.parse(text).map_err(|reason| {
        Error::new(format!("{} does not parse: {reason}", file.path.display())).hint("mend it, then try again")
    })
}

/// Refuses an edit that could not be made, or that would leave a file that does not parse.
fn checked(entry: &Entry, edited: Option<String>) -> Result<String> {
    edited.filter(|text| entry.file.syntax.parse(text).is_ok()).ok_or_else(|| {
        let (path, keys) = (entry.file.path.display(), key(entry));
        let outer = entry.keys.first().copied().unwrap_or_default();
        let mending = match entry.file.syntax {
            Syntax::Toml => format!("write each entry of `{outer}` under a header of its own, such as [{outer}.NAME]"),
            Syntax::Json => format!("write `{outer}` as the client's manual shows, or remove it"),
        };
        Error::new(format!("{path} has an unexpected form at `{keys}`")).hint(format!("{mending}, then try again"))
    })
}

/// `text`, which holds at most comments, followed by blank settings.
fn with_blank(text: &str, file: &SettingsFile) -> String {
    let added = format!("{}{}", if text.is_empty() || text.ends_with('\n') { "" } else { "\n" }, file.blank);
    format!("{text}{}", added.replace('\n', newline_of(text)))
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
