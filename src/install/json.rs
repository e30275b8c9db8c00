//! Edits JSON with comments by splicing its text, in the style that it already has.
//!
//! [`remove`] takes out exactly what [`insert`] put in. Reprinting a syntax tree would not: it
//! spreads a one-line object over several, and cannot put it back.

use std::collections::BTreeMap;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy};
use serde::Serialize;
use serde_json::Value;

use crate::agents::setup::Syntax;
use crate::files::text_file::newline_of;

/// The white space inside each object or list that was empty before we added to it, by its path.
pub type Hollows = BTreeMap<String, String>;

/// One step of a path into the settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Key(&'static str),
    Index(usize),
}

/// An object or a list, as places in the text.
struct Container {
    /// Between its brackets.
    inside: std::ops::Range<usize>,
    members: Vec<Member>,
}

struct Member {
    key: Option<String>,
    whole: Range,
    value: Range,
    comma: Option<usize>,
}

/// `text` with `value` last in the container at `path`: under `key` in an object, or else in a list.
pub fn insert(text: &str, path: &[Step], key: Option<&str>, value: &Value, hollows: &mut Hollows) -> Option<String> {
    let Container { inside, members } = container(text, path)?;
    let newline = newline_of(text);
    let step = indent_step(text);
    let outer = indent_at(text, inside.start - 1);
    let own_line = |member: &&Member| text[..member.whole.start].trim_end_matches([' ', '\t']).ends_with('\n');
    let indent = match members.iter().rev().find(own_line) {
        Some(member) => indent_at(text, member.whole.start).to_owned(),
        None => format!("{outer}{step}"),
    };
    let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
    let spread = format!("\n{label}{}", pretty(value, step)?).replace('\n', &format!("{newline}{indent}"));
    let inline = format!("{}{value}", label.trim_end());

    let mut edited = text.to_owned();
    let content_end = inside.start + text[inside.clone()].trim_end().len();
    if content_end == inside.start {
        hollows.insert(name(path), text[inside.clone()].into());
        let one_line_file = !path.is_empty() && !text.trim().contains('\n');
        edited.replace_range(inside, &if one_line_file { inline } else { format!("{spread}{newline}{outer}") });
        return Some(edited);
    }
    let mut added = if text[content_end..inside.end].contains('\n') { spread } else { format!(" {inline}") };
    let last = members.last();
    if last.is_some_and(|last| last.comma.is_some()) {
        added.push(',');
    }
    edited.insert_str(content_end, &added);
    if let Some(last) = last.filter(|last| last.comma.is_none()) {
        edited.insert(last.whole.end, ',');
    }
    Some(edited)
}

