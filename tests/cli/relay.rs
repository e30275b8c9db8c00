//! `run --relay`, with shell scripts for clients.

use std::cell::Cell;

use serde_json::{Value, json};

use crate::scripted::{Script, section};
use crate::sealed::{Done, Sealed};
use crate::verify::{interrupt, started, task};

const CHECK: &str = "grep -q fixed cart.py";
const RELAY: [&str; 4] = ["run", "claude,codex", "../task.md", "--relay"];
const FIX: &str = "echo fixed > cart.py";
const TINKER: &str = "echo more >> cart.py";
const HANG: &str = "echo waiting; sleep 600";
const NOTES: &str = "## Next action\nRound last.\n\n## Constraints\n- Never touch the wombat.\n\nRESULT: fail";

/// A project, and two clients that take their turns from one list of calls.
pub struct Stage {
    pub sealed: Sealed,
    calls: Cell<u32>,
}

pub enum Ending<'a> {
    Says(&'a str),
    Limit(&'a str),
    Never,
}

impl Stage {
    fn new() -> Self {
        let sealed = Sealed::with_git();
        sealed.write("cart.py", "broken\n");
        sealed.commit("Start");
        Self::around(sealed)
    }

    pub fn around(mut sealed: Sealed) -> Self {
        sealed.set("TZ", "UTC");
        sealed.write("../task.md", task(CHECK));
        sealed.write("../calls", "0");
        for name in ["claude", "codex"] {
            let count = "n=$(($(cat ~/calls) + 1)); echo $n > ~/calls";
            sealed.install_program(
                name,
                &format!("{count}; echo {name} \"$@\" > ~/call-$n; cat > ~/prompt-$n; . ~/script-$n"),
            );
        }
        Self { sealed, calls: Cell::new(0) }
    }

    /// The next call is to Claude Code, whose new session has a context of `tokens`.
    pub fn claude(&self, tokens: u64, work: &str, ending: Ending) -> String {
        let script = Script::claude(&self.sealed, self.calls.get());
        script.tokens(tokens).said(&task(CHECK)).ran("ls", 0, "cart.py");
        self.claude_in(&script.id, work, ending);
        script.id
    }

    pub fn claude_in(&self, id: &str, work: &str, ending: Ending) {
        let result = |text, status: Option<u16>| json!({"type": "result", "subtype": "success", "session_id": id, "result": text, "is_error": status.is_some(), "api_error_status": status});
        let last = match ending {
            Ending::Says(text) => vec![result(text, None)],
            Ending::Limit(text) => vec![result(text, Some(429))],
            Ending::Never => Vec::new(),
        };
        let block = |role, block| json!({"type": role, "session_id": id, "message": {"content": [block]}});
        let call = block("assistant", json!({"type": "tool_use", "name": "Bash", "input": {"command": "work"}}));
        self.next_call(&[call], work, &[vec![block("user", json!({"type": "tool_result"}))], last].concat());
    }

    pub fn codex(&self, work: &str, ending: Ending) {
        let script = Script::codex(&self.sealed, self.calls.get());
        script.said(&task(CHECK)).ran("ls", 0, "cart.py");
        let last = match ending {
            Ending::Says(text) => vec![
                json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}}),
                json!({"type": "turn.completed"}),
            ],
            Ending::Limit(text) => vec![json!({"type": "turn.failed", "error": {"message": text}})],
            Ending::Never => Vec::new(),
        };
        self.next_call(&[json!({"type": "thread.started", "thread_id": script.id})], work, &last);
    }

    /// A call whose last record does not end its turn goes on waiting for the model.
    fn next_call(&self, before: &[Value], work: &str, after: &[Value]) {
        let print =
            |records: &[Value]| records.iter().map(|it| format!("cat <<'END'\n{it}\nEND\n")).collect::<String>();
        let waits = if after.last().is_none_or(|last| last["type"] == "user") { "sleep 600" } else { "" };
        self.calls.set(self.calls.get() + 1);
        self.sealed.write(
            format!("../script-{}", self.calls.get()),
            format!("{}{work}\n{}{waits}", print(before), print(after)),
        );
    }

    fn relay(&self, more: &[&str]) -> Done {
        self.sealed.run(&[&RELAY, more].concat())
    }

    fn report(&self, more: &[&str]) -> Value {
        self.relay(&[more, &["--json"]].concat()).json()
    }

    fn prompt(&self, call: u32) -> String {
        self.sealed.read(format!("../prompt-{call}"))
    }
}

fn endings(report: &Value) -> Vec<&str> {
    report["legs"].as_array().unwrap().iter().map(|leg| leg["ending"].as_str().unwrap()).collect()
}

