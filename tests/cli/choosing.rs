//! The right session, in the right folder.

use std::fs::{self, File};
use std::path::PathBuf;

use crate::scripted::{Script, section};
use crate::sealed::Sealed;

fn worked<'a>(sealed: &'a Sealed, number: u32, topic: &str) -> Script<'a> {
    let script = Script::claude(sealed, number);
    script.said(&format!("Please work on the {topic} page.")).edit(&format!("{topic}.py"), topic).reply("Done.");
    script
}

#[track_caller]
fn assert_picks(sealed: &Sealed, topic: &str) {
    let brief = sealed.run(&["pickup"]).ok();
    assert!(section(&brief, "Goal").contains(topic), "{brief}");
}

#[test]
fn touched_old_files_hide_nothing() {
    let sealed = Sealed::new();
    let latest = worked(&sealed, 35, "cart");
    let touched: jiff::Timestamp = "2026-12-25T19:50:00Z".parse().unwrap();
    File::open(&latest.path)
        .unwrap()
        .set_modified((touched - jiff::SignedDuration::from_mins(1)).try_into().unwrap())
        .unwrap();
    for number in 1..30 {
        File::open(&worked(&sealed, number, "old").path).unwrap().set_modified(touched.try_into().unwrap()).unwrap();
    }
    assert_eq!(sealed.run(&["sessions", "--json", "-n", "1"]).json()[0]["id"], latest.id);
    assert_eq!(sealed.run(&["status", "--json"]).json()["session"], latest.id);
    assert_picks(&sealed, "cart");
}

#[test]
fn a_crowd_of_headless_jobs_hides_nothing() {
    let sealed = Sealed::new();
    worked(&sealed, 1, "cart");
    for number in 2..20 {
        let job = worked(&sealed, number, "job").path;
        sealed.write(&job, sealed.read(&job).replace(r#""cli""#, r#""sdk-cli""#));
    }
    assert_picks(&sealed, "cart");
}

#[test]
fn a_headless_job_that_a_limit_stopped_is_work_to_continue() {
    let sealed = Sealed::new();
    worked(&sealed, 1, "cart");
    for job in [worked(&sealed, 2, "queue").hits_limit(), &worked(&sealed, 3, "job")] {
        sealed.write(&job.path, sealed.read(&job.path).replace(r#""cli""#, r#""sdk-cli""#));
    }
    assert_picks(&sealed, "queue");
}

#[test]
fn one_edit_by_the_shell_is_no_passing_question() {
    let sealed = Sealed::new();
    worked(&sealed, 1, "cart");
    Script::claude(&sealed, 2).said("Raise the VAT rate.").ran("sed -i s/19/23/ vat.py", 0, "").reply("Done.");
    assert_picks(&sealed, "VAT rate");
}

/// A repository, and the folder of a worktree beside it.
fn with_worktree() -> (Sealed, PathBuf) {
    let sealed = Sealed::with_git();
    sealed.commit("Start");
    let tree = sealed.project.with_file_name("fix");
    sealed.git(&["worktree", "add", "-q", "-b", "fix", tree.to_str().unwrap()]);
    (sealed, tree)
}

#[test]
fn a_worktrees_session_is_found_from_the_main_checkout_after_its_own() {
    for has_own in [false, true] {
        let (mut sealed, tree) = with_worktree();
        let main = std::mem::replace(&mut sealed.project, tree);
        worked(&sealed, 2, "refund");
        sealed.project = main;
        if has_own {
            worked(&sealed, 1, "cart");
        }
        let done = sealed.run(&["pickup"]);
        assert!(done.stdout.contains(if has_own { "cart page" } else { "refund page" }), "{}", done.stdout);
        assert!(done.stderr.contains("in another worktree"), "{}", done.stderr);
        assert_eq!(done.stdout.contains("fix`."), !has_own, "{}", done.stdout);
    }
}

#[test]
fn a_worktree_gets_only_the_sessions_that_moved_into_it() {
    let (mut sealed, tree) = with_worktree();
    Script::codex(&sealed, 1)
        .said("Fix the refunds.")
        .edit(tree.join("refund.py").to_str().unwrap(), "x")
        .reply("Done.");
    worked(&sealed, 2, "cart");
    sealed.project = tree;
    assert_picks(&sealed, "refunds");
}

#[test]
fn a_pause_file_in_its_phase_comes_before_the_state_file() {
    let sealed = Sealed::new();
    sealed.write(".planning/phases/03-export/.continue-here.md", "# Paused\n\n## Next steps\n- Wire the export.\n");
    sealed.write(".planning/STATE.md", "# State\n\n## Next steps\n- Plan the next phase.\n");
    assert!(sealed.run(&["pickup"]).ok().contains("Wire the export."));
}

#[test]
fn handoffs_follow_a_moved_project_and_no_other() {
    let mut sealed = Sealed::with_git();
    sealed.commit("Start");
    let reference = worked(&sealed, 1, "cart").write("");
    for name in ["renamed", "again"] {
        let (moved, other) = (sealed.project.with_file_name(name), sealed.project.with_file_name("other"));
        fs::rename(&sealed.project, &moved).unwrap();
        fs::create_dir_all(&other).unwrap();
        sealed.project = other;
        assert!(sealed.handoffs().is_empty());
        sealed.project = moved;
        assert_eq!(sealed.handoffs()[0]["ref"], reference);
    }
    sealed.write("cart.py", "changed");
    let brief = sealed.run(&["pickup"]).ok();
    assert!(brief.contains("cart page") && !brief.contains("is gone"), "{brief}");
}

#[test]
fn an_unreadable_file_gets_its_cause() {
    let sealed = Sealed::new();
    let cases: [(&[u8], &str); 4] = [
        (b"\x1F\x8B\x08", "archive"),
        (b"{\"type\":\"us", "cut short"),
        (b"{\"a\":1}", "no record"),
        (b"Notes", "plain text"),
    ];
    for (content, cause) in cases {
        let path = sealed.write("copy.jsonl", content);
        assert!(sealed.run(&["inspect", "--session", path.to_str().unwrap()]).refusal().contains(cause), "{cause}");
    }
}

#[test]
fn a_huge_first_line_does_not_hide_a_session() {
    let sealed = Sealed::new();
    let script = worked(&sealed, 1, "cart");
    let snapshot = format!("{{\"type\":\"file-history-snapshot\",\"data\":\"{}\"}}\n", "x".repeat(17 << 20));
    sealed.write(&script.path, snapshot + &sealed.read(&script.path));
    for wanted in [&["inspect"][..], &["inspect", "--session", script.path.to_str().unwrap()]] {
        assert!(sealed.run(wanted).ok().contains("cart page"));
    }
}
