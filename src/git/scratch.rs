//! A project in a scratch home, for unit tests.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use jiff::Timestamp;

use crate::settings::{Context, Environment};

const PATH: &str = if cfg!(windows) { env!("PATH") } else { "/usr/bin:/bin" };

pub struct Scratch {
    home: tempfile::TempDir,
    pub root: PathBuf,
    /// The time that files, commits and reflog entries get.
    pub clock: Timestamp,
}

impl Scratch {
    pub fn without_git() -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(home.path()).unwrap().join("project");
        fs::create_dir(&root).unwrap();
        Self { home, root, clock: "2020-01-01T00:00:00Z".parse().unwrap() }
    }

    pub fn new() -> Self {
        let scratch = Self::without_git();
        scratch.git(&["init", "--quiet", "--initial-branch=main"]);
        scratch
    }

    pub fn context(&self) -> Context {
        let env = Environment::bare(self.home.path(), &self.root);
        Context::load(env.with("PATH", PATH).with("GIT_CONFIG_NOSYSTEM", "1")).unwrap()
    }

    /// Lets an hour pass, and gives the time half way through it.
    pub fn wait(&mut self) -> Timestamp {
        let half = jiff::SignedDuration::from_mins(30);
        self.clock += half * 2;
        self.clock - half
    }

    pub fn write(&self, path: &str, content: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        File::options().write(true).open(&path).unwrap().set_modified(self.clock.try_into().unwrap()).unwrap();
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let output = self.try_git(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn try_git(&self, arguments: &[&str]) -> std::process::Output {
        let mut command = Command::new("git");
        command.env_clear().env("PATH", PATH).env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&self.root);
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
            command.env(format!("GIT_{role}_DATE"), self.clock.to_string());
        }
        command.args(arguments).output().unwrap()
    }

    /// Commits everything and gives the commit's short hash.
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "--short=7", "HEAD"])
    }
}
