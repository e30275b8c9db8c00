//! Tokens that their own prefix or structure gives away, wherever they stand.

use std::ops::Range;
use std::sync::LazyLock;

use super::scan::{self, is_listed};
use super::{Kind, Spans, library, shape};
use crate::text::byte_runs;

/// No token has a shorter stretch without punctuation other than `_`, `-`, `.` and `~`.
const SHORTEST: usize = 19;
const JUDGED: usize = 128;

/// What follows a prefix.
#[derive(Clone, Copy)]
enum Body {
    /// At least this many letters, digits, `_` and `-`.
    Url(usize),
    /// The same, and the rest of base64's characters and dots too.
    Long(usize),
    /// Exactly this many letters and digits.
    Plain(usize),
    /// Exactly this many hexadecimal digits.
    Hex(usize),
}

const PREFIXES: &[(&str, Body)] = &[
    // Model providers
    ("sk- gsk_ xai- pplx- hf_ r8_ nvapi- lsv2_ tvly- csk- fw_ pcsk_ jina_ tgp_v1_ esecret_", Body::Url(20)),
    // Forges, registries and CI
    ("ghp_ gho_ ghs_ ghu_ ghr_ github_pat_ npm_ pypi- rubygems_ dckr_pat_ dckr_oat_ CCIPAT_ bkua_ sgp_", Body::Url(20)),
    (
        "glpat- glrt- gldt- glptt- glcbt- glsoat- gloas- glagent- glft- glimt- GR1348941 ATATT ATCTT ATBB",
        Body::Long(20),
    ),
    ("cio", Body::Plain(32)),
    ("oy2", Body::Plain(43)),
    ("AKCp cmVmdGtu", Body::Url(48)),
    // Clouds and hosting
    ("AKIA ASIA ABIA ACCA", Body::Plain(16)),
    (
        "AIza GOCSPX- dop_v1_ doo_v1_ dor_v1_ HRKU- fo1_ nfp_ rnd_ vcp_ sbp_ sb_secret_ pscale_ pul- tskey- AVNS_",
        Body::Url(16),
    ),
    ("LTAI AKID", Body::Url(16)),
    ("ya29. 1//0 AQ.Ab fm2_ fm1r_ IQoJb3Jp FwoGZXIv", Body::Long(30)),
    ("dapi SK key- md5", Body::Hex(32)),
    // Secret managers and keys
    (
        "hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. ops_eyJ AGE-SECRET-KEY-1 LS0tLS1CRUdJTiBSU0EgUFJJ LS0tLS1CRUdJTiBQUklW",
        Body::Long(24),
    ),
    // Payments, messaging and other services
    (
        "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp- xkeysib- xsmtpsib-",
        Body::Url(16),
    ),
    (
        "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxd- xoxe- xapp- lin_api_ ntn_ figd_ PMAK- glsa_ sntryu_ NRAK- phx_",
        Body::Url(20),
    ),
    ("pat-na1- pat-eu1- CFPAT- duffel_live_ shippo_live_ EZAK rdme_ waka_", Body::Url(30)),
    ("SG. sntrys_ glc_ xoxe. sl.u. sl.B dt0c01. sk.eyJ", Body::Long(40)),
    ("secret_", Body::Plain(43)),
    ("EAA", Body::Url(60)),
];

/// Words by which vendors that are not listed mark their prefixes, as in `acme_sk_…`.
const MARKERS: &str = "sk pat api key apikey token tok secret live prod ak";

pub fn find(text: &str, spans: &mut Spans) {
    let mut unknown = Vec::new();
    let mut done = 0;
    for run in byte_runs(text, |byte| scan::is_word(byte) || byte == b'.' || byte == b'~') {
        // A slash may come early in a token that is base64.
        if run.start < done || (run.len() < SHORTEST && !text[run.end..].starts_with(['/', '+'])) {
            continue;
        }
        let word = text[run.clone()].trim_end_matches('.');
        let mut starts =
            byte_runs(word, |byte| byte.is_ascii_alphanumeric()).take(6).map(|part| run.start + part.start);
        let by_prefix = starts.find_map(|start| prefixed(text, start, start == run.start));
        if let Some(range) = by_prefix.or_else(|| structured(text, run.start..run.start + word.len())) {
            done = range.end;
            spans.push((range, Kind::Token));
        } else if word.len() >= SHORTEST && !shape::is_wordy(word) && !shape::is_identifier(word) {
            unknown.push(run);
        }
    }
    library::find_around(text, &unknown, spans);
}

