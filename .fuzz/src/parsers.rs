//! One function a parser. None may panic or hang, and each asserts what its callers rely on.

use std::sync::LazyLock;

use handoff_cli::internals::*;
use tempfile::TempDir;

static HOME: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static CONTEXT: LazyLock<Context> =
    LazyLock::new(|| Context::load(Environment::bare(HOME.path(), HOME.path())).unwrap());

/// A transcript of any agent, told from its content.
pub fn transcript(bytes: &[u8]) {
    let path = HOME.path().join("session.jsonl");
    std::fs::write(&path, bytes).unwrap();
    let Ok(located) = session_in_file(&path) else { return };
    let _ = (located.head(), located.tail());
    if let Ok(transcript) = Transcript::read(&CONTEXT, located) {
        draft(Some(&transcript), Brief::default());
    }
}

pub fn notes(bytes: &[u8]) {
    draft(None, Brief { notes: Some(String::from_utf8_lossy(bytes).into()), ..Brief::default() });
}

/// A document in our own format.
pub fn stored(bytes: &[u8]) {
    let Ok(document) = Document::parse(&String::from_utf8_lossy(bytes), None) else { return };
    assert!(fit(&document, "", "handoff show", BUDGET).len() <= BUDGET);
    let _ = render_file(&for_committing(&document));
}

pub fn foreign(bytes: &[u8]) {
    Foreign::read(&printable(&String::from_utf8_lossy(bytes))).entry_block();
}

/// A shell line, a NUL, and what is both its output and the agent's reply.
pub fn outcome(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (line, output) = text.split_once('\0').unwrap_or((&text, ""));
    let exit = Exit::Code(i32::from(bytes.len() % 2 == 1));
    let command =
        Command { line: line.into(), cwd: None, exit, output: output.into(), by_person: false, in_powershell: false };
    let event = |kind| Event { id: "".into(), time: None, in_subagent: false, kind };
    let events = vec![event(EventKind::Command(command.into())), event(EventKind::Reply(output.into()))];
    let session = Session { events, ..Session::default() };
    let ledger = Ledger::of(&session, &CONTEXT.settings);
    assert_eq!(ledger.commands().len(), 1);
    ledger.latest_checks().iter().for_each(|check| drop(check.basis.explain()));
    let _ = (ledger.latest_run_of(line), ledger.shell_edits(), ledger.commits(), ledger.doubt(EventNumber::at(1)));
}

pub fn redaction(bytes: &[u8]) {
    let redactor = Redactor::default();
    let clean = redactor.clean(&String::from_utf8_lossy(bytes));
    assert_eq!(redactor.clean(&clean), clean, "a second pass found more");
}

fn draft(transcript: Option<&Transcript>, brief: Brief) {
    let Ok(draft) = compose(&CONTEXT, &Store::open(&CONTEXT), transcript, brief) else { return };
    let document = draft.saving.document;
    let pickup = fit(&document, "", "handoff show", BUDGET);
    assert!(pickup.len() <= BUDGET);
    assert_eq!(printable(&pickup), pickup, "an escape code got through");
    let titles = |document: &Document| document.body.sections().map(|(section, _)| section.title()).collect::<Vec<_>>();
    let read_back = Document::parse(&render_file(&document).unwrap(), None).unwrap();
    assert_eq!(titles(&read_back), titles(&document), "text added or swallowed a heading");
}
