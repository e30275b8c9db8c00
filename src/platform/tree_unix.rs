//! A program and whatever it starts, as a process group.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, ChildStdin, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

pub struct Tree {
    root: Child,
    /// Ends the group if this process is killed outright.
    tether: Option<Child>,
}

impl Tree {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let root = command.process_group(0).spawn()?;
        // It waits for the end of a pipe that only this process holds open.
        let script = r#"read line; kill -s TERM -- "-$0" && sleep 3 && kill -s KILL -- "-$0""#;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script, &root.id().to_string()]).process_group(0);
        let tether = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
        Ok(Self { root, tether })
    }

    pub fn take_pipes(&mut self) -> (Option<ChildStdin>, Option<ChildStderr>) {
        (self.root.stdin.take(), self.root.stderr.take())
    }

    /// How the program itself ended, once it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.root.try_wait().ok()?
    }

    pub fn is_alive(&mut self) -> bool {
        self.status().is_none() || test_kill_process_group(Pid::from_child(&self.root)).is_ok()
    }

    pub fn ask_to_end(&mut self) {
        self.send(Signal::TERM);
        // One that read the terminal from the background was stopped, and must wake to end.
        self.send(Signal::CONT);
    }

    pub fn kill(&mut self) {
        self.send(Signal::KILL);
        let _ = self.root.wait();
    }

    fn send(&self, signal: Signal) {
        // It fails when the group has ended already.
        let _ = kill_process_group(Pid::from_child(&self.root), signal);
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if let Some(tether) = &mut self.tether {
            let _ = tether.kill().and_then(|()| tether.wait());
        }
    }
}
