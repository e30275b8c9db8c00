//! `(said: …)`.

use super::Grade;
use crate::redact;
use crate::session::{EventKind, Occasion, Session};
use crate::text::cues::{Cue, Cues};
use crate::text::words::{normalised, written};

pub(super) fn grade(quote: &str, session: &Session) -> Grade {
    let pieces = pieces(quote);
    let holds_quote = |text: &str| {
        let text = words(text);
        // Each piece is looked for after the one before, whose closing space opens it.
        let after = |from: usize, piece: &String| {
            let keeps_sense = |&(at, _): &(usize, &str)| {
                let mut skipped =
                    text[from..from + at].split_whitespace().rev().take(if from == 0 { 1 } else { usize::MAX });
                // Leaving out a negation says the opposite. An opening "no" is an answer.
                !skipped.any(|word| (from > 0 || word != "no") && Cues::of(word).is(Cue::Negation))
            };
            Some(from + text[from..].match_indices(piece.as_str()).find(keeps_sense)?.0 + piece.len() - 1)
        };
        !pieces.is_empty() && pieces.iter().try_fold(0, after).is_some()
    };
    let mut events = session.numbered().rev().filter(|(_, event)| !event.in_subagent);
    let said = events.find(|(_, event)| matches!(&event.kind, EventKind::Said { text, occasion } if *occasion != Occasion::ApprovedPlan && holds_quote(text)));
    if let Some((event, _)) = said {
        return Grade::Holds { event: Some(event) };
    }
    let replied = session.numbered().rev().find(|(_, event)| match &event.kind {
        EventKind::Reply(text) | EventKind::Plan(text) => holds_quote(&text.load()),
        _ => false,
    });
    Grade::unsupported(match replied {
        Some((event, _)) => format!("The agent said that [{event}], not the person."),
        None => "The person never said that in this session.".into(),
    })
}

/// The runs of words between a quote's omissions: an ellipsis, or a value that was redacted.
fn pieces(quote: &str) -> Vec<String> {
    let mut parts = quote.split(redact::MARK);
    let first = parts.next();
    let parts = first.into_iter().chain(parts.map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)));
    let pieces = parts.flat_map(|part| part.split('…')).flat_map(|part| part.split("...")).map(words);
    pieces.filter(|piece| !piece.trim().is_empty()).collect()
}

/// Lower-case words with a space on each side, so that case, punctuation and line breaks do not count.
fn words(text: &str) -> String {
    written(&normalised(text)).fold(" ".to_owned(), |words, (_, word)| words + word + " ")
}
