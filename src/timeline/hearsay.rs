//! The words in a person's message that are evidently another's, and too few to look like a paste.

use crate::text::cues::{Cue, Cues};
use crate::text::languages::WordList;
use crate::text::words;

static ASSISTANTS: WordList = WordList::named("assistants");
static OWN_VOICE: WordList = WordList::named("own voice");
const LONGEST_LEAD: usize = 80;

/// The lines that are a program's errors, and what the message quotes from an agent or a review bot.
pub fn quotes(text: &str) -> Vec<&str> {
    let (mut quotes, mut end, mut follows_error) = (Vec::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let lead = line.split_once([':', '：']).map(|(lead, _)| lead).filter(|lead| lead.len() <= LONGEST_LEAD);
        follows_error = is_error(line) || follows_error && line.starts_with([' ', '\t']);
        if follows_error {
            quotes.push(line);
        } else if let Some(lead) = lead.filter(|lead| names_a_source(lead)) {
            quotes.push(&text[start..quote_end(text, start + lead.len() + 1)]);
        } else if matches!(line.trim().strip_suffix(" Severity"), Some("High" | "Medium" | "Low")) {
            quotes.push(&text[start..quote_end(text, end)]);
        }
    }
    quotes
}

/// `TypeError: …`, `error[E0499]: …` or `/src/a.md: invalid …`.
fn is_error(line: &str) -> bool {
    let Some((label, message)) = line.trim_start().split_once(": ") else { return false };
    let label = label.trim_start_matches("Uncaught ");
    let name = label.split([' ', '[']).next().unwrap_or_default();
    let is_code = |rest: &str| rest.is_empty() || rest.contains(|it: char| it.is_ascii_digit());
    let is_kind = ["Error", "Exception"].iter().any(|kind| name.ends_with(kind))
        || matches!(name, "error" | "ERROR" | "fatal" | "panic" | "warning");
    let is_path = label.contains('/') && !label.contains(' ');
    is_kind && is_code(&label[name.len()..])
        || is_path && Cues::of(&message[..message.floor_char_boundary(LONGEST_LEAD)]).opens_with(Cue::Fault)
}

/// "Codex said", but not "I said to Codex".
fn names_a_source(lead: &str) -> bool {
    let has = |known: &WordList| words::of_letters(lead).any(|word| known.has(word));
    has(&ASSISTANTS) && !has(&OWN_VOICE) && Cues::of(lead).has(Cue::Attribution)
}

/// A quote ends with its paragraph.
fn quote_end(text: &str, from: usize) -> usize {
    let start = text.len() - text[text.ceil_char_boundary(from)..].trim_start().len();
    text[start..].find("\n\n").map_or(text.len(), |length| start + length)
}

#[cfg(test)]
mod tests {
    use crate::timeline::binding::in_text;

    #[test]
    fn an_error_or_an_agents_words_are_no_rule() {
        for quoted in [
            "I get this:\nTypeError: value must be a string",
            "error[E0499]: closures must not outlive the function",
            "/src/a.md: invalid YAML:\n  mapping values are not allowed in this context",
            "Codex said:\n\nNever use floats here. Always use Decimal.",
            "Here is the review from Gemini: Do not use global state.",
            "Hooks stay\n\nHigh Severity\n\nThis means that hooks can never be removed.",
        ] {
            let message = format!("{quoted}\n\nNever push to main.");
            let rules: Vec<_> = in_text(&message).into_iter().map(|(rule, _)| rule).collect();
            assert_eq!(rules, ["Never push to main."], "{quoted}");
        }
    }

    #[test]
    fn the_persons_own_label_hides_nothing() {
        for own in [
            "Claude: never push to main.",
            "Error handling: never swallow an exception.",
            "Feedback for the agent: never push to main.",
            "src/legacy: do not touch it.",
        ] {
            assert_eq!(in_text(own).len(), 1, "{own}");
        }
    }
}
