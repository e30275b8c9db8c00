//! Values that indentation ties to their name: those on the lines below it, and all the data of a Kubernetes Secret.
//!
//! Sessions hold pieces of files, numbered, quoted or in a diff, which no YAML parser would take.

use std::ops::Range;

use super::scan::{self, Value, is_blank};
use super::{Kind, Spans, shape};

/// How far from its name a value is followed.
const REACH: usize = 32 << 10;

pub enum Below {
    /// The text after `|` or `>`, between triple quotes, or in a here-document.
    Block { first_line: Range<usize>, longest_line: Range<usize>, end: usize },
    /// A value alone on the next line, or the items of a list.
    Scalars(Vec<Value>),
}

struct Line {
    column: usize,
    /// Without its margin and its ending.
    content: Range<usize>,
    is_list_item: bool,
}

/// What lies below the name that starts at `name`, if its own line has no value from `start` on.
pub fn value_below(text: &str, name: usize, start: usize) -> Option<Below> {
    if let Some(quotes) = ["\"\"\"", "'''"].into_iter().find(|quotes| text[start..].starts_with(quotes)) {
        let from = scan::forward(text, start + 3, |byte| byte.is_ascii_whitespace() || byte == b'\\');
        let inside = text[from..text.floor_char_boundary(from + REACH)].split_once(quotes)?.0.trim_end();
        return block(text, from..from + inside.lines().next()?.len(), from + inside.len());
    }
    if let Some(mark) = scan::line_after(text, start, 80).strip_prefix("<<") {
        let mark = mark.trim().trim_matches(['-', '~', '\'', '"']);
        let mut lines = lines_after(text, start).map(|line| line.content);
        let first = lines.next().filter(|first| &text[first.clone()] != mark)?;
        let closing = lines.find(|line| &text[line.clone()] == mark)?;
        return block(text, first, text[..text[..closing.start].rfind('\n')?].trim_end().len());
    }
    let rest = scan::line_after(text, after_tags(text, start), 80);
    let rest = rest.split(" #").next().unwrap_or(rest).trim();
    let is_block = is_block_mark(rest);
    if !is_block && !rest.is_empty() {
        return None;
    }
    // The `value:` of a pair of fields stands on another line than the name.
    let own = line_at(text, start - scan::line_before(text, start, 200).len());
    let mut lines = lines_after(text, start).take_while(|line| line.column > own.column).peekable();
    if is_block {
        let first = lines.next()?;
        let end = lines.last().map_or(first.content.end, |last| last.content.end);
        return block(text, first.content, end);
    }
    let count = if lines.peek()?.is_list_item { 64 } else { 1 };
    let alone = |line: Line| {
        let content = &text[line.content.clone()];
        let value = scan::value(text, line.content.end - content.strip_prefix("value: ").unwrap_or(content).len())?;
        text.get(value.range.end..line.content.end)?.bytes().all(|byte| b"\"'\\,;".contains(&byte)).then_some(value)
    };
    // In `if not password:` the colon opens code.
    let is_key = !text.get(own.content.start..name)?.contains(' ') || text[..start].trim_end().ends_with('=');
    is_key.then(|| Below::Scalars(lines.take(count).filter_map(alone).collect()))
}

/// A block that holds a file of its own is left to the rules for what is in it.
fn block(text: &str, first_line: Range<usize>, end: usize) -> Option<Below> {
    let line = &text[first_line.clone()];
    let is_assignment = line.trim_end_matches('=').split_once('=').is_some_and(|(name, _)| shape::is_wordy(name));
    let is_file = line.starts_with(['{', '[']) || line.starts_with("---") || line.contains(": ") || is_assignment;
    let later = lines_after(text, first_line.start).map(|line| line.content).take_while(|line| line.start < end);
    let longest_line =
        later.map(|line| line.start..line.end.min(end)).max_by_key(Range::len).unwrap_or(first_line.clone());
    (!is_file).then_some(Below::Block { first_line, longest_line, end })
}

fn is_block_mark(value: &str) -> bool {
    let options = value.strip_prefix(['|', '>']);
    options.is_some_and(|options| options.len() <= 2 && options.bytes().all(|byte| b"+-123456789".contains(&byte)))
}

