//! Runs one rule on a few files.

use std::fs;

use super::Rule;
use crate::settings::{Context, Environment};

/// Each finding of `rule` as `path:line: message`, then ` | ` and its fix.
pub fn findings(rule: &Rule, files: &[(&str, &str)]) -> Vec<String> {
    let scratch = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(scratch.path()).unwrap();
    for (path, text) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    let report = crate::docs::lint::lint(&Context::load(Environment::bare(&root, &root)).unwrap(), &[]).unwrap();
    let of_rule = report.findings.iter().filter(|finding| finding.rule == rule.name);
    of_rule.map(|found| format!("{}:{}: {} | {}", found.path, found.line, found.message, found.fix)).collect()
}

/// Asserts that there is one finding for each of `expected`, which holds a part of it.
#[track_caller]
pub fn assert_finds(rule: &Rule, files: &[(&str, &str)], expected: &[&str]) {
    let found = findings(rule, files);
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(|(found, part)| found.contains(part));
    assert!(agree, "expected {expected:#?}, found {found:#?}");
}

pub fn prose(lines: usize) -> String {
    "The parser reads one record at a time.\n".repeat(lines)
}

/// `text` once for each number from 1 to `times`, which stands in for `{}`.
pub fn numbered(times: usize, text: &str) -> String {
    (1..=times).map(|number| text.replace("{}", &number.to_string())).collect()
}
