//! Passwords that only one program's way of taking them gives away, such as `mysql -pPASSWORD`.

use std::ops::Range;

use super::keywords::{self, Keyword};
use super::{Kind, Spans, scan, shape};
use crate::text::byte_runs;

const LONGEST_COMMAND: usize = 1024;

#[derive(Clone, Copy)]
enum Takes {
    /// Straight after this flag: the next word would be something else.
    Attached(&'static str),
    /// After one of these flags, with or without a space.
    After(&'static str),
    /// After one of these flags, a user's name and this separator.
    WithUser(&'static str, char),
    /// As the first argument that is no flag.
    First,
    /// As the last argument, if this flag is given.
    Last(&'static str),
    /// From an `echo` before the pipe.
    Piped,
}

const PROGRAMS: &[(&str, Takes)] = &[
    ("mysql|mysqldump|mysqladmin|mysqlimport|mariadb|mariadb-dump|7z|7za", Takes::Attached("-p")),
    ("sshpass|beeline|mongo|mongosh|mongodump|mongorestore|unlock-keychain", Takes::After("-p")),
    ("docker login|podman login|registry login|az login|oc login|cf login|oras login|skopeo login", Takes::After("-p")),
    ("ConvertTo-SecureString", Takes::First),
    ("redis-cli|valkey-cli", Takes::After("-a --pass AUTH auth")),
    ("db2", Takes::After("using USING")),
    ("sqlcmd|bcp|zip|unzip|mosquitto_pub|mosquitto_sub|ipmitool", Takes::After("-P")),
    ("ldapsearch|ldapadd|ldapmodify|ldapwhoami|add-generic-password", Takes::After("-w")),
    ("ssh-keygen", Takes::After("-N -P")),
    ("secret set", Takes::After("-b --body")),
    ("curl", Takes::WithUser("-u -su -U --user --proxy-user", ':')),
    ("http|https|xh", Takes::WithUser("-a --auth", ':')),
    ("openssl", Takes::WithUser("-pass -passin -passout -password", ':')),
    ("smbclient|rpcclient", Takes::WithUser("-U", '%')),
    ("lftp", Takes::WithUser("-u", ',')),
    ("htpasswd", Takes::Last("b")),
    ("sudo -S|chpasswd|--password-stdin|--with-token|passwd --stdin", Takes::Piped),
];

pub fn keywords() -> Vec<(&'static str, usize)> {
    keywords::of_table(PROGRAMS, '|')
}

pub fn find(text: &str, programs: Vec<Keyword>, spans: &mut Spans) {
    for Keyword { range: name, entry } in programs {
        let continues_word = name.start > 0 && scan::is_word(text.as_bytes()[name.start - 1]);
        let password = match PROGRAMS[entry].1 {
            _ if continues_word => None,
            Takes::Piped => piped(text, name.start),
            takes if text[name.end..].starts_with(' ') => argument(text, name.end, takes),
            _ => None,
        };
        let is_secret = |range: &Range<usize>| range.len() >= 3 && !shape::is_stand_in(&text[range.clone()]);
        spans.extend(password.filter(is_secret).map(|range| (range, Kind::Password)));
    }
}

fn argument(text: &str, from: usize, takes: Takes) -> Option<Range<usize>> {
    let text = &text[..text.floor_char_boundary(from + LONGEST_COMMAND)];
    let value = |at| scan::value(text, at).map(|value| value.range);
    let next_word = |at| scan::forward(text, at, scan::is_blank);
    let words = words(text, from);
    if let Takes::Last(letter) = takes {
        let is_given =
            words.iter().any(|word| text[word.clone()].strip_prefix('-').is_some_and(|flags| flags.contains(letter)));
        return value(words.last().filter(|_| is_given)?.start);
    }
    words
        .into_iter()
        .find_map(|range| {
            let word = &text[range.clone()];
            let flag_end = |flags: &str| {
                let flag =
                    flags.split(' ').find(|&flag| word == flag || (flag.len() == 2 && word.starts_with(flag)))?;
                Some(next_word(range.start + flag.len()))
            };
            match takes {
                Takes::Attached(flag) if word.starts_with(flag) => value(range.start + flag.len()),
                Takes::After(flags) => value(flag_end(flags)?),
                Takes::First if !word.starts_with('-') => value(range.start),
                Takes::WithUser(_, _) if word == "-b" => cookie(text, value(next_word(range.end))?),
                Takes::WithUser(flags, separator) => without_user(text, value(flag_end(flags)?)?, separator),
                _ => None,
            }
        })
        // `docker run mongo -p 27017:27017`, or the next flag.
        .filter(|range| !text[range.clone()].starts_with('-') && !is_port(&text[range.clone()]))
}

fn without_user(text: &str, both: Range<usize>, separator: char) -> Option<Range<usize>> {
    match text[both.clone()].rsplit_once('}').map_or(&text[both.clone()], |(_, rest)| rest).split_once(separator) {
        // Some services take a key as the user's name, and no password.
        None | Some((_, "")) => shape::is_random(&text[both.clone()], 20).then_some(both),
        // OpenSSL's `env:NAME` and `file:path` say where the password is.
        Some(("env" | "file" | "fd", _)) => None,
        Some((_, password)) => Some(both.end - password.len()..both.end),
    }
}

/// The value of curl's `-b name=value`.
fn cookie(text: &str, pair: Range<usize>) -> Option<Range<usize>> {
    let (_, value) = text[pair.clone()].split_once('=')?;
    (value.len() >= 16 && !shape::is_wordy(value)).then_some(pair.end - value.len()..pair.end)
}

fn is_port(value: &str) -> bool {
    value.split([':', '.']).all(|part| part.parse::<u16>().is_ok())
}

/// The words up to the end of the command, which may go on after a backslash.
fn words(text: &str, from: usize) -> Vec<Range<usize>> {
    let mut words = Vec::new();
    let mut end = from;
    for word in byte_runs(&text[from..], |byte| !byte.is_ascii_whitespace()).take(40) {
        let word = from + word.start..from + word.end;
        let is_next_line = text[end..word.start].contains('\n') && !text[..end].ends_with('\\');
        if is_next_line
            || text[word.clone()].starts_with(['|', '&', ';', '>', '#'])
            || text[..end].ends_with([';', '`'])
        {
            break;
        }
        end = word.end;
        words.push(word);
    }
    words
}

fn piped(text: &str, reader: usize) -> Option<Range<usize>> {
    // `sudo -s` opens a shell and reads nothing.
    if text[reader..].starts_with("sudo -s") {
        return None;
    }
    let line = scan::line_before(text, reader, 256);
    let writer = &line[..line.rfind('|')?];
    let after_echo = writer.rfind("echo ").map(|at| at + 5).or_else(|| writer.rfind("printf ").map(|at| at + 7))?;
    let skipped = ["-n ", "-e ", "'%s' ", "\"%s\" "].iter().find(|option| writer[after_echo..].starts_with(*option));
    let mut range = scan::value(writer, after_echo + skipped.map_or(0, |option| option.len()))?.range;
    if writer[range.end..].contains(['|', '&', ';']) {
        return None;
    }
    if text[reader..].starts_with("chpasswd") {
        range.start += writer[range.clone()].find(':')? + 1;
    }
    let offset = reader - line.len();
    Some(offset + range.start..offset + range.end)
}
