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
    let mut words = String::with_capacity(text.len());
    push_normalised(&mut words, text);
    words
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
