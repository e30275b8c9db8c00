//! The evidence that a fact cites, as in ``Totals round down (passed: `cargo test`) (file: `src/pay.rs:42`)``.

use crate::text::code_spans;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Citation {
    Passed(String),
    Failed(String),
    File(Place),
    Commit(String),
    Said(String),
}

/// A file or a folder, or a part of a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub path: String,
    pub part: Option<Part>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    /// The highest line of `:42`, `:40-62` or `#L42`.
    Line(usize),
    /// `#next-steps`
    Anchor(String),
    /// `:total` or `::test_total`
    Name(String),
}

/// The forms, for a message that has to teach them.
pub const FORMS: &str =
    "(passed: `COMMAND`), (failed: `COMMAND`), (file: `PATH:LINE`), (commit: HASH) or (said: \"THE PERSON'S WORDS\")";

type Form = fn(String) -> Citation;

const QUOTES: [(char, char); 8] =
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('„', '”'), ('„', '“'), ('«', '»'), ('「', '」')];

/// No citation is longer. It keeps the search for a closing bracket from reading the whole text each time.
const LONGEST: usize = 2_000;
/// After this many brackets that open like a citation and never close, the text is no fact.
const MOST_UNCLOSED: usize = 50;

impl Citation {
    /// In order. Within a sentence, only a quoted value makes a citation: "(failed: twice) but…" is prose.
    pub fn all_in(fact: &str) -> Vec<Self> {
        let mut found = Vec::new();
        let (mut rest, mut unclosed) = (fact, 0);
        while let Some(start) = rest.find(['(', '（', '`']).filter(|_| unclosed < MOST_UNCLOSED) {
            rest = &rest[start..];
            let near = &rest[..rest.floor_char_boundary(LONGEST)];
            let parsed = bracket(near);
            unclosed += usize::from(parsed.is_none() && near.strip_prefix(['(', '（']).and_then(label).is_some());
            let unread = match (code_spans::leading(near), parsed) {
                (Some((_, after)), _) => after,
                (_, Some((citations, is_quoted, after))) if is_quoted || ends_line(after) => {
                    found.extend(citations);
                    after
                }
                _ => near.strip_prefix(['(', '（']).unwrap_or_else(|| near.trim_start_matches('`')),
            };
            rest = &rest[near.len() - unread.len()..];
        }
        found
    }
}

impl Place {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let at = |path: &str, part| Self { path: path.into(), part };
        // A mark before the last slash is part of a folder's name, or follows a drive letter.
        let name_start = text.rfind(['/', '\\']).unwrap_or(0);
        let is_mark = |&(index, mark): &(usize, char)| index >= name_start && matches!(mark, '#' | ':');
        let Some((index, mark)) = text.char_indices().find(is_mark) else { return at(text, None) };
        let (path, part) = (&text[..index], text[index + 1..].trim_start_matches(':').trim());
        // What follows a second colon is a column.
        let numbers = part.split(':').next().unwrap_or(part).split(['-', '–', ',']);
        let lines: Option<Vec<usize>> = numbers.map(|line| line.trim().trim_start_matches('L').parse().ok()).collect();
        match lines.and_then(|lines| lines.into_iter().max()) {
            _ if part.is_empty() => at(path, None),
            Some(line) if mark == ':' || part.starts_with('L') => at(path, Some(Part::Line(line))),
            _ if mark == '#' => at(path, Some(Part::Anchor(part.into()))),
            _ => at(path, Some(Part::Name(part.into()))),
        }
    }
}

/// One bracket, which may hold several citations: them, whether the first is quoted, and what follows it.
fn bracket(text: &str) -> Option<(Vec<Citation>, bool, &str)> {
    let (mut form, mut rest) = label(text.strip_prefix(['(', '（'])?)?;
    let is_quoted = quoted(rest).is_some();
    let mut citations = Vec::new();
    loop {
        let (value, after) = quoted(rest).or_else(|| bare(rest))?;
        let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
        citations.extend((!value.is_empty()).then(|| form(value)));
        let next = separated(after);
        match label(next) {
            Some(labelled) => (form, rest) = labelled,
            None if quoted(next).is_some() => rest = next,
            // A remark may follow the value, as in (passed: `make test`, 42 tests).
            None => match bare(after)? {
                (_, end) if label(separated(end)).is_some() => (form, rest) = label(separated(end))?,
                (_, end) => return Some((citations, is_quoted, end.strip_prefix([')', '）'])?)),
            },
        }
    }
}

