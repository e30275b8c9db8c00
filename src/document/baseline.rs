//! The state of the project that a handoff was written against.

use serde::{Deserialize, Serialize};

/// It stands in the front matter, which may be committed: so it is short, and its paths are relative.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Baseline {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The files that the handoff names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub named: Vec<FileState>,
    /// Other files that differed from the commit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uncommitted: Vec<FileState>,
    /// One fingerprint for all the uncommitted files that there was no room to list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unlisted: Option<String>,
    /// The stashes that the session made and left.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stashes: Vec<String>,
    /// What could not be told about that moment, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown: Option<String>,
}

/// Written as `sha256sum` would: the content, a space, the path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct FileState {
    pub path: String,
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Fingerprint(String),
    Absent,
    /// Whatever the baseline's commit holds.
    Committed,
    /// Lost: the file had been written again by the time the baseline was worked out.
    Overwritten,
}

impl From<FileState> for String {
    fn from(file: FileState) -> Self {
        let content = match &file.content {
            Content::Fingerprint(fingerprint) => fingerprint,
            Content::Absent => "absent",
            Content::Committed => "committed",
            Content::Overwritten => "overwritten",
        };
        format!("{content} {}", file.path)
    }
}

impl TryFrom<String> for FileState {
    type Error = &'static str;

    fn try_from(line: String) -> Result<Self, Self::Error> {
        let (content, path) = line.split_once(' ').ok_or("expected a fingerprint, a space and a path")?;
        let content = match content {
            "absent" => Content::Absent,
            "committed" => Content::Committed,
            "overwritten" => Content::Overwritten,
            fingerprint => Content::Fingerprint(fingerprint.into()),
        };
        Ok(Self { path: path.into(), content })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn survives_yaml_whatever_the_paths() {
        let file = |path: &str, content| FileState { path: path.into(), content };
        let baseline = Baseline {
            branch: Some("no".into()),
            commit: Some("123456789012".into()),
            named: vec![file("a: b #c\n---\n.rs", Content::Fingerprint("1e10".into())), file(" x", Content::Absent)],
            uncommitted: vec![file("割引.py", Content::Overwritten), file("-", Content::Committed)],
            ..Baseline::default()
        };
        let yaml = serde_saphyr::to_string(&baseline).unwrap();
        assert_eq!(serde_saphyr::from_str::<Baseline>(&yaml).unwrap(), baseline);
    }
}
