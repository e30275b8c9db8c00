//! What a variable's, a key's or a flag's name says about its value.

use super::scan::is_listed;
use super::shape;

/// Every telling name holds one of these.
pub const KEYWORDS: [&str; 14] = [
    "pass",
    "pw",
    "psk",
    "secret",
    "token",
    "key",
    "auth",
    "cred",
    "sig",
    "cookie",
    "salt",
    "_pat",
    "pepper",
    "dockerconfig",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Promise {
    /// Anything may be a password.
    Password,
    /// A secret or an API key, which now and then a person made up.
    Secret,
    /// Lexers and language models have tokens too, so the value must look random.
    Token,
    /// `key`, `auth`, `sig`: secret only in a variable or a URL, and only if long and random.
    Hint,
    Cookies,
}

/// Words that may follow the telling one: `SECRET_KEY_BASE`, `API_KEY_PROD`.
const SUFFIXES: &str = "base value data prod production staging dev test live old new b hex confirmation confirm plain";
const SECRET_KEYS: &str = "api secret access private priv signing encryption master license licence auth account app \
    application client service subscription admin consumer shared session deploy webhook hmac jwt aes role write";
const OTHER_KEYS: &str = "cache public pub publishable primary foreign partition sort idempotency gpg object row \
    routing lock hash host project issue dedup site lookup map index";
const OTHER_TOKENS: &str = "page next continuation pagination cursor sync cancellation max eos bos pad unk key";
const OTHER_PASSES: &str = "first second third last next single one two multi render compiler shader must should all \
    test tests will did can by gate check total count num";

/// Whether "`word` key" or "`word` token" is no secret.
pub fn is_harmless_qualifier(word: &str) -> bool {
    is_listed(OTHER_KEYS, word) || is_listed(OTHER_TOKENS, word)
}

pub fn promise(name: &str) -> Option<Promise> {
    let mut words: Vec<_> = shape::words(name).map(str::to_ascii_lowercase).collect();
    while words.len() > 1 && words.pop_if(|last| is_listed(SUFFIXES, last)).is_some() {}
    let last = words.pop()?;
    let before = words.last().map_or("", String::as_str);
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    Some(match last.as_str() {
        // Switches such as `--no-password` take no value.
        _ if name.starts_with('-') && is_listed("no ask prompt show with", before) => return None,
        // The shell's own variable.
        "pwd" if name == "PWD" => return None,
        // A test's verdict, or a count of them.
        "pass" if name == "PASS" => Promise::Hint,
        _ if ends_with(&["password", "passwd", "passphrase", "passcode"]) && last != "nopasswd" => Promise::Password,
        "pwd" | "psk" | "storepass" | "keypass" | "requirepass" | "masterauth" | "sshpass" | "dbpass" => {
            Promise::Password
        }
        "pass" | "pw" if before.is_empty() || is_listed(OTHER_PASSES, before) => Promise::Token,
        "pass" | "pw" => Promise::Password,
        _ if ends_with(&["secret", "apikey", "secretkey", "accesskey", "privatekey", "privkey", "authkey"]) => {
            Promise::Secret
        }
        "dockerconfigjson" => Promise::Secret,
        "key" if is_listed(SECRET_KEYS, before) => Promise::Secret,
        "key" if is_listed(OTHER_KEYS, before) => return None,
        "token" if is_listed(OTHER_TOKENS, before) => return None,
        _ if ends_with(&["token", "authorization", "credential", "credentials"]) => Promise::Token,
        "secrets" | "tokens" | "passwords" | "creds" | "pat" | "salt" | "pepper" | "auth" => Promise::Token,
        "key" | "keys" | "sig" | "signature" => Promise::Hint,
        "cookie" => Promise::Cookies,
        _ => return None,
    })
}
