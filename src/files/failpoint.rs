//! Faults on demand at each step of a write, for the tests of the binary. A release build has none.
//!
//! | `HANDOFF_FAULT` | Effect |
//! |---|---|
//! | `fail:N` | Step N, from 0, fails; if it is a read-back, that differs |
//! | `full:N` | From step N on, the disk is full |
//! | `kill:N` | The process ends at step N with code 137, and cleans nothing up |
//! | `read-only:FOLDER` | Every step below that folder is refused, as in a sandbox. Permissions would not stop root |

use std::io::{self, Write};
use std::path::Path;

/// Writes `bytes` with a step halfway, so that a fault tears them.
pub fn write_all(mut file: impl Write, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (first, second) = bytes.split_at(if cfg!(debug_assertions) { bytes.len() / 2 } else { 0 });
    file.write_all(first)?;
    step(path)?;
    file.write_all(second)
}

pub fn read_back(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = std::fs::read(path)?;
    if step(path).is_err() {
        bytes.push(0);
    }
    Ok(bytes)
}

#[cfg(not(debug_assertions))]
pub fn step(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Comes before something is done to `path`.
#[cfg(debug_assertions)]
pub fn step(path: &Path) -> io::Result<()> {
    use std::io::ErrorKind;
    use std::sync::atomic::{AtomicUsize, Ordering};

    static STEPS: AtomicUsize = AtomicUsize::new(0);
    let fault = std::env::var("HANDOFF_FAULT").unwrap_or_default();
    let Some((kind, argument)) = fault.split_once(':') else { return Ok(()) };
    let step = STEPS.fetch_add(1, Ordering::Relaxed);
    match (kind, argument.parse::<usize>()) {
        ("fail", Ok(at)) if step == at => Err(io::Error::other("input/output error")),
        ("full", Ok(from)) if step >= from => Err(ErrorKind::StorageFull.into()),
        ("kill", Ok(at)) if step == at => std::process::exit(137),
        ("read-only", _) if path.starts_with(argument) => Err(ErrorKind::ReadOnlyFilesystem.into()),
        _ => Ok(()),
    }
}
