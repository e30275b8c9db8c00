//! Finding the sentences in a reply that say that tests, a build or a linter pass.
//!
//! A false alarm costs more than a miss, since it tells the next session to distrust something true.
//! So a claim is a subject followed closely by a verb, in a sentence without a negation, a condition
//! or a plan.

#[cfg(test)]
mod tests;

use super::outcome::CheckKind;
use crate::text::cues::{Cue, Cues};
use crate::text::fences::outside_fences;
use crate::text::languages::WordList;
use crate::text::sentences::sentences;
use crate::text::words::is_unspaced;

const SUBJECTS: [(Cue, Subject); 5] = [
    (Cue::Tests, Subject::Kind(CheckKind::Test)),
    (Cue::Build, Subject::Kind(CheckKind::Build)),
    (Cue::TypeCheck, Subject::Kind(CheckKind::TypeCheck)),
    (Cue::Linter, Subject::Kind(CheckKind::Lint)),
    (Cue::Checks, Subject::AnyCheck),
];
/// After "passes", these make it another verb.
static OBJECTS: WordList = WordList::named("objects");
static DENIALS: WordList = WordList::named("no failures");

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
    /// "The test passes", as against "the UI tests pass", which may be some among others that fail.
    pub is_about_one: bool,
    /// Whether the reply speaks of failures elsewhere.
    pub admits_failures: bool,
}

pub fn find(reply: &str) -> Vec<Claim<'_>> {
    let sentences: Vec<_> = own_sentences(reply).map(|sentence| (sentence, tokens(sentence))).collect();
    let mut claims = Vec::new();
    for (sentence, tokens) in sentences.iter().filter(|(sentence, _)| !sentence.ends_with(['?', '？'])) {
        claims.extend((0..tokens.len()).flat_map(|verb| spaced(sentence, tokens, verb)));
        claims.extend(unspaced(sentence));
    }
    let admits_failures = !claims.is_empty() && sentences.iter().any(|(_, tokens)| mentions_failure(tokens));
    claims.into_iter().map(|claim| Claim { admits_failures, ..claim }).collect()
}

/// The agent's own sentences: not fenced code, quotations or open items of a list.
fn own_sentences(reply: &str) -> impl Iterator<Item = &str> {
    let lines = outside_fences(reply).flat_map(str::lines).map(str::trim);
    let lines = lines.map(|line| line.strip_prefix("- ").or_else(|| line.strip_prefix("* ")).unwrap_or(line));
    let own = lines.filter(|line| !line.starts_with('>') && !line.starts_with("[ ]"));
    own.flat_map(sentences).filter(|sentence| sentence.len() <= LONGEST_SENTENCE)
}

#[derive(Debug)]
enum Token<'a> {
    Word(Cues),
    Code(&'a str),
    Comma,
    /// What starts a new thought: a dash, a semicolon, a bracket.
    Break,
}

impl Token<'_> {
    fn is(&self, cue: Cue) -> bool {
        matches!(self, Self::Word(word) if word.is(cue))
    }

    fn is_in(&self, list: &str) -> bool {
        matches!(self, Self::Word(word) if list.split(' ').any(|known| known == word.words))
    }

    fn is_listed(&self, list: &WordList) -> bool {
        matches!(self, Self::Word(word) if list.has(&word.words))
    }

    fn number(&self) -> Option<&str> {
        if let Self::Word(word) = self {
            Some(word.words.as_str()).filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))
        } else {
            None
        }
    }

    fn subject(&self) -> Option<Subject<'static>> {
        SUBJECTS.iter().find(|(cue, _)| self.is(*cue)).map(|(_, subject)| *subject)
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
                length += ["'t", "’t"].iter().find(|end| rest[length..].starts_with(**end)).map_or(0, |end| end.len());
                tokens.push(Token::Word(Cues::of(&rest[..length])));
            }
            _ => {}
        }
        rest = &rest[length..];
    }
    tokens
}

/// "0 failures" and "no failing tests" do not count.
fn mentions_failure(tokens: &[Token]) -> bool {
    let is_denied = |at: usize| tokens[at.saturating_sub(2)..at].iter().any(|token| token.is_listed(&DENIALS));
    (0..tokens.len()).any(|at| tokens[at].is(Cue::Failure) && !is_denied(at))
}

