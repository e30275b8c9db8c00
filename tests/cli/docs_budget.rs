//! `handoff docs budget`.

use crate::sealed::Sealed;

#[test]
fn a_cut_names_its_first_lost_line_and_answers_no() {
    let sealed = Sealed::with_git();
    sealed.write(
        "AGENTS.md",
        (1..=1100).map(|number| format!("- Rule {number:04}: keep it in order.\n")).collect::<String>(),
    );
    sealed.write("CLAUDE.md", "Be brief.");
    let done = sealed.run(&["docs", "budget", "--agent", "codex"]);
    assert_eq!(done.code, 1);
    for part in [
        "of the smart zone (120,000)",
        "of the window (258,400)",
        "AGENTS.md:1058  past the 32,768 bytes for the project's instructions (34,100)\n    > - Rule 1058: keep it in order.",
        "CLAUDE.md: Codex does not look there",
    ] {
        assert!(done.stdout.contains(part), "{part}: {}", done.stdout);
    }
}

#[test]
fn without_a_name_it_covers_the_agents_in_use() {
    let sealed = Sealed::with_git();
    sealed.write("CLAUDE.md", "hello world");
    let budgets = || sealed.run(&["docs", "budget", "--json"]).json()["agents"].as_array().unwrap().clone();
    assert_eq!(budgets().len(), 6);
    sealed.write(sealed.home.join(".claude/CLAUDE.md"), b"\xFF\xFEh\0i\0");
    let [claude] = &budgets()[..] else { panic!("one agent is in use") };
    assert_eq!([&claude["tokens"], &claude["estimated_tokens"]], [3, 5]);
    assert_eq!(claude["loaded"][0]["path"], "~/.claude/CLAUDE.md");
    assert!(sealed.run(&["docs", "budget", "--agent", "vim"]).refusal().contains("the agents are"));
}

#[test]
fn a_lost_line_is_redacted() {
    let sealed = Sealed::with_git();
    sealed.write(sealed.home.join(".codex/config.toml"), "project_doc_max_bytes = 10");
    sealed.write("AGENTS.md", format!("Deploy with ghp_{}", "Zq7Lm3Xv9Kd2".repeat(3)));
    let report = sealed.run(&["docs", "budget", "--json"]).json();
    assert!(report["agents"][0]["cuts"][0]["first_line_lost"].as_str().unwrap().starts_with("Deploy with [REDACTED"));
}

#[test]
fn budget_and_lint_agree_on_a_name_in_the_wrong_case() {
    for (agent, written, shown, right) in [
        ("claude", ".claude/claude.md", ".claude/claude.md", ".claude/CLAUDE.md"),
        ("claude", ".claude/Rules/style.md", ".claude/Rules", ".claude/rules"),
        ("claude", ".Claude/CLAUDE.md", ".Claude/CLAUDE.md", ".claude/CLAUDE.md"),
        ("codex", "agents.md", "agents.md", "AGENTS.md"),
        ("opencode", "Agents.md", "Agents.md", "AGENTS.md"),
        ("gemini", "gemini.md", "gemini.md", "GEMINI.md"),
    ] {
        let sealed = Sealed::with_git();
        sealed.write(written, "- Keep it in order.\n".repeat(300));
        let warning = format!("it loads only on a file system that ignores case; name it {right}");
        let budget = sealed.run(&["docs", "budget", "--agent", agent]).ok().replace('\\', "/");
        assert!(budget.contains(&format!("{shown}: {warning}")), "{budget}");
        let lint = sealed.run(&["docs", "lint"]);
        assert!(lint.stderr.contains(&warning), "{lint:#?}");
        assert!(lint.stdout.contains("Every session on a file system that ignores case loads"), "{lint:#?}");
    }
}

#[test]
fn the_case_of_a_name_matters_only_to_an_agent_that_looks_for_it() {
    let sealed = Sealed::with_git();
    sealed.write(".claude/claude.md", "Be brief.");
    sealed.write("AGENTS.md", "Be kind.");
    let budget = sealed.run(&["docs", "budget", "--agent", "codex"]).ok();
    assert!(budget.contains("claude.md: Codex does not look there") && !budget.contains("ignores case"), "{budget}");
}
