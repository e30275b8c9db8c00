//! Credentials inside addresses: before the `@`, in the path, or in the query.

use std::ops::Range;

use super::scan::{self, is_listed};
use super::{Kind, Spans, names, shape};
use crate::text::byte_runs;

const LONGEST_URL: usize = 512;

/// Whoever knows one of these addresses can post to it, or read it.
const WEBHOOKS: [&str; 13] = [
    "hooks.slack.com/",
    "/api/webhooks/",
    ".webhook.office.com/",
    "hooks.zapier.com/",
    "/bot/v2/hook/",
    "maker.ifttt.com/",
    "api.netlify.com/build_hooks/",
    "api.vercel.com/v1/integrations/deploy/",
    "hc-ping.com/",
    "cronitor.link/",
    "api.telegram.org/",
    "/calendar/ical/",
    "/hooks/",
];

/// A random part of a path is an id after the name of a collection, and a key after one of these or a version.
const KEY_SEGMENTS: &str =
    "api key apikey api-key api_key token secret webhook hook ping invite reset reset-password verify";
/// Whoever has the address of a blockchain node uses its owner's account.
const NODE_WORDS: &str = "rpc fork mainnet testnet sepolia quiknode getblock chainstack pify";
/// A random value in a query is a key, unless its name has one of these words.
const NO_KEY_PARAMETERS: &str = "id ids uuid guid gclid fbclid sha hash digest checksum commit ref rev revision version v \
    etag cursor after before since from to q query search filter list state nonce challenge utm file path name branch \
    tag address tx trace run gist";

pub fn find(text: &str, spans: &mut Spans) {
    for separator in memchr::memmem::find_iter(text.as_bytes(), "://") {
        let start = separator + 3;
        let url = url_at(text, start);
        if let Some(user_info) = user_info(url) {
            match user_info.split_once(':') {
                Some((user, password)) if is_password(password) => {
                    spans.push((start + user.len() + 1..start + user_info.len(), Kind::Password));
                }
                _ => {}
            }
            let user = user_info.split(':').next().unwrap_or(user_info);
            if shape::is_random(user, 20) {
                spans.push((start..start + user.len(), Kind::Token));
            }
        }
        find_in_path(text, start, spans);
    }
    // An API's address is often written without its scheme.
    for version in memchr::memmem::find_iter(text.as_bytes(), "/v") {
        let start = scan::backward(text, version, |byte| scan::is_word(byte) || byte == b'.');
        if text[start..version].trim_start_matches('.').contains('.') && !text[..start].ends_with('/') {
            find_in_path(text, start, spans);
        }
    }
    let parameters = memchr::memchr2_iter(b'?', b'&', text.as_bytes());
    spans.extend(
        parameters
            .filter_map(|at| key_in_query(text, at + if text[at..].starts_with("&amp;") { 5 } else { 1 }))
            .map(|key| (key, Kind::Secret)),
    );
    // Some database clients take no scheme: `user:password@tcp(host)/database`, `user:password@host:3306`.
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        let host_end = scan::forward(text, at + 1, |byte| scan::is_word(byte) || byte == b'.');
        let has_port = text[host_end..].starts_with(':')
            && text[host_end + 1..scan::forward(text, host_end + 1, scan::is_word)].parse::<u16>().is_ok();
        let word = scan::line_before(text, at, 128).rsplit([' ', '"', '\'', '`']).next().unwrap_or("");
        if !(text[at..].starts_with("@tcp(") || has_port && !word.contains('/')) {
            continue;
        }
        if let Some((_, password)) = word.rsplit_once(':').filter(|(_, password)| is_password(password)) {
            spans.push((at - password.len()..at, Kind::Password));
        }
    }
}

fn url_at(text: &str, start: usize) -> &str {
    let ends = |character: char| character.is_whitespace() || "\"'`<>\\".contains(character);
    scan::line_after(text, start, LONGEST_URL).split(ends).next().unwrap_or_default()
}

fn find_in_path(text: &str, host: usize, spans: &mut Spans) {
    let path = url_at(text, host).split(['?', '#']).next().unwrap_or_default();
    let keys = keys_in_path(path, scan::line_before(text, host, 40));
    spans.extend(keys.into_iter().map(|key| (host + key.start..host + key.end, Kind::Token)));
}

