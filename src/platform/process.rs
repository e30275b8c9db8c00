//! Signals, and giving the terminal to another program.

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::signal;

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