fn label(text: &str) -> Option<(Form, &str)> {
    let text = text.trim_start();
    let (word, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let form: Form = match word.to_ascii_lowercase().as_str() {
        "passed" => Citation::Passed,
        "failed" => Citation::Failed,
        "file" | "files" => |place| Citation::File(Place::parse(&place)),
        "commit" => |hash| Citation::Commit(hash.split([' ', ',']).next().unwrap_or_default().into()),
        "said" => Citation::Said,
        _ => return None,
    };
    Some((form, rest.trim_start().strip_prefix([':', '：'])?.trim_start()))
}

fn separated(text: &str) -> &str {
    let text = text.trim_start_matches(|mark: char| mark.is_whitespace() || matches!(mark, ',' | ';'));
    text.strip_prefix("and ").unwrap_or(text)
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let in_quotes = |&(opening, closing): &(char, char)| {
        let inner = text.strip_prefix(opening)?;
        // A quotation may hold its own marks: the one that closes it is followed by the bracket or another value.
        let closes = |(_, after): &(&str, &str)| {
            let next = separated(after.trim_start_matches('.'));
            next.starts_with([')', '）', '[']) || label(next).is_some() || next.starts_with(opening) && next != *after
        };
        inner.match_indices(closing).map(|(end, mark)| (&inner[..end], &inner[end + mark.len()..])).find(closes)
    };
    code_spans::leading(text).or_else(|| QUOTES.iter().find_map(in_quotes))
}

/// Up to the bracket that closes the citation, or to the next label.
fn bare(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    for (index, mark) in text.char_indices() {
        match mark {
            '(' | '（' => depth += 1,
            ')' | '）' if depth > 0 => depth -= 1,
            ')' | '）' => return Some(text.split_at(index)),
            ',' | ';' if label(&text[index + 1..]).is_some() => return Some(text.split_at(index)),
            _ => {}
        }
    }
    None
}

/// Whether only punctuation, further brackets or a pointer are left on the line.
fn ends_line(after: &str) -> bool {
    let rest = after.trim_start_matches([' ', '\t', '.', ',', ';', '。', '*', '_']);
    rest.is_empty() || rest.starts_with(['\n', '\r', '(', '（', '['])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Citation::*;
    use super::*;

    fn file(path: &str, part: Option<Part>) -> Citation {
        File(Place { path: path.into(), part })
    }

    #[test]
    fn the_five_forms() {
        let fact = "X (passed: `cargo test`) (failed: `make lint`), (file: `src/pay.rs:42`) (commit: 4f2a9c1) (said: \"keep integers\").";
        let expected = [
            Passed("cargo test".into()),
            Failed("make lint".into()),
            file("src/pay.rs", Some(Part::Line(42))),
            Commit("4f2a9c1".into()),
            Said("keep integers".into()),
        ];
        assert_eq!(Citation::all_in(fact), expected);
    }

    #[test]
    fn quotes_spaces_and_remarks_are_forgiven() {
        for fact in [
            "X ( Passed : cargo  test ).",
            "X (passed:\"cargo test\")",
            "X (passed: 'cargo test') [e8]",
            "X （passed：`cargo test`）。",
            "X (passed: `cargo test`, 42 tests (all))",
            "X (passed: `cargo\n  test`), and more",
            "X ((passed: ``cargo test``))",
        ] {
            assert_eq!(Citation::all_in(fact), [Passed("cargo test".into())], "{fact}");
        }
    }

    #[test]
    fn values_may_hold_brackets_and_quotes() {
        assert_eq!(
            Citation::all_in("X (said: \"keep \"total()\", it's used\")"),
            [Said("keep \"total()\", it's used".into())]
        );
        assert_eq!(Citation::all_in("X (said: „nie ruszaj”)"), [Said("nie ruszaj".into())]);
        assert_eq!(Citation::all_in("X (passed: `pytest -k 'a (b)'`)"), [Passed("pytest -k 'a (b)'".into())]);
    }

    #[test]
    fn one_bracket_may_hold_several() {
        let fact = "X (file: `a.rs`, `b.rs`; passed: `make`, 3 tests, commit: 4f2a9c1 Fix it)";
        let expected = [file("a.rs", None), file("b.rs", None), Passed("make".into()), Commit("4f2a9c1".into())];
        assert_eq!(Citation::all_in(fact), expected);
    }

    #[test]
    fn prose_and_code_are_no_citations() {
        for fact in
            ["It ran (failed: twice) before", "Write `(passed: make)`", "X (passed: )", "X (passed: `a`", "f(x)"]
        {
            assert_eq!(Citation::all_in(fact), [], "{fact}");
        }
    }

    #[test]
    fn places() {
        for (text, part) in [
            ("a.rs:40-62", Part::Line(62)),
            ("a.rs:42:7", Part::Line(42)),
            ("a.rs#L4-L9", Part::Line(9)),
            ("a.rs#2", Part::Anchor("2".into())),
            ("a.rs::test_total", Part::Name("test_total".into())),
        ] {
            assert_eq!(Place::parse(text), Place { path: "a.rs".into(), part: Some(part) });
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_text_before_it_hides_a_citation(text in r#"(\(|（|\)|said:|file:|"|„|, | |é|\n){0,20}"#) {
            let _ = Citation::all_in(&format!("{text}`{text}"));
            let fact = format!("{} (passed: `make`)", text.replace(':', ""));
            prop_assert_eq!(Citation::all_in(&fact), [Passed("make".into())]);
        }
    }
}
