//! Finding the sentences in a reply that say that tests, a build or a linter pass.
//!
//! A false alarm costs more than a miss, since it tells the next session to distrust something true.
//! So a claim is a subject followed closely by a verb, in a sentence without a negation, a condition
//! or a plan.

#[cfg(test)]
mod tests;
mod words;

use self::words::holds;
use super::outcome::CheckKind;

/// Longer ones are pasted output or data.
const LONGEST_SENTENCE: usize = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject<'a> {
    Kind(CheckKind),
    /// "All checks pass."
    AnyCheck,
    /// A code span, which may or may not be a check.
    Command(&'a str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Claim<'a> {
    pub sentence: &'a str,
    pub subject: Subject<'a>,
    /// "Tests pass", as against "the new tests pass".
    pub is_sweeping: bool,
    /// "All tests pass", as against "all 4 tests pass", which may be a part.
    pub says_all: bool,
    /// Whether the reply speaks of failures elsewhere.
    pub admits_failures: bool,
}

pub fn find(reply: &str) -> Vec<Claim<'_>> {
    let sentences: Vec<_> = sentences(reply).into_iter().map(|sentence| (sentence, tokens(sentence))).collect();
    let mut claims = Vec::new();
    for (sentence, tokens) in sentences.iter().filter(|(sentence, _)| !sentence.ends_with(['?', '？'])) {
        claims.extend((0..tokens.len()).flat_map(|verb| spaced(sentence, tokens, verb)));
        claims.extend(unspaced(sentence));
    }
    let admits_failures = !claims.is_empty() && sentences.iter().any(|(_, tokens)| mentions_failure(tokens));
    claims.into_iter().map(|claim| Claim { admits_failures, ..claim }).collect()
}

/// The agent's own sentences: not fenced code, quotations or open items of a list.
fn sentences(reply: &str) -> Vec<&str> {
    let (mut sentences, mut fenced) = (Vec::new(), false);
    for line in reply.lines().map(str::trim) {
        fenced ^= line.starts_with("```") || line.starts_with("~~~");
        let line = line.strip_prefix("- ").or_else(|| line.strip_prefix("* ")).unwrap_or(line);
        if fenced || line.starts_with('>') || line.starts_with("[ ]") {
            continue;
        }
        let (mut start, mut in_code) = (0, false);
        for (at, character) in line.char_indices() {
            let end = at + character.len_utf8();
            in_code ^= character == '`';
            let closes = matches!(character, '.' | '!' | '?') && line[end..].starts_with(' ');
            if !in_code && (closes || matches!(character, '。' | '！' | '？')) || end == line.len() {
                sentences.push(line[std::mem::replace(&mut start, end)..end].trim());
            }
        }
    }
    sentences.retain(|sentence| sentence.len() <= LONGEST_SENTENCE);
    sentences
}

#[derive(Debug)]
enum Token<'a> {
    /// In lower case.
    Word(String),
    Code(&'a str),
    Comma,
    /// What starts a new thought: a dash, a semicolon, a bracket.
    Break,
}

impl Token<'_> {
    fn is_in(&self, list: &str) -> bool {
        matches!(self, Self::Word(word) if holds(list, word))
    }

    fn number(&self) -> Option<&str> {
        if let Self::Word(word) = self {
            Some(word.as_str()).filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))
        } else {
            None
        }
    }

    fn subject(&self) -> Option<Subject<'static>> {
        words::SUBJECTS.iter().find(|(_, list)| self.is_in(list)).map(|(subject, _)| *subject)
    }
}

fn tokens(sentence: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), sentence);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '`' | '"' | '“' => {
                let closing = if first == '“' { '”' } else { first };
                if let Some((inside, _)) = rest[length..].split_once(closing) {
                    tokens.push(if first == '`' { Token::Code(inside) } else { Token::Break });
                    length += inside.len() + closing.len_utf8();
                }
            }
            ',' => tokens.push(Token::Comma),
            ';' | '(' | ')' | '—' | '–' | '-' | '.' => tokens.push(Token::Break),
            _ if first.is_alphanumeric() => {
                let belongs = |c: char| c.is_alphanumeric() || matches!(c, '-' | '/' | '_');
                length = rest.find(|c| !belongs(c)).unwrap_or(rest.len());
                tokens.push(Token::Word(rest[..length].to_lowercase()));
            }
            _ => {}
        }
        rest = &rest[length..];
    }
    tokens
}

/// "0 failures" and "no failing tests" do not count.
fn mentions_failure(tokens: &[Token]) -> bool {
    let is_denied = |at: usize| tokens[at.saturating_sub(2)..at].iter().any(|token| token.is_in("0 no zero without"));
    (0..tokens.len()).any(|at| tokens[at].is_in(words::FAILURES) && !is_denied(at))
}

