//! Passwords and keys that someone states in a sentence: "the password for staging is …".
//!
//! A value must follow the keyword at once, or follow a linking word soon after it. It must also
//! look like no word, for "the password is hashed" is built the same way.

use std::ops::Range;

use super::keywords::{self, Keyword};
use super::scan::{self, Value, is_listed};
use super::{Kind, Spans, names, shape};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Topic {
    Password,
    /// A short word for a password that has other meanings: "the tests pass".
    MaybePassword,
    Key,
    /// A user's name and a password, with `/` or `:` between them.
    Login,
}

/// Stems, so that inflected forms match too.
const KEYWORDS: [(&str, Topic); 4] = [
    (
        "password,passwd,passphrase,passcode,identified by,hasł,hasl,haśle,heslo,passwort,kennwort,wachtwoord,\
         contraseña,senha,mot de passe,lösenord,adgangskode,salasana,jelszó,şifre,Şifre,mật khẩu,kata sandi,\
         парол,Парол,ПАРОЛ,密码,密碼,口令,パスワード,暗証番号,비밀번호,비번",
        Topic::Password,
    ),
    ("pass,pw,pwd,parola,mdp,암호", Topic::MaybePassword),
    (
        "token,key,secret,bearer,klucz,schlüssel,clave,clé,chave,токен,Токен,ключ,Ключ,секрет,密钥,密鑰,金鑰,秘钥,令牌,\
         トークン,キー,토큰",
        Topic::Key,
    ),
    ("credentials,creds,login,log in,sign in,credenciales,логин,логін,账号,帳號", Topic::Login),
];

const LINKS: &str = "is was be to as now still it's its = : - — – -> => → | jest brzmi na je ist lautet auf est es é è \
    är er on це это на є будет буде";
/// Links in scripts that put no space around them.
const TIGHT_LINKS: [char; 15] = ['是', '为', '為', '成', 'は', 'を', '는', '은', '：', ':', '=', '—', '–', '→', '|'];
const MOST_WORDS: usize = 9;
const LONGEST_SENTENCE: usize = 320;

pub fn keywords() -> Vec<(&'static str, usize)> {
    keywords::of_table(&KEYWORDS, ',')
}

