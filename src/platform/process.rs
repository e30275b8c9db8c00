//! Process groups, signals, and giving the terminal to another program.

use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::signal;

/// A program, and whatever it starts.
pub struct Group {
    leader: u32,
}

/// Until it is dropped, a group does not outlive this process, even if that is killed outright.
pub struct Tether(Child);

impl Drop for Tether {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Once caught, a request to stop no longer ends this process: its children are in other groups, and would live on.
pub struct Interrupts(Arc<AtomicBool>);

impl Interrupts {
    pub fn catch() -> io::Result<Self> {
        #[cfg(unix)]
        let signals = [signal::SIGINT, signal::SIGTERM, signal::SIGHUP, signal::SIGQUIT];
        #[cfg(windows)]
        let signals = [signal::SIGINT, signal::SIGTERM];
        let flag = Arc::new(AtomicBool::new(false));
        for signal in signals {
            signal_hook::flag::register(signal, flag.clone())?;
        }
        Ok(Self(flag))
    }

    pub fn happened(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let child = command.spawn()?;
        let group = Self { leader: child.id() };
        Ok((child, group))
    }

    /// A shell waits for the end of a pipe that only this process holds open. Windows has none to ask.
    pub fn tether(&self) -> Option<Tether> {
        let script = r#"read line; kill -s TERM -- "-$0" && sleep 3 && kill -s KILL -- "-$0""#;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script, &self.leader.to_string()]);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self::spawn(&mut shell).ok().map(|(child, _)| Tether(child))
    }
}

#[cfg(unix)]
impl Group {
    pub fn ask_to_end(&self) {
        self.send(rustix::process::Signal::TERM);
        // One that read the terminal from the background was stopped, and must wake to end.
        self.send(rustix::process::Signal::CONT);
    }

    pub fn kill(&self) {
        self.send(rustix::process::Signal::KILL);
    }

    pub fn is_alive(&self) -> bool {
        self.id().is_some_and(|id| rustix::process::test_kill_process_group(id).is_ok())
    }

    fn send(&self, signal: rustix::process::Signal) {
        // It fails when the group has ended already.
        let _ = self.id().map(|id| rustix::process::kill_process_group(id, signal));
    }

    fn id(&self) -> Option<rustix::process::Pid> {
        rustix::process::Pid::from_raw(self.leader.try_into().ok()?)
    }
}

/// Windows has no way to ask, and knows a tree only while its root lives.
#[cfg(windows)]
impl Group {
    pub fn ask_to_end(&self) {
        self.kill();
    }

    pub fn kill(&self) {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &self.leader.to_string()]).output();
    }

    pub fn is_alive(&self) -> bool {
        false
    }
}

/// As a shell gives it.
pub fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

/// Runs `command` in this process's place. It returns only if that could not start.
pub fn replace_with(command: &mut Command) -> io::Error {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::exec(command);
    #[cfg(windows)]
    return match Interrupts::catch().and_then(|_| command.status()) {
        Ok(status) => std::process::exit(exit_code(status)),
        Err(error) => error,
    };
}
