//! The person's messages, and the part that each plays.

use super::material::Material;
use super::{abridge, handoff_talk};
use crate::document::{Item, cues, words};
use crate::redact;
use crate::session::{EventKind, EventNumber, Occasion};

/// Messages made of these words alone ask for nothing new.
const NUDGE_WORDS: &str = "go on ahead continue carry keep going proceed resume next do it that this them all so please pls \
    yes yeah yep yup y ok okay k sure fine good great nice cool perfect right thanks thank you thx lgtm sounds looks let s lets \
    and then now with again try retry its is alright done from where we left off hello hi work working the to no nope nah \
    nie нет ні nein não non いいえ 不 아니요 tak dalej kontynuuj dobrze dzięki да давай дальше продолжай продолжи ок хорошо спасибо так далі продовжуй добре дякую \
    sí si sigue continúa continua adelante vale gracias sim pode continuar obrigado ja weiter mach danke gut \
    sì vai avanti grazie oui vas merci d accord 继续 繼續 好 好的 是 是的 可以 请继续 谢谢 はい 続けて 続けてください お願いします 네 응 계속 계속해 좋아";

/// Up to this many characters, a message that follows a question is taken for its answer.
const SHORT_ANSWER: usize = 24;
const QUESTION_CHARACTERS: usize = 240;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Request,
    /// Only a rule: "Never touch the tests."
    Rule,
    /// "Go on", "yes", "option B": it means nothing without what the agent said before.
    Response,
    Rejection,
    /// "Hand this off": meant for the agent that is leaving, not for its successor.
    AboutHandoff,
    /// A request that went to a fork, or that asked for one.
    Forked,
}

pub struct Message<'a> {
    pub event: EventNumber,
    /// Unredacted.
    pub text: &'a str,
    pub occasion: &'a Occasion,
    pub role: Role,
}

pub struct Person<'a> {
    pub messages: Vec<Message<'a>>,
    /// How many events are work. Those after them only write a handoff.
    pub work_end: usize,
}

impl<'a> Person<'a> {
    pub fn of(material: &Material<'a>) -> Self {
        let mut messages: Vec<Message> = Vec::new();
        let mut has_worked = false;
        let mut handing_off = None;
        for (event, kind) in material.session.numbered().map(|(number, event)| (number, &event.kind)) {
            match kind {
                EventKind::Said { text, occasion } => {
                    let (text, role) = match handoff_talk::handoff_arguments(text) {
                        Some(focus) => (focus, Role::AboutHandoff),
                        None => {
                            let text = handoff_talk::without_our_words(text);
                            (text, role(text, occasion))
                        }
                    };
                    // An answer that is all hidden, such as a password, asks for nothing.
                    let is_hidden =
                        || !text.contains(char::is_whitespace) && material.clean(text).starts_with(redact::MARK);
                    let role = if role == Role::Request && is_hidden() { Role::Response } else { role };
                    handing_off = (role == Role::AboutHandoff).then(|| handing_off.unwrap_or(event));
                    messages.extend((!text.is_empty()).then_some(Message { event, text, occasion, role }));
                }
                EventKind::Skill { name } if name == "handoff" => handing_off = handing_off.or(Some(event)),
                EventKind::Command(command) if !has_worked && command.line.contains("handoff pickup") => {
                    let asked = messages
                        .iter_mut()
                        .filter(|message| message.role == Role::Request && handoff_talk::asks_for_pickup(message.text));
                    asked.for_each(|message| message.role = Role::AboutHandoff);
                }
                EventKind::Edit { path, .. } if !path.ends_with(".md") => handing_off = None,
                _ => {}
            }
            has_worked |= matches!(kind, EventKind::Edit { .. });
        }
        Self { messages, work_end: handing_off.map_or(material.session.events.len(), EventNumber::index) }
    }

    pub fn requests(&self) -> impl DoubleEndedIterator<Item = &Message<'a>> {
        self.messages.iter().filter(|message| message.role == Role::Request)
    }

    pub fn asked_after(&self, event: EventNumber) -> bool {
        self.requests().next_back().is_some_and(|request| request.event > event)
    }

    /// Where the latest `count` requests begin.
    pub fn recent_since(&self, count: usize) -> EventNumber {
        self.requests().nth_back(count - 1).map_or(EventNumber::at(0), |request| request.event)
    }
}

