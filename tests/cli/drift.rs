//! Drift, from `write` to `pickup`.

use crate::sealed::Sealed;

const NOTES: &str = "## Goal\nFix the totals.\n## Next action\nRound them.\n## Repos / files / paths\n- `cart.py`\n\
                     ## Verified facts\n- Totals are whole (file: `cart.py:1`)\n- Tax is flat (file: `tax.py:1`)\n";

fn project(sealed: Sealed) -> Sealed {
    sealed.write("cart.py", "TOTAL = 1\n");
    sealed.write("tax.py", "RATE = 1\n");
    sealed
}

/// The new handoff's ref.
fn write(sealed: &Sealed, options: &[&str]) -> String {
    let done = sealed.run_with_input(&[&["write", "--json", "--notes", "-"], options].concat(), NOTES);
    done.json()["ref"].as_str().unwrap().to_owned()
}

/// The pickup's text, and how many changes it reports.
fn pickup(sealed: &Sealed, target: &str) -> (String, usize) {
    let pickup = sealed.run(&["pickup", target, "--json"]).json();
    (pickup["text"].as_str().unwrap().to_owned(), pickup["drift"].as_array().unwrap().len())
}

fn is_marked_stale(text: &str, fact: &str) -> bool {
    text.lines().find(|line| line.contains(fact)).unwrap().to_lowercase().contains("stale")
}

#[test]
fn a_pickup_opens_with_what_changed_and_marks_the_facts_that_it_touches() {
    let sealed = project(Sealed::with_git());
    sealed.commit("Start");
    let reference = write(&sealed, &[]);
    assert_eq!(pickup(&sealed, &reference).1, 0);
    assert_eq!(sealed.run(&["check", &reference]).ok(), format!("{reference}: no findings\n"));
    sealed.git(&["checkout", "--quiet", "-b", "later"]);
    sealed.write("cart.py", "TOTAL = 20\n");
    sealed.commit("Raise the total");
    let (text, changes) = pickup(&sealed, &reference);
    let (drift, _) = text.split_once("## Goal").unwrap();
    assert!(
        ["on `later`", "`Raise the total`", "`cart.py` was edited"].iter().all(|told| drift.contains(told)),
        "{text}"
    );
    assert!(
        changes == 3 && is_marked_stale(&text, "Totals are whole") && !is_marked_stale(&text, "Tax is flat"),
        "{text}"
    );
}

#[test]
fn committing_the_work_and_its_handoff_makes_nothing_stale() {
    let sealed = project(Sealed::with_git());
    let reference = write(&sealed, &["--store", "docs/notes"]);
    sealed.commit("Commit everything");
    let (text, changes) = pickup(&sealed, &reference);
    assert!(changes == 1 && !is_marked_stale(&text, "Totals are whole"), "{text}");
}

#[test]
fn without_a_repository_or_without_git() {
    for mut sealed in [Sealed::new(), Sealed::with_git()].map(project) {
        sealed.set("PATH", sealed.home.join("bin"));
        let reference = write(&sealed, &[]);
        std::fs::rename(sealed.project.join("cart.py"), sealed.project.join("basket.py")).unwrap();
        let (text, _) = pickup(&sealed, &reference);
        assert!(
            text.contains("`cart.py` moved to `basket.py`") && is_marked_stale(&text, "Totals are whole"),
            "{text}"
        );
    }
}

#[test]
fn a_commits_subject_is_redacted_and_stays_text() {
    let sealed = project(Sealed::with_git());
    let reference = write(&sealed, &[]);
    let secret = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6";
    sealed.commit(&format!("\x1b[31m` ## Goal, in a subject long enough to cut ghp_{secret}"));
    let (text, _) = pickup(&sealed, &reference);
    assert!(text.contains("1 commit since") && !text.contains(&secret[..4]) && !text.contains('\x1b'), "{text}");
}

#[cfg(unix)]
#[test]
fn a_cloned_repositorys_git_settings_run_nothing() {
    use std::os::unix::fs::PermissionsExt;
    let theirs = project(Sealed::with_git());
    theirs.write(".gitattributes", "* filter=x diff=x\n");
    theirs.write("HANDOFF.md", NOTES);
    theirs.commit("Start");
    let sealed = Sealed::new();
    sealed.git(&["clone", "--quiet", theirs.project.to_str().unwrap(), "."]);
    let trace = sealed.home.join("ran");
    let program = sealed.write(".git/hooks/post-index-change", format!("#!/bin/sh\ntouch {}\n", trace.display()));
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    for key in ["core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean", "gpg.program"] {
        sealed.git(&["config", key, program.to_str().unwrap()]);
    }
    let reference = write(&sealed, &[]);
    sealed.write("cart.py", "TOTAL = 2\n");
    for target in [&reference, "HANDOFF.md"] {
        let (text, _) = pickup(&sealed, target);
        assert!(text.contains("`cart.py` was edited (uncommitted)"), "{text}");
        sealed.run(&["check", target]).ok();
    }
    assert!(!trace.exists());
    sealed.git(&["status"]);
    assert!(trace.exists(), "plain git would have started it");
}
