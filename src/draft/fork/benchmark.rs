//! Measures the slice on sessions whose topics are known.
//!
//! It needs events rather than files, to interleave the turns of any two agents, so it lives here
//! and not in `benches/`. `docs/forks.md` says how to run it on a folder of real transcripts.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::excerpt;
use super::focus::Focus;
use crate::agents;
use crate::document::Heading;
use crate::draft::material::Material;
use crate::draft::paths::Paths;
use crate::draft::person::{Person, Role};
use crate::session::{Change, Command, Event, EventKind, Exit, Occasion, Session};
use crate::settings::{Context, Environment};

type Turn = Vec<Event>;
/// A session's turns, each with whether it belongs to the topic.
type Labelled<'a> = Vec<(&'a Turn, bool)>;
/// A request, the file that it changes, and the reply.
type Exchange = (&'static str, &'static str, &'static str);

struct Topic {
    focus: String,
    /// The session that it is part of, and its place there.
    turns: Vec<Turn>,
    range: Range<usize>,
    /// A session of another project.
    other: Vec<Turn>,
}

/// Each figure as a part and its whole.
#[derive(Default, Clone, Copy)]
struct Tally {
    files: (usize, usize),
    requests: (usize, usize),
    /// Bytes of the fork that come from other turns than the topic's.
    foreign: (usize, usize),
}

impl Tally {
    fn plus(self, other: Self) -> Self {
        let add = |one: (usize, usize), other: (usize, usize)| (one.0 + other.0, one.1 + other.1);
        let (files, requests) = (add(self.files, other.files), add(self.requests, other.requests));
        Self { files, requests, foreign: add(self.foreign, other.foreign) }
    }

    fn line(&self) -> String {
        let figure = |part: (usize, usize)| format!("{:>3.0}% ({}/{})", percent(part), part.0, part.1);
        let (files, requests) = (figure(self.files), figure(self.requests));
        format!("files {files:<15} requests {requests:<15} foreign {:>4.1}%", percent(self.foreign))
    }
}

fn percent((part, whole): (usize, usize)) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

#[test]
fn slice_quality() {
    let home = tempfile::tempdir().unwrap();
    let context = Context::load(Environment::bare(home.path(), home.path())).unwrap();
    let topics = match std::env::var_os("HANDOFF_BENCH_TRANSCRIPTS") {
        Some(folder) => {
            let list = std::env::var_os("HANDOFF_BENCH_TOPICS").expect("HANDOFF_BENCH_TOPICS names the file of topics");
            listed(&context, Path::new(&folder), &std::fs::read_to_string(list).unwrap())
        }
        None => generated(),
    };
    let report = |title: &str, arrange: fn(&Topic) -> Option<Labelled<'_>>| {
        println!("{title}");
        let tallies = topics.iter().filter_map(|topic| {
            let tally = measure(&context, &topic.focus, &arrange(topic)?);
            println!("  {}  {}", tally.line(), topic.focus);
            Some(tally)
        });
        let total = tallies.fold(Tally::default(), Tally::plus);
        println!("  {}  ALL", total.line());
        total
    };
    let total = report("Interleaved with another project", interleaved);
    report("Within the topic's own session", in_own_session);
    assert!(percent(total.files) >= 80.0 && percent(total.requests) >= 80.0 && percent(total.foreign) <= 10.0);
}

/// The two take turns in runs of one to three, until the topic ends.
fn interleaved(topic: &Topic) -> Option<Labelled<'_>> {
    let (mut own, mut other) = (topic.turns[topic.range.clone()].iter(), topic.other.iter());
    let mut mixed = Vec::new();
    for run in [2, 1, 3].into_iter().cycle() {
        mixed.extend(other.by_ref().take(run).map(|turn| (turn, false)));
        if own.len() == 0 {
            break;
        }
        mixed.extend(own.by_ref().take(run).map(|turn| (turn, true)));
    }
    Some(mixed)
}

fn in_own_session(topic: &Topic) -> Option<Labelled<'_>> {
    let labelled = topic.turns.iter().enumerate().map(|(place, turn)| (turn, topic.range.contains(&place)));
    (topic.range.len() < topic.turns.len()).then(|| labelled.collect())
}

fn measure(context: &Context, focus: &str, turns: &[(&Turn, bool)]) -> Tally {
    let labelled = turns.iter().flat_map(|(turn, is_topic)| turn.iter().map(|event| (event.clone(), *is_topic)));
    let (events, is_topic): (Vec<_>, Vec<_>) = labelled.unzip();
    let session = Session { events, ..Session::default() };
    let material = Material::new(context, &session).unwrap();
    let fork = excerpt::of(&material, Person::of(&material), &Focus::new(focus), false);

    let edited = session.events.iter().zip(&is_topic).filter_map(|(event, is_topic)| match &event.kind {
        EventKind::Edit { path, .. } if *is_topic => Some(material.paths.shown(path)),
        _ => None,
    });
    let edited: HashSet<_> = edited.collect();
    let words = fork.body.items(Heading::Requests).iter().chain(fork.body.items(Heading::Constraints));
    let quoted =
        words.flat_map(|item| item.pointers()).filter_map(|pointer| match &session.event(pointer.event)?.kind {
            EventKind::Said { text, .. } => Some(text.trim()),
            _ => None,
        });
    let quoted: HashSet<_> = quoted.collect();
    let person = Person::of(&material);
    let requests = person.messages.iter().filter(|it| it.role == Role::Request && is_topic[it.event.index()]);
    let items = fork
        .body
        .all_items()
        .filter_map(|item| Some((item.markdown().len(), is_topic[item.pointers().next()?.event.index()])));
    let files =
        fork.edits.0.iter().map(|edit| (edit.path.len(), edited.contains(&edit.path) || is_topic[edit.last.index()]));
    Tally {
        files: (fork.edits.0.iter().filter(|edit| edited.contains(&edit.path)).count(), edited.len()),
        requests: (requests.clone().filter(|request| quoted.contains(request.text)).count(), requests.count()),
        foreign: items.chain(files).fold((0, 0), |(foreign, all), (bytes, is_topic)| {
            (foreign + if is_topic { 0 } else { bytes }, all + bytes)
        }),
    }
}