/// `path` starts with its host, and `lead` is the text before the address.
fn keys_in_path(path: &str, lead: &str) -> Vec<Range<usize>> {
    if let Some(hook) = WEBHOOKS.iter().find_map(|webhook| path.find(webhook)) {
        let parts = byte_runs(path, scan::is_word).filter(|part| part.start > hook);
        return parts.filter(|part| shape::is_random(&path[part.clone()], 16)).collect();
    }
    let segments: Vec<_> = byte_runs(path, |byte| byte != b'/').collect();
    let host = path.split('/').next().unwrap_or(path);
    let key = |(depth, pair): (usize, &[Range<usize>])| {
        // A sentence or a bracket may close after the address.
        let (previous, segment) =
            (&path[pair[0].clone()], path[pair[1].clone()].trim_end_matches(['.', ',', ';', ')', ']']));
        if !is_generated(segment, 20) || segment.starts_with("0x") {
            return None;
        }
        let is_version = previous.strip_prefix('v').is_some_and(|number| number.parse::<f32>().is_ok());
        let is_of_service =
            depth == 0 || depth == 1 && !previous.ends_with('s') && !is_listed(NO_KEY_PARAMETERS, previous);
        let is_node = shape::words(host).chain(shape::words(lead)).any(|word| is_listed(NODE_WORDS, word));
        let is_key = is_version
            || is_listed(KEY_SEGMENTS, previous)
            || is_of_service && (is_node || host.starts_with("api.") && !shape::is_identifier(segment));
        is_key.then_some(pair[1].start..pair[1].start + segment.len())
    };
    segments.windows(2).enumerate().filter_map(key).collect()
}

/// The value of the `name=value` at `start`. `assignments` knows the names that tell by themselves.
fn key_in_query(text: &str, start: usize) -> Option<Range<usize>> {
    let equals = scan::forward(text, start, scan::is_word);
    if equals == start || !text[equals..].starts_with('=') {
        return None;
    }
    let end = scan::forward(text, equals + 1, |byte| scan::is_word(byte) || b"%+/=.".contains(&byte));
    let (name, value) = (&text[start..equals], text[equals + 1..end].trim_end_matches('.'));
    let is_key = if is_listed("appid app_id app-id sid sessionid jsessionid phpsessid", name) {
        is_generated(value, 16)
    } else {
        let plain =
            ["%2B", "%2F", "%3D", "+", "/", "="].iter().fold(value.to_owned(), |value, it| value.replace(it, ""));
        is_generated(&plain, 20)
            && !shape::is_identifier(value)
            && !is_of_asset(text, equals)
            && !shape::is_wordy(&value.replace(['+', '%'], " "))
            && !shape::words(name).any(|word| is_listed(NO_KEY_PARAMETERS, word) || names::is_harmless_qualifier(word))
    };
    is_key.then_some(equals + 1..equals + 1 + value.len())
}

/// Whether the query at `at` is that of a page's image or script, which carries a checksum for its cache.
fn is_of_asset(text: &str, at: usize) -> bool {
    let path = scan::line_before(text, at, LONGEST_URL).rsplit_once('?').map_or("", |(path, _)| path);
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| is_listed("png jpg jpeg gif svg webp avif ico css js woff2", extension))
}

/// Random and all of one piece, as no file's name or title is.
fn is_generated(value: &str, shortest: usize) -> bool {
    value.len() >= shortest
        && value.bytes().all(scan::is_word)
        && !value.bytes().all(|byte| byte.is_ascii_lowercase())
        && (value.split(['-', '_']).any(|part| part.len() >= 12) || shape::mixes_cases_and_digits(value))
        && shape::is_random(value, shortest)
}

/// What precedes the host. People leave `@`, `#` and `/` in passwords unescaped.
fn user_info(url: &str) -> Option<&str> {
    let first = url.find('@')?;
    let head = &url[..first];
    if let Some(path) = head.find(['/', '?', '#']) {
        // In `localhost:3000/@me` the colon leads a port, and the `@` is in the path.
        let (_, after_colon) = head[..path].rsplit_once(':')?;
        if after_colon.bytes().all(|byte| byte.is_ascii_digit()) || head.starts_with('[') {
            return None;
        }
    }
    let host_end = url[first..].find(['/', '?', ',']).map_or(url.len(), |end| first + end);
    let mut end = url[..host_end].rfind('@')?;
    while let Some(more) = rest_of_password(&url[end + 1..]).filter(|_| head.contains(':')) {
        end += 1 + more;
    }
    Some(&url[..end])
}

/// How much of what follows an `@` only looks like a host and a path: `ss/w0rd` in `app:p@ss/w0rd@db`.
fn rest_of_password(rest: &str) -> Option<usize> {
    let has_port = |host: &str| host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let rest = rest.split("://").next().unwrap_or(rest);
    rest.match_indices('@').map(|(at, _)| at).find(|&at| {
        let before = &rest[..at];
        let [near, far] =
            [before, &rest[at + 1..]].map(|text| text.split(['/', '?', '#', ',', '@']).next().unwrap_or(text));
        // A query's value, a scoped package and a version have an `@` of their own.
        let is_its_own = before.contains('?') && before.contains('=') || before.ends_with('/') || near.contains('.');
        !has_port(near) && near != "localhost" && (has_port(far) || !is_its_own)
    })
}

fn is_password(value: &str) -> bool {
    // A manual's `user[:password]@host`.
    let is_pattern = value.ends_with([']', '}']) && shape::is_wordy(value);
    !value.is_empty() && !is_pattern && !shape::is_stand_in(value) && value != "x-oauth-basic"
}
