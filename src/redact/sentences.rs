//! Passwords and keys that someone states in a sentence: "the password for staging is …".
//!
//! A value must follow the keyword at once, or follow a linking word soon after it. It must also
//! look like no word, for "the password is hashed" is built the same way.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::scan::{self, Value, is_listed};
use super::{Kind, Spans, shape};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Topic {
    Password,
    Key,
    /// A user's name and a password, with `/` or `:` between them.
    Login,
}

/// Stems, so that inflected forms match too.
const KEYWORDS: [(&str, Topic); 3] = [
    (
        "password passwd passphrase passcode pwd pw pass hasł hasl haśle heslo passwort kennwort wachtwoord contraseña \
         senha passe lösenord adgangskode salasana jelszó şifre Şifre parola khẩu sandi identified парол Парол ПАРОЛ \
         密码 密碼 口令 パスワード 暗証番号 비밀번호 암호 비번",
        Topic::Password,
    ),
    (
        "token key secret bearer klucz schlüssel clave clé chave токен Токен ключ Ключ секрет 密钥 密鑰 金鑰 秘钥 令牌 \
         トークン キー 토큰",
        Topic::Key,
    ),
    ("credentials creds login", Topic::Login),
];

const LINKS: &str = "is was be to as now still it's its by = : - — – -> => → | jest brzmi na je ist lautet auf est es é è \
    är er on це это на є будет буде";
/// Links in scripts that put no space around them.
const TIGHT_LINKS: [char; 15] = ['是', '为', '為', '成', 'は', 'を', '는', '은', '：', ':', '=', '—', '–', '→', '|'];
const MOST_WORDS: usize = 9;
const LONGEST_SENTENCE: usize = 320;

pub fn find(text: &str, spans: &mut Spans) {
    static ALL: LazyLock<(AhoCorasick, Vec<Topic>)> = LazyLock::new(|| {
        let all = || KEYWORDS.iter().flat_map(|&(words, topic)| words.split(' ').map(move |word| (word, topic)));
        (scan::keywords(all().map(|(word, _)| word)), all().map(|(_, topic)| topic).collect())
    });
    for found in ALL.0.find_iter(text) {
        let Some(end) = keyword_end(text, found.range()) else { continue };
        let sentence = scan::line_after(text, end, LONGEST_SENTENCE);
        let keyword = &text[found.range()];
        let (value, kind) = match ALL.1[found.pattern()] {
            Topic::Password => (password(keyword, sentence), Kind::Password),
            Topic::Key => (key(sentence), Kind::Secret),
            Topic::Login => (login(sentence), Kind::Password),
        };
        spans.extend(value.map(|value| (end + value.start..end + value.end, kind)));
        if keyword.eq_ignore_ascii_case("password") {
            spans.extend(password_before(text, found.start()).map(|value| (value, Kind::Password)));
        }
    }
}

/// Where the word ends, unless it is part of another word, a path or an identifier.
fn keyword_end(text: &str, keyword: Range<usize>) -> Option<usize> {
    let is_spaced_letter = |character: char| character.is_alphanumeric() && character < '\u{2010}';
    let word = &text[keyword.clone()];
    if !word.starts_with(is_spaced_letter) {
        return Some(keyword.end);
    }
    let is_compound = word.eq_ignore_ascii_case("passwort");
    if !is_compound && text[..keyword.start].ends_with(|last| is_spaced_letter(last) || "_./$-".contains(last)) {
        return None;
    }
    let is_stem = !word.is_ascii() || word.eq_ignore_ascii_case("hasl");
    let ending =
        text[keyword.end..].chars().take(if is_stem { 3 } else { 0 }).take_while(|&next| is_spaced_letter(next));
    let end = keyword.end + ending.map(char::len_utf8).sum::<usize>();
    (!text[end..].starts_with(|next| is_spaced_letter(next) || "_-./(".contains(next))).then_some(end)
}

struct Candidate {
    value: Value,
    /// How many words that are no links lie between it and the keyword.
    distance: usize,
    is_linked: bool,
}

/// The words of the sentence that stand where a value could.
fn candidates(sentence: &str) -> impl Iterator<Item = Candidate> {
    let mut at = scan::forward(sentence, 0, |byte| b"\"'`*\\".contains(&byte));
    let (mut distance, mut is_linked) = (0, false);
    std::iter::from_fn(move || {
        while distance < MOST_WORDS {
            let first = sentence[at..].chars().next().filter(|first| !".。;；,，?？!！".contains(*first))?;
            let value =
                if first.is_whitespace() || TIGHT_LINKS.contains(&first) { None } else { scan::value(sentence, at) };
            let Some(value) = value else {
                if TIGHT_LINKS.contains(&first) {
                    is_linked = true;
                } else if first.is_alphabetic() {
                    (distance, is_linked) = (distance + 1, false);
                }
                at += first.len_utf8();
                continue;
            };
            at = scan::forward(sentence, value.range.end, |byte| value.is_quoted && b"\"'`\\".contains(&byte));
            if is_listed(LINKS, &sentence[value.range.clone()]) {
                is_linked = true;
                continue;
            }
            let mut candidate = Candidate { value, distance, is_linked };
            (distance, is_linked) = (distance + 1, false);
            if candidate.is_linked || candidate.distance == 0 {
                let range = &mut candidate.value.range;
                if range.len() > 4
                    && sentence[range.clone()].starts_with("**")
                    && sentence[range.clone()].ends_with("**")
                {
                    *range = range.start + 2..range.end - 2;
                }
                return Some(candidate);
            }
        }
        None
    })
}

