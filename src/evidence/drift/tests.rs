use jiff::Timestamp;

use super::record::Captured;
use super::*;
use crate::document::Baseline;
use crate::git::scratch::Scratch;

const CART: &str = "def total():\n    a = 1\n    b = 2\n    c = 3\n    return a + b + c\n";
const NOTHING: [&str; 0] = [];

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("cart.py", CART);
    scratch.write("tax.py", "RATE = 1\n");
    scratch.commit("Start");
    scratch
}

fn baseline(scratch: &Scratch, moment: Moment) -> Captured {
    capture(&scratch.context(), &scratch.root, &["cart.py".into()], moment)
}

fn now(scratch: &Scratch) -> Baseline {
    baseline(scratch, Moment::Now).baseline
}

fn then(scratch: &Scratch, time: Timestamp) -> Captured {
    baseline(scratch, Moment::Past { time, branch: Some("main"), commit: None })
}

fn drift(scratch: &Scratch, baseline: &Baseline) -> Drift {
    since(&scratch.context(), &scratch.root, baseline, "2020-01-01T00:30:00Z".parse().unwrap())
}

fn lines(drift: &Drift) -> Vec<String> {
    drift.changes.iter().map(Change::describe).collect()
}

fn clone_of(scratch: &Scratch, options: &[&str]) -> Scratch {
    let mut clone = Scratch::without_git();
    clone.clock = scratch.clock;
    clone.git(&[&["clone", "--quiet", &format!("file://{}", scratch.root.display()), "."], options].concat());
    clone
}

#[test]
fn touching_files_and_writing_handoffs_is_no_change() {
    let mut scratch = project();
    scratch.write("tax.py", "RATE = 20\n");
    let before = now(&scratch);
    scratch.wait();
    scratch.write("cart.py", CART);
    scratch.write("tax.py", "RATE = 20\n");
    scratch.write("docs/HANDOFF-cart.md", "x");
    scratch.write("notes/7k2mq4.md", "---\nhandoff: 1\n---\n");
    scratch.write("__pycache__/cart.pyc", "x");
    scratch.git(&["add", "docs"]);
    scratch.git(&["commit", "--quiet", "--message", "Hand off"]);
    let drift = drift(&scratch, &before);
    assert_eq!((lines(&drift), drift.unknown), (vec![], None));
    assert_eq!(baseline(&scratch, Moment::Now).uncommitted, ["tax.py"]);
}

#[test]
fn work_that_was_stashed_or_never_pushed_is_missed() {
    let scratch = project();
    scratch.write("cart.py", "edited");
    let before = now(&scratch);
    let missed = ["`cart.py` lacks the uncommitted changes that it had: stashed, reverted or elsewhere."];
    assert_eq!(lines(&drift(&clone_of(&scratch, &[]), &before)), missed);
    scratch.git(&["stash", "--quiet"]);
    assert_eq!(lines(&drift(&scratch, &before)), missed);
}

#[test]
fn committing_or_uncommitting_unchanged_files_makes_nothing_stale() {
    let scratch = project();
    scratch.write("cart.py", "edited");
    scratch.write("new.py", "new");
    scratch.remove("tax.py");
    let before = now(&scratch);
    let id = scratch.commit("Fix the cart");
    assert_eq!(lines(&drift(&scratch, &before)), [format!("1 commit since: {id} `Fix the cart`.")]);
    let after = now(&scratch);
    for mode in ["--soft", "--mixed"] {
        scratch.git(&["reset", "--quiet", mode, before.commit.as_deref().unwrap()]);
        let expected = format!("This checkout lacks 1 commit that the handoff had, up to {id}.");
        assert_eq!(lines(&drift(&scratch, &after)), [expected]);
    }
}

#[test]
fn named_files_get_a_line_and_others_are_counted() {
    let scratch = project();
    scratch.write("tax.py", "RATE = 20\n");
    let before = now(&scratch);
    scratch.write("README.md", "x");
    assert!(!drift(&scratch, &before).code_changed());
    scratch.write("cart.py", "edited");
    scratch.git(&["checkout", "--", "tax.py"]);
    let drift = drift(&scratch, &before);
    assert_eq!(lines(&drift), ["`cart.py` was edited (uncommitted).", "2 other files changed: `README.md`, `tax.py`."]);
    assert!(drift.code_changed() && drift.touches("./tax.py") && !drift.touches("tax"));
}

