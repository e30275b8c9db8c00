//! Feeds arbitrary bytes to the parser that `PARSER` names. README.md says how to run it.

#![no_main]

mod parsers;

#[path = "../../src/agents/mod.rs"]
mod agents;
#[path = "../../src/document/mod.rs"]
mod document;
#[path = "../../src/draft/mod.rs"]
mod draft;
#[path = "../../src/error.rs"]
mod error;
#[path = "../../src/evidence/mod.rs"]
mod evidence;
#[path = "../../src/failpoint.rs"]
mod failpoint;
#[path = "../../src/files.rs"]
mod files;
#[path = "../../src/git/mod.rs"]
mod git;
#[path = "../../src/markdown/mod.rs"]
mod markdown;
#[path = "../../src/markdown_file.rs"]
mod markdown_file;
#[path = "../../src/paths.rs"]
mod paths;
#[path = "../../src/platform/mod.rs"]
mod platform;
#[path = "../../src/prose.rs"]
mod prose;
#[path = "../../src/redact/mod.rs"]
mod redact;
#[path = "../../src/search/mod.rs"]
mod search;
#[path = "../../src/session/mod.rs"]
mod session;
#[path = "../../src/settings/mod.rs"]
mod settings;
#[path = "../../src/store/mod.rs"]
mod store;
#[path = "../../src/text_file.rs"]
mod text_file;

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