/// The claims whose verb is the token at `verb`.
fn spaced<'a>(sentence: &'a str, tokens: &[Token<'a>], verb: usize) -> Vec<Claim<'a>> {
    let (before, after) = (&tokens[..verb], &tokens[verb + 1..]);
    let compiles = tokens[verb].is_in("compiles builds")
        && after.first().is_some_and(|next| next.is_in("cleanly successfully fine"));
    if !(compiles || tokens[verb].is_in(words::PASSES)) || is_hedged(before, after) {
        return Vec::new();
    }
    let claim =
        |subject, is_sweeping, says_all| Claim { sentence, subject, is_sweeping, says_all, admits_failures: false };
    if compiles {
        return vec![claim(Subject::Kind(CheckKind::Build), true, false)];
    }
    // "I fixed the tests and lint passes" says nothing of the tests.
    let mut takes_several = !tokens[verb].is_in("passes succeeds");
    let mut claims = Vec::new();
    for (at, token) in before.iter().enumerate().rev() {
        let subject = match token {
            Token::Code(command) => Some(Subject::Command(command)),
            _ if at > 0 && before[at - 1].is_in("type") && token.is_in("check*") => {
                Some(Subject::Kind(CheckKind::TypeCheck))
            }
            _ => token.subject(),
        };
        if let Some(subject) = subject {
            let (is_sweeping, says_all) = breadth(&before[..at], &before[at + 1..]);
            // "The test passes" is about one.
            let is_one =
                token.is_in("test") && !before.get(at + 1).is_some_and(|next| next.is_in("suite* cases")) && !says_all;
            claims.push(claim(subject, is_sweeping && !is_one, says_all));
            if !takes_several {
                break;
            }
        } else if token.is_in(words::FILLERS) || token.number().is_some() {
            takes_several &= !token.is_in("is has");
        } else if !matches!(token, Token::Comma) || claims.is_empty() {
            break;
        }
    }
    claims
}

fn is_hedged(before: &[Token], after: &[Token]) -> bool {
    let clause = before.rsplit(|token| matches!(token, Token::Break | Token::Comma)).next().unwrap_or_default();
    let thought = after.split(|token| matches!(token, Token::Break)).next().unwrap_or_default();
    let is_fraction =
        |token: &Token| token.number().and_then(|n| n.split_once('/')).is_some_and(|(part, whole)| part != whole);
    let is_share = clause
        .windows(3)
        .any(|three| three[1].is_in("of") && three[2].number().is_some() && three[0].number() != three[2].number());
    // In "type check passes", `check` is the subject.
    let hedges = |at: usize| before[at].is_in(words::HEDGES) && !(at > 0 && before[at - 1].is_in("type"));
    (0..before.len()).any(hedges)
        || clause.iter().any(|token| token.is_in(words::NEGATIONS) || is_fraction(token))
        || is_share
        || thought.iter().any(|token| token.is_in(words::LIMITS))
        || after.first().is_some_and(|next| next.is_in(words::OBJECTS) || matches!(next, Token::Code(_)))
        || mentions_failure(after)
}

/// Whether the words around a subject leave it whole, and whether they say "all".
fn breadth(before: &[Token], after: &[Token]) -> (bool, bool) {
    let is_neutral =
        |token: &Token| token.is_in(words::GENERAL) || token.is_in(words::ALL) || token.subject().is_some();
    let lead: Vec<_> = before.iter().rev().take_while(|token| is_neutral(token) || token.number().is_some()).collect();
    let is_picked = lead.is_empty() && matches!(before.last(), Some(Token::Word(_) | Token::Code(_)));
    let has_all = lead.iter().copied().chain(after).any(|token| token.is_in(words::ALL));
    let is_counted = lead.iter().any(|token| token.number().is_some());
    (!is_picked && (has_all || !is_counted), !is_picked && has_all && !is_counted)
}

fn unspaced(sentence: &str) -> Option<Claim<'_>> {
    const NEARBY: usize = 40;
    let has = |list: &[&str], text: &str| list.iter().any(|word| text.contains(word));
    if sentence.is_ascii() || has(words::UNSPACED_HEDGES, sentence) {
        return None;
    }
    let is_followed = |word: &&str| {
        sentence
            .split_once(word)
            .is_some_and(|(_, rest)| has(words::UNSPACED_PASSES, &rest[..rest.floor_char_boundary(NEARBY)]))
    };
    let (subject, _) = words::UNSPACED_SUBJECTS.iter().find(|(_, names)| names.iter().any(is_followed))?;
    let says_all = has(words::UNSPACED_ALL, sentence);
    Some(Claim { sentence, subject: *subject, is_sweeping: says_all, says_all, admits_failures: false })
}
