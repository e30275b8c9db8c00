//! What a bare `pickup` takes: the project's most recent work, whether or not anyone wrote a handoff.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::{Pickup, Reader, foreign};
use crate::agents::{self, Ending, Located};
use crate::document::{Kind, SessionKey};
use crate::draft::{Transcript, lineage};
use crate::error::{Error, Result};
use crate::evidence::Ledger;
use crate::files::paths;
use crate::git::Git;
use crate::session::{EventKind, Session};
use crate::settings::{Context, Project, Settings};
use crate::sorting;
use crate::store::{Entry, Store};
use crate::text::prose;

/// Of the sessions that started in other checkouts, only the newest few can be meant.
const MOST_ELSEWHERE: usize = 12;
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
    /// Whether its session started in another checkout of the repository.
    started_elsewhere: bool,
}

enum Work {
    Handoff(Box<Entry>),
    Session(Located),
    File(PathBuf),
}

impl Candidate {
    /// The session that it was written from, if it is a handoff.
    fn handed_session(&self) -> Option<&SessionKey> {
        if let Work::Handoff(entry) = &self.work { entry.session() } else { None }
    }
}

/// Among candidates, a better standing wins over a later time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Work,
    /// In a worktree outside this checkout.
    Elsewhere,
    Headless,
    AtWork,
    PassingQuestion,
    CallersOwn,
    /// It works on a fork that has not returned. It is named, and never chosen.
    SideTask,
    /// It did a side task that is over, was already handed on, is another checkout's, or cannot be read.
    Out,
}

impl Standing {
    fn in_fork(fork: &Entry) -> Self {
        if fork.is_out() { Self::SideTask } else { Self::Out }
    }

