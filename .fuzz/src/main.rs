//! Feeds arbitrary bytes to the parser that `PARSER` names. README.md says how to run it.

#![no_main]

mod parsers;

use std::sync::LazyLock;

static PARSER: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("transcript") => parsers::transcript,
    Ok("stored") => parsers::stored,
    Ok("foreign") => parsers::foreign,
    Ok("notes") => parsers::notes,
    Ok("outcome") => parsers::outcome,
    Ok("redaction") => parsers::redaction,
    _ => panic!("set PARSER to transcript, stored, foreign, notes, outcome or redaction"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(bytes));
