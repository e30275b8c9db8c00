//! PowerShell's statements and pipes. It reads strings and brackets exactly, and evaluates no expression.
//!
//! Clients differ in what they report as the exit code of several statements, so it counts only for a
//! line that prepares and then runs one chain of programs.

use super::location::Location;
use super::rough::Segment;
use super::{Flow, Script, Stderr, Step, View, Word, cmdlets};
use crate::evidence::outcome::Hidden;

const MOST_STEPS: usize = 200;
const DEEPEST_BLOCK: usize = 6;
const KEYWORDS: &[&str] = &["if", "elseif", "else", "try", "catch", "finally", "for", "foreach", "while", "do"];

/// PowerShell often parses as POSIX shell, with another meaning. `segments` are those of the line.
pub fn is_powershell(segments: &[Segment]) -> bool {
    let is_its_own = |word: &&str| {
        ["@'\n", "@'\r", "$env:", "$null", "$LASTEXITCODE"].iter().any(|mark| word.starts_with(mark))
            || ["@\"\n", "@\"\r"].iter().any(|mark| word.starts_with(mark))
            || word.starts_with('"') && word.contains("$LASTEXITCODE") && !word.contains("\\$")
    };
    segments.iter().any(|segment| {
        segment.words.iter().chain(&segment.redirects).any(is_its_own)
            || matches!(segment.words[..], [variable, "=", ..] if variable.starts_with('$'))
            || segment.words.first().is_some_and(|first| cmdlets::is_cmdlet(first) || first.ends_with(".ps1"))
    })
}