/// `text` without the member at `path`, nor the containers that only it needed.
pub fn remove(text: &str, path: &[Step], hollows: &Hollows) -> Option<String> {
    let (&last, parent) = path.split_last()?;
    let Container { inside, members } = container(text, parent)?;
    let index = position(&members, last)?;
    let member = &members[index];

    let mut edited = text.to_owned();
    let end = member.comma.map_or(member.whole.end, |comma| comma + 1);
    let space = text[..member.whole.start].trim_end().len()..member.whole.start;
    let ends_line = text[end..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
    if let Some(comma) = member.comma {
        edited.remove(comma);
    }
    // A line break may close a comment, so it goes only if another follows.
    let start = if ends_line || !text[space.clone()].contains('\n') { space.start } else { space.end };
    edited.replace_range(start..member.whole.end, "");
    if let (None, Some(comma)) = (member.comma, members[..index].last().and_then(|previous| previous.comma)) {
        edited.remove(comma);
    }

    let left = inside.start..inside.end - (text.len() - edited.len());
    if edited[left.clone()].trim().is_empty() {
        match hollows.get(&name(parent)) {
            None if !parent.is_empty() => return remove(&edited, parent, hollows),
            hollow => edited.replace_range(left, hollow.map_or("", String::as_str)),
        }
    }
    Some(edited)
}

/// `text` with the string `value` in place of the value at `path`.
pub fn replace(text: &str, path: &[Step], value: &str) -> Option<String> {
    let (&last, parent) = path.split_last()?;
    let members = container(text, parent)?.members;
    let old = members[position(&members, last)?].value;
    Some(format!("{}{}{}", &text[..old.start], Value::from(value), &text[old.end..]))
}

fn container(text: &str, path: &[Step]) -> Option<Container> {
    let collect = CollectOptions { comments: CommentCollectionStrategy::Off, tokens: true };
    let parsed = jsonc_parser::parse_to_ast(text, &collect, &Syntax::JSON_OPTIONS).ok()?;
    let tokens = parsed.tokens?;
    let mut node = parsed.value.as_ref()?;
    for step in path {
        node = match (node, step) {
            (Node::Object(object), Step::Key(key)) => {
                &object.properties.iter().rfind(|property| property.name.as_str() == *key)?.value
            }
            (Node::Array(list), Step::Index(index)) => list.elements.get(*index)?,
            _ => return None,
        };
    }
    let member = |key: Option<&str>, whole: Range, value| {
        let next = tokens.get(tokens.partition_point(|token| token.range.start < whole.end));
        let comma = next.filter(|next| next.token == Token::Comma).map(|next| next.range.start);
        Member { key: key.map(str::to_owned), whole, value, comma }
    };
    let members = match node {
        Node::Object(object) => object
            .properties
            .iter()
            .map(|each| member(Some(each.name.as_str()), each.range, each.value.range()))
            .collect(),
        Node::Array(list) => list.elements.iter().map(|each| member(None, each.range(), each.range())).collect(),
        _ => return None,
    };
    Some(Container { inside: node.start() + 1..node.end() - 1, members })
}

/// Of two members with one key, clients read the last.
fn position(members: &[Member], step: Step) -> Option<usize> {
    match step {
        Step::Key(key) => members.iter().rposition(|member| member.key.as_deref() == Some(key)),
        Step::Index(index) => (index < members.len()).then_some(index),
    }
}

/// `path` as a JSON pointer.
pub fn name(path: &[Step]) -> String {
    let step = |step: &Step| match step {
        Step::Key(key) => format!("/{key}"),
        Step::Index(index) => format!("/{index}"),
    };
    path.iter().map(step).collect()
}

fn indent_at(text: &str, offset: usize) -> &str {
    leading_space(&text[text[..offset].rfind('\n').map_or(0, |newline| newline + 1)..])
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn indent_step(text: &str) -> &str {
    let mut indents = text.lines().filter(|line| line.trim_start().starts_with('"')).map(leading_space);
    indents.find(|indent| !indent.is_empty()).unwrap_or("  ")
}

fn pretty(value: &Value, step: &str) -> Option<String> {
    let formatter = serde_json::ser::PrettyFormatter::with_indent(step.as_bytes());
    let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
    value.serialize(&mut serializer).ok()?;
    String::from_utf8(serializer.into_inner()).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::Step::{Index, Key};
    use super::*;

    fn add(text: &str, hollows: &mut Hollows) -> String {
        insert(text, &[], Some("ours"), &json!({ "list": [1] }), hollows).unwrap()
    }

    #[test]
    fn an_insertion_follows_the_files_style() {
        let add = |text| add(text, &mut Hollows::new());
        assert_eq!(add(r#"{"a":1}"#), r#"{"a":1, "ours":{"list":[1]}}"#);
        assert_eq!(
            add("{\r\n\t\"a\": 1 // why\r\n}"),
            "{\r\n\t\"a\": 1, // why\r\n\t\"ours\": {\r\n\t\t\"list\": [\r\n\t\t\t1\r\n\t\t]\r\n\t}\r\n}"
        );
        assert!(add("{\n    \"a\": 1,\n}").ends_with("\n    },\n}"));
    }

    #[test]
    fn a_removal_keeps_what_was_added_around_it() {
        let remove = |text| remove(text, &[Key("ours"), Index(0)], &Hollows::new()).unwrap();
        assert_eq!(remove("{\n  \"ours\": [1],\n  \"later\": 2\n}"), "{\n  \"later\": 2\n}");
        assert_eq!(remove("{\"ours\": [\n  1,\n  2\n]}"), "{\"ours\": [\n  2\n]}");
        assert_eq!(remove("{\"a\": 1, // why\n \"ours\": [1] }"), "{\"a\": 1 // why\n  }");
        assert_eq!(remove("{\"ours\": [1 /* mine */]}"), "{\"ours\": [ /* mine */]}");
    }

    /// An object with any white space and comments between its tokens.
    fn document() -> impl Strategy<Value = String> {
        let gap = || {
            let pieces = vec![" ", "\t", "\n", "\r\n", "/* a, } */", "// é, }\n", "// b \r\n"];
            prop::collection::vec(prop::sample::select(pieces), 0..3).prop_map(|pieces| pieces.concat())
        };
        let member = (gap(), prop::sample::select(vec!["1", "{}", "[\n]", r#""},""#]), gap());
        (gap(), prop::collection::vec(member, 0..3), any::<bool>(), gap()).prop_map(|(lead, members, comma, tail)| {
            let member = |(n, (before, value, after))| format!("{before}\"k{n}\":{value}{after}");
            let members: Vec<_> = members.into_iter().enumerate().map(member).collect();
            let comma = if comma && !members.is_empty() { "," } else { "" };
            format!("{lead}{{{}{comma}{tail}}}{lead}", members.join(","))
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn removing_undoes_inserting_byte_for_byte(text in document()) {
            let mut hollows = Hollows::new();
            let added = add(&text, &mut hollows);
            let mut expected = Syntax::Json.parse(&text).unwrap();
            expected["ours"] = json!({ "list": [1] });
            prop_assert_eq!(Syntax::Json.parse(&added), Ok(expected));
            prop_assert_eq!(remove(&added, &[Key("ours"), Key("list"), Index(0)], &hollows), Some(text));
        }
    }
}