fn listed(context: &Context, folder: &Path, list: &str) -> Vec<Topic> {
    let topic = |line: &str| {
        let fields: Vec<_> = line.split('\t').chain(["", ""]).collect();
        let turns = turns_in(context, &folder.join(fields[0]));
        let opening_with = |start: &str| {
            let opens =
                |turn: &Turn| matches!(&turn[0].kind, EventKind::Said { text, .. } if text.trim().starts_with(start));
            turns.iter().position(opens).unwrap_or_else(|| panic!("no request of {} starts with `{start}`", fields[0]))
        };
        let range = opening_with(fields[3])..if fields[4].is_empty() { turns.len() } else { opening_with(fields[4]) };
        Topic { focus: fields[2].into(), turns, range, other: turns_in(context, &folder.join(fields[1])) }
    };
    list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(topic).collect()
}

/// Without the project's folder, which would give away where each turn comes from.
fn turns_in(context: &Context, path: &Path) -> Vec<Turn> {
    let session = agents::session_in_file(path).and_then(|located| located.read(&context.env)).unwrap();
    let paths = Paths::new(context, session.cwd.as_deref());
    let folder = session.cwd.as_ref().map_or(".".into(), |cwd| cwd.display().to_string());
    let mut turns: Vec<Turn> = Vec::new();
    for mut event in session.events {
        match &mut event.kind {
            EventKind::Said { .. } => turns.push(Vec::new()),
            EventKind::Edit { path, .. } | EventKind::Read { path, .. } => *path = paths.shown(path),
            EventKind::Command(command) => (command.line, command.cwd) = (command.line.replace(&folder, "."), None),
            EventKind::Reply(text) => *text = text.load().replace(&folder, ".").into(),
            _ => {}
        }
        turns.last_mut().into_iter().for_each(|turn| turn.push(event.clone()));
    }
    turns
}

/// Three subjects, each a focus and its turns.
const SUBJECTS: [(&str, [Exchange; 4]); 3] = [
    (
        "VAT table rounding",
        [
            (
                "The VAT table rounds wrongly for Hungary.",
                "tax/vat_table.py",
                "The VAT rate was rounded before it was applied.",
            ),
            ("Reduced rates look off by a cent too.", "tax/vat_table.py", "Reduced rates now share that rounding."),
            ("Cover both with tests.", "tests/test_rates.py", "I added tests for Hungary and for reduced rates."),
            ("Add Poland as well.", "tests/test_rates.py", "Poland has its reduced rates, with a test."),
        ],
    ),
    (
        "сесія входу закінчується",
        [
            ("Сесії входу закінчуються за хвилину.", "auth/session.go", "Термін сесії читався в секундах."),
            ("Оновлюй токен у фоні.", "auth/session.go", "Токен тепер оновлюється до кінця терміну."),
            ("А якщо вкладок кілька?", "auth/refresh.go", "Вкладки ділять один токен, і він оновлюється раз."),
            ("Запиши це в журнал.", "auth/refresh.go", "Кожне оновлення токена пишеться в журнал."),
        ],
    ),
    (
        "缩略图缓存",
        [
            ("缩略图缓存占满了磁盘。", "media/thumbs.ts", "缩略图缓存现在有容量上限。"),
            ("先删除最旧的文件。", "media/thumbs.ts", "超过容量上限时先删除最旧的文件。"),
            ("上限要能配置。", "media/config.ts", "容量上限可以在配置里修改。"),
            ("默认两个G。", "media/config.ts", "默认容量上限是两个G。"),
        ],
    ),
];

fn generated() -> Vec<Topic> {
    let turn = |&(request, path, reply): &Exchange| {
        let command = Command {
            line: "git status --short".into(),
            cwd: None,
            exit: Exit::Code(0),
            output: "".into(),
            by_person: false,
        };
        let kinds = [
            EventKind::Said { text: request.into(), occasion: Occasion::Prompt },
            EventKind::Edit { path: path.into(), change: Change::Modified },
            EventKind::Command(Box::new(command)),
            EventKind::Reply(reply.into()),
        ];
        kinds.map(|kind| Event { id: "".into(), time: None, in_subagent: false, kind }).to_vec()
    };
    let turns = |subject: usize| SUBJECTS[subject % SUBJECTS.len()].1.iter().map(turn);
    let topic = |(subject, (focus, _)): (usize, &(&str, _))| Topic {
        focus: (*focus).into(),
        turns: turns(subject + 2).chain(turns(subject)).collect(),
        range: 4..8,
        other: turns(subject + 1).collect(),
    };
    SUBJECTS.iter().enumerate().map(topic).collect()
}
