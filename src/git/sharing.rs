//! Questions about what another clone has, and what it would need.

use super::{CommitId, Git};

impl Git<'_> {
    /// The address of the remote called `origin`, or else of the first.
    pub fn remote_address(&self) -> Option<String> {
        let settings = self.fields(&["config", "-z", "--get-regexp", r"^remote\..*\.url$"])?;
        let remotes: Vec<_> = settings.iter().filter_map(|setting| setting.split_once('\n')).collect();
        let (_, address) = remotes.iter().find(|(key, _)| *key == "remote.origin.url").or(remotes.first())?;
        Some((*address).to_owned())
    }

    /// The remote branches that held `commit` when they were last fetched or pushed, as in `origin/main`.
    pub fn remote_branches_with(&self, commit: &CommitId) -> Vec<String> {
        let names =
            self.output(&["for-each-ref", "--format=%(refname)", "--contains", commit.as_str(), "refs/remotes"]);
        let names = names.iter().flat_map(|names| names.lines()).filter(|name| !name.ends_with("/HEAD"));
        names.filter_map(|name| name.strip_prefix("refs/remotes/")).map(String::from).collect()
    }

    /// The patch from `HEAD` to the working tree for one tracked file. Bytes that are not UTF-8 are replaced.
    pub fn patch_of(&self, path: &str) -> Option<String> {
        let options = ["--patch", "--unified=3", "--no-renames", "--src-prefix=a/", "--dst-prefix=b/"];
        self.output(&[&["diff-index"], &options[..], &["HEAD", "--", path]].concat())
    }
}
