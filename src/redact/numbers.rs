//! Phone, card, account and identity numbers. Logs are full of digits, so each needs a checksum, an
//! unmistakable layout or a label.

use std::ops::Range;

use super::{Kind, Spans, scan, shape};
use crate::text::byte_runs;

const PHONE_LABELS: &str = "phone tel telephone mobile cell whatsapp fax telefon telefono handy";
const PHONE_STEMS: &str = "телефон тел. моб. teléfono téléphone telefon komórk 手机 手機 电话 電話 携帯 전화 휴대폰";
const ID_LABELS: &str = "ssn pesel passport nino cpf dni";
const ID_STEMS: &str = "паспорт іпн рнокпп снилс 身份证 身分證 身份證 护照 マイナンバー 주민등록";
const CARD_LABELS: &str = "card pan cc visa mastercard amex credit debit paid karta karty";
const CARD_STEMS: &str = "карт 卡 カード 카드";

pub fn find(text: &str, spans: &mut Spans) {
    let mut done = 0;
    for digits in byte_runs(text, |byte| byte.is_ascii_digit()) {
        if digits.start < done {
            continue;
        }
        let found = iban(text, &digits).or_else(|| {
            let number = Number::at(text, digits.start)?;
            done = number.range.end;
            Some((number.range.clone(), number.kind(text)?))
        });
        if let Some((range, kind)) = found {
            done = range.end;
            spans.push((range, kind));
        }
    }
}

/// Groups of digits with one space, dash or bracket between them.
struct Number {
    range: Range<usize>,
    digits: Vec<u8>,
    groups: Vec<usize>,
}

impl Number {
    fn at(text: &str, first: usize) -> Option<Self> {
        let bytes = text.as_bytes();
        let mut end = scan::forward(text, first, |byte| byte.is_ascii_digit());
        let is_bracketed = text[..first].ends_with('(') && text[end..].starts_with(')');
        let start = first - usize::from(is_bracketed || text[..first].ends_with('+'));
        if text[..start].ends_with(|last: char| last.is_ascii_alphanumeric() || "_-./#".contains(last)) {
            return None;
        }
        let mut count = end - first;
        // A card may be followed by its expiry date.
        while let Some(group) = next_group(text, end).filter(|_| count < 15) {
            end = scan::forward(text, group, |byte| byte.is_ascii_digit());
            count += end - group;
        }
        let goes_on = matches!(bytes[end..], [b'.' | b':' | b'-', b'0'..=b'9', ..])
            || bytes.get(end).is_some_and(|&next| scan::is_word(next));
        (count >= 8 && !goes_on).then(|| Self {
            range: start..end,
            digits: bytes[start..end].iter().filter(|byte| byte.is_ascii_digit()).map(|digit| digit - b'0').collect(),
            groups: byte_runs(&text[start..end], |byte| byte.is_ascii_digit()).map(|group| group.len()).collect(),
        })
    }

    fn kind(&self, text: &str) -> Option<Kind> {
        let written = &text[self.range.clone()];
        let before = scan::line_before(text, self.range.start, 32);
        let is_labelled = |labels, stems: &str| {
            let lower = before.to_lowercase();
            let last_words = shape::words(before).collect::<Vec<_>>().into_iter().rev().take(3);
            !before.contains(|digit: char| digit.is_ascii_digit())
                && (last_words.into_iter().any(|word| scan::is_listed(labels, word))
                    || stems.split(' ').any(|stem| lower.contains(stem)))
        };
        let is_date = matches!(self.groups[..], [4, 2, 2, ..]) && written.contains('-');
        let is_dashed = !written.contains(' ');
        let is_phone = match (written.as_bytes()[0], &self.groups[..]) {
            // A diff puts a plus before any number that starts a line.
            (b'+', [10..=13]) => !before.is_empty(),
            (b'+', [country @ 1..=3, _, ..]) => {
                let is_country = self.digits[0] != 0 && (*country == 1) == matches!(self.digits[0], 1 | 7);
                is_country && (10..=15).contains(&self.digits.len())
            }
            (b'(', [3, 3, 4]) => true,
            (_, [3, 3, 4] | [1, 3, 3, 4]) => is_dashed,
            _ => false,
        };
        let is_card_layout = matches!(self.groups[..], [4, 4, 4, 4] | [4, 6, 5]);
        // One long id in ten passes a card's checksum, and ids are the values of fields.
        let is_in_prose = !before.trim_end().ends_with([':', '=', '"', ',', '[']);
        if is_date {
            None
        } else if self.is_card()
            && (is_card_layout || (self.groups.len() == 1 && (is_in_prose || is_labelled(CARD_LABELS, CARD_STEMS))))
        {
            Some(Kind::Card)
        } else if (is_dashed && self.groups == [3, 2, 4]) || is_labelled(ID_LABELS, ID_STEMS) {
            Some(Kind::PersonalId)
        } else {
            let is_labelled_phone = || (9..=13).contains(&self.digits.len()) && is_labelled(PHONE_LABELS, PHONE_STEMS);
            (is_phone || is_labelled_phone()).then_some(Kind::Phone)
        }
    }

    fn is_card(&self) -> bool {
        let has_issuer = matches!(
            (self.digits.len(), &self.digits[..]),
            (15, [3, 4 | 7, ..]) | (16, [4, ..] | [5, 1..=5, ..] | [2, 2..=7, ..] | [3, 5, ..] | [6, 0 | 2 | 5, ..])
        );
        let luhn =
            |(place, &digit): (usize, &u8)| u32::from(if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit });
        // Payment providers' test cards, such as 4242 4242 4242 4242, repeat a few digits.
        let variety = (0..10).filter(|digit| self.digits.contains(digit)).count();
        has_issuer && variety > 3 && self.digits.iter().rev().enumerate().map(luhn).sum::<u32>() % 10 == 0
    }
}

fn next_group(text: &str, end: usize) -> Option<usize> {
    let mut starts = [" ", "-", "(", ")", " (", ") ", ")-"]
        .iter()
        .filter(|gap| text[end..].starts_with(*gap))
        .map(|gap| end + gap.len());
    starts.find(|&start| text[start..].starts_with(|first: char| first.is_ascii_digit()))
}

/// The IBAN whose check digits open `digits`.
fn iban(text: &str, digits: &Range<usize>) -> Option<(Range<usize>, Kind)> {
    let bytes = text.as_bytes();
    let start = digits.start.checked_sub(2).filter(|_| digits.len() >= 2)?;
    if !bytes[start..digits.start].iter().all(u8::is_ascii_uppercase) || (start > 0 && scan::is_word(bytes[start - 1]))
    {
        return None;
    }
    let append = |remainder: u32, byte: u8| {
        let value = char::from(byte).to_digit(36).unwrap_or(0);
        (remainder * if value < 10 { 10 } else { 100 } + value) % 97
    };
    let (mut remainder, mut length, mut longest) = (0, 4, None);
    for (at, &byte) in bytes.iter().enumerate().skip(start + 4) {
        match byte {
            b' ' if length % 4 == 0 && bytes[at - 1] != b' ' => continue,
            b'0'..=b'9' | b'A'..=b'Z' if length < 34 => (remainder, length) = (append(remainder, byte), length + 1),
            _ => break,
        }
        let ends_word = !bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
        if length >= 15 && ends_word && bytes[start..start + 4].iter().copied().fold(remainder, append) == 1 {
            longest = Some((start..at + 1, Kind::Iban));
        }
    }
    longest
}
