//! The pair of words that the person and the agent keep coming back to, such as "credit notes".

use std::borrow::Cow;
use std::collections::HashMap;

use crate::text::cues::{Cue, Cues};
use crate::text::slices::place_in;
use crate::text::words;
use crate::timeline::{Clean, Timeline, topic};

const LATEST_MESSAGES: usize = 15;
const LATEST_REPLIES: usize = 40;
const OPENING_BYTES: usize = 600;
/// The last reply counts 1, and the person's last message 2. Each earlier one counts a little less.
const RECURRING: f32 = 3.3;
const NO_SUBJECT: [Cue; 7] =
    [Cue::Nudge, Cue::Narration, Cue::Achieved, Cue::Working, Cue::Fault, Cue::Preamble, Cue::Generic];

impl Timeline<'_> {
    /// In lower case. No secret is one.
    pub(super) fn recurring_phrase(&self, clean: Clean) -> Option<String> {
        let messages = self.messages.iter().rev().take(LATEST_MESSAGES).zip(0..);
        let messages = messages.map(|(it, back)| (Cow::Borrowed(&*it.text), 2.0 * 0.9f32.powi(back)));
        let replies =
            self.replies().take(LATEST_REPLIES).zip(0..).map(|((_, it), back)| (it.load(), 0.96f32.powi(back)));
        let texts: Vec<_> = messages.chain(replies).collect();
        let openings: Vec<_> = texts.iter().map(|(text, _)| opening(text)).collect();
        // With the last text that was counted, since each counts once.
        let mut counts = HashMap::<&str, (f32, usize), foldhash::fast::RandomState>::default();
        for (place, (opening, (_, weight))) in openings.iter().zip(&texts).enumerate() {
            for pair in pairs(opening) {
                let (count, last) = counts.entry(pair).or_insert((*weight, place));
                *count += if std::mem::replace(last, place) == place { 0.0 } else { *weight };
            }
        }
        let recurring = counts.into_iter().filter(|(pair, (count, _))| *count >= RECURRING && names_a_subject(pair));
        let (phrase, _) = recurring.max_by(|(one, (a, _)), (other, (b, _))| a.total_cmp(b).then(one.cmp(other)))?;
        let mut sources = texts.iter().zip(&openings).filter(|(_, opening)| opening.contains(phrase));
        sources.all(|((text, _), _)| clean(text).to_lowercase().contains(phrase)).then(|| phrase.to_owned())
    }
}

fn opening(text: &str) -> String {
    text[..text.floor_char_boundary(OPENING_BYTES)].to_lowercase()
}

/// Two plain words with one space between them.
fn pairs(text: &str) -> impl Iterator<Item = &str> {
    let is_plain =
        |word: &str| word.len() > 2 && !word.starts_with('-') && word.chars().all(|it| it.is_alphabetic() || it == '-');
    let tokens = text.split([' ', '\n']);
    tokens.clone().zip(tokens.skip(1)).filter_map(move |(first, second)| {
        let second = second.trim_end_matches(['.', ',', ':', ';', '?', '!']);
        let start = place_in(text, first).start;
        Some(&text[start..start + first.len() + 1 + second.len()])
            .filter(|pair| is_plain(first) && is_plain(second) && !pair.contains('\n'))
    })
}

fn names_a_subject(pair: &str) -> bool {
    let is_content_word = |word| !words::stem_hashes(word).is_empty();
    pair.split(' ').all(is_content_word)
        && !topic(pair).is_empty()
        && !NO_SUBJECT.iter().any(|cue| Cues::of(pair).has(*cue))
}
