//! The blocks of a section, each of which reads back as itself wherever it is put.

use crate::text::{fences, prose};

/// A bullet, a fenced block, or a run of lines (a paragraph, a quote, a table). Its Markdown reads
/// back as this one block wherever it stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block(String);

impl Block {
    pub fn bullet(text: &str) -> Self {
        let mut lines = text.trim().lines().map(str::trim_end);
        let mut markdown = format!("- {}", lines.next().unwrap_or_default()).trim_end().to_owned();
        for line in lines {
            markdown += if line.is_empty() { "\n" } else { "\n  " };
            markdown += line;
        }
        Self(markdown)
    }

    /// One line of ours.
    pub fn sentence(text: &str) -> Self {
        Self(prose::one_line(text))
    }

    /// Somebody's text, after a line of ours that may be empty.
    pub fn quote(lead: &str, text: &str) -> Self {
        Self(format!("{}\n{}", prose::one_line(lead), prose::quoted(text)).trim_start().to_owned())
    }

    pub fn shell(lines: &str) -> Self {
        Self(prose::fenced("sh", lines))
    }

    /// The blocks of Markdown that holds no heading. No line of it is lost.
    pub fn split(markdown: &str) -> Vec<Self> {
        let mut splitter = Splitter::default();
        markdown.lines().for_each(|line| splitter.push(line));
        splitter.finish()
    }

    /// Markdown that [`Self::markdown`] gave.
    pub fn from_markdown(markdown: &str) -> Self {
        Self(markdown.to_owned())
    }

    pub fn markdown(&self) -> &str {
        &self.0
    }

    pub fn is_bullet(&self) -> bool {
        bullet_marker(&self.0).is_some()
    }

    /// What stands inside a fenced block.
    pub fn code(&self) -> Option<&str> {
        fences::opening_marks(&self.0)?;
        let (_, rest) = self.0.split_once('\n')?;
        Some(rest.rsplit_once('\n').map_or("", |(code, _)| code))
    }

    /// What a quote quotes.
    pub fn quoted(&self) -> Option<String> {
        let lines = self.0.lines().filter_map(|line| line.strip_prefix('>'));
        let lines: Vec<_> = lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
        (!lines.is_empty() && self.code().is_none()).then(|| lines.join("\n"))
    }

    /// Its start in about `bytes`. Half a command would mislead, so code keeps whole lines.
    #[must_use]
    pub fn cut(&self, bytes: usize) -> Self {
        let start = &self.0[..self.0.floor_char_boundary(bytes.saturating_sub(16))];
        if let Some(fence) = fences::opening_marks(&self.0) {
            let lines = start.rsplit_once('\n').map_or(fence, |(lines, _)| lines);
            return Self(format!("{lines}\n# …\n{fence}"));
        }
        let word_end = start.rfind(char::is_whitespace).filter(|&space| space > 2 && start.len() - space < 24);
        Self(format!("{} …", start[..word_end.unwrap_or(start.len())].trim_end()))
    }

    /// Its text without a bullet's marker and indentation.
    pub fn text(&self) -> String {
        match bullet_marker(&self.0) {
            Some(marker) => self.0[marker..].trim_start().replace("\n  ", "\n"),
            None => self.0.clone(),
        }
    }
}

/// The blocks as the body of a section.
pub fn join<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> String {
    let mut body = String::new();
    let mut after_bullet = false;
    for block in blocks {
        if !(body.is_empty() || after_bullet && block.is_bullet()) {
            body.push('\n');
        }
        body += block.markdown();
        body.push('\n');
        after_bullet = block.is_bullet();
    }
    body
}

/// Gathers lines into blocks.
#[derive(Default)]
pub struct Splitter {
    blocks: Vec<Block>,
    blank_lines: usize,
    open_fence: Option<String>,
}

impl Splitter {
    pub fn in_fence(&self) -> bool {
        self.open_fence.is_some()
    }

    pub fn push(&mut self, line: &str) {
        let bare = line.trim();
        if let Some(open) = &self.open_fence {
            let closes = fences::closes(open, line);
            self.open_fence.take_if(|_| closes);
            return self.extend(if closes { bare } else { line });
        }
        if bare.is_empty() {
            self.blank_lines += 1;
            return;
        }
        let last = self.blocks.last().filter(|block| block.code().is_none());
        let in_bullet = last.is_some_and(Block::is_bullet);
        let opens_block = fences::opening_marks(bare).is_some() || bullet_marker(bare).is_some();
        let runs_on = last.is_some() && self.blank_lines == 0 && !opens_block;
        if in_bullet && line.starts_with([' ', '\t']) {
            self.extend(line.trim_end());
        } else if in_bullet && runs_on {
            self.extend(&format!("  {bare}"));
        } else {
            // A line that would read as a heading, or underline one, stays text.
            let looks_like_heading = bare.trim_start_matches('#').chars().next().is_none_or(char::is_whitespace)
                || runs_on && (bare.bytes().all(|byte| byte == b'-') || bare.bytes().all(|byte| byte == b'='));
            let line = if looks_like_heading { format!("\\{bare}") } else { bare.to_owned() };
            self.open_fence = fences::opening_marks(bare).map(str::to_owned);
            if runs_on { self.extend(&line) } else { self.blocks.push(Block(line)) }
        }
        self.blank_lines = 0;
    }

    pub fn finish(mut self) -> Vec<Block> {
        if let Some(fence) = self.open_fence.take() {
            self.extend(&fence);
        }
        self.blocks
    }

    fn extend(&mut self, line: &str) {
        if let Some(Block(markdown)) = self.blocks.last_mut() {
            *markdown += &"\n".repeat(self.blank_lines + 1);
            *markdown += line;
        }
    }
}

/// The length of the list marker that opens `text`.
fn bullet_marker(text: &str) -> Option<usize> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let marks: &[u8] = if digits == 0 { b"-*+" } else { b".)" };
    let bytes = text.as_bytes();
    let spaced = bytes.get(digits + 1).is_none_or(u8::is_ascii_whitespace);
    (digits < 4 && marks.contains(bytes.get(digits)?) && spaced).then_some(digits + 1)
}
