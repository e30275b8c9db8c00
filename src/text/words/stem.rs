//! Cuts a folded word down to what its inflected forms share, whatever its language.
//!
//! A stem need be no word. All but its last letter is the start of each of its forms.

use std::sync::LazyLock;

use crate::sorting;

/// The fewest letters that must stand before an ending, and the endings. `a>b` puts `b` in the place of `a`.
const ENDINGS: &[(usize, &str)] = &[
    // English
    (2, "gg>g nn>n pp>p tt>t mm>m rr>r bb>b"),
    (3, "e y ie"),
    (4, "er>e ly ment ate ation ator ication ically"),
    (5, "or ion"),
    (2, "ilure>il"),
    // Polish and Czech
    (2, "za>z zy>z zce>zk zek>zk"),
    (3, "rze>r acie>at"),
    (4, "a i o u ow om em ami ach ech ego ej ych ym ich owac owan uj"),
    // German and Dutch
    (4, "ern>e ung ungen"),
    (5, "en"),
    // French, Spanish, Portuguese and Italian
    (4, "ez ar ado ada ando acion acao acoe azion"),
    // Ukrainian and Russian
    (3, "а у и і ы е о ю я ь ї й є ом ем ів їв ов ев ам ям ах ях ого ых их ым им ім ок>к ек>к ец>к ц>к"),
    (4, "ост іст ат ит ал ил ан анн ен енн ув ает ают ир"),
    // Greek
    (3, "οσ ο υ ι ων α ασ εσ η ησ ε"),
];

/// Korean particles and verb endings, the longer first.
const HANGUL_ENDINGS: &str = "해주세요 했습니다 합니다 입니다 에서는 으로는 에서 에게 으로 부터 까지 처럼 보다 하고 하는 \
                              하기 하다 해줘 한다 했다 되는 은 는 이 가 을 를 의 에 와 과 도 로 만";

struct Ending {
    length: usize,
    /// Its bytes, of which there are eight at most, and their mask.
    tail: (u64, u64),
    replacement: &'static str,
    /// In bytes, with the ending.
    shortest_word: usize,
}

/// The longer first.
static BY_LAST_BYTE: LazyLock<[Vec<Ending>; 256]> = LazyLock::new(|| {
    let mut table = [const { Vec::new() }; 256];
    for &(letters, rules) in ENDINGS {
        for rule in rules.split(' ') {
            let (text, replacement) = rule.split_once('>').unwrap_or((rule, ""));
            let shortest_word = text.len() + letters * if text.is_ascii() { 1 } else { 2 };
            table[usize::from(text.as_bytes()[text.len() - 1])].push(Ending {
                length: text.len(),
                tail: (tail(text), u64::MAX >> (64 - 8 * text.len())),
                replacement,
                shortest_word,
            });
        }
    }
    table.iter_mut().for_each(|endings| sorting::by_key(endings, |ending| std::cmp::Reverse(ending.length)));
    table
});

pub fn stem(word: &mut String) {
    if word.bytes().any(|byte| byte.is_ascii_digit()) {
        return;
    }
    if matches!(word.as_bytes(), [_, _, .., before, b's'] if !matches!(before, b's' | b'u')) {
        word.pop();
    }
    // `coding` and `coded` become `code`. Where the `e` does not belong, the table takes it off again.
    let verb = word.strip_suffix("ing").or_else(|| word.strip_suffix("ed").filter(|base| !base.ends_with('e')));
    if let Some(base) = verb.filter(|base| base.len() > 1 && base.bytes().any(is_vowel)) {
        word.truncate(base.len());
        word.push('e');
    }
    let table = &*BY_LAST_BYTE;
    while let Some(ending) = word.bytes().last().and_then(|last| {
        let tail = tail(word);
        let fits = |ending: &&Ending| tail & ending.tail.1 == ending.tail.0 && word.len() >= ending.shortest_word;
        table[usize::from(last)].iter().find(fits).filter(|_| !has_silent_e(word))
    }) {
        word.truncate(word.len() - ending.length);
        word.push_str(ending.replacement);
    }
}

/// `word`, and what it would be without each English ending. A list of whole words is asked for these, since a stem
/// would also take `checker` for `check`.
pub fn dictionary_forms(word: &str) -> impl Iterator<Item = &str> {
    ["", "s", "es", "ed", "d", "ing"].into_iter().filter_map(|ending| word.strip_suffix(ending))
}

/// The last eight bytes as one number, the last byte lowest.
fn tail(word: &str) -> u64 {
    word.as_bytes()[word.len().saturating_sub(8)..].iter().fold(0, |tail, &byte| tail << 8 | u64::from(byte))
}

fn is_vowel(byte: u8) -> bool {
    matches!(byte, b'a' | b'e' | b'i' | b'o' | b'u' | b'y')
}

/// The `e` of a word of one syllable tells `state` from `stats`, and `plane` from `plan`.
fn has_silent_e(word: &str) -> bool {
    matches!(word.as_bytes(), [opening @ .., vowel, consonant, b'e']
        if is_vowel(*vowel) && !is_vowel(*consonant) && !matches!(consonant, b'w' | b'x') && !opening.iter().copied().any(is_vowel))
}

pub fn without_hangul_ending(word: &str) -> &str {
    // `경로` is a path, not `경` and a particle. Only the case particles leave a single syllable.
    let is_word = |stem: &&str| stem.chars().count() > usize::from(!word.ends_with(['은', '는', '을', '를']));
    HANGUL_ENDINGS.split(' ').find_map(|ending| word.strip_suffix(ending).filter(is_word)).unwrap_or(word)
}
