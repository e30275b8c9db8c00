//! The agent's questions, and what a short answer to one means.

use super::prose_units::plain_sentences;
use super::subject::subject_stems;
use crate::session::{Event, EventKind, Occasion};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;

const QUESTION_CHARACTERS: usize = 240;
const OPTION_CHARACTERS: usize = 140;
const MOST_OPTIONS: usize = 5;
/// A question may be followed by a few sentences that advise on it.
const CLOSING_SENTENCES: usize = 2;

/// What a reply leaves the person to answer.
#[derive(Debug, PartialEq, Eq)]
pub struct Asked {
    pub question: String,
    pub options: Vec<String>,
}

/// The questions that `reply` ends on, with the choices that it lists. "Anything else?" waits for no decision.
pub fn closing_question(reply: &str) -> Option<Asked> {
    let ending = &reply[reply.ceil_char_boundary(reply.len().saturating_sub(4_000))..];
    let sentences = plain_sentences(ending);
    let is_question = |text: &str| {
        text.trim_end_matches([')', '"']).ends_with(['?', '？']) || chosen_option(text).is_some() && text.contains("? ")
    };
    let is_choice =
        |(text, is_item): &&(String, bool)| (*is_item || chosen_option(text).is_some()) && !text.contains(['?', '？']);
    let mut prose = sentences.iter().rev().filter(|it| !is_choice(it)).map(|(text, _)| text);
    let last = prose.by_ref().take(CLOSING_SENTENCES).find(|text| is_question(text))?;
    if Cues::of(last).has(Cue::Courtesy) {
        return None;
    }
    let mut questions: Vec<_> = prose.take(3).filter(|text| is_question(text)).take(1).chain([last]).collect();
    // "Which one?" takes its meaning from the sentence before it.
    let place = sentences.iter().position(|(text, _)| text == last)?;
    let before = place.checked_sub(1).map(|place| &sentences[place]).filter(|it| !is_choice(it));
    if questions.len() == 1 && Cues::of(last).word_count() < 9 {
        questions
            .splice(..0, before.map(|(text, _)| text).filter(|text| text.len() > 24 && text.ends_with(['.', '。'])));
    }
    let question = questions.iter().map(|text| prose::shorten(text, QUESTION_CHARACTERS)).collect::<Vec<_>>().join(" ");
    let choices = sentences[place + 1..].iter().filter(is_choice).map(|(text, _)| text.clone());
    let mut options: Vec<_> = choices.collect();
    if options.is_empty() && chosen_option(last).is_none() && Cues::of(last).has(Cue::Choice) {
        options = labelled_options(ending);
    }
    let options = options.iter().take(MOST_OPTIONS).map(|text| prose::shorten(text, OPTION_CHARACTERS)).collect();
    Some(Asked { question, options })
}

/// What `answer` replies to, where it would mean little alone. `before` are the events that precede it.
pub fn answered_by(answer: &str, occasion: &Occasion, before: &[Event], clean: super::Clean) -> Option<String> {
    let short = |text: &str| prose::shorten(&prose::one_line(&clean(text)), QUESTION_CHARACTERS);
    if let Occasion::Answer { question, meaning } = occasion {
        let meaning = meaning.as_deref().map(|it| format!(" … {}", prose::shorten(&short(it), OPTION_CHARACTERS)));
        return Some(short(question) + &meaning.unwrap_or_default());
    }
    // A message of several lines that opens with "1." is a list of its own.
    let choice = chosen_option(answer).filter(|_| !answer.contains('\n'));
    let is_short_answer = answer.len() < 60 && subject_stems(answer).len() < 2;
    let EventKind::Reply(reply) = &before.last().filter(|_| choice.is_some() || is_short_answer)?.kind else {
        return None;
    };
    let reply = clean(&reply.load());
    let label = choice.or_else(|| {
        answer.split([' ', ',']).find_map(|word| chosen_option(word).filter(|it| it.parse::<u8>().is_ok()))
    });
    let is_chosen = |option: &String| {
        label.is_some_and(|label| chosen_option(option).is_some_and(|it| it.eq_ignore_ascii_case(label)))
    };
    // "2. Add a test" may be from a list further up.
    let is_about = |option: &String| {
        answer.len() < 60
            || label.is_some_and(|it| it.parse::<u8>().is_err())
            || subject_stems(answer).intersection(&subject_stems(option)).count() > 1
    };
    let option = labelled_options(&reply).into_iter().rfind(is_chosen).filter(is_about);
    let agrees = || [Cue::Nudge, Cue::FollowUp].iter().any(|cue| Cues::of(answer).opens_with(*cue));
    let question = closing_question(&reply).filter(|_| option.is_some() || agrees()).map(|asked| asked.question);
    let question =
        question.filter(|question| option.as_ref().is_none_or(|option| question.len() < 80 && question != option));
    let parts: Vec<_> = question.into_iter().chain(option.as_deref().map(short)).collect();
    (!parts.is_empty()).then(|| parts.join(" … "))
}

/// The lines of the last list of `reply` whose items are lettered or numbered.
fn labelled_options(reply: &str) -> Vec<String> {
    let mut options: Vec<String> = Vec::new();
    for line in reply.lines().filter(|line| !line.starts_with("   ")) {
        let Some(label) = chosen_option(line) else { continue };
        if matches!(label, "1" | "A" | "a") {
            options.clear();
        }
        options.push(prose::one_line(&line.trim_start_matches(['#', '-', ' ']).replace("**", "")));
    }
    options
}

/// The `B` of "option B", "B) use a queue" or "**2.** Rewrite".
pub(super) fn chosen_option(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['#', '*', '-', '(', ' ']).trim_end();
    let named = text.get(..7).filter(|start| start.eq_ignore_ascii_case("option ")).map(|_| &text[7..]);
    let text = named.unwrap_or(text);
    let (label, rest) =
        text.split_at_checked(1).filter(|(label, _)| label.bytes().all(|byte| byte.is_ascii_alphanumeric()))?;
    let is_labelled =
        matches!(rest, "" | ".") || rest.starts_with([')', ':']) || rest.starts_with(". ") || rest.starts_with(".*");
    (is_labelled || named.is_some() && !rest.starts_with(char::is_alphanumeric)).then_some(label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_comes_with_its_choices_wherever_they_stand() {
        let options = vec!["1. Tests".to_owned(), "2. Docs".to_owned()];
        for reply in ["Done. Which next?\n\n1. Tests\n2. Docs", "1. Tests\n2. **Docs**\n\nWhich next?"] {
            assert_eq!(
                closing_question(reply),
                Some(Asked { question: "Which next?".into(), options: options.clone() })
            );
        }
    }

    #[test]
    fn a_rhetorical_question_and_a_courtesy_wait_for_nobody() {
        for reply in ["Why did it fail? The cache.\n\nIt is fixed now. I also added a test.", "Done. Anything else?"] {
            assert_eq!(closing_question(reply), None, "{reply}");
        }
    }
}