/// The token that starts at `start`. Inside a word, chance matches are likelier, so it needs a longer prefix.
fn prefixed(text: &str, start: usize, starts_word: bool) -> Option<Range<usize>> {
    let rest = &text[start..];
    let (prefix, body) = prefixes(rest.as_bytes()[0]).iter().find(|(prefix, _)| rest.starts_with(prefix))?;
    let inside_blob = start > 0
        && b"+/".contains(&text.as_bytes()[start - 1])
        && prefix.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if (!starts_word || inside_blob) && prefix.len() < 4 {
        return None;
    }
    let from = start + prefix.len();
    let belongs = |byte: u8| match body {
        Body::Url(_) => scan::is_word(byte),
        Body::Long(_) => scan::is_word(byte) || b"+/=.".contains(&byte),
        Body::Plain(_) | Body::Hex(_) => byte.is_ascii_alphanumeric(),
    };
    // Judged by its start alone, or a long line of prefixes would take quadratic time.
    let head = &text[..text.floor_char_boundary(from + JUDGED)];
    let content = text[from..scan::forward(head, from, belongs)].trim_end_matches('.');
    let is_token = match *body {
        Body::Url(shortest) | Body::Long(shortest) => {
            // Names that start like a token, such as `hf_hub_download`, keep to one case.
            let mixes_cases = content.contains(char::is_uppercase) && content.contains(char::is_lowercase);
            let is_long_part = |part: &str| part.len() >= 12 && (mixes_cases || !shape::is_wordy(part));
            let has_long_part = content.split(['_', '-', '.', '/']).any(is_long_part);
            content.len() >= shortest
                && (has_long_part
                    || shape::mixes_cases_and_digits(content)
                    || (mixes_cases && !shape::is_wordy(content)))
        }
        Body::Plain(length) => content.len() == length,
        Body::Hex(length) => content.len() == length && shape::is_hex(content) && starts_word,
    };
    let whole = || start..start + text[start..scan::forward(text, from, belongs)].trim_end_matches('.').len();
    (is_token && !shape::is_placeholder(content)).then(whole)
}

fn prefixes(first: u8) -> &'static [(&'static str, Body)] {
    static BY_FIRST_BYTE: LazyLock<[Vec<(&str, Body)>; 128]> = LazyLock::new(|| {
        let mut table = [const { Vec::new() }; 128];
        for &(list, body) in PREFIXES {
            list.split(' ').for_each(|prefix| table[usize::from(prefix.as_bytes()[0])].push((prefix, body)));
        }
        table
    });
    &BY_FIRST_BYTE[usize::from(first)]
}

/// A token that has no fixed prefix but an unmistakable build.
fn structured(text: &str, mut range: Range<usize>) -> Option<Range<usize>> {
    let word = &text[range.clone()];
    if word.len() < SHORTEST {
        return None;
    }
    let dotted: Vec<_> = word.splitn(4, '.').collect();
    let is_token = match dotted[..] {
        // A JSON Web Token, even without its signature.
        [header, claims, ..] if header.starts_with("eyJ") => claims.len() >= 10,
        [_, "atlasv1", secret] => secret.len() >= 40,
        // Discord
        [id, time, secret] if (23..=28).contains(&id.len()) && time.len() == 6 && secret.len() >= 27 => {
            id.starts_with(['M', 'N', 'O']) && !shape::is_wordy(word)
        }
        // Airtable
        [id, secret] if id.len() == 17 && id.starts_with("pat") => secret.len() == 64 && shape::is_hex(secret),
        // Microsoft Entra
        _ if word.get(4..6) == Some("Q~") => word.len() >= 37,
        // Telegram, whose first part is the bot's number.
        [secret]
            if secret.starts_with("AA") && text[..range.start].ends_with(':') && (34..=36).contains(&secret.len()) =>
        {
            let colon = range.start - 1;
            range.start = scan::backward(text, colon, |byte| byte.is_ascii_digit());
            colon - range.start >= 6
        }
        // Mailchimp
        [key] if key.get(32..35) == Some("-us") => shape::is_hex(&key[..32]),
        [token] => is_marked(token),
        _ => false,
    };
    (is_token && !shape::is_placeholder(word)).then_some(range)
}

fn is_marked(token: &str) -> bool {
    let Some((prefix, secret)) = token.rsplit_once(['_', '-']) else { return false };
    let has = |markers| prefix.split(['_', '-']).any(|part| is_listed(markers, part));
    prefix.len() <= 20
        && secret.len() >= 24
        // Publishable keys are meant to be seen.
        && !has("pk pub public cache")
        // Hashes in the names of builds and caches are hexadecimal too.
        && if shape::is_hex(secret) { has("sk pat") } else { has(MARKERS) && shape::mixes_cases_and_digits(secret) }
        && !shape::is_wordy(secret)
}