    fn remark(self) -> &'static str {
        match self {
            Self::Work | Self::Out => "",
            Self::Elsewhere => ", in another worktree",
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
    let (mut waiting, mut candidates) = (latest_first(reader, &store), Vec::new());
    let mut standings = Vec::new();
    let mut transcript = None;
    for candidate in waiting.by_ref() {
        // One more of a crowd of headless jobs cannot win, and need not be read.
        let is_beaten = standings.iter().any(|earlier| *earlier <= Standing::Headless) && is_headless(&candidate);
        let (standing, read) =
            if is_beaten { (Standing::Headless, None) } else { standing(reader, &store, &candidate) };
        candidates.push(candidate);
        if standings.iter().all(|earlier| standing < *earlier) {
            transcript = read;
        }
        standings.push(standing);
        if standing == Standing::Work {
            break;
        }
    }
    candidates.extend(waiting.filter(|candidate| !candidate.started_elsewhere).take(MOST_OTHERS_NAMED));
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
        Standing::Work if standings.contains(&Standing::Elsewhere) => {
            "it is the most recent work in this checkout".into()
        }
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

/// Every candidate, with sessions read only as far as they are asked for. A session and its handoff are one.
fn latest_first(reader: &Reader, store: &Store) -> impl Iterator<Item = Candidate> + use<> {
    let (context, caller) = (reader.context, reader.caller.clone());
    let key = |located: &Located| SessionKey::new(located.agent.name, &located.id);
    let (mut here, mut elsewhere) = (agents::project_sessions(context), agents::other_checkouts_sessions(context));
    let known: HashSet<_> = here.iter().map(key).chain(caller.clone()).collect();
    here.retain(|located| Some(key(located)) != caller);
    elsewhere.retain(|located| !known.contains(&key(located)));
    let candidate =
        |(located, time), started_elsewhere| Candidate { work: Work::Session(located), time, started_elsewhere };
    let mut sessions = agents::by_last_event(here).map(move |timed| candidate(timed, false)).peekable();

    let mut rest = written(context, store);
    let handed: HashSet<_> = rest.iter().filter_map(Candidate::handed_session).cloned().collect();
    rest.extend(agents::by_last_event(elsewhere).take(MOST_ELSEWHERE).map(|timed| candidate(timed, true)));
    rest.reverse();
    sorting::by_key(&mut rest, |candidate| candidate.time);
    std::iter::from_fn(move || {
        loop {
            let is_later = |session: &Candidate| rest.last().is_none_or(|other| session.time > other.time);
            let next = sessions.next_if(is_later).or_else(|| rest.pop())?;
            let Work::Session(located) = &next.work else { return Some(next) };
            let session = key(located);
            match rest.iter().position(|other| other.handed_session() == Some(&session)) {
                Some(place) => return Some(Candidate { time: next.time, ..rest.remove(place) }),
                // Its handoff has come already.
                None if handed.contains(&session) => {}
                None => return Some(next),
            }
        }
    })
}

/// The open handoffs, one for each session, and the handoff files.
fn written(context: &Context, store: &Store) -> Vec<Candidate> {
    let candidate = |work, time| Candidate { work, time, started_elsewhere: false };
    let mut sessions = HashSet::new();
    let open = store.entries().rev().filter(|entry| entry.written.kind == Kind::Continue && entry.is_live());
    let mut candidates: Vec<_> = open
        .filter(|entry| entry.session().is_none_or(|session| sessions.insert(session)))
        .map(|entry| candidate(Work::Handoff(Box::new(entry.clone())), entry.written.time))
        .collect();
    let mut files = store.unrecorded_files(context);
    files.extend(foreign::candidates(context).into_iter().filter(|path| !store.has_recorded(path)));
    files.sort();
    files.dedup();
    // Of a folder of dated handoffs, only the last can be current.
    files.reverse();
    files.dedup_by(|one, other| one.parent() == other.parent() && one.parent() != Some(&context.project.root));
    candidates.extend(
        files.into_iter().filter_map(|path| written_at(context, &path).map(|time| candidate(Work::File(path), time))),
    );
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

fn is_headless(candidate: &Candidate) -> bool {
    let is_headless = |located: &Located| located.head().is_ok_and(|head| head.headless) && !has_hit_limit(located);
    !candidate.started_elsewhere && matches!(&candidate.work, Work::Session(located) if is_headless(located))
}

/// A job that a limit stopped is work to continue, like any other session.
fn has_hit_limit(located: &Located) -> bool {
    located.tail().is_ok_and(|tail| matches!(tail.ending, Ending::Stopped(crate::session::Stop::UsageLimit { .. })))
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
    let (key, project) = (transcript.key(), &context.project);
    let is_here = |folder: &Path| Project::around(folder).root == project.root;
    let is_elsewhere = candidate.started_elsewhere && !transcript.session.workdir.as_deref().is_some_and(is_here);
    let latest =
        store.every_entry().rfind(|entry| entry.session() == Some(&key) && entry.written.kind == Kind::Continue);
    let is_handed_on = latest.is_some_and(|entry| !entry.is_live() && !transcript.has_outgrown(entry));
    let is_mid_turn = || transcript.located.tail().is_ok_and(|tail| tail.ending == Ending::MidTurn);
    let standing = if is_handed_on || (is_elsewhere && project.root != project.main_root) {
        Standing::Out
    } else if let Some(fork) = lineage::parent(store, &transcript).and_then(|parent| store.fork_behind(parent)) {
        Standing::in_fork(fork)
    } else if latest.is_some_and(|entry| entry.written.notes) {
        Standing::Work
    } else if context.env.now().duration_since(candidate.time).abs() < AT_WORK && is_mid_turn() {
        Standing::AtWork
    } else if is_passing_question(&transcript.session, &context.settings) {
        Standing::PassingQuestion
    } else if transcript.session.headless && !has_hit_limit(&transcript.located) {
        Standing::Headless
    } else if is_elsewhere {
        Standing::Elsewhere
    } else {
        Standing::Work
    };
    (standing, Some(transcript))
}

/// A session that a limit cut short had only begun, however little it did.
fn is_passing_question(session: &Session, settings: &Settings) -> bool {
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
        && Ledger::of(session, settings).shell_edits().is_empty()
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
            let path = paths::shown(&reader.context.env.cwd, path);
            (format!("{path} ({age})"), prose::shell_word(&path))
        }
    }
}
