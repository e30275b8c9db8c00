use super::*;

fn open(content: &[u8]) -> JsonLines {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    JsonLines::open(file.path()).unwrap()
}

/// Each record's `text` and the count of skipped lines, once every way of reading has agreed on them.
fn texts(content: &[u8]) -> (Vec<String>, usize) {
    let lines = open(content);
    let text = |record: Record<'_>| record.text(record.json.get("text")).load().into_owned();
    let mut forward = Vec::new();
    let mut visit = |record: Record<'_>| {
        forward.push(text(record));
        ControlFlow::Continue(())
    };
    let skipped = lines.scan(0..lines.length, &mut vec![0; BLOCK], &mut Tape::default(), &mut visit).unwrap();
    let (parts, skipped_in_parts) = lines.read_parts(|part: &mut Vec<_>, record| part.push(text(record))).unwrap();
    assert!(parts.concat() == forward && skipped_in_parts == skipped);
    if lines.length <= REACH {
        let mut backward = Vec::new();
        let visit = |record: Record<'_>| {
            backward.insert(0, text(record));
            ControlFlow::Continue(())
        };
        lines.read_back(visit).unwrap();
        assert!(backward == forward);
    }
    (forward, skipped)
}

/// A line of exactly `length` bytes with its line end.
fn line(length: usize) -> String {
    format!("{{\"text\":\"{}\"}}\n", "x".repeat(length - 12))
}

#[test]
fn a_bad_line_costs_that_line_alone() {
    let content = "\u{FEFF}{\"text\":\"a\"}\r\n\r\n{\"text\":\"to\n[1]\n{\"text\":\"b\"}\n{\"te";
    assert_eq!(texts(content.as_bytes()), (vec!["a".into(), "b".into()], 3));
}

#[test]
fn every_line_is_read_once_wherever_the_parts_meet() {
    let part = PART as usize;
    for lengths in [[part - 1, 20, 30], [part, 20, 30], [part + 1, 20, 30], [20, 2 * part + 7, BLOCK]] {
        let (texts, skipped) = texts(lengths.map(line).concat().trim_end().as_bytes());
        assert_eq!((texts.iter().map(|text| text.len() + 12).collect::<Vec<_>>(), skipped), (lengths.into(), 0));
    }
}

#[test]
fn a_line_over_the_limit_is_skipped() {
    let content = [line(13), line(MAX_LINE + 2 * BLOCK), line(14)].concat();
    assert_eq!(texts(content.as_bytes()), (vec!["x".into(), "xx".into()], 1));
}

#[test]
fn zstd_and_utf16_read_like_plain_text() {
    let plain = "{\"text\":\"é\"}\r\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [zstd::encode_all(plain.as_bytes(), 1).unwrap(), utf16] {
        assert_eq!(texts(&content), (vec!["é".into()], 0));
    }
}
