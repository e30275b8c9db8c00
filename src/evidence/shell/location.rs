//! The folder that a shell is in, from the one that its line started in.

use crate::session::recorded_path;

#[derive(Clone, Default)]
pub(super) struct Location {
    pub folder: String,
    previous: String,
    stack: Vec<String>,
}

impl Location {
    /// Follows `cd`, `pushd` and `popd`, and ignores any other command.
    pub fn follow(&mut self, words: &[&str]) {
        let folder = match words {
            ["cd", "-"] => self.previous.clone(),
            ["cd"] => "~".into(),
            ["popd", ..] => self.stack.pop().unwrap_or_else(|| self.folder.clone()),
            ["cd" | "pushd", .., target] => recorded_path::join(&self.folder, target),
            _ => return,
        };
        self.stack.extend((words[0] == "pushd").then(|| self.folder.clone()));
        self.previous = std::mem::replace(&mut self.folder, folder);
    }
}
