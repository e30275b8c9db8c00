//! Staleness follows real edits.

use proptest::prelude::*;

use super::*;

fn is_stale(story: &Story) -> bool {
    story.checks().iter().rfind(|run| run.command == "pytest").unwrap().stale_since.is_some()
}

#[test]
fn a_worktree_has_edits_of_its_own() {
    for tree in ["/home/dev/shop/.claude/worktrees/fix", "/home/dev/shop/.worktrees/fix", "/tmp/fix"] {
        let story =
            || Story::new().ran("git worktree add /tmp/fix", 0, "").ran(&format!("cd {tree}/api && pytest"), 0, "");
        assert!(is_stale(&story().edited(&format!("{tree}/lib/cart.py"))), "{tree}");
        assert!(!is_stale(&story().edited("/home/dev/shop/lib/cart.py")), "{tree}");
        assert!(!is_stale(&story().ran("pytest", 0, "").edited(&format!("{tree}/lib/cart.py"))), "{tree}");
    }
}

#[test]
fn a_subagent_that_worked_on_beside_the_main_thread_edited_later() {
    let mut story = Story::new().ran("ls", 0, "").edited("cart.py").by_subagent(1).ran("pytest", 0, GREEN);
    assert!(!is_stale(&story));
    for (event, second) in story.session.events.iter_mut().zip([0, 20, 10]) {
        event.time = jiff::Timestamp::from_second(second).ok();
    }
    assert_eq!(story.checks()[0].stale_since, Some(e(2)));
}

#[test]
fn an_experiment_that_a_subagent_undid_is_no_failure() {
    let edit = |change| EventKind::Edit { path: "cart.py".into(), change };
    let tried = |change| Story::new().ran("pytest", 0, GREEN).then(edit(change)).ran("pytest", 1, RED);
    for story in [
        tried(Change::Modified).ran("git checkout cart.py", 0, ""),
        tried(Change::Modified).ran("git restore .", 0, ""),
        tried(Change::Modified).then(edit(Change::Undone)),
        tried(Change::Created).ran("rm cart.py", 0, ""),
    ] {
        let runs = story.by_subagent(3).checks();
        assert_eq!(runs.iter().map(|run| (run.event, run.stale_since)).collect::<Vec<_>>(), [(e(1), None)]);
    }
    assert_eq!(tried(Change::Modified).edited("cart.py").by_subagent(3).open_failures(), [e(3)]);
    assert_eq!(tried(Change::Modified).ran("git checkout cart.py", 0, "").open_failures(), [e(3)]);
}

#[test]
fn an_inline_script_names_the_file_that_it_writes() {
    let line = "python3 - <<'EOF'\np = 'docs/a.md'\ns = open(p).read()\nopen(p, 'w').write(s)\nEOF";
    let story = Story::new().ran("pytest", 0, "").ran(line, 0, "");
    assert_eq!(story.ledger().shell_edits(), [(e(2), "/home/dev/shop/docs/a.md".into())]);
    assert!(!is_stale(&story));
    assert!(is_stale(&story.ran("python3 -c \"for p in paths: open(p, 'w').write(s)\"", 0, "")));
}

fn harmless_line() -> impl Strategy<Value = &'static str> {
    prop::sample::select(vec![
        "sed -n 1,5p cart.py",
        "python3 -c \"print(open('cart.py').read().replace('a', 'w'))\"",
        "rm -rf build web/dist shop.egg-info",
        "rm -f coverage.out cart.o *.pyc",
        "go build -o shop.bin . && rm shop.bin",
        "go build . && rm shop",
        "git stash -q; git stash pop -q",
        "git -C /srv/other pull",
        "cp cart.py cart.py.bak",
        "git clean -fdX",
    ])
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn only_a_real_edit_makes_a_pass_stale(
        lines in prop::collection::vec(harmless_line(), 0..6),
        capitals in prop::collection::vec(any::<bool>(), 14),
    ) {
        let story = lines.iter().fold(Story::new().ran("pytest", 0, GREEN), |story, line| story.ran(line, 0, ""));
        prop_assert!(!is_stale(&story));
        let spell = |(letter, is_capital): (char, bool)| if is_capital { letter.to_ascii_uppercase() } else { letter };
        let project: String = "/home/dev/shop".chars().zip(capitals).map(spell).collect();
        let story = story.edited(&format!("{project}/cart.py"));
        prop_assert!(is_stale(&story));
    }
}