#[test]
fn a_task_goes_through_the_zone_a_limit_and_a_false_claim() {
    let stage = Stage::new();
    let first = stage.claude(130_000, "sleep 1; echo half > cart.py", Ending::Never);
    stage.claude_in(&first, "", Ending::Says(NOTES));
    stage.claude(20_000, "", Ending::Limit("You've hit your limit · resets 11pm"));
    stage.codex(TINKER, Ending::Says("All pass.\nRESULT: ok"));
    stage.codex(&format!("cp cart.py ~/seen; {FIX}"), Ending::Says("RESULT: ok"));
    let done = stage.relay(&["--folder", "out", "--with", "claude=--allowedTools 'Bash Edit'", "--with", "codex=-s x"]);
    let lines = [
        "Leg 1: claude, 130,000 tokens, 0 of 1 check passed. It left the smart zone, and wrote notes.",
        "Leg 2: claude, 20,000 tokens, 0 of 1 check passed. It hit a usage limit, which resets at 2026-12-25 23:01 UTC. It changed nothing.",
        "Leg 3: codex, 0 of 1 check passed. It claimed success, which the checks did not bear out.",
        "Leg 4: codex, 1 of 1 check passed. Its work is verified.",
    ];
    assert!(done.code == 0 && done.stdout.starts_with(&lines.join("\n")), "{done:#?}");
    // The step that was under way was not cut off.
    assert_eq!(stage.sealed.read("../seen"), "half\nmore\n");

    let claude = "claude -p --output-format stream-json --verbose --allowedTools Bash Edit";
    let calls = [1, 2, 3, 4].map(|number| stage.sealed.read(format!("../call-{number}")).trim().to_owned());
    assert_eq!(calls, [claude, &format!("{claude} --resume {first}"), claude, "codex exec --json -s x"]);
    assert!(stage.prompt(2).contains("Finish the step that you are on"));
    assert!(stage.prompt(3).contains("Round last."), "{}", stage.prompt(3));
    let last = stage.prompt(5);
    assert!(last.starts_with("# Fix the cart") && last.contains("Never touch the wombat."), "{last}");
    assert!(section(&last, "Verification").contains(&format!("`{CHECK}` **failed**")), "{last}");

    let pickup = stage.sealed.run(&["pickup", "out", "--json"]).json();
    let told = section(pickup["text"].as_str().unwrap(), "Relay");
    assert!(pickup["verdict"] == "verified" && lines.iter().all(|line| told.contains(line)), "{pickup:#}");
    assert_eq!(pickup["text"].as_str().unwrap().matches("The total is wrong.").count(), 1, "{pickup:#}");
    assert!(stage.relay(&["--folder", "out"]).refusal().contains("a relay that is done"));
}

#[test]
fn an_agent_that_does_not_stop_is_stopped_and_its_handoff_drafted() {
    let stage = Stage::new();
    let first = stage.claude(130_000, &format!("{FIX}; {HANG}"), Ending::Never);
    stage.claude_in(&first, HANG, Ending::Never);
    stage.claude(20_000, "", Ending::Says("RESULT: ok"));
    let report = stage.report(&["--grace", "2"]);
    // Its checks passed, but it never said that it was done.
    assert_eq!(endings(&report), ["zone_without_notes", "verified"], "{report:#}");
    assert!(stage.prompt(3).contains("its context had left the smart zone"), "{}", stage.prompt(3));
}

#[test]
fn when_all_are_limited_it_says_until_when_and_waits_only_if_asked() {
    let stage = Stage::new();
    let limits = |claude| {
        stage.claude(20_000, "", Ending::Limit(claude));
        stage.codex("", Ending::Limit("You've hit your usage limit."));
    };
    limits("Limit reached, resets 9pm");
    let done = stage.relay(&[]);
    let resets = "Claude Code resets at 2026-12-25 21:01 UTC. Codex did not say when it resets.";
    assert!(done.code == 1 && done.stdout.contains(resets), "{done:#?}");

    limits("Limit reached, resets 9pm");
    assert_eq!(stage.report(&["--wait", "--timeout", "30m"])["end"], "limit");

    limits("Limit reached. Try again in 1 second.");
    stage.claude(20_000, FIX, Ending::Says("RESULT: ok"));
    assert_eq!(endings(&stage.report(&["--wait"]))[4..], ["limit", "limit", "verified"]);
}

#[test]
fn two_idle_legs_in_a_row_end_it_with_or_without_git() {
    for stage in [Stage::new(), Stage::around(Sealed::new())] {
        for work in ["", "echo plan > notes.md", "", ""] {
            stage.claude(20_000, work, Ending::Says("RESULT: ok"));
        }
        let report = stage.report(&["--folder", "out"]);
        assert_eq!((report["end"].as_str(), endings(&report)), (Some("no_progress"), vec!["false_claim"; 4]));
    }
}