#[test]
fn a_named_file_is_followed_when_it_moves() {
    let scratch = project();
    let before = now(&scratch);
    scratch.remove("cart.py");
    assert_eq!(lines(&drift(&scratch, &before)), ["`cart.py` is gone (uncommitted)."]);
    scratch.write("shop/basket.py", CART);
    assert_eq!(lines(&drift(&scratch, &before)), ["`cart.py` moved to `shop/basket.py` (uncommitted)."]);
    scratch.write("shop/basket.py", &format!("{CART}# more\n"));
    scratch.commit("Move");
    assert_eq!(lines(&drift(&scratch, &before))[1..], ["`cart.py` moved to `shop/basket.py` and was edited."]);
}

#[test]
fn a_branch_is_left_renamed_or_deleted() {
    let scratch = project();
    scratch.git(&["checkout", "--quiet", "-b", "fix"]);
    let before = now(&scratch);
    let after = |arguments: &[&str]| {
        scratch.git(arguments);
        lines(&drift(&scratch, &before)).join(" ")
    };
    assert_eq!(
        after(&["checkout", "--detach"]),
        "This checkout is on a detached commit; the handoff was written on `fix`."
    );
    assert_eq!(after(&["checkout", "fix"]), "");
    assert_eq!(after(&["branch", "-m", "fix-1"]), "The branch `fix` was renamed to `fix-1`.");
    assert_eq!(after(&["branch", "-m", "fix/2"]), "The branch `fix` was renamed to `fix/2`.");
    assert!(after(&["checkout", "main"]).ends_with("This checkout is on `main`; the handoff was written on `fix/2`."));
    assert_eq!(
        after(&["branch", "-D", "fix/2"]),
        "The branch `fix` was deleted, or never came here; this checkout is on `main`."
    );
}

#[test]
fn rewritten_history_is_told_from_changed_content() {
    let scratch = project();
    let before = now(&scratch);
    scratch.git(&["commit", "--quiet", "--amend", "--message", "Begin"]);
    let drift = drift(&scratch, &before);
    assert!(lines(&drift)[0].starts_with("History was rewritten or has diverged: the branch lacks 1 commit"));
    assert!(!drift.code_changed());
}

#[test]
fn without_git_named_files_are_still_compared() {
    let scratch = Scratch::without_git();
    scratch.write("cart.py", CART);
    let before = now(&scratch);
    assert_eq!(lines(&drift(&scratch, &before)), NOTHING);
    scratch.write("cart.py", "edited");
    assert_eq!(lines(&drift(&scratch, &before)), ["`cart.py` was edited."]);
    scratch.remove("cart.py");
    scratch.write("shop/basket.py", CART);
    assert_eq!(lines(&drift(&scratch, &before)), ["`cart.py` moved to `shop/basket.py`."]);
}

#[test]
fn a_missing_git_or_folder_is_said_and_is_no_error() {
    let scratch = project();
    let before = now(&scratch);
    scratch.write("cart.py", "edited");
    let mut context = scratch.context();
    context.env = context.env.with("PATH", "/nowhere");
    let drift = since(&context, &scratch.root, &before, scratch.clock);
    assert_eq!((lines(&drift), drift.unknown.is_some()), (vec!["`cart.py` was edited.".into()], true));
    let gone = scratch.root.join("gone");
    let captured = capture(&context, &gone, &["cart.py".into()], Moment::Now);
    assert!(since(&context, &gone, &captured.baseline, scratch.clock).unknown.unwrap().contains("folder is not here"));
}

#[test]
fn a_repository_without_commits() {
    let scratch = Scratch::new();
    scratch.write("cart.py", CART);
    let before = now(&scratch);
    assert_eq!(lines(&drift(&scratch, &before)), NOTHING);
    scratch.write("tax.py", "x");
    let id = scratch.commit("Start");
    assert_eq!(
        lines(&drift(&scratch, &before)),
        [&format!("1 commit since: {id} `Start`."), "1 file changed: `tax.py`."]
    );
}

#[test]
fn another_clone_a_worktree_and_a_subfolder() {
    let scratch = project();
    let before = now(&scratch);
    assert_eq!(lines(&drift(&clone_of(&scratch, &["--config", "core.autocrlf=true"]), &before)), NOTHING);
    let linked = Scratch::without_git();
    scratch.git(&["worktree", "add", "--quiet", "-b", "side", linked.root.to_str().unwrap()]);
    assert_eq!(lines(&drift(&linked, &before)), ["This checkout is on `side`; the handoff was written on `main`."]);
    scratch.write("cart.py", "edited");
    scratch.write("shop/a.py", "a");
    scratch.commit("Edit");
    let shallow = drift(&clone_of(&scratch, &["--depth=1"]), &before);
    assert!(lines(&shallow)[0].ends_with("is not in this shallow clone.") && shallow.unknown.is_some());
    assert_eq!(lines(&shallow)[1], "`cart.py` was edited.");
    scratch.write("shop/a.py", "edited");
    scratch.write("tax.py", "b");
    assert_eq!(capture(&scratch.context(), &scratch.root.join("shop"), &[], Moment::Now).uncommitted, ["a.py"]);
}

