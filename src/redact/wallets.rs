//! The keys and recovery phrases of cryptocurrency wallets.

use std::collections::BTreeSet;
use std::hint::select_unpredictable;
use std::ops::Range;

use bip39::Language;

use super::scan::{self, is_listed};
use super::{Kind, Spans, names, shape};
use crate::text::byte_runs;

/// Most keys are written as hashes are, so the nearest telling word before one decides.
const KEY_WORDS: &str = "pk sk priv privkey private wallet signer deployer keypair seed mnemonic";
/// These tell only of a value that no file's hash looks like.
const WEAK_KEY_WORDS: &str = "key keys secret account accounts broadcast sign";
const HASH_WORDS: &str = "hash tx txn txid transaction sha digest checksum public pub pubkey signature sig root address \
    id block slot topic topics role salt data commit";
const PHRASE_WORDS: &str = "mnemonic seed phrase recovery";
/// Hardly a sentence of twelve words lacks these, and no phrase has them.
const PROSE_WORDS: &str = "the and for with not are from was its has";
const SHORTEST_PHRASE: usize = 12;
const WORD_LENGTHS: Range<usize> = 3..9;

pub fn find(text: &str, spans: &mut Spans) {
    // Few stretches of prose have twelve words in a row of a phrase's lengths, and counting them needs no branch.
    let (mut stretch_start, mut fitting_words) = (0, 0);
    for run in byte_runs(text, |byte| byte.is_ascii_alphanumeric()) {
        if run.len() > 50 && is_key(text, &run) {
            spans.push((run.clone(), Kind::PrivateKey));
        }
        let fits = WORD_LENGTHS.contains(&run.len());
        let ends_stretch = !fits & !is_numbering(text, &run);
        if select_unpredictable(ends_stretch, fitting_words, 0) >= SHORTEST_PHRASE {
            find_in_stretch(text, stretch_start..run.start, spans);
        }
        (stretch_start, fitting_words) =
            select_unpredictable(ends_stretch, (run.end, 0), (stretch_start, fitting_words + usize::from(fits)));
    }
    if fitting_words >= SHORTEST_PHRASE {
        find_in_stretch(text, stretch_start..text.len(), spans);
    }
    let arrays = memchr::memchr_iter(b'[', text.as_bytes()).filter_map(|at| byte_array(text, at));
    spans.extend(arrays.map(|range| (range, Kind::PrivateKey)));
}

/// The words of a phrase may be numbered.
#[inline]
fn is_numbering(text: &str, run: &Range<usize>) -> bool {
    (run.len() <= 2) & text.as_bytes()[run.start].is_ascii_digit()
}

fn find_in_stretch(text: &str, stretch: Range<usize>, spans: &mut Spans) {
    let mut words: Vec<Range<usize>> = Vec::new();
    let runs = byte_runs(&text[stretch.clone()], |byte| byte.is_ascii_alphanumeric());
    for run in runs.map(|run| stretch.start + run.start..stretch.start + run.end).filter(|run| !is_numbering(text, run))
    {
        let could_belong = text[run.clone()].bytes().all(|byte| byte.is_ascii_alphabetic());
        if !could_belong || words.last().is_some_and(|last| !is_gap(&text[last.end..run.start])) {
            find_phrases(text, &words, spans);
            words.clear();
        }
        words.extend(could_belong.then_some(run));
    }
    find_phrases(text, &words, spans);
}

fn is_key(text: &str, run: &Range<usize>) -> bool {
    let word = &text[run.clone()];
    let is_base58 = !word.contains(['0', 'O', 'I', 'l']) && shape::mixes_cases_and_digits(word);
    let starts = |prefixes: &str| prefixes.split(' ').any(|prefix| word.starts_with(prefix));
    let is_key = match word.len() {
        66 if starts("0x") => shape::is_hex(&word[2..]) && is_labelled(text, run.start, true),
        64 | 128 if shape::is_hex(word) => is_labelled(text, run.start, false),
        // Bitcoin, Nostr, Sui, Stellar and Tezos mark their own.
        51 | 52 => is_base58 && starts("5H 5J 5K Kw Kx Ky Kz L1 L2 L3 L4 L5"),
        111 => is_base58 && starts("xprv yprv zprv tprv"),
        63 | 70 => starts("nsec1 suiprivkey1"),
        56 => starts("SA SB SC SD") && word.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7')),
        54 | 98 => is_base58 && starts("edsk"),
        // Solana's look like its signatures.
        87 | 88 => is_base58 && is_labelled(text, run.start, true),
        _ => false,
    };
    let is_in_base64 = text[..run.start].ends_with(['+', '/']) && text[run.end..].starts_with(['+', '/', '=']);
    is_key && !is_in_base64 && word.bytes().collect::<BTreeSet<_>>().len() > 8
}

