//! A quick split of a line into commands, which never fails and knows no grammar.
//!
//! It decides whether a line is worth parsing, and stands in for the parser on lines that are too
//! large. A backslash is an ordinary character here, as in a Windows path.

use super::call::is_assignment;
use super::location::Location;
use super::{Call, Flow, Script, Step, Word};
use crate::evidence::outcome::Hidden;

/// More commands than this in one line are a generated script, not something to weigh one by one.
const MOST_SEGMENTS: usize = 200;

/// The text between two operators.
#[derive(Debug, Default)]
pub struct Segment<'a> {
    /// As written, with their quotes.
    pub words: Vec<&'a str>,
    pub redirects: Vec<&'a str>,
    pub piped_into: bool,
}

impl<'a> Segment<'a> {
    pub fn texts(&self) -> Vec<&'a str> {
        self.words.iter().map(|word| unquoted(word)).collect()
    }
}

/// Whether a line only looks at things, or waits for them.
pub fn only_looks(line: &str) -> bool {
    const PROGRAMS: &[&str] = &[
        "cat", "cd", "diff", "du", "echo", "find", "grep", "head", "ls", "nl", "printf", "pwd", "rg", "sleep", "stat",
        "tail", "true", "wc", "which",
    ];
    const SUBCOMMANDS: &[&str] = &["blame", "diff", "list", "log", "ls-files", "rev-parse", "show", "view"];
    segments(line).iter().filter(|segment| !segment.piped_into).all(|segment| {
        let looks = |call: Call| {
            PROGRAMS.contains(&call.program)
                || matches!(call.subcommand(), "status" | "wait")
                || matches!(call.program, "git" | "gh" | "glab")
                    && call.operands(&["-C", "-c", "-m"]).iter().take(2).any(|it| SUBCOMMANDS.contains(it))
                || call.has(&["--version", "--help"])
                || call.program == "sed" && call.has(&["-n"])
                || call.program == "awk" && !["-i ", " > ", "system("].iter().any(|writes| line.contains(writes))
        };
        segment.redirects.iter().all(|path| *path == "/dev/null") && Call::of(&segment.texts()).is_none_or(looks)
    })
}

pub fn segments(line: &str) -> Vec<Segment<'_>> {
    const KEYWORDS: &[&str] = &["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"];
    let bytes = line.as_bytes();
    let (mut segments, mut segment) = (Vec::new(), Segment::default());
    let (mut at, mut heredoc_end) = (0, None);
    while at < bytes.len() && segments.len() < MOST_SEGMENTS {
        match bytes[at] {
            b' ' | b'\t' | b'\r' => at += 1,
            b'\\' if bytes.get(at + 1) == Some(&b'\n') => at += 2,
            b'#' => at += memchr::memchr(b'\n', &bytes[at..]).unwrap_or(bytes.len() - at),
            b'<' | b'>' => {
                let length = bytes[at..].iter().take_while(|byte| matches!(byte, b'<' | b'>' | b'&' | b'-')).count();
                let operator = &line[at..at + length];
                let start = line.len() - line[at + length..].trim_start_matches(' ').len();
                at = word_end(bytes, start);
                match operator {
                    "<<" | "<<-" => heredoc_end = Some(unquoted(&line[start..at]).trim_start_matches('\\')),
                    ">" | ">>" => segment.redirects.push(unquoted(&line[start..at])),
                    _ => {}
                }
            }
            operator @ (b';' | b'&' | b'|' | b'(' | b')' | b'\n') => {
                let doubled = operator != b'\n' && bytes.get(at + 1) == Some(&operator);
                at += 1 + usize::from(doubled);
                if !segment.words.is_empty() || !segment.redirects.is_empty() {
                    segments.push(std::mem::take(&mut segment));
                }
                segment.piped_into = operator == b'|' && !doubled;
                if let Some(end) = heredoc_end.take_if(|_| operator == b'\n') {
                    let mut body = line[at..].split_inclusive('\n').inspect(|text| at += text.len());
                    body.find(|text| text.trim() == end);
                }
            }
            _ => {
                let start = at;
                at = word_end(bytes, start);
                let word = &line[start..at];
                let is_descriptor = matches!(word, "1" | "2" | "*") && bytes.get(at) == Some(&b'>');
                if !(is_descriptor || segment.words.is_empty() && KEYWORDS.contains(&word)) {
                    segment.words.push(word);
                }
            }
        }
    }
    if !segment.words.is_empty() || !segment.redirects.is_empty() {
        segments.push(segment);
    }
    segments
}

fn word_end(bytes: &[u8], mut at: usize) -> usize {
    let mut quote = None;
    while let Some(&byte) = bytes.get(at) {
        match (quote, byte) {
            (None | Some(b'"'), b'\\') if matches!(bytes.get(at + 1), Some(b'"' | b'\'' | b'\\')) => at += 1,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>') => break,
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
        at += 1;
    }
    at
}

fn unquoted(word: &str) -> &str {
    ['"', '\''].iter().find_map(|&quote| word.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(word)
}

/// The script of a line that only calls `pwsh -Command` or `cmd /c`.
pub(super) fn windows_script<'a>(segments: &[Segment<'a>]) -> Option<&'a str> {
    let [only] = segments else { return None };
    let words = only.texts();
    let inner = Call::of(&words).filter(|call| call.is_windows_shell())?.inline_script()?;
    words.iter().copied().find(|word| *word == inner && word.contains(' '))
}

pub(super) fn script(line: &str) -> Script {
    let mut parts = segments(line);
    if let [only] = &parts[..]
        && let Some(inner) = Call::of(&only.texts()).and_then(|call| call.inline_script())
        && let Some(word) = only.texts().into_iter().find(|word| *word == inner && word.contains(' '))
    {
        parts = segments(word);
    }
    let (mut steps, mut location) = (Vec::<Step>::new(), Location::default());
    for segment in parts {
        let assignments = segment.words.iter().take_while(|word| is_assignment(word)).count();
        let word = |written: &&str| Word { written: (*written).into(), text: unquoted(written).into() };
        let step = Step {
            assignments: segment.words[..assignments].iter().map(|&word| word.into()).collect(),
            words: segment.words[assignments..].iter().map(word).collect(),
            folder: location.folder.clone(),
            redirects: segment.redirects.iter().map(|&path| path.into()).collect(),
            piped_into: segment.piped_into,
            hidden_by: Some(Hidden::Unparsed),
            ..Step::default()
        };
        location.follow(&step.texts());
        for earlier in steps.iter_mut().rev().take_while(|_| step.piped_into) {
            earlier.pipe_through(&step);
            earlier.hidden_by = Some(Hidden::Pipe);
            if !earlier.piped_into {
                break;
            }
        }
        steps.push(step);
    }
    // In any shell, a line that only prepares and then runs one command ends as that command does.
    let prepares = |step: &Step| matches!(step.program(), "cd" | "pushd");
    let flow = match steps.split_last() {
        Some((_, before)) if before.iter().all(prepares) && !line.trim_end().ends_with('&') && !line.contains("||") => {
            Flow::Sequence(vec![Flow::Opaque(0..before.len()), Flow::Step(before.len())])
        }
        _ => Flow::Opaque(0..steps.len()),
    };
    Script { steps, flow }
}
