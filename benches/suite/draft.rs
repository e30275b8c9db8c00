//! Drafting a long session, and reading its tail: the first should grow linearly, the second not at all.

use crate::sealed::{Done, Sealed};
use crate::{median_time, transcript};

pub fn run() {
    for (megabytes, rounds) in [(100, 9), (1000, 3)] {
        let sealed = Sealed::with_git();
        let path = transcript::claude(&sealed, megabytes);
        let draft = ["draft", "--session", path.to_str().unwrap()];
        assert!(sealed.run(&draft).ok().contains(transcript::LAST_REQUEST));
        let time = median_time(rounds, || sealed.command(&draft));
        let memory =
            peak_megabytes(&sealed, &draft).map_or("unknown without GNU time".into(), |peak| format!("{peak} MB"));
        println!("  draft of {megabytes} MB: {time:.1?}, peak memory {memory}");
        let time = median_time(21, || sealed.command(&["status", "--session", transcript::SESSION]));
        println!("  status of {megabytes} MB: {time:.1?}");
    }
}

pub fn peak_megabytes(sealed: &Sealed, args: &[&str]) -> Option<u64> {
    let time = std::path::Path::new("/usr/bin/time");
    let mut command = sealed.program(Some(time).filter(|time| time.exists())?);
    command.args(["--format=%M", env!("CARGO_BIN_EXE_handoff")]).args(args);
    Some(Done::of(&mut command, b"").stderr.lines().last()?.parse::<u64>().ok()? / 1024)
}
