//! What a value looks like: random, chosen by a person, or no secret at all.

use super::scan::{self, is_listed};

/// Words that follow `password:` in types, schemas, forms and reports.
const DESCRIPTIONS: &str = "string str text varchar bytes boolean bool number integer int any object unknown undefined \
    null nil none true false yes no on off required optional empty blank unset missing invalid valid wrong incorrect \
    correct hidden masked hashed encrypted plain plaintext enabled disabled default same unchanged changed expired \
    set value input prompt ask env auto inherit include omit same-origin read write bearer basic token secret key \
    password passwd pass pwd pw passphrase credentials test testing foo bar baz todo tbd ok n/a sensitive";

const PLACEHOLDER_WORDS: &str =
    "your yours example placeholder changeme change replace redacted dummy fake here insert sample removed xxx";

/// Algorithms, encodings and types that take a number, as in `sha256` and `Uint8Array`.
const TERMS: &str = "argon bcrypt scrypt pbkdf sha md hmac aes rsa base utf oauth ed ecdsa hs rs es pkcs x tls ssl ntlm \
    scram totp fido http ipv win iso rfc cve wpa python uint int biguint bigint float bytes secp socks bip erc";

const UNITS: &str = "k m b kb mb gb ms s h d x th px bit bits bytes chars";

/// The words of an identifier or a phrase: `parseHTTPHeader2` has `parse`, `HTTP` and `Header`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = scan::forward(text, end, |byte| !byte.is_ascii_alphabetic());
        let capitals = scan::forward(text, start, |byte| byte.is_ascii_uppercase());
        end = scan::forward(text, capitals, |byte| byte.is_ascii_lowercase());
        if capitals - start > 1 && end > capitals {
            end = capitals - 1;
        }
        (start < end).then(|| &text[start..end])
    })
}

/// Whether `text` is mostly words that one could say, as names and paths are and random strings are not.
pub fn is_wordy(text: &str) -> bool {
    let is_sayable = |word: &&str| {
        let consonants = word.as_bytes().split(|letter| b"aeiouy".contains(&letter.to_ascii_lowercase()));
        match word.len() {
            2 => matches!(*word, "By" | "To" | "Is" | "Of" | "On" | "In" | "Id" | "ID"),
            3..=14 => consonants.map(<[u8]>::len).all(|run| run <= 4 && run < word.len()),
            _ => false,
        }
    };
    let said: usize = words(text).filter(is_sayable).map(str::len).sum();
    // Short words such as `id` or `v2` count when they stand alone.
    let short: usize = text.split(['_', '-', '.', '/', ' ']).map(str::len).filter(|&length| length < 3).sum();
    (said + short) * 10 >= text.bytes().filter(u8::is_ascii_alphanumeric).count() * 8
}

/// Whether `text` is several words joined as a name in code is, with digits only where a term has them:
/// `sessionJwt`, `FILE_HKDF_SALT`, `ed25519Seed`, `e2e-test-login`.
pub fn is_compound(text: &str) -> bool {
    if text.len() > 80 || !text.bytes().all(|byte| scan::is_word(byte) || byte == b'.') {
        return false;
    }
    let is_digit = |character: char| character.is_ascii_digit();
    // A year or a serial number may end it.
    let text = text
        .rsplit_once(['-', '_'])
        .filter(|(_, last)| last.len() <= 4 && last.chars().all(is_digit))
        .map_or(text, |it| it.0);
    let mut numbered = text.split_inclusive(is_digit).filter(|part| part.len() > 1 && part.ends_with(is_digit));
    let takes_number = |word: &str| is_listed(TERMS, word) || is_listed("b e k m v", word);
    let (long, letters): (Vec<_>, Vec<_>) = words(text).partition(|word| word.len() > 1);
    long.len() > 1
        && (text.bytes().filter(u8::is_ascii_alphanumeric).count() - letters.len()) * 2 >= long.len() * 7
        && long.iter().any(|word| word.len() >= 4 && is_wordy(word))
        && letters.len() <= 2 * usize::from(text.contains(is_digit))
        && numbered.all(|part| words(part).last().is_some_and(takes_number))
}

pub fn mixes_cases_and_digits(text: &str) -> bool {
    [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit]
        .iter()
        .all(|test| text.as_bytes().iter().any(test))
}

pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A commit hash or a UUID: secret only where the context leaves no doubt.
pub fn is_identifier(text: &str) -> bool {
    let is_uuid = text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.split('-').all(is_hex);
    is_uuid || (text.len() == 40 && is_hex(text))
}

/// Whether `value` may have come from a random generator, and has at least `shortest` characters.
pub fn is_random(value: &str, shortest: usize) -> bool {
    value.len() >= shortest
        && value.bytes().all(|byte| scan::is_word(byte) || b"+/=.~%:|".contains(&byte))
        && value.bytes().any(|byte| byte.is_ascii_alphabetic())
        && !is_wordy(value)
        && !is_compound(value)
        && !is_stand_in(value)
}

