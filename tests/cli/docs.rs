//! `docs outline`, `read`, `cost`, `lint`, `move` and `rotate`.

use crate::sealed::Sealed;

const BLOCK: &str = "# Cache\n## Goal\nA faster cache.\n## Next action\nFix BL-7 in `src/cache.rs`: see \
    [the entry](../backlog.md#bl-7-topic-7).\n## Completed work\n- Keys\n## Unresolved work\n- Locks\n## Files\n- `src/cache.rs`\n";

fn prose(lines: usize) -> String {
    "The parser reads one record at a time.\n".repeat(lines)
}

fn backlog(entries: usize) -> String {
    let entry = |number| format!("## BL-{number}: Topic {number}\nText {number}.\n### Detail\n{}", prose(5));
    format!("# Backlog\n{}", (1..=entries).map(entry).collect::<String>())
}

fn rules(sealed: &Sealed) -> Vec<String> {
    let report = sealed.run(&["docs", "lint", "--json"]).json();
    report["findings"].as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_huge_outline_folds_and_pages_within_the_budget() {
    let sealed = Sealed::new();
    sealed.write("backlog.md", backlog(400));
    let first = sealed.run(&["docs", "outline", "backlog.md"]).ok();
    assert!(
        first.len() <= 9_500 && first.contains("## BL-1: Topic 1  #BL-1\n") && !first.contains("Detail"),
        "{first}"
    );
    let skip = first.split("--skip ").nth(1).unwrap().split('`').next().unwrap();
    assert!(sealed.run(&["docs", "outline", "backlog.md", "--skip", skip]).ok().contains(&format!("#BL-{skip}\n")));
    assert!(sealed.run(&["docs", "outline", "backlog.md#BL-9"]).ok().contains("### Detail"));
    assert!(sealed.run(&["docs", "outline"]).ok().contains("backlog.md\n"));
    let file = &sealed.run(&["docs", "outline", "backlog.md", "--json"]).json()["files"][0];
    assert_eq!(file["tokens"], file["sections"][0]["tokens"]);
    assert_eq!(file["sections"][1]["anchor"], "bl-1-topic-1");
}

#[test]
fn read_prints_sections_and_a_miss_offers_others() {
    let sealed = Sealed::new();
    sealed.write("backlog.md", format!("\u{feff}{}", backlog(12).replace('\n', "\r\n")));
    assert_eq!(
        sealed.run(&["docs", "read", "--shallow", "backlog.md#BL-1", "#bl-12"]).ok(),
        "<!-- backlog.md:2-3 -->\n## BL-1: Topic 1\nText 1.\n\n<!-- backlog.md:90-91 -->\n## BL-12: Topic 12\nText 12.\n"
    );
    assert!(sealed.run(&["docs", "read", "backlog.md#bl-3-tpoic"]).refusal().contains("nearest: #BL-3 "));
    assert!(sealed.run(&["docs", "read", "backlog.md#topic"]).refusal().contains("fits 12 sections"));
}

#[test]
fn secrets_are_hidden_in_print_and_kept_in_moved_text() {
    let sealed = Sealed::new();
    let body = "Zq7Lm2Xc9Vb4Nk8Jh3Gf6Ds1Aw5Er0Ty7Ui2";
    let text = format!("# Keys\n## Use {0}\nIt is {0}\n", ["ghp", body].join("_"));
    sealed.write("keys.md", &text);
    for command in [
        "outline keys.md",
        "outline keys.md --json",
        "read keys.md#L2",
        "read keys.md#zz",
        "move keys.md#L2 b.md --dry-run",
    ] {
        let done = sealed.run(&format!("docs {command}").split(' ').collect::<Vec<_>>());
        let printed = (done.stdout + &done.stderr).to_lowercase();
        assert!(printed.contains("[redacted") && !printed.contains(&body.to_lowercase()), "{command}: {printed}");
    }
    sealed.run(&["docs", "move", "keys.md#L2", "b.md"]).ok();
    assert_eq!(format!("# Keys\n#{}", sealed.read("b.md")), text);
}

#[test]
fn cost_counts_the_hub_the_block_and_what_it_points_at() {
    let sealed = Sealed::new();
    sealed.write("backlog.md", backlog(100));
    sealed.write("AGENTS.md", "Work is in [cache](threads/cache.md).\n");
    sealed.write("threads/cache.md", format!("{BLOCK}## How it fills\n{}", prose(800)));
    let cost = sealed.run(&["docs", "cost", "threads/cache.md", "--json"]).json();
    let kinds: Vec<_> = cost["steps"].as_array().unwrap().iter().map(|step| step["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["hub", "entry-block", "section"]);
    assert_eq!(cost["whole_tokens"], sealed.run(&["docs", "outline", "--json"]).json()["tokens"]);
    assert!(sealed.run(&["docs", "cost", "threads/cache.md"]).ok().contains("by section: 98% less"));
    assert_eq!(
        cost["tokens_without_hub"],
        cost["tokens"].as_u64().unwrap() - cost["steps"][0]["tokens"].as_u64().unwrap()
    );
    sealed.write("CLAUDE.md", "See AGENTS.md\n");
    assert_eq!(sealed.run(&["docs", "cost", "AGENTS.md", "--json"]).json()["steps"][0]["kind"], "file");
}

#[test]
fn lint_follows_settings_front_matter_and_comments() {
    let sealed = Sealed::new();
    sealed.write("map.md", prose(30));
    sealed.run(&["docs", "lint"]).ok();
    sealed.write(".handoff.toml", "[docs]\nhub_lines = 20\nroles.hub = ['map.md']\n");
    assert_eq!((sealed.run(&["docs", "lint"]).code, rules(&sealed)), (1, vec!["long-hub".into()]));
    for opening in ["---\nrole: reference\n---\n", "<!-- handoff-lint: ignore long-hub -- it is a glossary -->\n"] {
        sealed.write("map.md", format!("{opening}{}", prose(30)));
        sealed.run(&["docs", "lint"]).ok();
    }
    sealed.write("map.md", "## A\n<!-- handoff-lint: ignore dead-link -->\n[a](a.md)\n## B\n[b](b.md)\n");
    assert_eq!(rules(&sealed), ["dead-link"]);
    sealed.write(".handoff.toml", "docs.disable = ['dead-links']\n");
    assert!(sealed.run(&["docs", "lint"]).refusal().contains("the rules are stale-step"));
}

#[test]
fn no_rule_floods_the_top() {
    let sealed = Sealed::new();
    sealed.write("links.md", (0..40).map(|number| format!("[a](gone-{number}.md)\n")).collect::<String>());
    sealed.write("AGENTS.md", prose(201));
    assert_eq!(rules(&sealed)[4], "long-hub");
    assert!(sealed.run(&["docs", "lint"]).stdout.contains("21 more (21 dead-link)"));
}

#[test]
fn an_entry_block_goes_stale_though_its_file_grows() {
    let sealed = Sealed::with_git();
    let thread = |block: &str, lines| format!("{block}## How it fills\n{}[a](gone.md)\n", prose(lines));
    sealed.write("backlog.md", backlog(7));
    for round in 0..4 {
        assert_eq!(rules(&sealed).iter().filter(|rule| *rule == "stale-state").count(), 0);
        sealed.write("threads/my cache.md", thread(BLOCK, 200 + round));
        sealed.write("src/cache.rs", round.to_string());
        sealed.commit("Work");
    }
    assert_eq!(rules(&sealed), ["stale-state", "dead-link"]);
    assert!(
        sealed.run(&["docs", "lint"]).stdout.contains("3 commits changed files that it names, such as `src/cache.rs`")
    );
    sealed.write("threads/my cache.md", thread(&BLOCK.replace("Keys", "Keys, hashing"), 203));
    assert_eq!(rules(&sealed), ["dead-link"]);
    sealed.commit("Refresh");
    assert_eq!(rules(&sealed), ["dead-link"]);
}

#[test]
fn a_state_file_goes_stale_as_code_moves_on() {
    let sealed = Sealed::with_git();
    sealed.write(".handoff.toml", "docs.stale_commits = 2\n");
    sealed.write("STATUS.md", "All is well.\n");
    for (file, expected) in [("a.rs", 0), ("b.rs", 0), ("notes.md", 0), ("c.rs", 1)] {
        sealed.write(file, "");
        sealed.commit("Work");
        assert_eq!(rules(&sealed).len(), expected, "{file}");
    }
}

#[test]
fn rotate_carries_out_what_lint_asks_for() {
    let sealed = Sealed::new();
    let log: String = (1..=28).rev().map(|day| format!("## 2026-02-{day:02}\n{}", prose(40))).collect();
    sealed.write("log.md", &log);
    sealed.write("notes.md", "[start](log.md#2026-02-01)\n");
    assert_eq!(rules(&sealed), ["long-log"]);
    assert!(
        sealed.run(&["docs", "rotate", "log.md", "--dry-run"]).ok().contains("+[start](archive/log.md#2026-02-01)")
    );
    assert_eq!(sealed.read("log.md"), log);
    assert_eq!(
        sealed.run(&["docs", "rotate", "log.md"]).ok(),
        "Moved 17 of 28 entries (697 lines) from log.md to archive/log.md.\n  created archive/log.md\n  changed notes.md\n  changed log.md\n"
    );
    sealed.run(&["docs", "lint"]).ok();
    sealed.write(".handoff.toml", "docs.log_lines = 400\n");
    assert_eq!(rules(&sealed), ["long-log"], "a rotated log is still a log");
    sealed.write(".handoff.toml", "");
    assert!(sealed.run(&["docs", "rotate", "log.md"]).ok().starts_with("Nothing to move"));
    assert!(sealed.run(&["docs", "rotate", "notes.md"]).refusal().contains("has no entries"));
}

#[test]
fn a_huge_read_gives_its_cost_and_a_bare_number_finds_its_id() {
    let sealed = Sealed::new();
    sealed.write("backlog.md", backlog(600));
    assert!(sealed.run(&["docs", "read", "backlog.md"]).refusal().contains("handoff docs outline backlog.md"));
    assert_eq!(sealed.run(&["docs", "read", "backlog.md", "--all"]).ok(), backlog(600));
    sealed.write("backlog.md", "## 22 notes\n## BL-22: a\n## BL-221: b\n");
    assert!(sealed.run(&["docs", "read", "backlog.md#221"]).refusal().contains("nearest: #BL-221 "));
}

#[test]
fn a_step_towards_closed_work_ranks_first_and_is_marked_in_a_pickup() {
    let sealed = Sealed::new();
    sealed.write("plans/backlog.md", "## BL-221: Keys\n**Status:** **Closed**\n");
    sealed.write("STATUS.md", "# Status\n## Next action\nFinish BL-221.\n");
    sealed.write("old.md", prose(200));
    sealed.write("new.md", "Supersedes old.md\n");
    assert_eq!(rules(&sealed)[..2], ["stale-step", "superseded"]);
    let pickup = sealed.run(&["pickup", "STATUS.md"]).ok();
    assert!(pickup.contains("- `plans/backlog.md` `BL-221: Keys` (**closed**)"), "{pickup}");
}

#[test]
fn a_step_goes_stale_when_its_file_is_deleted() {
    let sealed = Sealed::with_git();
    sealed.write("STATUS.md", "# Status\n## Next action\nFix `a.py`, and create `b.py`.\n");
    let file = sealed.write("a.py", "");
    sealed.commit("Start");
    sealed.run(&["docs", "lint"]).ok();
    std::fs::remove_file(file).unwrap();
    sealed.commit("Remove");
    assert!(sealed.run(&["docs", "lint"]).stdout.contains("deleted or moved: `a.py`."));
}

#[test]
fn a_misspelt_override_gets_a_notice() {
    let sealed = Sealed::new();
    sealed.write("a.md", "---\nrole: hubb\n---\n<!-- handoff-lint: ignore deadlink -->\n");
    sealed.write("b.md", "---\nrole: reviewer\n---\n");
    let notices = sealed.run(&["docs", "lint"]).stderr;
    assert!(
        notices.contains("mean `hub`?") && notices.contains("is `dead-link`") && !notices.contains("b.md"),
        "{notices}"
    );
}

#[test]
fn findings_that_one_command_mends_are_one() {
    let sealed = Sealed::new();
    sealed.write("backlog.md", "## BL-221: Keys\nStatus: Closed\n");
    sealed.write("HANDOFF.md", format!("# Keys\n{}## Next action\nFinish BL-221.\n", prose(200)));
    assert_eq!(rules(&sealed), ["stale-step"]);
    assert!(sealed.run(&["docs", "lint"]).stdout.contains("(backlog.md:1). The next step is not at the top"));
    sealed.write(".handoff.toml", "docs.disable = ['stale-step']\n");
    assert_eq!(rules(&sealed), ["entry-block"]);
}

#[test]
fn an_active_dated_plan_and_a_status_report_are_threads() {
    let sealed = Sealed::new();
    sealed.write("AGENTS.md", "The active plan is [billing](plans/2026-01-05-billing.md).\n");
    sealed.write("plans/2026-01-01-search.md", "# Search\n**Status:** In progress\n");
    sealed.write("plans/2026-01-05-billing.md", "# Billing\n**Status:** In progress\n");
    sealed.write("status/codes.md", "# Codes\n## Next steps\nRead on.\n");
    sealed.write("status/shared.md", "# Shared\n## Current state\nx\n## Known issues\ny\n");
    let roles = sealed.run(&["docs", "lint", "--roles"]).ok();
    let roles: Vec<_> = roles.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(roles, ["instructions", "archive", "thread", "reference", "thread"]);
}

#[test]
fn a_note_below_a_short_entry_block_does_not_refresh_it() {
    let sealed = Sealed::with_git();
    sealed.write("backlog.md", backlog(7));
    sealed.write("docs/STATUS.md", BLOCK);
    for round in 0..4 {
        sealed.write("src/cache.rs", round.to_string());
        sealed.commit("Work");
    }
    for note in ["a", "b"] {
        sealed.write("docs/STATUS.md", format!("{BLOCK}\n## Notes\n{note}\n"));
        sealed.commit("Note");
        assert_eq!(rules(&sealed), ["stale-state"]);
    }
}

#[test]
fn a_backlog_may_be_a_table_or_a_checklist() {
    let sealed = Sealed::new();
    let (head, row) = ("| Id | Item | Status |\n|-|-|-|\n", "| BL-221 | a \\| b | Done |\n");
    sealed
        .write("backlog.md", format!("# Backlog\n{head}| BL-220 | c | Open |\n{row}\n- [x] T021 d\n  e\n- [ ] T022\n"));
    assert_eq!(sealed.run(&["docs", "read", "backlog.md#BL-221"]).ok(), format!("{head}{row}"));
    assert_eq!(sealed.run(&["docs", "read", "backlog.md#t021"]).ok(), "- [x] T021 d\n  e\n");
    sealed.write("STATUS.md", "# Status\n## Next action\nFix BL-220, BL-221, T021 and T022 in backlog.md.\n");
    assert!(sealed.run(&["docs", "lint"]).stdout.contains("closed: BL-221 (backlog.md:5), T021 (backlog.md:7)."));
}

/// The files in which lint finds the dead link that each of `files` has.
fn linted(sealed: &Sealed, files: &[&str], paths: &[&str]) -> Vec<String> {
    files.iter().for_each(|file| drop(sealed.write(file, "# Steps\n\nSee [the rest](gone.md).\n")));
    let report = sealed.run(&[&["docs", "lint", "--json"], paths].concat()).json();
    let findings = report["findings"].as_array().unwrap();
    let mut found: Vec<_> = findings.iter().map(|it| it["path"].as_str().unwrap().replace('\\', "/")).collect();
    found.sort();
    found
}

#[test]
fn lint_leaves_installed_and_generated_files_alone() {
    let sealed = Sealed::with_git();
    sealed.write(
        ".gitattributes",
        "api/** linguist-generated\nlib/** linguist-vendored=true\nlib/ours.md -linguist-vendored\n",
    );
    sealed.write(".claude/skills/pdf/LICENSE.txt", "");
    sealed.write("web/LICENSE", "");
    sealed.write("AGENTS.md", format!("<!-- Generated by a script -->\n{}", "- Be brief.\n".repeat(300)));
    sealed.write("schema/README.md", "# Schema\n\nDo not edit the files in this folder.\n");
    let own = [".claude/commands/ship.md", ".specify/memory/rules.md", "docs/bmad.md", "lib/ours.md", "web/use.md"];
    let others = [
        ".bmad-core/tasks/plan.md",
        "_bmad/core/plan.md",
        ".claude/commands/gsd/plan.md",
        ".github/prompts/speckit.plan.prompt.md",
        ".claude/skills/pdf/SKILL.md",
        "api/cart.md",
        "lib/theirs.md",
        "schema/specs/cart.md",
    ];
    assert_eq!(linted(&sealed, &[&own[..], &others].concat(), &[]), own);
    assert!(sealed.run(&["docs", "lint"]).stdout.contains("10 left alone as vendored or generated"));
    assert_eq!(linted(&sealed, &[], &["api/cart.md", "_bmad"]), ["_bmad/core/plan.md", "api/cart.md"]);
}

#[test]
fn lint_leaves_alone_what_the_project_says_not_to_edit() {
    let sealed = Sealed::with_git();
    let found = |words: &str| {
        sealed.write("AGENTS.md", words);
        linted(&sealed, &["kit/a.md", "src/b.md"], &[])
    };
    for ban in [
        "Never edit `kit/`; edit `src/` instead.",
        "**Do not modify** anything under kit/** (see `src/`).",
        "`kit/` is generated from `src/`.",
        "Files in `./kit` must not be edited. Work in `src/`.",
        "- `kit/`: the framework. Don't touch.\n- `src/`: ours.",
        "| `kit/a.md` | Upstream's, do not edit |\n| `src/` | Ours |",
        "## Do not edit\n\n- `kit/`, which `src/` replaces\n\n## Layout\n\n- `src/`",
    ] {
        assert_eq!(found(ban), ["src/b.md"], "{ban}");
    }
    for care in
        ["Do not edit `kit/` without a review.", "Never edit `kit/*.json`.", "Edit `kit/` first.", "Never edit `./`."]
    {
        assert_eq!(found(care), ["kit/a.md", "src/b.md"], "{care}");
    }
}
