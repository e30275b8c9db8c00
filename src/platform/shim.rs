//! The batch files through which npm starts a program on Windows. `cmd` can pass on no line break and
//! at most 8,191 characters, so we start what such a file would.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Stands for the shim's own folder.
const OWN_FOLDER: &str = r#""%dp0%\"#;

#[derive(Debug, PartialEq, Eq)]
pub enum Shim {
    Program(PathBuf),
    /// Node's options, and then the script.
    Node(Vec<OsString>),
}

impl Shim {
    /// What the `text` of a batch file in `folder` starts, if npm wrote it.
    pub fn parse(folder: &Path, text: &str) -> Option<Self> {
        let call = text.trim_end().lines().next_back()?.strip_suffix("%*")?.trim_end();
        let (before, target) = call.strip_suffix('"')?.rsplit_once(OWN_FOLDER)?;
        let target = target.split('\\').fold(folder.to_owned(), |path, step| path.join(step));
        if before.is_empty() {
            return Some(Self::Program(target));
        }
        let (_, options) = before.split_once(r#""%_prog%""#).filter(|_| text.contains(r#"SET "_prog=node""#))?;
        Some(Self::Node(options.split_whitespace().map(Into::into).chain([target.into()]).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn npms_shims_give_their_targets_and_other_batch_files_none() {
        let folder = Path::new("npm");
        let parse = |text| Shim::parse(folder, text);
        assert_eq!(
            parse(include_str!("../../tests/fixtures/shims/claude.cmd")),
            Some(Shim::Program(folder.join("node_modules/@anthropic-ai/claude-code/bin/claude.exe")))
        );
        let script: PathBuf = ["npm", "node_modules", "@google", "gemini-cli", "bundle", "gemini.js"].iter().collect();
        assert_eq!(
            parse(include_str!("../../tests/fixtures/shims/gemini.cmd")),
            Some(Shim::Node(vec!["--no-warnings=DEP0040".into(), script.into()]))
        );
        assert_eq!(parse("@echo off\r\nset KEY=1\r\n\"%~dp0\\claude.exe\" %*\r\n"), None);
    }
}
