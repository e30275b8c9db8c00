//! What a fork keeps of its topic, and what it takes from another whose turns are mixed in. docs/handoffs.md has the method.

use std::path::Path;

use serde_json::Value;

use crate::scripted::Script;
use crate::sealed::Sealed;

struct Turn {
    request: String,
    steps: Vec<Step>,
}

enum Step {
    Edit(String),
    Reply(String),
}

struct Topic {
    focus: String,
    own: Vec<Turn>,
    other: Vec<Turn>,
}

/// How many of some things a fork names.
#[derive(Default)]
struct Share {
    named: usize,
    all: usize,
}

pub fn run() {
    let topics = match std::env::var_os("HANDOFF_BENCH_TOPICS") {
        Some(list) => std::fs::read_to_string(list).unwrap().lines().map(listed).collect(),
        None => generated(),
    };
    let mut shares = ["its topic's requests", "its topic's files", "the other's requests", "the other's files"]
        .map(|name| (name, Share::default()));
    for topic in &topics {
        let fork = fork_of_interleaved(topic);
        let things = [requests(&topic.own), files(&topic.own), requests(&topic.other), files(&topic.other)];
        for ((_, share), things) in shares.iter_mut().zip(things) {
            share.named += things.iter().filter(|thing| fork.contains(*thing)).count();
            share.all += things.len();
        }
    }
    shares.iter().for_each(|(name, share)| println!("  a fork names {} of {} of {name}", share.named, share.all));
}

/// The two take turns in runs of one to three.
fn fork_of_interleaved(topic: &Topic) -> String {
    let sealed = Sealed::new();
    let script = Script::claude(&sealed, 1);
    let (mut own, mut other) = (topic.own.iter(), topic.other.iter());
    for run in [2, 1, 3].into_iter().cycle().take(topic.own.len().max(topic.other.len())) {
        for turn in other.by_ref().take(run).chain(own.by_ref().take(run)) {
            turn.steps.iter().fold(script.said(&turn.request), |script, step| match step {
                Step::Edit(name) => script.edit(name, ""),
                Step::Reply(text) => script.reply(text),
            });
        }
    }
    let fork = script.handoff(&["fork", &topic.focus, "--json"], "").json();
    std::fs::read_to_string(sealed.project.join(fork["path"].as_str().unwrap())).unwrap()
}

/// The opening of each request that is more than a nudge.
fn requests(turns: &[Turn]) -> Vec<&str> {
    let lines = turns.iter().filter_map(|turn| turn.request.lines().next()).filter(|line| line.len() >= 16);
    lines.map(|line| &line[..line.floor_char_boundary(60)]).collect()
}

fn files(turns: &[Turn]) -> Vec<&str> {
    let steps = turns.iter().flat_map(|turn| &turn.steps);
    let mut names: Vec<_> =
        steps.filter_map(|step| if let Step::Edit(name) = step { Some(name.as_str()) } else { None }).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn listed(line: &str) -> Topic {
    let [focus, own, other] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("not three fields: {line}") };
    Topic { focus: focus.into(), own: turns_in(Path::new(own)), other: turns_in(Path::new(other)) }
}

/// Of a Claude Code transcript. Files lose their folders, which would give away where each turn comes from.
fn turns_in(transcript: &Path) -> Vec<Turn> {
    let mut turns = Vec::new();
    for line in std::fs::read_to_string(transcript).unwrap().lines() {
        let record: Value = serde_json::from_str(line).unwrap_or_default();
        let content = &record["message"]["content"];
        if let Some(request) = content.as_str().filter(|text| record["type"] == "user" && !text.starts_with('<')) {
            turns.push(Turn { request: request.into(), steps: Vec::new() });
        } else if let Some(turn) = turns.last_mut().filter(|_| record["type"] == "assistant") {
            turn.steps.extend(content.as_array().into_iter().flatten().filter_map(
                |block| match block["name"].as_str() {
                    Some("Edit" | "Write") => {
                        Some(Step::Edit(block["input"]["file_path"].as_str()?.rsplit(['/', '\\']).next()?.into()))
                    }
                    _ => Some(Step::Reply(block["text"].as_str()?.into())),
                },
            ));
        }
    }
    turns
}

/// A request, the file that it changes, and the reply.
type Exchange = (&'static str, &'static str, &'static str);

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
    let turn = |&(request, path, reply): &Exchange| Turn {
        request: request.into(),
        steps: vec![Step::Edit(path.into()), Step::Reply(reply.into())],
    };
    let turns = |subject: usize| SUBJECTS[subject % SUBJECTS.len()].1.iter().map(turn).collect();
    let topic =
        |subject: usize| Topic { focus: SUBJECTS[subject].0.into(), own: turns(subject), other: turns(subject + 1) };
    (0..SUBJECTS.len()).map(topic).collect()
}