#[test]
fn thousands_of_changes_take_a_few_lines() {
    let mut scratch = project();
    let paths: Vec<_> = (0..1_200).map(|number| format!("made/{number}.txt")).collect();
    let clean = capture(&scratch.context(), &scratch.root, &paths, Moment::Now).baseline;
    paths.iter().for_each(|path| scratch.write(path, path));
    let all = lines(&drift(&scratch, &clean));
    assert!(all.len() == 11 && all[10].starts_with("1,190 other files changed"), "{all:?}");
    let dirty = now(&scratch);
    assert!(serde_saphyr::to_string(&dirty).unwrap().len() < 1_200);
    assert_eq!(lines(&drift(&scratch, &dirty)), NOTHING);
    scratch.wait();
    scratch.write("made/999.txt", "edited");
    assert_eq!(lines(&drift(&scratch, &dirty)), ["1 file changed: `made/999.txt`."]);
    scratch.remove("made/999.txt");
    assert!(drift(&scratch, &dirty).code_changed());
}

#[cfg(unix)]
#[test]
fn paths_never_lead_outside_the_project() {
    let scratch = project();
    scratch.write("../secret", "one");
    std::os::unix::fs::symlink("..", scratch.root.join("up")).unwrap();
    std::os::unix::fs::symlink("../secret", scratch.root.join("link")).unwrap();
    let outside = scratch.root.with_file_name("secret").display().to_string();
    let named = ["../secret", "up/secret", "link", ".git/config", &outside].map(String::from);
    let mut before = capture(&scratch.context(), &scratch.root, &named, Moment::Now).baseline;
    assert_eq!(before.named.iter().map(|file| &file.path).collect::<Vec<_>>(), ["up/secret", "link"]);
    before.named.push(String::from("0000000000 ../secret").try_into().unwrap());
    scratch.write("../secret", "two");
    assert_eq!(lines(&drift(&scratch, &before)), NOTHING);
    before.commit = Some("--output=made".into());
    assert!(drift(&scratch, &before).unknown.is_some() && !scratch.root.join("made").exists());
}

#[test]
fn a_past_moment_is_told_from_the_reflog_and_file_times() {
    let mut scratch = project();
    let start = scratch.git(&["rev-parse", "--short=12", "HEAD"]);
    scratch.write("cart.py", "the session's edit");
    let ended = scratch.wait();
    assert_eq!(lines(&drift(&scratch, &then(&scratch, ended).baseline)), NOTHING);
    scratch.write("tax.py", "a later edit");
    scratch.git(&["checkout", "--quiet", "-b", "later"]);
    let id = scratch.commit("Go on");
    let captured = then(&scratch, ended);
    assert_eq!((captured.baseline.commit.clone(), captured.uncommitted), (Some(start), vec!["cart.py".into()]));
    let expected = [
        "This checkout is on `later`; the handoff was written on `main`.",
        &format!("1 commit since: {id} `Go on`."),
        "1 file changed: `tax.py`.",
    ];
    let found = drift(&scratch, &captured.baseline);
    assert_eq!((lines(&found), found.unknown), (expected.map(String::from).to_vec(), None));
    scratch.write("cart.py", "a later edit");
    assert!(drift(&scratch, &then(&scratch, ended).baseline).touches("cart.py"));
}

#[test]
fn a_past_moment_that_cannot_be_told_says_so() {
    let mut scratch = project();
    let ended = scratch.wait();
    scratch.write("cart.py", CART);
    assert!(then(&scratch, ended).baseline.unknown.unwrap().contains("Uncommitted edits may be lost"));
    assert!(then(&clone_of(&scratch, &[]), ended).baseline.unknown.unwrap().contains("commit dates"));
    assert!(then(&scratch, Timestamp::UNIX_EPOCH).baseline.unknown.unwrap().contains("history here starts after"));
}

