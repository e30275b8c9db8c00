use super::*;
use crate::evidence::drift::{self, Moment};
use crate::git::scratch::Scratch;
use crate::session::{self, Command, Event, EventKind, Exit, Occasion};

const PASSES: &str = "Totals round down (passed: `python3 -m unittest`)";
const PASSED: &str = "Ran 2 tests in 0.001s\n\nOK\n";
const FAILED: &str = "Ran 2 tests in 0.001s\n\nFAILED (failures=1)\n";

/// A session at work in a project, an hour an event.
struct Work {
    scratch: Scratch,
    session: Session,
}

impl Work {
    fn new() -> Self {
        Self::in_project(Scratch::new())
    }

    fn in_project(scratch: Scratch) -> Self {
        scratch.write("cart.py", "def total():\n    return 1\n");
        let session = Session { cwd: Some(scratch.root.clone()), ..Session::default() };
        Self { scratch, session }
    }

    fn then(mut self, kind: EventKind) -> Self {
        self.session.events.push(Event { id: "".into(), time: Some(self.scratch.wait()), in_subagent: false, kind });
        self
    }

    fn ran(self, line: &str, code: i32, output: &str) -> Self {
        self.then(Command::ended(line, Exit::Code(code), output).into())
    }

    fn edited(self, path: &str) -> Self {
        self.then(EventKind::Edit { path: path.into(), change: session::Change::Modified })
    }

    fn heard(self, text: &str) -> Self {
        self.then(EventKind::Said { text: text.into(), occasion: Occasion::Prompt })
    }

    fn grade(&self, fact: &str) -> Grade {
        let context = self.scratch.context();
        let ledger = Ledger::of(&self.session, &context.settings);
        grade(
            fact,
            &Grounds {
                context: &context,
                root: &self.scratch.root,
                session: &self.session,
                ledger: &ledger,
                later_edits: &LaterEdits::default(),
            },
        )
    }

    /// "holds", or the mark and the reason.
    fn verdict(&self, fact: &str) -> String {
        match self.grade(fact) {
            Grade::Holds { .. } => "holds".into(),
            Grade::Demoted { mark, why, .. } => format!("{mark}: {why}"),
        }
    }
}

#[test]
fn a_check_holds_with_the_outcome_that_it_had() {
    let passed = Work::new().edited("cart.py").ran("python3 -m unittest", 0, PASSED);
    assert_eq!(passed.grade(PASSES), Grade::Holds { event: Some(EventNumber::at(1)) });
    assert!(passed.verdict("X (failed: `python3 -m unittest`)").starts_with("Contradicted"));
    let failed = passed.ran("python3 -m unittest", 1, FAILED);
    assert_eq!(failed.verdict("X (failed: `python3 -m unittest`)"), "holds");
}

#[test]
fn a_piped_failure_contradicts() {
    let work = Work::new().ran("python3 -m unittest 2>&1 | tail -3", 0, FAILED);
    let Grade::Demoted { mark, why, settle } = work.grade(PASSES) else { panic!() };
    assert_eq!((mark, settle.as_deref()), (Mark::Contradicted, Some("python3 -m unittest")));
    assert!(why.contains("[e1]") && why.contains("FAILED (failures=1)"), "{why}");
}

#[test]
fn a_check_that_never_ran_or_hid_its_end_supports_nothing() {
    let echoed = Work::new().ran("echo 'python3 -m unittest'", 0, PASSED);
    assert_eq!(echoed.verdict(PASSES), "Unsupported: `python3 -m unittest` never ran in this session.");
    let hidden = Work::new().ran("python3 -m unittest 2>&1 | head -1", 0, "..\n");
    assert!(hidden.verdict(PASSES).starts_with("Unsupported: How `python3 -m unittest` ended is not known"));
    assert_eq!(hidden.verdict("All tests pass."), "Unsupported: It cites no evidence.");
}

#[test]
fn a_pass_before_the_last_edit_is_stale() {
    let work = Work::new().ran("python3 -m unittest", 0, PASSED).edited("cart.py");
    assert_eq!(work.verdict(PASSES), "Stale: `python3 -m unittest` passed [e1], but files changed after that [e2].");
}

#[test]
fn so_is_one_before_an_edit_that_only_the_files_time_shows() {
    let stale = "Stale: `python3 -m unittest` passed [e2], but `cart.py` was written after that.";
    let work = Work::new();
    work.scratch.commit("Start");
    let work = work.edited("cart.py").ran("python3 -m unittest", 0, PASSED);
    work.scratch.write("snapshot.txt", "written by the check itself");
    let work = work.heard("Hand off");
    work.scratch.write("notes.md", "Markdown does not count");
    work.scratch.write("cart.py", "def total():\n    return 1\n");
    assert_eq!(work.verdict(PASSES), "holds");
    work.scratch.write("cart.py", "edited by hand");
    assert_eq!(work.verdict(PASSES), stale);
    work.scratch.commit("Edit by hand");
    assert_eq!(work.verdict(PASSES), stale);
    let work = Work::in_project(Scratch::without_git()).edited("cart.py").ran("python3 -m unittest", 0, PASSED);
    work.scratch.write("cart.py", "edited by hand");
    assert_eq!(work.verdict(PASSES), stale);
}

