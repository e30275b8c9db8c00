//! Personal data. E-mail addresses are found here, and what is made of digits in `numbers`.

use std::ops::Range;

use super::scan::{self, is_listed};
use super::{Kind, Spans, numbers};

/// Every two-letter domain counts too, except those that are more often a file's extension or a field.
const DOMAINS: &str = "com org net edu gov mil int info biz name pro dev app xyz tech online site cloud email store shop \
    blog agency digital studio team work world live life space systems solutions software company group network media \
    design consulting global academy ninja club top one page codes tools eus cat berlin london nyc tokyo";
const EXTENSIONS: &str = "js ts py rs md sh go rb gz db cs so";
/// Addresses at which no person is reached.
const ROBOTS: &str = "git hg noreply no-reply donotreply do-not-reply user username you your name email test foo";
const EXAMPLES: &str = "example test domain yourdomain yourcompany openssh libssh";
const REMOTE_SHELLS: &str = "ssh scp sftp rsync mosh ssh-copy-id";

pub fn find(text: &str, spans: &mut Spans) {
    spans.extend(memchr::memchr_iter(b'@', text.as_bytes()).filter_map(|at| Some((email(text, at)?, Kind::Email))));
    numbers::find(text, spans);
}

fn email(text: &str, at: usize) -> Option<Range<usize>> {
    let start = scan::backward(text, at, |byte| scan::is_word(byte) || b".+%".contains(&byte));
    let local = text[start..at].trim_start_matches(|first: char| !first.is_ascii_alphanumeric());
    let end = scan::forward(text, at + 1, |byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    let domain = text[at + 1..end].trim_end_matches(['.', '-']);
    // A file can be named after an address.
    let domain = [".json", ".txt", ".csv", ".eml", ".yaml", ".yml", ".log"]
        .iter()
        .find_map(|ending| domain.strip_suffix(ending))
        .unwrap_or(domain);
    let range = at - local.len()..at + 1 + domain.len();

    let (names, top) = domain.rsplit_once('.')?;
    let is_country =
        top.len() == 2 && top.bytes().all(|byte| byte.is_ascii_alphabetic()) && !is_listed(EXTENSIONS, top);
    let is_example =
        names.rsplit('.').find(|name| !is_listed("com co org net", name)).is_some_and(|name| is_listed(EXAMPLES, name));
    if local.is_empty()
        || names.is_empty()
        || !(is_country || is_listed(DOMAINS, top))
        || is_example
        || is_listed(ROBOTS, local)
    {
        return None;
    }
    // An account on a host, in a URL or a command.
    let before = scan::line_before(text, range.start, 160);
    let word = before.rsplit([' ', '"', '\'']).next().unwrap_or("");
    let in_authority = word.rsplit_once("://").is_some_and(|(_, authority)| !authority.contains(['/', '?']));
    let has_path = matches!(text.as_bytes()[range.end..], [b':', b'/' | b'~' | b'a'..=b'z', ..] | [b'(' | b'_', ..]);
    let is_login = before.split([' ', '`', '"']).any(|word| REMOTE_SHELLS.split(' ').any(|shell| shell == word));
    (!in_authority && !has_path && !is_login).then_some(range)
}