#[test]
fn a_foreign_file_counts_from_its_last_commit_or_else_its_time() {
    let mut scratch = project();
    scratch.write("STATE.md", "Next: the cart");
    scratch.commit("Note the state");
    let foreign = |scratch: &Scratch| {
        let named = ["cart.py".into(), "never/there.py".into()];
        let drift = since_file(&scratch.context(), &scratch.root.join("STATE.md"), &named);
        assert_eq!(drift.unknown, None);
        lines(&drift)
    };
    assert_eq!(foreign(&scratch), NOTHING);
    scratch.wait();
    scratch.write("cart.py", "edited");
    let ids = ["a", "b", "c", "d"].map(|subject| scratch.commit(subject));
    let commits = format!("4 commits since, most recently {} `d`, {} `c`, {} `b`.", ids[3], ids[2], ids[1]);
    assert_eq!(foreign(&scratch), [&commits, "`cart.py` was edited."]);
    scratch.wait();
    scratch.write("STATE.md", "Next: tax");
    assert_eq!(foreign(&scratch), NOTHING);
}

#[test]
fn a_foreign_file_names_paths_from_its_own_folder_too() {
    let named = ["plan.md", "../tax.py", "README.md", "old.md", "never.md"].map(String::from);
    let edited = ["`web/docs/plan.md` was edited.", "`web/tax.py` was edited.", "`README.md` was edited."];
    for (mut scratch, has_git) in [(Scratch::new(), true), (Scratch::without_git(), false)] {
        let files = ["web/docs/plan.md", "web/tax.py", "README.md"];
        for path in files.into_iter().chain(["web/docs/old.md", "web/docs/STATE.md"]) {
            scratch.write(path, path);
        }
        has_git.then(|| scratch.commit("Note the state"));
        scratch.wait();
        files.iter().for_each(|path| scratch.write(path, "edited"));
        scratch.remove("web/docs/old.md");
        has_git.then(|| scratch.commit("Go on"));
        let drift = since_file(&scratch.context(), &scratch.root.join("web/docs/STATE.md"), &named);
        assert_eq!(drift.unknown, None);
        match has_git {
            true => assert!(lines(&drift)[1..4] == edited && lines(&drift)[4].starts_with("`web/docs/old.md`")),
            false => assert_eq!(lines(&drift), edited),
        }
    }
}

fn state(drift: &Drift) -> Vec<String> {
    drift.state.iter().map(state::State::describe).collect()
}

#[test]
fn an_operation_under_way_is_told_with_its_conflicts() {
    for (operation, named) in [("rebase", "A rebase"), ("merge", "A merge"), ("cherry-pick", "A cherry-pick")] {
        let scratch = project();
        scratch.git(&["branch", "fix"]);
        scratch.write("tax.py", "RATE = 20\n");
        scratch.commit("On main");
        scratch.git(&["checkout", "--quiet", "fix"]);
        scratch.write("tax.py", "RATE = 300\n");
        scratch.commit("On fix");
        scratch.try_git(&[operation, "main"]);
        let drift = drift(&scratch, &now(&scratch));
        let under_way = format!("**{named} is under way**, until `git {operation} --continue`.");
        assert_eq!(state(&drift), [&under_way, "**Conflicts** are unresolved in `tax.py`."]);
        assert_eq!(drift.unchanged(), "No file has changed since.");
    }
}

#[test]
fn only_the_sessions_stashes_and_later_ones_are_told() {
    let mut scratch = project();
    let mut stash = || {
        scratch.wait();
        scratch.write("tax.py", &scratch.clock.to_string());
        scratch.git(&["stash", "--quiet"]);
        scratch.clock
    };
    let [_old, own, _later] = [stash(), stash(), stash()];
    let stashes = stashes_made_at(&scratch.context(), &scratch.root, &[own]);
    let drift = since(&scratch.context(), &scratch.root, &Baseline { stashes, ..now(&scratch) }, own);
    assert_eq!(state(&drift), ["The session left work in `stash@{1}`.", "Work was stashed since, in `stash@{0}`."]);
}

#[test]
fn an_edit_in_a_submodule_is_a_change() {
    let (scratch, library) = (project(), project());
    let url = library.root.to_str().unwrap();
    scratch.git(&["-c", "protocol.file.allow=always", "submodule", "--quiet", "add", url, "vendor/lib"]);
    scratch.commit("Add the library");
    let before = now(&scratch);
    assert_eq!(lines(&drift(&scratch, &before)), NOTHING);
    scratch.write("vendor/lib/tax.py", "RATE = 20\n");
    assert_eq!(lines(&drift(&scratch, &before)), ["1 file changed: `vendor/lib/tax.py`."]);
    assert_eq!(lines(&drift(&scratch, &now(&scratch))), NOTHING);
}

#[test]
fn without_git_no_more_is_claimed_than_was_compared() {
    let scratch = Scratch::without_git();
    scratch.write("cart.py", CART);
    assert!(drift(&scratch, &now(&scratch)).unchanged().starts_with("The files that it names are unchanged"));
    assert!(drift(&scratch, &Baseline::default()).unchanged().ends_with("cannot be told."));
}
