//! Credentials inside addresses: before the `@`, or as the end of a webhook's path.

use super::{Kind, Spans, scan, shape};

const LONGEST_URL: usize = 512;

/// Whoever knows one of these addresses can post to it.
const WEBHOOKS: [&str; 10] = [
    "hooks.slack.com/",
    "/api/webhooks/",
    ".webhook.office.com/",
    "hooks.zapier.com/",
    "/bot/v2/hook/",
    "maker.ifttt.com/",
    "api.netlify.com/build_hooks/",
    "api.vercel.com/v1/integrations/deploy/",
    "hc-ping.com/",
    "/hooks/",
];

pub fn find(text: &str, spans: &mut Spans) {
    for separator in memchr::memmem::find_iter(text.as_bytes(), "://") {
        let start = separator + 3;
        let url = scan::line_after(text, start, LONGEST_URL);
        let url = &url[..url
            .find(|character: char| character.is_whitespace() || "\"'`<>\\".contains(character))
            .unwrap_or(url.len())];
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
        let path = url.split(['?', '#']).next().unwrap_or(url);
        if WEBHOOKS.iter().any(|webhook| path.contains(webhook)) {
            let parts = scan::runs(path, scan::is_word).filter(|part| shape::is_random(&path[part.clone()], 16));
            spans.extend(parts.map(|part| (start + part.start..start + part.end, Kind::Token)));
        }
    }
    // Go's MySQL driver has no scheme: `user:password@tcp(host)/database`.
    for at in memchr::memmem::find_iter(text.as_bytes(), "@tcp(") {
        let word = scan::line_before(text, at, 128).rsplit([' ', '"', '\'', '`']).next().unwrap_or("");
        if let Some((_, password)) = word.rsplit_once(':').filter(|(_, password)| is_password(password)) {
            spans.push((at - password.len()..at, Kind::Password));
        }
    }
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
    !value.is_empty() && !shape::is_stand_in(value) && value != "x-oauth-basic"
}
