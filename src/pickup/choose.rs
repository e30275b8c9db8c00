//! What a bare `pickup` takes: the project's most recent work, whether or not anyone wrote a handoff.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::{Pickup, Reader, foreign};
use crate::agents::{self, Ending, Located};
use crate::document::{Kind, SessionKey};
use crate::draft::{Transcript, lineage};
use crate::error::{Error, Result};
use crate::git::Git;
use crate::session::{EventKind, Session};
use crate::settings::Context;
use crate::store::{Entry, Store};
use crate::text::prose;

/// Older sessions than the newest few are not what anyone means to continue.
const MOST_SESSIONS: usize = 12;
const MOST_OTHERS_NAMED: usize = 4;
const ONLY_BY_NAME: &str = "which is taken only by name";
/// A session that is mid-turn and wrote this recently is taken to be at work.
const AT_WORK: SignedDuration = SignedDuration::from_mins(2);
/// A session with no edit, no todo and no more than this is a passing question.
const QUESTION_MESSAGES: usize = 2;
const QUESTION_TOOL_CALLS: usize = 5;
/// A reply of this size, after running commands, is a diagnosis.
const DIAGNOSIS_BYTES: usize = 400;

struct Candidate {
    work: Work,
    time: Timestamp,
}

enum Work {
    Handoff(Box<Entry>),
    Session(Located),
    File(PathBuf),
}

/// Among candidates, a better standing wins over a later time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Work,
    Headless,
    AtWork,
    PassingQuestion,
    CallersOwn,
    /// It works on a fork that has not returned. It is named, and never chosen.
    SideTask,
    /// It did a side task that is over, was already handed on, or cannot be read.
    Out,
}

impl Standing {
    fn in_fork(fork: &Entry) -> Self {
        if fork.is_out() { Self::SideTask } else { Self::Out }
    }

    fn remark(self) -> &'static str {
        match self {
            Self::Work | Self::Out => "",
            Self::Headless => ", a headless job",
            Self::AtWork => ", at work in another terminal",
            Self::PassingQuestion => ", a passing question",
            Self::CallersOwn => ", this session's own",
            Self::SideTask => ", a fork's unfinished side task",
        }
    }
}

pub fn most_recent(reader: &Reader) -> Result<Pickup> {
    let mut store = Store::open(reader.context);
    let candidates = candidates(reader, &store);
    let mut standings = Vec::new();
    let mut transcript = None;
    for candidate in &candidates {
        let (standing, read) = standing(reader, &store, candidate);
        if standings.iter().all(|earlier| standing < *earlier) {
            transcript = read;
        }
        standings.push(standing);
        if standing == Standing::Work {
            break;
        }
    }
    let best = standings
        .iter()
        .enumerate()
        .filter(|(_, standing)| **standing < Standing::SideTask)
        .min_by_key(|(_, standing)| **standing);
    let passed_over = candidates.iter().zip(&standings).filter_map(|(candidate, standing)| match &candidate.work {
        Work::Session(located) if *standing == Standing::Out => {
            Some(format!("Passed over {located}: {}", located.fault(&reader.context.env)?.cause()))
        }
        _ => None,
    });
    let others = |chosen: Option<usize>| {
        let rated = candidates.iter().enumerate().map(|(place, other)| (place, other, standings.get(place).copied()));
        let named =
            rated.filter(move |(place, _, standing)| Some(*place) != chosen && *standing != Some(Standing::Out));
        named.take(MOST_OTHERS_NAMED).map(|(_, other, standing)| {
            let (name, target) = describe(reader, other);
            format!("Also: {name}{}: handoff pickup {target}", standing.map_or("", Standing::remark))
        })
    };
    let has_side_task = standings.contains(&Standing::SideTask);
    let Some((chosen, &standing)) = best else {
        if has_side_task {
            let error = Error::new(format!("the only work here is a side task, {ONLY_BY_NAME}"));
            return Err(others(None).fold(error, Error::hint));
        }
        let error = Error::new(format!(
            "nothing to pick up in {}: no open handoff, handoff file or other session",
            reader.context.project.root.display()
        ))
        .hint(
            "`handoff sessions --all` lists the sessions of every project, and `handoff pickup --session ID` takes one",
        );
        return Err(passed_over.fold(error, Error::hint));
    };
    let mut pickup = match (&candidates[chosen].work, transcript) {
        (_, Some(transcript)) => reader.session(&transcript)?,
        (Work::Handoff(entry), _) => reader.entry(&mut store, entry)?,
        (Work::Session(located), _) => reader.session(&Transcript::read(reader.context, located.clone())?)?,
        (Work::File(path), _) => foreign::pick_up(reader.context, path, None, reader.budget)?,
    };
    let why = match standing {
        Standing::Work if standings[..chosen].iter().all(|later| *later == Standing::Out) => {
            "it is the most recent work here".into()
        }
        Standing::Work if has_side_task => format!("the later work is a side task, {ONLY_BY_NAME}"),
        Standing::Work => "the later sessions seem not to be work to continue".into(),
        _ if has_side_task => format!("it comes before a side task, {ONLY_BY_NAME}"),
        _ => "there is no other work here".into(),
    };
    let mut reasons = format!("Chose {}{}: {why}.", describe(reader, &candidates[chosen]).0, standing.remark());
    reasons.extend(others(Some(chosen)).map(|other| format!("\n{other}")));
    pickup.notices.insert(0, reasons);
    pickup.notices.extend(passed_over);
    Ok(pickup)
}

