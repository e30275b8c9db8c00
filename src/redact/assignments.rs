//! Values that their name gives away: in variables, settings, JSON, YAML, XML, code, headers, flags,
//! query strings and connection strings.

use std::ops::Range;

use super::keywords::Keyword;
use super::names::{self, Promise};
use super::scan::{self, Value, is_blank, is_listed};
use super::{Kind, Spans, shape, yaml};

const LONGEST_NAME: usize = 80;
const SCHEMES: &str = "bearer basic token bot apikey api-key key negotiate ntlm ssws oauth";
/// Words that stand next to a flag in a sentence, but not in a command.
const AROUND_FLAGS: &str = "the a an use using pass passing with without via and or of flag option argument parameter \
    switch instead when will must should does takes needs requires";

/// How a name is joined to its value, which tells whether a bare word is a literal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `NAME=value`
    Variable,
    /// `?name=value&`, `;Name=value;`
    Parameter,
    /// `--name=value`, `<name>value<`
    Literal,
    /// `name: value` alone on its line.
    Setting,
    /// Code or prose, where a bare word is probably a name.
    Loose,
}

pub fn keywords() -> Vec<(&'static str, usize)> {
    names::KEYWORDS.into_iter().zip(0..).collect()
}

pub fn find(text: &str, keywords: Vec<Keyword>, spans: &mut Spans) {
    let mut done = 0;
    for Keyword { range: keyword, .. } in keywords {
        if keyword.start < done {
            continue;
        }
        let name = scan::backward(text, keyword.start, scan::is_word)..scan::forward(text, keyword.end, scan::is_word);
        done = name.end;
        if name.len() > LONGEST_NAME {
            continue;
        }
        let Some((start, form)) = value_start(text, &name) else { continue };
        let Some(promise) = names::promise(&text[name.clone()]) else { continue };
        if promise == Promise::Cookies {
            done = find_cookies(text, start, spans);
            continue;
        }
        if let Some(below) = yaml::value_below(text, name.start, start) {
            find_below(&text[name], promise, text, below, spans);
            continue;
        }
        let Some((value, has_scheme)) = read_value(text, yaml::after_tags(text, start), form) else { continue };
        let content = &text[value.range.clone()];
        let kind = match has_scheme {
            true => is_credential(content).then_some(Kind::Token),
            false => kind_of(&text[name], promise, text, &value, form),
        };
        if let Some(kind) = kind {
            done = value.range.end;
            spans.push((value.range, kind));
        } else if content.len() > 256 {
            // Looking again at every name inside a long value would take quadratic time.
            done = done.max(value.range.end - 256);
        }
    }
}

fn kind_of(name: &str, promise: Promise, text: &str, value: &Value, form: Form) -> Option<Kind> {
    match promise {
        Promise::Password => is_password(name, text, value, form).then_some(Kind::Password),
        _ => is_secret(name, promise, text, value, form).then_some(Kind::Secret),
    }
}

fn find_below(name: &str, promise: Promise, text: &str, below: yaml::Below, spans: &mut Spans) {
    match below {
        yaml::Below::Scalars(values) => {
            let found =
                |value: Value| Some((value.range.clone(), kind_of(name, promise, text, &value, Form::Setting)?));
            spans.extend(values.into_iter().filter_map(found));
        }
        // A block is text by its very form, so its first line and its longest are judged as if they were quoted.
        yaml::Below::Block { first_line, longest_line, end } => {
            let (start, value) = (first_line.start, Value { range: first_line, is_quoted: true });
            let is_phrase = promise == Promise::Secret && is_password(name, text, &value, Form::Literal);
            let kind = kind_of(name, promise, text, &value, Form::Variable).or(is_phrase.then_some(Kind::Secret));
            let longest = Value { range: longest_line, is_quoted: true };
            let kind = kind.or_else(|| kind_of(name, promise, text, &longest, Form::Variable));
            spans.extend(kind.map(|kind| (start..end, kind)));
        }
    }
}

