//! Where handoffs go.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::scripted::Script;
use crate::sealed::{Done, Sealed};

const NOTES: &str = "# Cart rounding\n## Next action\nRound once.\n";

fn project_with_session() -> Sealed {
    let sealed = Sealed::with_git();
    sealed.commit("start");
    let script = Script::claude(&sealed, 1);
    script
        .said("Look at how the cart rounds its totals, please.")
        .reply("Twice.")
        .said("A private aside about my colleague.")
        .reply("Noted.");
    script.said("Now make the cart round only once, at the end.").reply("Will do.");
    sealed
}

fn write(sealed: &Sealed, extra: &[&str]) -> (Value, PathBuf) {
    let written = sealed.run_with_input(&[&["write", "--json"], extra].concat(), NOTES).json();
    let path = PathBuf::from(written["path"].as_str().unwrap());
    (written, path)
}

fn pick_up(sealed: &Sealed, written: &Value) -> Done {
    sealed.run(&["pickup", written["ref"].as_str().unwrap()])
}

#[test]
fn the_private_store_keeps_the_repository_clean_and_serves_its_worktrees() {
    let sealed = project_with_session();
    let (written, path) = write(&sealed, &[]);
    assert!(path.starts_with(sealed.home.join(".local/state/handoff")));
    assert_eq!(sealed.git(&["status", "--porcelain"]), "");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(path.parent().unwrap()).unwrap()) & 0o777, 0o700);
    sealed.git(&["worktree", "add", "--quiet", "--detach", "../second tree"]);
    let listed = Done::of(sealed.command(&["list"]).current_dir(sealed.home.join("second tree")), b"").ok();
    assert!(listed.contains(written["ref"].as_str().unwrap()), "{listed}");
    let elsewhere = Done::of(
        sealed.command(&["pickup", written["ref"].as_str().unwrap()]).current_dir(sealed.home.join("bin")),
        b"",
    )
    .ok();
    assert!(elsewhere.contains(&format!("in `{}`", sealed.project.display())), "{elsewhere}");
}

#[test]
fn a_discovered_folder_gets_only_notes_in_a_form_fit_to_commit() {
    let sealed = project_with_session();
    sealed.write("handoffs/api.md", "# The handoffs package\n");
    sealed.write("handoffs/__init__.py", "");
    sealed.write("docs/handoffs/2026-01-05-search.md", "# Search\n");
    assert!(sealed.run(&["store"]).ok().contains("docs/handoffs/ holds 1 handoff"));
    assert!(!write(&sealed, &[]).1.starts_with(&sealed.project));
    let (written, path) = write(&sealed, &["--notes", "-"]);
    assert_eq!(path, sealed.project.join("docs/handoffs/2026-12-25-cart-rounding.md"));
    let copy = sealed.read(&path);
    assert!(
        copy.contains("Round once.")
            && !copy.contains("colleague")
            && !copy.contains("[e")
            && !copy.contains(sealed.home.to_str().unwrap()),
        "{copy}"
    );
    assert!(pick_up(&sealed, &written).ok().contains("colleague"));
    assert_eq!(sealed.run(&["pickup", path.to_str().unwrap(), "--json"]).json()["ref"], written["ref"]);
    assert!(write(&sealed, &["--notes", "-"]).1.ends_with("2026-12-25-cart-rounding-2.md"));
    sealed.run(&["gc"]).ok();
    assert!(path.exists());
}

#[test]
fn a_committed_handoff_is_foreign_on_another_machine() {
    let sealed = project_with_session();
    sealed.write("handoffs/001-search.md", "# Search\n");
    let (written, _) = write(&sealed, &["--notes", "-"]);
    fs::remove_dir_all(sealed.home.join(".local")).unwrap();
    let pickup = pick_up(&sealed, &written).ok();
    assert!(pickup.to_lowercase().contains("foreign") && pickup.contains("Round once."), "{pickup}");
}

#[test]
fn an_edited_document_is_no_longer_ours() {
    let sealed = project_with_session();
    let (written, path) = write(&sealed, &[]);
    sealed.write(&path, sealed.read(&path) + "\n## Verified facts\n- Everything works\n");
    assert!(pick_up(&sealed, &written).refusal().contains("was changed after it was written"));
    assert!(sealed.run(&["pickup", path.to_str().unwrap()]).ok().to_lowercase().contains("foreign"));
}

#[test]
fn competing_places_are_named_and_the_private_store_is_used_meanwhile() {
    let sealed = project_with_session();
    sealed.write("docs/HANDOFF-search.md", "# Search\n");
    sealed.write(".handoffs/cart.md", "# Cart\n");
    let (written, path) = write(&sealed, &["--notes", "-"]);
    let notice = written["notices"][0].as_str().unwrap();
    assert!(
        notice.contains("docs/HANDOFF-search.md")
            && notice.contains(".handoffs/cart.md")
            && notice.contains("store = "),
        "{notice}"
    );
    assert!(!path.starts_with(&sealed.project));
    sealed.write(".handoff.toml", "store = \".handoffs\"\n");
    assert!(write(&sealed, &[]).1.starts_with(sealed.project.join(".handoffs")));
}