#[test]
fn a_quote_must_be_the_persons() {
    let work = Work::new()
        .heard("Keep\nintegers, and don’t touch total(). 不要改测试。")
        .then(EventKind::Reply("Use floats.".into()));
    for quote in ["keep integers", "Keep … don't touch total()", "keep [REDACTED:token] don't touch", "不要改测试"]
    {
        assert_eq!(
            work.grade(&format!("X (said: \"{quote}\")")),
            Grade::Holds { event: Some(EventNumber::at(0)) },
            "{quote}"
        );
    }
    for quote in ["keep integer", "touch … keep", "keep total", "…"] {
        assert_eq!(
            work.verdict(&format!("X (said: \"{quote}\")")),
            "Unsupported: The person never said that in this session."
        );
    }
    assert_eq!(work.verdict("X (said: \"use floats\")"), "Unsupported: The agent said that [e2], not the person.");
}

#[test]
fn a_file_and_its_line_must_exist() {
    let work = Work::new();
    work.scratch.write("docs/plan.md", "# Plan\n## Roll-out\n");
    work.scratch.write("C#/a.cs", "class A {}");
    let whole = format!("{}/cart.py:1", work.scratch.root.display());
    for place in ["cart.py", "./cart.py:1-2", "cart.py:total", "docs", "docs/plan.md#roll-out", "C#/a.cs:1", &whole] {
        assert_eq!(work.verdict(&format!("X (file: `{place}`)")), "holds", "{place}");
    }
    assert_eq!(work.verdict("X (file: `cart.py:3`)"), "Unsupported: `cart.py` has 2 lines, so no line 3.");
    assert_eq!(work.verdict("X (file: `tax.py:3`)"), "Unsupported: `tax.py` is not in the project.");
    assert_eq!(work.verdict("X (file: `docs/plan.md#scope`)"), "Unsupported: `docs/plan.md` has no section `scope`.");
}

#[cfg(unix)]
#[test]
fn a_file_outside_the_project_is_not_read() {
    let work = Work::new();
    work.scratch.write("../secret", "one line");
    std::os::unix::fs::symlink("../secret", work.scratch.root.join("link")).unwrap();
    for place in ["../secret", "../missing", "link", ".git/config", "~/secret"] {
        assert_eq!(
            work.verdict(&format!("X (file: `{place}:9`)")),
            format!("Unsupported: `{place}` leads outside the project.")
        );
    }
}

#[test]
fn a_commit_must_be_in_the_history() {
    let work = Work::new();
    let fact = format!("X (commit: {})", work.scratch.commit("Start"));
    assert_eq!(work.verdict(&fact), "holds");
    work.scratch.git(&["commit", "--quiet", "--amend", "--message", "Begin"]);
    assert!(work.verdict(&fact).starts_with("Stale"));
    assert_eq!(work.verdict("X (commit: 4f2a9c1)"), "Unsupported: The repository has no commit `4f2a9c1`.");
    assert_eq!(work.verdict("X (commit: --all)"), "Unsupported: `--all` is not a commit's hash.");
}

#[test]
fn the_gravest_citation_decides() {
    let work = Work::new().ran("python3 -m unittest", 1, FAILED);
    assert!(
        work.verdict("X (file: `cart.py`) (file: `tax.py`) (passed: `python3 -m unittest`)")
            .starts_with("Contradicted")
    );
}

#[test]
fn drift_makes_stale_only_the_facts_that_it_touches() {
    let Work { scratch, .. } = Work::new();
    let context = scratch.context();
    let before = drift::capture(&context, &scratch.root, &[], Moment::Now).baseline;
    let absolute = format!("X (file: `{}/cart.py`)", scratch.root.display());
    let stale = || {
        let drift = drift::since(&context, &scratch.root, &before, scratch.clock);
        [PASSES, "X (file: `cart.py:2`)", &absolute, "X (file: `a.md`)", "X (said: \"y\")"]
            .map(|fact| made_stale(&Item::note(&crate::markdown::Block::bullet(fact)), &drift))
    };
    scratch.write("a.md", "x");
    assert_eq!(stale(), [false, false, false, true, false]);
    scratch.write("cart.py", "edited");
    assert_eq!(stale(), [true, true, true, true, false]);
}
