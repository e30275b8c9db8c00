//! The XML-like elements in which clients wrap their own text inside a message.

use std::borrow::Cow;

/// The name of the element that `text` opens with.
pub fn opening_name(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('<')?;
    let (name, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')?);
    (!name.is_empty() && after.starts_with(['>', ' ', '\n'])).then_some(name)
}

/// The trimmed content of the first element called `name`.
pub fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0.trim())
}

/// The name and the trimmed content of the element that all of `text` consists of.
pub fn sole_element(text: &str) -> Option<(&str, &str)> {
    let name = opening_name(text)?;
    let (_, content) = text.strip_suffix('>')?.strip_suffix(name)?.strip_suffix("</")?.split_once('>')?;
    Some((name, content.trim()))
}

/// `text`, trimmed, without the elements whose name is `injected`.
///
/// Only a closed element at the start of a line counts, so a person can still write about one.
pub fn without_elements(text: &str, injected: impl Fn(&str) -> bool) -> Cow<'_, str> {
    let mut kept = String::new();
    let mut unclosed = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        if let Some(name) = opening_name(rest).filter(|name| injected(name) && !unclosed.contains(name)) {
            match rest.split_once(&format!("</{name}>")) {
                Some((_, after)) => {
                    rest = after.trim_start();
                    continue;
                }
                None => unclosed.push(name),
            }
        }
        let line_end = memchr::memchr_iter(b'<', rest.as_bytes()).find(|&at| rest[..at].ends_with('\n'));
        let line_end = match line_end {
            None if kept.is_empty() => return rest.into(),
            line_end => line_end.unwrap_or(rest.len()),
        };
        kept.push_str(&rest[..line_end]);
        rest = &rest[line_end..];
    }
    kept.truncate(kept.trim_end().len());
    kept.into()
}

/// The whole number that follows the first `label` in `text`.
pub fn number_after(text: &str, label: &str) -> Option<i32> {
    let (_, rest) = text.split_once(label)?;
    rest.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_closed_elements_at_a_line_start_are_removed() {
        let strip = |text| without_elements(text, |name| name == "note");
        assert_eq!(strip("<note a=\"1\">x\ny</note><note>z</note>\nFix it.\n<note>w</note>"), "Fix it.");
        for typed in ["Why is <note>x</note> shown?", "<note> is never closed", "<notes>mine</notes>"] {
            assert_eq!(strip(typed), typed);
        }
    }
}
