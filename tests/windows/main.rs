//! The built binary on Windows. On Linux, `tests/windows/run` runs this under Wine.

#![cfg(windows)]

mod finding;
mod installing;
mod programs;
#[expect(dead_code)]
#[path = "../cli/scripted.rs"]
mod scripted;
#[expect(dead_code)]
#[path = "../cli/sealed.rs"]
mod sealed;
mod storing;

use sealed::Sealed;

/// A home with capitals, a space and an accent in its name.
fn home() -> Sealed {
    Sealed::named("Zoë King")
}
