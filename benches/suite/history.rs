//! `search` and `board` over 5,000 sessions of 1 MB in 20 repositories. `HANDOFF_BENCH_SESSIONS` sets another count.
//!
//! As in real sessions, about a twentieth of the bytes are prose and commands, whose words follow Zipf's law.

use std::time::Instant;

use serde_json::{Value, json};

use crate::draft::peak_megabytes;
use crate::median_time;
use crate::sealed::Sealed;

const PROJECTS: usize = 20;
const VOCABULARY: f64 = 60_000.0;

pub fn run() {
    let count = std::env::var("HANDOFF_BENCH_SESSIONS").map_or(5_000, |count| count.parse().unwrap());
    let sealed = Sealed::new();
    let folder = |number: usize| {
        if number.is_multiple_of(PROJECTS) {
            sealed.project.clone()
        } else {
            sealed.home.join(format!("other{}", number % PROJECTS))
        }
    };
    for project in (0..PROJECTS).map(|number| folder(number).display().to_string()) {
        sealed.git(&["init", "--initial-branch=main", &project]);
        sealed.git(&["-C", &project, "commit", "--allow-empty", "--message=Start"]);
    }
    let (mut writer, mut bytes) = (Writer(1), 0);
    for number in 0..count {
        let (id, cwd) = (format!("{number:08x}-0000-4000-8000-000000000000"), folder(number).display().to_string());
        let name = cwd.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
        let transcript = writer.session(&id, &cwd);
        bytes += transcript.len() as u64;
        sealed.write(sealed.home.join(format!(".claude/projects/{name}/{id}.jsonl")), transcript);
    }
    let start = Instant::now();
    let memory = peak_megabytes(&sealed, &["board", "--all"])
        .map_or("unknown without GNU time".into(), |peak| format!("{peak} MB"));
    println!("  indexing {count} sessions, {} MB: {:.1?}, peak memory {memory}", bytes / 1_000_000, start.elapsed());
    let (common, rare) = ([1, 9, 40, 300, 2_000].map(word).join(" "), [5_000, 30_000].map(word).join(" "));
    let typo = word(2_000) + "x";
    for (name, arguments) in [
        ("five words, some common", &["search", "--all", &common][..]),
        ("two rare words", &["search", "--all", &rare]),
        ("a typo", &["search", "--all", &typo]),
        ("five words in one project", &["search", &common]),
        ("board --all", &["board", "--all"]),
        ("board", &["board"]),
    ] {
        println!("  {name:<26} {:.1?}", median_time(7, || sealed.command(arguments)));
    }
    let files = std::fs::read_dir(sealed.home.join(".cache/handoff")).unwrap();
    let size: u64 = files.map(|entry| entry.unwrap().metadata().unwrap().len()).sum();
    println!("  the index: {} MB, {:.1}% of the transcripts", size / 1_000_000, 100.0 * size as f64 / bytes as f64);
}

/// The word of this rank.
fn word(rank: usize) -> String {
    let syllables = ["ka", "lo", "mi", "nu", "pe", "ri", "so", "tu", "va", "ze", "bo", "di", "fu", "ge", "ha", "ji"];
    let digits = std::iter::successors(Some(rank + 16), |rest| Some(rest / 16).filter(|&rest| rest > 0));
    digits.map(|rest| syllables[rest % 16]).chain(["k"]).collect()
}

/// The state of a linear congruential generator.
struct Writer(u64);

impl Writer {
    /// Every other word is a function word. The ten most frequent of a language are among those.
    fn prose(&mut self, words: usize) -> String {
        let pair = |_| {
            self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let uniform = (self.0 >> 40) as f64 / f64::from(1 << 24);
            let rank = (10.0 * (VOCABULARY / 10.0).powf(uniform)) as usize - 10;
            format!("{} {} ", ["the", "of", "and", "is"][rank % 4], word(rank))
        };
        (0..words / 2).map(pair).collect()
    }

    fn session(&mut self, id: &str, cwd: &str) -> String {
        let source = "    let total = round(prices[n], \"half-up\")?;\n".repeat(330);
        let (mut text, mut number) = (String::new(), 0_usize);
        let mut add = |role: &str, content: Value, more: Value| {
            let record = json!({
                "type": role, "uuid": number.to_string(), "parentUuid": number.checked_sub(1).map(|it| it.to_string()),
                "sessionId": id, "cwd": cwd, "gitBranch": "main", "timestamp": "2026-12-25T12:00:00Z",
                "message": {"role": role, "content": content}, "toolUseResult": more,
            });
            text += &format!("{record}\n");
            number += 1;
        };
        for step in 0..30 {
            if step % 3 == 0 {
                add("user", self.prose(60).into(), Value::Null);
            }
            let path = format!("{cwd}/src/{}.rs", word(step));
            let command = json!({"command": format!("grep {}", self.prose(16))});
            for (name, input, output) in
                [("Read", json!({"file_path": path}), &source), ("Bash", command, &self.prose(60))]
            {
                let call = format!("{name}{step}");
                add("assistant", json!([{"type": "tool_use", "id": call, "name": name, "input": input}]), Value::Null);
                add(
                    "user",
                    json!([{"type": "tool_result", "tool_use_id": call, "content": output}]),
                    json!({"copy": output}),
                );
            }
            add("assistant", json!([{"type": "text", "text": self.prose(240)}]), Value::Null);
        }
        text
    }
}
