//! What a person says about handing off and picking up, as opposed to the work.

use crate::document::{Ref, marks};
use crate::text::cues::{Cue, Cues};
use crate::text::sentences::sentences;

pub const HANDOFF_SKILL: &str = "handoff";
const PICKUP_SKILL: &str = "handoff-pickup";

/// A longer message before a pickup says something of its own.
const LONGEST_PICKUP_REQUEST: usize = 60;

/// The arguments, if `text` calls our writing skill.
pub fn handoff_arguments(text: &str) -> Option<&str> {
    arguments_of(HANDOFF_SKILL, text)
}

/// Whether a message asks the agent to write a handoff, rather than to hand off a socket.
pub fn asks_for_handoff(message: &Cues) -> bool {
    message.words == "handoff" || message.has(Cue::AskForHandoff) || message.ends_with(Cue::HandOver)
}

/// Whether a message that led to a pickup asked for nothing else: "continue yesterday's work", "no, the other one".
pub fn asks_for_pickup(text: &str) -> bool {
    text.len() <= LONGEST_PICKUP_REQUEST && Cues::of(text).has(Cue::EarlierWork)
}

/// Whether a message only asks for something to be sent to another session.
pub fn asks_for_fork(text: &str) -> bool {
    text.len() <= 240 && [Cue::Elsewhere, Cue::HandOver].iter().any(|cue| Cues::of(text).has(*cue))
}

/// Whether a rule in such talk is about the document: "Keep it short."
pub fn is_about_the_document(sentence: &str) -> bool {
    [Cue::Pointing, Cue::HandoffDocument].iter().any(|cue| Cues::of(sentence).has(*cue))
}

/// Our resume line, the call of our pickup skill, and a pasted pickup are no request. What the person added is.
pub fn without_our_words(text: &str) -> &str {
    let text = marks::before_additions(text).trim();
    if let Some(rest) = marks::after_resume_words(text) {
        after_focus(rest).trim_start_matches(['.', ',', ';']).trim()
    } else if let Some(arguments) = arguments_of(PICKUP_SKILL, text) {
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
    let rule =
        sentences(line).skip(1).find(|it| [Cue::Prohibition, Cue::Obligation].iter().any(|cue| Cues::of(it).has(*cue)));
    &rest[rule.and_then(|rule| line.find(rule)).unwrap_or(line.len())..]
}

fn arguments_of<'a>(skill: &str, text: &'a str) -> Option<&'a str> {
    let text = text.trim();
    let (name, arguments) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let name = ["/skill:", "/", "$"].iter().find_map(|sigil| name.strip_prefix(sigil))?;
    (without_plugin(name) == skill).then(|| arguments.trim())
}

/// A client puts our plugin's name before those of its skills.
pub fn without_plugin(skill: &str) -> &str {
    skill.strip_prefix("handoff:").unwrap_or(skill)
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
            ("/handoff:handoff-pickup 7k2mq4 but skip the tests", "but skip the tests"),
            ("$handoff-pickup docs/plan.md", ""),
        ] {
            assert_eq!(without_our_words(text), expected, "{text}");
        }
    }

    #[test]
    fn only_the_work_itself_is_handed_off() {
        let asks = ["hand off", "ok hand off to codex", "hand over the work", "now hand off the socket to the worker"];
        assert_eq!(asks.map(|text| asks_for_handoff(&Cues::of(text))), [true, true, true, false]);
        let asks = ["continue yesterday's work", "no, the other one", "Add VAT to the cart."];
        assert_eq!(asks.map(asks_for_pickup), [true, true, false]);
    }
}
