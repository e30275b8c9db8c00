//! What must hold for every reader that makes steps, whatever has happened to its file.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::agents::testing::{fixture, outline};
use crate::agents::{Located, Scope, named};
use crate::session::Session;
use crate::settings::Environment;

fn env() -> Environment {
    Environment::bare(&fixture("gemini"), &fixture(""))
        .with("COPILOT_HOME", fixture("copilot"))
        .with("PI_CODING_AGENT_DIR", fixture("pi"))
}

fn logs() -> Vec<Located> {
    let find = |name| named(name).unwrap().transcripts.find(&env(), Scope::EVERYWHERE);
    let found = ["copilot", "gemini", "pi"].into_iter().flat_map(find);
    found.filter(|located| located.path.extension().unwrap() == "jsonl").collect()
}

/// Reads `bytes` in the place of the file of `original`, from both ends and whole.
fn read_as(original: &Located, bytes: &[u8]) -> Session {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let located = Located { path: file.path().into(), ..original.clone() };
    located.head().unwrap();
    let session = located.agent.transcripts.read(&env(), &located).unwrap();
    assert_eq!(located.tail().unwrap().context_tokens, session.context_tokens);
    session
}

#[test]
fn windows_line_endings_and_a_byte_order_mark_change_nothing() {
    for log in logs() {
        let text = fs::read_to_string(&log.path).unwrap();
        let saved = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        assert_eq!(outline(&read_as(&log, saved.as_bytes())), outline(&read_as(&log, text.as_bytes())));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_torn_line_costs_that_line_alone(log in select((0..logs().len()).collect::<Vec<_>>()), place: Index) {
        let log = &logs()[log];
        let bytes = fs::read(&log.path).unwrap();
        let mut lines: Vec<_> = bytes.trim_ascii_end().split(|&byte| byte == b'\n').collect();
        let whole = read_as(log, &bytes);
        let line = place.get_mut(&mut lines);
        *line = &line[..line.len() / 2];
        let torn = read_as(log, &lines.join(&b'\n'));
        prop_assert!(torn.skipped_records >= 1);
        prop_assert!(torn.events.len() + 1 >= whole.events.len());
    }

    #[test]
    fn a_log_that_is_cut_anywhere_starts_like_the_whole(log in select((0..logs().len()).collect::<Vec<_>>()), end: Index) {
        let log = &logs()[log];
        let bytes = fs::read(&log.path).unwrap();
        let session = read_as(log, &bytes[..end.index(bytes.len())]);
        let whole = read_as(log, &bytes);
        prop_assert!(session.events.first().is_none_or(|first| first.id == whole.events[0].id));
    }
}
