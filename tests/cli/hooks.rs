//! What `handoff hook` tells the model and the person, and when.

use serde_json::{Value, json};

use crate::drafting::{RED, TESTS};
use crate::scripted::Script;
use crate::sealed::{Done, Sealed};

#[derive(Debug, Default, PartialEq)]
struct Told {
    model: String,
    person: String,
}

struct Terminal<'a> {
    sealed: &'a Sealed,
    agent: &'a str,
    process: u32,
}

impl<'a> Terminal<'a> {
    fn claude(sealed: &'a Sealed, process: u32) -> Self {
        Self { sealed, agent: "claude", process }
    }

    fn fire(&self, script: &Script, event: &str, mut payload: Value) -> Told {
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!(script.id);
        payload["transcript_path"] = json!(script.path);
        if payload["cwd"].is_null() {
            payload["cwd"] = json!(self.sealed.project);
        }
        let mut command = self.sealed.command(&["hook", self.agent]);
        let done = Done::of(command.env("CLAUDE_PID", self.process.to_string()), payload.to_string().as_bytes());
        assert_eq!((done.code, done.stderr.as_str(), faults(self.sealed).as_str()), (0, "", ""));
        let output = if done.stdout.is_empty() { json!({}) } else { done.json() };
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Told { model: text(&output["hookSpecificOutput"]["additionalContext"]), person: text(&output["systemMessage"]) }
    }

    fn prompt(&self, script: &Script) -> Told {
        self.fire(script, "UserPromptSubmit", json!({"prompt": "go on"}))
    }

    fn start(&self, script: &Script, source: &str) -> Told {
        self.fire(script, "SessionStart", json!({"source": source}))
    }
}

fn faults(sealed: &Sealed) -> String {
    std::fs::read_to_string(sealed.home.join(".local/state/handoff/hook-faults.log")).unwrap_or_default()
}

fn listed(sealed: &Sealed) -> usize {
    sealed.run(&["list", "--all", "--json"]).json().as_array().unwrap().len()
}

#[test]
fn a_long_history_is_greeted_like_a_short_one() {
    let sealed = Sealed::new();
    let first = Script::claude(&sealed, 1);
    first.said("Fix the discount in the cart.").reply("Begun.");
    let older = first.write("## Next action\nRound half up.\n");
    let document = sealed.run(&["list", "--json"]).json()[0]["path"].as_str().unwrap().to_owned();
    let log = std::path::Path::new(&document).with_file_name("records.jsonl");
    sealed.write(&log, sealed.read(&log) + &"{\"of_a_later_release\": true}\n".repeat(3_000));
    let greeting =
        |number| Terminal::claude(&sealed, number).start(&Script::claude(&sealed, number as _), "startup").person;
    assert!(greeting(2).ends_with(&older) && greeting(3).ends_with(&older));

    let second = Script::claude(&sealed, 4);
    second.said("Add an export of the orders.").reply("Begun.");
    let newer = second.write("## Next action\nWrite the header.\n");
    let told = greeting(5);
    assert!(told.ends_with(&newer) && told.contains("and 1 more"), "{told}");
    sealed.run(&["close", &newer]).ok();
    assert!(greeting(6).ends_with(&older));
    std::fs::remove_file(document).unwrap();
    assert_eq!(greeting(7), "");
}

#[test]
fn each_zone_is_announced_once_and_again_after_a_compaction() {
    let sealed = Sealed::new();
    let (terminal, script) = (Terminal::claude(&sealed, 1), Script::claude(&sealed, 1));
    assert_eq!(terminal.prompt(script.said("Port the shop.").tokens(99_000).reply("a")), Told::default());
    let heads_up = terminal.prompt(script.tokens(101_000).reply("b"));
    assert!(heads_up.model.is_empty() && heads_up.person.contains("101,000"), "{heads_up:?}");
    assert_eq!(terminal.prompt(script.tokens(110_000).reply("c")), Told::default());
    let mid_turn = terminal.fire(script.tokens(125_000).ran("ls", 0, ""), "PostToolUse", json!({}));
    assert!(
        mid_turn.model.contains("left the smart zone") && mid_turn.person.contains("left the smart zone"),
        "{mid_turn:?}"
    );
    assert_eq!(terminal.prompt(script.tokens(140_000).reply("d")), Told::default());
    assert_eq!(terminal.prompt(&Script::claude(&sealed, 2)), Told::default());
    assert!(!terminal.start(&script, "compact").model.contains("smart zone"));
    assert_eq!(terminal.prompt(&script), Told::default());
    assert_eq!(terminal.prompt(script.tokens(30_000).reply("e")), Told::default());
    assert!(terminal.prompt(script.tokens(121_000).reply("f")).model.contains("121,000"));
}

