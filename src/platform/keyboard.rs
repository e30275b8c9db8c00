//! Keys as they are pressed. A library reads each one; this keeps the terminal from echoing those typed in between.

use std::io;

#[cfg(unix)]
use rustix::termios::{self, LocalModes, OptionalActions};

/// Restores the terminal when it is dropped.
pub struct Keyboard {
    #[cfg(unix)]
    before: termios::Termios,
}

#[cfg(unix)]
impl Keyboard {
    pub fn take() -> io::Result<Self> {
        let before = termios::tcgetattr(io::stdin())?;
        let mut quiet = before.clone();
        quiet.local_modes -= LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG;
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &quiet)?;
        Ok(Self { before })
    }

    pub fn has_keys_waiting(&self) -> bool {
        rustix::io::ioctl_fionread(io::stdin()).is_ok_and(|bytes| bytes > 0)
    }
}

#[cfg(unix)]
impl Drop for Keyboard {
    fn drop(&mut self) {
        let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, &self.before);
    }
}

/// The Windows console echoes nothing that no program reads as a line.
#[cfg(windows)]
impl Keyboard {
    pub fn take() -> io::Result<Self> {
        Ok(Self {})
    }

    pub fn has_keys_waiting(&self) -> bool {
        false
    }
}
