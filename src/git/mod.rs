//! The `git` program, run so that a repository cannot make it run anything else.
//!
//! A repository that came as an archive brings its own `.git/config`, which can name programs for
//! git to start. [`Git::output`] switches each of those off, and never writes to the repository.
//! `history`, `tree` and `unfinished` hold the questions that we ask. Having no answer is never an
//! error: git may be missing, the repository damaged, or the commit unknown.

mod history;
#[cfg(test)]
pub mod scratch;
mod sharing;
#[cfg(all(test, unix))]
mod tests;
mod tree;
mod unfinished;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

pub use history::{Commit, CommitId, Move};
pub use tree::{Difference, Status};
pub use unfinished::{Operation, Stash};

use crate::files::paths;
use crate::settings::Environment;

const SAFE_SETTINGS: &[(&str, &str)] = &[
    ("core.fsmonitor", ""),
    ("core.hooksPath", "/dev/null"),
    ("log.showSignature", "false"),
    ("gpg.program", "/dev/null"),
    ("gpg.ssh.program", "/dev/null"),
    ("gpg.x509.program", "/dev/null"),
    ("log.diffMerges", "separate"),
    ("diff.submodule", "short"),
    ("safe.bareRepository", "explicit"),
    // `git diff` would rewrite the index, whatever `--no-optional-locks` says.
    ("diff.autoRefreshIndex", "false"),
    ("color.ui", "false"),
    ("core.quotePath", "false"),
    ("log.follow", "false"),
    ("log.showRoot", "true"),
    ("i18n.logOutputEncoding", "UTF-8"),
];

/// The `GIT_*` variables that only say where the person's own settings and git's own files are.
/// The others redirect git: a git hook, for one, exports `GIT_DIR` and `GIT_INDEX_FILE`.
const KEPT_VARIABLES: &[&str] = &["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"];

/// These never read the files of the working tree, so they need not wait for the list of filters.
const UNFILTERED: &[&str] = &["config", "diff-tree", "for-each-ref", "log", "ls-tree", "rev-list", "rev-parse"];

/// Git, in one folder of one checkout. Paths go in and come out relative to that folder.
pub struct Git<'a> {
    env: &'a Environment,
    program: PathBuf,
    folder: PathBuf,
    top: PathBuf,
    filters: OnceLock<Option<Vec<String>>>,
}

impl<'a> Git<'a> {
    /// `None` when `folder` is in no checkout, or git is not installed. Starts no process.
    pub fn open(env: &'a Environment, folder: &Path) -> Option<Self> {
        let folder = dunce::canonicalize(folder).ok()?;
        let top = folder.ancestors().find(|ancestor| paths::is_checkout(ancestor))?.to_owned();
        Some(Self { env, program: find_program(env)?, folder, top, filters: OnceLock::new() })
    }

    /// What a subcommand prints, if it succeeds. `arguments` start with the subcommand's name.
    ///
    /// A value from a document belongs after `--` (a path) or in a [`CommitId`]. Since the index is
    /// not refreshed, `diff --name-only` also lists files that were only touched: ask [`Self::status`].
    pub fn output(&self, arguments: &[&str]) -> Option<String> {
        let (&subcommand, rest) = arguments.split_first()?;
        let mut command = self.command();
        if !UNFILTERED.contains(&subcommand) {
            switch_off(&mut command, self.filters.get_or_init(|| self.list_filters()).as_ref()?);
        }
        // A submodule has settings of its own, so its working tree is looked into by a `Git` of its own.
        let precautions: &[&str] = match subcommand {
            "diff" | "diff-files" | "diff-index" => &["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"],
            "diff-tree" | "log" | "show" => &["--no-ext-diff", "--no-textconv"],
            "blame" | "grep" => &["--no-textconv"],
            "status" => &["--ignore-submodules=dirty"],
            _ => &[],
        };
        let output = command.arg(subcommand).args(precautions).args(rest).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// The output of a subcommand that was given `-z`.
    pub fn fields(&self, arguments: &[&str]) -> Option<Vec<String>> {
        Some(self.output(arguments)?.split_terminator('\0').map(str::to_owned).collect())
    }

    fn command(&self) -> Command {
        let is_kept = |name: &OsStr| {
            !name.as_encoded_bytes().starts_with(b"GIT_") || KEPT_VARIABLES.iter().any(|kept| name == *kept)
        };
        let mut command = Command::new(&self.program);
        command.env_clear().envs(self.env.variables().filter(|(name, _)| is_kept(name)));
        // A partial clone fetches missing objects through a program that its settings name.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "").env("GIT_TERMINAL_PROMPT", "0");
        command.env("LC_ALL", "C").stdin(Stdio::null()).stderr(Stdio::null());
        command.arg("-C").arg(&self.folder).arg("--work-tree").arg(&self.top);
        command.args(["--no-pager", "--no-optional-locks", "--literal-pathspecs"]);
        for (name, value) in SAFE_SETTINGS {
            command.arg("-c").arg(format!("{name}={value}"));
        }
        command
    }

    /// Git has no switch for all filters, so each is overridden by name. `None` if one cannot be.
    fn list_filters(&self) -> Option<Vec<String>> {
        let mut keys = self.fields(&["config", "--list", "--name-only", "-z"])?;
        keys.retain(|key| key.starts_with("filter."));
        let can_override = |key: &String| !key.contains(['=', char::REPLACEMENT_CHARACTER]);
        keys.iter().all(can_override).then_some(keys)
    }
}

/// An empty value is no program for `clean`, `smudge` and `process`, and false for `required`.
fn switch_off(command: &mut Command, keys: &[String]) {
    for key in keys {
        command.arg("-c").arg(format!("{key}="));
    }
}

/// Without a `PATH`, the system's default one decides.
fn find_program(env: &Environment) -> Option<PathBuf> {
    env.find_program("git").or_else(|| env.var("PATH").is_none().then(|| "git".into()))
}
