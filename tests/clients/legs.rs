//! `handoff run --relay` takes one task through several sessions, with nothing installed in any client.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use crate::lab::{Client, Lab, Request, Step, decide, say, shell, usage_limit};

const TASK: &str = "# Price the quokka\n\nIt costs 42.\n\n## Verify\n- `grep -q 42 price.txt`\n";
const WRAP_UP: &str = "a fresh agent takes over from you";
const RULE: &str = "Never touch the wombat.";
const NOTES: &str =
    "## Next action\nAdd the second digit.\n\n## Constraints\n- Never touch the wombat.\n\nRESULT: fail";

fn shop() -> Lab {
    let lab = Lab::start();
    lab.write("price.txt", "0\n");
    lab.commit("Add a price");
    lab.write("../task.md", TASK);
    lab
}

/// An agent that works on past the smart zone until it is asked for notes, however many steps that takes on a
/// loaded machine. Its next session is given `afterwards`.
fn outgrows_its_context(afterwards: fn(&Request) -> Step) -> impl Iterator<Item = Step> {
    let has_written_notes = Arc::new(AtomicBool::new(false));
    (0..60).map(move |_| {
        let has_written_notes = has_written_notes.clone();
        decide(move |request| {
            if request.text.contains(WRAP_UP) {
                has_written_notes.store(true, Ordering::Relaxed);
                say(NOTES).at(131_000)
            } else if has_written_notes.load(Ordering::Relaxed) {
                afterwards(request)
            } else {
                shell("echo 4 > price.txt; sleep 1").at(130_000)
            }
        })
    })
}

#[track_caller]
fn relay(lab: &Lab, clients: &[Client], endings: &[&str]) -> Value {
    let names: Vec<_> = clients.iter().map(|client| client.name()).collect();
    let with = |client: &Client| format!("--with={}={}", client.name(), client.permissions().join(" "));
    let (names, with): (_, Vec<_>) = (names.join(","), clients.iter().map(with).collect());
    let mut arguments = vec!["run", &names, "../task.md", "--relay", "--json", "--timeout", "15m"];
    arguments.extend(with.iter().map(String::as_str));
    let done = lab.run(&arguments);
    let report = done.json();
    let ended: Vec<_> = report["legs"].as_array().unwrap().iter().map(|leg| leg["ending"].as_str().unwrap()).collect();
    assert_eq!((done.code, &ended[..]), (0, endings), "{done:#?}");
    report
}

#[test]
fn a_task_outlives_the_zone_a_limit_and_a_false_claim() {
    let lab = shop();
    lab.model.script(Client::Claude, outgrows_its_context(|_| usage_limit()));
    let (wrong, right) = (shell("echo 41 > price.txt"), shell("echo 42 > price.txt"));
    lab.model.script(Client::Codex, [wrong, say("All pass.\nRESULT: ok"), right, say("Now it is 42.\nRESULT: ok")]);
    let report =
        relay(&lab, &[Client::Claude, Client::Codex], &["zone_with_notes", "limit", "false_claim", "verified"]);

    let last_leg = &lab.model.requests(Client::Codex)[2];
    last_leg.assert_news(&["It costs 42.", RULE, "`grep -q 42 price.txt` **failed**"]);
    last_leg.assert_lacks(WRAP_UP);
    let pickup = lab.run(&["pickup", report["folder"].as_str().unwrap()]).ok();
    assert!(["Leg 1: claude, 131,", "Leg 4: codex", RULE].iter().all(|told| pickup.contains(told)), "{pickup}");
}

for_clients!(is_asked_for_notes_in_its_own_session: codex copilot gemini opencode pi);
fn is_asked_for_notes_in_its_own_session(client: Client) {
    let lab = shop();
    let finish = |request: &Request| match request.text.contains("echo 42") {
        true => say("RESULT: ok"),
        false => shell("echo 42 > price.txt"),
    };
    lab.model.script(client, outgrows_its_context(finish));
    relay(&lab, &[client], &["zone_with_notes", "verified"]);
    let requests = lab.model.requests(client);
    requests.iter().find(|request| request.text.contains(WRAP_UP)).unwrap().assert_has("echo 4 > price.txt");
    requests.last().unwrap().assert_has(RULE);
}
