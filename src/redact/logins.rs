//! Passwords that their place beside a user's name gives away: in a pair of flags of any program, in
//! a call, in a password file, and in Oracle's `user/password`.

use std::ops::Range;

use super::scan::{self, is_listed};
use super::{Kind, Spans, shape};

const HASH_SCHEMES: &str = "1 2a 2b 2y 5 6 y apr1 argon2i argon2id";
/// The last words of the names of functions that take a user and a password.
const LOGIN_CALLS: &str = "connect connection pdo mysqli login auth credential credentials";
/// What `user/password` follows.
const TAKE_A_LOGIN: &str = "sqlplus sqlcl sqlldr expdp impdp userid neo4j_auth";
/// A path may follow these too, so there the login must name its database.
const MAY_TAKE_A_LOGIN: &str = "rman thin oci connect conn target sql exp imp";

pub fn find(text: &str, spans: &mut Spans) {
    for at in memchr::memchr3_iter(b'-', b':', b'/', text.as_bytes()) {
        let password = match text.as_bytes()[at..] {
            [b'-', b'p' | b'P' | b'w', b' ', ..] => after_user_flag(text, at),
            [b':', b'0'..=b'9' | b'*', ..] => in_pgpass(text, at),
            [b':', b'$', ..] => hash(text, at + 1),
            [b'/', ..] => after_slash(text, at),
            _ => None,
        };
        spans.extend(password.map(|range| (range, Kind::Password)));
    }
    let calls = memchr::memchr_iter(b')', text.as_bytes()).filter_map(|at| last_argument(text, at));
    spans.extend(calls.map(|range| (range, Kind::Password)));
}

/// `cqlsh -u app -k shop -p …`. Only flags and their values may lie between the two.
fn after_user_flag(text: &str, flag: usize) -> Option<Range<usize>> {
    let words: Vec<_> = scan::line_before(text, flag, 200).strip_suffix(' ')?.split_whitespace().rev().collect();
    let mut flags = words.chunks_exact(2).map(|pair| pair[1]).take_while(|word| word.starts_with('-'));
    let has_user = flags.any(|flag| is_listed("-u --user --username", flag));
    // MySQL's `-p` asks for the password, and Compose's names a project.
    let means_other = words.iter().any(|word| ["mysql", "mariadb", "compose"].iter().any(|name| word.contains(name)));
    let range = scan::value(text, flag + 3).filter(|_| has_user && !means_other)?.range;
    let value = &text[range.clone()];
    let is_chosen = shape::is_password_like(value) && !value.starts_with('-') && !value.ends_with("/tcp");
    (is_chosen || shape::is_random(value, 12)).then_some(range)
}

/// `getConnection(url, "app", "…")`, from its closing bracket.
fn last_argument(text: &str, close: usize) -> Option<Range<usize>> {
    let quote = text[..close].chars().next_back().filter(|last| ['"', '\''].contains(last))?;
    let (head, password) = scan::line_before(text, close - 1, 200).rsplit_once(quote)?;
    let (callee, _) = head.trim_end().strip_suffix(',')?.strip_suffix(quote)?.rsplit_once('(')?;
    let name = &callee[scan::backward(callee, callee.len(), scan::is_word)..];
    let logs_in = shape::words(name).last().is_some_and(|word| is_listed(LOGIN_CALLS, word));
    (logs_in && shape::is_password_like(password) && !password.contains(' '))
        .then(|| close - 1 - password.len()..close - 1)
}

/// `host:port:database:user:password`, from the colon before the port.
fn in_pgpass(text: &str, colon: usize) -> Option<Range<usize>> {
    let is_name = |byte: u8| scan::is_word(byte) || b".*@".contains(&byte);
    let mut at = colon;
    let mut field = || {
        let start = at + 1;
        at = scan::forward(text, start, is_name);
        text[at..].starts_with(':').then_some(&text[start..at])
    };
    field().filter(|port| *port == "*" || port.len() >= 4 && port.parse::<u16>().is_ok())?;
    let names = [field()?, field()?];
    let host = &text[scan::backward(text, colon, is_name)..colon];
    // A search prints `file:line:` before each match, and an IPv6 address has fields too.
    let is_plain = |name: &&str| name.starts_with(|first: char| first == '*' || first.is_ascii_alphabetic());
    if host.is_empty()
        || shape::is_file_name(host)
        || !names.iter().all(is_plain)
        || names.into_iter().all(shape::is_hex)
    {
        return None;
    }
    scan::value(text, at + 1).map(|value| value.range).filter(|range| !shape::is_stand_in(&text[range.clone()]))
}

/// A hash in `/etc/shadow` or an `.htpasswd`, from which a weak password is soon guessed.
fn hash(text: &str, start: usize) -> Option<Range<usize>> {
    let scheme = scan::forward(text, start + 1, |byte| byte.is_ascii_alphanumeric());
    let end = scan::forward(text, scheme, |byte| byte.is_ascii_alphanumeric() || b"$./+=,".contains(&byte));
    let is_hash = is_listed(HASH_SCHEMES, &text[start + 1..scheme]) && text[scheme..].starts_with('$');
    (is_hash && end - scheme > 24).then_some(start..end)
}

/// `sqlplus -s scott/…@orcl`, `jdbc:oracle:thin:scott/…@db`.
fn after_slash(text: &str, slash: usize) -> Option<Range<usize>> {
    let user = scan::backward(text, slash, |byte| scan::is_word(byte) || byte == b'#');
    let head = text[..user].strip_suffix(['"', '\'']).unwrap_or(&text[..user]);
    if user == slash || !head.ends_with([' ', ':', '=']) {
        return None;
    }
    let mut words = scan::line_before(text, head.len(), 60).rsplit([' ', ':', '=', '/', '`', '"', '(']);
    let lead = words.find(|word| !word.is_empty() && !word.starts_with('-'))?;
    let is_certain = is_listed(TAKE_A_LOGIN, lead);
    if !is_certain && !is_listed(MAY_TAKE_A_LOGIN, lead) {
        return None;
    }
    let Range { start, end } = scan::value(text, slash + 1)?.range;
    let database = text[start..end].rfind('@').map(|at| start + at).or(text[end..].starts_with("\"@").then_some(end));
    let password = &text[start..database.unwrap_or(end)];
    let is_login = is_certain || database.is_some() && !password.contains('/');
    (is_login && !password.is_empty() && !shape::is_stand_in(password)).then_some(start..start + password.len())
}
