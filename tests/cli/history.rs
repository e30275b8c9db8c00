//! `search`, `board`, `rules` and `forget`, what outlives a transcript, and further accounts.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::scripted::Script;
use crate::sealed::Sealed;

fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap_or("-").into()).collect()
}

/// The numbers of the sessions that a search finds, the best first.
fn found(sealed: &Sealed, args: &[&str]) -> Vec<u32> {
    let done = sealed.run(&[&["search", "--json"], args].concat());
    let ids = column(&done.json(), "id");
    assert_eq!(done.code, i32::from(ids.is_empty()), "{}", done.stderr);
    ids.iter().map(|id| id[..8].parse().unwrap()).collect()
}

fn index(sealed: &Sealed) -> PathBuf {
    let files = fs::read_dir(sealed.home.join(".cache/handoff")).unwrap().map(|entry| entry.unwrap().path());
    files.into_iter().find(|path| path.extension().unwrap() == "sqlite").unwrap()
}

pub fn three_sessions(sealed: &Sealed) -> [Script<'_>; 3] {
    let scripts = [Script::claude(sealed, 1), Script::codex(sealed, 2), Script::claude(sealed, 3)];
    scripts[0]
        .said("Invoices are rounded wrongly.")
        .edit("src/vat_table.py", "")
        .reply("We decided on banker's rounding.");
    scripts[1]
        .said("Migrate the queue to Postgres.")
        .ran("make | tail", 0, "ok\nerror: relation jobs_v2 is missing\n")
        .reply("Done.");
    scripts[2].said("缩略图缓存占满了磁盘。").reply("The thumbnails of invoices are capped now.");
    scripts
}

#[test]
fn a_session_is_found_by_any_form_of_its_words() {
    let sealed = Sealed::new();
    three_sessions(&sealed);
    for (query, best) in [
        ("deciding how to round an invoice", 1),
        ("vatTable", 1),
        ("postgers migartion migrating", 2),
        ("relation jobs_v2 is missing", 2),
        ("缓存", 3),
    ] {
        assert_eq!(found(&sealed, &[query]).first(), Some(&best), "{query}");
    }
    assert_eq!(found(&sealed, &["quokka"]), [0; 0]);
    assert!(sealed.run(&["search", "of the"]).refusal().contains("no word"));
    let hit = &sealed.run(&["search", "banker", "--json"]).json()[0];
    let opened = sealed.run(&[
        "recall",
        hit["passages"][0]["pointer"].as_str().unwrap(),
        "--session",
        hit["short_id"].as_str().unwrap(),
    ]);
    assert!(opened.ok().contains("We decided on banker's rounding."));
}

#[test]
fn filters_narrow_and_the_caller_and_other_projects_are_left_out() {
    let sealed = Sealed::new();
    let [first, ..] = three_sessions(&sealed);
    assert_eq!(found(&sealed, &["invoices"]), [1, 3]);
    assert_eq!(found(&sealed, &["invoices", "--file", "src"]), [1]);
    assert_eq!(found(&sealed, &["--file", "vat_table.py"]), [1]);
    assert_eq!(found(&sealed, &["invoices", "--since", "17h"]), [3]);
    assert_eq!(found(&sealed, &["invoices", "--until", "17h"]), [1]);
    for filter in [["--agent", "codex"], ["--until", "2026-12-01"], ["--branch", "other"], ["--file", "table.py"]] {
        assert_eq!(found(&sealed, &["invoices", filter[0], filter[1]]), [0; 0], "{filter:?}");
    }
    assert!(sealed.run(&["search", "invoices", "--file", "vat.py"]).stderr.contains("No session fits `--file`."));
    Script::claude(&sealed, 4).said("Raise the rate.").ran("sed -i s/19/23/ vat.py", 0, "").reply("Done.");
    assert_eq!(found(&sealed, &["--file", "vat.py"]), [4]);
    assert_eq!(first.handoff(&["search", "banker"], "").code, 1);
    let elsewhere =
        |args: &[&str]| sealed.command(args).current_dir(sealed.home.join(".claude")).output().unwrap().status.code();
    assert_eq!([elsewhere(&["search", "banker"]), elsewhere(&["search", "banker", "--all"])], [Some(1), Some(0)]);
}

