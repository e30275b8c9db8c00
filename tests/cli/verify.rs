//! `verify`, and what later pickups make of its result.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::scripted::{Script, section};
use crate::sealed::Sealed;

pub fn task(commands: &str) -> String {
    format!("# Fix the cart\n\nThe total is wrong.\n\n## Verify\n```sh\n{commands}\n```\n")
}

/// Starts `command`, and gives it once its progress has shown `line`.
pub fn started(mut command: Command, line: &str) -> Child {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(progress.any(|shown| shown.unwrap().trim() == line));
    child
}

pub fn interrupt(child: &Child) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), rustix::process::Signal::INT).unwrap();
}

/// Starts a grandchild that ignores a polite request to end, and that holds the pipe `alive` open while it lives.
pub const STUBBORN: &str = "mkfifo ~/alive; (trap '' TERM; exec 3<>~/alive; echo waiting; sleep 600) & wait";

/// Reading a pipe ends once nobody holds it open for writing.
pub fn assert_all_ended(sealed: &Sealed) {
    use rustix::fs::{Mode, OFlags, open};
    let pipe = open(sealed.home.join("alive"), OFlags::RDONLY | OFlags::NONBLOCK, Mode::empty()).unwrap();
    assert_eq!(rustix::io::read(pipe, &mut [0]), Ok(0));
}

#[test]
fn each_command_runs_in_its_folder_and_cannot_hide_a_failure() {
    let sealed = Sealed::with_git();
    sealed.write("web/page", "");
    sealed.write("tests.sh", "echo 'Ran 2 tests in 0.1s'; echo 'FAILED (failures=1)'");
    let commands = "# first\ntest -f \\\n  tests.sh\nfalse | cat\nfalse; true\nsh tests.sh\ncat\ncd web\ntest -f page";
    sealed.write("docs/HANDOFF.md", task(commands));
    let done = sealed.run_with_input(&["verify", "docs/HANDOFF.md", "--json"], "never read");
    let report = done.json();
    let outcomes: Vec<_> = report["commands"].as_array().unwrap().iter().map(|it| it["outcome"].clone()).collect();
    assert_eq!(outcomes, ["passed", "failed", "failed", "failed", "passed", "passed"], "{done:#?}");
    assert_eq!(report["commands"][3]["detail"], "It exited with 0; the output says `FAILED (failures=1)`.");
    assert_eq!((done.code, report["outcome"].as_str()), (1, Some("failed")));
    assert!(done.stderr.contains("[4/6] $ sh tests.sh\n  Ran 2 tests") && !done.stderr.contains("never read"));
}

#[test]
fn printing_a_failure_or_going_on_after_it_is_no_pass() {
    let sealed = Sealed::new();
    for (commands, outcome) in [
        ("test -f nope; echo \"exit: $?\"", "failed"),
        ("test -d .; echo \"exit: $?\"", "passed"),
        ("test -f nope; test $? = 1", "passed"),
        ("test -f nope; echo $? | grep -q 1", "passed"),
        ("test -d .; code=$?; echo $code; exit $code", "passed"),
        ("test -f nope; code=$?; echo $code", "unknown"),
        ("test -f nope && echo PASS || echo FAIL", "unknown"),
        ("if test -f nope; then echo yes; else echo no; fi", "unknown"),
        ("test -d . && echo PASS", "passed"),
        ("test -d . || { echo FAIL; exit 1; }", "passed"),
        ("ls nope || true", "failed"),
        ("ls nope 2>/dev/null || echo 'żle' || :", "failed"),
        ("(ls nope || ls .) | cat", "failed"),
        ("ls . || true", "passed"),
        ("[[ -f nope || -d . ]] && (( 0 || 1 )) && test 'a || b' != c", "passed"),
        ("bash -c 'ls nope || true'", "unknown"),
        ("bash -c 'ls nope | cat'", "unknown"),
        ("eval 'ls nope || true'", "unknown"),
        ("ls . | cat", "passed"),
        ("ls nope &", "unknown"),
        ("ls nope | cat &", "unknown"),
        ("ls nope & wait", "unknown"),
        ("ls nope & wait $!", "failed"),
        ("ls . & wait $!", "passed"),
        ("ls nope & ls .", "passed"),
        ("here=$(ls); echo $here", "passed"),
        ("true &\ntest -f nope && echo ok\ntrue", "failed"),
        ("true &\n! test -d .\ntrue", "failed"),
        ("true &\ntest -f nope\ntest $? = 1\ntest -d . && echo ok\nwait", "passed"),
    ] {
        sealed.write("HANDOFF.md", task(commands));
        assert_eq!(sealed.run(&["verify", "HANDOFF.md", "--json"]).json()["outcome"], outcome, "{commands}");
    }
}

