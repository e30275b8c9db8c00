//! The words at which rules start to look, found for several families of rules in one pass.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

pub struct Keyword {
    pub range: Range<usize>,
    /// The number that its family gave it.
    pub entry: usize,
}

/// The words of a family's `table`, each with the number of its row.
pub fn of_table<Meaning>(table: &[(&'static str, Meaning)], separator: char) -> Vec<(&'static str, usize)> {
    let rows = table.iter().enumerate();
    rows.flat_map(|(entry, (words, _))| words.split(separator).map(move |word| (word, entry))).collect()
}

pub struct Keywords<const FAMILIES: usize> {
    automaton: AhoCorasick,
    /// The family and the entry of each word.
    owners: Vec<(usize, usize)>,
}

impl<const FAMILIES: usize> Keywords<FAMILIES> {
    pub fn new(families: [Vec<(&str, usize)>; FAMILIES]) -> Self {
        let automaton = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .build(families.iter().flatten().map(|(word, _)| word))
            .expect("a short, fixed list of words");
        let owners = families.iter().enumerate();
        let owners = owners.flat_map(|(family, words)| words.iter().map(move |&(_, entry)| (family, entry))).collect();
        Self { automaton, owners }
    }

    /// Those of each family, in any ASCII case and in order. Of two that overlap, the earlier or else the longer counts.
    pub fn in_text(&self, text: &str) -> [Vec<Keyword>; FAMILIES] {
        let mut by_family = [const { Vec::<Keyword>::new() }; FAMILIES];
        // They come in the order of their ends, so each covers those before it that start no earlier.
        for found in self.automaton.find_overlapping_iter(text) {
            let (family, entry) = self.owners[found.pattern()];
            let kept = &mut by_family[family];
            let earlier = kept.iter().rposition(|it| it.range.start < found.start());
            if earlier.is_none_or(|earlier| kept[earlier].range.end <= found.start()) {
                kept.truncate(earlier.map_or(0, |earlier| earlier + 1));
                kept.push(Keyword { range: found.range(), entry });
            }
        }
        by_family
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_family_gets_its_longest_words_whatever_the_others_found() {
        let keywords = super::Keywords::new([vec![("pass", 0), ("password", 1), ("word", 2)], vec![("sword", 7)]]);
        let found = keywords.in_text("PassWord, pass");
        let found = found.map(|family| family.into_iter().map(|it| (it.range, it.entry)).collect::<Vec<_>>());
        assert_eq!(found, [vec![(0..8, 1), (10..14, 0)], vec![(3..8, 7)]]);
    }
}
