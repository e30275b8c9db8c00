//! The agent's questions, and what a short answer to one means.

use super::prose_units::plain_sentences;
use super::subject::{subject_stems, topic};
use super::{Clean, Message, Timeline};
use crate::session::{Event, EventKind, Occasion};
use crate::text::cues::{Cue, Cues};
use crate::text::slices::place_in;
use crate::text::{prose, words};

const QUESTION_CHARACTERS: usize = 240;
const OPTION_CHARACTERS: usize = 140;
const LONGEST_SHORT: usize = 60;
/// A longer message that opens with a yes or a no can be understood without its question.
const LONGEST_VERDICT: usize = 160;
/// A closing question stands in this much of a reply's end.
const ASKING_BYTES: usize = 4_000;
/// How far back the list is looked for from which several numbers were chosen.
const SEARCHED_EVENTS: usize = 40;
/// A question is quoted with at most this many sentences before it.
const LEANED_ON: usize = 2;
const MOST_OPTIONS: usize = 8;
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
    let ending = &reply[reply.ceil_char_boundary(reply.len().saturating_sub(ASKING_BYTES))..];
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
    let mut before = sentences[..place].iter().rev().take_while(|it| !is_choice(it)).map(|(text, _)| text);
    let cues = Cues::of(last);
    let mut leans_back = questions.len() == 1 && (cues.word_count() < 9 || cues.has(Cue::Anaphor));
    while leans_back && questions.len() <= LEANED_ON {
        let Some(text) = before.find(|text| *text != "[…]").filter(|text| text.len() > 24) else { break };
        leans_back = Cues::of(text).opens_with(Cue::Anaphor);
        questions.insert(0, text);
    }
    let question = questions.iter().map(|text| prose::shorten(text, QUESTION_CHARACTERS)).collect::<Vec<_>>().join(" ");
    let choices = sentences[place + 1..].iter().filter(is_choice).map(|(text, _)| text.clone());
    let mut options: Vec<_> = choices.collect();
    if options.is_empty() && chosen_option(last).is_none() && Cues::of(last).has(Cue::Choice) {
        options = labelled_options(ending);
        // Letters and numbers together are the remains of several lists.
        let numbered = options.iter().filter(|it| label_of(it).is_some_and(is_number)).count();
        options.truncate(if numbered == 0 || numbered == options.len() { options.len() } else { 0 });
    }
    let options = options.iter().take(MOST_OPTIONS).map(|text| prose::shorten(text, OPTION_CHARACTERS)).collect();
    Some(Asked { question, options })
}

/// What `answer` replies to, where it would mean little alone. `before` are the events that precede it.
pub fn answered_by(answer: &str, occasion: &Occasion, before: &[Event], clean: Clean) -> Option<String> {
    let short = |text: &str| prose::shorten(&prose::one_line(&clean(text)), QUESTION_CHARACTERS);
    if let Occasion::Answer { question, meaning } = occasion {
        let meaning = meaning.as_deref().map(|it| format!(" … {}", prose::shorten(&short(it), OPTION_CHARACTERS)));
        return Some(short(question) + &meaning.unwrap_or_default());
    }
    let EventKind::Reply(reply) = &before.last()?.kind else { return None };
    let labels = chosen_labels(answer);
    let is_verdict = || answer.len() < LONGEST_VERDICT && Cues::of(answer).opens_with(Cue::Verdict);
    if labels.is_empty() && !is_short_answer(answer) && !is_verdict() {
        return None;
    }
    let reply = reply.load();
    let ending = &reply[reply.floor_char_boundary(reply.len().saturating_sub(ASKING_BYTES))..];
    let said = Cues::of(answer);
    let assents = [Cue::Nudge, Cue::FollowUp].iter().any(|cue| said.opens_with(*cue));
    let repeats = |text: &str| {
        let asked = words::normalised(text);
        !said.words.is_empty() && said.words.split(' ').all(|word| asked.split(' ').any(|it| it == word))
    };
    // Finding the question costs far more than this look at the text that holds it.
    let may_repeat = || {
        // Emphasis can split a word, and an entity can spell one.
        let letters = words::normalised(ending).replace(' ', "");
        ending.contains('&') || said.words.split(' ').all(|word| letters.contains(word))
    };
    let may_agree = || ending.contains(['?', '？']) && (assents || may_repeat());
    let reply = (!labels.is_empty() || may_agree()).then(|| clean(&reply))?;
    let chosen_in = |reply: &str| options_in(reply, answer, &labels);
    // People work through a long list over several turns.
    let mut earlier = before.iter().rev().skip(1).take(SEARCHED_EVENTS).filter_map(|event| match &event.kind {
        EventKind::Reply(text) if labels.len() > 1 => chosen_in(&clean(&text.load())),
        _ => None,
    });
    let options = if labels.is_empty() { None } else { chosen_in(&reply) };
    let is_from_last_reply = options.is_some();
    let options = options.or_else(|| earlier.next()).unwrap_or_default();
    let question = closing_question(&reply).map(|asked| asked.question);
    let question = question.filter(|it| is_from_last_reply || assents || repeats(it));
    let question =
        question.filter(|it| options.is_empty() || is_from_last_reply && it.len() < 80 && !options.contains(it));
    let characters = if options.len() > 1 { OPTION_CHARACTERS } else { QUESTION_CHARACTERS };
    let options = options.iter().take(MOST_OPTIONS).map(|option| prose::shorten(&short(option), characters));
    let parts: Vec<_> = question.into_iter().chain(options).collect();
    (!parts.is_empty()).then(|| parts.join(" … "))
}