#[test]
fn the_index_follows_changes_and_survives_damage_and_crowds() {
    let sealed = Sealed::new();
    let [first, second, _] = three_sessions(&sealed);
    std::thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(|| assert_eq!(found(&sealed, &["postgres"]), [2]))))
    });
    first.said("Now the quokka page.");
    second.delete();
    assert_eq!(
        [found(&sealed, &["quokka"]), found(&sealed, &["postgres"]), found(&sealed, &["banker"])],
        [vec![1], vec![], vec![1]]
    );
    let whole = fs::read(index(&sealed)).unwrap();
    for damaged in [&b"not a database"[..], &whole[..whole.len() / 2]] {
        fs::write(index(&sealed), damaged).unwrap();
        assert_eq!(found(&sealed, &["quokka"]), [1]);
    }
}

#[test]
fn no_secret_is_indexed_even_if_its_pattern_comes_later() {
    let sealed = Sealed::new();
    let password = ["Xk9v", "Qm2z", "Lp7w"].concat();
    Script::claude(&sealed, 1).said(&format!("Log in to zanzibar, the password is {password}")).reply("Done.");
    assert_eq!([found(&sealed, &[&password]), found(&sealed, &["zanzibar"])], [vec![], vec![1]]);
    assert!(
        !String::from_utf8_lossy(&fs::read(index(&sealed)).unwrap()).to_lowercase().contains(&password.to_lowercase())
    );
    sealed.write(".handoff.toml", "[redact]\npatterns = ['zanzibar']\n");
    assert_eq!(found(&sealed, &["zanzibar"]), [0; 0]);
}

#[test]
fn pointers_outlive_the_transcript_until_the_session_is_forgotten() {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    script
        .said("Fix the cart.")
        .ran("pytest", 1, "setup of the quokka\nFAILED test_cart.py::test_sum\n1 failed in 0.1s")
        .reply("Not yet.");
    let reference = script.write("");
    script.delete();
    let pointer = format!("{reference}:e2");
    assert!(sealed.run(&["recall", &pointer]).ok().contains("setup of the quokka"));
    sealed.run(&["forget", &script.id]).ok();
    sealed.run(&["recall", &pointer]).refusal();
    assert!(sealed.files_in(&sealed.home.join(".local/state")).values().all(|text| !text.contains("quokka")));
}

#[test]
fn kept_conversations_stay_searchable_and_forgotten_ones_do_not() {
    let sealed = Sealed::new();
    sealed.write(sealed.home.join(".config/handoff/config.toml"), "[history]\nkeep = true\n");
    let [first, second, _] = three_sessions(&sealed);
    assert_eq!(found(&sealed, &["banker"]), [1]);
    first.delete();
    assert_eq!(found(&sealed, &["banker"]), [1]);
    fs::remove_file(index(&sealed)).unwrap();
    assert_eq!(sealed.run(&["search", "banker", "--json"]).json()[0]["transcript_gone"], true);
    assert!(sealed.run(&["recall", "e3", "--session", "00000001"]).ok().contains("banker's rounding"));
    for script in [first, second] {
        sealed.run(&["forget", &script.id]).ok();
    }
    assert_eq!(
        [found(&sealed, &["banker"]), found(&sealed, &["postgres"]), found(&sealed, &["缓存"])],
        [vec![], vec![], vec![3]]
    );
}

#[test]
fn a_further_account_is_read_and_only_the_person_may_name_it() {
    let sealed = Sealed::new();
    three_sessions(&sealed);
    fs::rename(sealed.home.join(".claude"), sealed.home.join("work")).unwrap();
    assert_eq!(found(&sealed, &["banker"]), [0; 0]);
    let setting = "[accounts]\nclaude = ['~/work']\n";
    sealed.write(sealed.home.join(".config/handoff/config.toml"), setting);
    assert_eq!(found(&sealed, &["banker"]), [1]);
    assert!(sealed.run(&["pickup", "--session", "00000001"]).ok().contains("rounded wrongly"));
    sealed.write(sealed.home.join(".config/handoff/config.toml"), setting.replace("claude", "clod"));
    assert!(sealed.run(&["sessions"]).refusal().contains("no agent is called `clod`"));
    sealed.write(".handoff.toml", setting);
    assert!(sealed.run(&["sessions"]).refusal().contains("cannot set `accounts`"));
}