/// Where the value after `&anchor` or `!!binary` starts.
pub fn after_tags(text: &str, start: usize) -> usize {
    let name = start + if text[start..].starts_with("!!") { 2 } else { usize::from(text[start..].starts_with('&')) };
    if name == start || !text[..start].ends_with(": ") {
        return start;
    }
    let end = scan::forward(text, name, scan::is_word);
    let value = scan::forward(text, end, is_blank);
    if end < value && (name == start + 2 || shape::is_wordy(&text[name..end])) { value } else { start }
}

pub fn find_kubernetes_secrets(text: &str, spans: &mut Spans) {
    // Any of these shows it, also in a piece of the manifest.
    for (field, value) in [("kind", "Secret"), ("type", "Opaque"), ("", "stringData")] {
        find_manifests(text, field, value, spans);
    }
    for flag in memchr::memmem::find_iter(text.as_bytes(), "--from-literal") {
        let command = &text[text.ceil_char_boundary(flag.saturating_sub(1024))..flag];
        if command.rsplit_once("create ").is_some_and(|(_, rest)| rest.starts_with("secret")) {
            spans.extend(literal(text, flag + "--from-literal".len()).map(|range| (range, Kind::Secret)));
        }
    }
}

fn find_manifests(text: &str, field: &str, value: &str, spans: &mut Spans) {
    let mut done = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), value) {
        let before = scan::line_before(text, at, 16).trim_end_matches(['"', '\'', '\\', ':', ' ']);
        if at < done || !before.ends_with(field) || text[at + value.len()..].starts_with(char::is_alphanumeric) {
            continue;
        }
        let own = line_at(text, at - scan::line_before(text, at, REACH / 2).len());
        let line = &text[own.content.clone()];
        done = own.content.end;
        if is_data(line) {
            find_data(text, &own, spans);
        } else if !field.is_empty() && line.trim_start_matches(['"', '\'', '\\']).starts_with(field) {
            for field in fields_beside(text, &own).into_iter().filter(|field| is_data(&text[field.content.clone()])) {
                find_data(text, &field, spans);
            }
        } else {
            // JSON on one line.
            let keys = ["\"data", "\"stringData"].into_iter().flat_map(|key| line.match_indices(key).take(64));
            for (key, _) in keys.filter(|&(key, _)| is_data(&line[key..])) {
                find_in_braces(text, own.content.start + key, spans);
            }
        }
    }
}

/// The value of `=name=value`, either of which may be quoted.
fn literal(text: &str, at: usize) -> Option<Range<usize>> {
    let name = scan::forward(text, at, |byte| b"= \"'\\".contains(&byte));
    let equals = scan::forward(text, name, |byte| scan::is_word(byte) || byte == b'.');
    let value = text[equals..].starts_with('=').then(|| scan::value(text, equals + 1))??;
    is_data_value(&text[value.range.clone()]).then_some(value.range)
}

fn is_data(field: &str) -> bool {
    let field = field.trim_start_matches(['"', '\\']);
    let rest = field.strip_prefix("data").or_else(|| field.strip_prefix("stringData"));
    rest.is_some_and(|rest| rest.trim_start_matches(['"', '\\']).starts_with(':'))
}

/// The other fields of the mapping that has the field `own`. `kubectl` prints `data` before `kind`.
fn fields_beside(text: &str, own: &Line) -> Vec<Line> {
    let is_inside = |line: &Line| {
        let content = &text[line.content.clone()];
        line.column > own.column
            || line.column == own.column && content != "---" && content != &text[own.content.clone()]
    };
    let opens_mapping = |line: &Line| line.is_list_item && line.column == own.column;
    let after = lines_after(text, own.content.end).take_while(|line| is_inside(line) && !opens_mapping(line));
    let window = text.ceil_char_boundary(own.content.start.saturating_sub(REACH))..own.content.start;
    let starts = memchr::memrchr_iter(b'\n', text[window.clone()].as_bytes()).map(|at| window.start + at + 1);
    let before = starts.chain([window.start]).skip(1).map(|start| line_at(text, start));
    let mut has_opened = opens_mapping(own);
    let before = before
        .filter(|line| !line.content.is_empty())
        .take_while(|line| !std::mem::replace(&mut has_opened, opens_mapping(line)) && is_inside(line));
    before.chain(after).filter(|line| line.column == own.column).collect()
}

