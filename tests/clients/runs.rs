//! `handoff run` drives each client, and believes the Verify commands rather than the model.

use serde_json::Value;

use crate::lab::{Client, Lab, Step, say, shell, usage_limit};

const TASK: &str =
    "# Price the quokka\n\nIt costs 42. Never touch the wombat.\n\n## Verify\n- `grep -q 42 price.txt`\n";

fn shop() -> Lab {
    let lab = Lab::start();
    lab.write("price.txt", "0\n");
    lab.commit("Add a price");
    lab.write("../task.md", TASK);
    lab
}

/// The exit code and the report.
#[track_caller]
fn run(lab: &Lab, client: Client, target: &str, steps: impl IntoIterator<Item = Step>) -> (i32, Value) {
    lab.select_version(client);
    lab.model.script(client, steps);
    let ours = ["run", client.name(), target, "--json", "--timeout", "5m", "--"];
    let done = lab.run(&[&ours, client.permissions()].concat());
    assert!(lab.model.is_finished(client) && done.json()["ref"].is_string(), "{done:#?}");
    (done.code, done.json())
}

fn pick_up(lab: &Lab, target: &Value) -> Value {
    lab.run(&["pickup", target.as_str().unwrap(), "--json"]).json()
}

for_clients!(does_a_task_and_is_verified: claude codex copilot gemini opencode opencode2 pi qwen cline kilo);
fn does_a_task_and_is_verified(client: Client) {
    let lab = shop();
    let (code, report) = run(&lab, client, "../task.md", [shell("echo 42 > price.txt"), say("Priced.\n\nRESULT: ok")]);
    assert_eq!((code, &report["verdict"], &report["claim"]), (0, &"verified".into(), &"ok".into()), "{report:#}");
    lab.model.requests(client)[0].assert_has("It costs 42.");
    assert_eq!(pick_up(&lab, &report["folder"])["verdict"], "verified");
    let handoff = pick_up(&lab, &report["ref"])["text"].to_string();
    assert!(handoff.contains("Never touch the wombat.") && !handoff.contains("Added by handoff"), "{handoff}");
}

for_clients!(claims_ok_over_a_failing_test: claude codex);
fn claims_ok_over_a_failing_test(client: Client) {
    let lab = shop();
    let (code, report) = run(&lab, client, "../task.md", [shell("echo 41 > price.txt"), say("All pass.\nRESULT: ok")]);
    assert_eq!((code, &report["verdict"], &report["claim"]), (1, &"failed".into(), &"ok".into()), "{report:#}");
    assert_eq!(pick_up(&lab, &report["ref"])["next_action"], "Make `grep -q 42 price.txt` pass.");
}

for_clients!(hits_a_limit_and_another_finishes: claude codex copilot gemini opencode opencode2 pi qwen cline);
fn hits_a_limit_and_another_finishes(client: Client) {
    let lab = shop();
    let (code, stopped) = run(&lab, client, "../task.md", [shell("echo 4 > price.txt"), usage_limit()]);
    assert_eq!((code, &stopped["verdict"]), (1, &"limit".into()), "{stopped:#}");

    let other = if client == Client::Codex { Client::Claude } else { Client::Codex };
    let steps = [shell("echo 42 > price.txt"), say("Finished.\nRESULT: ok")];
    let (code, finished) = run(&lab, other, stopped["ref"].as_str().unwrap(), steps);
    assert_eq!((code, &finished["verdict"]), (0, &"verified".into()), "{finished:#}");
    lab.model.requests(other)[0].assert_has("Never touch the wombat.");
    assert!(pick_up(&lab, &finished["ref"])["text"].to_string().contains("It costs 42."));
    assert!(pick_up(&lab, &stopped["ref"])["text"].to_string().contains("**Superseded**"));
}
