//! A scratch home with a project in it, a cleared environment and a fixed clock.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub const NOW: &str = "2026-12-25T20:00:00Z";

pub struct Sealed {
    _scratch: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    variables: BTreeMap<String, OsString>,
}

/// A finished call.
#[derive(Debug)]
pub struct Done {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

impl Default for Sealed {
    fn default() -> Self {
        Self::new()
    }
}

impl Sealed {
    pub fn new() -> Self {
        Self::named(".tmp")
    }

    /// The home's name starts with `prefix`.
    pub fn named(prefix: &str) -> Self {
        let scratch = tempfile::TempDir::with_prefix(prefix).unwrap();
        let home = dunce::canonicalize(scratch.path()).unwrap();
        let project = home.join("project");
        for folder in [&project, &home.join("tmp"), &home.join("bin")] {
            fs::create_dir(folder).unwrap();
        }
        let mut sealed = Self { _scratch: scratch, home: home.clone(), project, variables: BTreeMap::new() };
        sealed.set("HOME", &home);
        sealed.set("TMPDIR", home.join("tmp"));
        sealed.set("PATH", format!("{}/bin:/usr/bin:/bin", home.display()));
        if cfg!(windows) {
            sealed.set("USERPROFILE", &home);
            sealed.set("APPDATA", home.join(r"AppData\Roaming"));
            sealed.set("TMP", home.join("tmp"));
            sealed.set("PATH", home.join("bin"));
            sealed.set("SystemRoot", std::env::var_os("SystemRoot").unwrap());
        }
        sealed.set("HANDOFF_NOW", NOW);
        sealed.set("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            sealed.set(&format!("GIT_{role}_NAME"), "Test");
            sealed.set(&format!("GIT_{role}_EMAIL"), "test@example.com");
            sealed.set(&format!("GIT_{role}_DATE"), "2026-12-01T00:00:00Z");
        }
        sealed
    }

    /// With an empty repository on `main` in the project.
    pub fn with_git() -> Self {
        let sealed = Self::new();
        sealed.git(&["init", "--quiet", "--initial-branch=main"]);
        sealed
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.insert(name.into(), value.into());
    }

    pub fn unset(&mut self, name: &str) {
        self.variables.remove(name);
    }

    /// Writes a file at `path`, which is relative to the project unless it is absolute.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Puts a shell script on the path.
    #[cfg(unix)]
    pub fn install_program(&self, name: &str, script: &str) {
        let path = self.write(self.home.join("bin").join(name), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    /// The files below `folder` by their paths in it, with the home written as `~` so that two homes compare.
    pub fn files_in(&self, folder: &Path) -> BTreeMap<String, String> {
        let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
        let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let file = |path: &Path| {
            let text = String::from_utf8_lossy(&fs::read(path).unwrap()).replace(self.home.to_str().unwrap(), "~");
            (path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned(), text)
        };
        files.map(|entry| file(entry.path())).collect()
    }

    /// The rows of `list --all`.
    pub fn handoffs(&self) -> Vec<serde_json::Value> {
        self.run(&["list", "--all", "--json"]).json().as_array().unwrap().clone()
    }

    /// Copies a folder of fixtures to `destination` in the home.
    pub fn copy_fixture(&self, name: &str, destination: &str) {
        let source = fixture(name);
        for entry in ignore::WalkBuilder::new(&source).standard_filters(false).build().map(Result::unwrap) {
            if entry.path().is_file() {
                let inside = entry.path().strip_prefix(&source).unwrap();
                self.write(self.home.join(destination).join(inside), fs::read(entry.path()).unwrap());
            }
        }
    }

    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).current_dir(&self.project).stdin(Stdio::null());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_handoff"));
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Done {
        self.run_with_input(args, "")
    }

    pub fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Done {
        Done::of(&mut self.command(args), input.as_ref())
    }

    pub fn git(&self, args: &[&str]) -> String {
        Done::of(self.program("git").args(args), b"").ok().trim().to_owned()
    }

    /// Commits everything and gives the commit's hash.
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }
}

impl From<Output> for Done {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Done {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A program may exit without reading its input.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        output.into()
    }

    /// The output of a call that must have exited 0.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:#?}");
        self.stdout
    }

    /// The message of a call that must have exited 2.
    #[track_caller]
    pub fn refusal(self) -> String {
        assert_eq!(self.code, 2, "{self:#?}");
        self.stderr
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:#?}"))
    }
}
