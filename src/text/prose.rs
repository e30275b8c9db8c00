//! Small pieces of the sentences that we write: counts, ages, shortened text, code spans and shell words.

use jiff::Timestamp;

/// "1 file", "1,200 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number as u64), if number == 1 { "" } else { "s" })
}

/// "120,000".
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A hash as it is shown: "4f2a9c".
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// "just now", "2 hours ago".
pub fn age(then: Timestamp, now: Timestamp) -> String {
    let minutes = usize::try_from(now.duration_since(then).as_mins()).unwrap_or(0);
    match minutes {
        0 => "just now".into(),
        1..60 => format!("{} ago", count(minutes, "minute")),
        60..2880 => format!("{} ago", count(minutes / 60, "hour")),
        _ => format!("{} ago", count(minutes / 1440, "day")),
    }
}

/// `text` with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    let is_odd = |pair: &[u8]| (pair[0] < b' ') | (pair[0] > 0x7F) | (pair[0] == b' ') & (pair[1] == b' ');
    let text = text.trim();
    // Most text is such already, which this loop tells many bytes at a time.
    if !text.as_bytes().windows(2).fold(false, |found, pair| found | is_odd(pair)) {
        return text.to_owned();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `characters` of `text`, with `…` at a cut. Redact first: half a secret matches no rule.
pub fn shorten(text: &str, characters: usize) -> String {
    let Some((cut, _)) = (text.len() > characters).then(|| text.char_indices().nth(characters)).flatten() else {
        return text.to_owned();
    };
    let kept = &text[..cut];
    let word_end = kept.rfind(char::is_whitespace).filter(|&space| cut - space < 16 && space > cut / 2);
    format!("{}…", kept[..word_end.unwrap_or(cut)].trim_end())
}

/// `text` on one line in a Markdown code span that it cannot close.
pub fn code(text: &str) -> String {
    let text = text.replace(['\n', '\r'], " ");
    let ticks = "`".repeat(longest_backtick_run(&text) + 1);
    let padding = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// The first `most` of `items`, and how many more there are.
pub fn first_few(items: &[String], most: usize) -> String {
    some_among(&items[..items.len().min(most)], items.len())
}

/// Those that are `shown`, and how many more make the `total`.
pub fn some_among(shown: &[String], total: usize) -> String {
    match total - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), grouped(more as u64)),
    }
}

/// "`a`, `b` and 12 more": as many whole names as fit in a few lines.
pub fn some_of(names: &[String]) -> String {
    const MOST_BYTES: usize = 700;
    let mut bytes = 0;
    let spans = names.iter().map(|name| code(&one_line(name)));
    let shown: Vec<_> = spans
        .take_while(|name| {
            bytes += name.len() + 2;
            bytes <= MOST_BYTES
        })
        .collect();
    if shown.is_empty() && !names.is_empty() {
        return "their names are too long to show".into();
    }
    some_among(&shown, names.len())
}

/// `text` in a Markdown fence that it cannot close.
pub fn fenced(language: &str, text: &str) -> String {
    let ticks = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{ticks}{language}\n{}\n{ticks}", text.trim_end_matches('\n'))
}

/// `text` with `> ` before each line, so that it stays text.
pub fn quoted(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(|line| format!("> {line}").trim_end().to_owned()).collect();
    lines.join("\n")
}

/// `word` as it must be typed in a shell.
pub fn shell_word(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "#-_./:+@".contains(character);
    if word.chars().all(is_plain) && !word.is_empty() && !word.starts_with('#') {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// A clause of ours with a capital and a full stop.
pub fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_and_plural() {
        assert_eq!([count(1, "file"), count(1_002_030, "file")], ["1 file", "1,002,030 files"]);
    }

    #[test]
    fn shortening_prefers_a_word_end_and_counts_characters() {
        assert_eq!(shorten("rename the quokka module", 19), "rename the quokka…");
        assert_eq!(shorten("割引のテストが失敗", 3), "割引の…");
        assert_eq!(shorten("short", 5), "short");
    }

    #[test]
    fn a_shell_reads_a_word_back_as_it_was() {
        assert_eq!(shell_word("docs/żółw.md#2.1"), "docs/żółw.md#2.1");
        for word in ["", "#next", "my notes.md", "it's $HOME", "~/*.md", "a\nb"] {
            assert_ne!(shell_word(word), word);
            assert_eq!(shlex::split(&shell_word(word)).unwrap(), [word]);
        }
    }

    #[test]
    fn text_cannot_close_its_span_or_fence() {
        assert_eq!(code("echo `date`\n# x"), "``echo `date` # x``");
        assert_eq!(fenced("sh", "a\n```\nb"), "````sh\na\n```\nb\n````");
    }
}
