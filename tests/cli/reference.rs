//! The generated manual: the command reference, completions and man pages. And the demo.

use std::fs;
use std::path::Path;

use crate::sealed::{Done, Sealed};

/// Each command's `--help`, depth first.
fn help_pages(sealed: &Sealed, command: &[&str], pages: &mut String) {
    let help = sealed.run(&[command, &["--help"]].concat()).ok();
    let lines: Vec<_> = help.lines().map(str::trim_end).collect();
    *pages += &format!("\n## {}\n\n```text\n{}\n```\n", [&["handoff"], command].concat().join(" "), lines.join("\n"));
    let listed = lines.iter().skip_while(|line| !line.ends_with("<COMMAND>")).take_while(|line| **line != "Options:");
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for name in names.filter(|name| !["", "help"].contains(name)) {
        help_pages(sealed, &[command, &[name]].concat(), pages);
    }
}

/// It is also the snapshot of the command line, whose commands and flags are a promise.
#[test]
fn the_command_reference_is_current() {
    let mut reference = String::from(
        "# Command reference\n\n<!-- Generated from --help: run `UPDATE_REFERENCE=1 cargo test reference`. Do not edit. -->\n\n\
         Exit code 0 means done, 1 that the answer is no (a check failed, or there are findings), and 2 that the command could\n\
         not do its work. Results go to stdout, notices to stderr.\n",
    );
    help_pages(&Sealed::new(), &[], &mut reference);
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/commands.md");
    if std::env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(&path, &reference).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == reference,
        "run `UPDATE_REFERENCE=1 cargo test reference`, and review the diff"
    );
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let sealed = Sealed::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh", "man"] {
        assert!(sealed.run(&["completions", shell]).ok().contains("pickup"), "{shell}");
    }
    let script = sealed.run(&["completions", "bash"]).ok();
    Done::of(sealed.program("bash").arg("-n"), script.as_bytes()).ok();
    sealed.run(&["completions", "man", "--dir", "man pages"]).ok();
    assert!(sealed.read("man pages/handoff-docs-lint.1").contains(".TH"));
}

#[test]
fn the_demo_makes_the_round_trip_and_leaves_nothing() {
    let mut sealed = Sealed::new();
    let files = |sealed: &Sealed| ignore::WalkBuilder::new(&sealed.home).standard_filters(false).build().count();
    let before = files(&sealed);
    for path in ["/usr/bin:/bin", "/nowhere"] {
        sealed.set("PATH", path);
        let demo = sealed.run(&["demo"]).ok();
        for shown in [
            "**Contradicted**. The check failed [e8]",
            "> AssertionError: 100 != 900",
            "# Fork: find the missing cent",
            "# Return: ",
            "lines no longer add up",
        ] {
            assert!(demo.contains(shown), "{shown}: {demo}");
        }
        assert_eq!(files(&sealed), before);
    }
}

#[test]
fn help_groups_every_command_by_its_job() {
    let sealed = Sealed::new();
    let help = sealed.run(&["--help"]).ok();
    assert_eq!([sealed.run(&["help"]).ok(), sealed.run(&[]).refusal()], [&*help; 2]);
    let first = help.lines().skip_while(|line| *line != "Every day:").skip(1).take_while(|line| !line.is_empty());
    let names: Vec<_> = first.filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(names, ["pickup", "launch", "write", "board", "search"]);
    assert!(!help.contains("\nOther:"), "give the new command a group in src/cli/help.rs: {help}");
}