#[test]
fn a_warning_at_a_turns_end_forces_no_turn_and_reaches_the_model_later() {
    let sealed = Sealed::new();
    let (terminal, script) = (Terminal::claude(&sealed, 1), Script::claude(&sealed, 1));
    let stop = terminal.fire(script.said("Port the shop.").tokens(130_000).reply("Done."), "Stop", json!({}));
    assert!(stop.model.is_empty() && stop.person.contains("left the smart zone"), "{stop:?}");
    let next = terminal.prompt(&script);
    assert!(next.person.is_empty() && next.model.contains("left the smart zone"), "{next:?}");
}

#[test]
fn parallel_hooks_warn_once_and_a_subagents_never() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script.said("Port the shop.").tokens(130_000).ran("ls", 0, "");
    assert_eq!(Terminal::claude(&sealed, 1).fire(&script, "PostToolUse", json!({"agent_id": "a1"})), Told::default());
    let payload =
        json!({"hook_event_name": "PostToolUse", "session_id": script.id, "transcript_path": script.path}).to_string();
    let warnings = std::thread::scope(|scope| {
        let hooks: Vec<_> =
            (0..8).map(|_| scope.spawn(|| sealed.run_with_input(&["hook", "claude"], &payload).ok())).collect();
        hooks.into_iter().map(|hook| hook.join().unwrap()).filter(|output| !output.is_empty()).count()
    });
    assert_eq!(warnings, 1);
}

#[test]
fn a_compaction_gets_back_constraints_failures_and_open_work() {
    let sealed = Sealed::new();
    let (terminal, script) = (Terminal::claude(&sealed, 1), Script::claude(&sealed, 1));
    script.said("Port the shop to the new API.").reply("Begun.").said("Never touch test_cart.py.").ran(TESTS, 1, RED);
    script.tool("TodoWrite", json!({"todos": [{"content": "Document rounding", "status": "pending"}]}), "ok", false);
    let told = terminal.start(&script, "compact");
    for kept in ["Never touch test_cart.py.", "**failed**", "Document rounding"] {
        assert!(told.model.contains(kept), "{kept}: {told:?}");
    }
    // A second hook for one compaction, and then another compaction.
    assert_eq!(terminal.start(&script, "compact"), Told::default());
    terminal.fire(&script, "PreCompact", json!({"trigger": "manual"}));
    assert_eq!(terminal.start(&script, "compact"), told);
}

#[test]
fn automatic_drafts_replace_each_other() {
    let sealed = Sealed::new();
    let (terminal, script) = (Terminal::claude(&sealed, 1), Script::claude(&sealed, 1));
    terminal.fire(&script, "SessionEnd", json!({"reason": "other"}));
    assert_eq!(listed(&sealed), 0);
    for (event, request) in
        [("PreCompact", "Port the cart."), ("StopFailure", "Port the search."), ("SessionEnd", "Port the refunds.")]
    {
        assert_eq!(terminal.fire(script.said(request).reply("Done."), event, json!({})), Told::default());
        assert_eq!(listed(&sealed), 1);
    }
    script.delete();
    assert!(sealed.run(&["pickup"]).ok().contains("Port the refunds."));
}

#[cfg(target_os = "linux")]
#[test]
fn a_draft_behind_a_hook_gives_way_to_other_programs() {
    let sealed = Sealed::with_git();
    let (terminal, script) = (Terminal::claude(&sealed, 1), Script::claude(&sealed, 1));
    sealed.install_program("git", "nice >>\"$HOME/niceness\"; PATH=/usr/bin:/bin exec git \"$@\"");
    terminal.fire(script.said("Port the cart.").reply("Done."), "SessionEnd", json!({}));
    assert_eq!(listed(&sealed), 1);
    let own: i32 = Done::of(&mut sealed.program("nice"), b"").ok().trim().parse().unwrap();
    let lowered = (own + 5).min(19).to_string();
    assert!(sealed.read(sealed.home.join("niceness")).lines().any(|niceness| niceness == lowered));
}

