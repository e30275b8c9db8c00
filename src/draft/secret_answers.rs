//! A password that is typed alone has nothing around it for redaction to go by, but its question has.

use crate::error::Result;
use crate::redact::Redactor;
use crate::session::{Event, EventKind, Occasion, Session};
use crate::settings::Settings;
use crate::text::cues::{Cue, Cues};

/// A question may be followed by a line or two that say why.
const LAST_LINES: usize = 3;

/// A redactor that also hides, wherever they recur, the secrets that the person gave when asked in `sessions`.
pub fn redactor_for<'a>(settings: &Settings, sessions: impl IntoIterator<Item = &'a Session>) -> Result<Redactor> {
    let pairs = sessions.into_iter().flat_map(|session| session.events.windows(2));
    Ok(Redactor::new(settings)?.knowing(pairs.filter_map(|pair| secret_answer(&pair[0], &pair[1]))))
}

fn secret_answer<'a>(before: &Event, event: &'a Event) -> Option<&'a str> {
    let EventKind::Said { text, occasion } = &event.kind else { return None };
    let text = text.trim();
    let is_asked_for = || match (occasion, &before.kind) {
        (Occasion::Answer { question, .. }, _) => names_a_secret(question),
        (_, EventKind::Reply(reply)) => {
            let reply = reply.load();
            let mut lines = reply.lines().rev().filter(|line| !line.trim().is_empty()).take(LAST_LINES).enumerate();
            lines.any(|(place, line)| (place == 0 || line.contains(['?', '？'])) && names_a_secret(line))
        }
        _ => false,
    };
    (is_opaque(text) && is_asked_for()).then_some(text)
}

/// A path answers "Which file holds the token?", and a number "How many tokens?".
fn is_opaque(text: &str) -> bool {
    let is_path = text.contains('/') && text.contains('.');
    text.len() >= 6
        && !is_path
        && text.contains(char::is_alphabetic)
        && !text.contains(char::is_whitespace)
        && text.contains(|character: char| character.is_ascii_digit() || "!&#%*@".contains(character))
}

fn names_a_secret(question: &str) -> bool {
    Cues::of(question).has(Cue::Secret)
}