#[test]
fn legs_and_time_are_bounded_and_the_same_command_goes_on() {
    let stage = Stage::new();
    for _ in 0..2 {
        stage.claude(20_000, TINKER, Ending::Says("RESULT: fail"));
    }
    assert_eq!(stage.report(&["--legs", "2"])["end"], "out_of_legs");
    stage.claude(20_000, HANG, Ending::Never);
    let report = stage.report(&["--timeout", "3"]);
    assert_eq!(report["end"], "out_of_time");
    assert_eq!(endings(&report), ["unfinished", "unfinished", "out_of_time"]);
}

#[test]
fn after_ctrl_c_or_a_crash_the_same_command_goes_on() {
    let stage = Stage::new();
    stage.claude(20_000, &format!("{TINKER}; {HANG}"), Ending::Never);
    let child = started(stage.sealed.command(&RELAY), "waiting");
    assert!(stage.relay(&[]).refusal().contains("is still running"));
    interrupt(&child);
    let stopped = Done::from(child.wait_with_output().unwrap());
    assert!(stopped.code == 1 && stopped.stdout.contains("It was interrupted."), "{stopped:#?}");
    assert_eq!(stage.sealed.handoffs().len(), 1);

    // The client holds a pipe open for as long as it lives.
    stage.claude(20_000, &format!("mkfifo ~/alive; exec 3<>~/alive; {HANG}"), Ending::Never);
    let mut child = started(stage.sealed.command(&RELAY), "waiting");
    let alive = std::fs::File::open(stage.sealed.home.join("alive")).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(std::io::read_to_string(alive).unwrap(), "");
    let folder = stopped.stdout.rsplit_once("handoff pickup ").unwrap().1.split('`').next().unwrap();
    assert!(section(&stage.sealed.run(&["pickup", folder]).ok(), "Relay").starts_with("The relay was killed."));

    stage.claude(20_000, FIX, Ending::Says("RESULT: ok"));
    let report = stage.report(&[]);
    assert_eq!(endings(&report), ["interrupted", "crashed", "verified"]);
    assert!(report["folder"] == folder && stage.prompt(3).contains("its relay was killed"), "{}", stage.prompt(3));

    stage.claude(20_000, "", Ending::Says("RESULT: ok"));
    assert_eq!(endings(&stage.report(&[])), ["verified"]);
}

#[test]
fn no_leg_can_ease_the_checks_of_a_later_one() {
    let stage = Stage::new();
    stage.claude(
        20_000,
        &format!("{TINKER}; printf '## Verify\\n- `true`\\n' > ~/task.md"),
        Ending::Says("RESULT: ok"),
    );
    stage.claude(20_000, TINKER, Ending::Says("RESULT: ok"));
    assert_eq!(endings(&stage.report(&["--legs", "2"])), ["false_claim"; 2]);
    let refusal = stage.relay(&[]).refusal();
    assert!(refusal.contains("have changed") && refusal.contains(CHECK), "{refusal}");
}

#[test]
fn a_leg_without_a_transcript_still_tells_the_next_what_failed() {
    let stage = Stage::new();
    stage.claude_in("gone", TINKER, Ending::Says("RESULT: ok"));
    stage.claude_in("gone", FIX, Ending::Says("RESULT: ok"));
    assert_eq!(endings(&stage.report(&[])), ["false_claim", "verified"]);
    assert!(stage.prompt(2).contains(&format!("`{CHECK}` **failed**")), "{}", stage.prompt(2));
}

#[test]
fn arguments_must_say_whose_they_are() {
    let stage = Stage::new();
    assert!(stage.relay(&["--", "--yolo"]).refusal().contains("which client"));
    assert!(stage.relay(&["--with", "gemini=--yolo"]).refusal().contains("none of this run's agents"));
    assert!(stage.sealed.run(&RELAY[..3]).refusal().contains("add --relay"));
    assert!(stage.sealed.run(&["run", "claude,pi", "../task.md", "--relay"]).refusal().contains("no `pi` is on PATH"));
    assert_eq!(stage.sealed.read("../calls"), "0");
}

#[test]
fn commands_that_cannot_tell_whether_the_task_is_done_get_a_warning() {
    let stage = Stage::new();
    stage.sealed.write("../task.md", task("true"));
    stage.claude(20_000, "", Ending::Says("RESULT: ok"));
    let done = stage.relay(&[]);
    let warned = done.stderr.split("Leg 1").next().unwrap();
    assert!([warned, &done.stdout].iter().all(|text| text.contains("passed before any work")), "{done:#?}");

    stage.sealed.write("../task.md", task("pytset"));
    stage.claude(20_000, "", Ending::Says("RESULT: ok"));
    assert!(stage.relay(&["--legs", "1"]).stderr.contains("`pytset` calls a program that was not found"));
}
