//! What a side task is about, and whether a text speaks of it.

use std::collections::HashSet;

use crate::draft::abridge;
use crate::search::Query;
use crate::text::words;

/// These say what to do with a subject, and would match any other task as well.
const TASK_WORDS: &str = "add bug build change check debug do explore figure find fix fork get implement investigate \
    issue look make need new out problem prototype question research see separate session side spike task thing try \
    update use want work write \
    napraw dodaj sprawdź zbadaj popraw prototyp виправ виправити додай додати перевір перевірити прототип \
    исправь исправить добавь добавить проверь проверить";
/// The same in scripts that leave no spaces, with the words of a polite request. The longer come first.
const UNSPACED_TASK_WORDS: &str = "请帮我 請幫我 帮我 幫我 帮忙 幫忙 请你 請你 麻烦 麻煩 修复 修復 修正 修改 调查 調查 調査 检查 確認 添加 \
    追加 增加 问题 問題 实现 實現 実装 重构 创建 作成 作っ 直し 対応 お願 下さ 구현 수정 추가";
/// These narrow a subject, but any two tasks may share them. Folded.
const GENERIC_WORDS: &str = "against app approach benchmark better broken clean code compare create doc error fail faster \
    feature file function go improve js lib md measure module page project propose py refactor remove review rewrite rs \
    run script src support test ts way wrong testy testow тест тести тесты тестів тестов";
const UNSPACED_GENERIC_WORDS: &str =
    "功能 機能 测试 測試 テスト 页面 頁面 画面 ページ 代码 コード 文件 ファイル 错误 エラー 기능 테스트";

pub struct Focus {
    pub query: Query,
    /// Its terms that are not generic. A text with none of them is about something else.
    pub specific: Query,
    /// Its terms that it spells as names.
    names: Query,
}

impl Focus {
    pub fn new(text: &str) -> Self {
        let subject =
            Some(subject(text)).filter(|subject| !Query::new(subject).is_empty()).unwrap_or_else(|| text.into());
        let specific = Query::without(&without_unspaced(&subject, UNSPACED_GENERIC_WORDS), is_generic);
        let specific = if specific.is_empty() { Query::new(&subject) } else { specific };
        Self { query: Query::new(&subject), specific, names: Query::without(&names_in(text), is_generic) }
    }

    pub fn is_touched_by(&self, text: &str) -> bool {
        self.specific.matched_in(text) > 0
    }

    /// Whether a text that touches the focus and holds `matched` of its terms does so by more than chance: one word of many is chance.
    pub fn is_enough(&self, matched: usize) -> bool {
        matched >= 2 || matched == 1 && self.specific.len() <= 2
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        self.is_enough(self.query.matched_in(text)) && self.is_touched_by(text)
    }

    /// Whether `text` shares a term that either spells as a name, such as `Redis` or `SQLite`.
    pub fn shares_a_name_with(&self, text: &str) -> bool {
        self.is_touched_by(text) && (self.names.matched_in(text) > 0 || self.is_touched_by(&names_in(text)))
    }

    /// Whether `text`, such as a todo, is about this and little else.
    pub fn is_subject_of(&self, text: &str) -> bool {
        let matched = self.query.matched_in(text);
        let mut stems = HashSet::new();
        if matched > 0 {
            words::each_stem(&subject(text), |stem| stems.extend([stem.to_owned()]));
        }
        let is_most_of_focus = matched * 2 > self.query.len() && matched * 5 >= stems.len();
        self.is_touched_by(text) && (is_most_of_focus || matched * 3 >= stems.len() * 2)
    }
}

fn subject(text: &str) -> String {
    let is_task_word = |word: &&str| {
        let word = word.trim_matches(|character: char| !character.is_alphanumeric()).to_lowercase();
        TASK_WORDS.split(' ').any(|task_word| task_word == word)
    };
    let words: Vec<_> = text.split_whitespace().filter(|word| !is_task_word(word)).collect();
    without_unspaced(&words.join(" "), UNSPACED_TASK_WORDS)
}

/// The kana after a word spell its ending, and go with it.
fn without_unspaced(text: &str, list: &str) -> String {
    list.split(' ').fold(text.to_owned(), |text, word| {
        let mut pieces = text.split(word);
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, piece| text + " " + piece.trim_start_matches(|next| matches!(next, 'ぁ'..='ん')))
    })
}

fn is_generic(word: &str) -> bool {
    let is_form_of = |listed: &str| {
        let inflected = word.strip_prefix(listed.trim_end_matches('e'));
        word == listed || listed.len() > 2 && matches!(inflected, Some("s" | "es" | "ed" | "ing"))
    };
    GENERIC_WORDS.split(' ').chain(TASK_WORDS.split(' ')).any(is_form_of)
}

/// The words with a capital that the start of a sentence does not explain.
fn names_in(text: &str) -> String {
    let names = abridge::sentences(text).into_iter().flat_map(|sentence| {
        let words = sentence.split(|next: char| !next.is_ascii_alphanumeric() && !"_+#".contains(next)).enumerate();
        words.filter(|(place, word)| {
            word.bytes().skip(usize::from(*place == 0)).any(|letter| letter.is_ascii_uppercase())
        })
    });
    names.map(|(_, name)| name).collect::<Vec<_>>().join(" ")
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
