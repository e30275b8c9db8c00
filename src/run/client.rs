//! The call that starts a client: no shell in between, and no tie to the session that we run in.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;

use crate::agents::{self, Agent, Launcher};
use crate::error::{Error, Result};
use crate::files::{self, Limit};
use crate::platform::process;
use crate::platform::shim::Shim;
use crate::settings::Environment;
use crate::text::prose;

#[derive(Serialize)]
pub struct Invocation {
    pub program: &'static str,
    #[serde(serialize_with = "as_text")]
    pub arguments: Vec<OsString>,
    pub folder: PathBuf,
    /// The session variables that are set here, and must not be for the client.
    pub unset: Vec<String>,
}

impl Invocation {
    pub(super) fn new(env: &Environment, launcher: &Launcher, arguments: Vec<OsString>, folder: &Path) -> Self {
        let names = env.variables().map(|(name, _)| name).filter(|name| agents::is_session_variable(name));
        let unset = names.map(|name| name.to_string_lossy().into_owned()).collect();
        Self { program: launcher.program, arguments, folder: folder.into(), unset }
    }

    /// The same call, for a POSIX shell.
    pub fn shell_line(&self) -> String {
        let unset = self.unset.iter().flat_map(|name| ["-u".to_owned(), name.clone()]);
        let words = (!self.unset.is_empty()).then(|| "env".to_owned()).into_iter().chain(unset);
        let arguments = self.arguments.iter().map(|argument| argument.to_string_lossy().into_owned());
        let words: Vec<_> =
            words.chain([self.program.into()]).chain(arguments).map(|word| prose::shell_word(&word)).collect();
        format!("cd {} && {}", prose::shell_word(&self.folder.to_string_lossy()), words.join(" "))
    }

    pub(super) fn command(&self, env: &Environment, program: &Path) -> Command {
        let mut command = starter(env, program).unwrap_or_else(|| Command::new(program));
        command.env_clear().envs(env.variables().filter(|(name, _)| !agents::is_session_variable(name)));
        // Some clients take their folder from `PWD`.
        command.args(&self.arguments).current_dir(&self.folder).env("PWD", &self.folder);
        command
    }

    /// Gives the terminal over to the client. It returns only if that could not start.
    pub fn become_client(&self, env: &Environment, program: &Path) -> Error {
        let error = process::replace_with(&mut self.command(env, program));
        Error::new(format!("cannot start {}: {error}", program.display()))
    }
}

/// What `program` would start, if it is one of npm's shims.
fn starter(env: &Environment, program: &Path) -> Option<Command> {
    let folder = program.parent().filter(|_| program.extension().is_some_and(|ending| ending == "cmd"))?;
    Some(match Shim::parse(folder, &files::read_text(program, Limit::NOTES).ok()?)? {
        Shim::Program(target) => Command::new(target),
        Shim::Node(arguments) => {
            let beside = Some(folder.join("node.exe")).filter(|node| node.is_file());
            let mut node = Command::new(beside.or_else(|| env.find_program("node"))?);
            node.args(arguments);
            node
        }
    })
}

pub fn program_of(env: &Environment, agent: &Agent) -> Result<PathBuf> {
    let launcher = agent.require_launcher()?;
    env.find_program(launcher.program).ok_or_else(|| {
        let is_installed = |other: &Launcher| env.find_program(other.program).is_some();
        let installed: Vec<_> =
            agents::launchable().filter(|(_, other)| is_installed(other)).map(|(other, _)| other.name).collect();
        let error = Error::new(format!("{} is not installed: no `{}` is on PATH", agent.title, launcher.program))
            .hint(launcher.installation);
        if installed.is_empty() { error } else { error.hint(format!("installed here: {}", installed.join(", "))) }
    })
}

fn as_text<S: serde::Serializer>(arguments: &[OsString], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(arguments.iter().map(|argument| argument.to_string_lossy()))
}
