//! Every later release opens all of `tests/fixtures/store-1`, which release 0.1 wrote in the course of [`history`].
//!
//! Never regenerate it: a new format gets a new fixture. In its records and receipt, `~` stands for the home folder.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::drafting::{GREEN, RED, TESTS};
use crate::scripted::{Script, section};
use crate::sealed::{Sealed, fixture};

/// What the person's Gemini CLI settings were before `install`. Only the receipt knows that the empty table is theirs.
const SETTINGS: &str = "{\n  \"hooks\": {}\n}\n";

fn start_project(sealed: &Sealed) {
    sealed.write("cart.py", "rounds twice\n");
    sealed.commit("Start");
}

/// One of each kind of document and record. Gives the refs of the successor's handoff and of the fork.
pub fn history(sealed: &Sealed) -> [String; 2] {
    start_project(sealed);
    let first = Script::claude(sealed, 1);
    first.said("Make the cart round only once. Never change the signature of total().");
    first.tool("Read", json!({"file_path": sealed.project.join("cart.py")}), "rounds twice", false);
    first.tool("TodoWrite", json!({"todos": [{"content": "Round the refunds", "status": "pending"}]}), "Done", false);
    first.ran(TESTS, 1, RED).edit("cart.py", "rounds once\n").ran(TESTS, 0, GREEN);
    let original = first.write(&format!(
        "# Cart rounding\n## Next action\nRound the refunds.\n## Decisions\n- Keep cents.\n\
         ## Verified facts\n- The suite is green (passed: `{TESTS}`)\n"
    ));

    let second = Script::codex(sealed, 2);
    second.said("Pick up the work on the cart, please.").handoff(&["pickup", &original], "").ok();
    let fork = second.handoff(&["fork", "how the cart rounds VAT", "--json"], "").json();
    let fork = fork["ref"].as_str().unwrap().to_owned();
    let side = Script::claude(sealed, 3);
    side.said("Take the side task, please.").handoff(&["pickup", &fork], "").ok();
    side.handoff(&["return", "--notes", "-"], "## Decisions\n- VAT rounds half up.\n").ok();
    second.handoff(&["pickup"], "").ok();
    let successor =
        second.write("# Refunds\n## Next action\nShip it.\n## Run / Verify\n```sh\ngrep -q once cart.py\n```\n");
    sealed.run(&["verify", &successor]).ok();

    let unwritten = Script::claude(sealed, 4);
    unwritten.said("Rename the basket to cart in the docs.").reply("Begun.");
    sealed.run(&["pickup", "--session", &unwritten.id]).ok();
    let finished = Script::claude(sealed, 5).said("Update the copyright year, please.").reply("Updated.").write("");
    sealed.run(&["close", &finished]).ok();
    [successor, fork]
}

fn install(sealed: &Sealed) {
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_handoff"), sealed.home.join("bin/handoff")).unwrap();
    sealed.write("../.gemini/settings.json", SETTINGS);
    sealed.run(&["install", "gemini"]).ok();
}

/// The machine as release 0.1 left it.
fn restored() -> Sealed {
    let sealed = Sealed::with_git();
    start_project(&sealed);
    sealed.write("cart.py", "rounds once\n");
    install(&sealed);
    let digest: String =
        Sha256::digest(sealed.project.to_str().unwrap())[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    for (name, text) in sealed.files_in(&fixture("store-1")) {
        let place = match name.split_once('/') {
            Some(("project", name)) => format!(".local/state/handoff/projects/project-{digest}/{name}"),
            Some(("transcripts", name)) => format!("transcripts/{name}"),
            _ => format!(".local/state/handoff/{name}"),
        };
        sealed.write(sealed.home.join(place), text.replace("~/", &format!("{}/", sealed.home.display())));
    }
    sealed
}

fn ref_of(rows: &[Value], title: &str) -> String {
    rows.iter().find(|row| row["title"] == title).unwrap()["ref"].as_str().unwrap().to_owned()
}

#[test]
fn every_document_opens_in_the_state_that_it_had() {
    let sealed = restored();
    let mut found = Vec::new();
    for row in sealed.handoffs() {
        let text = |key: &str| row[key].as_str().unwrap();
        found.push(format!("{} {} {} {}", text("kind"), text("state"), text("agent"), row["automatic"]));
        let shown = sealed.run(&["show", text("ref")]);
        assert_eq!((shown.stdout, shown.stderr.as_str()), (sealed.read(text("path")), ""));
        let pickup = sealed.run(&["pickup", text("ref"), "--json"]).json();
        assert!(pickup["ref"] == row["ref"] && pickup["drift"] == json!([]), "{pickup}");
        assert!(pickup["text"].as_str().unwrap().lines().next().unwrap().ends_with(text("title")), "{pickup}");
    }
    found.sort();
    let expected = [
        "continue closed claude false",
        "continue open codex false",
        "continue picked_up claude true",
        "continue superseded claude false",
        "fork returned codex false",
        "return delivered claude false",
    ];
    assert_eq!(found, expected);
}

#[test]
fn its_facts_pointers_fingerprints_and_verification_still_work() {
    let sealed = restored();
    let rows = sealed.handoffs();
    let (original, successor) = (ref_of(&rows, "Cart rounding"), ref_of(&rows, "Refunds"));
    let pickup = sealed.run(&["pickup", &successor]).ok();
    assert!(section(&pickup, "Goal").contains("Never change the signature"), "{pickup}");
    assert!(section(&pickup, "Decisions").contains("Keep cents."), "{pickup}");
    assert!(
        section(&pickup, "Verification").contains("No code has changed since.\n- `grep -q once cart.py`"),
        "{pickup}"
    );
    assert!(section(&sealed.run(&["pickup", &original]).ok(), "Verified facts").contains("The suite is green"));
    assert!(sealed.run(&["recall", &format!("{original}:e1")]).ok().contains("Make the cart round only once."));
    sealed.write("cart.py", "rounds never\n");
    assert!(sealed.run(&["pickup", &original]).ok().contains("`cart.py` was edited"));

    let next = Script::claude(&sealed, 6);
    next.said("Go on with the refunds, please.").handoff(&["pickup", &successor], "").ok();
    assert!(sealed.run(&["show", &next.write("")]).ok().contains("Keep cents."));
}

#[test]
fn its_install_receipt_still_restores_the_settings() {
    let sealed = restored();
    sealed.run(&["uninstall"]).ok();
    assert_eq!(sealed.read("../.gemini/settings.json"), SETTINGS);
    assert!(fs::exists(sealed.home.join(".agents")).is_ok_and(|exists| !exists));
}
