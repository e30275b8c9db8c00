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

/// What an apostrophe or a separate accent folds to: it is left out, and its word goes on.
const NOTHING: u8 = 0;
const FOLDED_ASCII: [u8; 128] = {
    let (mut table, mut byte) = ([b' '; 128], 0_u8);
    while byte < 128 {
        if byte.is_ascii_alphanumeric() {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table[b'\'' as usize] = NOTHING;
    table
};

/// The words of `text`, folded, with one space between them. Punctuation, emphasis and apostrophes do not count.
pub fn normalised(text: &str) -> String {
    // A small letter can take three bytes where its capital takes two.
    let mut room = vec![0; text.len() + text.len() / 2 + 1];
    let (words, mut length, mut last) = (&mut room[..], 0, b' ');
    // Without a branch, which would be mispredicted at both ends of every word.
    let mut push = |byte: u8| {
        words[length] = byte;
        length += usize::from((byte != NOTHING) & ((byte != b' ') | (last != b' ')));
        last = std::hint::select_unpredictable(byte == NOTHING, last, byte);
    };
    for character in text.chars() {
        match character {
            '\0'..='\x7F' => push(FOLDED_ASCII[character as usize]),
            '’' | 'ʼ' | '\u{300}'..='\u{36F}' => {}
            // `ℹ` is the one emoji that Unicode counts as a letter.
            _ if !character.is_alphanumeric() || character == 'ℹ' => push(b' '),
            _ => folded(character).encode_utf8(&mut [0; 4]).bytes().for_each(&mut push),
        }
    }
    room.truncate(length.saturating_sub(usize::from(last == b' ')));
    String::from_utf8(room).unwrap_or_default()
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