#[test]
fn a_result_goes_stale_with_the_markdown_that_it_reads() {
    for sealed in [Sealed::with_git(), Sealed::new()] {
        let is_stale = || section(&sealed.run(&["pickup", "HANDOFF.md"]).ok(), "Verification").contains("**stale**");
        for command in ["grep -q shop docs/cart.md", "grep -rq shop docs/", "grep -q shop docs/*.md"] {
            sealed.write("docs/cart.md", "shop");
            sealed.write("HANDOFF.md", task(command));
            sealed.run(&["verify", "HANDOFF.md"]).ok();
            sealed.write("NOTES.md", command);
            assert_eq!(is_stale(), command.contains('*'), "{command}");
            sealed.write("docs/cart.md", "broken");
            assert!(is_stale(), "{command}");
        }
    }
}

#[test]
fn nothing_to_verify_is_said_plainly() {
    let sealed = Sealed::new();
    sealed.write("HANDOFF.md", "# Cart\n## Verify\n- Look at the page\n");
    let done = sealed.run(&["verify", "HANDOFF.md"]);
    assert!(done.stderr.contains("Look at the page"));
    assert_eq!(done.ok(), "Nothing to verify: HANDOFF.md has no Verify commands.\n");
}

#[test]
fn a_run_of_no_tests_proves_nothing() {
    let sealed = Sealed::new();
    sealed.write("HANDOFF.md", task("go test ./..."));
    sealed.install_program("go", "printf '?   \\tshop\\t[no test files]\\n'");
    let done = sealed.run(&["verify", "HANDOFF.md"]);
    assert_eq!(done.code, 1, "{done:#?}");
    assert!(done.stdout.contains("`go test ./...` proved nothing. No tests ran"), "{done:#?}");
}

#[test]
fn secrets_are_neither_run_nor_shown() {
    let sealed = Sealed::new();
    let (token, body) = (format!("ghp_{}", "aB3dE5gH7".repeat(4)), "Zm9vYmFy".repeat(8));
    let key = format!("-----BEGIN {0}-----\n{body}\n{body}\n-----END {0}-----", "PRIVATE KEY");
    sealed.write("leak", format!("{key}\nusing {token}\n"));
    sealed.write("HANDOFF.md", task(&format!("touch ran && echo {token}\ncat leak && false")));
    let done = sealed.run(&["verify", "HANDOFF.md"]);
    assert!(!sealed.project.join("ran").exists());
    assert!(done.stdout.contains("holds a redacted value"));
    let shown = format!("{done:?}{}", sealed.run(&["pickup", "HANDOFF.md"]).ok());
    assert!(shown.contains("using [REDACTED") && !shown.contains(&token) && !shown.contains(&body), "{shown}");
}

#[test]
fn a_timeout_ends_the_whole_group() {
    let sealed = Sealed::new();
    sealed.write("HANDOFF.md", task(STUBBORN));
    let done = sealed.run(&["verify", "HANDOFF.md", "--timeout", "2s"]);
    assert_eq!(done.code, 1);
    assert!(done.stdout.contains("It timed out after 2s"), "{done:#?}");
    assert_all_ended(&sealed);
}

