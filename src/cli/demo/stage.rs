//! A scratch home and repository, with sessions that were never run by any agent.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;

use crate::agents::demo::{self, DemoSession};
use crate::error::{OrError, Result};
use crate::files;
use crate::settings::Environment;

const FILES: [(&str, &str); 2] = [
    ("cart.py", "def total(prices, discount):\n    return sum(prices) - discount\n"),
    ("vat.py", "def vat(cents, rate):\n    return round(cents * rate / 100)\n"),
];

pub struct Stage {
    /// Dropping it removes everything.
    _scratch: TempDir,
    pub env: Environment,
}

impl Stage {
    /// As a Claude Code session left it two hours ago.
    pub fn set(outside: &Environment) -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix("handoff-demo-").tempdir_in(&outside.temp);
        let scratch = scratch.or_error(|| format!("cannot make a scratch folder in {}", outside.temp.display()))?;
        let home = dunce::canonicalize(scratch.path()).or_error(|| "cannot find the scratch folder".into())?;
        let env = Environment::bare(&home, &home.join("shop"))
            .with("HOME", &home)
            .with("PATH", outside.var("PATH").unwrap_or_default());
        let stage = Self { _scratch: scratch, env };
        let ago = |minutes| stage.env.now() - SignedDuration::from_mins(minutes);
        FILES.iter().try_for_each(|(name, content)| stage.write(name, content, ago(180)).map(drop))?;
        for arguments in
            [&["init", "--initial-branch=main"][..], &["add", "."], &["commit", "--message=Start the shop"]]
        {
            stage.git(arguments, ago(180));
        }
        stage.write("cart.py", "def total(prices, discount):\n    return sum(prices) * discount // 100\n", ago(125))?;
        stage.record(&demo::CLAUDE, ago(121))?;
        stage.write("vat.py", &format!("RATES = {{\"PL\": 23}}\n\n{}", FILES[1].1), ago(30))?;
        Ok(stage)
    }

    /// A Codex session does the side task.
    pub fn let_codex_work(&self) -> Result<()> {
        let now = self.env.now();
        self.write("test_vat.py", "import unittest\n", now - SignedDuration::from_mins(1))?;
        self.record(&demo::CODEX, now)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: &str, time: Timestamp) -> Result<PathBuf> {
        let path = self.env.cwd.join(path);
        files::replace(&path, content.as_bytes())?;
        let dated = |file: File| file.set_modified(time.try_into().map_err(std::io::Error::other)?);
        File::options()
            .write(true)
            .open(&path)
            .and_then(dated)
            .or_error(|| format!("cannot date {}", path.display()))?;
        Ok(path)
    }

    fn record(&self, session: &DemoSession, time: Timestamp) -> Result<()> {
        let (path, text) = session.transcript(&self.env, time);
        self.write(path, &text, time).map(drop)
    }

    /// Without git the demo still runs, as the tool does.
    fn git(&self, arguments: &[&str], time: Timestamp) {
        let mut git = Command::new("git");
        git.args(arguments)
            .current_dir(&self.env.cwd)
            .env_clear()
            .envs(self.env.variables())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "Demo").env(format!("GIT_{role}_EMAIL"), "demo@example.com");
            git.env(format!("GIT_{role}_DATE"), format!("{time:.0}"));
        }
        let _ = git.stdout(Stdio::null()).stderr(Stdio::null()).status();
    }
}
