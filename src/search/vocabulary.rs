//! The words of a text, for telling whether two texts are about the same thing.

use super::function_words;
use super::words::{self, Script};

/// Words that agree this far count as one, which stands in for knowing their endings.
const STEM_LETTERS: usize = 6;

/// Reports the stem of each word that says something, each whole identifier, and each pair of Han or kana characters.
pub fn each_stem(text: &str, mut report: impl FnMut(&str)) {
    let mut folded = String::new();
    for run in words::runs(text) {
        if run.script != Script::Spaced {
            let pairs = words::bigrams(run.text).map(|(_, pair)| pair);
            pairs.filter(|pair| !function_words::contains(pair)).for_each(&mut report);
            continue;
        }
        let mut parts = 0;
        for part in words::parts(run.text) {
            parts += 1;
            words::fold_into(&mut folded, part);
            if folded.len() > 1 && folded.starts_with(char::is_alphabetic) && !function_words::contains(&folded) {
                let end = folded.char_indices().nth(STEM_LETTERS).map_or(folded.len(), |(at, _)| at);
                report(folded[..end].trim_end_matches('s'));
            }
        }
        if parts > 1 {
            words::fold_into(&mut folded, run.text);
            report(&folded);
        }
    }
}