fn find_data(text: &str, field: &Line, spans: &mut Spans) {
    if text[field.content.clone()].contains('{') {
        return find_in_braces(text, field.content.start, spans);
    }
    let mut lines = lines_after(text, field.content.end).take_while(|line| line.column > field.column).peekable();
    while let Some(line) = lines.next() {
        let content = &text[line.content.clone()];
        let Some((_, rest)) = content.split_once(':').filter(|_| !content.starts_with(['#', '{'])) else { continue };
        let start = line.content.end - rest.trim_start().len();
        let written = rest.split(" #").next().unwrap_or(rest).trim();
        let mut value = (!written.is_empty() && !is_block_mark(written)).then_some(start..start + written.len());
        while let Some(more) = lines.next_if(|more| more.column > line.column) {
            value = Some(value.map_or(more.content.start, |value| value.start)..more.content.end);
        }
        let unquoted = |range: Range<usize>| match scan::value(text, range.start) {
            Some(value) if value.is_quoted && value.range.end + 2 >= range.end => value.range,
            _ => range,
        };
        let value = value.map(unquoted).filter(|range| is_data_value(&text[range.clone()]));
        spans.extend(value.map(|range| (range, Kind::Secret)));
    }
}

/// The values of the mapping that opens after `from`.
fn find_in_braces(text: &str, from: usize, spans: &mut Spans) {
    let text = &text[..text.floor_char_boundary(from + REACH)];
    let colon = scan::forward(text, from, |byte| byte != b':');
    let mut at = scan::forward(text, colon, |byte| b": \\".contains(&byte));
    if !text[at..].starts_with('{') {
        return;
    }
    loop {
        at = scan::forward(text, at, |byte| byte != b':' && byte != b'}');
        if !text[at..].starts_with(':') {
            return;
        }
        let value = scan::value(text, scan::forward(text, at + 1, is_blank)).map(|value| value.range);
        at = value.as_ref().map_or(at + 1, |value| value.end);
        spans.extend(value.filter(|range| is_data_value(&text[range.clone()])).map(|range| (range, Kind::Secret)));
    }
}

/// An address or a whole file is a secret here too, so only a template or a placeholder stays.
fn is_data_value(value: &str) -> bool {
    value.contains('\n') || value.contains("://") && !value.contains(['$', '{', '<']) || !shape::is_stand_in(value)
}

/// The lines that are not blank, after the one that holds `at`.
fn lines_after(text: &str, at: usize) -> impl Iterator<Item = Line> {
    let window = &text.as_bytes()[at..text.len().min(at + REACH)];
    let lines = memchr::memchr_iter(b'\n', window).map(move |newline| line_at(text, at + newline + 1));
    lines.filter(|line| !line.content.is_empty())
}

/// A listing's line number is no indentation. A diff's or a quote's mark, and a list's dash, count as spaces.
fn line_at(text: &str, start: usize) -> Line {
    let whole = scan::line_after(text, start, REACH);
    let unnumbered = whole.trim_start().trim_start_matches(|digit: char| digit.is_ascii_digit());
    let has_number = unnumbered.len() < whole.trim_start().len();
    let line = unnumbered.strip_prefix(['\t', '→', ':', '|']).filter(|_| has_number).unwrap_or(whole);
    let is_dashed = line.starts_with("- ") && !line.starts_with("-  ");
    let has_mark = line.starts_with(['+', '>', '-']) && !line.starts_with("---");
    let content = line[usize::from(has_mark)..].trim_start();
    let item = content.strip_prefix("- ").map(str::trim_start);
    let content = item.unwrap_or(content);
    let from = start + whole.len() - content.len();
    Line {
        column: line.len() - content.len(),
        content: from..from + content.trim_end().len(),
        is_list_item: is_dashed || item.is_some(),
    }
}
