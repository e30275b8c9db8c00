//! Adds and removes one table of a TOML file by splicing its text, which keeps its line endings.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, Item};

use super::json::Step;
use crate::files::text_file::newline_of;
use crate::sorting;

/// `text` with a table of `fields` at its end.
pub fn append(text: &str, keys: &[&str], fields: &Value) -> Option<String> {
    let table = format!("[{}]\n{}", keys.join("."), ::toml::to_string(fields).ok()?);
    if text.is_empty() {
        return Some(table);
    }
    let newline = newline_of(text);
    let (front, ending) = text.strip_suffix(newline).map_or((text, ""), |front| (front, newline));
    Some(format!("{front}{}{ending}", format!("\n\n{}", table.trim_end()).replace('\n', newline)))
}

/// `text` without the table at `path` and the tables inside it.
pub fn remove(text: &str, path: &[Step]) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let mut spans = Vec::new();
    collect_spans(find(&document, path)?, &mut spans)?;
    sorting::by_key(&mut spans, |span| span.start);
    let mut edited = text.to_owned();
    for span in spans.into_iter().rev() {
        let (mut front, mut back) = (&edited[..span.start], &edited[span.end..]);
        if front.is_empty() {
            back = back.trim_start_matches(['\r', '\n']);
        }
        for _ in 0..2 {
            front = front.strip_suffix("\r\n").or(front.strip_suffix('\n')).unwrap_or(front);
        }
        edited = format!("{front}{back}");
    }
    Some(edited)
}

/// `text` with the string `value` in place of the value at `path`.
pub fn replace(text: &str, path: &[Step], value: &str) -> Option<String> {
    let old = find(&Document::parse(text).ok()?, path)?.span()?;
    Some(format!("{}{}{}", &text[..old.start], toml_edit::Value::from(value), &text[old.end..]))
}

fn find<'a>(document: &'a Document<&str>, path: &[Step]) -> Option<&'a Item> {
    path.iter().try_fold(document.as_item(), |item, step| match *step {
        Step::Key(key) => item.get(key),
        Step::Index(index) => item.get(index),
    })
}

/// From each header to the end of its last value. `None` if `item` is not written under a header.
fn collect_spans(item: &Item, spans: &mut Vec<Range<usize>>) -> Option<()> {
    let table = item.as_table().filter(|table| !table.is_dotted())?;
    if !table.is_implicit() {
        let header = table.span()?;
        let values = table.get_values();
        let end = values.iter().filter_map(|(_, value)| value.span()).map(|span| span.end).max();
        spans.push(header.start..end.unwrap_or(header.end));
    }
    let mut inner = table.iter().map(|(_, item)| item).filter(|item| item.as_table().is_some_and(|t| !t.is_dotted()));
    inner.try_for_each(|item| collect_spans(item, spans))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::setup::Syntax;

    const PATH: [Step; 2] = [Step::Key("servers"), Step::Key("ours")];

    #[test]
    fn removing_undoes_appending_byte_for_byte() {
        for text in ["", "\n", "a = 1", "a = 1 # why\n\n\n", "# only\r\n", "[servers.mine]\r\nb = [\r\n  1,\r\n]\r\n"] {
            let added =
                append(text, &["servers", "ours"], &serde_json::json!({ "args": ["x"], "command": "y" })).unwrap();
            assert_eq!(Syntax::Toml.parse(&added).unwrap()["servers"]["ours"]["command"], "y");
            assert_eq!(remove(&added, &PATH).unwrap(), text);
        }
    }

    #[test]
    fn inner_tables_go_too_and_others_stay() {
        let text =
            "a = 1\n\n[servers.ours]\nb = 2\nenv.c = 3\n\n# Mine.\n[mine]\nd = 4\n\n[servers.ours.tools.x]\ne = 5\n";
        assert_eq!(remove(text, &PATH).unwrap(), "a = 1\n\n# Mine.\n[mine]\nd = 4\n");
    }
}
