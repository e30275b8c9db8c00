//! A last line that marks a file as ours. Its checksum shows whether anyone has edited the file
//! since, whichever version wrote it and on whichever machine.

use sha2::{Digest, Sha256};

use crate::text::prose;

const WORDS: &str = "Written by `handoff install`, which leaves it alone once edited. Checksum ";

/// What opens and closes a comment.
pub type Comment = (&'static str, &'static str);

pub const MARKDOWN: Comment = ("<!-- ", " -->");
pub const SCRIPT: Comment = ("// ", "");

#[derive(Debug, PartialEq, Eq)]
pub enum Author {
    Us,
    UsThenEdited,
    Other,
}

pub fn stamped(body: &str, (open, close): Comment) -> String {
    let front = format!("{}\n\n{open}", body.trim_end());
    format!("{front}{WORDS}{}{close}\n", checksum(&front))
}

pub fn author(text: &str, (_, close): Comment) -> Author {
    // git may have changed the line endings of a project's copy.
    let text = text.replace("\r\n", "\n");
    match text.rsplit_once(WORDS) {
        Some((front, rest)) if rest.trim_end() == format!("{}{close}", checksum(front)) => Author::Us,
        Some(_) => Author::UsThenEdited,
        None => Author::Other,
    }
}

fn checksum(text: &str) -> String {
    prose::hex(&Sha256::digest(text)[..4])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_anywhere_shows_but_line_endings_do_not() {
        let ours = stamped("# Skill\nText.\n", MARKDOWN);
        assert_eq!(author(&ours.replace('\n', "\r\n"), MARKDOWN), Author::Us);
        assert_eq!(author(&ours.replace("Text", "Mine"), MARKDOWN), Author::UsThenEdited);
        assert_eq!(author(&format!("{ours}More.\n"), MARKDOWN), Author::UsThenEdited);
        assert_eq!(author("# Skill\nText.\n", MARKDOWN), Author::Other);
    }
}
