//! One message of the person's, and the part that it plays.

use std::borrow::Cow;
use std::ops::Range;

use super::subject::subject_stems;
use super::{binding, handoff_talk, pastes, questions};
use crate::document::Source;
use crate::session::{EventNumber, Occasion, Text};
use crate::text::cues::{Cue, Cues};
use crate::text::sentences::sentences;
use crate::text::words;

/// A longer message is a request, whatever its words.
const LONGEST_REMARK: usize = 240;
/// The start of a message tells what it is about.
const OPENING_BYTES: usize = 600;
/// A longer message counts as the person's here, and its pastes are told apart where it is quoted.
const MOST_EXAMINED: usize = 4_000;
/// As in "ok, can you review".
const WORDS_BEFORE_A_VERB: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Request,
    /// "Commit and push": a step of whatever work is in hand.
    Routine,
    /// Only a rule: "Never touch the tests."
    Rule,
    /// "Go on", "yes", "option B": it means nothing without what the agent said before.
    Response,
    /// Why a tool call or a plan was refused.
    Refusal,
    /// "Hand this off": meant for the agent that is leaving, not for its successor.
    AboutHandoff,
    /// A request that went to a fork, or that asked for one.
    Forked,
}

#[derive(Clone)]
pub struct Message<'s> {
    pub event: EventNumber,
    /// Unredacted.
    pub text: Cow<'s, str>,
    /// The person, or else a plan that they approved, a paste, or the text of a command that they called.
    pub source: Source,
    pub occasion: &'s Occasion,
    pub role: Role,
    /// What the client marked as pasted beside these words.
    pub pasted: Option<(EventNumber, &'s Text)>,
}

impl<'s> Message<'s> {
    pub(super) fn typed(event: EventNumber, text: &'s str, occasion: &'s Occasion) -> Self {
        let (text, role) = match handoff_talk::handoff_arguments(text) {
            Some(focus) => (focus, Role::AboutHandoff),
            None => {
                let text = handoff_talk::without_our_words(text);
                (text, role(text, occasion))
            }
        };
        let source = match occasion {
            Occasion::ApprovedPlan => Source::Plan,
            _ if text.contains('\n') && text.len() <= MOST_EXAMINED && pastes::typed(text).is_empty() => Source::Paste,
            _ if text.starts_with('#') && text.len() > MOST_EXAMINED / 2 && pastes::is_document(text) => Source::Paste,
            _ => Source::Person,
        };
        Self { event, text: text.into(), source, occasion, role, pasted: None }
    }

    /// A paste or a preset that came with no word of the person's.
    pub(super) fn relayed(event: EventNumber, text: &Text, source: Source, command: Option<&str>) -> Option<Self> {
        let text = Some(handoff_talk::without_our_words(&text.load()).to_owned()).filter(|text| !text.is_empty())?;
        let text = command.iter().fold(text, |text, name| format!("/{name}\n{text}"));
        // A preset is the same for any work, so it is a step of whatever is in hand. One that opens a session unasked is its assignment.
        let is_preset = source == Source::Template && (command.is_some() || event.index() > 0);
        let role = if is_preset { Role::Routine } else { Role::Request };
        Some(Self { event, text: text.into(), source, occasion: &Occasion::Prompt, role, pasted: None })
    }

    pub(super) fn attach(&mut self, event: EventNumber, paste: &'s Text) {
        self.pasted.get_or_insert((event, paste));
        if matches!(self.role, Role::Response | Role::Routine) {
            self.role = Role::Request;
        }
    }

