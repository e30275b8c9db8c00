//! The files that a shell line prints.

use crate::evidence::{Script, Step, View};
use crate::platform::System;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileRead {
    /// As the line names it, behind the folder that `cd` led to.
    pub path: String,
    pub whole: bool,
}

pub fn files_printed(script: &Script) -> Vec<FileRead> {
    script.steps.iter().filter(|step| step.view != View::Discarded && !edits(step)).flat_map(printed_by).collect()
}

/// Whether it is one of the ways in which agents edit through the shell.
pub fn edits(step: &Step) -> bool {
    let is_in_place = |word: &&str| word.starts_with("-i") || word.starts_with("-pi") || *word == "--in-place";
    let is_kept = |file: &String| !file.starts_with("/dev/") && !file.starts_with("/tmp/");
    match step.program() {
        "sed" | "perl" => step.texts().iter().any(is_in_place),
        "cat" | "echo" | "printf" => step.redirects.iter().any(is_kept),
        program => program == "apply_patch",
    }
}

fn printed_by(step: &Step) -> Vec<FileRead> {
    let words = step.texts();
    let arguments = words.get(1..).unwrap_or_default();
    let has = |flags: &[&str]| arguments.iter().any(|word| flags.iter().any(|flag| word.eq_ignore_ascii_case(flag)));
    let is_count = |word: &str| word.chars().all(|character| character.is_ascii_digit() || "+:".contains(character));
    let operands = arguments.iter().copied().filter(|word| !word.starts_with('-') && !is_count(word));
    let (skipped, whole) = match step.program().to_ascii_lowercase().as_str() {
        "cat" | "nl" | "less" | "more" => (0, true),
        "bat" | "get-content" | "gc" => (0, !has(&["-r", "--line-range", "-TotalCount", "-Head", "-Tail"])),
        "head" | "tail" => (0, false),
        "sed" => (arguments.iter().filter(|word| **word == "-e").count().max(1), false),
        "handoff" if arguments.starts_with(&["docs", "read"]) => (2, false),
        _ => return Vec::new(),
    };
    let read = |path: &str| FileRead {
        path: System::THIS.with_slashes(&std::path::Path::new(&step.folder).join(path)),
        whole: whole && step.is_shown_whole(),
    };
    operands.skip(skipped).map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shell_reads_are_whole_or_in_part() {
        for (line, expected) in [
            ("cat a.md 'b c.md'", &[("a.md", true), ("b c.md", true)][..]),
            ("cd docs && sed -n '1,80p' a.md", &[("docs/a.md", false)]),
            ("nl -ba a.md | sed -n 5,9p; tail -n 20 b.md", &[("a.md", false), ("b.md", false)]),
            ("handoff docs read a.md#2.1", &[("a.md#2.1", false)]),
            ("cargo test | tail -5; cat a.md > b.md; sed -i s/a/b/ c.md", &[]),
        ] {
            let found = files_printed(&Script::parse(line));
            assert_eq!(
                found.iter().map(|read| (read.path.as_str(), read.whole)).collect::<Vec<_>>(),
                expected,
                "{line}"
            );
        }
    }
}