#[test]
fn the_board_puts_the_person_first_and_drops_finished_work() {
    let mut sealed = Sealed::with_git();
    sealed.commit("Start");
    let trunk = sealed.git(&["branch", "--show-current"]).trim().to_owned();
    for branch in ["merged", "asked", "red", "cut"] {
        sealed.git(&["checkout", "-b", branch, &trunk]);
        sealed.write(branch, "");
        sealed.commit(branch);
    }
    sealed.git(&["checkout", &trunk]);
    sealed.git(&["merge", "merged"]);
    let script = |number| Script::claude(&sealed, number);
    script(1).on("merged").said("Add the tax table.").reply("Done.");
    script(2).on("asked").said("Choose a queue library.").reply("Should I take Redis or Postgres?");
    script(3).on("red").said("Fix the cart total.").ran("pytest", 1, "1 failed in 0.1s").reply("Not yet.");
    script(4).on("cut").said("Write the CSV export.").ran("ls", 0, "");
    script(5).on("deleted").said("Try a new logo.").ran("ls", 0, "");
    script(6)
        .on(&trunk)
        .said("Explain the build.")
        .ran("pytest", 1, "1 failed in 0.1s")
        .ran("git commit -m Note", 0, "[main 4f2a9c1] Note")
        .reply("It uses make.");
    let board = sealed.run(&["board", "--json"]).json();
    assert_eq!(column(&board, "branch"), ["asked", "red", "cut"]);
    assert!(sealed.run(&["board"]).stderr.contains("Left out 3 rows"));
    assert_eq!(column(&board, "state"), ["waiting", "failing_checks", "mid_turn"]);
    assert_eq!(
        column(&board, "next_action"),
        ["Answer: Should I take Redis or Postgres?", "Fix `pytest`", "Finish: Write the CSV export."]
    );

    sealed.write("loose.txt", "");
    let fork =
        script(7).said("Look at the logger.").reply("It is slow.").handoff(&["fork", "logger", "--json"], "").json();
    let board = sealed.run(&["board", "--json"]).json();
    let row = board.as_array().unwrap().iter().find(|row| row["branch"] == *trunk).unwrap();
    assert_eq!((&row["uncommitted"], &row["forks"]), (&json!(1), &json!([fork["ref"]])));
    Script::codex(&sealed, 8).said("Do the side task.").handoff(&["pickup", fork["ref"].as_str().unwrap()], "").ok();
    assert!(column(&sealed.run(&["board", "--json"]).json(), "title").contains(&"Look at the logger".into()));
    sealed.set("COLUMNS", "60");
    for command in [&["board"][..], &["sessions", "--all"], &["list"], &["search", "logger"]] {
        let text = sealed.run(command).ok();
        assert!(text.lines().count() > 0 && text.lines().all(|line| line.chars().count() <= 60), "{text}");
    }
    assert!(sealed.run(&["board"]).ok().contains("00000002"));
}

#[test]
fn a_rule_is_listed_once_it_is_repeated_and_until_it_is_written_down() {
    let sealed = Sealed::with_git();
    let rules = || sealed.run(&["rules", "--json"]).json();
    Script::claude(&sealed, 1)
        .said("Fix the cart. Docker is not available here.")
        .said("Never force-push.")
        .said("Never force-push.");
    assert_eq!(rules(), json!([]));
    Script::claude(&sealed, 2).said("I told you, Docker is NOT available! That is because this is a sandbox.");
    let listed = rules();
    assert_eq!(column(&listed, "reason"), ["That is because this is a sandbox."]);
    assert_eq!(listed[0]["sessions"].as_array().unwrap().len(), 2);
    assert_eq!(listed[0]["file"], json!(sealed.project.join("CLAUDE.md")));
    sealed.write("CLAUDE.md", "- Docker is not available: run the tests directly.\n");
    assert_eq!(rules(), json!([]));

    Script::claude(&sealed, 3)
        .said("Fix the export, and use separate commits. Make sure the page is blue.")
        .said("Commit and push.");
    Script::claude(&sealed, 4)
        .said("Address the three findings in separate commits. Make sure the page is blue.")
        .said("Commit and push.");
    assert_eq!(column(&rules(), "text"), ["use separate commits."]);
}

#[test]
fn a_question_from_a_folder_that_is_gone_comes_last_on_the_board() {
    let sealed = Sealed::new();
    Script::claude(&sealed, 1).said("Write the CSV export.").ran("ls", 0, "");
    let asked = Script::claude(&sealed, 2);
    asked.said("Choose a queue library.").reply("Should I take Redis or Postgres?");
    let states = || column(&sealed.run(&["board", "--all", "--json"]).json(), "state");
    let folder = sealed.home.join("queue");
    let moved = std::fs::read_to_string(&asked.path).unwrap();
    sealed.write(&asked.path, moved.replace(&json!(sealed.project).to_string(), &json!(folder).to_string()));
    assert_eq!(states(), ["mid_turn", "waiting"]);
    std::fs::create_dir(folder).unwrap();
    assert_eq!(states(), ["waiting", "mid_turn"]);
}
