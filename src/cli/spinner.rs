//! Progress for work that turns out to be slow.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// Does `work`, with a spinner on a terminal once it has lasted a second.
pub fn with_spinner<T>(message: &str, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let lasts = |duration| finished.recv_timeout(duration) == Err(RecvTimeoutError::Timeout);
            if lasts(Duration::from_secs(1)) {
                let spinner = indicatif::ProgressBar::new_spinner().with_message(crate::redact::printable(message));
                while lasts(Duration::from_millis(80)) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        let _working = working;
        work()
    })
}
