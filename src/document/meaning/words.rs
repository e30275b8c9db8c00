//! Text reduced to its words, so that case, accents, emphasis and punctuation do not count in a comparison.

/// `text` in lower case without Latin accents, with one space between words.
pub fn words(text: &str) -> String {
    let mut words = String::with_capacity(text.len());
    for character in text.chars().flat_map(char::to_lowercase) {
        if matches!(character, '\'' | '’' | 'ʼ' | '\u{300}'..='\u{36f}') {
            continue;
        }
        // `ℹ` is the one emoji that Unicode counts as a letter.
        if character.is_alphanumeric() && character != 'ℹ' {
            words.push(unaccented(character));
        } else if !words.is_empty() && !words.ends_with(' ') {
            words.push(' ');
        }
    }
    words.truncate(words.trim_end().len());
    words
}

/// Whether `character` is of a script that writes no spaces between words or, as Korean, before particles.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Whether a word may end with `before`, and another start with `after`.
pub fn is_boundary(before: &str, after: &str) -> bool {
    let parts = |side: Option<char>| side.is_none_or(|character| character == ' ' || is_unspaced(character));
    parts(before.chars().next_back()) || parts(after.chars().next())
}

fn unaccented(letter: char) -> char {
    match letter {
        'à'..='å' | 'ą' => 'a',
        'ç' | 'ć' => 'c',
        'è'..='ë' | 'ę' => 'e',
        'ì'..='ï' => 'i',
        'ł' => 'l',
        'ñ' | 'ń' => 'n',
        'ò'..='ö' => 'o',
        'ś' => 's',
        'ù'..='ü' => 'u',
        'ź' | 'ż' => 'z',
        'ё' => 'е',
        other => other,
    }
}

/// The phrases under `[name]` in a vocabulary file, whose lines read `language: phrase | phrase`.
pub fn phrases<'a>(vocabulary: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let opens = move |line: &&str| line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) == Some(name);
    let lines = vocabulary.lines().skip_while(move |line| !opens(line)).skip(1);
    lines
        .take_while(|line| !line.starts_with('['))
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(": "))
        .flat_map(|(_language, phrases)| phrases.split(" | "))
}