/// Whether `value` has the digits or symbols that tell a chosen password from a word.
pub fn is_password_like(value: &str) -> bool {
    let inner = value.trim_end_matches(['?', '!']).trim_matches('*');
    value.len() >= 6
        && value.chars().any(char::is_alphabetic)
        && inner.bytes().any(|byte| byte.is_ascii_digit() || b"!@#$%^*".contains(&byte))
        && !is_term(value)
        && !is_code(value)
        && !is_stand_in(value)
}

/// `argon2id`, `SHA-256`, `12-character`, `v1.2.3`.
pub fn is_term(value: &str) -> bool {
    let is_plain = value.bytes().all(|byte| scan::is_word(byte) || b"./+".contains(&byte));
    let is_measure = value.starts_with(|first: char| first.is_ascii_digit())
        && (value.contains(['-', '.', '+']) || words(value).all(|unit| is_listed(UNITS, unit)))
        && words(value).count() <= 2;
    let letters = &value[..scan::forward(value, 0, |byte| byte.is_ascii_alphabetic())];
    is_plain && (is_measure || letters == "v" || (value.len() <= 20 && is_listed(TERMS, letters)))
}

/// Whether an unquoted `value` is an expression or a type.
pub fn is_code(value: &str) -> bool {
    let head = value.trim_start_matches(['&', '*', '!', '@', ':']);
    let (name, rest) = head.split_at(scan::forward(head, 0, |byte| byte.is_ascii_alphanumeric() || byte == b'_'));
    let has_capitals = name.contains(|letter: char| letter.is_ascii_uppercase());
    // A generated password may have a bracket or a dot after its first few characters.
    let is_name = match name.len() {
        _ if rest.contains(['#', '@', '%', '^', '~']) => false,
        ..4 => !mixes_cases_and_digits(value) || is_wordy(value),
        _ => !has_capitals || is_wordy(name) || is_compound(name),
    };
    let is_member =
        rest.strip_prefix('.').is_some_and(|member| member.starts_with(|first: char| !first.is_ascii_digit()));
    let is_applied = ["(", "[", "<", "{", "::", "->", "?.", "!(", "![", "!.", "/["]
        .iter()
        .any(|operator| rest.starts_with(operator));
    let is_borrowed = rest.is_empty()
        && head.len() < value.len()
        && (is_compound(name) || !name.contains(|digit: char| digit.is_ascii_digit()));
    is_name && (is_member || is_applied || is_borrowed)
}

/// Whether `value` only stands for a secret: a reference, a placeholder, a mask or a place.
pub fn is_stand_in(value: &str) -> bool {
    is_reference(value) || is_placeholder(value) || is_location(value) || is_listed(DESCRIPTIONS, value)
}

fn is_reference(value: &str) -> bool {
    let is_variable = |name: &str| {
        let name = &name[..scan::forward(name, 0, |byte| byte.is_ascii_alphanumeric() || byte == b'_')];
        !name.is_empty() && !mixes_cases_and_digits(name) && (name.len() == 1 || !name.as_bytes()[0].is_ascii_digit())
    };
    ["${", "$(", "$[", "{{", "#{", "%(", "<%"].iter().any(|opener| value.contains(opener))
        || value.trim_start_matches('\\').strip_prefix(['$', '%']).is_some_and(is_variable)
        || (value.starts_with(['<', '{', '[', '(']) && (value.ends_with(['>', '}', ']', ')']) || is_wordy(value)))
        // The name of a variable, such as `DB_PASSWORD`.
        || (value.contains('_') && !value.bytes().any(|byte| byte.is_ascii_lowercase()) && is_wordy(value))
}

pub fn is_placeholder(value: &str) -> bool {
    let first = value.chars().next();
    let is_plain = value.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_".contains(&byte));
    ["xxxx", "XXXX", "***", "...", "…", "••", "EXAMPLE"].iter().any(|mask| value.contains(mask))
        || value.trim_end_matches('=').chars().all(|character| Some(character) == first)
        || !value.chars().any(char::is_alphanumeric)
        || value
            .split(|character: char| !character.is_ascii_alphanumeric())
            .any(|word| is_listed(PLACEHOLDER_WORDS, word))
        || (is_wordy(value) && words(value).next().is_some_and(|word| word.eq_ignore_ascii_case("your")))
        // It says what it is: `test-secret-for-ci`.
        || (words(value).any(|word| is_listed("test mock stub", word)) && (is_compound(value) || is_plain))
}

pub fn is_file_name(value: &str) -> bool {
    const EXTENSIONS: &str =
        "txt json yaml yml toml env pem key crt p12 md rs py js ts tsx go rb java sh html php sql log";
    value
        .rsplit_once('.')
        .is_some_and(|(_, extension)| is_listed(EXTENSIONS, extension.split(':').next().unwrap_or("")))
}

fn is_location(value: &str) -> bool {
    value.contains("://")
        || ["./", "../", "~/", "/^", "arn:", "env:", "file:", "vault:"].iter().any(|start| value.starts_with(start))
        || value.get(1..3) == Some(":\\")
        || (value.contains('/') && is_wordy(value))
        || (value.starts_with('/') && !mixes_cases_and_digits(value))
        || is_file_name(value)
}
