//! Writing and picking up in a repository of 10,000 files.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::median_time;
use crate::sealed::Sealed;

const FILES: usize = 10_000;

fn path(number: usize) -> String {
    format!("src/part{}/file{number}.rs", number / 50)
}

fn code(number: usize) -> String {
    (0..20).map(|step| format!("fn step_{number}_{step}(value: u32) -> u32 {{\n    value + {step}\n}}\n")).collect()
}

pub fn run() {
    let sealed = Sealed::with_git();
    // Git reads a file again and again while it is no older than the index, which no checkout stays for long.
    let yesterday = SystemTime::now() - Duration::from_secs(86_400);
    for number in 0..FILES {
        let file = sealed.write(path(number), code(number));
        File::options().write(true).open(file).unwrap().set_modified(yesterday).unwrap();
    }
    // Packing in the background would compete with what is timed.
    sealed.git(&["config", "gc.auto", "0"]);
    sealed.commit("Start");
    (0..10).for_each(|number| drop(sealed.write(path(number), "// edited\n")));
    let named: String = (0..20).map(|number| format!("- `{}`\n", path(number))).collect();
    let notes = format!("## Goal\nRework the steps.\n## Next action\nFinish them.\n## Repos / files / paths\n{named}");
    let file = sealed.write("../notes.md", &notes);
    let write = ["write", "--json", "--notes", file.to_str().unwrap()];
    let report = |what: &str, args: &[&str]| println!("  {what}: {:.1?}", median_time(15, || sealed.command(args)));
    report("write", &write);
    let written = sealed.run(&write).json();
    let pickup = ["pickup", "--json", written["ref"].as_str().unwrap()];
    report("pickup, nothing changed", &pickup);
    for commit in 0..30 {
        (0..10).for_each(|number| drop(sealed.write(path(commit * 100 + number), "// reworked\n")));
        sealed.commit("Rework a part");
    }
    (9_000..9_050).for_each(|number| drop(sealed.write(path(number), "// uncommitted\n")));
    assert!(!sealed.run(&pickup).json()["drift"].as_array().unwrap().is_empty());
    report("pickup, 30 commits and 350 files changed", &pickup);
    let reference = written["ref"].as_str().unwrap();
    report("export", &["export", reference]);
    report("export --patch, 50 files", &["export", "--patch", reference]);
    sealed.write(&file, format!("{notes}## Decisions\n```rust\n{}```\n", code(FILES - 1)));
    report("check, searching every file for pasted code", &["check", file.to_str().unwrap()]);
}
