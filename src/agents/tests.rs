//! What holds for the Claude Code and Codex readers alike, on sessions that the real clients wrote.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::setup::Level;
use super::testing::{fixture, open_todos, outline, read};
use super::{Agent, Ending, Located, Scope, Transcripts, session_in_file, sessions};
use crate::error::Result;
use crate::session::Session;
use crate::settings::Environment;

fn environment() -> Environment {
    let bare = Environment::bare(Path::new("/nowhere"), Path::new("/nowhere"));
    bare.with("CLAUDE_CONFIG_DIR", fixture("claude")).with("CODEX_HOME", fixture("codex"))
}

fn recorded() -> Vec<Located> {
    let mut found = sessions(&environment(), Scope::EVERYWHERE);
    found.sort_by_key(|located| (located.agent.name, located.id.clone()));
    found
}

#[test]
fn recorded_sessions() {
    let describe = |located: Located| {
        let session = read(&located);
        assert_eq!(session.skipped_records, 0, "{located}");
        assert_eq!(session_in_file(&located.path).unwrap().id, located.id);
        let ending = format!("{:?}", located.tail().unwrap().ending);
        format!(
            "# {located} in {:?}\n{}\n= {:?} tokens, {}, open {:?}\n",
            session.cwd.clone().unwrap_or_default(),
            outline(&session).join("\n"),
            session.context_tokens,
            ending.split(" {").next().unwrap(),
            open_todos(&session),
        )
    };
    insta::assert_snapshot!(recorded().into_iter().map(describe).collect::<Vec<_>>().join("\n"));
}

/// Claude Code's reader, cut down to what every reader must have.
struct Minimal;

impl Transcripts for Minimal {
    fn find(&self, _env: &Environment, _scope: Scope<'_>) -> Vec<Located> {
        Vec::new()
    }

    fn recognise(&self, _path: &Path, _head: &[u8]) -> Option<Located> {
        None
    }

    fn read(&self, env: &Environment, located: &Located) -> Result<Session> {
        located.agent.transcripts.read(env, located)
    }
}

#[test]
fn the_default_head_and_tail_agree_with_a_readers_own() {
    for located in recorded() {
        let (own, default) = (located.tail().unwrap(), Minimal.tail(&located).unwrap());
        assert_eq!(own.context_tokens, default.context_tokens, "{located}");
        assert_eq!(own.ending == Ending::Answered, default.ending == Ending::Answered, "{located}");
        assert_eq!(located.head().unwrap().first_request, Minimal.head(&located).unwrap().first_request);
    }
}

#[test]
fn a_part_that_an_agent_lacks_is_an_error_that_names_it() {
    static AGENT: Agent = Agent::reader("plain", "Plain", &Minimal);
    let errors = [
        AGENT.require_launcher().err(),
        AGENT.require_startup().err(),
        AGENT.require_setup(&environment(), Level::User).err(),
        AGENT.hook_call(&environment(), r#"{"hook_event_name": "Stop"}"#, &[]).err(),
    ];
    assert!(errors.into_iter().all(|error| error.unwrap().cause().contains("Plain")));
}

/// The ids of the main thread's events. One that only stands in for a later record is left out.
fn ids(content: &[u8], like: &Located) -> Vec<Box<str>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let located = Located { path: file.path().into(), ..like.clone() };
    located.tail().and(located.head()).unwrap();
    let events = located.agent.transcripts.read(&environment(), &located).unwrap().events;
    let is_final = |id: &str| !id.starts_with("queued-") && !id.contains('#');
    events.into_iter().filter(|event| !event.in_subagent && is_final(&event.id)).map(|event| event.id).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_transcript_cut_at_any_byte_reads_as_a_prefix(which: prop::sample::Index, cut: prop::sample::Index) {
        // A rewind takes events back.
        let mut sessions = recorded();
        sessions.retain(|located| !located.id.starts_with("75c2827c"));
        let located = which.get(&sessions);
        let content = std::fs::read(&located.path).unwrap();
        let (whole, mut part) = (ids(&content, located), ids(&content[..cut.index(content.len())], located));
        // The last event may yet give way, as a script does to the edit that it made.
        part.pop_if(|id| !whole.contains(id));
        prop_assert!(whole.starts_with(&part), "{part:?} does not start {whole:?}");
    }

    #[test]
    fn a_damaged_byte_never_fails_a_reading(which: prop::sample::Index, place: prop::sample::Index, byte: u8) {
        let sessions = recorded();
        let located = which.get(&sessions);
        let mut content = std::fs::read(&located.path).unwrap();
        *place.get_mut(&mut content) = byte;
        prop_assert!(!ids(&content, located).is_empty());
    }
}

#[cfg(unix)]
#[test]
fn on_windows_a_session_is_found_under_the_link_by_which_its_folder_was_entered() {
    let scratch = tempfile::tempdir().unwrap();
    let home = dunce::canonicalize(scratch.path()).unwrap();
    let (shop, link) = (home.join("shop"), home.join("link"));
    std::fs::create_dir_all(shop.join("web")).unwrap();
    std::os::unix::fs::symlink(&shop, &link).unwrap();
    let mut env = Environment::bare(&home, &link.join("web"));
    env.system = crate::platform::System::Windows;
    let (path, text) = super::demo::CLAUDE.transcript(&env, env.now());
    crate::files::replace(&path, text.as_bytes()).unwrap();
    assert_eq!(sessions(&env, Scope::Under(&shop)).len(), 1);
}
