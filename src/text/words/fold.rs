//! Lower case without accents, so that two ways of writing a word compare equal.

/// Letters that compare equal to a plain one: people often leave their marks out.
const MARKED: &[(char, &str)] = &[
    ('a', "àáâãäåāăą"),
    ('c', "çćč"),
    ('d', "ďđ"),
    ('e', "èéêëēėęě"),
    ('g', "ğ"),
    ('i', "ìíîïīıį"),
    ('l', "łľ"),
    ('n', "ñńň"),
    ('o', "òóôõöøő"),
    ('r', "ř"),
    ('s', "śşšș"),
    ('t', "ťțţ"),
    ('u', "ùúûüūůűų"),
    ('y', "ýÿ"),
    ('z', "źżž"),
    ('е', "ё"),
    ('α', "ά"),
    ('ε', "έ"),
    ('η', "ή"),
    ('ι', "ίϊ"),
    ('ο', "ό"),
    ('σ', "ς"),
    ('υ', "ύϋ"),
    ('ω', "ώ"),
];

/// The words of `text`, folded, with one space between them. Punctuation, emphasis and apostrophes do not count.
pub fn normalised(text: &str) -> String {
    if !text.is_ascii() {
        let mut words = String::with_capacity(text.len());
        push_normalised(&mut words, text);
        return words;
    }
    // The same without a branch, which would be mispredicted at both ends of every word.
    let (mut words, mut length, mut after_gap) = (vec![0; text.len()], 0, true);
    for byte in text.bytes() {
        let (is_letter, is_apostrophe) = (byte.is_ascii_alphanumeric(), byte == b'\'');
        words[length] = std::hint::select_unpredictable(is_letter, byte | 0x20, b' ');
        length += usize::from(is_letter | !(after_gap | is_apostrophe));
        after_gap = !is_letter & (after_gap | !is_apostrophe);
    }
    words.truncate(length.saturating_sub(usize::from(after_gap)));
    String::from_utf8(words).unwrap_or_default()
}

pub fn push_normalised(words: &mut String, text: &str) {
    let (start, mut after_gap) = (words.len(), false);
    for character in text.chars() {
        let letter = match character {
            'a'..='z' | '0'..='9' => character,
            '\'' | '’' | 'ʼ' | '\u{300}'..='\u{36F}' => continue,
            // `ℹ` is the one emoji that Unicode counts as a letter.
            _ if character == ' ' || !character.is_alphanumeric() || character == 'ℹ' => {
                after_gap = true;
                continue;
            }
            _ => folded(character),
        };
        if std::mem::take(&mut after_gap) && words.len() > start {
            words.push(' ');
        }
        words.push(letter);
    }
}

/// Replaces the content of `buffer` with `word`, folded and without its joiners.
pub fn fold_into(buffer: &mut String, word: &str) {
    buffer.clear();
    if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        buffer.push_str(word);
        return buffer.make_ascii_lowercase();
    }
    buffer.extend(word.chars().filter(|character| !matches!(character, '_' | '-' | '\u{300}'..='\u{36F}')).map(folded));
}

#[inline]
fn folded(character: char) -> char {
    if character.is_ascii() {
        return character.to_ascii_lowercase();
    }
    match character.to_lowercase().next().unwrap_or(character) {
        letter @ ('а'..='я' | 'ђ'..) => letter,
        letter => MARKED.iter().find(|(_, marked)| marked.contains(letter)).map_or(letter, |&(plain, _)| plain),
    }
}

/// The marked letters that fold to `plain`.
pub fn marked(plain: char) -> &'static str {
    MARKED.iter().find(|&&(letter, _)| letter == plain).map_or("", |(_, marked)| marked)
}
