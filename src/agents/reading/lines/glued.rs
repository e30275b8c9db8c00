//! A client that is killed in mid-line, and then resumed, writes its next record on that same line.

use std::ops::Range;

use crate::agents::reading::json::Tape;

/// The places of the whole records with which a broken `line` ends, in order.
pub fn records(mut line: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut tape) = (Vec::new(), Tape::default());
    while let Some(start) = last_object(line)
        // A line can also tear right after an inner object, which has no time of its own.
        && tape.parse(&line[start..]).is_some_and(|json| json.get("timestamp").exists())
    {
        found.push(start..line.len());
        line = &line[..start];
    }
    found.reverse();
    found
}

/// Where the object starts that `line` ends with. Only its end is known to lie outside a string.
fn last_object(line: &[u8]) -> Option<usize> {
    let line = Some(line.trim_ascii_end()).filter(|line| line.ends_with(b"}"))?;
    let (mut depth, mut in_string) = (0_usize, false);
    (0..line.len()).rfind(|&at| {
        let is_escaped = || line[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
        match line[at] {
            b'"' if !is_escaped() => in_string = !in_string,
            b'}' if !in_string => depth += 1,
            b'{' if !in_string => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_records_are_found_wherever_the_one_before_them_tore() {
        let record = r#"{"timestamp":1,"data":{"text":"a } \" { \\"},"list":[{}]}"#;
        for cut in 1..record.len() {
            let line = format!("{}{record}{record}\r", &record[..cut]);
            let found: Vec<_> = records(line.as_bytes()).into_iter().map(|place| line[place].trim_end()).collect();
            assert_eq!(found, [record; 2], "{cut}");
            assert!(records(&record.as_bytes()[..cut]).is_empty(), "{cut}");
        }
    }
}
