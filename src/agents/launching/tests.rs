use std::fs;

use super::*;
use crate::agents::testing::fixture;
use crate::agents::{author_of_log, is_session_variable, launchable, named};

fn log(name: &str) -> String {
    fs::read_to_string(fixture("headless").join(name)).unwrap()
}

/// Each log is named after its client and its ending.
#[test]
fn recorded_runs_name_their_client_session_and_ending() {
    for entry in fs::read_dir(fixture("headless")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let noisy = format!("warning: slow network\n{{\n{}\n    at main.js:1\n{{\"torn\":", log(&name));
        let (agent, launcher) = author_of_log(&noisy).unwrap();
        assert!(name.starts_with(agent.name), "{name} is not by {}", agent.name);
        let run = launcher.read_run(&noisy);
        assert!(run.session_id.is_some(), "{name}");
        match run.ending {
            RunEnding::Finished => assert!(name.contains("finished") && run.final_message.is_some(), "{name}"),
            RunEnding::UsageLimit { message } => assert!(name.contains("limit") && !message.is_empty(), "{name}"),
            other => panic!("{name}: {other:?}"),
        }
    }
}

#[test]
fn a_run_that_was_cut_off_is_unfinished() {
    for name in ["claude", "codex", "copilot", "gemini", "opencode"] {
        let whole = log(&format!("{name}-finished.log"));
        let (cut, _last) = whole.trim_end().rsplit_once('\n').unwrap();
        assert_eq!(named(name).unwrap().launcher.unwrap().read_run(cut).ending, RunEnding::Unfinished, "{name}");
    }
}

#[test]
fn an_api_error_is_not_the_agents_message() {
    assert_eq!(named("claude").unwrap().launcher.unwrap().read_run(&log("claude-limit.log")).final_message, None);
}

#[test]
fn streamed_pieces_join_until_a_tool_call() {
    let piece = |text: &str| format!(r#"{{"type":"message","role":"assistant","content":"{text}","delta":true}}"#);
    let call = r#"{"type":"tool_use","tool_name":"read_file","parameters":{}}"#.to_owned();
    let log = [piece("Looking."), call, piece("RESU"), piece("LT: ok")].join("\n");
    assert_eq!(named("gemini").unwrap().launcher.unwrap().read_run(&log).final_message.unwrap(), "RESULT: ok");
}

#[test]
fn a_retry_that_succeeds_ends_well() {
    let log = r#"{"type":"session","version":3,"id":"s1","cwd":"/w"}
{"type":"message_end","message":{"role":"assistant","content":[],"stopReason":"error","errorMessage":"529 Overloaded"}}"#;
    let (_, pi) = author_of_log(log).unwrap();
    assert_eq!(pi.read_run(log).ending, RunEnding::ApiError { message: "529 Overloaded".into() });
    let retry =
        r#"{"type":"message_end","message":{"role":"assistant","content":[{"text":"Done."}],"stopReason":"stop"}}"#;
    let run = pi.read_run(&format!("{log}\n{retry}"));
    assert_eq!((run.ending, run.final_message.unwrap().as_str()), (RunEnding::Finished, "Done."));
}

#[test]
fn a_turn_limit_and_refusals_are_reported() {
    let log = r#"[{"type":"result","subtype":"error_max_turns","is_error":true,"session_id":"s",
        "errors":["Reached the turn limit"],"permission_denials":[{"tool_name":"Bash"}]}]"#;
    let run = named("claude").unwrap().launcher.unwrap().read_run(&log.replace('\n', ""));
    assert_eq!((run.ending, run.denied_calls), (RunEnding::Failed { message: "Reached the turn limit".into() }, 1));
}

#[test]
fn progress_shows_the_shell_line_without_its_wrapper() {
    for name in ["codex", "copilot", "gemini", "opencode"] {
        let log = log(&format!("{name}-finished.log"));
        let shown: Vec<_> =
            log.lines().filter_map(|line| named(name).unwrap().launcher.unwrap().progress(line)).collect();
        assert!(shown.iter().any(|line| line.starts_with("$ python3 ")), "{name}: {shown:?}");
    }
}

#[test]
fn other_logs_have_no_author() {
    assert!(author_of_log("RESULT: ok\n{\"type\":\"result\"}\n{\"level\":\"info\"}\n[1, 2]").is_none());
}

#[test]
fn the_persons_arguments_come_last_and_no_prompt_is_a_flag() {
    let extra = ["--allowedTools", "Bash"].map(OsString::from);
    for launcher in launchable().map(|(_, launcher)| launcher) {
        let headless = launcher.headless_call("--yolo", &extra).map(|Headless { arguments, stdin }| {
            assert!(stdin == "--yolo" || arguments.contains(&" --yolo".into()));
            arguments
        });
        for arguments in headless.into_iter().chain([launcher.interactive_arguments("--yolo", &extra)]) {
            assert!(arguments.ends_with(&extra) && !arguments.contains(&"--yolo".into()), "{arguments:?}");
        }
    }
}

#[test]
fn session_variables_are_not_credentials_or_folders() {
    assert!(["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI"].iter().all(|name| is_session_variable(name.as_ref())));
    assert!(!["CODEX_HOME", "GEMINI_API_KEY", "GEMINI_CLI_HOME"].iter().any(|name| is_session_variable(name.as_ref())));
}