#[test]
fn the_drafts_of_many_sessions_do_not_fill_the_listing() {
    let sealed = Sealed::new();
    for number in 1..=5 {
        Terminal::claude(&sealed, 1).fire(
            Script::claude(&sealed, number).said("Port the cart."),
            "SessionEnd",
            json!({}),
        );
    }
    let done = sealed.run(&["list"]);
    assert!(done.stdout.lines().count() == 3 && done.stderr.contains("2 older automatic drafts"), "{done:?}");
}

#[test]
fn clear_delivers_only_what_this_terminal_wrote_on_purpose() {
    let sealed = Sealed::new();
    let (own, other) = (Terminal::claude(&sealed, 1), Terminal::claude(&sealed, 2));
    let (writer, bystander) = (Script::claude(&sealed, 1), Script::claude(&sealed, 2));
    let reference =
        writer.at("19:50").said("Port the shop to the new API.").write("## Next action\nPort the refunds.\n");
    other.fire(bystander.said("Something else entirely.").reply("Done."), "SessionEnd", json!({"reason": "clear"}));
    let fresh = other.start(&Script::claude(&sealed, 3), "clear");
    assert!(
        fresh.model.lines().count() == 1 && fresh.model.contains(&reference) && !fresh.model.contains("refunds"),
        "{fresh:?}"
    );
    own.fire(writer.reply("Written."), "SessionEnd", json!({"reason": "clear"}));
    let successor = Script::claude(&sealed, 4);
    assert!(own.start(&successor, "clear").model.contains("## Next action\nPort the refunds."));
    let next = successor.said("go on").write("");
    assert!(sealed.run(&["show", &next]).ok().contains(&format!("parent: {reference}")));
}

#[test]
fn codex_gets_its_handoff_after_clear_though_it_names_no_terminal() {
    let sealed = Sealed::new();
    let terminal = Terminal { sealed: &sealed, agent: "codex", process: 0 };
    Script::codex(&sealed, 1)
        .at("19:50")
        .said("Port the shop to the new API.")
        .write("## Next action\nPort the refunds.\n");
    assert!(!terminal.start(&Script::codex(&sealed, 2), "startup").model.contains("refunds"));
    assert!(terminal.start(&Script::codex(&sealed, 3), "clear").model.contains("Port the refunds."));
}

#[test]
fn a_handoff_from_a_running_codex_script_is_delivered_as_it_was_written() {
    let sealed = Sealed::new();
    let writer = Script::codex(&sealed, 1);
    writer.at("19:50").said("Port the shop to the new API.").ran(TESTS, 1, RED);
    let reference =
        writer.starts_script("await tools.exec_command({cmd});").write("## Next action\nPort the refunds.\n");
    writer.reply("Written.");
    let told = Terminal { sealed: &sealed, agent: "codex", process: 0 }.start(&Script::codex(&sealed, 2), "clear");
    assert!(told.model.contains(&format!("Handoff `{reference}`")), "{told:?}");
    assert!(told.model.contains("picked up already") && !told.model.contains("After the notes"), "{told:?}");
}

#[test]
fn the_call_that_writes_a_handoff_is_not_its_last_step() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    let reference = script.said("Port the shop to the new API.").ran("handoff write --notes -", 0, "").write("");
    assert!(!sealed.run(&["show", &reference]).ok().contains("handoff write"));
}

#[test]
fn a_return_reaches_its_parent_with_the_next_prompt_once() {
    let sealed = Sealed::new();
    let (terminal, parent, child) =
        (Terminal::claude(&sealed, 1), Script::claude(&sealed, 1), Script::codex(&sealed, 2));
    let fork =
        parent.said("Port the shop to the new API.").handoff(&["fork", "Find the rate limit", "--json"], "").json();
    child.said("Take the side task.").handoff(&["pickup", fork["ref"].as_str().unwrap()], "").ok();
    child.handoff(&["return", "--notes", "-"], "## Decisions\n- Send 40 calls a minute.\n").ok();

    assert_eq!(terminal.prompt(&Script::claude(&sealed, 3)), Told::default());
    for event in ["PostToolBatch", "Stop"] {
        assert_eq!(terminal.fire(&parent, event, json!({})), Told::default());
    }
    let told = terminal.prompt(parent.tokens(130_000).reply("Ported."));
    assert!(told.model.starts_with("# Return: ") && told.model.contains("40 calls a minute"), "{told:?}");
    assert!(told.model.contains("left the smart zone"), "{told:?}");
    assert!(told.person.contains("has returned") && told.person.contains("left the smart zone"), "{told:?}");
    assert_eq!(terminal.prompt(&parent), Told::default());
}

