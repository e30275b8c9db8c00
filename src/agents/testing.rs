//! Sessions as short lines, for the readers' tests to compare.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::agents::reading::message;
use crate::agents::{Agent, Located, Scope};
use crate::session::{EventKind, Occasion, Session, ToolRole};
use crate::settings::Environment;

pub fn fixture(name: &str) -> PathBuf {
    // Under Wine, the folder that it was built in lacks a drive.
    std::path::absolute(env!("CARGO_MANIFEST_DIR")).unwrap().join("tests/fixtures").join(name)
}

/// The one session whose id starts with `prefix`.
pub fn locate(agent: &Agent, env: &Environment, prefix: &str) -> Located {
    let mut found = agent.transcripts.find(env, Scope::Id(prefix));
    assert_eq!(found.len(), 1);
    found.remove(0)
}

/// Writes `records` as a transcript called `name` and finds its format from its content.
pub fn written(folder: &Path, name: &str, records: &[serde_json::Value]) -> Located {
    let text: String = records.iter().map(|record| format!("{record}\n")).collect();
    std::fs::write(folder.join(name), text).unwrap();
    crate::agents::session_in_file(&folder.join(name)).unwrap()
}

/// Reads a session, and checks that its ids are unique and that its two ends agree with the whole.
pub fn read(located: &Located) -> Session {
    let session = located.read(&Environment::bare(Path::new("/nowhere"), Path::new("/nowhere"))).unwrap();
    assert_eq!(session.events.iter().map(|event| &event.id).collect::<HashSet<_>>().len(), session.events.len());
    assert_eq!(located.tail().unwrap().context_tokens, session.context_tokens);
    assert_eq!(located.agent.transcripts.last_time(located).unwrap(), located.tail().unwrap().last_time);
    let head = located.head().unwrap();
    let first = session.events.iter().find_map(|event| match &event.kind {
        EventKind::Said { text, occasion: Occasion::Prompt } => Some(text.clone()),
        relayed @ EventKind::Relayed { .. } => message::request(relayed).map(str::to_owned),
        _ => None,
    });
    assert_eq!((head.first_request, &head.cwd, head.headless), (first, &session.cwd, session.headless));
    session
}

pub fn outline(session: &Session) -> Vec<String> {
    let name = |path: &str| path.rsplit('/').next().unwrap().to_owned();
    let lines = session.events.iter().map(|event| {
        let line = match &event.kind {
            EventKind::Said { text, occasion: Occasion::Answer { question, meaning } } => {
                let meaning = meaning.as_ref().map(|meaning| format!(" ({meaning})")).unwrap_or_default();
                format!("Answer {{ question: {question:?} }}: {text}{meaning}")
            }
            EventKind::Said { text, occasion } => format!("{occasion:?}: {text}"),
            EventKind::Relayed { text, origin } => format!("{origin:?}: {}", text.load()),
            EventKind::Reply(text) => format!("Reply: {}", text.load()),
            EventKind::Plan(text) => format!("Plan: {}", text.load()),
            EventKind::Command(command) => {
                format!("{} {} => {:?}", if command.by_person { "!" } else { "$" }, command.line, command.exit)
            }
            EventKind::Edit { path, change } => format!("{change:?} {}", name(path)),
            EventKind::Read { path, whole, .. } => {
                format!("Read {}{}", name(path), if *whole { "" } else { " in part" })
            }
            EventKind::Skill { name } => format!("Skill {name}"),
            EventKind::Tool(call) => {
                let role = match &call.role {
                    ToolRole::Question(open) => {
                        open.iter().map(|asked| format!(" asks {:?} {:?}", asked.text, asked.options)).collect()
                    }
                    ToolRole::Subagent { running: true, .. } => " running".into(),
                    ToolRole::Subagent { .. } | ToolRole::Other => String::new(),
                };
                format!("{}{}{role}", call.name, if call.failed { " failed" } else { "" })
            }
            EventKind::Compaction { summary } => {
                format!(
                    "Compaction: {}",
                    summary.clone().unwrap_or_default().load().chars().take(20).collect::<String>()
                )
            }
            EventKind::Stop(stop) => format!("{stop:?}"),
        };
        if event.in_subagent { format!("  {line}") } else { line }
    });
    lines.collect()
}

pub fn outputs(session: &Session) -> Vec<String> {
    let output = |kind: &EventKind| match kind {
        EventKind::Command(command) => Some(command.output.load().into_owned()),
        _ => None,
    };
    session.events.iter().filter_map(|event| output(&event.kind)).collect()
}

/// Each subagent's description and report.
pub fn reports(session: &Session) -> Vec<String> {
    let report = |kind: &EventKind| match kind {
        EventKind::Tool(call) if let ToolRole::Subagent { description, .. } = &call.role => {
            Some(format!("{description}: {}", call.output.load()))
        }
        _ => None,
    };
    session.events.iter().filter_map(|event| report(&event.kind)).collect()
}

pub fn open_todos(session: &Session) -> Vec<&str> {
    session.todos.iter().filter(|todo| !todo.done).map(|todo| todo.text.as_str()).collect()
}

/// An environment whose home is `home`.
pub fn at_home(home: &Path) -> Environment {
    Environment::bare(home, home)
}

/// Writes `records`, one a line, and makes the folders on the way.
pub fn put(path: &Path, records: &[serde_json::Value]) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, records.iter().map(|record| format!("{record}\n")).collect::<String>()).unwrap();
}

/// The ids of the sessions in `folder` or below it.
pub fn ids_under(agent: &Agent, env: &Environment, folder: impl AsRef<Path>) -> Vec<String> {
    agent.transcripts.find(env, Scope::Under(folder.as_ref())).into_iter().map(|located| located.id).collect()
}

/// Checks the story that the recorded sessions share: two requests, a test that fails twice, and two edits.
pub fn assert_cart_story(session: &Session) {
    let kept = ["Prompt", "$ python3", "Modified"];
    let lines: Vec<_> =
        outline(session).into_iter().filter(|line| kept.iter().any(|it| line.starts_with(it))).collect();
    let expected = [
        "Prompt: Fix the cart total. Never edit test_cart.py.",
        "$ python3 -m unittest -q => Code(1)",
        "Modified cart.py",
        "$ python3 -m unittest -q 2>&1 | tail -3 => Code(0)",
        "Prompt: Now add a changelog entry, and do not commit.",
        "Modified CHANGELOG.md",
    ];
    assert_eq!(lines[..expected.len()], expected);
    assert!(outputs(session).last().unwrap().trim_end().ends_with("FAILED (failures=1)"));
    assert_eq!((session.cwd.as_deref(), session.skipped_records), (Some(Path::new("/tmp/w/work/my_shop.v2")), 0));
}