fn is_short_answer(answer: &str) -> bool {
    answer.len() < LONGEST_SHORT && subject_stems(answer).iter().filter(|stem| !is_number(stem)).count() < 2
}

/// The letters or numbers with which `answer` may pick from a list.
fn chosen_labels(answer: &str) -> Vec<String> {
    // A message of several lines that opens with "1." is a list of its own.
    let choice = chosen_option(answer).filter(|_| !answer.contains('\n'));
    // "5 looks easy" picks, and "5 tests fail" counts.
    let judged = || {
        let (number, rest) = answer.split_once(' ').filter(|_| answer.len() < LONGEST_SHORT)?;
        (is_number(number) && Cues::of(rest).opens_with(Cue::Judging)).then_some(number)
    };
    match choice.or_else(judged) {
        Some(label) => vec![label.to_owned()],
        None if is_short_answer(answer) => chosen_numbers(answer),
        None => Vec::new(),
    }
}

/// The items of the last list in `reply` that have these labels, if all are there.
fn options_in(reply: &str, answer: &str, labels: &[String]) -> Option<Vec<String>> {
    // "2. Add a test" may be from a list further up.
    let is_about = |label: &str, option: &str| {
        answer.len() < LONGEST_SHORT
            || !is_number(label)
            || subject_stems(answer).intersection(&subject_stems(option)).count() > 1
    };
    let listed = labelled_options(reply);
    let option = |label: &String| {
        let is_chosen = |option: &&String| label_of(option).is_some_and(|it| it.eq_ignore_ascii_case(label));
        listed.iter().rfind(is_chosen).filter(|option| is_about(label, option)).cloned()
    };
    labels.iter().map(option).collect()
}

impl Timeline<'_> {
    /// The items of the agent's list that `message` picks by their letters or numbers. Redacted.
    pub fn chosen_by(&self, message: &Message, clean: Clean) -> Option<Vec<String>> {
        let EventKind::Reply(reply) = &self.session.events[..message.event.index()].last()?.kind else { return None };
        let excludes = || [Cue::Excluding, Cue::Negation].iter().any(|cue| Cues::of(&message.text).has(*cue));
        let labels = chosen_labels(&message.text);
        if labels.is_empty() || message.text.len() >= LONGEST_VERDICT || excludes() {
            return None;
        }
        options_in(&clean(&reply.load()), &message.text, &labels)
    }
}

/// The 2 and the 3 of "do 2 and 3". Those of "all 5" and "in 3 commits" only count.
fn chosen_numbers(answer: &str) -> Vec<String> {
    let cues = Cues::of(answer);
    let words: Vec<_> = cues.words.split(' ').collect();
    let counts = |place: usize| {
        words.get(place + 1).is_some_and(|next| Cues::of(next).has(Cue::Routine) || !topic(next).is_empty())
            || place > 0 && Cues::of(words[place - 1]).is(Cue::All)
    };
    let is_alone = |word: &str| answer.split([' ', ',']).any(|it| it.trim_matches(['(', ')', '.', ':', '#']) == word);
    let chosen = words.iter().enumerate().filter(|&(place, word)| is_number(word) && is_alone(word) && !counts(place));
    chosen.map(|(_, word)| word.to_string()).collect()
}

fn is_number(word: &str) -> bool {
    word.len() <= 2 && word.parse::<u8>().is_ok()
}

/// The lines of the last list of `reply` whose items are lettered or numbered.
fn labelled_options(reply: &str) -> Vec<String> {
    let mut options: Vec<String> = Vec::new();
    for (label, line) in labelled_lines(reply) {
        if matches!(label, "1" | "A" | "a") {
            options.clear();
        }
        options.push(option_text(line));
    }
    options
}

/// Labelled headings outrank the lists under them.
fn labelled_lines(text: &str) -> Vec<(&str, &str)> {
    let lines = text.lines().filter(|line| !line.starts_with("   "));
    let mut labelled: Vec<_> = lines.filter_map(|line| Some((label_of(line)?, line))).collect();
    // "Line 16: …" names a place, where "Finding 1" and "Finding 2" count up.
    let mut counted = 0;
    labelled.retain(|(label, line)| {
        let follows = label.parse::<u8>().is_ok_and(|number| number <= counted + 1);
        counted = label.parse().ok().filter(|_| follows).unwrap_or(counted);
        follows || chosen_option(line).is_some()
    });
    if labelled.iter().filter(|(_, line)| line.starts_with('#')).count() > 1 {
        labelled.retain(|(_, line)| line.starts_with('#'));
    }
    labelled
}

