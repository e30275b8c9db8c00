//! `recall "WORDS"`.

use crate::scripted::Script;
use crate::sealed::Sealed;

/// Three sessions, each of which picked up the one before.
fn chain(sealed: &Sealed) -> [Script<'_>; 3] {
    let sessions = [Script::claude(sealed, 1), Script::codex(sealed, 2), Script::claude(sealed, 3)];
    let noise = "compiling\n".repeat(3_000);
    sessions[0].said("Why is the import slow?").ran("./import", 0, &format!("{noise}quokka_index is rebuilt\n{noise}"));
    sessions[1].said("Go on.").handoff(&["pickup", &sessions[0].write("")], "").ok();
    sessions[1].reply("The quokka index is cached now.");
    sessions[2].said("Go on.").handoff(&["pickup", &sessions[1].write("")], "").ok();
    sessions
}

#[test]
fn words_are_found_along_the_chain_and_their_pointers_open() {
    let sealed = Sealed::new();
    let [.., last] = chain(&sealed);
    let text = last.handoff(&["recall", "quokkaIndex"], "").ok();
    assert!(text.len() < 1_000 && text.contains("> quokka_index is rebuilt") && text.contains("cached now"), "{text}");
    // The last session now holds a pickup and a recall that both quote these words.
    let found = sealed.run(&["recall", "quokka", "--session", &last.id, "--json"]).json();
    assert_eq!((found["matches"].as_u64(), found["searched"].as_array().unwrap().len()), (Some(2), 3));
    for passage in found["passages"].as_array().unwrap() {
        assert!(sealed.run(&["recall", passage["pointer"].as_str().unwrap(), "--all"]).ok().contains("quokka"));
    }
    assert_eq!(last.handoff(&["recall", "wombat"], "").code, 1);
    assert!(last.handoff(&["recall", "the"], "").refusal().contains("no word to search for"));
}

#[test]
fn a_deleted_transcript_is_named_and_the_others_are_searched() {
    let sealed = Sealed::new();
    let [first, second, last] = chain(&sealed);
    second.delete();
    let text = last.handoff(&["recall", "quokka"], "").ok();
    assert!(text.contains("is rebuilt") && text.contains(&format!("Codex session {} is gone", second.id)), "{text}");
    first.delete();
    assert!(last.handoff(&["recall", "quokka"], "").refusal().contains("is gone"));
}

#[test]
fn passages_are_redacted_and_within_the_budget() {
    let sealed = Sealed::new();
    let session = Script::claude(&sealed, 1);
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    session.said("Deploy it.");
    for round in 0..20 {
        session.ran("./deploy", 0, &format!("upload {round} with {token} {}", "and some more words ".repeat(200)));
    }
    let text = sealed.run(&["recall", "upload"]).ok();
    assert!(text.len() <= 9_500 && text.contains("[REDACTED") && !text.contains(&token[..12]), "{text}");
    assert!(sealed.run(&["recall", "upload", "--all"]).ok().len() > 9_500);
}

#[test]
fn a_pickup_that_was_added_to_a_prompt_is_not_the_person_s_words() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    let added = "(Added by handoff.) This is what `handoff pickup` prints, so you need not run it:\n\nUse Valkey.";
    script.said(&format!("Mend the coupon.\n\n{added}")).reply("Done.");
    assert!(script.handoff(&["recall", "coupon"], "").ok().contains("> Mend the coupon."));
    assert_eq!(script.handoff(&["recall", "valkey"], "").code, 1);
}