fn value_start(text: &str, name: &Range<usize>) -> Option<(usize, Form)> {
    let before = scan::line_before(text, name.start, 40);
    let is_upper = !text[name.clone()].bytes().any(|byte| byte.is_ascii_lowercase());
    let is_flag = text[name.clone()].starts_with('-');
    let closed = scan::forward(text, name.end, |byte| b"\"'`\\]*".contains(&byte));
    let at = scan::forward(text, closed, is_blank);
    let rest = &text[at..];
    let after = |length: usize| scan::forward(text, at + length, is_blank);
    let opens_quote = |at: usize| text[at..].starts_with(['"', '\'']) || text[at..].starts_with("\\\"");

    if at == name.end && rest.starts_with('=') && !rest.starts_with("==") && !rest.starts_with("=>") {
        let form = match before.chars().last() {
            Some('?' | '&' | ';') => Form::Parameter,
            _ if is_upper => Form::Variable,
            Some('.') if !before.ends_with("self.") && !before.ends_with("this.") => Form::Literal,
            _ if is_flag => Form::Literal,
            _ => setting_or_loose(before, text, at + 1),
        };
        return Some((at + 1, form));
    }
    if let Some(operator) = ["===", "==", ":=", "=>", "?=", "="].iter().find(|operator| rest.starts_with(*operator)) {
        return Some((after(operator.len()), setting_or_loose(before, text, after(operator.len()))));
    }
    if rest.starts_with(':') && !rest.starts_with("::") {
        // `${DB_PASSWORD:-fallback}`
        if before.ends_with("${") {
            return rest.starts_with(":-").then_some((at + 2, Form::Loose));
        }
        let start = scan::forward(text, at + 1, |byte| is_blank(byte) || (byte == b'*' && before.ends_with("**")));
        // `password: str = "…"`
        let typed = scan::forward(text, start, |byte| byte.is_ascii_alphabetic() || b"&' ".contains(&byte));
        if text[typed..].starts_with("= ") && opens_quote(typed + 2) {
            return Some((typed + 2, Form::Loose));
        }
        return Some((start, setting_or_loose(before, text, start)));
    }
    if rest.starts_with('>') && before.ends_with('<') && scan::line_after(text, at, 512).contains("</") {
        return Some((at + 1, Form::Literal));
    }
    // `define('DB_PASSWORD', '…')`, `setPassword("…")`
    let is_argument = closed > name.end && before.trim_end_matches(['"', '\'', '\\']).ends_with('(');
    let is_setter = ["set", "with"].iter().any(|verb| text[name.clone()].starts_with(verb));
    if ((rest.starts_with(',') && is_argument) || (rest.starts_with('(') && is_setter)) && opens_quote(after(1)) {
        // `select("password", "name", "roles")` lists names.
        let end = scan::forward(text, scan::value(text, after(1))?.range.end, |byte| b"\"'\\".contains(&byte));
        return (is_upper || !text[end..].starts_with(',')).then(|| (after(1), Form::Loose));
    }
    // A name and a value as two fields: Kubernetes' `env`, .NET's `appSettings`.
    let label = before.trim_end_matches(['"', '\'', '\\', ':', '=', ' ']);
    if label.ends_with("name") || label.ends_with("key") {
        let field = scan::forward(text, at, |byte| b" \t\r\n,\"\\".contains(&byte));
        if text[field..].starts_with("value") {
            let operator = scan::forward(text, field + 5, |byte| b"\"\\".contains(&byte));
            let start = || scan::forward(text, operator + 1, is_blank);
            return text[operator..].starts_with([':', '=']).then(|| (start(), Form::Literal));
        }
    }
    // `--password …`, `ENV DB_PASSWORD …`, `aws configure set aws_secret_access_key …`
    let is_set = ["ENV ", "set ", "setx ", "setenv ", "set -x "].iter().any(|verb| before.ends_with(verb));
    let is_directive = is_listed("requirepass masterauth _authToken", &text[name.clone()]);
    if closed > name.end || at == closed || !(is_flag || is_set || is_directive) || rest.starts_with('-') {
        return None;
    }
    // Help texts and manuals write `--password PASSWORD` and "the --password flag".
    let next = &text[at..scan::forward(text, at, scan::is_word)];
    let is_prose = is_listed(AROUND_FLAGS, before.split_whitespace().next_back().unwrap_or("the"))
        || is_listed(AROUND_FLAGS, next)
        || next.contains(char::is_uppercase);
    Some((at, if is_flag && !is_prose { Form::Literal } else { Form::Loose }))
}

fn setting_or_loose(before: &str, text: &str, start: usize) -> Form {
    // Diffs, lists and numbered listings put these before a line.
    let starts_line = before.chars().all(|character| character.is_ascii_digit() || " \t+->→".contains(character));
    let word_end = || scan::forward(text, start, |byte| byte.is_ascii_alphanumeric());
    let ends_line = || text[word_end()..].bytes().find(|byte| !b" \r".contains(byte)).is_none_or(|byte| byte == b'\n');
    if starts_line && ends_line() { Form::Setting } else { Form::Loose }
}

/// The value, and whether a user's name or an authentication scheme such as `Bearer` led it.
fn read_value(text: &str, start: usize, form: Form) -> Option<(Value, bool)> {
    let opened = scan::forward(text, start, |byte| b"\"'\\".contains(&byte));
    let scheme_end = scan::forward(text, opened, scan::is_word);
    let has_scheme = text[scheme_end..].starts_with(' ') && is_listed(SCHEMES, &text[opened..scheme_end]);
    // Python's and Rust's `b"…"` and `r"…"`, and SQL's `N'…'`.
    let prefix = usize::from(matches!(text.as_bytes()[start..], [b'b' | b'r' | b'N', b'"' | b'\'', ..]));
    let mut value = match user_and_password(text, start) {
        Some(password) => return Some((password, true)),
        None => scan::value(text, if has_scheme { scheme_end + 1 } else { start + prefix })?,
    };
    if !value.is_quoted {
        let content = &text[value.range.clone()];
        let next_field = content.match_indices(['&', ';', ',']).map(|(at, _)| at).find(|&at| {
            let name_end = scan::forward(content, at + 1, scan::is_word);
            form == Form::Parameter && !content[at..].starts_with(',')
                || (name_end > at + 1 && content[name_end..].starts_with('='))
        });
        let end = [next_field, content.find("</")].into_iter().flatten().min();
        value.range.end = end.map_or(value.range.end, |end| value.range.start + end);
    }
    Some((value, has_scheme))
}