fn password(keyword: &str, sentence: &str) -> Option<Range<usize>> {
    // These have other meanings, so they count only straight before a value.
    let is_vague = is_listed("pass passe pw pwd identified parola sandi", keyword);
    let is_password = |Candidate { value, distance, is_linked }: &Candidate| {
        let word = &sentence[value.range.clone()];
        if word.contains(' ') && !(value.is_quoted && keyword.ends_with("phrase")) || shape::is_stand_in(word) {
            return false;
        }
        // Names, commits, issue numbers and the like turn up further along a sentence.
        let is_strong =
            shape::mixes_cases_and_digits(word) && !word.contains(['_', '-', '=', '/']) || word.contains(['!', '@']);
        let is_name = word.contains(['_', '-', '.', '/', '=', ':'])
            && !word.contains(['!', '@', '#', '%', '*'])
            && !shape::mixes_cases_and_digits(word);
        let is_commit = word.len() >= 7 && shape::is_hex(word) && *distance > 0;
        if shape::is_password_like(word) || shape::is_random(word, 16) {
            return !is_commit
                && (!is_name || *distance == 0 && *is_linked && !word.contains('='))
                && !word.starts_with(['-', '#'])
                && (!is_vague
                    || keyword.eq_ignore_ascii_case("identified") && value.is_quoted
                    || *distance == 0 && *is_linked
                    || is_strong && *distance < 4 && keyword != "pass");
        }
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        let is_plain = word.len() >= 5
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ')
            && !shape::is_term(word);
        let is_in_quotes = value.is_quoted && !sentence[..value.range.start].ends_with('`');
        // A Latin word stands out in another script as it does in quotes.
        let stands_out = is_in_quotes || (*is_linked && keyword.starts_with(|first| first >= '\u{400}'));
        match (is_vague && !keyword.eq_ignore_ascii_case("identified"), *distance) {
            (false, 0) => {
                (is_number && word.len() >= 4 && *is_linked)
                    || (is_plain && (stands_out || value.is_quoted && *is_linked))
            }
            (false, _) => (is_number && word.len() >= 6) || (is_plain && is_in_quotes && !is_vague),
            (true, _) => false,
        }
    };
    // In JSON and code, what follows the first value belongs to other fields.
    let reach = if sentence.trim_start().starts_with([':', '=', '"', '\'', '\\']) { 1 } else { MOST_WORDS };
    candidates(sentence).take(reach).find(is_password).map(|candidate| candidate.value.range)
}

/// "Use … as the password."
fn password_before(text: &str, keyword: usize) -> Option<Range<usize>> {
    let line = scan::line_before(text, keyword, 96);
    let head = [" as the ", " as ", " as my ", " for the ", " is the ", " is my "]
        .iter()
        .find_map(|link| line.strip_suffix(link))?;
    let range = scan::value(head, head.rfind(' ').map_or(0, |space| space + 1))?.range;
    let offset = keyword - line.len();
    let word = &head[range.clone()];
    (shape::is_password_like(word) && !word.contains(['_', '-']) && !shape::is_hex(word))
        .then_some(offset + range.start..offset + range.end)
}

fn key(sentence: &str) -> Option<Range<usize>> {
    let is_key = |Candidate { value, distance, is_linked }: &Candidate| {
        let word = &sentence[value.range.clone()];
        // Hashes are as common in sentences about keys as keys are.
        let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        let is_near = *distance == 0 && (*is_linked || !shape::is_identifier(word));
        shape::is_random(word, 20)
            && ((is_near
                && (is_plain
                    || shape::is_identifier(word)
                    || shape::mixes_cases_and_digits(word) && !word.contains(':')))
                || (*distance < 5 && is_plain && shape::mixes_cases_and_digits(word)))
    };
    // `key: value` and `key = value` are judged by their whole name, as assignments.
    let is_assignment = sentence.trim_start().starts_with([':', '=', '"', '\'', '\\']);
    candidates(sentence)
        .take(if is_assignment { 0 } else { MOST_WORDS })
        .find(is_key)
        .map(|candidate| candidate.value.range)
}

fn login(sentence: &str) -> Option<Range<usize>> {
    let head = &sentence[..sentence.floor_char_boundary(64)];
    head.match_indices(['/', ':']).filter(|&(at, _)| head[..at].contains(char::is_alphabetic)).find_map(
        |(at, separator)| {
            let is_spaced = separator == "/" && head[..at].ends_with(' ');
            let range = scan::value(
                sentence,
                if is_spaced { scan::forward(sentence, at + 1, scan::is_blank) } else { at + 1 },
            )?
            .range;
            let word = &sentence[range.clone()];
            let is_strong = shape::mixes_cases_and_digits(word)
                || (word.contains(['!', '@', '#']) && word.contains(|digit: char| digit.is_ascii_digit()));
            (is_strong
                && shape::is_password_like(word)
                && !word.contains(['/', '.', '-', '_'])
                && !head[..at].contains(['/', '(']))
            .then_some(range)
        },
    )
}
