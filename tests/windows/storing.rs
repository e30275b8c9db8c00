//! Writing and picking up, and where that is kept.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::home;
use crate::scripted::Script;
use crate::sealed::{Done, Sealed};

const NOTES: &str = "## Next action\nRound the VAT in `cart.py`.\n";

fn leave_handoff(sealed: &Sealed) -> Script<'_> {
    let script = Script::claude(sealed, 1);
    script.said("Port the shop. Never push.").edit("cart.py", "total = 1\n").reply("Half done.");
    script.write(NOTES);
    script
}

#[test]
fn a_handoff_is_kept_in_local_app_data_and_no_command_shows_a_verbatim_path() {
    let sealed = home();
    leave_handoff(&sealed);
    assert!(sealed.run(&["pickup"]).ok().contains("Round the VAT"));
    assert!(sealed.run(&["search", "shop"]).ok().contains("Port the shop"));
    for command in ["store", "list", "sessions", "board", "pickup", "export", "install claude", "doctor", "demo"] {
        let done = sealed.run(&command.split(' ').collect::<Vec<_>>());
        assert!(done.code < 2 && !(done.stdout.clone() + &done.stderr).contains(r"\\?\"), "{command}: {done:#?}");
    }
    let kept = sealed.files_in(&sealed.home.join("AppData/Local/handoff"));
    assert!(kept.keys().any(|name| name.starts_with(r"state\projects\project-") && name.ends_with(".md")));
    assert!(kept.keys().any(|name| name.starts_with(r"cache\")));
    assert!(!sealed.home.join(".local").exists() && !sealed.home.join(".cache").exists());
}

#[test]
fn a_store_in_the_earlier_place_and_spelling_stays_in_use() {
    let sealed = home();
    let script = leave_handoff(&sealed);
    let verbatim = format!(r"\\?\{}", sealed.project.display());
    let hash: String = Sha256::digest(&verbatim)[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    let (new, old) = (sealed.home.join("AppData/Local/handoff/state"), sealed.home.join(".local/state/handoff"));
    fs::create_dir_all(old.parent().unwrap()).unwrap();
    fs::rename(&new, &old).unwrap();
    let log = old.join(format!("projects/project-{hash}/records.jsonl"));
    let records = sealed.read(&log).replace(&json!(sealed.project).to_string(), &json!(verbatim).to_string());
    assert!(records.contains(r"\\\\?\\"));
    fs::write(log, records).unwrap();

    let done = sealed.run(&["pickup"]);
    assert!(done.stdout.contains("Round the VAT") && !format!("{done:?}").contains(r"\\?\\"), "{done:#?}");
    script.said("And the cart.").write(NOTES);
    assert!(!new.exists());
}

#[test]
fn writers_take_turns() {
    let sealed = home();
    let scripts: Vec<_> = (1..=4).map(|number| Script::claude(&sealed, number)).collect();
    let ids: Vec<_> = scripts.iter().map(|script| &script.said("Port the shop.").reply("Half done.").id).collect();
    std::thread::scope(|scope| {
        for id in ids {
            scope.spawn(|| sealed.run(&["write", "--session", id, "--store", "out"]).ok());
        }
    });
    assert_eq!((sealed.handoffs().len(), sealed.files_in(&sealed.project.join("out")).len()), (4, 4));
}

#[test]
fn a_copy_for_committing_names_no_folder_of_this_machine() {
    let sealed = home();
    sealed.write(".handoff.toml", "store = \"handoffs\"");
    let slashed = sealed.project.to_str().unwrap().replace('\\', "/");
    let in_git_bash = format!("/{}{}", slashed[..1].to_lowercase(), &slashed[2..]);
    let script = Script::claude(&sealed, 1);
    script.said("Port the shop.").reply("Half done.");
    script.write(&format!(
        "## Next action\nCompare {}\\a.py, {slashed}/b.py and {in_git_bash}/c.py.\n",
        sealed.project.display()
    ));
    let copy = sealed.files_in(&sealed.project.join("handoffs")).into_values().next().unwrap();
    assert!(copy.contains("Compare a.py, b.py and c.py."), "{copy}");
}

#[test]
fn a_hook_saves_a_session_at_its_end_and_greets_the_next() {
    let sealed = home();
    let fire = |script: &Script, mut payload: Value| {
        payload["session_id"] = json!(script.id);
        payload["transcript_path"] = json!(script.path);
        payload["cwd"] = json!(sealed.project.to_str().unwrap().to_lowercase());
        Done::of(sealed.command(&["hook", "claude"]).env("CLAUDE_PID", "7"), payload.to_string().as_bytes()).ok()
    };
    let first = Script::claude(&sealed, 1);
    first.at("19:50").said("Port the shop.").edit("cart.py", "total = 1\n").ran("pytest", 1, "1 failed in 0.1s");
    fire(&first, json!({"hook_event_name": "SessionEnd", "reason": "clear"}));
    assert_eq!(sealed.handoffs().len(), 1);
    let greeting = fire(&Script::claude(&sealed, 2), json!({"hook_event_name": "SessionStart", "source": "clear"}));
    assert!(greeting.contains("Port the shop"), "{greeting}");
}
