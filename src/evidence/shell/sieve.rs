//! A `grep` in a pipe, as the lines that it lets through.

use regex::{Regex, RegexBuilder};

use super::Step;

/// Past this, a pattern is not worth compiling.
const LARGEST_REGEX: usize = 1 << 18;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sieve {
    /// In the syntax of the `regex` crate. A line matches if any does.
    patterns: Vec<String>,
    ignores_case: bool,
    /// Whether it drops the lines that match.
    pub is_inverted: bool,
}

impl Sieve {
    /// `None` unless `stage` prints whole lines, and all those that its patterns choose.
    pub(super) fn of(stage: &Step) -> Option<Self> {
        let is_extended = match stage.program() {
            "grep" => false,
            "egrep" | "rg" => true,
            _ => return None,
        };
        let (mut letters, mut patterns, mut operands) = (String::new(), Vec::new(), Vec::new());
        let mut args = stage.words[1..].iter().map(|word| word.text.as_str());
        while let Some(arg) = args.next() {
            match arg {
                "-e" | "--" => patterns.extend(args.next()),
                "-A" | "-B" | "-C" => drop(args.next()),
                "--line-buffered" | "--color=never" => {}
                _ if arg.starts_with("--") => return None,
                _ if arg.starts_with('-') => letters.push_str(&arg[1..]),
                _ => operands.push(arg),
            }
        }
        if patterns.is_empty() {
            patterns.push(operands.first()?);
        }
        let has_variable = |pattern: &&str| pattern.split('$').skip(1).any(|rest| rest.starts_with(is_name_start));
        let is_known = |letter: char| "vEFPinaABC".contains(letter) || letter.is_ascii_digit();
        if !letters.chars().all(is_known) || patterns.iter().any(has_variable) {
            return None;
        }
        let translate = |pattern: &str| match () {
            _ if letters.contains('F') => regex::escape(pattern),
            _ if is_extended || letters.contains(['E', 'P']) => pattern.to_owned(),
            _ => from_basic(pattern),
        };
        let patterns = patterns.into_iter().map(translate).collect();
        Some(Self { patterns, ignores_case: letters.contains('i'), is_inverted: letters.contains('v') })
    }

    /// Whether it lets all of `lines` through.
    pub fn keeps(&self, lines: &[String]) -> bool {
        let regex = self.compile(&self.patterns.join("|"));
        regex.is_some_and(|regex| lines.iter().all(|line| regex.is_match(line) != self.is_inverted))
    }

    /// Whether each thing that it drops is known: each alternative matches one of `lines`.
    pub fn drops_only(&self, lines: &[&str]) -> bool {
        let mut alternatives = self.patterns.iter().flat_map(|pattern| pattern.split('|'));
        let is_known = |part| self.compile(part).is_some_and(|regex| lines.iter().any(|line| regex.is_match(line)));
        self.is_inverted && alternatives.all(is_known)
    }

    fn compile(&self, pattern: &str) -> Option<Regex> {
        RegexBuilder::new(pattern).case_insensitive(self.ignores_case).size_limit(LARGEST_REGEX).build().ok()
    }
}

fn is_name_start(letter: char) -> bool {
    letter.is_alphabetic() || matches!(letter, '{' | '(')
}

/// In grep's basic syntax, these are operators only behind a backslash.
fn from_basic(pattern: &str) -> String {
    let is_operator = |letter: &char| "|(){}+?".contains(*letter);
    let (mut extended, mut letters) = (String::new(), pattern.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                Some(operator) if is_operator(&operator) => extended.push(operator),
                escaped => extended.extend(['\\'].into_iter().chain(escaped)),
            },
            _ if is_operator(&letter) => extended.extend(['\\', letter]),
            _ => extended.push(letter),
        }
    }
    extended
}
