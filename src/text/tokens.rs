//! What a text costs to read, in tokens of OpenAI's o200k tokenizer.

use std::sync::LazyLock;

/// The name to print beside a figure.
pub const TOKENIZER: &str = "o200k";

/// The exact count. The first call takes a large part of a second: hooks and pickups [`estimate`].
pub fn count(text: &str) -> usize {
    static O200K: LazyLock<tiktoken::CoreBpe> = LazyLock::new(tiktoken::encoding::o200k_base);
    O200K.count(text)
}

/// Near [`count`], with no vocabulary: the text is cut into runs much as the tokenizer cuts it, and
/// each run is priced by its script and length.
pub fn estimate(text: &str) -> usize {
    let mut previous = Class::Break;
    let (mut run, mut hundredths) = (0, 0);
    for character in text.chars() {
        let class = Class::of(character);
        run = if class == previous { run + 1 } else { 0 };
        hundredths += match (class, run) {
            (Class::Lower, 0) if matches!(previous, Class::Upper | Class::Accented) => 0,
            // A sign before a word, as in `.md` or `_id`, often shares its token.
            (Class::Lower | Class::Upper, 0) if previous == Class::Sign => 55,
            (Class::Lower | Class::Upper | Class::Sign, 0) => 100,
            (Class::Lower, 1..6) => 0,
            (Class::Lower, _) => 12,
            (Class::Upper, _) => 20,
            (Class::Sign, 1..4) => 15,
            (Class::Sign, _) => 8,
            (Class::Digit, 0) if previous == Class::Space => 200,
            (Class::Digit, _) if run % 3 == 0 => 100,
            (Class::Space, 1) => 100,
            (Class::Break, 0) if previous != Class::Sign => 100,
            (Class::Digit | Class::Space | Class::Break, _) => 0,
            (Class::Accented, _) => 110,
            (Class::Alphabet, 0) => 80,
            (Class::Alphabet, _) => 24,
            (Class::Syllable, _) => 75,
            (Class::Symbol, _) => 110,
        };
        previous = class;
    }
    usize::div_ceil(hundredths, 100)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Lower,
    Upper,
    Digit,
    Space,
    Break,
    Sign,
    /// A Latin letter beyond ASCII. It marks a language whose words split into more tokens.
    Accented,
    /// Greek, Cyrillic, Hebrew, Arabic, the scripts of India and their like.
    Alphabet,
    /// Chinese, Japanese and Korean.
    Syllable,
    Symbol,
}

impl Class {
    fn of(character: char) -> Self {
        match character {
            'a'..='z' => Self::Lower,
            'A'..='Z' => Self::Upper,
            '0'..='9' => Self::Digit,
            ' ' | '\t' => Self::Space,
            '\n' | '\r' => Self::Break,
            '\0'..='\x7f' => Self::Sign,
            '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => Self::Accented,
            '\u{370}'..='\u{1dff}' => Self::Alphabet,
            '\u{3040}'..='\u{d7ff}' => Self::Syllable,
            _ => Self::Symbol,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact_and_special_tokens_are_text() {
        assert_eq!([count(""), count("hello world")], [0, 2]);
        assert!(count("<|endoftext|>") > 1);
    }

    #[test]
    fn estimates_hold_across_scripts() {
        for text in [
            "The discount test is failing. Fix it, and do not change the signature of `total()` in src/cart.py.",
            "折扣测试失败了。请修复它，但是不要修改函数的签名，然后重新运行所有的测试并更新文档。",
            "Тест знижки не проходить. Виправте його, але не змінюйте сигнатуру функції, а потім оновіть документацію.",
            "Test rabatu kończy się błędem. Napraw go, ale nie zmieniaj sygnatury funkcji, a później uzupełnij opis.",
            include_str!("tokens.rs"),
        ] {
            let ratio = estimate(text) as f64 / count(text) as f64;
            assert!((0.75..1.25).contains(&ratio), "{ratio}: {text}");
        }
    }
}
