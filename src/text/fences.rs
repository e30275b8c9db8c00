//! Fenced code in Markdown, as pulldown-cmark finds it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fence {
    /// From its opening marks to its closing ones, or to the end of what holds it.
    pub bytes: Range<usize>,
    /// In lower case. May be empty.
    pub language: String,
    pub code: String,
}

pub fn fences(text: &str) -> Vec<Fence> {
    let mut fences = Vec::new();
    let mut marks = memchr::memchr2_iter(b'`', b'~', text.as_bytes());
    if !marks.any(|at| text[at..].starts_with("```") || text[at..].starts_with("~~~")) {
        return fences;
    }
    let mut open = None;
    for (event, bytes) in Parser::new(text).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                let language = info.split_whitespace().next().unwrap_or_default().to_lowercase();
                open = Some(Fence { bytes, language, code: String::new() });
            }
            (Event::Text(code), Some(fence)) => fence.code += &code,
            (Event::End(TagEnd::CodeBlock), _) => fences.extend(open.take()),
            _ => {}
        }
    }
    fences
}

/// The backticks or tildes that open a fenced block at the very start of `text`.
pub fn opening_marks(text: &str) -> Option<&str> {
    let mark = text.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let marks = &text[..text.len() - text.trim_start_matches(mark).len()];
    (fences(text.lines().next()?).first()?.bytes.start == 0).then_some(marks)
}

/// Whether `line` ends the block that `marks` opened.
pub fn closes(marks: &str, line: &str) -> bool {
    let bare = line.trim();
    line.len() - line.trim_start().len() < 4 && bare.starts_with(marks) && opening_marks(bare) == Some(bare)
}

/// The stretches of `text` between its fenced blocks.
pub fn outside_fences(text: &str) -> impl Iterator<Item = &str> {
    let blocks = fences(text).into_iter().map(|fence| fence.bytes).chain(std::iter::once(text.len()..text.len()));
    blocks.scan(0, |from, block| Some(&text[std::mem::replace(from, block.end)..block.start]))
}

/// A model's answer without the `markdown` fence that it came in. Models do not lengthen that fence for those inside it.
pub fn unwrapped(text: &str) -> &str {
    let inside = || {
        let (opening, rest) = text.trim().split_once('\n')?;
        let (inside, closing) = rest.rsplit_once('\n')?;
        let is_markdown = matches!(fences(opening).first()?.language.as_str(), "markdown" | "md");
        (is_markdown && !fences(closing).is_empty()).then_some(inside)
    };
    inside().unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_open_and_close_a_block() {
        let opened = ["````sh\nx", "~~~ a`b", "```a`b", "`` x", "- ```"].map(opening_marks);
        assert_eq!(opened, [Some("````"), Some("~~~"), None, None, None]);
        let closed = ["````", " ``` ", "    ```", "```sh", "~~~"].map(|line| closes("```", line));
        assert_eq!(closed, [true, true, false, false, false]);
    }

    #[test]
    fn a_fence_ends_at_its_own_marks() {
        let text = "Before\n1. ````Sh x\n   a\n   ```\n   ````\nAfter ```b```\n~~~\nopen";
        let found: Vec<_> = fences(text).into_iter().map(|fence| [fence.language, fence.code]).collect();
        assert_eq!(found, [["sh", "a\n```\n"], ["", "open"]]);
        assert_eq!(outside_fences(text).collect::<Vec<_>>(), ["Before\n1. ", "\nAfter ```b```\n", ""]);
    }
}
