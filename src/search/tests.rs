use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::ranking::Hit;
use super::{Query, Ranking};

fn hits(query: &str, texts: &[&str]) -> Vec<Hit> {
    let query = Query::new(query);
    let mut ranking = Ranking::new(&query);
    for text in texts {
        ranking.add([text]);
    }
    ranking.hits()
}

fn order(query: &str, texts: &[&str]) -> Vec<usize> {
    hits(query, texts).iter().map(|hit| hit.index).collect()
}

fn holds_all(query: &str, text: &str) -> bool {
    hits(query, &[text]).first().is_some_and(|hit| hit.matched == Query::new(query).len())
}

/// In each group, every word finds every other.
#[track_caller]
fn assert_meet(groups: &[&str]) {
    let mut missed = Vec::new();
    for group in groups {
        for query in group.split(' ') {
            missed.extend(group.split(' ').filter(|text| !holds_all(query, text)).map(|text| (query, text)));
        }
    }
    assert_eq!(missed, []);
}

#[test]
fn english_forms_meet() {
    assert_meet(&[
        "test tests Testing tested",
        "cache caches caching cached",
        "retry retries retried",
        "log logs logging logged",
        "migrate migration migrations migrating",
        "fix fixes fixed",
        "fail failed failure",
    ]);
}

#[test]
fn polish_forms_meet_with_or_without_their_marks() {
    assert_meet(&[
        "faktura faktury fakturze fakturę faktur fakturami",
        "zniżka zniżki zniżce zniżek znizka ZNIŻKĘ",
        "błędu błędy błędów",
        "rabat rabatu rabacie rabatów",
        "płatność płatności płatnościach",
        "logowanie logowania logowaniu",
        "baza bazy bazie",
    ]);
}

#[test]
fn ukrainian_and_russian_forms_meet() {
    assert_meet(&[
        "знижка знижки знижці знижок Знижкою",
        "податок податку податків",
        "міграція міграції міграцію міграцій",
        "користувач користувача користувачів",
        "ошибка ошибки ошибке ошибок ошибками",
        "счёт счета счетов",
        "база базы базе",
    ]);
}

#[test]
fn other_european_forms_meet() {
    assert_meet(&[
        "Rechnung Rechnungen",
        "Fehler Fehlern Fehlers",
        "requête requêtes requete",
        "factura facturas",
        "migración migraciones",
        "fattura fatture",
        "configuração configurações",
        "λογαριασμός λογαριασμού ΛΟΓΑΡΙΑΣΜΟΙ",
    ]);
}

#[test]
fn unrelated_words_stay_apart() {
    let pairs = "state/station state/stats port/portal car/card log/login log/logo data/date plan/planet form/format \
                 vat/private thing/the string/strong content/context код/кодек стол/столица praca/prawo";
    for (one, other) in pairs.split(' ').filter_map(|pair| pair.split_once('/')) {
        assert!(hits(one, &[other]).is_empty() && hits(other, &[one]).is_empty(), "{one} meets {other}");
    }
}

#[test]
fn identifiers_meet_whole_and_split() {
    for query in ["vatTable", "vat_table", "VAT table", "VATTable"] {
        for text in ["let vatTable = 1", "src/vat_table.py", "the VAT table", "--vat-table", "VAT_TABLES"] {
            assert!(holds_all(query, text), "{query} misses {text}");
        }
    }
    assert!(holds_all("GitHub", "github.com") && holds_all("github", "on GitHub") && holds_all("is_a", "x.isA(y)"));
    assert_eq!(order("vatTable", &["a table of vat", "the vat_table!"]), [1, 0]);
}

#[test]
fn a_letter_with_its_sign_is_a_word() {
    let texts = ["The C++ build", "a C# client", "plan C", "c++17"];
    assert_eq!([order("C++", &texts), order("C#", &texts)], [vec![3, 0], vec![1]]);
}

#[test]
fn chinese_japanese_and_korean_words_are_found_inside_sentences() {
    assert!(holds_all("折扣的测试", "请修复折扣计算，测试一直失败"));
    assert!(holds_all("税", "增值税率不对"));
    assert!(holds_all("割引のテストを直して", "テストで割引額が合わないので直す"));
    assert!(holds_all("ふりがな", "名前にふりがなを付ける"));
    assert!(holds_all("할인을 테스트에서", "할인이 적용되면 테스트가 실패합니다"));
    assert!(holds_all("API를 경로", "請改用API，경로가 틀림"));
    assert_eq!(order("数据库迁移", &["数据很多", "登录页面", "数据库的迁移失败了"]), [2, 0]);
    assert!(hits("割引について", &["ログインについて"]).is_empty());
}

#[test]
fn function_words_weigh_nothing() {
    for query in ["", "?!", "why is it in the", "czy to się", "що це", "这个的", "그리고"] {
        assert!(Query::new(query).is_empty(), "{query}");
        assert!(hits(query, &[query]).is_empty());
    }
    assert_eq!(order("the cache of it", &["the end of it", "cache"]), [1]);
}

#[test]
fn rare_terms_short_texts_and_exact_forms_rank_first() {
    assert_eq!(order("test quokka", &["quokka here", "test passes", "test passed"])[0], 0);
    assert_eq!(order("quokka", &["quokka", "a long text that names the quokka once"]), [0, 1]);
    assert_eq!(order("tested", &["tested", "tester"]), [0, 1]);
}

#[test]
fn a_text_may_come_in_pieces() {
    let query = Query::new("invoice rounding totals");
    let mut ranking = Ranking::new(&query);
    assert!(!ranking.add(["nothing"]));
    assert!(ranking.add(["the invoices", "are rounded"]));
    assert!(matches!(ranking.hits()[..], [Hit { index: 1, matched: 2, .. }]));
}

#[test]
fn the_best_passage_holds_the_most_terms_and_its_neighbours() {
    let text = "pool made\na\nb\nc\nd\nthe pool timed out\ne\nf\npool closed\n";
    let passage = Query::new("pool timed").best_passage(text, 3, 200).unwrap();
    assert_eq!((&text[passage.range], passage.line), ("d\nthe pool timed out\ne", 5));
    assert_eq!(Query::new("quokka").best_passage(text, 3, 200), None);
}

#[test]
fn a_long_line_is_cut_around_the_match() {
    let text = format!("{0}连接超时{0}", "很长的一行".repeat(500));
    let passage = Query::new("超时").best_passage(&text, 3, 100).unwrap();
    assert!(passage.range.len() <= 100 && text[passage.range].contains("连接超时"));
}

#[test]
fn a_very_long_query_is_usable() {
    let query: String = (0..5000).map(|number| format!("żółć{number}_słowo ")).collect();
    assert_eq!(order(&query, &["nothing", "słowa"]), [1]);
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_text_holds_its_own_terms_and_passages_keep_their_limits(
        text in "([a-eA-EłŻßİяЇ割引のテ할인을0-9_ \n-]|\\PC){0,40}", lines in 0..4_usize, bytes in 0..60_usize,
    ) {
        let query = Query::new(&text);
        prop_assert_eq!(hits(&text, &[&text]).is_empty(), query.is_empty());
        if let Some(passage) = query.best_passage(&text, lines, bytes) {
            prop_assert!(passage.range.len() <= bytes && text[passage.range].lines().count() <= lines);
        }
    }
}