#[test]
fn the_settings_give_the_timeout() {
    let sealed = Sealed::new();
    sealed.write("HANDOFF.md", task("sleep 600"));
    sealed.write(".handoff.toml", "verify.timeout = 0.1");
    assert!(sealed.run(&["verify", "HANDOFF.md"]).stdout.contains("It timed out after 100ms"));
    assert!(sealed.run(&["verify", "HANDOFF.md", "--timeout", "soon"]).refusal().contains("as in 90s"));
}

#[test]
fn ctrl_c_ends_the_whole_group_and_records_nothing() {
    let sealed = Sealed::new();
    sealed.write("HANDOFF.md", task(STUBBORN));
    let child = started(sealed.command(&["verify", "HANDOFF.md"]), "waiting");
    interrupt(&child);
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(2));
    assert_all_ended(&sealed);
    assert_eq!(section(&sealed.run(&["pickup", "HANDOFF.md"]).ok(), "Verification"), "");
}

#[test]
fn what_came_with_the_repository_wants_trust() {
    let sealed = Sealed::with_git();
    let elsewhere = sealed.home.join("tmp");
    sealed.write("HANDOFF.md", format!("---\nhandoff: 1\nref: 7k2mq4\n---\n{}", task("touch ~/ran")));
    sealed.write("run/task.md", task("touch ~/ran"));
    sealed.write("run/exit_code", "0");
    sealed.write("run/cwd", elsewhere.to_str().unwrap());
    sealed.write("../outside.md", task("touch ~/ran"));
    std::os::unix::fs::symlink("../outside.md", sealed.project.join("link.md")).unwrap();
    std::os::unix::fs::symlink(sealed.project.join("HANDOFF.md"), elsewhere.join("way-in.md")).unwrap();
    sealed.commit("Clone");
    let assert_refused = || {
        for target in ["HANDOFF.md", "HANDOFF.md#verify", "run", "run/task.md", "link.md", "../tmp/way-in.md"] {
            sealed.run(&["pickup", target]).ok();
            let refusal = sealed.run(&["verify", target]).refusal();
            assert!(refusal.contains("\n    touch ~/ran\n") && refusal.contains("--trust"), "{refusal}");
        }
        assert!(!sealed.home.join("ran").exists());
    };
    assert_refused();
    sealed.write(".git/HEAD", "damaged, so that git cannot tell");
    assert_refused();
    assert_eq!(
        sealed.run(&["verify", "run", "--trust"]).ok(),
        "- `touch ~/ran` passed.\nVerified: 1 command passed.\n"
    );
}

#[test]
fn our_own_committed_handoff_needs_no_trust() {
    let sealed = Sealed::with_git();
    sealed.write("docs/handoffs/2026-01-01-old.md", "# Old\n");
    let script = Script::claude(&sealed, 1);
    script.said("Fix the cart.");
    let written = script.handoff(&["write", "--json", "--notes", "-"], "## Goal\nA cart\n## Verify\n- `true`\n").json();
    sealed.commit("Hand off");
    assert!(sealed.run(&["verify", written["path"].as_str().unwrap()]).ok().ends_with("1 command passed.\n"));
}

#[test]
fn notes_run_only_what_they_offer_for_verifying() {
    let sealed = Sealed::with_git();
    let script = Script::claude(&sealed, 1);
    script.said("Fix the cart.");
    let block = "```sh\ntouch deployed\n```";
    let verify = format!("- `true`\n\nExpected output:\n{block}\nDo not run:\n- `touch deployed`\n");
    let reference = script.write(&format!("## Commands\n{block}\n## How to run\n{block}\n## Verify\n{verify}"));
    assert_eq!(sealed.run(&["verify", &reference]).ok(), "- `true` passed.\nVerified: 1 command passed.\n");
    assert_eq!(section(&sealed.run(&["pickup", &reference]).ok(), "Notes: Commands"), block);
}

