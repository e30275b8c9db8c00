//! Secrets are built at run time, so that no scanner takes this file for a leak.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Kind, Redactor, count_hidden, printable};

const ALPHANUMERIC: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const HEX: &str = "0123456789abcdef";

fn redact(text: &str) -> String {
    Redactor::with_patterns(&[]).unwrap().redact(text)
}

fn noise(alphabet: &str, length: usize, seed: u64) -> String {
    let mut state = seed;
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        char::from(alphabet.as_bytes()[(state >> 33) as usize % alphabet.len()])
    };
    (0..length).map(|_| next()).collect()
}

/// Each line of `templates`, with `⏎` for a line break.
fn lines(templates: &str) -> impl Iterator<Item = String> {
    templates.lines().filter(|line| !line.is_empty()).map(|line| line.replace('⏎', "\n"))
}

/// In each template, a secret in the place of `§` is hidden, and nothing else is.
#[track_caller]
fn assert_hidden(templates: &str, secrets: &[impl AsRef<str>]) {
    let placeholder = regex::Regex::new(r"\[REDACTED:[a-z-]+\]").unwrap();
    let mut faults = Vec::new();
    for template in lines(templates) {
        let results = secrets.iter().map(|secret| redact(&template.replace('§', secret.as_ref())));
        faults.extend(results.filter(|result| placeholder.replace_all(result, "§") != template).take(3));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn passwords() -> [String; 4] {
    [["Quiet", "Otter7!"], ["walrus", "42"], ["T4p!r", "@Night"], ["9fK2x", "Lq7Zr1v"]].map(|halves| halves.concat())
}

#[test]
fn vendor_tokens_are_hidden_wherever_they_stand() {
    let random = |length| noise(ALPHANUMERIC, length, length as u64);
    let tokens = [
        format!("sk-ant-oat01-{}", random(95)),
        format!("ghp_{}", random(36)),
        format!("AKIA{}", random(16).to_uppercase()),
        format!("sk_test_{}", random(24)),
        format!("eyJ{}.eyJ{}.{}", random(30), random(60), random(43)),
        format!("1//0{}", random(60)),
        format!("7012345678:AA{}", random(33)),
        // Known to the library alone, and to nobody.
        format!("fc-{}4{}a{}", noise(HEX, 12, 1), noise(HEX, 3, 2), noise(HEX, 15, 3)),
        format!("acme_sk_{}", random(32)),
    ];
    assert_hidden("§\nuse §.\n(`§`)\n改用§再試\n{\"out\":\"a\\n§\\n\"}\n\x1b[32m§\x1b[0m\nX=§", &tokens);
}

#[test]
fn passwords_are_hidden_by_their_context() {
    assert_hidden(include_str!("../../tests/fixtures/redact/passwords.txt"), &passwords());
}

#[test]
fn random_values_are_hidden_by_their_context() {
    let values = [noise(HEX, 32, 1), noise(ALPHANUMERIC, 40, 2), noise(ALPHANUMERIC, 24, 3)];
    assert_hidden(include_str!("../../tests/fixtures/redact/keys.txt"), &values);
}

#[test]
fn wallet_keys_are_told_from_hashes_by_the_words_before_them() {
    let base58 = |length| noise(&ALPHANUMERIC.replace(['0', 'O', 'I', 'l'], ""), length, 4);
    let named = "DEPLOYER_PK=§\nnew Wallet(\"§\", provider)\ncast send --private-key §\nsigner: §";
    assert_hidden(named, &[format!("0x{}", noise(HEX, 64, 1)), noise(HEX, 64, 2), base58(88)]);
    let listed = "accounts: [\"§\", \"§\"]\nPrivate Keys⏎====⏎(0) §⏎(1) §\nprivateKeyToAccount('§')";
    assert_hidden(listed, &[format!("0x{}", noise(HEX, 64, 3))]);
    assert_hidden("§\nimport § now", &[format!("5J{}", base58(49)), format!("xprv{}", base58(107))]);
    let bytes: Vec<_> = (0..64_u32).map(|number| (number * 167 % 256).to_string()).collect();
    assert_hidden("[§]", &[bytes.join(",")]);
    assert_hidden("Keypair.fromSecretKey(Uint8Array.from([§]))", &[bytes.join(", ")]);
}

#[test]
fn a_recovery_phrase_is_hidden_however_it_is_laid_out() {
    let words: Vec<_> = bip39::Language::English.word_list().iter().copied().step_by(171).collect();
    let numbered: Vec<_> = (1..).zip(&words).map(|(number, word)| format!("{number}. {word}")).collect();
    let layouts = [words.join(" "), words.join(", "), words.join("\n"), numbered.join("\n")[3..].to_owned()];
    assert_hidden("§\nI wrote down: § and lost it\nMNEMONIC=\"§\"", &layouts);
    let unlisted = "fjord gecko dingo kestrel lotus nectar otter quokka wombat yarrow zinnia birch";
    assert_hidden("seed phrase: §\nMy mnemonic is §.\nRecovery words:⏎§", &[unlisted]);
}

#[test]
fn a_block_is_hidden_to_its_last_line() {
    let block = [1, 2, 3].map(|seed| noise(ALPHANUMERIC, 40, seed)).join("\n    ");
    assert_hidden("app:⏎  secret: |⏎    §⏎  port: 1\nkind: Secret⏎data:⏎  blob: >-⏎    §⏎type: Opaque", &[block]);
    assert_hidden("api_key: |⏎  §⏎port: 1", &[format!("v2\n  {}", noise(ALPHANUMERIC, 24, 1))]);
}

#[test]
fn a_plain_word_is_hidden_where_it_can_only_be_a_password() {
    let templates = "DB_PASSWORD=§\ndb:⏎  password: §⏎\n{\"password\": \"§\"}\nmysql -p§ app\nthe password is \"§\"\n\
                     密码是§，别提交\npostgres://app:§@db/app\napp --password § run\nIDENTIFIED BY '§';\nNEO4J_AUTH=neo4j/§";
    assert_hidden(templates, &["swordfish"]);
}

#[test]
fn a_password_in_an_address_ends_at_the_host() {
    let unescaped = ["p@ss/w0rd#1", "p@ss,w0rd", "p@s/s@w?0rd", "Zq8#vT2m@K9"];
    assert_hidden("postgres://app:§@db:5432/app\nmysql://app:§@db/app\nredis://:§@cache.internal", &unescaped);
    assert_hidden("postgres://app:§@db:5432/app", &["p@s.s/w0rd", "p@ss/@w0rd", "p@ss?w=0rd"]);
    let later_marks = "git+https://ci:§@git.acme.dev/shop.git@v2\nhttp://ci:§@registry/@acme/cart\n\
                       postgres://app:§@db/app?user=app@eu\nhttp://ci:§@proxy:8080/cart@2";
    assert_hidden(later_marks, &["Zq8vT2mK9"]);
}

#[test]
fn look_alikes_survive() {
    let texts = lines(include_str!("../../tests/fixtures/redact/look-alikes.txt"));
    let changed: Vec<_> = texts.filter_map(|text| Some(redact(&text)).filter(|result| *result != text)).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn a_key_block_loses_its_body_however_it_is_shown() {
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} RSA PRIVATE KEY-----"));
    for between in ["\n", "\r\n", "\\n", "\\\\n", " ", "\n    12\t", "\n> ", "\ncerts/dev.key-7-", "\\n\" +\n  \""] {
        let body = [64, 64, 63, 22].map(|length| noise(ALPHANUMERIC, length, length as u64)).join(between) + "==";
        for template in [
            format!("{begin}{between}§{between}{end}"),
            format!("{begin}{between}§\n\nThen I ran cargo test."),
            format!("$ tail -5 key\n§{between}{end}"),
        ] {
            assert_eq!(redact(&template.replace('§', &body)), template.replace('§', "[REDACTED:private-key]"));
        }
    }
    let mention = format!("It starts with {begin} and ends with {end}.");
    assert_eq!(redact(&mention), mention);
}

#[test]
fn personal_data_is_hidden() {
    let email = ["ola.nowak+x", "poczta-firmowa.com.pl"].join("@");
    assert_hidden("Ask § first.\nAuthor: O. N. <§>\n寄到§謝謝\nmailto:§\nhttps://app.test/?to=§", &[email]);
    assert_hidden(
        "Reach me on §, thanks",
        &["+44 20 7946 0958", "+1 (415) 555-0132", "(212) 555-0132", "212-555-0132"],
    );
    assert_hidden(
        "phone: §\ntel. §\nТелефон: §\n手机号：§\n{\"phoneNumber\": \"§\"}",
        &["020 7946 0958", "2125550132"],
    );
    assert_hidden(
        "paid with § 12/29\ncard_number=§",
        &[["4539", "1488", "0343", "6467"].join(" "), ["45391488", "03436467"].concat()],
    );
    assert_hidden("Pay to § BIC follows", &["GB82 WEST 1234 5698 7654 32", "GB82WEST12345698765432"]);
    assert_hidden("SSN §\nPESEL: §", &["078-05-1120", "44051401359"]);
}

#[test]
fn findings_have_their_line_and_kind() {
    let text = format!("one\r\nDB_PASSWORD={}\n\nghp_{}", passwords()[0], noise(ALPHANUMERIC, 36, 1));
    let findings = Redactor::with_patterns(&[]).unwrap().findings(&text);
    let places: Vec<_> = findings.iter().map(|finding| (finding.line, finding.kind)).collect();
    assert_eq!(places, [(2, Kind::Password), (4, Kind::Token)]);
    assert_eq!(text[findings[0].range.clone()], passwords()[0]);
    assert_eq!(count_hidden(&redact(&text)), 2);
}

#[test]
fn own_patterns_never_match_a_placeholder_or_nothing() {
    let redactor = Redactor::with_patterns(&["[A-Z]{4,}".into(), "x*".into(), "id .*".into()]).unwrap();
    assert_eq!(redactor.redact("an ACME [REDACTED:token]"), "an [REDACTED:custom] [REDACTED:token]");
    assert_eq!(redactor.redact("id [REDACTED:token] 7"), "[REDACTED:custom][REDACTED:token][REDACTED:custom]");
}

#[test]
fn printable_keeps_tabs_and_drops_what_could_steer_a_terminal() {
    assert_eq!(printable("\x1b[1ma\x1b[0m\tb\u{9b}\u{85}\x07\x7f\0\u{202e}c\u{2066}\r\nd\re\n"), "a\tbc\nd\ne\n");
    assert_eq!(printable("a\x1b]0;never ended\nżółć 👩‍💻"), "a\nżółć 👩‍💻");
}

/// With a quadratic rule, this would not end.
#[test]
fn long_lines_of_keywords_are_no_trouble() {
    for unit in [
        "key=",
        "pass ",
        "a://",
        "1 ",
        "a@",
        "\\",
        "sk-",
        "mysql ",
        "BEGIN PRIVATE KEY ",
        "token:\"",
        "[REDACTED",
        "ya29.x/",
        "kind: Secret\n",
        " password:\n",
        "?a=",
        "a:5432:",
        "zoo ",
    ] {
        let text = unit.repeat(20_000 / unit.len());
        assert!(redact(&text).starts_with(['[', text.as_bytes()[0].into()]), "{unit}");
    }
}

fn piece() -> impl Strategy<Value = String> {
    let words = "password|DB_PASS|token|api_key|Cookie|Bearer |密码是|hasło|пароль| is |mysql -p|curl -u |login |echo |\
                 sudo -S|https://|a@b.com|+48 600 700 800|ghp_|sk-|-----BEGIN PRIVATE KEY-----|[REDACTED:token]|\
                 [REDACTED|\\n|\\\"|\x1b[0m|name: |value: |«|»|kind: Secret|data:|\n  |: >-\n |\"\"\"|\
                 sqlplus a/|h:5432:a:b:|?k=|-u a -p |{|}";
    prop_oneof![
        4 => prop::sample::select(words.split('|').map(str::to_owned).collect::<Vec<_>>()),
        4 => "[ \n=:\"'`@/;&|,*<>(-]",
        2 => "[a-zA-Z0-9]{1,40}",
        1 => "\\PC",
    ]
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn redacting_twice_changes_nothing(pieces in prop::collection::vec(piece(), 0..24)) {
        let once = redact(&pieces.concat());
        prop_assert_eq!(redact(&once), once);
    }
}
