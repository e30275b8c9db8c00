//! Splits Markdown into units that can be quoted alone: a sentence, a short list, a table's row.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::session::recorded_path::file_name;
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::text::sentences::{is_punctuated, sentences};

/// Units are joined up to this many bytes.
const LONGEST_JOINED: usize = 300;
/// A shorter sentence or item says too little to stand alone.
const SHORTEST_ALONE: usize = 45;
/// A longer line is a sentence, not a label for what follows.
const LONGEST_LABEL: usize = 90;
/// A longer block of code is better read in its file.
const LONGEST_CODE: usize = 140;
const MOST_CHARACTERS: usize = 520;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Paragraph,
    Item,
    Row,
    Heading,
    Code,
}

pub struct Unit {
    pub text: String,
    pub shape: Shape,
    /// Whether it is the first of its paragraph or item.
    pub leads: bool,
    /// The heading or label that it stands under.
    pub under: String,
}

/// The sentences of `markdown` without emphasis and link targets, each with whether it is an item of a list.
pub fn plain_sentences(markdown: &str) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    for (shape, text) in blocks(markdown).into_iter().filter(|(shape, _)| *shape != Shape::Code) {
        match shape {
            Shape::Item => found.push((prose::one_line(&text), true)),
            _ => found.extend(sentences(&text).map(|sentence| (prose::one_line(sentence), false))),
        }
    }
    found
}

pub fn units(markdown: &str) -> Vec<Unit> {
    let mut units: Vec<Unit> = Vec::new();
    let (mut under, mut label) = (String::new(), None::<String>);
    for (shape, text) in blocks(markdown) {
        let is_label = shape == Shape::Heading || text.len() <= LONGEST_LABEL && text.ends_with([':', '：']);
        if is_label && shape != Shape::Code && !Cues::of(&text).has(Cue::Narration) {
            let own = if text.ends_with([':', '：', '.', '?']) { text } else { text + ":" };
            if shape != Shape::Item {
                under.clone_from(&own);
            }
            label = Some(
                label
                    .take()
                    .filter(|above| above.len() + own.len() <= LONGEST_LABEL)
                    .map_or(own.clone(), |above| format!("{above} {own}")),
            );
            continue;
        }
        let is_whole =
            shape == Shape::Row || shape == Shape::Code || shape == Shape::Item && text.len() <= LONGEST_JOINED / 2;
        let pieces: Vec<_> = if is_whole { vec![text.as_str()] } else { sentences(&text).collect() };
        for (place, piece) in pieces.into_iter().enumerate() {
            let piece = prose::one_line(piece);
            let last =
                units.last_mut().filter(|last| label.is_none() && last.text.len() + piece.len() <= LONGEST_JOINED);
            match last.and_then(|last| Some((joiner(last, shape, place, &piece)?, last))) {
                Some((joiner, last)) => last.text.extend([joiner, &piece]),
                None if shape == Shape::Code && label.is_none() => {}
                None => {
                    let text = label.take().into_iter().chain([piece]).collect::<Vec<_>>().join(" ");
                    let text = prose::shorten(&text, MOST_CHARACTERS);
                    units.push(Unit { text, shape, leads: place == 0, under: under.clone() });
                }
            }
        }
    }
    units.extend(label.map(|text| Unit { text, shape: Shape::Heading, leads: true, under }));
    units
}

/// The units of a reply, as text.
pub fn quotable(markdown: &str) -> Vec<String> {
    units(markdown).into_iter().map(|unit| unit.text).collect()
}

/// What stands between `last` and the next piece, if they belong together. `place` counts the pieces of a block.
fn joiner(last: &Unit, shape: Shape, place: usize, piece: &str) -> Option<&'static str> {
    let is_narration = |text: &str| Cues::of(text).has(Cue::Narration);
    let leans_on_last = || {
        let opening = &piece[..piece.floor_char_boundary(24)];
        piece.len().min(last.text.len()) < SHORTEST_ALONE || Cues::of(opening).opens_with(Cue::Anaphor)
    };
    let ends_sentence = last.text.ends_with(['.', '!', '?', '。']);
    match shape {
        _ if last.text.ends_with([':', '：']) => (!is_narration(&last.text)).then_some(" "),
        Shape::Paragraph if place == 0 && !ends_sentence && piece.starts_with(char::is_lowercase) => Some(" "),
        _ if place > 0 => (leans_on_last() && is_narration(piece) == is_narration(&last.text)).then_some(" "),
        Shape::Item if last.shape == Shape::Item && piece.len() < SHORTEST_ALONE => {
            Some(if is_punctuated(&last.text) { " " } else { "; " })
        }
        _ => None,
    }
}

