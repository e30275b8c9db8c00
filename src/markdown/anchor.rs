//! The anchors that GitHub gives to headings.

use std::collections::HashMap;

/// The anchors of a file's headings, in order: a repeated one gets `-1`, `-2` and so on.
pub(super) fn unique<'a>(titles: impl Iterator<Item = &'a str>) -> Vec<String> {
    // The slugger's own numbering starts from 1 for each repeat, which is quadratic on a log.
    let mut repeats = HashMap::<String, usize>::new();
    titles
        .map(|title| {
            let base = slug(title);
            let mut anchor = base.clone();
            while repeats.contains_key(&anchor) {
                let count = repeats.entry(base.clone()).or_default();
                *count += 1;
                anchor = format!("{base}-{count}");
            }
            repeats.insert(anchor.clone(), 0);
            anchor
        })
        .collect()
}

/// The slugger compiles a large regex, so it is asked only about rare characters.
pub(super) fn slug(title: &str) -> String {
    let mut slug = String::with_capacity(title.len());
    for character in title.to_lowercase().chars() {
        match character {
            ' ' | '-' => slug.push('-'),
            '_' | '0'..='9' => slug.push(character),
            _ if character.is_alphabetic() => slug.push(character),
            // ASCII's other signs, then dashes and quotes, arrows and operators, symbols, and emoji.
            '\0'..='\x7f' | '§' | '·' | '×' | '‐'..='‧' | '←'..='⋿' | '☀'..='➿' | '🌀'..='🫿' => {}
            _ => slug.push_str(&github_slugger::slug(character.encode_utf8(&mut [0; 4]))),
        }
    }
    slug
}
