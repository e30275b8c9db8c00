//! Running a program to its end, its deadline or Ctrl-C, and leaving nothing of it behind.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use crate::platform::process::{self, Interrupts};
use crate::platform::tree::Tree;

const POLL: Duration = Duration::from_millis(20);
/// How long a group gets to clean up after it is asked to end.
const GRACE: Duration = Duration::from_secs(3);
/// The code that a shell gives for a program that was asked to end.
pub const STOPPED: i32 = 143;
/// A longer line comes in pieces.
const LONGEST_LINE: u64 = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// As a shell gives it: a signal is 128 and its number.
    Code(i32),
    TimedOut,
    Interrupted,
}

pub enum Streams {
    /// Standard input is closed, and both outputs keep their order.
    Merged,
    /// Neither output can break into a line of the other.
    Apart { input: String },
}

/// Follows a program while it runs.
pub trait Observer {
    fn take(&mut self, line: &str);

    /// Asked after each line, and often in between. If so, the program ends with [`STOPPED`].
    fn wants_it_stopped(&mut self) -> Option<Stop> {
        None
    }
}

pub enum Stop {
    Ask,
    Kill,
}

impl<F: FnMut(&str)> Observer for F {
    fn take(&mut self, line: &str) {
        self(line);
    }
}

pub struct Running {
    tree: Tree,
    lines: Receiver<String>,
}

impl Running {
    pub fn start(mut command: Command, streams: Streams) -> io::Result<Self> {
        let (sender, lines) = mpsc::sync_channel(256);
        let (output, writer) = io::pipe()?;
        match &streams {
            Streams::Merged => command.stdin(Stdio::null()).stderr(writer.try_clone()?),
            Streams::Apart { .. } => command.stdin(Stdio::piped()).stderr(Stdio::piped()),
        };
        command.stdout(writer);
        let mut tree = Tree::spawn(command)?;
        let (stdin, errors) = tree.take_pipes();
        if let (Some(mut stdin), Streams::Apart { input }) = (stdin, streams) {
            // The program may exit without reading it.
            thread::spawn(move || stdin.write_all(input.as_bytes()));
        }
        if let Some(errors) = errors {
            forward(errors, sender.clone());
        }
        forward(output, sender);
        Ok(Self { tree, lines })
    }

    /// Hands over each line of output as it comes. What the program left running ends with it.
    pub fn watch(self, limit: Option<Duration>, interrupts: &Interrupts, mut take: impl FnMut(&str)) -> End {
        self.observe(limit, interrupts, &mut take)
    }

    /// As [`Self::watch`], for an observer that may stop it.
    pub fn observe(mut self, limit: Option<Duration>, interrupts: &Interrupts, observer: &mut dyn Observer) -> End {
        let start = Instant::now();
        let end = loop {
            match self.tree.status() {
                Some(status) => break End::Code(process::exit_code(status)),
                _ if interrupts.happened() => break End::Interrupted,
                _ if limit.is_some_and(|limit| start.elapsed() >= limit) => break End::TimedOut,
                _ if let Some(stop) = observer.wants_it_stopped() => {
                    if matches!(stop, Stop::Kill) {
                        self.tree.kill();
                    }
                    break End::Code(STOPPED);
                }
                _ => self.pass_on(observer),
            }
        };
        self.tree.ask_to_end();
        let asked = Instant::now();
        while self.tree.is_alive() && asked.elapsed() < GRACE {
            self.pass_on(observer);
        }
        self.tree.kill();
        // A daemon that left the group may hold the pipe open, and even write on.
        let killed = Instant::now();
        while killed.elapsed() < 3 * GRACE
            && let Ok(line) = self.lines.recv_timeout(GRACE / 3)
        {
            observer.take(&line);
        }
        end
    }

    fn pass_on(&self, observer: &mut dyn Observer) {
        match self.lines.recv_timeout(POLL) {
            Ok(line) => observer.take(&line),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL / 4),
        }
    }
}

fn forward(stream: impl Read + Send + 'static, lines: SyncSender<String>) {
    thread::spawn(move || {
        let mut stream = BufReader::new(stream);
        let mut line = Vec::new();
        while stream.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|bytes| bytes > 0)
            && lines.send(String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r']).to_owned()).is_ok()
        {
            line.clear();
        }
    });
}
