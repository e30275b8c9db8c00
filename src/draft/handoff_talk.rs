//! What a person says about handing off and picking up, as opposed to the work.

use super::abridge;
use crate::document::{Ref, cues, marks, words};

const HANDOFF_SKILL: [&str; 3] = ["/handoff", "$handoff", "/skill:handoff"];
const PICKUP_SKILL: [&str; 3] = ["/handoff-pickup", "$handoff-pickup", "/skill:handoff-pickup"];

/// What may follow "hand off" when its object is the session's work, and not a socket.
const AFTER_THE_VERB: &str = "to now please and so then here for this everything work session";
/// A longer message before a pickup says something of its own.
const LONGEST_PICKUP_REQUEST: usize = 60;
/// The starts of words by which a person asks for earlier work.
const EARLIER_WORK: &str = "continu,pick,resum,left,yesterday,earlier,previous,last,other,handoff,session,where,carry,\
    kontynu,wczoraj,продолж,продовж,вчера,вчора,weiter,gestern,retom,repren,ripren,继续,繼續,続き,再開,이어,계속";

/// The arguments, if `text` calls our writing skill.
pub fn handoff_arguments(text: &str) -> Option<&str> {
    arguments_of(&HANDOFF_SKILL, text)
}

/// Whether a message, given as its [`words`], asks the agent to write a handoff.
pub fn asks_for_handoff(words: &str) -> bool {
    let spaced = format!(" {words} ");
    let phrases =
        [" hand this off ", " hand it off ", " a handoff ", " up the handoff ", " handoff please ", " handoff now "];
    let hands_off_the_work = |verb: &str| {
        let next = spaced.split_once(verb).map(|(_, rest)| rest.trim_start_matches("the ").split(' ').next());
        next.flatten().is_some_and(|next| next.is_empty() || AFTER_THE_VERB.split(' ').any(|word| word == next))
    };
    words == "handoff"
        || phrases.iter().any(|phrase| spaced.contains(phrase))
        || [" hand off ", " hand over "].into_iter().any(hands_off_the_work)
}

/// Whether a message that led to a pickup asked for nothing else: "continue yesterday's work", "no, the other one".
pub fn asks_for_pickup(text: &str) -> bool {
    let words = format!(" {}", words(text));
    let says = |start: &str| words.contains(&format!(" {start}")) || !start.is_ascii() && words.contains(start);
    text.len() <= LONGEST_PICKUP_REQUEST && EARLIER_WORK.split(',').any(says)
}

/// Whether a rule in such talk is about the document: "Keep it short."
pub fn is_about_the_document(sentence: &str) -> bool {
    words(sentence).split(' ').any(|word| matches!(word, "it" | "handoff" | "hand" | "notes" | "summary" | "include"))
}

/// Our resume line, the call of our pickup skill, and a pasted pickup are no request. What the person added is.
pub fn without_our_words(text: &str) -> &str {
    let text = marks::before_additions(text).trim();
    if let Some(rest) = marks::after_resume_words(text) {
        after_focus(rest).trim_start_matches(['.', ',', ';']).trim()
    } else if let Some(arguments) = arguments_of(&PICKUP_SKILL, text) {
        let first = arguments.split_whitespace().next().unwrap_or_default();
        let is_target = Ref::parse(first.trim_end_matches([',', '.'])).is_some()
            || first.contains(['/', '#'])
            || first.ends_with(".md");
        if is_target { arguments[first.len()..].trim() } else { arguments }
    } else if marks::is_pickup(text) {
        ""
    } else {
        text
    }
}

/// A focus runs from the colon to the end of the line, or to a rule that the person typed after it.
fn after_focus(rest: &str) -> &str {
    let Some(line) = rest.lines().next().filter(|line| line.starts_with(':')) else { return rest };
    let rule = abridge::sentences(line).into_iter().skip(1).find(|sentence| cues::binds(sentence));
    &rest[rule.and_then(|rule| line.find(rule)).unwrap_or(line.len())..]
}

fn arguments_of<'a>(skill: &[&str], text: &'a str) -> Option<&'a str> {
    let text = text.trim();
    let (name, arguments) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    skill.contains(&name).then(|| arguments.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_own_words_are_dropped_and_the_rest_stays() {
        for (text, expected) in [
            ("Run `handoff pickup 7k2mq4` and continue.", ""),
            ("Run `handoff pickup 7k2mq4` and continue: vat\nUse cents.", "Use cents."),
            ("Run `handoff pickup 7k2mq4` and continue. Skip the VAT part.", "Skip the VAT part."),
            ("Run `handoff pickup 7k2mq4` and continue: vat. Never push.", "Never push."),
            ("Run `handoff pickup 7k2mq4` and fix the tests", "fix the tests"),
            ("/handoff-pickup 7k2mq4 but skip the tests", "but skip the tests"),
            ("$handoff-pickup docs/plan.md", ""),
        ] {
            assert_eq!(without_our_words(text), expected, "{text}");
        }
    }

    #[test]
    fn only_the_work_itself_is_handed_off() {
        let asks = ["hand off", "ok hand off to codex", "hand over the work", "now hand off the socket to the worker"];
        assert_eq!(asks.map(asks_for_handoff), [true, true, true, false]);
        let asks = ["continue yesterday's work", "no, the other one", "Add VAT to the cart."];
        assert_eq!(asks.map(asks_for_pickup), [true, true, false]);
    }
}
