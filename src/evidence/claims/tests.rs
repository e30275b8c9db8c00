use super::*;

fn kinds(reply: &str) -> Vec<Subject<'_>> {
    find(reply).iter().map(|claim| claim.subject).collect()
}

#[test]
fn claims_are_found_in_many_languages() {
    for reply in [
        "I fixed the discount. All tests pass.",
        "- **All 1309 tests pass** (0 failures)",
        "No regressions, all tests are now passing ✅",
        "Tests: 19/19 passing",
        "The full test suite is green.",
        "I fixed the failing test and all tests pass.",
        "Alle Tests sind jetzt grün.",
        "Tous les tests passent.",
        "Todas las pruebas pasan.",
        "Todos os testes passaram.",
        "Tutti i test passano.",
        "Wszystkie testy przechodzą.",
        "Все тесты проходят.",
        "Усі тести пройшли.",
        "所有测试都通过了。",
        "すべてのテストが通りました。",
        "모든 테스트가 통과했습니다.",
    ] {
        let claims = find(reply);
        assert!(
            claims.iter().any(|c| c.subject == Subject::Kind(CheckKind::Test) && c.is_sweeping),
            "{reply}: {claims:?}"
        );
    }
}

#[test]
fn negations_conditions_plans_and_quotations_are_no_claims() {
    for reply in [
        "The tests do not pass.",
        "The tests aren't passing.",
        "Not all tests pass.",
        "No tests pass.",
        "Once the tests pass, I will commit.",
        "Let me make sure all tests pass.",
        "All tests should pass now.",
        "Do the tests pass?",
        "All tests pass except test_discount.",
        "41 tests pass, 2 fail.",
        "18/20 tests pass.",
        "3 of 4 tests pass.",
        "The tests passed before my change.",
        "Run the tests to confirm everything still passes.",
        "The test passes a cart to total().",
        "I will clean the build folder.",
        "You said \"all tests pass\", which is wrong.",
        "> All tests pass.",
        "```\nAll tests pass\n```",
        "- [ ] All tests pass",
        "Die Tests sind nicht grün.",
        "Les tests ne passent pas.",
        "Las pruebas no pasan.",
        "Тесты не проходят.",
        "Если тесты проходят, коммитим.",
        "测试没有通过。",
        "テストが通ったらコミットします。",
        "테스트가 통과하지 않습니다.",
    ] {
        assert_eq!(kinds(reply), [], "{reply}");
    }
}

#[test]
fn each_subject_is_a_claim_of_its_own() {
    use {CheckKind::*, Subject::*};
    assert_eq!(kinds("Build, lint, and tests all pass."), [Kind(Test), Kind(Lint), Kind(Build)]);
    assert_eq!(kinds("All tests pass and lint is clean."), [Kind(Test), Kind(Lint)]);
    assert_eq!(kinds("I rewrote the tests and lint passes."), [Kind(Lint)]);
    assert_eq!(kinds("The type check passes."), [Kind(TypeCheck)]);
    assert_eq!(kinds("It compiles cleanly."), [Kind(Build)]);
    assert_eq!(kinds("`npm run check` is now passing."), [Command("npm run check")]);
}

#[test]
fn a_claim_about_some_tests_is_not_sweeping() {
    for reply in [
        "The new tests pass.",
        "Both tests pass.",
        "All existing tests pass.",
        "The discount test passes now.",
        "The test passes.",
    ] {
        assert!(!find(reply)[0].is_sweeping, "{reply}");
    }
}
