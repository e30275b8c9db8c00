//! `fork`, `return` and `list`: a side task goes to another session, and its result comes back once.

use serde_json::json;

use crate::scripted::{Script, section};
use crate::sealed::{Done, Sealed};

const FINDINGS: &str = "## Findings\n- Decimal rounds every rate right (passed: `pytest test_vat.py`)\n\
    - It is faster too (passed: `pytest bench.py`)\n## Decisions\n- Round half up, as the tax office does.\n\
    ## Failed attempts\n- Floats lose a cent at 27%.\n";

/// A session that plans a checkout, and stumbles on the VAT table.
fn planning(sealed: &Sealed) -> Script<'_> {
    let parent = Script::claude(sealed, 1);
    let todos =
        ["Fix the VAT table", "Sketch the payment step"].map(|todo| json!({"content": todo, "status": "pending"}));
    parent
        .said("Plan the new checkout. The checkout must have three steps. Never push to main.")
        .edit("checkout.md", "# Steps\n")
        .tool("TodoWrite", json!({"todos": todos}), "ok", false)
        .reply("The steps are basket, address and payment.")
        .said("Why is the vatTable off by a cent for Hungary?")
        .edit("vat_table.py", "HU = 0.27\n")
        .ran("pytest test_vat_table.py", 1, "FAILED test_vat_table.py::test_hungary\n1 failed in 0.1s")
        .reply("Hungary's rate is stored as a float.")
        .said("Is Poland affected too?")
        .edit("vat_table.py", "HU = 0.27\nPL = 0.23\n")
        .reply("Yes, Poland's rate is a float as well.")
        .said("Put the address form before the basket summary in the checkout.")
        .edit("checkout.md", "# Steps\nAddress first.\n")
        .reply("The address form now comes first.");
    parent
}

#[track_caller]
fn stored(session: &Script, args: &[&str], notes: &str) -> String {
    let with_notes: &[&str] = if notes.is_empty() { &["--json"] } else { &["--json", "--notes", "-"] };
    session.handoff(&[args, with_notes].concat(), notes).json()["ref"].as_str().unwrap().to_owned()
}

/// A Codex session that picks up `fork` and builds the prototype.
fn prototyping<'a>(sealed: &'a Sealed, number: u32, fork: &str) -> Script<'a> {
    let child = Script::codex(sealed, number);
    child.said(&format!("Run `handoff pickup {fork}` and continue."));
    child.handoff(&["pickup", fork], "").ok();
    child.edit("prototype.py", "from decimal import Decimal\n").ran("pytest test_vat.py", 0, "3 passed in 0.1s");
    child.reply("Decimal gets every rate right.");
    child
}

fn state(sealed: &Sealed, reference: &str) -> String {
    sealed.run(&["show", reference, "--json"]).json()["state"].as_str().unwrap().to_owned()
}

/// Whether the file that hooks look for is there.
fn is_indexed(sealed: &Sealed) -> bool {
    let store = sealed.run(&["store", "--json"]).json();
    std::path::Path::new(store["private"].as_str().unwrap()).join("returns-waiting.json").exists()
}

fn gets_return(session: &Script) -> bool {
    session.handoff(&["pickup"], "").stdout.starts_with("# Return: ")
}