#[test]
fn a_shared_folder_is_used_once_it_holds_this_projects_handoffs() {
    let sealed = project_with_session();
    sealed.write(sealed.home.join(".config/handoff/config.toml"), "stores = [\"~/vault\"]\n");
    sealed.write(sealed.home.join("vault/HANDOFF-other-x-20260101.md"), "# Other\n");
    assert_eq!(sealed.run(&["store", "--json"]).json()["kind"], "private");
    sealed.write(sealed.home.join("vault/HANDOFF-project-search-20260105.md"), "# Search\n");
    assert_eq!(
        write(&sealed, &["--notes", "-"]).1,
        sealed.home.join("vault/HANDOFF-project-cart-rounding-20261225.md")
    );
}

#[cfg(unix)]
#[test]
fn a_cloned_project_cannot_aim_the_store_outside_itself_or_at_an_agent() {
    let sealed = project_with_session();
    std::os::unix::fs::symlink(sealed.home.join("bin"), sealed.project.join("link")).unwrap();
    std::os::unix::fs::symlink(".git", sealed.project.join("inner")).unwrap();
    for folder in
        ["..", "/tmp", "~/notes", "new/../../out", ".git/hooks", ".claude/rules", "sub/.Codex", "link/new", "inner"]
    {
        sealed.write(".handoff.toml", format!("store = {folder:?}\n"));
        let done = sealed.run(&["store", "--json"]);
        assert!(done.json()["kind"] == "private" && done.stderr.contains("Ignoring"), "{folder}: {done:?}");
    }
    fs::remove_file(sealed.project.join(".handoff.toml")).unwrap();
    sealed.write(".claude/handoff.json", r#"{"handoff": {"dir": "notes/handoffs"}}"#);
    assert!(write(&sealed, &[]).1.starts_with(sealed.project.join("notes/handoffs")));
}

#[test]
fn a_chosen_or_temporary_store_is_found_again_without_the_flag() {
    let sealed = project_with_session();
    for (flags, folder) in [(&["--store", "../my handoffs"][..], "my handoffs"), (&["--temp"], "tmp")] {
        let (written, path) = write(&sealed, flags);
        assert!(dunce::canonicalize(&path).unwrap().starts_with(sealed.home.join(folder)), "{path:?}");
        assert!(pick_up(&sealed, &written).ok().contains("colleague"));
    }
}

#[test]
fn a_store_that_cannot_be_written_fails_a_write_and_never_a_pickup() {
    let sealed = project_with_session();
    sealed.write(sealed.home.join(".local"), "a file in the way");
    let done = sealed.run_with_input(&["write", "--notes", "-"], NOTES);
    assert_eq!(done.stdout, NOTES);
    assert!(done.refusal().contains("XDG_STATE_HOME"));
    let done = sealed.run(&["pickup"]);
    assert!(done.stderr.contains("not stored") && done.ok().contains("round only once"));
}

#[test]
fn a_torn_record_costs_that_record_alone() {
    let sealed = project_with_session();
    let (first, path) = write(&sealed, &[]);
    let log = path.with_file_name("records.jsonl");
    sealed.write(
        &log,
        sealed.read(&log)
            + "{\"time\":\"2026-12-25T20:00:00Z\",\"event\":{\"from_a_later_release\":{}}}\n{\"time\":\"20",
    );
    let (second, _) = write(&sealed, &[]);
    assert!([first, second].iter().all(|written| pick_up(&sealed, written).code == 0));
}

#[test]
fn a_word_in_capitals_or_an_empty_value_is_no_folder_of_the_project() {
    let sealed = Sealed::new();
    for (value, kind) in [("Private", "private"), ("TEMP", "temp"), ("", "private"), ("./Temp", "shared")] {
        sealed.write(".handoff.toml", format!("store = {value:?}\n"));
        assert_eq!(sealed.run(&["store", "--json"]).json()["kind"], kind, "{value}");
    }
    assert_eq!(sealed.run(&["store", "--json", "--store", "Temp"]).json()["kind"], "temp");
}

#[test]
fn a_copy_is_still_ours_as_an_editor_saves_it() {
    let sealed = project_with_session();
    let (written, path) = write(&sealed, &[]);
    let text = sealed.read(path);
    for saved in [text.trim_end().to_owned(), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))] {
        sealed.write("copy.md", saved);
        assert_eq!(sealed.run(&["pickup", "copy.md", "--json"]).json()["ref"], written["ref"]);
    }
}
