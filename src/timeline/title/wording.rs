//! Cuts a text down to the words that could stand in a list.

use crate::document::Source;
use crate::text::cues::{Cue, Cues};
use crate::text::slices::place_in;
use crate::text::{prose, words};
use crate::timeline::subject::{subject_stems, topic};
use crate::timeline::{Message, binding, pastes, plain_sentences};

pub const CHARACTERS: usize = 80;
/// A name is a title with this many words, and a text with this many on its topic needs no place beside it.
pub const TELLING_WORDS: usize = 3;
/// A request may come to its point in any of its first sentences.
const MOST_SENTENCES: usize = 3;
const LONGEST_PREAMBLE: usize = 10;

/// The sentences of a request that name a topic and forbid nothing, or else its first. `text` is its redacted start.
pub fn of_request(request: &Message, text: &str) -> Vec<String> {
    let arguments = pastes::without_command_name(text);
    let text = match text.trim_start_matches('/') {
        // A command's text is the same for any work.
        named if request.source == Source::Template && !request.is_request() => named.lines().next().unwrap_or(named),
        _ if !arguments.contains("://") && topic(arguments).len() >= TELLING_WORDS => arguments,
        named => named,
    };
    let typed = pastes::typed(text);
    let told = if typed.is_empty() { pastes::telling_lines(text) } else { typed };
    let sentences =
        plain_sentences(&if text.len() <= CHARACTERS { prose::one_line(&told.join(" ")) } else { told.join("\n") });
    // In a form that opens with "# Target", the other headings are labels too.
    let is_form = heading(text).is_some_and(|first| topic(&first).len() < 2);
    let labels: Vec<_> = text.lines().filter(|line| is_form && line.starts_with("# ")).map(words::normalised).collect();
    let tells = |sentence: &&str| {
        let is_order = !is_remark(sentence) && !sentence.ends_with(':');
        (if is_order { subject_stems(sentence) } else { topic(sentence) }).len() >= 2
            && share_in_plain_words(sentence) > 0.3
            && !binding::may_hold_a_rule(sentence)
            && !labels.contains(&words::normalised(sentence))
    };
    // A prepared prompt opens with headings and particulars.
    let searched = if pastes::is_document(text) { 4 * MOST_SENTENCES } else { MOST_SENTENCES };
    let mut sentences = sentences.iter().map(|(sentence, _)| sentence.as_str());
    let mut telling: Vec<_> = sentences.clone().take(searched).filter(tells).take(MOST_SENTENCES).collect();
    if telling.is_empty() {
        telling.push(sentences.next().unwrap_or(text));
    }
    telling.into_iter().map(trimmed).collect()
}

/// Without "ok, can you please", with addresses cut to their ends, and without the last clauses if it is too long.
fn trimmed(sentence: &str) -> String {
    let sentence = without_aside(without_opening_clause(sentence));
    let is_label = |word: &&str| !word.contains(char::is_alphabetic) || word.len() == 2 && word.ends_with(')');
    let words: Vec<_> = sentence.split_whitespace().skip_while(is_label).map(path_end).collect();
    let preambles = [Cue::Filler, Cue::Preamble, Cue::PoliteRequest];
    let is_preamble = |count: &usize| Cues::of(&words[..*count].join(" ")).without_any(&preambles).is_empty();
    let text = words[(1..words.len().min(LONGEST_PREAMBLE)).rfind(is_preamble).unwrap_or(0)..].join(" ");
    let ends = binding::clauses(&text).map(|clause| place_in(&text, clause).end);
    let fitting = ends.map(|end| text[..end].trim_end()).take_while(|start| start.chars().count() <= CHARACTERS).last();
    let is_whole = |start: &&str| start.matches('"').count().is_multiple_of(2) && !start.contains('(');
    fitting.filter(|start| is_whole(start) && start.len() > CHARACTERS * 2 / 3).unwrap_or(&text).to_owned()
}

/// An order opens with its verb, and a remark with "I", "this" or "if".
pub fn is_remark(text: &str) -> bool {
    let first = text.split([' ', '\'', '’']).next().unwrap_or_default();
    let mut has_stem = false;
    words::each_stem(first, |_| has_stem = true);
    !has_stem && !Cues::of(first).has(Cue::TaskVerb)
}

/// A command line is full of the work's words, and still reads badly as its title.
pub fn share_in_plain_words(text: &str) -> f32 {
    let is_plain = |word: &&str| !word.starts_with('-') && !word.contains(['/', '=', '<', '|', '[', '{']);
    let bytes = |words: &mut dyn Iterator<Item = &str>| words.map(str::len).sum::<usize>().max(1) as f32;
    bytes(&mut text.split_whitespace().filter(is_plain)) / bytes(&mut text.split_whitespace())
}

/// "round totals once" for `fix/2026-01-round-totals-once.md`.
pub fn spelled_out(name: &str) -> String {
    let words = name.trim_end_matches(".md").rsplit(['/', '\\']).next().unwrap_or(name).split(['-', '_']);
    words.skip_while(|word| !word.contains(char::is_alphabetic)).collect::<Vec<_>>().join(" ")
}

/// The first heading near the top of `markdown`, without a label such as "Plan:".
pub fn heading(markdown: &str) -> Option<String> {
    let heading = markdown
        .lines()
        .take(8)
        .find_map(|line| line.trim_start_matches('#').strip_prefix(' ').filter(|_| line.starts_with('#')))?;
    let labelled = heading.split_once(':').filter(|(label, _)| Cues::of(label).is_only(Cue::Plan));
    Some(labelled.map_or(heading, |(_, title)| title).trim().to_owned())
}

/// A sentence that is too long for a title loses "while we wait for the tests,".
fn without_opening_clause(sentence: &str) -> &str {
    let is_aside =
        |clause: &str| clause.len() < CHARACTERS * 2 / 3 && is_remark(clause) && Cues::of(clause).has(Cue::Deferral);
    let parts = sentence.split_once(", ").filter(|_| sentence.chars().count() > CHARACTERS);
    parts
        .filter(|(opening, rest)| is_aside(opening) && topic(rest).len() >= TELLING_WORDS)
        .map_or(sentence, |(_, rest)| rest)
}

/// A sentence that is too long for a title loses what stands in brackets before it loses its end.
fn without_aside(sentence: &str) -> String {
    let parts = sentence.split_once(" (").and_then(|(before, rest)| Some((before, rest.split_once(')')?.1)));
    let parts = parts.filter(|_| sentence.chars().count() > CHARACTERS);
    parts.map_or_else(|| sentence.into(), |(before, after)| format!("{before}{after}"))
}

/// `pull/53` for a link to it, and `cart/total.py` for a long path.
fn path_end(word: &str) -> &str {
    let start = word.trim_end_matches('/').rmatch_indices('/').nth(if word.contains("://") { 2 } else { 1 });
    start.filter(|_| word.len() > 28).map_or(word, |(slash, _)| &word[slash + 1..])
}