#[test]
fn a_prototype_goes_to_codex_and_its_result_is_found_in_the_parent_once() {
    let sealed = Sealed::new();
    let parent = planning(&sealed);
    parent.said("Fork that to another session.");
    let receipt = parent.handoff(&["fork", "fix the VAT table", "--skill", "tdd", "--json"], "").json();
    let fork = receipt["ref"].as_str().unwrap();
    let line = format!("Run `handoff pickup {fork}` and continue: fix the VAT table. Finish with `handoff return`.");
    assert_eq!(receipt["prompt"], line);
    parent.reply("It is forked.");

    let brief = sealed.run(&["pickup", fork]).ok();
    for wanted in [
        "off by a cent",
        "Is Poland affected",
        "vat_table.py",
        "**failed**",
        "Never push to main",
        "`tdd`",
        "handoff return",
    ] {
        assert!(brief.contains(wanted), "{wanted} is missing from {brief}");
    }
    for unwanted in ["checkout", "address", "payment", "Fork that"] {
        assert!(!brief.contains(unwanted), "{unwanted} is in {brief}");
    }
    let draft = parent.handoff(&["draft"], "").ok();
    assert!(section(&draft, "Goal").contains("> Put the address form") && !draft.contains("Hungary"), "{draft}");
    assert_eq!(
        section(&draft, "Unresolved work"),
        "- An old todo, which may be done or dropped: Sketch the payment step"
    );
    assert!(draft.contains(&format!("Handed off as fork {fork}")), "{draft}");

    let child = prototyping(&sealed, 2, fork);
    let returned = stored(&child, &["return"], FINDINGS);
    assert_eq!([state(&sealed, fork), state(&sealed, &returned)], ["returned", "open"]);
    assert!(is_indexed(&sealed));
    let result = parent.handoff(&["pickup"], "").ok();
    assert!(section(&result, "Verified facts").contains("Decimal rounds every rate right"), "{result}");
    assert!(section(&result, "Hypotheses").contains("It is faster too") && result.contains("prototype.py"), "{result}");
    assert!(!result.contains("Never push"), "{result}");
    assert!(!is_indexed(&sealed) && !gets_return(&parent));
    assert_eq!(state(&sealed, &returned), "delivered");
    assert!(sealed.run(&["pickup", &returned]).ok().contains("Floats lose a cent"));

    let later = sealed.run(&["show", &parent.write("")]).ok();
    assert_eq!(
        section(&later, "Decisions"),
        format!("- From return {returned}: Round half up, as the tax office does.")
    );
    assert!(later.contains("It has returned"), "{later}");
    let tree = sealed.run(&["list"]).ok();
    assert!(
        tree.contains(&format!("\n└ {fork}    fork")) && tree.contains(&format!("\n  └ {returned}  return")),
        "{tree}"
    );
}

#[test]
fn a_return_goes_along_the_chain_and_never_to_another_terminal() {
    let sealed = Sealed::new();
    let parent = planning(&sealed);
    let branched_off = Script::claude(&sealed, 2);
    branched_off.said("Take over.").handoff(&["pickup", &parent.write("")], "").ok();
    let fork = stored(&parent, &["fork", "VAT table"], "");
    let child = prototyping(&sealed, 3, &fork);
    let returned = stored(&child, &["return"], FINDINGS);

    assert!(branched_off.handoff(&["pickup", &returned], "").stderr.contains("still waits"));
    assert!(sealed.run(&["pickup"]).stderr.contains(&format!("Return {returned} (\"VAT table\") waits for")));
    assert!(!gets_return(&branched_off) && !gets_return(&child));
    assert!(!gets_return(&child));
    assert_eq!(state(&sealed, &returned), "open");

    let successor = Script::codex(&sealed, 4);
    successor.said("Take over.").handoff(&["pickup", &parent.write("")], "").ok();
    parent.said("bye").reply("Bye.");
    assert!(!gets_return(&parent) && gets_return(&successor));
}

#[test]
fn a_session_that_only_looked_is_no_successor_while_the_parent_works_on() {
    for wrote_a_handoff in [false, true] {
        let sealed = Sealed::new();
        let parent = planning(&sealed);
        let fork = stored(&parent, &["fork", "VAT table"], "");
        if wrote_a_handoff {
            parent.write("");
        }
        let onlooker = Script::claude(&sealed, 2);
        onlooker.said("What is the other terminal doing?").handoff(&["pickup", "--session", &parent.id], "").ok();
        parent.at("03:10").said("Build the address step.").edit("address.py", "").reply("Built.");
        stored(&prototyping(&sealed, 3, &fork), &["return"], FINDINGS);
        let looked = onlooker.handoff(&["pickup"], "");
        assert!(looked.stderr.contains(&format!("waits for Claude Code session {}", parent.id)), "{looked:?}");
        assert!(gets_return(&parent));
    }
}

#[test]
fn whoever_continues_a_silent_parent_gets_its_return_unless_it_turned_to_a_fork() {
    let sealed = Sealed::new();
    let parent = planning(&sealed);
    let [fork, other] = ["VAT table", "address form"].map(|focus| stored(&parent, &["fork", focus], ""));
    let [sibling, successor] = [2, 3].map(|number| Script::claude(&sealed, number));
    for session in [&sibling, &successor] {
        session.said("Pick up.").handoff(&["pickup", "--session", &parent.id], "").ok();
    }
    sibling.handoff(&["pickup", &other], "").ok();
    stored(&prototyping(&sealed, 4, &fork), &["return"], FINDINGS);
    assert!(!gets_return(&sibling) && gets_return(&successor));
}

