//! Drafts that are still being written after their hook has returned. Each holds a shared lock on one file.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::platform;
use crate::settings::Environment;

/// Enough for the largest transcript. A process that hangs must not stop every command.
pub const LONGEST_DRAFT: Duration = Duration::from_secs(20);

fn lock_file(env: &Environment) -> PathBuf {
    env.state_folder().join("drafting.lock")
}

/// Until the file is dropped, [`wait_for_drafts`] waits.
pub fn announce_draft(env: &Environment) -> Option<File> {
    platform::create_private_folder(&env.state_folder()).ok()?;
    let file = File::options().read(true).append(true).create(true).open(lock_file(env)).ok()?;
    file.lock_shared().ok().map(|()| file)
}

pub fn wait_for_drafts(env: &Environment, at_most: Duration) {
    let Ok(file) = File::open(lock_file(env)) else { return };
    let start = Instant::now();
    while matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) && start.elapsed() < at_most {
        std::thread::sleep(Duration::from_millis(2));
    }
}
