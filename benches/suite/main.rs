//! Every benchmark, on inputs that it makes itself: `cargo bench`, or `cargo bench -- NAME` for some.
//!
//! They time the built binary from outside, as a user would.

mod docs;
mod drift;
#[path = "../../tests/cli/scripted.rs"]
#[expect(dead_code, reason = "the tests use the rest of it")]
mod scripted;
#[path = "../../tests/cli/sealed.rs"]
#[expect(dead_code, reason = "the tests use the rest of it")]
mod sealed;

mod draft;
mod forks;
mod formats;
mod history;
mod hook;
mod scale;
mod sessions;
mod slices;
mod transcript;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const BENCHMARKS: &[(&str, fn())] = &[
    ("docs", docs::run),
    ("drift", drift::run),
    ("draft", draft::run),
    ("forks", forks::run),
    ("formats", formats::run),
    ("history", history::run),
    ("scale", scale::run),
    ("slices", slices::run),
    ("sessions", sessions::run),
    ("hook", hook::run),
    ("clear", hook::clear_among_many_sessions),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, benchmark) in BENCHMARKS {
        if wanted.is_empty() || wanted.iter().any(|word| name.contains(word)) {
            println!("{name}");
            benchmark();
        }
    }
}

/// The median time of `rounds` runs of the command that `prepare` makes, after one to warm the caches.
fn median_time(rounds: usize, mut prepare: impl FnMut() -> Command) -> Duration {
    let mut run = || {
        let mut command = prepare();
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let start = Instant::now();
        let status = command.status().unwrap();
        assert!(matches!(status.code(), Some(0 | 1)), "{command:?} failed");
        start.elapsed()
    };
    run();
    let mut times: Vec<_> = (0..rounds).map(|_| run()).collect();
    times.sort();
    times[rounds / 2]
}
