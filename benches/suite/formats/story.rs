//! What happens in the session, whichever client records it. Each output is recorded once, so there are about
//! 250 events a megabyte.

use jiff::Timestamp;

use crate::transcript::LAST_REQUEST;

/// With a client's own fields, this makes a little over 100 MB.
const TURNS: usize = 4_700;
pub const FOLDER: &str = "/work/shop";

pub struct Message {
    /// Ids ascend with time.
    pub id: String,
    pub time: Timestamp,
    pub body: Body,
}

pub enum Body {
    Prompt(String),
    Reply(String),
    /// A call, and its output.
    Call(Tool, String),
}

pub enum Tool {
    Read(String),
    Edit(String),
    Shell(String),
}

pub fn messages() -> impl Iterator<Item = Message> {
    let bodies = (0..TURNS).flat_map(turn).chain([Body::Prompt(LAST_REQUEST.into())]);
    bodies.enumerate().map(|(number, body)| Message {
        id: format!("00000000-0000-4000-8000-{number:012}"),
        time: Timestamp::from_second(1_790_000_000 + number as i64).unwrap(),
        body,
    })
}

fn turn(turn: usize) -> [Body; 5] {
    let module = format!("module_{}", turn % 40);
    let path = format!("{FOLDER}/src/{module}.rs");
    let source: String =
        (0..280).map(|n| format!("\tlet total_{n} = round(\"case {turn}\", prices[{n}], \"half-up\")?;\n")).collect();
    let tests: String = (0..60).map(|n| format!("test {module}::case_{n} ... ok\n")).collect();
    [
        Body::Prompt(format!("Case {turn} of {module} rounds wrongly. Fix it, and do not change the public API.")),
        Body::Call(Tool::Read(path.clone()), source),
        Body::Call(Tool::Edit(path), "The file has been updated.".into()),
        Body::Call(
            Tool::Shell(format!("cargo test {module}")),
            format!("{tests}\ntest result: ok. 60 passed; 0 failed; 0 ignored"),
        ),
        Body::Reply(
            format!("Case {turn} rounded before the discount was applied. It now rounds once, at the end. ").repeat(5),
        ),
    ]
}

impl Tool {
    /// The tool's name and its arguments, given a client's names for reading, editing and running, and for a path.
    pub fn named(&self, [read, edit, shell]: [&'static str; 3], path_key: &str) -> (&'static str, serde_json::Value) {
        match self {
            Self::Read(path) => (read, serde_json::json!({path_key: path})),
            Self::Edit(path) => (edit, serde_json::json!({path_key: path})),
            Self::Shell(line) => (shell, serde_json::json!({"command": line})),
        }
    }
}
