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
    for character in text.chars().filter(|character| !matches!(character, '\'' | '’' | 'ʼ' | '\u{300}'..='\u{36F}'))
    {
        // `ℹ` is the one emoji that Unicode counts as a letter.
        let is_letter = character.is_alphanumeric() && character != 'ℹ';
        if is_letter {
            if after_gap && words.len() > start {
                words.push(' ');
            }
            words.push(folded(character));
        }
        after_gap = !is_letter;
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