pub fn find(text: &str, keywords: Vec<Keyword>, spans: &mut Spans) {
    for Keyword { range: found, entry } in keywords {
        let Some(end) = keyword_end(text, found.clone()) else { continue };
        let sentence = scan::line_after(text, end, LONGEST_SENTENCE);
        let keyword = &text[found.clone()];
        let (value, kind) = match KEYWORDS[entry].1 {
            Topic::Password => (password(keyword, sentence), Kind::Password),
            Topic::MaybePassword => (maybe_password(keyword, sentence), Kind::Password),
            Topic::Key => (key(text, found.clone(), sentence), Kind::Secret),
            Topic::Login => (login(sentence), Kind::Password),
        };
        spans.extend(value.map(|value| (end + value.start..end + value.end, kind)));
        if keyword.eq_ignore_ascii_case("password") {
            spans.extend(password_before(text, found.start).map(|value| (value, Kind::Password)));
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
    (!text[end..].starts_with(|next| is_spaced_letter(next) || "_-./(=>@".contains(next))).then_some(end)
}

struct Candidate {
    value: Value,
    /// How many words that are no links lie between it and the keyword.
    distance: usize,
    is_linked: bool,
}

/// The words of the sentence that stand where a value could.
fn candidates(sentence: &str) -> impl Iterator<Item = Candidate> {
    let (mut distance, mut is_linked) = (0, sentence.starts_with("'s "));
    let mut at = if is_linked { 2 } else { scan::forward(sentence, 0, |byte| b"\"'`*\\".contains(&byte)) };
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
    let is_password = |Candidate { value, distance, is_linked }: &Candidate| {
        let word = &sentence[value.range.clone()];
        let is_next = *distance == 0;
        if word.len() < 4 || word.starts_with(['-', '#', ')', ']', '}']) {
            return false;
        }
        if word.bytes().all(|byte| byte.is_ascii_digit()) {
            return *is_linked && (is_next || word.len() >= 6) && !shape::is_placeholder(word);
        }
        if word.bytes().all(|byte| byte.is_ascii_lowercase() || (byte == b' ' && keyword.ends_with("phrase"))) {
            // Backticks also hold the names of things.
            let is_in_quotes =
                value.is_quoted && ((is_next && *is_linked) || !sentence[..value.range.start].ends_with('`'));
            // A Latin word stands out in another script as it does in quotes.
            let stands_out = is_next && *is_linked && keyword.starts_with(|first| first >= '\u{400}');
            return (is_in_quotes || stands_out)
                && word.len() >= 5
                && !shape::is_term(word)
                && !shape::is_stand_in(word);
        }
        // `PASSWORD '…'` in SQL and `password …` in a `.netrc` have no link.
        let is_stated = is_next && (*is_linked || word.len() >= 16 && shape::is_hex(word)) && !word.contains('=');
        !word.contains(' ')
            && (is_stated || !is_name(word))
            && (shape::is_password_like(word) || shape::is_random(word, 16))
    };
    // In JSON and code, what follows the first value belongs to other fields.
    let reach = if is_field(sentence) { 1 } else { MOST_WORDS };
    candidates(sentence).take(reach).find(is_password).map(|candidate| candidate.value.range)
}

/// Whether the keyword before `rest` is a name in data or code, not a word of a sentence.
fn is_field(rest: &str) -> bool {
    rest.trim_start().starts_with([':', '=', '"', '\'', '\\']) && !rest.starts_with("'s ")
}

/// A file, an identifier, a ticket or a commit, as any sentence may mention.
fn is_name(word: &str) -> bool {
    let is_joined = word.contains(['_', '-', '.', '/', '=', ':']) && !word.contains(['!', '@', '#', '%']);
    (is_joined && !shape::mixes_cases_and_digits(word)) || (word.len() >= 7 && shape::is_hex(word))
}

fn maybe_password(keyword: &str, sentence: &str) -> Option<Range<usize>> {
    let is_stated = [":", " is ", " = ", "："].iter().any(|link| sentence.starts_with(link));
    let range =
        candidates(sentence).next().filter(|first| is_stated && keyword != "PASS" && first.distance == 0)?.value.range;
    let word = &sentence[range.clone()];
    (shape::is_password_like(word) && !is_name(word) && !word.contains(' ')).then_some(range)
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

fn key(text: &str, keyword: Range<usize>, sentence: &str) -> Option<Range<usize>> {
    let before = scan::line_before(text, keyword.start, 24);
    let qualifier = before.trim_end().rsplit(' ').next().unwrap_or("");
    // Fields are judged by their whole name, as assignments. "Use this key: …" is none.
    let is_sentence = qualifier.ends_with(char::is_alphabetic) || !text[keyword].is_ascii();
    if names::is_harmless_qualifier(qualifier) || (is_field(sentence) && !is_sentence) {
        return None;
    }
    let is_key = |Candidate { value, distance, is_linked }: &Candidate| {
        let word = &sentence[value.range.clone()];
        // Hashes and ids are as common in sentences about keys as keys are.
        let is_fitting = match distance {
            0 if shape::is_identifier(word) => *is_linked,
            0 => shape::is_hex(word) || !is_name(word),
            1..5 => word.bytes().all(|byte| byte.is_ascii_alphanumeric()) && shape::mixes_cases_and_digits(word),
            _ => false,
        };
        is_fitting && !word.contains(':') && shape::is_random(word, 20)
    };
    let reach = if is_field(sentence) { 1 } else { MOST_WORDS };
    candidates(sentence).take(reach).find(is_key).map(|candidate| candidate.value.range)
}

fn login(sentence: &str) -> Option<Range<usize>> {
    let head = sentence[..sentence.floor_char_boundary(64)].split(['"', '(', ',', ';']).next()?;
    let first_name = head.find(|first: char| first.is_ascii_alphabetic())?;
    let at = first_name + head[first_name..].find(['/', ':'])?;
    let is_spaced = head[at..].starts_with("/ ") && head[..at].ends_with(' ');
    let range = scan::value(sentence, at + 1 + usize::from(is_spaced))?.range;
    let word = &sentence[range.clone()];
    // Without the spaces, it could as well be a branch or an image's tag.
    let is_strong =
        shape::mixes_cases_and_digits(word) || word.contains(['!', '@', '#']) || head[..at].ends_with("admin");
    ((is_spaced || is_strong) && shape::is_password_like(word) && !is_name(word) && !word.contains(['/', '.']))
        .then_some(range)
}