pub(super) fn script(line: &str) -> Script {
    let mut walk = Walk::default();
    let mut statements = walk.statements(line, 0);
    let prepares = |step: &Step| matches!(step.program(), "" | "cd" | "pushd");
    let last_start = statements.last().map_or(0, |(first, _)| *first);
    let (before, last) = walk.steps.split_at(last_start);
    if !before.iter().all(prepares) || last.iter().any(|step| step.piped_into) {
        walk.steps.iter_mut().for_each(|step| step.hidden_by = step.hidden_by.or(Some(Hidden::Unparsed)));
        statements.push((0, Flow::Opaque(0..0)));
    }
    Script { steps: walk.steps, flow: Flow::Sequence(statements.into_iter().map(|(_, flow)| flow).collect()) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    /// With its quotes. A bracket is one word with all that it holds.
    Word(&'a str),
    /// Such as `>`, `2>>` or `2>&1`.
    Redirect(&'a str),
    Pipe,
    /// `&&` (true) or `||` (false).
    After(bool),
    End,
}

fn tokens(mut rest: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let through = |mark: &str| rest.find(mark).map_or(rest.len(), |at| at + mark.len());
        let (length, token) = match first {
            '\n' if matches!(tokens.last(), Some(Token::Pipe | Token::After(_))) => (1, None),
            ';' | '\n' => (1, Some(Token::End)),
            '&' | '|' if rest[1..].starts_with(first) => (2, Some(Token::After(first == '&'))),
            '|' => (1, Some(Token::Pipe)),
            ' ' | '\t' | '\r' | ',' | '&' | ')' | '}' => (1, None),
            '`' if rest[1..].starts_with(['\r', '\n']) => (through("\n"), None),
            '#' => (rest.find('\n').unwrap_or(rest.len()), None),
            '<' if rest.starts_with("<#") => (through("#>"), None),
            _ if first == '>' || matches!(first, '1'..='6' | '*') && rest[1..].starts_with('>') => {
                let arrows = rest.len() - rest[1..].trim_start_matches('>').len();
                let length = arrows + if rest[arrows..].starts_with("&1") { 2 } else { 0 };
                (length, Some(Token::Redirect(&rest[..length])))
            }
            _ => {
                let length = word_length(rest).max(first.len_utf8());
                (length, Some(Token::Word(&rest[..length])))
            }
        };
        tokens.extend(token);
        rest = &rest[length..];
    }
    tokens
}

fn word_length(text: &str) -> usize {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0usize);
    let find = |from: usize, mark: &[u8]| {
        let rest = bytes.get(from..).unwrap_or_default();
        memchr::memmem::find(rest, mark).map_or(bytes.len(), |found| from + found + mark.len())
    };
    while at < bytes.len() {
        at = match bytes[at..] {
            [b'@', quote @ (b'\'' | b'"'), b'\r' | b'\n', ..] => find(at + 2, &[b'\n', quote, b'@']),
            [b'\'', ..] => find(at + 1, b"'"),
            [b'"', ..] => {
                let mut end = find(at + 1, b"\"");
                while end < bytes.len() && bytes[end - 2] == b'`' {
                    end = find(end, b"\"");
                }
                end
            }
            [b'`', next, ..] if next.is_ascii() => at + 2,
            // `try{`, but not `${name}`.
            [b'{', ..] if depth == 0 && at > 0 && !matches!(bytes[at - 1], b'$' | b'@') => break,
            [b'(' | b'{', ..] => {
                depth += 1;
                at + 1
            }
            [b')' | b'}', ..] if depth > 0 => {
                depth -= 1;
                at + 1
            }
            [b' ' | b'\t' | b'\r' | b'\n' | b';' | b'|' | b'&' | b'>' | b',' | b')' | b'}', ..] if depth == 0 => break,
            _ => at + 1,
        };
    }
    at
}

fn word(written: &str) -> Word {
    let inside = ['\'', '"'].iter().find_map(|&quote| written.strip_prefix(quote)?.strip_suffix(quote));
    let text = inside.unwrap_or(written).replace("`n", "\n").replace("`\"", "\"");
    // A check is run again by `bash`, which would drop a bare backslash.
    let written = if inside.is_none() { written.replace('\\', "/") } else { written.into() };
    Word { written, text }
}

#[derive(Default)]
struct Walk {
    steps: Vec<Step>,
    location: Location,
    exports: Vec<String>,
}

impl Walk {
    /// Each statement's flow, with the number of its first step.
    fn statements(&mut self, text: &str, depth: usize) -> Vec<(usize, Flow)> {
        let mut flows = Vec::new();
        for statement in tokens(text).split(|token| *token == Token::End).filter(|tokens| !tokens.is_empty()) {
            let first = self.steps.len();
            flows.push(match statement {
                _ if first >= MOST_STEPS || flows.len() >= MOST_STEPS || statement.len() > 10 * MOST_STEPS => {
                    flows.push((first, Flow::Opaque(0..0)));
                    break;
                }
                [Token::Word(start), ..] if is_keyword(start) => (first, self.blocks(statement, depth)),
                _ => (first, self.chain(statement)),
            });
        }
        flows
    }

    fn blocks(&mut self, statement: &[Token], depth: usize) -> Flow {
        let first = self.steps.len();
        for token in statement {
            if let Token::Word(word) = token
                && let Some(block) = word.strip_prefix('{').filter(|_| depth < DEEPEST_BLOCK)
            {
                self.statements(block, depth + 1);
            }
        }
        self.steps[first..].iter_mut().for_each(|step| step.hidden_by = Some(Hidden::ControlFlow));
        Flow::Opaque(first..self.steps.len())
    }

    fn chain(&mut self, statement: &[Token]) -> Flow {
        let (mut flows, mut after) = (Vec::new(), None);
        for link in statement.split_inclusive(|token| matches!(token, Token::After(_))) {
            let first = self.steps.len();
            for tokens in link.split(|token| *token == Token::Pipe) {
                let stage = Step { piped_into: self.steps.len() > first, ..self.command(tokens) };
                for earlier in &mut self.steps[first..] {
                    earlier.pipe_through(&stage);
                    earlier.hidden_by = Some(Hidden::Pipe);
                }
                self.steps.push(stage);
            }
            // A pipeline fails if any of its commands does.
            let flow = Flow::Pipeline { stages: (first..self.steps.len()).map(Flow::Step).collect(), pipefail: true };
            flows.push(match after {
                Some(status) => Flow::After(status, flow.into()),
                None => flow,
            });
            after = Some(link.last() == Some(&Token::After(true)));
        }
        Flow::Sequence(flows)
    }

    fn command(&mut self, tokens: &[Token]) -> Step {
        let mut step = Step { folder: self.location.folder.clone(), ..Step::default() };
        let mut tokens = tokens.iter();
        while let Some(token) = tokens.next() {
            match *token {
                Token::Word(written) => step.words.push(word(written)),
                Token::Redirect(operator) if operator.ends_with("&1") => step.stderr = Stderr::Merged,
                Token::Redirect(operator) => {
                    match operator.starts_with(['>', '1', '*']) {
                        true => step.view = View::Discarded,
                        false => step.stderr = Stderr::Dropped,
                    }
                    if let Some(Token::Word(target)) = tokens.next().filter(|_| !operator.contains('&')) {
                        step.redirects.extend(Some(word(target).text).filter(|path| !path.starts_with('(')));
                    }
                }
                _ => {}
            }
        }
        if step.words.first().is_some_and(|first| first.written.starts_with('$')) {
            self.assignment(&mut step);
        }
        if let Some(posix) = cmdlets::as_posix(&step.words) {
            step.words = posix.into_iter().map(|text| Word { written: text.clone(), text }).collect();
        }
        if matches!(step.program(), "touch" | "Out-Null") {
            step.view = View::Discarded;
        }
        self.location.follow(&step.texts());
        Step { assignments: self.exports.clone(), ..step }
    }

    /// Leaves the command of `$out = command`. Any other statement that opens with a variable runs no program.
    fn assignment(&mut self, step: &mut Step) {
        let whole = step.words.iter().map(|word| word.written.as_str()).collect::<Vec<_>>().join(" ");
        if let Some((name, value)) = whole.strip_prefix("$env:").and_then(|rest| rest.split_once('=')) {
            let is_literal = !value.contains(['$', '(']);
            self.exports.extend(is_literal.then(|| format!("{}={}", name.trim(), value.trim())));
        }
        match &step.words[..] {
            [_, equals, program, ..] if equals.text == "=" && program.written.starts_with(char::is_alphabetic) => {
                step.words.drain(..2);
                step.view = View::Filtered;
            }
            [only] if only.text == "$LASTEXITCODE" => step.words.insert(0, word("echo")),
            _ => step.words.clear(),
        }
    }
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|keyword| word.split('(').next().is_some_and(|start| start.eq_ignore_ascii_case(keyword)))
}
