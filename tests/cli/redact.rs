//! `handoff redact` as a filter.

use std::fs::File;

use crate::sealed::Sealed;

fn assignment() -> String {
    format!("DB_PASSWORD={}", ["walrus", "42"].concat())
}

#[test]
fn it_hides_secrets_and_counts_only_the_new_ones() {
    let done = Sealed::new().run_with_input(&["redact"], format!("[REDACTED:token]\n{}\n", assignment()));
    assert_eq!(done.stderr, "Hid 1 value.\n");
    assert_eq!(done.ok(), "[REDACTED:token]\nDB_PASSWORD=[REDACTED:password]\n");
}

#[test]
fn every_other_byte_is_copied() {
    let sealed = Sealed::new();
    let around = |middle: &str| [b"\xEF\xBB\xBF\x1b[1mcaf\xE9\x1b[0m\r\n", middle.as_bytes(), b"\r\n\0end"].concat();
    let input = File::open(sealed.write("input", around(&assignment()))).unwrap();
    let output = sealed.command(&["redact"]).stdin(input).output().unwrap();
    assert_eq!(output.stdout, around("DB_PASSWORD=[REDACTED:password]"));
}

#[test]
fn utf_16_hides_no_secret_from_it() {
    let input: Vec<u8> = format!("\u{feff}{}", assignment()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Sealed::new().run_with_input(&["redact"], input).ok(), "DB_PASSWORD=[REDACTED:password]");
}

#[test]
fn settings_add_patterns_and_a_bad_one_is_named() {
    let sealed = Sealed::new();
    sealed.write(".handoff.toml", "[redact]\npatterns = ['ACME-\\d{4}']");
    assert_eq!(sealed.run_with_input(&["redact"], "see ACME-1234").ok(), "see [REDACTED:custom]");

    sealed.write(".handoff.toml", "[redact]\npatterns = ['ACME-(']");
    let refusal = sealed.run_with_input(&["redact"], "").refusal();
    assert!(refusal.contains("`ACME-(` in `redact.patterns`") && refusal.contains("unclosed group"), "{refusal}");
}