/// The latest first. A session and its handoff are one candidate.
fn candidates(reader: &Reader, store: &Store) -> Vec<Candidate> {
    let context = reader.context;
    let mut candidates: Vec<Candidate> = Vec::new();
    for entry in store.entries().rev().filter(|entry| entry.written.kind == Kind::Continue && entry.is_live()) {
        if entry.session().is_none_or(|session| place_of(&candidates, session).is_none()) {
            candidates.push(Candidate { work: Work::Handoff(Box::new(entry.clone())), time: entry.written.time });
        }
    }
    for located in agents::project_sessions(context).into_iter().take(MOST_SESSIONS) {
        let key = SessionKey::new(located.agent.name, &located.id);
        let time = located.tail().ok().and_then(|tail| tail.last_time).unwrap_or(located.modified);
        match place_of(&candidates, &key) {
            _ if reader.caller.as_ref() == Some(&key) => {}
            Some(place) => candidates[place].time = candidates[place].time.max(time),
            None => candidates.push(Candidate { work: Work::Session(located), time }),
        }
    }
    let mut files = store.unrecorded_files(context);
    files.extend(foreign::candidates(context).into_iter().filter(|path| !store.has_recorded(path)));
    files.sort();
    files.dedup();
    // Of a folder of dated handoffs, only the last can be current.
    files.reverse();
    files.dedup_by(|one, other| one.parent() == other.parent() && one.parent() != Some(&context.project.root));
    candidates.extend(
        files
            .into_iter()
            .filter_map(|path| Some(Candidate { time: written_at(context, &path)?, work: Work::File(path) })),
    );
    candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.time));
    candidates
}

/// A checkout gives every file a new time, so a committed one goes by its commit.
fn written_at(context: &Context, path: &Path) -> Option<Timestamp> {
    let committed = || {
        let (git, name) = (Git::open(&context.env, path.parent()?)?, path.file_name()?.to_str()?);
        git.output(&["status", "--porcelain", "--", name])?.is_empty().then_some(())?;
        git.output(&["log", "-1", "--format=%cI", "--", name])?.trim().parse().ok()
    };
    committed().or_else(|| path.metadata().ok()?.modified().ok()?.try_into().ok())
}