    /// Its text. For a command that is named by its steps alone, such as `/commit-push-pr`, and has no arguments, those.
    pub fn orders(&self) -> Cow<'_, str> {
        let call =
            self.text.strip_prefix('/').and_then(|call| call.lines().next()).filter(|_| self.role == Role::Routine);
        let step = |word| match word {
            "commit" | "push" => Some(word),
            "pr" => Some("open pr"),
            _ => None,
        };
        let steps = call.and_then(|call| call.rsplit(':').next()?.split('-').map(step).collect::<Option<Vec<_>>>());
        steps.map_or(Cow::Borrowed(&self.text), |steps| steps.join(" and ").into())
    }

    pub fn is_request(&self) -> bool {
        self.role == Role::Request
    }

    /// "Do a review of the branch", and no fix with it.
    pub fn asks_for_review(&self) -> bool {
        let cues = Cues::of(self.opening());
        // In "answer the review" it is someone else's.
        let is_early = |place: Range<usize>| {
            let before = &cues.words[..place.start];
            before.matches(' ').count() <= WORDS_BEFORE_A_VERB
                && (cues.opens_with(Cue::Nudge) || words::stem_hashes(before).is_empty())
                && !cues.opens_with(Cue::Deferral)
        };
        cues.places(Cue::Review).any(is_early) && !cues.has(Cue::Mending)
    }

    /// "Can you add an export?" is none.
    pub fn is_question(&self) -> bool {
        let cues = Cues::of(self.opening());
        let lacks_its_mark = || cues.has(Cue::Asking) && sentences(&self.text).nth(1).is_none();
        (self.text.trim_end().ends_with(['?', '？']) || lacks_its_mark()) && !cues.has(Cue::PoliteRequest)
    }

    /// "Wrong chat, ignore my last message".
    pub(super) fn takes_back_the_last(&self) -> bool {
        let start = &self.text[..self.text.floor_char_boundary(LONGEST_REMARK / 3)];
        // "Replies go to the wrong chat" reports a fault.
        let says_only_that = |cues: Cues| {
            cues.has(Cue::Retraction)
                && cues.without_any(&[Cue::Retraction, Cue::Filler, Cue::Nudge]).len() <= "sorry".len()
        };
        self.source == Source::Person
            && start.split(['.', ',', ';', '!', '\n', '。', '，', '、']).map(Cues::of).any(says_only_that)
    }

    /// The first stretch that was typed and not pasted, after the name of a slash command.
    pub fn opening(&self) -> &str {
        let start = &self.text[..self.text.floor_char_boundary(OPENING_BYTES)];
        pastes::typed(start).first().map_or("", |typed| pastes::without_command_name(typed.trim()))
    }

    /// "The backend is in ../api" gives none, and only helps with the task before it.
    pub fn gives_a_task(&self) -> bool {
        let cues = Cues::of(self.opening());
        self.source != Source::Person
            || [Cue::TaskVerb, Cue::Mending, Cue::PoliteRequest].iter().any(|cue| cues.has(*cue))
    }

    /// "I have logged in. Try again." asks for the work before it.
    pub fn resumes(&self) -> bool {
        let asks_again = |cues: Cues| cues.has(Cue::Retrying) && only_nudges(&cues);
        self.text.len() <= LONGEST_REMARK && sentences(&self.text).last().map(Cues::of).is_some_and(asks_again)
    }

    /// Whether it can be understood without what came before it.
    pub fn stands_alone(&self) -> bool {
        let follows_on = |opening| {
            let cues = Cues::of(opening);
            cues.places(Cue::FollowUp).any(|place| place.start <= "okay ".len())
                || cues.opens_with(Cue::Condition) && sentences(&self.text).nth(1).is_none()
                || cues.places(Cue::Anaphor).any(|place| (1.."let's get this".len()).contains(&place.start))
                || cues.places(Cue::Pointing).any(|place| cues.words.find(' ') == place.start.checked_sub(1))
                || cues.word_count() < 12 && cues.has(Cue::Pointing)
                || binding::is_all_rules(opening)
        };
        let names_its_subject = |opening| !follows_on(opening) && subject_stems(opening).len() >= 2;
        self.is_request()
            && !self.resumes()
            && (self.source == Source::Plan || *self.occasion != Occasion::MidTurn && names_its_subject(self.opening()))
    }
}

fn only_nudges(cues: &Cues) -> bool {
    cues.without_any(&[Cue::Nudge, Cue::Retrying]).is_empty()
}

fn role(text: &str, occasion: &Occasion) -> Role {
    match occasion {
        Occasion::Rejection | Occasion::PlanFeedback => return Role::Refusal,
        Occasion::Answer { .. } => return Role::Response,
        _ if text.len() > LONGEST_REMARK => return Role::Request,
        _ => {}
    }
    let cues = Cues::of(text);
    let count = cues.word_count();
    let only_asks = || text.ends_with(['?', '？']) && !cues.has(Cue::PoliteRequest);
    let is_bare_command = text.starts_with('/') && !text.contains(char::is_whitespace);
    if count <= 7 && only_nudges(&cues) || count <= 3 && questions::chosen_option(text).is_some() {
        Role::Response
    } else if count <= 12 && handoff_talk::asks_for_handoff(&cues) {
        Role::AboutHandoff
    } else if binding::is_all_rules(text) {
        Role::Rule
    } else if is_bare_command || count <= 12 && cues.has(Cue::Routine) && !only_asks() && subject_stems(text).is_empty()
    {
        Role::Routine
    } else {
        Role::Request
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clause_of_its_own_takes_a_message_back() {
        let retracts = |text| Message::typed(EventNumber::at(0), text, &Occasion::Prompt).takes_back_the_last();
        assert!(["sorry wrong chat", "Oops, please ignore my last message. Go on", "发错了"].into_iter().all(retracts));
        assert!(
            !["Fix replies that go to the wrong chat", "Ignore my last commit and rebase", "誤送信を防ぐ機能を追加"]
                .into_iter()
                .any(retracts)
        );
    }

    #[test]
    fn each_message_gets_its_role() {
        for (text, expected) in [
            ("Go on.", Role::Response),
            ("ok let's keep going", Role::Response),
            ("продолжай", Role::Response),
            ("다시 작업해줘", Role::Response),
            ("option B", Role::Response),
            ("no", Role::Response),
            ("Yes to all", Role::Response),
            ("commit this", Role::Routine),
            ("ok, can you push and open a PR?", Role::Routine),
            ("закоммить и запушь", Role::Routine),
            ("Commit the rounding apart from the export", Role::Request),
            ("Fix it, and do not change the signature.", Role::Request),
            ("Also: never touch test_cart.py.", Role::Rule),
            ("Please hand this off to Codex", Role::AboutHandoff),
            ("Fix the handoff parser", Role::Request),
        ] {
            assert_eq!(role(text, &Occasion::Prompt), expected, "{text}");
        }
    }
}
