//! The uncommitted work as a patch that `git apply` takes, without the files that must not or cannot travel.

use std::fs;
use std::path::Path;

use serde::Serialize;

use crate::git::Git;
use crate::platform;
use crate::redact::{self, Redactor};
use crate::sorting;

/// A larger file is not read, however little of it changed.
const LARGEST_FILE: u64 = 8 << 20;
/// Each tracked file takes one call of git.
const MOST_FILES: usize = 300;

/// An uncommitted file.
pub struct Change {
    pub path: String,
    pub is_new: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Secret,
    Binary,
    TooLarge,
    OtherRepository,
    Unreadable,
}

impl Obstacle {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Secret => "holding a secret or personal data",
            Self::Binary => "binary, or not plain UTF-8 text",
            Self::TooLarge => "too large",
            Self::OtherRepository => "in a submodule or another repository",
            Self::Unreadable => "not readable",
        }
    }
}

#[derive(Default)]
pub struct Patch {
    pub text: String,
    pub files: Vec<String>,
    pub left_out: Vec<(String, Obstacle)>,
}

impl Patch {
    /// At most `room` bytes, which the smallest changes get first.
    pub fn of(git: &Git, root: &Path, changes: &[Change], redactor: &Redactor, mut room: usize) -> Self {
        let (mut patch, mut pieces) = (Self::default(), Vec::new());
        for (place, change) in changes.iter().enumerate() {
            let piece =
                if place < MOST_FILES { piece(git, root, change, redactor, room) } else { Err(Obstacle::TooLarge) };
            match piece {
                Ok(text) if text.is_empty() => {}
                Ok(text) => pieces.push((&change.path, text)),
                Err(obstacle) => patch.left_out.push((change.path.clone(), obstacle)),
            }
        }
        sorting::by_key(&mut pieces, |(_, text)| text.len());
        pieces.retain(|(path, text)| {
            let left = room.checked_sub(text.len()).inspect(|left| room = *left);
            patch.left_out.extend(left.is_none().then(|| ((*path).clone(), Obstacle::TooLarge)));
            left.is_some()
        });
        pieces.sort();
        patch.left_out.sort();
        (patch.files, patch.text) = pieces.into_iter().map(|(path, text)| (path.clone(), text)).unzip();
        patch
    }
}

/// Whether even a fingerprint of this file could give something away.
pub fn holds_secret(root: &Path, path: &str, redactor: &Redactor) -> bool {
    let has_findings = |content: String| !redactor.findings(&content).is_empty();
    is_secret_by_name(path) || content_of(&root.join(path)).ok().flatten().is_some_and(has_findings)
}

fn is_secret_by_name(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_template = [".example", ".sample", ".template"].iter().any(|ending| name.ends_with(ending));
    (name == ".env" || name.starts_with(".env.")) && !is_template
}

/// Empty if the file is as the commit holds it.
fn piece(git: &Git, root: &Path, change: &Change, redactor: &Redactor, room: usize) -> Result<String, Obstacle> {
    let file = root.join(&change.path);
    if file.ancestors().take_while(|folder| *folder != root).any(|folder| folder.join(".git").exists()) {
        return Err(Obstacle::OtherRepository);
    }
    let content = content_of(&file)?;
    let text = match &content {
        _ if !change.is_new => git.patch_of(&change.path).ok_or(Obstacle::Unreadable)?,
        Some(content) => new_file(&change.path, &file, content),
        None => String::new(),
    };
    // Escape codes must not reach a terminal, and git's output has lost the bytes that were not UTF-8.
    let plain = text.replace("\r\n", "\n");
    let is_text = redact::printable(&plain) == plain && !text.contains(char::REPLACEMENT_CHARACTER);
    if !is_text || text.lines().any(|line| line.starts_with("Binary files ")) {
        return Err(Obstacle::Binary);
    }
    if text.len() > room {
        return Err(Obstacle::TooLarge);
    }
    // A hunk may show a value without the line that gives it away.
    let shows = |content: &String| {
        let findings = redactor.findings(content);
        findings
            .iter()
            .flat_map(|found| content[found.range.clone()].lines())
            .any(|line| line.trim().len() > 3 && text.contains(line))
    };
    // Names count, while the marks before each line would hide its shape from the rules.
    let lines: Vec<_> = plain.lines().map(|line| line.strip_prefix(['+', '-', ' ']).unwrap_or(line)).collect();
    if is_secret_by_name(&change.path) || !redactor.findings(&lines.join("\n")).is_empty() || content.iter().any(shows)
    {
        return Err(Obstacle::Secret);
    }
    Ok(text)
}

/// None if it is gone. Of a symbolic link, where it leads.
fn content_of(file: &Path) -> Result<Option<String>, Obstacle> {
    let Ok(metadata) = file.symlink_metadata() else { return Ok(None) };
    let bytes = match metadata.len() {
        _ if metadata.is_symlink() => fs::read_link(file).map(|target| target.into_os_string().into_encoded_bytes()),
        // A folder has taken the place of a file.
        _ if metadata.is_dir() => return Ok(None),
        _ if !metadata.is_file() => return Err(Obstacle::Binary),
        ..=LARGEST_FILE => fs::read(file),
        _ => return Err(Obstacle::TooLarge),
    };
    String::from_utf8(bytes.map_err(|_| Obstacle::Unreadable)?).map(Some).map_err(|_| Obstacle::Binary)
}

/// Git makes no patch of a file that it does not track.
fn new_file(path: &str, file: &Path, content: &str) -> String {
    let mode = match file.symlink_metadata() {
        Ok(metadata) if metadata.is_symlink() => "120000",
        Ok(metadata) if platform::is_executable(&metadata) => "100755",
        _ => "100644",
    };
    let [old, new] = ["a", "b"].map(|side| quoted(&format!("{side}/{path}")));
    let mut text = format!("diff --git {old} {new}\nnew file mode {mode}\n");
    if !content.is_empty() {
        text += &format!("--- /dev/null\n+++ {new}\n@@ -0,0 +1,{} @@\n", content.split_inclusive('\n').count());
        text.extend(content.split_inclusive('\n').flat_map(|line| ["+", line]));
        text.extend((!content.ends_with('\n')).then_some("\n\\ No newline at end of file\n"));
    }
    text
}

/// As git writes a name that could be misread.
fn quoted(name: &str) -> String {
    let escaped = name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\t', "\\t");
    if escaped == name && !name.contains(' ') { escaped } else { format!("\"{escaped}\"") }
}
