//! A program and whatever it starts, as a job. Windows ends that even if this process is killed outright.

use std::io;
use std::process::{ChildStderr, ChildStdin, Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};

pub struct Tree(Box<dyn ChildWrapper>);

impl Tree {
    pub fn spawn(command: Command) -> io::Result<Self> {
        CommandWrap::from(command).wrap(KillOnDrop).wrap(JobObject).spawn().map(Self)
    }

    pub fn take_pipes(&mut self) -> (Option<ChildStdin>, Option<ChildStderr>) {
        (self.0.stdin().take(), self.0.stderr().take())
    }

    /// How the program itself ended, once it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.0.inner_mut().try_wait().ok()?
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.0.try_wait(), Ok(None))
    }

    /// Windows has no way to ask.
    pub fn ask_to_end(&mut self) {
        self.kill();
    }

    pub fn kill(&mut self) {
        // It fails when the job has ended already.
        let _ = self.0.start_kill();
    }
}
