//! What a code-mode script printed. Some releases keep no other record of how its commands ended.
//!
//! Each `text(…)` gives one part: a command's whole result as JSON, its output alone, or a label such as `exit=0`.

use crate::agents::reading::markup::number_after;
use crate::agents::reading::{Json, Record, Tape, json};
use crate::session::{Exit, Text};

/// A longer line is the program's output, and no label.
const LABEL_BYTES: usize = 80;

pub struct ScriptOutput {
    /// The id under which a later `wait` gets the rest, if the script has not ended.
    pub cell: Option<String>,
    pub parts: Vec<Printed>,
}

#[derive(Clone, Default)]
pub struct Printed {
    pub text: Text,
    pub code: Option<i32>,
    /// The id of the process, if it is still running.
    pub process: Option<i32>,
    pub shape: Shape,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Shape {
    /// The client's own result.
    Result,
    /// Any text. A code on its first or last line counts only if the script had it at hand.
    #[default]
    Text,
    /// Nothing but a code or a process id, which belongs to the part beside it.
    Label,
}

impl ScriptOutput {
    /// `None` for the output of anything but a script.
    pub fn parse(record: &Record<'_>, recorded: Json<'_>) -> Option<Self> {
        let mut parts = recorded.items().map(|part| part.get("text")).chain(recorded.is_string().then_some(recorded));
        let header = parts.next().filter(|header| header.undecoded().starts_with(b"Script "))?.text();
        let (header, first) = header.split_once("\nOutput:").unwrap_or((&header, ""));
        let cell = header.split_once("running with cell ID ").and_then(|(_, rest)| rest.split_whitespace().next());
        let first = first
            .strip_prefix('\n')
            .filter(|text| !text.is_empty())
            .map(|text| of_part(text, || output_in(text).into()));
        let others = parts.filter_map(|part| {
            Some(of_part(&part.str()?, || record.text_with(part, |bytes| output_in(&json::decode_text(bytes)))))
        });
        Some(Self { cell: cell.map(str::to_owned), parts: first.into_iter().chain(others).flatten().collect() })
    }
}

impl Printed {
    pub fn exit(&self) -> Exit {
        match (self.code, self.process) {
            (Some(-1), _) => Exit::Killed,
            (Some(code), _) => Exit::Code(code),
            (None, Some(_)) => Exit::Running,
            (None, None) => Exit::Unrecorded,
        }
    }
}

fn of_part(part: &str, output: impl Fn() -> Text) -> Vec<Printed> {
    let mut tape = Tape::default();
    let json = tape.parse(part.as_bytes()).unwrap_or_default();
    let result = |json: Json<'_>, text| Printed {
        text,
        code: json.get("exit_code").number(),
        process: json.get("session_id").number(),
        shape: Shape::Result,
    };
    if is_result(json) {
        return vec![result(json, output())];
    }
    if json.items().next().is_some() && json.items().all(is_result) {
        return json.items().map(|json| result(json, json.get("output").text().into())).collect();
    }
    if let Some((fields, _)) = cut_result(part) {
        let number = |key| number_after(&fields.replace(' ', ""), key);
        let (code, process) = (number("\"exit_code\":"), number("\"session_id\":"));
        return vec![Printed { text: output(), code, process, shape: Shape::Result }];
    }
    let ends = [part.trim().lines().next(), part.trim().lines().next_back()].into_iter().flatten();
    let ends: Vec<_> = ends.filter(|line| line.len() <= LABEL_BYTES).map(str::to_lowercase).collect();
    let is_label = !part.trim().contains('\n')
        && ends.first().is_some_and(|line| {
            line.trim_start_matches(['[', '(', '_']).starts_with("exit") || line.starts_with("session_id")
        });
    vec![Printed {
        text: output(),
        code: ends.iter().find_map(|line| labelled(line, &["exit_code", "exit code", "exit"])),
        process: ends.iter().find_map(|line| labelled(line, &["session_id"])),
        shape: if is_label { Shape::Label } else { Shape::Text },
    }]
}

fn is_result(json: Json<'_>) -> bool {
    json.get("output").is_string() && json.get("exit_code").or(json.get("session_id")).or(json.get("chunk_id")).exists()
}

/// The fields and the escaped output of a result from whose middle the client cut a piece.
fn cut_result(part: &str) -> Option<(&str, &str)> {
    let (fields, output) = part.strip_prefix("Warning: truncated output")?.split_once("\"output\":")?;
    let output = output.trim().strip_prefix('"')?.strip_suffix('}')?.trim_end().strip_suffix('"')?;
    (fields.contains("\"chunk_id\"") && !output.contains("\"chunk_id\"")).then_some((fields, output))
}

fn output_in(part: &str) -> String {
    match (Tape::default().parse(part.as_bytes()).filter(|json| is_result(*json)), cut_result(part)) {
        (Some(result), _) => result.get("output").text(),
        (None, Some((_, escaped))) => json::unescape(escaped.as_bytes()).into_owned(),
        (None, None) => part.to_owned(),
    }
}

/// The number in `line` after one of `names`, as in `exit=1` or `exit code: 1`.
fn labelled(line: &str, names: &[&str]) -> Option<i32> {
    let value = names.iter().find_map(|name| line.split_once(name))?.1;
    let digits = value.strip_prefix(['=', ':', ' '])?.trim_start();
    digits.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}

/// One result for each of a script's `count` commands, if its `parts` can be told apart so.
pub fn by_command(parts: Vec<Printed>, count: usize, reads_exit: bool) -> Option<Vec<Printed>> {
    let mut results: Vec<Printed> = Vec::new();
    for mut part in parts {
        if part.shape != Shape::Result && !reads_exit {
            part.code = None;
        }
        match results.last_mut() {
            Some(last) if part.shape == Shape::Label && (reads_exit || part.process.is_some()) => {
                (last.code, last.process) = (part.code.or(last.code), part.process.or(last.process));
            }
            Some(last) if last.shape == Shape::Label || count == 1 => {
                let text = match last.shape {
                    Shape::Label if reads_exit => part.text,
                    _ => format!("{}\n{}", last.text.load(), part.text.load()).into(),
                };
                *last = Printed { text, code: last.code.or(part.code), process: last.process.or(part.process), ..part };
            }
            _ => results.push(part),
        }
    }
    (results.len() == count).then_some(results)
}