/// As [`chosen_option`], and the 2 of "Finding 2: …" or of a table's row.
fn label_of(line: &str) -> Option<&str> {
    let in_row = || Some(line.trim_start_matches(['|', ' ']).split_once(" | ")?.0.trim_matches(['*', '#', ' ']));
    let named = || {
        let (name, rest) = line.trim_start_matches(['#', '*', '-', ' ']).split_once(' ')?;
        let (number, _) = rest.split_once([':', '—'])?;
        name.chars().all(char::is_alphabetic).then(|| number.trim_matches(['*', '#', ' ']))
    };
    chosen_option(line).or_else(|| in_row().or_else(named).filter(|label| is_number(label)))
}

/// `reply` from the heading on that `request` speaks of, as "fix the minor findings" does. Else all of it.
pub fn part_named<'r>(reply: &'r str, request: &str) -> &'r str {
    let named = subject_stems(request);
    let is_named = |line: &&str| {
        let is_heading = line.starts_with('#') || line.starts_with("**") && line.trim_end_matches(':').ends_with("**");
        is_heading && label_of(line).is_none() && !subject_stems(line).is_disjoint(&named)
    };
    let headings = reply.lines().filter(is_named);
    let heading = headings.min_by_key(|line| subject_stems(line).difference(&named).count());
    heading.map_or(reply, |line| &reply[place_in(reply, line).start..])
}

/// Of the first numbered list, which in a plan comes before the ways to verify it.
pub fn numbered_items(text: &str) -> Vec<String> {
    let lines = labelled_lines(text).into_iter().filter(|(label, _)| is_number(label)).enumerate();
    let list = lines.take_while(|(place, (label, _))| *place == 0 || *label != "1");
    list.map(|(_, (_, line))| {
        plain_sentences(&option_text(line)).into_iter().map(|(it, _)| it).collect::<Vec<_>>().join(" ")
    })
    .collect()
}

fn option_text(line: &str) -> String {
    prose::one_line(&line.trim_start_matches(['#', '-', '|', ' ']).trim_end_matches(['|', ' ']).replace("**", ""))
}

/// An item of a list without its letter or number, and of a table's row only the next cell.
pub(super) fn without_label(option: &str) -> &str {
    let rest = label_of(option).map_or(option, |label| &option[place_in(option, label).end..]);
    let rest = rest.trim_start_matches(['.', ')', ':', '—', '|', ' ']);
    rest.split(" | ").next().unwrap_or(rest)
}

/// The `B` of "option B", "B) use a queue" or "**2.** Rewrite".
pub(super) fn chosen_option(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['#', '*', '-', '(', ' ']).trim_end();
    let named = text.get(..7).filter(|start| start.eq_ignore_ascii_case("option ")).map(|_| &text[7..]);
    let text = named.unwrap_or(text);
    let has_two_digits = matches!(text.as_bytes(), [b'1'..=b'9', b'0'..=b'9', ..]);
    let (label, rest) = text
        .split_at_checked(1 + usize::from(has_two_digits))
        .filter(|(label, _)| label.bytes().all(|byte| byte.is_ascii_alphanumeric()))?;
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
    fn a_word_of_the_question_answers_it_however_it_was_written() {
        for (reply, answer) in
            [("**S**quash or **r**ebase?", "squash"), ("Use caf&eacute;?", "café"), ("Tabs?", "spaces")]
        {
            let before = [Event::unrecorded(EventKind::Reply(reply.into()))];
            assert_eq!(answered_by(answer, &Occasion::Prompt, &before, &str::to_owned).is_some(), answer != "spaces");
        }
    }

    #[test]
    fn several_numbers_take_their_options_from_the_latest_list_that_has_them() {
        let list: String = (1..=10).map(|number| format!("{number}. Topic {number}\n")).collect();
        let reply =
            |text: &str| Event { id: "".into(), time: None, in_subagent: false, kind: EventKind::Reply(text.into()) };
        let before = [reply(&list), reply("Done:\n1. Intro\n2. Setup\n\nShall I fix the links?")];
        let meaning = |answer| answered_by(answer, &Occasion::Prompt, &before, &str::to_owned);
        assert_eq!(meaning("now do 2,6,10").unwrap(), "2. Topic 2 … 6. Topic 6 … 10. Topic 10");
        assert!(meaning("yeah 1 and 2").unwrap().ends_with("1. Intro … 2. Setup"));
        assert!(
            ["fix all 2", "do it in 2 commits"].iter().all(|it| !meaning(it).unwrap_or_default().contains("Setup"))
        );
        assert_eq!(meaning("fix").unwrap(), "Shall I fix the links?");
    }

    #[test]
    fn a_rhetorical_question_and_a_courtesy_wait_for_nobody() {
        for reply in ["Why did it fail? The cache.\n\nIt is fixed now. I also added a test.", "Done. Anything else?"] {
            assert_eq!(closing_question(reply), None, "{reply}");
        }
    }
}
