//! Finds, adds and removes one of our entries in the text of a settings file.
//!
//! An entry is ours if it runs a program called `handoff` with exactly our arguments. The person
//! may have tuned its other fields, which stay.

use serde_json::{Value, json};

use super::json::{self, Hollows, Step};
use super::{program, shell_line, toml};
use crate::agents::setup::{CommandForm, Entry, Slot, Syntax};
use crate::platform::System;

pub enum Presence {
    Absent,
    Ours(Found),
    /// Its slot has room for one, and holds another's.
    Taken,
}

pub struct Found {
    pub program: String,
    /// False if only another system would run it.
    pub runs_here: bool,
    path: Vec<Step>,
    /// What goes with it: itself, or the group that holds nothing else.
    removal: Vec<Step>,
}

pub fn find(entry: &Entry, args: &[&str], settings: &Value) -> Presence {
    let at = |path: &[Step]| settings.pointer(&json::name(path));
    let items = |path: Vec<Step>| -> Vec<Vec<Step>> {
        let count = at(&path).and_then(Value::as_array).map_or(0, Vec::len);
        (0..count).map(|index| [&path[..], &[Step::Index(index)]].concat()).collect()
    };
    let slot = steps(&entry.keys);
    let candidates: Vec<_> = match entry.slot {
        Slot::Single => vec![(slot.clone(), slot.clone())],
        Slot::List => items(slot.clone()).into_iter().map(|path| (path.clone(), path)).collect(),
        Slot::Grouped(key) => (items(slot.clone()).into_iter())
            .flat_map(|group| {
                let members = items([&group[..], &[Step::Key(key)]].concat());
                let alone = members.len() == 1;
                members.into_iter().map(move |path| (path.clone(), if alone { group.clone() } else { path }))
            })
            .collect(),
    };
    for (path, removal) in candidates {
        let words = at(&path).and_then(|value| words(entry.command, value)).unwrap_or_default();
        if let Some((program, _)) = words.split_first().filter(|(first, rest)| *rest == args && program::is_ours(first))
        {
            let runs_here = match entry.command {
                CommandForm::ShellLine(keys) => at(&path).is_some_and(|value| value[keys[0]].is_string()),
                CommandForm::ProgramAndArgs | CommandForm::Words => true,
            };
            return Presence::Ours(Found { program: program.clone(), runs_here, path, removal });
        }
    }
    if entry.slot == Slot::Single && at(&slot).is_some() { Presence::Taken } else { Presence::Absent }
}

/// `None` if something of another type stands where the entry would go.
pub fn add(entry: &Entry, words: &[&str], text: &str, settings: &Value, hollows: &mut Hollows) -> Option<String> {
    let mut value = entry.fields.clone();
    match entry.command {
        CommandForm::ShellLine(keys) => {
            line_fields(entry, keys, words)?.for_each(|(key, text)| value[key] = text.into())
        }
        CommandForm::ProgramAndArgs => (value["command"], value["args"]) = (json!(words[0]), json!(words[1..])),
        CommandForm::Words => value["command"] = json!(words),
    }
    if entry.file.syntax == Syntax::Toml {
        return toml::append(text, &entry.keys, &value);
    }
    if let Slot::Grouped(key) = entry.slot {
        value = json!({ key: [value] });
    }
    let path = steps(&entry.keys);
    let existing =
        (1..=path.len()).take_while(|&depth| settings.pointer(&json::name(&path[..depth])).is_some()).count();
    let container = settings.pointer(&json::name(&path[..existing]))?;
    let Some((key, missing)) = entry.keys[existing..].split_first() else {
        return container.is_array().then(|| json::insert(text, &path, None, &value, hollows))?;
    };
    if entry.slot != Slot::Single {
        value = json!([value]);
    }
    let value = missing.iter().rfold(value, |inner, &key| json!({ key: inner }));
    container.is_object().then(|| json::insert(text, &path[..existing], Some(key), &value, hollows))?
}

/// Has the entry run `words`, which differ from its own only in the program.
pub fn repoint(entry: &Entry, found: &Found, words: &[&str], text: &str) -> Option<String> {
    let inner = match entry.command {
        CommandForm::ShellLine(keys) => {
            return line_fields(entry, keys, words)?.try_fold(text.to_owned(), |text, (key, value)| {
                json::replace(&text, &[&found.path[..], &[Step::Key(key)]].concat(), &value)
                    .or_else(|| json::insert(&text, &found.path, Some(key), &value.into(), &mut Hollows::default()))
            });
        }
        CommandForm::ProgramAndArgs => vec![Step::Key("command")],
        CommandForm::Words => vec![Step::Key("command"), Step::Index(0)],
    };
    let path = [&found.path[..], &inner].concat();
    match entry.file.syntax {
        Syntax::Json => json::replace(text, &path, words[0]),
        Syntax::Toml => toml::replace(text, &path, words[0]),
    }
}

pub fn remove(entry: &Entry, found: &Found, text: &str, hollows: &Hollows) -> Option<String> {
    match entry.file.syntax {
        Syntax::Json => json::remove(text, &found.removal, hollows),
        Syntax::Toml => toml::remove(text, &found.removal),
    }
}

fn words(form: CommandForm, value: &Value) -> Option<Vec<String>> {
    let list = |value: &Value| serde_json::from_value::<Vec<String>>(value.clone()).ok();
    match form {
        CommandForm::ShellLine(keys) => {
            shell_line::split(System::THIS, keys.iter().find_map(|&key| value[key].as_str())?)
        }
        CommandForm::ProgramAndArgs => Some([vec![value["command"].as_str()?.into()], list(&value["args"])?].concat()),
        CommandForm::Words => list(&value["command"]),
    }
}

/// The fields that have a shell run `words`.
fn line_fields(
    entry: &Entry,
    keys: &[&'static str],
    words: &[&str],
) -> Option<impl Iterator<Item = (&'static str, String)>> {
    let line = shell_line::join(System::THIS, words)?;
    let shell = entry.field_for_quotes.filter(|_| line.contains('"')).map(|(key, shell)| (key, shell.into()));
    Some(keys.iter().map(move |&key| (key, line.clone())).chain(shell))
}

fn steps(keys: &[&'static str]) -> Vec<Step> {
    keys.iter().map(|key| Step::Key(key)).collect()
}