/// The text of each paragraph, item, row, heading and short block of code.
fn blocks(markdown: &str) -> Vec<(Shape, String)> {
    let mut blocks = Vec::new();
    let (mut text, mut numbers) = (String::new(), Vec::<Option<u64>>::new());
    let (mut is_all_bold, mut columns, mut column) = (false, Vec::<String>::new(), 0);
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let around = if numbers.is_empty() { Shape::Paragraph } else { Shape::Item };
        let written = &markdown[range];
        let ended = match &event {
            Event::Text(words) => {
                text += words;
                is_all_bold = false;
                None
            }
            Event::Html(_) if written.trim().starts_with('<') && written.trim().ends_with('>') => None,
            Event::Code(_) | Event::InlineHtml(_) | Event::Html(_) => {
                text += written;
                is_all_bold = false;
                None
            }
            Event::SoftBreak | Event::HardBreak => {
                text.push('\n');
                None
            }
            // `__init__` is a name.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if written.starts_with('_') => {
                text += "__";
                None
            }
            Event::End(TagEnd::Strong) => {
                is_all_bold = text.len() + 4 <= written.len();
                None
            }
            Event::End(TagEnd::Link) => {
                text += linked_line(written).unwrap_or_default();
                None
            }
            Event::Start(Tag::TableHead) => {
                columns.clear();
                None
            }
            Event::Start(Tag::TableRow) => {
                column = 0;
                None
            }
            // A row is quoted without its table, and of several values nobody could tell which is which.
            Event::Start(Tag::TableCell) => {
                let is_named = column > 0 && columns.len() > 2 && !written.trim().is_empty();
                text.extend(columns.get(column).filter(|it| is_named && !it.is_empty()).map(|it| format!("{it}: ")));
                column += 1;
                None
            }
            Event::End(TagEnd::TableCell) => {
                text += " | ";
                None
            }
            Event::End(TagEnd::TableHead) => {
                columns = std::mem::take(&mut text).split_terminator(" | ").map(String::from).collect();
                None
            }
            Event::End(TagEnd::TableRow) => Some(Shape::Row),
            Event::End(TagEnd::Heading(_)) => Some(Shape::Heading),
            Event::End(TagEnd::CodeBlock) => Some(Shape::Code),
            Event::End(TagEnd::Paragraph) if is_all_bold && text.len() <= LONGEST_LABEL => Some(Shape::Heading),
            Event::Start(Tag::List(_) | Tag::CodeBlock(_))
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::HtmlBlock) => Some(around),
            _ => None,
        };
        if let Some(shape) = ended {
            let block = std::mem::take(&mut text);
            let block = block.trim().trim_end_matches([' ', '|']);
            match shape {
                _ if !block.contains(char::is_alphabetic) => {}
                Shape::Code if block.len() > LONGEST_CODE || block.lines().count() > 2 => {
                    blocks.push((shape, "[…]".into()))
                }
                Shape::Code => blocks.push((shape, prose::code(block))),
                _ => blocks.push((shape, block.to_owned())),
            }
        }
        match (event, numbers.last_mut()) {
            (Event::Start(Tag::List(first)), _) => numbers.push(first),
            (Event::End(TagEnd::List(_)), _) => drop(numbers.pop()),
            (Event::Start(Tag::Item), Some(Some(number))) => {
                text = format!("{number}. ");
                *number += 1;
            }
            _ => {}
        }
    }
    blocks
}

/// The `:4` of `[cache.py](/src/cache.py:4)`, without which two places in a file would read the same.
fn linked_line(link: &str) -> Option<&str> {
    let (label, target) = link.strip_suffix(')')?.rsplit_once("](")?;
    let (path, line) = target.rsplit_once(':')?;
    let names_file = label.trim_end_matches('`').ends_with(file_name(path));
    (names_file && line.parse::<u32>().is_ok()).then(|| &target[path.len()..])
}

/// A reply that ends on a colon, or a short one on "Now let me…" was not the end of its turn.
pub fn announces_a_step(reply: &str) -> bool {
    let is_narration = |(last, _): &(String, bool)| !last.ends_with('?') && Cues::of(last).has(Cue::Narration);
    reply.trim_end().trim_end_matches(['*', '_']).ends_with([':', '：'])
        || reply.len() < 600 && plain_sentences(reply).last().is_some_and(is_narration)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_unit_keeps_its_label_and_what_leans_on_it() {
        let reply = "## Root cause\nThe [cache](/home/zoe/cache.py:4) is keyed by **path** and not by `inode` in __init__.py. \
            This breaks after every rename of a file in the shop. Let me look at the second place where the key is built.\n\n\
            Changed:\n- `a.py`\n- `b.py`\n\n| File | Result |\n|---|---|\n| `c.py` | slow |";
        let expected = [
            "Root cause: The cache is keyed by path and not by `inode` in __init__.py. This breaks after every rename of a file in the shop.",
            "Let me look at the second place where the key is built.",
            "Changed: `a.py`; `b.py`",
            "`c.py` | slow",
        ];
        assert_eq!(super::quotable(reply), expected);
    }

    #[test]
    fn a_link_that_names_a_file_keeps_its_line() {
        let reply = "Both [a.py](/shop/a.py:4) and [`a.py`](/shop/a.py:90) round, and so does [b.py:7](/shop/b.py:7).";
        assert_eq!(super::quotable(reply), ["Both a.py:4 and `a.py`:90 round, and so does b.py:7."]);
    }

    #[test]
    fn a_row_of_several_values_names_their_columns() {
        let table = "| Case | Before | After |\n|---|---|---|\n| Refunds | slow | fast |\n| Orders | | slow |";
        assert_eq!(super::quotable(table), ["Refunds | Before: slow | After: fast", "Orders | | After: slow"]);
    }
}
