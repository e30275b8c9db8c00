use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::*;

fn to_value(json: Json<'_>) -> Value {
    if json.is_object() {
        json.fields().map(|(key, value)| (key.text(), to_value(value))).collect()
    } else if json.is_array() {
        json.items().map(to_value).collect()
    } else {
        json.str().map_or_else(|| serde_json::from_slice(json.raw()).unwrap(), Value::from)
    }
}

fn any_value() -> impl Strategy<Value = Value> {
    let text = "(\\\\|\"|\n|\t|\u{1}|[a-c{}\\[\\]:, ]|é|😀){0,40}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-8..8).prop_map(|number| Value::from(f64::from(number) / 4.0)),
        text.prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text, inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn it_reads_what_serde_json_wrote(value in any_value()) {
        let ascii = |unit: u16| if unit < 0x80 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
        for text in [value.to_string(), format!("{value:#}"), value.to_string().encode_utf16().map(ascii).collect()] {
            prop_assert_eq!(Tape::default().parse(text.as_bytes()).map(to_value), Some(value.clone()));
        }
    }

    #[test]
    fn no_part_of_an_object_is_a_document(value in any_value()) {
        let text = serde_json::json!({"key": value}).to_string();
        for end in 0..text.len() {
            prop_assert!(Tape::default().parse(&text.as_bytes()[..end]).is_none());
        }
    }

    #[test]
    fn it_agrees_with_serde_json_on_damaged_structure(text in r#"([\[\]{}:, ]|"a"|"\\""|"\\\\"|true){0,9}"#) {
        let expected = serde_json::from_str::<Value>(&text).ok();
        prop_assert_eq!(Tape::default().parse(text.as_bytes()).map(to_value), expected);
    }
}

#[test]
fn a_lone_surrogate_or_a_broken_byte_costs_one_character() {
    assert_eq!(decode_text(b"\"a\\ud83d\\u0041 \\ude00 \xFF \\ud83d\\ude00\""), "a\u{FFFD}A \u{FFFD} \u{FFFD} 😀");
}

#[test]
fn a_missing_or_misshapen_value_reads_as_null() {
    let mut tape = Tape::default();
    let json = tape.parse(br#"{"a": ["b", 1], "c": {"b": 7}}"#).unwrap();
    assert!(!json.get("a").get("b").exists() && !json.get("b").get("b").exists());
    assert_eq!(json.get("c").get("b").number(), Some(7));
    assert_eq!(json.get_each(["c", "b", "a"]).map(Json::raw), ["c", "b", "a"].map(|key| json.get(key).raw()));
    assert!(!json.get("a").get_each(["b"])[0].exists());
    assert_eq!(json.get("c").items().count(), 0);
}

#[test]
fn endless_nesting_is_refused() {
    assert!(Tape::default().parse("[".repeat(1_000_000).as_bytes()).is_none());
}

#[test]
fn the_tape_grows_for_values_that_have_no_quotes() {
    let mut tape = Tape::default();
    for length in (0..40).chain([5_000]) {
        let value = serde_json::json!({"numbers": vec![[7]; length], "last": "word"});
        assert_eq!(Tape::default().parse(value.to_string().as_bytes()).map(to_value).as_ref(), Some(&value));
        assert_eq!(tape.parse(value.to_string().as_bytes()).map(to_value), Some(value));
    }
}

#[test]
fn a_long_string_ends_at_its_own_quote_wherever_escapes_fall() {
    for escapes in [r#"\""#, r"\\", r#"\\\""#, r"\\\\"] {
        for (before, after) in (0..100).flat_map(|before| [0, 1, 40].map(|after| (before, after))) {
            let string = format!("\"{}{escapes}{}\"", "a".repeat(before), "b".repeat(after));
            let document = format!("[{string},\"{}\"]", "c".repeat(70));
            let mut tape = Tape::default();
            assert_eq!(tape.parse(document.as_bytes()).unwrap().items().next().unwrap().raw(), string.as_bytes());
        }
    }
}
