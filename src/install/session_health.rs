//! Whether an agent's newest session can still be read. A client can change its format in any release.

use super::diagnosis::{Judgement, Verdict};
use crate::agents::{Agent, Located, Scope};
use crate::session::{EventKind, Exit, Session};
use crate::settings::Environment;
use crate::sorting;
use crate::text::prose;

/// How many sessions in which nothing was said are passed over.
const MOST_EMPTY: usize = 8;
const MOST_KINDS_NAMED: usize = 8;
const UPDATE: &str = "update handoff; if that does not help, report it with the client's version";

/// Nothing for an agent without sessions.
pub fn of_agent(env: &Environment, agent: &Agent) -> Vec<Judgement> {
    let mut found = agent.transcripts.find(env, Scope::EVERYWHERE);
    sorting::by_key(&mut found, |located| std::cmp::Reverse(located.modified));
    found.iter().take(MOST_EMPTY).find_map(|located| of_session(env, located)).unwrap_or_default()
}

fn of_session(env: &Environment, located: &Located) -> Option<Vec<Judgement>> {
    let Ok(session) = located.read(env) else {
        let text = format!("its newest session cannot be read: {}", located.fault(env)?.cause());
        return Some(vec![(Verdict::Problem, text, Some(UPDATE.into()))]);
    };
    let newest = format!("its newest session, {},", located.id);
    let mut notes = session.caveats.clone();
    let unknown = located.agent.transcripts.unknown_kinds(env, located).unwrap_or_default();
    if !unknown.is_empty() {
        let named: Vec<_> = unknown.iter().take(MOST_KINDS_NAMED).map(|kind| prose::shorten(kind, 60)).collect();
        notes.push(format!("{newest} has unknown kinds of record, which are skipped: {}", named.join(", ")));
    }
    if session.skipped_records > 0 {
        notes.push(format!("{newest} has {} that cannot be read", prose::count(session.skipped_records, "record")));
    }
    let exits = finished_exits(&session);
    let unrecorded = exits.iter().filter(|&&exit| exit == Exit::Unrecorded).count();
    if unrecorded > 0 {
        notes.push(format!("{newest} has no outcome for {unrecorded} of {}", prose::count(exits.len(), "command")));
    }
    if notes.is_empty() {
        return Some(vec![(
            Verdict::Ok,
            format!("{newest} was read: {}", prose::count(session.events.len(), "event")),
            None,
        )]);
    }
    Some(notes.into_iter().map(|note| (Verdict::Note, note, Some(UPDATE.into()))).collect())
}

/// A command at the very end may still be running, and may be this one.
fn finished_exits(session: &Session) -> Vec<Exit> {
    let exit = |kind: &EventKind| if let EventKind::Command(command) = kind { Some(command.exit) } else { None };
    let backwards = session.events.iter().rev().map(|event| exit(&event.kind));
    backwards.skip_while(|exit| *exit == Some(Exit::Unrecorded)).flatten().collect()
}
