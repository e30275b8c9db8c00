//! What a side task is about, and whether a text speaks of it.

use std::collections::HashSet;

use crate::search::{self, Query};

/// These say what to do with a subject, and would match any other task as well.
const TASK_WORDS: &str = "add bug build change check debug do explore figure find fix fork get implement investigate \
    issue look make need new out problem prototype question research see separate session side spike task thing try \
    update use want work write \
    napraw dodaj sprawdź zbadaj popraw prototyp виправ виправити додай додати перевір перевірити прототип \
    исправь исправить добавь добавить проверь проверить";
/// The same in scripts that leave no spaces.
const UNSPACED_TASK_WORDS: [&str; 12] =
    ["修复", "修復", "修正", "调查", "調查", "調査", "检查", "確認", "添加", "追加", "问题", "問題"];

pub struct Focus {
    pub query: Query,
}

impl Focus {
    pub fn new(text: &str) -> Self {
        let subject = Query::new(&subject(text));
        Self { query: if subject.is_empty() { Query::new(text) } else { subject } }
    }

    /// Whether holding `matched` of the terms is more than chance: one word of many is not.
    pub fn is_enough(&self, matched: usize) -> bool {
        matched >= 2 || matched == 1 && self.query.len() <= 2
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        self.is_enough(self.query.matched_in(text))
    }

    /// Whether `text`, such as a todo, is about this and little else.
    pub fn is_subject_of(&self, text: &str) -> bool {
        let matched = self.query.matched_in(text);
        let mut stems = HashSet::new();
        if matched > 0 {
            search::each_stem(&subject(text), |stem| stems.extend([stem.to_owned()]));
        }
        let is_most_of_focus = matched * 2 > self.query.len() && matched * 5 >= stems.len();
        matched > 0 && (is_most_of_focus || matched * 3 >= stems.len() * 2)
    }
}

fn subject(text: &str) -> String {
    let is_task_word = |word: &&str| {
        let word = word.trim_matches(|character: char| !character.is_alphanumeric()).to_lowercase();
        TASK_WORDS.split(' ').any(|task_word| task_word == word)
    };
    let words: Vec<_> = text.split_whitespace().filter(|word| !is_task_word(word)).collect();
    UNSPACED_TASK_WORDS.iter().fold(words.join(" "), |text, word| text.replace(word, " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verb_that_any_task_has_is_no_match() {
        let focus = Focus::new("Fix the vatTable bug");
        assert!(focus.is_named_in("see vat_table.py") && !focus.is_named_in("Fix the discount bug"));
    }

    #[test]
    fn a_todo_is_taken_over_only_when_it_is_about_the_focus() {
        let focus = Focus::new("prototype a streaming CSV export and measure its memory");
        assert!(focus.is_subject_of("Try a streaming CSV export"));
        assert!(!focus.is_subject_of("Add the export button to the orders page"));
    }
}