fn place_of(candidates: &[Candidate], session: &SessionKey) -> Option<usize> {
    candidates
        .iter()
        .position(|candidate| matches!(&candidate.work, Work::Handoff(entry) if entry.session() == Some(session)))
}

/// With the transcript, where it had to be read.
fn standing(reader: &Reader, store: &Store, candidate: &Candidate) -> (Standing, Option<Transcript>) {
    let context = reader.context;
    if let Work::Handoff(entry) = &candidate.work
        && let Some(fork) = store.fork_behind(entry)
    {
        return (Standing::in_fork(fork), None);
    }
    let located = match &candidate.work {
        Work::File(_) => return (Standing::Work, None),
        Work::Handoff(entry) if reader.caller.is_some() && entry.session() == reader.caller.as_ref() => {
            return (Standing::CallersOwn, None);
        }
        Work::Handoff(entry) => match entry
            .written
            .source
            .as_ref()
            .filter(|_| entry.is_automatic())
            .map(|source| source.locate(&context.env))
        {
            Some(Ok(located)) => located,
            _ => return (Standing::Work, None),
        },
        Work::Session(located) => located.clone(),
    };
    let Ok(transcript) = Transcript::read(context, located) else {
        return (Standing::Out, None);
    };
    let key = transcript.key();
    let latest =
        store.every_entry().rfind(|entry| entry.session() == Some(&key) && entry.written.kind == Kind::Continue);
    let is_handed_on = latest.is_some_and(|entry| !entry.is_live() && !transcript.has_outgrown(entry));
    let is_mid_turn = || transcript.located.tail().is_ok_and(|tail| tail.ending == Ending::MidTurn);
    let standing = if is_handed_on {
        Standing::Out
    } else if let Some(fork) = lineage::parent(store, &transcript).and_then(|parent| store.fork_behind(parent)) {
        Standing::in_fork(fork)
    } else if latest.is_some_and(|entry| entry.written.notes) {
        Standing::Work
    } else if context.env.now().duration_since(candidate.time).abs() < AT_WORK && is_mid_turn() {
        Standing::AtWork
    } else if is_passing_question(&transcript.session) {
        Standing::PassingQuestion
    } else if transcript.session.headless {
        Standing::Headless
    } else {
        Standing::Work
    };
    (standing, Some(transcript))
}

/// A session that a limit cut short had only begun, however little it did.
fn is_passing_question(session: &Session) -> bool {
    let count = |wanted: fn(&EventKind) -> bool| session.events.iter().filter(|event| wanted(&event.kind)).count();
    let is_investigation = count(|kind| matches!(kind, EventKind::Command(_))) > 1
        && count(|kind| matches!(kind, EventKind::Reply(text) if text.size() >= DIAGNOSIS_BYTES)) > 0;
    session.todos.is_empty()
        && !is_investigation
        && count(|kind| {
            matches!(
                kind,
                EventKind::Edit { .. } | EventKind::Plan(_) | EventKind::Stop(crate::session::Stop::UsageLimit { .. })
            )
        }) == 0
        && count(|kind| matches!(kind, EventKind::Said { .. })) <= QUESTION_MESSAGES
        && count(|kind| matches!(kind, EventKind::Command(_) | EventKind::Read { .. } | EventKind::Tool(_)))
            <= QUESTION_TOOL_CALLS
}

/// Its name, and the argument that picks it up.
fn describe(reader: &Reader, candidate: &Candidate) -> (String, String) {
    let age = prose::age(candidate.time, reader.context.env.now());
    match &candidate.work {
        Work::Handoff(entry) => (
            format!("handoff {} (\"{}\", {age})", entry.reference(), entry.written.title),
            entry.reference().to_string(),
        ),
        Work::Session(located) => (format!("{located} ({age})"), format!("--session {}", located.id)),
        Work::File(path) => {
            let path = path.strip_prefix(&reader.context.env.cwd).unwrap_or(path).to_string_lossy();
            (format!("{path} ({age})"), prose::shell_word(&path))
        }
    }
}
