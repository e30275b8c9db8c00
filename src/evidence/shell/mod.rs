//! A shell line as the commands in it, and the way their exit codes combine.
//!
//! [`Script::parse`] gives a list of [`Step`]s and a [`Flow`] over them. PowerShell has a reader of its
//! own. A line that is too large or deep to parse safely is split roughly instead, and its exit code
//! then counts only if it is a single command. Nothing is expanded or run.

mod block;
mod call;
mod cmdlets;
mod flow;
mod location;
mod parse;
mod powershell;
mod rough;
mod sieve;
mod view;

pub use block::{commands_in, only_prepares};
pub use call::{Call, in_container, is_assignment};
pub use flow::{Fates, Flow, Known};
pub use parse::replace_fallbacks;
pub use powershell::is_powershell;
pub use rough::{Segment, only_looks, segments};
pub use view::{Stderr, View};

use self::sieve::Sieve;
use super::outcome::Hidden;
use crate::session::{Command, recorded_path};

#[derive(Debug)]
pub struct Script {
    pub steps: Vec<Step>,
    pub flow: Flow,
}

/// One simple command.
#[derive(Debug, Default)]
pub struct Step {
    /// `NAME=value` as written, with what the line exported before.
    pub assignments: Vec<String>,
    pub words: Vec<Word>,
    /// Where `cd` had led, from the folder that the line started in.
    pub folder: String,
    /// The files that its output is redirected to.
    pub redirects: Vec<String>,
    /// Its here-document.
    pub input: String,
    /// Whether it reads the previous step's output.
    pub piped_into: bool,
    /// How much of its output reaches the transcript.
    pub view: View,
    pub sieves: Vec<Sieve>,
    pub stderr: Stderr,
    /// The later step that prints its log.
    pub shown_by: Option<usize>,
    /// Whether it is in a loop, and whether one `head` or `tail` cuts the output of all its rounds.
    pub repeats: bool,
    pub shares_cut: bool,
    /// What stands between its exit code and the line's.
    pub hidden_by: Option<Hidden>,
}

#[derive(Debug, Clone)]
pub struct Word {
    pub written: String,
    /// Without quotes and escapes.
    pub text: String,
}

impl Script {
    pub fn of(command: &Command) -> Self {
        Self::read(&command.line, command.in_powershell)
    }

    /// For a line whose shell only its words can tell.
    pub fn parse(line: &str) -> Self {
        Self::read(line, false)
    }

    fn read(line: &str, in_powershell: bool) -> Self {
        let segments = segments(line);
        let mut script = match rough::windows_script(&segments) {
            Some(inner) => powershell::script(inner),
            None if in_powershell || is_powershell(&segments) => powershell::script(line),
            None => parse::script(line).unwrap_or_else(|| rough::script(line)),
        };
        view::follow_logs(&mut script.steps);
        script
    }
}

impl Step {
    pub fn texts(&self) -> Vec<&str> {
        self.words.iter().map(|word| word.text.as_str()).collect()
    }

    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| call::program_name(&word.text))
    }

    /// Its folder, or the one that `git -C` names.
    pub fn working_folder(&self) -> String {
        match self.texts()[..] {
            ["git", "-C", folder, ..] => recorded_path::join(&self.folder, folder),
            _ => self.folder.clone(),
        }
    }

    /// The command as someone would run it again: without timers, redirects or neighbours.
    pub fn rerunnable(&self) -> String {
        let words = self.words[call::timers(&self.texts())..].iter().map(|word| word.written.as_str());
        self.assignments.iter().map(String::as_str).chain(words).collect::<Vec<_>>().join(" ")
    }

    /// Whether `timeout` may have ended it, which leaves no trace in its output.
    pub fn has_time_limit(&self) -> bool {
        let words = self.texts();
        Call::of(&words).is_some_and(|call| call.launchers.iter().any(|word| word.ends_with("timeout")))
    }

    /// Whether it hands a shell line of its own to another machine or a container.
    pub fn runs_elsewhere(&self) -> bool {
        matches!(self.program(), "ssh" | "docker" | "podman" | "kubectl")
            && self.words.iter().any(|word| word.text.contains(['|', ';']))
    }

    /// Whether it is what its line is about, rather than scaffolding or a filter.
    pub fn is_subject(&self) -> bool {
        !self.is_scaffolding() && !self.piped_into
    }

    /// Whether it only serves the other steps, and in practice never fails.
    pub fn is_scaffolding(&self) -> bool {
        match self.program() {
            "" | ":" | "true" | "echo" | "printf" | "cd" | "pushd" | "popd" | "export" | "unset" | "set" | "sleep"
            | "pwd" | "date" | "clear" | "source" | "." => true,
            "tail" | "head" | "cat" | "tee" | "wc" | "sort" | "uniq" | "cut" | "tr" | "sed" | "awk" => self.piped_into,
            _ => false,
        }
    }
}
