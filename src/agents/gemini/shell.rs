//! What `run_shell_command` tells the model: the only place where its exit code is kept.

use crate::agents::reading::{Json, json};
use crate::session::Exit;

const IN_BACKGROUND: [&str; 2] = ["Command is running in background", "Command moved to background"];

/// The program's output, and the values of the lines that the client put after it.
struct Report<'a> {
    output: &'a str,
    code: Option<&'a str>,
    signal: Option<&'a str>,
    /// Whether it has the shape of a command that ran to its end.
    ended: bool,
}

impl<'a> Report<'a> {
    fn parse(text: &'a str) -> Self {
        let text = text.rsplit_once("\n\n<hook_context>").map_or(text, |(text, _)| text);
        let wrapped =
            text.strip_prefix("<untrusted_context>\n").and_then(|text| text.rsplit_once("\n</untrusted_context>"));
        let mut rest = wrapped.map_or(text, |(inside, _)| inside).trim_end();
        let mut footer = |name: &str| {
            let (before, line) = rest.rsplit_once('\n')?;
            let value = line.strip_prefix(name)?;
            rest = before;
            Some(value).filter(|&value| value != "(none)")
        };
        let [group, _, signal, code] =
            ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "].map(&mut footer);
        // Early releases repeat the command first, and fill in every field.
        let older = rest.strip_prefix("Command: ").and_then(|rest| rest.split_once("\nOutput: "));
        let output = rest.strip_prefix("Output: ").or(older.map(|(_, rest)| rest.trim_end_matches("\nError: (none)")));
        Self { output: output.unwrap_or(rest), code, signal, ended: output.is_some() || group.is_some() }
    }
}

pub fn exit(call: Json<'_>, response: Json<'_>) -> Exit {
    let text = response.get("output").or(response.get("error")).text();
    let report = Report::parse(&text);
    let status = call.get("status").tag();
    match report.code.and_then(|code| code.parse().ok()) {
        _ if status == "cancelled" && (text.contains("User denied") || text.contains("not allow")) => Exit::NeverRan,
        _ if status == "cancelled" || (!report.ended && report.output.starts_with("Command was")) => Exit::Killed,
        _ if IN_BACKGROUND.iter().any(|opening| !report.ended && report.output.starts_with(opening)) => Exit::Running,
        _ if call.get("args").get("is_background").is_true() && status != "error" => Exit::Unrecorded,
        Some(code) if !is_programs_own(&report, call.get("resultDisplay")) => Exit::Code(code),
        _ if report.signal.is_some_and(|signal| signal != "0") => Exit::Killed,
        _ if status == "error" && report.ended => Exit::Failure,
        _ if status == "error" => Exit::NeverRan,
        // Success is never stated.
        _ if report.ended => Exit::Code(0),
        _ => Exit::Unrecorded,
    }
}

/// Whether the program printed the `Exit Code:` line itself: then the person's screen ends with it too.
fn is_programs_own(report: &Report<'_>, display: Json<'_>) -> bool {
    let row = |cells: Json<'_>| cells.items().map(Json::text).collect::<String>();
    let screen = display.string().unwrap_or_else(|| display.items().map(row).collect::<Vec<_>>().join("\n"));
    let line = format!("Exit Code: {}", report.code.unwrap_or_default());
    screen.trim_end().ends_with(&line) && !report.output.trim_end().ends_with(&line)
}

/// The program's output alone, from the recorded string.
pub fn output(recorded: &[u8]) -> String {
    match Report::parse(&json::decode_text(recorded)).output {
        "(empty)" => String::new(),
        output => output.to_owned(),
    }
}