/// The claims whose verb is the token at `verb`.
fn spaced<'a>(sentence: &'a str, tokens: &[Token<'a>], verb: usize) -> Vec<Claim<'a>> {
    let (before, after) = (&tokens[..verb], &tokens[verb + 1..]);
    let compiles = tokens[verb].is_in("compiles builds")
        && after.first().is_some_and(|next| next.is_in("cleanly successfully fine"));
    if !(compiles || tokens[verb].is(Cue::Passes)) || is_hedged(before, after) {
        return Vec::new();
    }
    let claim = |subject, is_sweeping, says_all| Claim {
        sentence,
        subject,
        is_sweeping,
        says_all,
        is_about_one: false,
        admits_failures: false,
    };
    if compiles {
        return vec![claim(Subject::Kind(CheckKind::Build), true, false)];
    }
    // "I fixed the tests and lint passes" says nothing of the tests.
    let mut takes_several = !tokens[verb].is_in("passes succeeds");
    let mut claims = Vec::new();
    for (at, token) in before.iter().enumerate().rev() {
        let subject = match token {
            Token::Code(command) => Some(Subject::Command(command)),
            _ if at > 0 && before[at - 1].is_in("type") && token.is_in("check checks checking") => {
                Some(Subject::Kind(CheckKind::TypeCheck))
            }
            _ => token.subject(),
        };
        if let Some(subject) = subject {
            let (is_sweeping, says_all) = breadth(&before[..at], &before[at + 1..]);
            // "The test passes" is about one.
            let is_one = token.is_in("test")
                && !before.get(at + 1).is_some_and(|next| next.is_in("suite suites cases"))
                && !says_all;
            // In "the first test pass caught it", the pass is a run.
            if is_one && at + 1 == verb && tokens[verb].is_in("pass") && matches!(after.first(), Some(Token::Word(_))) {
                break;
            }
            claims.push(Claim { is_about_one: is_one, ..claim(subject, is_sweeping && !is_one, says_all) });
            if !takes_several {
                break;
            }
        } else if token.is(Cue::Link) || token.number().is_some() {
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
        |token: &Token| token.number().and_then(|n| n.split_once(' ')).is_some_and(|(part, whole)| part != whole);
    let is_share = clause
        .windows(3)
        .any(|three| three[1].is_in("of") && three[2].number().is_some() && three[0].number() != three[2].number());
    // In "type check passes", `check` is the subject.
    let hedges = |at: usize| before[at].is(Cue::Hedge) && !(at > 0 && before[at - 1].is_in("type"));
    (0..before.len()).any(hedges)
        || clause.iter().any(|token| token.is(Cue::Negation) || is_fraction(token))
        || is_share
        || thought.iter().any(|token| token.is(Cue::Except))
        || after.first().is_some_and(|next| next.is_listed(&OBJECTS) || matches!(next, Token::Code(_)))
        || mentions_failure(after)
}

/// Whether the words around a subject leave it whole, and whether they say "all".
fn breadth(before: &[Token], after: &[Token]) -> (bool, bool) {
    let is_neutral = |token: &Token| token.is(Cue::Article) || token.is(Cue::All) || token.subject().is_some();
    let lead: Vec<_> = before.iter().rev().take_while(|token| is_neutral(token) || token.number().is_some()).collect();
    let is_picked = lead.is_empty() && matches!(before.last(), Some(Token::Word(_) | Token::Code(_)));
    let has_all = lead.iter().copied().chain(after).any(|token| token.is(Cue::All));
    let is_counted = lead.iter().any(|token| token.number().is_some());
    (!is_picked && (has_all || !is_counted), !is_picked && has_all && !is_counted)
}

fn unspaced(sentence: &str) -> Option<Claim<'_>> {
    const NEARBY: usize = 40;
    let cues = sentence.contains(is_unspaced).then(|| Cues::of(sentence))?;
    let places = |cue| cues.places(cue).filter(|place| cues.words[place.start..].starts_with(is_unspaced));
    if [Cue::Hedge, Cue::Negation, Cue::Except, Cue::Failure].into_iter().any(|cue| places(cue).next().is_some()) {
        return None;
    }
    let passes_after = |end: usize| places(Cue::Passes).any(|verb| end <= verb.start && verb.end <= end + NEARBY);
    let (_, subject) = SUBJECTS.iter().find(|(cue, _)| cues.places(*cue).any(|place| passes_after(place.end)))?;
    let says_all = cues.has(Cue::All);
    Some(Claim {
        sentence,
        subject: *subject,
        is_sweeping: says_all,
        says_all,
        is_about_one: true,
        admits_failures: false,
    })
}
