//! A foreign text as lines under titles, whichever way its writer marked them.

use std::ops::Range;

use crate::markdown::{FrontMatter, Outline};
use crate::text::fences::unwrapped;

/// A text as plain Markdown: without a fence around it all or comments, and with headings for tags.
pub struct Plain<'a> {
    pub front_matter: Option<FrontMatter<'a>>,
    pub text: String,
    pub outline: Outline,
}

impl<'a> Plain<'a> {
    pub fn of(text: &'a str) -> Self {
        let text = unwrapped(text);
        let front_matter = FrontMatter::of(text);
        let written = &text[front_matter.map_or(0, |front_matter| front_matter.end)..];
        let outline = Outline::of(written);
        if !written.contains('<') {
            return Self { front_matter, text: written.to_owned(), outline };
        }
        let text = without_markup(written, &outline);
        Self { front_matter, outline: Outline::of(&text), text }
    }
}

fn without_markup(text: &str, outline: &Outline) -> String {
    let mut plain = String::with_capacity(text.len());
    let (mut offset, mut in_comment) = (0, false);
    let mut open_tags = Vec::new();
    for line in text.split_inclusive('\n') {
        let is_code = outline.in_code_block(offset + line.len() - line.trim_start_matches(' ').len());
        offset += line.len();
        let trimmed = line.trim();
        if in_comment || (!is_code && trimmed.starts_with("<!--")) {
            let rest = line.split_once("-->").map(|(_, rest)| rest);
            in_comment = rest.is_none();
            plain.push_str(rest.unwrap_or_default());
        } else if let Some((name, rest)) = opening_tag(trimmed).filter(|_| !is_code) {
            open_tags.push(format!("</{name}>"));
            let level = "#".repeat((open_tags.len() + 1).min(6));
            plain.push_str(&format!("\n{level} {}\n", name.replace(['_', '-'], " ")));
            push_closing(&mut plain, rest, &mut open_tags);
            plain.push('\n');
        } else {
            push_closing(&mut plain, line, &mut open_tags);
        }
    }
    plain
}

/// Adds `line`, and an untitled heading in place of a closing tag at its end.
fn push_closing(plain: &mut String, line: &str, open_tags: &mut Vec<String>) {
    match open_tags.last().and_then(|closing| line.trim_end().strip_suffix(closing.as_str())) {
        Some(before) => {
            plain.push_str(&format!("{before}\n\n{}\n", "#".repeat((open_tags.len() + 1).min(6))));
            open_tags.pop();
        }
        None => plain.push_str(line),
    }
}

/// The name of a tag such as `<next_action>` that opens `line`, and what follows it.
fn opening_tag(line: &str) -> Option<(&str, &str)> {
    const HTML: [&str; 9] =
        ["details", "summary", "table", "thead", "tbody", "strong", "center", "blockquote", "small"];
    let (name, rest) = line.strip_prefix('<')?.split_once('>')?;
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte));
    let stands_alone = rest.is_empty() || rest.ends_with(&format!("</{name}>"));
    (is_name && stands_alone && name.len() > 3 && !["code", "span"].contains(&name) && !HTML.contains(&name))
        .then_some((name, rest))
}

#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// Counted from 0.
    pub number: usize,
    /// Without the marks of a quote.
    pub text: &'a str,
    pub is_code: bool,
}

impl<'a> Line<'a> {
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    /// The level and title of a heading, also of one that was quoted.
    pub fn heading(&self) -> Option<(usize, &'a str)> {
        let title = self.text.trim_start_matches('#');
        let level = self.text.len() - title.len();
        (!self.is_code && level > 0 && (title.is_empty() || title.starts_with(' '))).then(|| (level, title.trim()))
    }

    /// What follows the bullet or number of a list item.
    pub fn item(&self) -> Option<&'a str> {
        let text = self.text.trim_start();
        let after_digits = text.trim_start_matches(|character: char| character.is_ascii_digit());
        let rest = match text.len() - after_digits.len() {
            0 => text.strip_prefix(['-', '*', '+', '•', '・'])?,
            1..=3 => after_digits.strip_prefix(['.', ')', '、'])?,
            _ => return None,
        };
        let is_spaced = rest.is_empty()
            || rest.starts_with([' ', '\t'])
            || text.starts_with('・')
            || after_digits.starts_with('、');
        (!self.is_code && is_spaced).then(|| rest.trim())
    }

    /// A line such as `**Verify**` or `Verify:`, which serves as a heading.
    pub fn is_label(&self) -> bool {
        let text = self.text.trim();
        let is_marked = text.ends_with([':', '：']) || text.starts_with("**") && text.ends_with("**");
        !self.is_code && self.item().is_none() && text.len() < 60 && is_marked
    }

    pub fn is_table_row(&self) -> bool {
        !self.is_code && self.text.trim_start().starts_with('|')
    }

    /// A ruled line, the underline of a title or that of a table's head.
    pub fn is_rule(&self) -> bool {
        !self.is_code && self.text.trim().len() > 2 && self.text.chars().all(|character| "-=*_|: ".contains(character))
    }
}

/// A [`Plain`] text, line by line.
pub struct Page<'a> {
    pub lines: Vec<Line<'a>>,
    pub outline: &'a Outline,
}

impl<'a> Page<'a> {
    pub fn of(plain: &'a Plain) -> Self {
        let mut offset = 0;
        let lines = plain.text.split_inclusive('\n').enumerate().map(|(number, line)| {
            let is_code = plain.outline.in_code_block(offset + line.trim_end().len().saturating_sub(1));
            offset += line.len();
            let mut text = line.trim_end();
            while let Some(quoted) = text.strip_prefix('>') {
                text = quoted.strip_prefix(' ').unwrap_or(quoted);
            }
            Line { number, text, is_code }
        });
        Self { lines: lines.collect(), outline: &plain.outline }
    }

    /// The numbers of the lines that hold `bytes`.
    pub fn numbers(&self, bytes: Range<usize>) -> Range<usize> {
        match bytes.is_empty() {
            true => 0..0,
            false => self.outline.line_at(bytes.start) - 1..self.outline.line_at(bytes.end - 1),
        }
    }
}