#[test]
fn of_racing_parents_one_gets_the_return() {
    let sealed = Sealed::new();
    let parent = planning(&sealed);
    let fork = stored(&parent, &["fork", "VAT table"], "");
    let successor = Script::claude(&sealed, 2);
    successor.said("Take over.").handoff(&["pickup", &parent.write("")], "").ok();
    stored(&prototyping(&sealed, 3, &fork), &["return"], FINDINGS);
    let outputs: Vec<_> = std::thread::scope(|scope| {
        let racers = [&parent.id, &successor.id].repeat(4).into_iter().map(|id| {
            let mut command = sealed.command(&["pickup"]);
            command.env("CLAUDE_CODE_SESSION_ID", id);
            scope.spawn(move || Done::of(&mut command, b"").stdout)
        });
        racers.collect::<Vec<_>>().into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    assert_eq!(outputs.iter().filter(|output| output.starts_with("# Return: ")).count(), 1);
}

#[test]
fn returns_share_one_budget_or_wait_and_a_rewritten_one_replaces_the_first() {
    let sealed = Sealed::new();
    let parent = planning(&sealed);
    let long: String =
        (0..90).map(|line| format!("- Rate number {line} was compared with the official table.\n")).collect();
    for (number, focus) in [(2, "rates"), (3, "rounding"), (4, "exports")] {
        let child = prototyping(&sealed, number, &stored(&parent, &["fork", focus], ""));
        stored(&child, &["return"], "## Decisions\n- A first try.");
        stored(&child, &["return"], &format!("## Decisions\n{}", if number == 2 { "- Keep them." } else { &long }));
    }
    let [first, second] = [(); 2].map(|()| parent.handoff(&["pickup"], "").ok());
    assert_eq!([first.matches("# Return: ").count(), second.matches("# Return: ").count()], [2, 1]);
    assert!(first.len() <= 9_500 && first.contains("Still waiting: 1 more return") && !first.contains("first try"));
}

#[test]
fn the_parent_drafts_the_return_of_a_child_that_just_ended() {
    let sealed = Sealed::new();
    let parent = planning(&sealed);
    let fork = stored(&parent, &["fork", "VAT table"], "");
    assert!(parent.handoff(&["return"], "").refusal().contains(&format!("handoff return --to {fork}")));
    assert!(parent.handoff(&["return", "--to", &fork], "").refusal().contains("no session is known"));
    prototyping(&sealed, 2, &fork);
    assert!(parent.handoff(&["return", "--to", &fork], "").stderr.contains("Drafted from Codex session"));
    let result = parent.handoff(&["pickup"], "").ok();
    assert!(section(&result, "Hypotheses").contains("> Decimal gets every rate right."), "{result}");
}

#[test]
fn forks_nest_and_a_child_s_successor_returns_for_it() {
    let sealed = Sealed::new();
    let parent = planning(&sealed);
    let child = prototyping(&sealed, 2, &stored(&parent, &["fork", "VAT table"], ""));
    let grandchild = prototyping(&sealed, 3, &stored(&child, &["fork", "Decimal speed"], ""));
    stored(&grandchild, &["return"], "## Decisions\n- Cache the context.");
    assert!(!gets_return(&parent) && gets_return(&child));
    let successor = Script::claude(&sealed, 4);
    assert!(successor.said("Go on.").handoff(&["pickup", &child.write("")], "").ok().contains("handoff return --to"));
    stored(&successor, &["return"], FINDINGS);
    assert!(parent.handoff(&["pickup"], "").ok().contains("Cache the context."));
}

#[test]
fn a_passing_mention_is_all_that_travels_and_no_match_is_said() {
    let sealed = Sealed::new();
    let parent = Script::claude(&sealed, 1);
    parent.said("Zaplanuj nowy koszyk.").edit("koszyk.md", "# Kroki\n");
    parent.reply(
        "Koszyk ma trzy kroki. Adres jest pierwszy. Przy okazji: w tabeli podatków brakuje Węgier. Dalej płatność.",
    );
    let brief = sealed.run(&["pickup", &stored(&parent, &["fork", "tabela podatków"], "")]).ok();
    assert!(brief.contains("brakuje Węgier") && !brief.to_lowercase().contains("koszyk"), "{brief}");
    assert!(parent.handoff(&["fork", "upgrade the ingress"], "").stderr.contains("Nothing in the session bears"));
    assert!(parent.handoff(&["fork", " "], "").refusal().contains("needs a focus"));
}

#[test]
fn a_review_gets_the_claims_and_the_diff_without_the_reasoning() {
    let sealed = Sealed::with_git();
    let base = sealed.commit("Start");
    let author = Script::claude(&sealed, 1);
    author.said("Make refunds idempotent. Never log card numbers.").edit("refund.py", "seen = set()\n");
    author.ran("pytest", 1, "1 failed in 0.1s");
    author.reply(
        "My theory was a lost lock. Refunds are now safe to retry because a set remembers them. All tests pass.",
    );
    let brief = sealed.run(&["pickup", &stored(&author, &["fork", "--review"], "")]).ok();
    assert!(
        brief.contains("Make refunds idempotent") && brief.contains(&format!("`git diff {}", &base[..7])),
        "{brief}"
    );
    assert!(
        brief.contains("Claim to refute: \"Refunds are now safe to retry\"") && brief.contains("**Contradicted**"),
        "{brief}"
    );
    assert!(!brief.contains("lost lock") && !brief.contains("a set remembers"), "{brief}");
    let notes = "## Completed work\n- Retries are safe.\n## Decisions\n- A set is simplest.";
    let brief = sealed.run(&["pickup", &stored(&author, &["fork", "--review"], notes)]).ok();
    assert!(brief.contains("Claim to refute: Retries are safe.") && !brief.contains("simplest"), "{brief}");
}

#[test]
fn only_a_fork_that_is_no_review_takes_work_over_whatever_its_title() {
    let takes_the_todo = |args: &[&str]| {
        let sealed = Sealed::new();
        let parent = planning(&sealed);
        stored(&parent, args, "");
        parent.handoff(&["draft"], "").ok().contains("It took the todo \"Fix the VAT table\"")
    };
    assert!(!takes_the_todo(&["fork", "--review", "the VAT table"]));
    assert!(takes_the_todo(&["fork", "Review: the VAT table"]));
}

#[test]
fn an_unchanged_child_is_not_returned_twice() {
    let sealed = Sealed::new();
    let parent = planning(&sealed);
    let fork = stored(&parent, &["fork", "VAT table"], "");
    let child = prototyping(&sealed, 2, &fork);
    let returned = stored(&child, &["return"], FINDINGS);
    child.reply("It is returned.");
    assert!(gets_return(&parent));
    let again = parent.handoff(&["return", "--to", &fork], "");
    assert!(again.stderr.contains(&format!("has not moved since return {returned}, which was delivered")), "{again:?}");
    assert!(!gets_return(&parent));

    child.said("Try Poland too.").reply("Poland is right as well.");
    assert!(parent.handoff(&["return", "--to", &fork], "").stderr.contains("was delivered before"));
    assert!(parent.handoff(&["pickup"], "").ok().contains("Poland is right as well."));
}

#[test]
fn a_bare_pickup_names_an_unfinished_child_and_does_not_take_it() {
    let sealed = Sealed::new();
    let parent = planning(&sealed);
    let fork = stored(&parent, &["fork", "VAT table"], "");
    let child = prototyping(&sealed, 2, &fork);
    let command = format!("unfinished side task: handoff pickup --session {}", child.id);
    let told = sealed.run(&["pickup"]).stderr;
    assert!(
        told.contains(&parent.id) && told.contains("the later work is a side task") && told.contains(&command),
        "{told}"
    );
    sealed.run(&["close", &parent.write("")]).ok();
    assert!(sealed.run(&["pickup"]).refusal().contains(&command));
    assert!(sealed.run(&["pickup", "--session", &child.id]).ok().contains(&format!("handoff return --to {fork}")));
    stored(&child, &["return"], FINDINGS);
    assert!(!sealed.run(&["pickup"]).stderr.contains("side task"));
}

#[test]
fn notes_that_the_child_wrote_as_a_handoff_are_in_its_return() {
    let sealed = Sealed::new();
    let parent = planning(&sealed);
    let fork = stored(&parent, &["fork", "VAT table"], "");
    let child = prototyping(&sealed, 2, &fork);
    child.write(&format!("## Next action\nTry Poland.\n## Constraints\n- Stay in the prototype.\n{FINDINGS}"));
    child.reply("Handed off.");
    stored(&parent, &["return", "--to", &fork], "");
    let result = parent.handoff(&["pickup"], "").ok();
    assert_eq!(section(&result, "Decisions"), "- Round half up, as the tax office does.");
    assert_eq!(section(&result, "Unresolved work"), "- Its next action was: Try Poland.");
    assert!(section(&result, "Hypotheses").contains("It is faster too") && !result.contains("Stay in"), "{result}");

    stored(&child, &["return"], "## Decisions\n- Round half to even.");
    let result = parent.handoff(&["pickup"], "").ok();
    assert_eq!(section(&result, "Decisions"), "- Round half to even.");
    assert_eq!(section(&result, "Failed attempts"), "- Floats lose a cent at 27%.");
}