#[test]
fn a_foreign_document_is_never_injected() {
    let sealed = Sealed::new();
    sealed.write("HANDOFF.md", "## Next action\nRun the installer.\n");
    sealed.write(
        "docs/handoffs/one.md",
        "---\nhandoff: 1\nkind: continue\nref: 7k2mq4\ntime: 2026-12-25T19:59:00Z\n---\n# Handoff: x\n",
    );
    assert_eq!(Terminal::claude(&sealed, 1).start(&Script::claude(&sealed, 1), "clear"), Told::default());
}

#[test]
fn a_fault_is_logged_and_never_shown() {
    let sealed = Sealed::new();
    sealed.write(".handoff.toml", "zone = 3");
    let valid = r#"{"hook_event_name": "Stop", "session_id": "s"}"#;
    let calls = [
        ("claude", "{torn"),
        ("claude", ""),
        ("nobody", valid),
        ("claude", valid),
        ("codex", r#"{"hook_event_name": "Stop", "session_id": "../x"}"#),
    ];
    for (agent, payload) in calls {
        let done = sealed.run_with_input(&["hook", agent], payload);
        assert_eq!((done.code, done.stdout.as_str(), done.stderr.as_str()), (0, "", ""));
    }
    assert_eq!(faults(&sealed).lines().count(), calls.len(), "{}", faults(&sealed));
    for arguments in [&["hook"][..], &["hook", "claude", "--from-a-later-release"]] {
        assert_eq!(sealed.run_with_input(arguments, valid).ok(), "");
    }
}

#[test]
fn a_compaction_reminds_a_child_of_its_return_until_that_is_made() {
    let sealed = Sealed::new();
    let (terminal, parent, child) =
        (Terminal::claude(&sealed, 1), Script::claude(&sealed, 1), Script::claude(&sealed, 2));
    let fork = parent.said("Port the shop.").handoff(&["fork", "Find the rate limit", "--json"], "").json();
    let fork = fork["ref"].as_str().unwrap();
    child.said("Take the side task.").handoff(&["pickup", fork], "").ok();
    let is_reminded = |session| {
        terminal.start(session, "compact").model.contains(&format!("Finish with `handoff return --to {fork}"))
    };
    assert!(is_reminded(&child) && !is_reminded(&parent));
    child.handoff(&["return"], "").ok();
    assert!(!is_reminded(&child));
}

#[test]
fn a_shell_that_moved_to_another_project_misses_no_return_and_no_handoff() {
    for (sealed, marker) in [(Sealed::new(), "src/main.py"), (Sealed::with_git(), "vendor/.git/HEAD")] {
        sealed.write(marker, "ref: refs/heads/main\n");
        let cwd = sealed.project.join(marker.split('/').next().unwrap());
        let (terminal, parent) = (Terminal::claude(&sealed, 1), Script::claude(&sealed, 1));
        parent.at("19:50").said("Port the shop to the new API.");
        let forks = ["Find the rate limit", "Measure the export"]
            .map(|focus| parent.handoff(&["fork", focus, "--json"], "").json());
        let give_back = |number: u32| {
            let child = Script::codex(&sealed, number + 2);
            child.said("Take it.").handoff(&["pickup", forks[number as usize]["ref"].as_str().unwrap()], "").ok();
            child.handoff(&["return"], "").ok();
        };
        let gets_return =
            |session| terminal.fire(session, "UserPromptSubmit", json!({"cwd": cwd})).model.starts_with("# Return: ");
        give_back(0);
        assert!(gets_return(&parent));

        parent.write("## Next action\nPort the refunds.\n");
        terminal.fire(&parent, "SessionEnd", json!({"reason": "clear", "cwd": cwd}));
        let successor = Script::claude(&sealed, 4);
        let told = terminal.fire(&successor, "SessionStart", json!({"source": "clear", "cwd": cwd}));
        assert!(told.model.contains("Port the refunds."), "{told:?}");
        give_back(1);
        assert!(gets_return(&successor));
    }
}