impl Message<'_> {
    /// `text`, which is its redacted words, as a quote with its pointer and with the question that it answers.
    pub fn quote(&self, material: &Material, lead: &str, text: &str) -> Item {
        let asked = self.question(material).map(|question| format!("Asked \"{question}\", the person said:"));
        let lead = match self.occasion {
            Occasion::ApprovedPlan if lead.is_empty() => "A plan of the agent's that the person approved:".into(),
            Occasion::ApprovedPlan => format!("{lead} (a plan of the agent's that the person approved)"),
            _ => lead.to_owned(),
        };
        Item::quote(&asked.unwrap_or(lead), &format!("{text} [{}]", self.event))
    }

    pub fn question(&self, material: &Material) -> Option<String> {
        if let Occasion::Answer { question, .. } = self.occasion {
            return Some(material.excerpt(question, QUESTION_CHARACTERS));
        }
        // A message of several lines that opens with "1." is a list of its own.
        let choice = chosen_option(self.text).filter(|_| !self.text.contains('\n'));
        if self.role != Role::Response && choice.is_none() && self.text.chars().count() > SHORT_ANSWER {
            return None;
        }
        let EventKind::Reply(reply) = &material.session.events[..self.event.index()].last()?.kind else {
            return None;
        };
        let reply = reply.load();
        if choice.is_none() && !reply.contains(['?', '？']) {
            return None;
        }
        let reply = material.clean(&reply);
        let option = choice.and_then(|choice| {
            reply.lines().rfind(|line| chosen_option(line).is_some_and(|other| other.eq_ignore_ascii_case(choice)))
        });
        let question = closing_question(&reply).filter(|_| self.role == Role::Response || choice.is_some());
        let parts: Vec<_> =
            question.into_iter().chain(option).map(|part| material.excerpt(part, QUESTION_CHARACTERS)).collect();
        (!parts.is_empty()).then(|| parts.join(" … "))
    }
}

/// The question that a reply ends on, or that only a list of choices follows.
pub fn closing_question(reply: &str) -> Option<&str> {
    let is_choice = |line: &&str| {
        line.trim().is_empty()
            || line.trim_start().starts_with(['-', '*']) && !line.contains('?')
            || chosen_option(line).is_some()
    };
    let last_lines = reply.lines().rev().skip_while(is_choice).take(1);
    let last_sentences = last_lines.flat_map(|line| abridge::sentences(line).into_iter().rev().take(2));
    last_sentences.filter(|sentence| sentence.trim_end_matches(['*', '_', ')']).ends_with(['?', '？'])).last()
}

/// The `B` of "option B", "B) use a queue" or "**2.** Rewrite".
fn chosen_option(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['#', '*', '-', '(', ' ']).trim_end();
    let named = text.get(..7).filter(|start| start.eq_ignore_ascii_case("option ")).map(|_| &text[7..]);
    let text = named.unwrap_or(text);
    let (label, rest) =
        text.split_at_checked(1).filter(|(label, _)| label.bytes().all(|byte| byte.is_ascii_alphanumeric()))?;
    let is_labelled =
        rest.is_empty() || rest.starts_with([')', ':']) || rest.starts_with(". ") || rest.starts_with(".*");
    (is_labelled || named.is_some() && !rest.starts_with(char::is_alphanumeric)).then_some(label)
}

fn role(text: &str, occasion: &Occasion) -> Role {
    match occasion {
        Occasion::Rejection | Occasion::PlanFeedback => return Role::Rejection,
        Occasion::Answer { .. } => return Role::Response,
        _ if text.len() > 240 => return Role::Request,
        _ => {}
    }
    let words = words(text);
    let count = words.split(' ').count();
    let is_nudge =
        count <= 7 && words.split(' ').all(|word| word.is_empty() || NUDGE_WORDS.split(' ').any(|nudge| nudge == word));
    let is_stray_command = text.starts_with('/') && count == 1;
    if is_nudge || is_stray_command || count <= 3 && chosen_option(text).is_some() {
        Role::Response
    } else if count <= 12 && handoff_talk::asks_for_handoff(&words) {
        Role::AboutHandoff
    } else if cues::is_only_a_rule(&words) && abridge::sentences(text).into_iter().all(cues::binds) {
        Role::Rule
    } else {
        Role::Request
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_message_gets_its_role() {
        for (text, expected) in [
            ("Go on.", Role::Response),
            ("ok let's keep going", Role::Response),
            ("продолжай", Role::Response),
            ("option B", Role::Response),
            ("no", Role::Response),
            ("Yes to all", Role::Response),
            ("commit this", Role::Request),
            ("Fix it, and do not change the signature.", Role::Request),
            ("Also: never touch test_cart.py.", Role::Rule),
            ("Please hand this off to Codex", Role::AboutHandoff),
            ("Fix the handoff parser", Role::Request),
        ] {
            assert_eq!(role(text, &Occasion::Prompt), expected, "{text}");
        }
    }

    #[test]
    fn a_question_is_found_above_its_choices() {
        assert_eq!(closing_question("Done. Which next?\n\n1. Tests\n2. Docs"), Some("Which next?"));
        assert_eq!(closing_question("Why did it fail? The cache.\nFixed now."), None);
    }
}
