//! A scratch home in which all the clients and `handoff` are on the path, and every client talks to
//! one scripted [`Model`].
//!
//! Apart from the model's latency, each wait is on a condition, so a loaded machine is only slower.

mod client;
mod model;
mod script;
mod terminal;
mod wire;

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

pub use client::Client;
pub use model::{Model, Request, SUMMARY};
pub use script::*;
pub use terminal::Terminal;

use crate::sealed::{Done, Sealed};

/// How long anything may take before it counts as stuck.
const PATIENCE: Duration = Duration::from_secs(300);

/// It derefs to its [`Sealed`] home: `lab.run(&["pickup"])`, `lab.write(…)`, `lab.commit(…)`.
pub struct Lab {
    pub model: Model,
    sealed: Sealed,
}

/// A headless run.
pub struct Turn {
    pub done: Done,
    /// What the model received, in order.
    pub requests: Vec<Request>,
}

impl Lab {
    /// With one commit in the project, which every client trusts. `handoff` is not installed yet.
    pub fn start() -> Self {
        assert_offline();
        let mut lab = Self { model: Model::start(), sealed: Sealed::with_git() };
        for fixed_clock in ["HANDOFF_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
            lab.unset(fixed_clock);
        }
        for (name, value) in [("LANG", "C.UTF-8"), ("SHELL", "/bin/bash"), ("TERM", "xterm-256color")] {
            lab.set(name, value);
        }
        let project = lab.project.clone();
        lab.set("PWD", project);
        lab.link("handoff", Path::new(env!("CARGO_BIN_EXE_handoff")));
        lab.link("node", &given_path("HANDOFF_TEST_NODE"));
        // A login shell, which Codex uses, resets the path.
        lab.write(lab.home.join(".profile"), "PATH=$HOME/bin:$PATH\n");
        for client in Client::ALL.into_iter().filter(|&client| client != Client::OpenCode2) {
            client.link(&lab);
            client.configure(&mut lab);
        }
        lab.write("README.md", "# Shop\n");
        lab.commit("Open the shop");
        lab
    }

    /// Upgrades OpenCode, if `client` is its second version.
    pub fn select_version(&self, client: Client) {
        if client == Client::OpenCode2 {
            fs::remove_file(self.home.join("bin/opencode")).unwrap();
            client.link(self);
            let path = self.home.join(".config/opencode/opencode.json");
            self.write(&path, self.read(&path).replace("/opencode/v1", "/opencode2/v1"));
        }
    }

    /// Runs `handoff install`, then does what is left to the person.
    pub fn install(&self, client: Client) {
        self.run(&["install", client.name()]).ok();
        client.approve_mcp_tools(self);
    }

    /// One headless turn, in which the model takes all of `steps`.
    #[track_caller]
    pub fn headless(&self, client: Client, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Turn {
        self.headless_with(client, &[], prompt, steps)
    }

    /// As [`Self::headless`], with more `flags` for the client.
    #[track_caller]
    pub fn headless_with(
        &self,
        client: Client,
        flags: &[&str],
        prompt: &str,
        steps: impl IntoIterator<Item = Step>,
    ) -> Turn {
        self.select_version(client);
        self.model.script(client, steps);
        let mut command = self.program("timeout");
        command.args(["--kill-after=5", &PATIENCE.as_secs().to_string(), client.name()]);
        let done = Done::of(command.args(client.headless_args(flags, prompt)), b"");
        assert!(self.model.is_finished(client), "{client:?} stopped before the script did: {done:#?}");
        Turn { done, requests: self.model.requests(client) }
    }

    /// The client's terminal interface, ready for a prompt.
    pub fn terminal(&self, client: Client) -> Terminal<'_> {
        self.terminal_at(client, client.permissions(), client.ready_screen())
    }

    /// The terminal interface with `flags` alone, once its screen matches `pattern`.
    pub fn terminal_at(&self, client: Client, flags: &[&str], pattern: &str) -> Terminal<'_> {
        self.select_version(client);
        Terminal::open(self, client, flags, pattern)
    }

    fn link(&self, name: &str, program: &Path) {
        assert!(program.exists(), "{} is missing", program.display());
        std::os::unix::fs::symlink(program, self.home.join("bin").join(name)).unwrap();
    }
}

/// A hook hides its faults from its client, so every scenario ends by looking for them.
impl Drop for Lab {
    fn drop(&mut self) {
        let faults = fs::read_to_string(self.home.join(".local/state/handoff/hook-faults.log")).unwrap_or_default();
        assert!(faults.is_empty() || thread::panicking(), "a hook failed:\n{faults}");
    }
}

impl Deref for Lab {
    type Target = Sealed;

    fn deref(&self) -> &Sealed {
        &self.sealed
    }
}

impl DerefMut for Lab {
    fn deref_mut(&mut self) -> &mut Sealed {
        &mut self.sealed
    }
}

/// Whether `condition` came to hold in good time.
pub fn eventually(condition: impl FnMut() -> bool) -> bool {
    within(PATIENCE, condition)
}

fn within(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > limit {
            return false;
        }
        thread::sleep(Duration::from_millis(200));
    }
    true
}

fn given_path(variable: &str) -> PathBuf {
    env::var_os(variable).expect("start the suite with tests/clients/run").into()
}

fn assert_offline() {
    let routes = fs::read_to_string("/proc/self/net/route").unwrap();
    assert!(routes.lines().count() <= 1, "start the suite with tests/clients/run");
}
