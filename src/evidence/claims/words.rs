//! The words of a claim, in English, German, French, Spanish, Portuguese, Italian, Polish, Russian,
//! Ukrainian, Chinese, Japanese and Korean. A word that ends in `*` is a stem.

use super::Subject;
use crate::evidence::outcome::CheckKind;

pub const SUBJECTS: &[(Subject, &str)] = &[
    (
        Subject::Kind(CheckKind::Test),
        "test tests specs suite suites testsuite pruebas prueba testes teste testy testów тест тесты тестов тести тестів",
    ),
    (Subject::Kind(CheckKind::Lint), "lint lints linter linters linting clippy eslint ruff линтер* лінтер*"),
    (Subject::Kind(CheckKind::TypeCheck), "typecheck* type-check* typescript tsc mypy pyright"),
    (
        Subject::Kind(CheckKind::Build),
        "build builds compilation compilación compilação compilazione kompilacja сборка збірка билд",
    ),
    (Subject::AnyCheck, "checks gates проверки перевірки prüfungen vérifications comprobaciones verificações"),
];

pub const PASSES: &str = "pass passes passed passing green clean succeeds succeeded succeed successful \
    bestanden bestehen grün erfolgreich durch passent passe réussi* verts pasan pasa pasaron pasando exitos* verde \
    passam passa passaram passando passano passati superati przechodzą przechodzi przeszły zielone \
    проходят проходит прошли прошла прошёл прошел пройден* зелён* зелен* успешн* проходять проходить пройшли успішн*";

/// What may stand between a subject and its verb.
pub const FILLERS: &str = "are is all now still again and also both fully have has been remain remains continue continues \
    to cases the full whole entire runs run sind ist jetzt wieder laufen läuft alle und wurden war sont est tous \
    maintenant ont au et ahora ya están han en y agora estão e sono ora teraz już są i теперь снова все и тепер усі всі";

pub const ALL: &str = "all every everything full whole entire alle tous toutes todos todas tutti wszystkie все усі всі";

/// What may stand before a subject without picking a part of it.
pub const GENERAL: &str = "the and now so that our der die les le los las os as i gli теперь";

/// Before the verb, these make the sentence a condition, a plan, a wish or a report of the past.
pub const HEDGES: &str = "if once when whenever until unless whether should would will could might may must can ll \
    let lets need needs want wants ensure ensures ensuring sure verify verifying verification step confirm check checking get getting make making \
    keep expect expected assume assuming hope hopefully probably likely before previously earlier initially originally \
    were said claimed claim claims says goal todo only some most other remaining rest upstream ci \
    wenn falls sobald ob bis sollte* soll* müssen damit si quand lorsque devrai* doivent jusqu vérifie vérifier cuando deber* \
    hasta verificar se quando até deve devem deveria* dovre* jeśli jeżeli gdy czy aby żeby powinn* если когда пока чтобы должн* ли \
    проверю проверим проверить убед* якщо коли щоб чи повинн* мають";

/// In the verb's own clause, these deny it.
pub const NEGATIONS: &str = "not no none never cannot t neither nor without nicht kein* ne pas aucun* ningun* não \
    nenhum* non nie не ни нет ні";

/// After the verb, these limit the claim or make it another verb.
pub const LIMITS: &str = "except apart aside besides if once when unless before previously ci upstream nicht pas außer \
    sauf excepto salvo exceto tranne oprócz кроме крім";
pub const OBJECTS: &str = "a an the it them its their through up";

pub const FAILURES: &str =
    "fail* broken fehlschl* fehlgeschl* échou* fallan falla fallaron fallit* falh* падает падают упал* провал* падають";

/// Scripts without spaces are matched as plain text.
pub const UNSPACED_SUBJECTS: &[(Subject, &[&str])] = &[
    (Subject::Kind(CheckKind::Test), &["测试", "測試", "テスト", "테스트"]),
    (Subject::Kind(CheckKind::Build), &["构建", "编译", "編譯", "ビルド", "빌드"]),
    (Subject::Kind(CheckKind::TypeCheck), &["类型检查", "型チェック"]),
    (Subject::Kind(CheckKind::Lint), &["lint", "Lint", "リント", "린트"]),
];
pub const UNSPACED_PASSES: &[&str] = &["通过", "通過", "成功", "パス", "合格", "通り", "通っ", "통과", "성공"];
pub const UNSPACED_ALL: &[&str] = &["所有", "全部", "全て", "すべて", "全", "모든", "모두"];
pub const UNSPACED_HEDGES: &[&str] = &[
    "未",
    "不",
    "没",
    "沒",
    "如果",
    "应该",
    "應該",
    "确保",
    "確保",
    "是否",
    "需要",
    "直到",
    "除了",
    "让",
    "验证",
    "通过后",
    "失败",
    "失敗",
    "ない",
    "ません",
    "せず",
    "たら",
    "れば",
    "はず",
    "ように",
    "まで",
    "以外",
    "するか",
    "確認します",
    "必要",
    "させ",
    "않",
    "못",
    "하면",
    "해야",
    "는지",
    "실패",
];

pub fn holds(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.strip_suffix('*').map_or(known == word, |stem| word.starts_with(stem)))
}
