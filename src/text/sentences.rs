//! Splits prose into sentences, and a title or a label into clauses.

use super::languages::WordList;

/// A shorter line was broken on purpose.
const SHORTEST_WRAPPED_LINE: usize = 60;
/// What may close after a sentence's stop.
const CLOSERS: [char; 10] = ['*', '_', ')', '"', '\'', '”', '’', '」', '』', '）'];

/// Trimmed slices of `text`. A line ends a sentence, unless it was only wrapped. Fenced code is not told apart here.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let (mut start, mut line_start) = (0, 0);
    let pieces = std::iter::from_fn(move || {
        let end = (start < text.len()).then(|| sentence_end(text, start, &mut line_start))?;
        Some(text[std::mem::replace(&mut start, end)..end].trim())
    });
    pieces.filter(|sentence| !sentence.is_empty())
}

/// Whether it ends in a stop or another mark, unlike most items of a list.
pub fn is_punctuated(text: &str) -> bool {
    text.trim_end_matches(CLOSERS)
        .trim_end_matches(']')
        .ends_with(['.', '!', '?', ':', ';', ',', '…', '。', '！', '？', '：'])
}

fn sentence_end(text: &str, start: usize, line_start: &mut usize) -> usize {
    let mut next = start;
    // The last two are the first bytes of `。`, and of `！` and `？`.
    let is_mark = |byte: &u8| matches!(byte, b'.' | b'!' | b'?' | b'\n' | b'`' | 0xE3 | 0xEF);
    while let Some(skipped) = text.as_bytes()[next..].iter().position(is_mark) {
        let at = next + skipped;
        next = text.ceil_char_boundary(at + 1);
        let after_closers = || text[next..].trim_start_matches(CLOSERS);
        match &text[at..next] {
            "`" => next = at + code_span_length(&text[at..]),
            "\n" => {
                let is_long = at - std::mem::replace(line_start, next) >= SHORTEST_WRAPPED_LINE;
                if !is_long || !text[next..].starts_with(char::is_lowercase) {
                    return next;
                }
            }
            "。" | "！" | "？" => return text.len() - after_closers().len(),
            "." if !text[next..].starts_with(char::is_alphanumeric) && is_abbreviated(&text[start..at]) => {}
            "." | "!" | "?" if after_closers().starts_with(char::is_whitespace) => {
                return text.len() - after_closers().len();
            }
            _ => {}
        }
    }
    text.len()
}

/// With its backticks. Those that nothing closes on their line stand for themselves.
fn code_span_length(text: &str) -> usize {
    let (ticks, rest) = text.split_at(text.len() - text.trim_start_matches('`').len());
    let closing = rest.find(['`', '\n']).filter(|&at| rest[at..].starts_with(ticks));
    ticks.len() + closing.map_or(0, |at| at + ticks.len())
}

/// Whether a full stop after `before` belongs to its last word: "e.g", "vs", or the number of a list's item.
fn is_abbreviated(before: &str) -> bool {
    static LISTED: WordList = WordList::named("abbreviations");
    let word = before.rsplit([' ', '(', '\n', '*']).next().unwrap_or_default();
    let is_item_number =
        word.len() < 3 && word.parse::<u8>().is_ok() && before.trim_start_matches([' ', '\t', '*', '#']) == word;
    let is_letter = |part: &str| part.chars().count() == 1 && part.starts_with(char::is_alphabetic);
    is_item_number
        || word.contains('.') && word.split('.').all(is_letter)
        || LISTED.phrases().any(|listed| listed == word)
}

/// The pieces of a line's opening between brackets, dashes, colons, emphasis and the ends of sentences.
pub fn clauses(line: &str) -> impl Iterator<Item = &str> {
    let pieces =
        line[..line.floor_char_boundary(400)].split(|character| "()[]（）【】:：—–→←|*;。".contains(character));
    let pieces = pieces.flat_map(|piece| piece.split(" - ")).flat_map(|piece| piece.split(". "));
    pieces.filter(|piece| piece.contains(char::is_alphabetic))
}

/// The words with a capital that the start of a sentence does not explain.
pub fn names_in(text: &str) -> String {
    let names = sentences(text).flat_map(|sentence| {
        let words = sentence.split(|next: char| !next.is_ascii_alphanumeric() && !"_+#".contains(next)).enumerate();
        words.filter(|(place, word)| {
            word.bytes().skip(usize::from(*place == 0)).any(|letter| letter.is_ascii_uppercase())
        })
    });
    names.map(|(_, name)| name).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_at_stops_and_lines_but_not_in_code_names_or_wraps() {
        let expected = [
            "1. Use tabs, e.g. in cart.py. ",
            "**Why?** ",
            "Run `git add . && make` on v1.2 vs. v1.3.\n",
            "A stray ` ends nothing. ",
            "This line is long enough to have been wrapped by an editor, so it\ngoes on\n",
            "「直して。」",
            "次へ",
        ];
        assert_eq!(sentences(&expected.concat()).collect::<Vec<_>>(), expected.map(str::trim));
    }
}
