//! Draws the picker: what was typed, the list, the pickup beside it, and the keys.

use std::io::{self, IsTerminal};

use ::console::{Alignment, Key, Term, measure_text_width, pad_str};
use anstyle::Style;

use super::Choice;
use crate::cli::console::{BOLD, DIM};
use crate::error::{Error, OrError, Result};
use crate::platform::keyboard::Keyboard;
use crate::redact;
use crate::text::prose;

const ENTER_ALTERNATE_SCREEN: &str = "\x1b[?1049h";
const LEAVE_ALTERNATE_SCREEN: &str = "\x1b[?1049l";

pub struct Frame<'a> {
    pub typed: &'a str,
    pub choices: &'a [Choice],
    pub selected: usize,
    pub preview: &'a str,
    pub scroll: usize,
    pub help: &'a str,
}

/// Gives the terminal back as it was when it is dropped.
pub struct Screen {
    terminal: Term,
    keyboard: Keyboard,
}

impl Screen {
    pub fn take() -> Result<Self> {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            return Err(Error::new("the picker needs a terminal").hint("leave out --interactive"));
        }
        let screen = Self { terminal: Term::stderr(), keyboard: Keyboard::take().or_error(cannot)? };
        screen.terminal.write_str(ENTER_ALTERNATE_SCREEN).or_error(cannot)?;
        Ok(screen)
    }

    pub fn key(&self) -> Result<Key> {
        self.terminal.read_key_raw().or_error(cannot)
    }

    pub fn has_keys_waiting(&self) -> bool {
        self.keyboard.has_keys_waiting()
    }

    pub fn draw(&self, frame: &Frame) -> Result<()> {
        let (height, width) = self.terminal.size();
        let (height, width) = (usize::from(height).saturating_sub(2), usize::from(width).max(20) - 1);
        let (left, right) = (width * 2 / 5, width - width * 2 / 5 - " │ ".chars().count());
        let cell =
            |text: &str, width| pad_str(&redact::printable(text), width, Alignment::Left, Some("…")).into_owned();
        let first = (frame.selected + 1).saturating_sub((height / 2).max(1));
        let mut list = frame.choices.iter().enumerate().skip(first).flat_map(|(place, choice)| {
            let (mark, style) = if place == frame.selected { ("> ", BOLD.invert()) } else { ("  ", Style::new()) };
            [(style, format!("{mark}{}", choice.title)), (DIM, format!("  {}", prose::one_line(&choice.facts)))]
        });
        let passages = frame.choices.get(frame.selected).into_iter().flat_map(|choice| &choice.passages);
        let lines = passages.flat_map(|passage| [passage.as_str(), ""]).chain(frame.preview.lines());
        let mut preview = lines.flat_map(|line| wrapped(line, right)).skip(frame.scroll);
        let count = format!("  {DIM}{} found{DIM:#}", frame.choices.len());
        let prompt = format!("Find: {}", frame.typed);
        let mut text = format!("\x1b[H{}\r\n", pad_str(&(prompt.clone() + &count), width, Alignment::Left, Some("…")));
        for _ in 0..height {
            let (style, entry) = list.next().unwrap_or_default();
            text += &format!(
                "{style}{}{style:#} {DIM}│{DIM:#} {}\x1b[K\r\n",
                cell(&entry, left),
                cell(&preview.next().unwrap_or_default(), right)
            );
        }
        text += &format!("{BOLD}{}{BOLD:#}\x1b[1;{}H", cell(frame.help, width), measure_text_width(&prompt) + 1);
        self.terminal.write_str(&text).or_error(cannot)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // With the terminal gone there is nothing to give back.
        let _ = self.terminal.write_str(LEAVE_ALTERNATE_SCREEN);
    }
}

fn wrapped(line: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in line.replace('\t', " ").split_inclusive(|next| next == ' ' || crate::text::words::is_unspaced(next)) {
        match lines
            .last_mut()
            .filter(|last| last.is_empty() || measure_text_width(last) + measure_text_width(word) <= width)
        {
            Some(last) => last.push_str(word),
            None => lines.push(word.into()),
        }
    }
    lines
}

fn cannot() -> String {
    "cannot use the terminal".into()
}