/// With `is_distinct`, the label may be a weak one, or head a list of such values.
fn is_labelled(text: &str, at: usize, is_distinct: bool) -> bool {
    let before = match is_distinct {
        true => &text[text.ceil_char_boundary(at.saturating_sub(1024))..at],
        false => scan::line_before(text, at, 80),
    };
    let runs = before.rsplit(|character: char| !character.is_ascii_alphanumeric());
    let names = runs.filter(|run| run.len() < 40 && !run.bytes().all(|byte| byte.is_ascii_digit())).take(4);
    let mut words = names.flat_map(|name| shape::words(name).collect::<Vec<_>>().into_iter().rev());
    let is_key_word = |word: &str| is_listed(KEY_WORDS, word) || is_distinct && is_listed(WEAK_KEY_WORDS, word);
    match words.find(|word| is_key_word(word) || is_listed(HASH_WORDS, word)) {
        // "public key", "cache key"
        Some(word) if is_listed("key keys", word) => {
            !words.next().is_some_and(|word| is_listed(HASH_WORDS, word) || names::is_harmless_qualifier(word))
        }
        nearest => nearest.is_some_and(is_key_word),
    }
}

fn is_gap(between: &str) -> bool {
    let is_numbered = || between.contains(|digit: char| digit.is_ascii_digit());
    let fits = |character: char| match character {
        ',' | '"' | '\'' | '\\' | '0'..='9' => true,
        '.' | ')' | ':' | '#' | '→' => is_numbered(),
        _ => character.is_whitespace(),
    };
    between == " " || between.len() <= 24 && between.chars().all(fits)
}

/// Twelve words in a row from the standard's list are a phrase anywhere. Any others need a label.
fn find_phrases(text: &str, words: &[Range<usize>], spans: &mut Spans) {
    if words.len() < SHORTEST_PHRASE {
        return;
    }
    let word = |range: &Range<usize>| &text[range.clone()];
    let is_standard = |range: &Range<usize>| Language::English.find_word(&word(range).to_ascii_lowercase()).is_some();
    let is_plain = |range| !is_listed(PROSE_WORDS, word(range)) && !word(range).contains(char::is_uppercase);
    let label = scan::line_before(text, text[..words[0].start].trim_end().len(), 40);
    let mut found: Vec<_> =
        words.split(|range| !is_standard(range)).filter(|run| run.len() >= SHORTEST_PHRASE).collect();
    if found.is_empty() && shape::words(label).any(|word| is_listed(PHRASE_WORDS, word)) {
        found.push(&words[..words.iter().take_while(|range| is_plain(range)).count()]);
    }
    for phrase in found {
        // The phrases that development tools print repeat one word.
        if phrase.len() >= SHORTEST_PHRASE && phrase.iter().map(word).collect::<BTreeSet<_>>().len() > 6 {
            spans.push((phrase[0].start..phrase[phrase.len() - 1].end, Kind::PrivateKey));
        }
    }
}

/// The inside of the 64 numbers in a Solana key file. Tables in code have spaces, and need a label.
fn byte_array(text: &str, open: usize) -> Option<Range<usize>> {
    let end = scan::forward(text, open + 1, |byte| byte.is_ascii_digit() || b", \n".contains(&byte));
    let inside = &text[open + 1..end];
    if inside.len() < 128 || !text[end..].starts_with(']') {
        return None;
    }
    let numbers = inside.trim_end_matches([',', ' ', '\n']).split(',').map(|number| number.trim().parse::<u8>().ok());
    let bytes: Vec<u8> = numbers.collect::<Option<_>>()?;
    let is_random = bytes.len() == 64 && bytes.iter().filter(|&&byte| byte > 127).count() >= 12 && !bytes.is_sorted();
    (is_random && (!inside.contains(' ') || is_labelled(text, open, true))).then_some(open + 1..end)
}