#[test]
fn a_named_file_is_judged_in_the_checkout_that_holds_it() {
    let sealed = Sealed::with_git();
    sealed.write("docs/handoffs/2026-01-01-old.md", "# Old\n");
    sealed.write("cart.py", "fixed");
    let script = Script::claude(&sealed, 1);
    script.said("Fix the cart.");
    let notes = "## Goal\nA cart\n## Verify\n- `grep -q fixed cart.py`\n";
    let written = script.handoff(&["write", "--json", "--notes", "-"], notes).json();
    let name = written["path"].as_str().unwrap().rsplit('/').next().unwrap();
    sealed.commit("Hand off");
    sealed.git(&["clone", "-q", ".", "../clone"]);
    sealed.git(&["worktree", "add", "-q", "../linked"]);
    let file = |checkout: &str| format!("../{checkout}/docs/handoffs/{name}");
    for checkout in ["clone", "linked"] {
        sealed.write(format!("../{checkout}/cart.py"), "broken");
        let text = sealed.run(&["pickup", &file(checkout)]).ok();
        assert!(section(&text, "Changed since this was written").contains("cart.py"), "{text}");
    }
    assert_eq!(sealed.run(&["verify", &file("linked")]).code, 1);
    assert!(sealed.run(&["verify", &file("clone")]).refusal().contains("--trust"));
    assert_eq!(sealed.run(&["verify", &file("clone"), "--trust"]).code, 1);
}

#[test]
fn a_pass_shows_in_pickups_until_code_changes() {
    let sealed = Sealed::with_git();
    sealed.install_program("pytest", "grep -q fixed cart.py");
    let script = Script::claude(&sealed, 1);
    script.said("Fix the cart.").edit("cart.py", "broken").ran("pytest", 1, "1 failed in 0.1s").reply("I give up.");
    let reference = script.write("");
    sealed.write("cart.py", "fixed");
    sealed.run(&["verify", &reference]).ok();

    sealed.write("NOTES.md", "Markdown is no code.");
    sealed.commit("Fix");
    let text = sealed.run(&["pickup", &reference]).ok();
    assert!(section(&text, "Verification").ends_with("No code has changed since.\n- `pytest` passed."), "{text}");
    assert!(section(&text, "Next action").starts_with("`pytest` now passes"), "{text}");
    assert!(!text.contains("**failed**"), "{text}");

    sealed.write("cart.py", "broken again");
    let text = sealed.run(&["pickup", &reference]).ok();
    assert!(section(&text, "Verification").contains("**stale**: code has changed since"), "{text}");
    assert!(section(&text, "Next action").starts_with("Make `pytest` pass."), "{text}");
}

#[test]
fn a_failure_ranks_first_however_full_the_handoff() {
    let sealed = Sealed::with_git();
    let script = Script::claude(&sealed, 1);
    script.said("Fix the cart.");
    let rules: String = (0..400).map(|number| format!("- Never touch the file of quokka number {number}.\n")).collect();
    let passing: String = (0..60).map(|number| format!("test {number} -lt 1000 -a -n a-long-enough-word\n")).collect();
    let notes =
        format!("## Next action\nShip it.\n## Constraints\n{rules}## Verify\n```sh\n{passing}test -f cart.py\n```\n");
    let reference = script.write(&notes);
    assert_eq!(sealed.run(&["verify", &reference]).code, 1);
    let text = sealed.run(&["pickup", &reference]).ok();
    assert!(text.len() <= 9_500);
    assert!(section(&text, "Verification").lines().nth(1).unwrap().starts_with("- `test -f cart.py` **failed**"));
    assert!(section(&text, "Next action").starts_with("First make `test -f cart.py` pass"), "{text}");
}

#[test]
fn without_git_a_result_goes_stale_with_the_code_or_the_commands() {
    let sealed = Sealed::new();
    let standing = || section(&sealed.run(&["pickup", "HANDOFF.md"]).ok(), "Verification").to_owned();
    sealed.write("HANDOFF.md", task("true"));
    sealed.run(&["verify", "HANDOFF.md"]).ok();
    assert!(standing().contains("No code has changed since."));
    sealed.write("cart.py", "new");
    assert!(standing().contains("**stale**: code has changed since"));
    sealed.run(&["verify", "HANDOFF.md"]).ok();
    sealed.write("HANDOFF.md", task("true\nfalse"));
    assert!(standing().contains("**stale**: the commands have changed since"));
}