/// The second of `("admin", "…")`.
fn user_and_password(text: &str, start: usize) -> Option<Value> {
    let user = text[start..].starts_with('(').then(|| scan::value(text, start + 1))?.filter(|user| user.is_quoted)?;
    let comma = scan::forward(text, user.range.end, |byte| b"\"'\\".contains(&byte));
    text[comma..].starts_with(',').then(|| scan::value(text, scan::forward(text, comma + 1, is_blank)))?
}

fn is_credential(value: &str) -> bool {
    shape::is_random(value, 8) || (value.len() >= 8 && shape::is_password_like(value))
}

fn is_password(name: &str, text: &str, value: &Value, form: Form) -> bool {
    let content = &text[value.range.clone()];
    let is_number = content.bytes().all(|byte| byte.is_ascii_digit());
    if content.len() < 4
        || content.starts_with([')', '|'])
        || shape::is_stand_in(content)
        || (!value.is_quoted && shape::is_code(content))
    {
        return false;
    }
    // A label, a message or a field's name: `"Enter your password"`, `new_password`.
    let is_plain = content.chars().all(|character| character.is_alphabetic() || "_- .,:".contains(character));
    if is_plain && shape::words(content).any(|word| is_listed("password passwords passwd passphrase pass pw pwd", word))
    {
        return false;
    }
    match form {
        _ if content.contains(' ') => {
            let is_sentence = content.starts_with(char::is_uppercase) || !content.is_ascii();
            form == Form::Variable || name.to_ascii_lowercase().contains("phrase") || (is_plain && !is_sentence)
        }
        Form::Variable | Form::Parameter | Form::Literal => true,
        // A translation of the label is a capitalised word, or not ASCII.
        _ if value.is_quoted => {
            !is_plain || (content.is_ascii() && (content.starts_with(char::is_lowercase) || !shape::is_wordy(content)))
        }
        Form::Setting if is_number || content.bytes().all(|byte| byte.is_ascii_lowercase()) => {
            content.len() >= 5 && !shape::is_term(content) || is_number
        }
        Form::Setting | Form::Loose => shape::is_password_like(content) || shape::is_random(content, 12),
    }
}

fn is_secret(name: &str, promise: Promise, text: &str, value: &Value, form: Form) -> bool {
    let content = &text[value.range.clone()];
    let is_literal = value.is_quoted || matches!(form, Form::Variable | Form::Parameter | Form::Literal);
    // `privateKey: aliceKey2,`
    let is_operand = || {
        text[value.range.end..].starts_with([',', ';', ')'])
            && shape::is_wordy(content)
            && shape::words(content).count() > 1
    };
    if !value.is_quoted && shape::is_code(content) || !is_literal && is_operand() {
        return false;
    }
    // `cl100k_base` and `my-app-v2` are names. `hunter22` and `S3cr3t_k3y!` are not.
    let is_chosen = || {
        let is_name = content.contains(['_', '-', '.', ':', '/'])
            && shape::is_wordy(content)
            && !content.contains(['!', '@', '#']);
        content.len() >= 8 && shape::is_password_like(content) && !is_name && !content.contains(' ')
    };
    match promise {
        Promise::Hint => {
            let is_marked =
                shape::mixes_cases_and_digits(content) && name.len() > 3 && name.to_ascii_lowercase().ends_with("key");
            (matches!(form, Form::Variable | Form::Parameter) || is_marked)
                && shape::is_random(content, 20)
                && (form == Form::Parameter || !shape::is_identifier(content))
        }
        // `auth: 4f2a9c1…` in a changelog.
        Promise::Token if name.eq_ignore_ascii_case("auth") && shape::is_hex(content) && !is_literal => false,
        Promise::Token => {
            shape::is_random(content, 12)
                || (is_chosen() && (form == Form::Variable || shape::mixes_cases_and_digits(content)))
        }
        _ if form == Form::Variable && name.contains("SECRET") => {
            content.len() >= 6 && is_password(name, text, value, form)
        }
        _ => shape::is_random(content, 10) || is_chosen(),
    }
}

/// Hides the random values of a `Cookie` header, and returns where it ends.
fn find_cookies(text: &str, start: usize, spans: &mut Spans) -> usize {
    let header = scan::line_after(text, start, 8192);
    for (at, _) in header
        .match_indices('=')
        .filter(|&(at, _)| header[..at].ends_with(|last: char| last.is_ascii_alphanumeric()))
        .take(64)
    {
        let end = scan::forward(header, at + 1, |byte| byte.is_ascii_graphic() && !b";\"'`\\,".contains(&byte));
        if shape::is_random(&header[at + 1..end], 16) {
            spans.push((start + at + 1..start + end, Kind::Token));
        }
    }
    start + header.len()
}
