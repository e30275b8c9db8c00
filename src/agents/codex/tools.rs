//! Tool calls and their output, in the shapes of every generation.

use super::printed::ScriptOutput;
use super::script::Script;
use crate::agents::reading::editor;
use crate::agents::reading::markup::number_after;
use crate::agents::reading::{Asked, Json, Record, Tape, json, patch, todo};
use crate::session::{Change, Exit, Text, Todo};

const PATCH_SUCCESS: &str = "Success. Updated the following files:";

pub struct Call {
    pub name: String,
    pub input: Text,
    pub workdir: Option<String>,
    pub intent: Intent,
}

pub enum Intent {
    None,
    /// A shell line, with the changes of any patch that it applies among other things.
    Run {
        line: String,
        patch: Vec<(String, Change)>,
    },
    Patch(Vec<(String, Change)>),
    /// Waits for more output of this process.
    Poll(i32),
    Script(Script),
    /// Waits for more output of the script in this cell.
    Wait(String),
    SetTodos(Vec<Todo>),
    /// The answers come by question id, or later as a message.
    Ask {
        ids: Vec<String>,
        questions: Vec<Asked>,
    },
    /// Starts a subagent on the work so described.
    Spawn(String),
    /// Gives this subagent more work.
    Resume(String),
    AwaitAgents,
    CloseAgent(String),
}

pub struct Output {
    pub exit: Exit,
    /// The id of the process, if it is still running.
    pub running: Option<i32>,
    pub text: Text,
    pub of_script: Option<Box<ScriptOutput>>,
}

pub fn call(record: &Record<'_>, item: Json<'_>) -> Call {
    let recorded = item.get("arguments").or(item.get("input")).or(item.get("action"));
    let source = recorded.str().unwrap_or_default();
    let mut tape = Tape::default();
    let arguments = tape.parse(source.as_bytes()).unwrap_or(recorded);
    let name = item.get("name").or(item.get("type")).tag();
    let agent = || arguments.get("target").or(arguments.get("id")).text();
    let intent = match name {
        "shell" | "shell_command" | "exec_command" | "container.exec" | "local_shell_call" => {
            shell_line(arguments.get("command").or(arguments.get("cmd"))).map_or(Intent::None, run)
        }
        "apply_patch" => Intent::Patch(patch::changes(&arguments.get("input").or(arguments).text())),
        "write_stdin" => arguments.get("session_id").number().map_or(Intent::None, Intent::Poll),
        "exec" => Intent::Script(Script::parse(&source)),
        "wait" if arguments.get("cell_id").exists() => Intent::Wait(arguments.get("cell_id").text()),
        "update_plan" if arguments.get("plan").is_array() => {
            let todo = |step: Json<'_>| Some(todo::with_status(step.get("step").string()?, step.get("status").tag()));
            Intent::SetTodos(arguments.get("plan").items().filter_map(todo).collect())
        }
        "request_user_input" | "request_user_input_async" => Intent::Ask {
            ids: arguments.get("questions").items().map(|asked| asked.get("id").text()).collect(),
            questions: Asked::all_in(arguments),
        },
        "spawn_agent" => {
            let task = arguments.get("task_name").or(arguments.get("message")).text();
            Intent::Spawn(task.lines().next().unwrap_or_default().into())
        }
        "send_input" | "followup_task" => Intent::Resume(agent()),
        "wait" | "wait_agent" => Intent::AwaitAgents,
        "close_agent" | "interrupt_agent" => Intent::CloseAgent(agent()),
        _ => Intent::None,
    };
    let input = if recorded.is_string() { record.text(recorded) } else { record.verbatim(recorded) };
    Call { name: name.into(), input, workdir: arguments.get("workdir").string(), intent }
}

/// The line in a string, in `["bash", "-lc", line]` and the like, or else the words quoted for a shell.
pub fn shell_line(command: Json<'_>) -> Option<String> {
    if !command.is_array() {
        return command.string();
    }
    let mut words: Vec<String> = command.items().map(Json::text).collect();
    let program = words.first()?.rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
    let is_shell = matches!(program, "sh" | "bash" | "zsh" | "dash" | "fish" | "pwsh" | "powershell" | "cmd");
    match &words[..] {
        [_, .., flag, _] if is_shell && matches!(&**flag, "-c" | "-lc" | "-ic" | "-Command" | "/c" | "/C") => {
            words.pop()
        }
        [_, patch] if matches!(program, "apply_patch" | "applypatch") => {
            Some(format!("apply_patch <<EOF\n{patch}\nEOF"))
        }
        _ => shlex::try_join(words.iter().map(String::as_str)).ok(),
    }
}

fn run(line: String) -> Intent {
    let Some((before, _)) = line.split_once("*** Begin Patch").filter(|(before, _)| before.contains("apply_patch"))
    else {
        return Intent::Run { line, patch: Vec::new() };
    };
    let (folder, before) = match before.trim_start().strip_prefix("cd ").and_then(|rest| rest.split_once("&&")) {
        Some((folder, rest)) => (Some(folder.trim().trim_matches(['"', '\''])), rest),
        None => (None, before),
    };
    let patch = patch::changes(&line).into_iter().map(|(path, change)| (in_folder(folder, path), change)).collect();
    // After a lone patch comes only the end of its here-document.
    let after = line.rsplit_once("*** End Patch").map_or("", |(_, after)| after);
    if before.trim_start().starts_with("apply_patch") && after.split_whitespace().count() <= 1 {
        Intent::Patch(patch)
    } else {
        Intent::Run { line, patch }
    }
}

/// The changes that an item or an event reports.
pub fn reported_changes(changes: Json<'_>) -> Vec<(String, Change)> {
    let of_file =
        |(path, change): (Json<'_>, Json<'_>)| match (change.get("type").tag(), change.get("move_path").string()) {
            (_, Some(target)) => vec![(path.text(), Change::Deleted), (target, Change::Created)],
            ("add", _) => vec![(path.text(), Change::Created)],
            ("delete", _) => vec![(path.text(), Change::Deleted)],
            _ => vec![(path.text(), Change::Modified)],
        };
    changes.fields().flat_map(of_file).collect()
}

/// Those of a patch's `changes` that were made, by its `output`. One line can apply several patches.
pub fn applied(mut changes: Vec<(String, Change)>, output: &Output) -> Vec<(String, Change)> {
    let text = output.text.load();
    let has_failure = ["Failed to ", "nvalid hunk", "nvalid patch"].iter().any(|words| text.contains(words));
    if has_failure || output.exit != Exit::Code(0) {
        let listing = text.split_once(PATCH_SUCCESS).map_or("", |(_, listing)| listing);
        let listed = listing.lines().filter_map(|line| line.strip_prefix(['A', 'M', 'D'])?.strip_prefix(' '));
        changes.retain(|(path, _)| listed.clone().any(|listed| path.ends_with(listed) || listed.ends_with(path)));
    }
    changes
}

/// `path`, which was recorded on any system, as seen from `folder`.
pub fn in_folder(folder: Option<&str>, path: String) -> String {
    match folder {
        Some(folder) if path == "." => folder.to_owned(),
        Some(folder) if !path.starts_with(['/', '\\', '~']) && path.get(1..2) != Some(":") => {
            format!("{}/{}", folder.trim_end_matches(['/', '\\']), path.trim_start_matches("./"))
        }
        _ => path,
    }
}

/// A path, or the one in a `file://` URL.
pub fn folder(recorded: Json<'_>) -> Option<String> {
    let recorded = recorded.string()?;
    let Some(encoded) = recorded.strip_prefix("file://") else { return Some(recorded) };
    Some(editor::without_slash_before_drive(&percent_encoding::percent_decode_str(encoded).decode_utf8_lossy()).into())
}

pub fn output(record: &Record<'_>, recorded: Json<'_>) -> Output {
    let recorded = recorded.get("content").or(recorded);
    let (exit, running, _) = unwrap(recorded.text());
    let text = record.text_with(recorded, |bytes| unwrap(json::decode_text(bytes)).2);
    Output { exit, running, text, of_script: ScriptOutput::parse(record, recorded).map(Box::new) }
}

/// Parts what the client says about a command from what the command printed.
pub fn unwrap(text: String) -> (Exit, Option<i32>, String) {
    if text.starts_with('{')
        && let Some(wrapper) = Tape::default().parse(text.as_bytes())
        && let Some(code) = wrapper.get("metadata").get("exit_code").number()
    {
        let printed = wrapper.get("output").text();
        return (exit(code, &printed), None, printed);
    }
    let starts = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    if starts(&["Exit code: ", "Chunk ID: ", "Wall time", "Script "])
        && let Some((header, printed)) = text.split_once("\nOutput:")
    {
        let printed = printed.strip_prefix('\n').unwrap_or(printed);
        let code = number_after(header, "Exit code: ").or_else(|| number_after(header, "exited with code "));
        let running = number_after(header, "running with session ID ");
        let without_code = if running.is_some() { Exit::Running } else { Exit::Unrecorded };
        return (code.map_or(without_code, |code| exit(code, printed)), running, printed.to_owned());
    }
    let first_line = text.lines().next().unwrap_or_default();
    let exit = if let Some(code) = number_after(first_line, "exit code: ").filter(|_| starts(&["failed in sandbox"])) {
        let printed = text.split_once(", stdout: ").map_or(&*text, |(_, printed)| printed);
        return (Exit::Code(code), None, printed.replacen(", stderr: ", "\n", 1));
    } else if ["aborted", "timed out"].iter().any(|words| first_line.contains(words)) {
        Exit::Killed
    } else if first_line.contains("rejected") || starts(&["failed to parse", "execution error", "approval policy"]) {
        Exit::NeverRan
    } else if starts(&["error: ", "failed in sandbox", "apply_patch verification failed", "exec_command failed"]) {
        Exit::Failure
    } else {
        Exit::Unrecorded
    };
    (exit, None, text)
}

/// The client makes up a code for a command that it stops.
pub fn exit(code: i32, printed: &str) -> Exit {
    if code == -1 || (code == 124 && printed.contains("command timed out")) { Exit::Killed } else { Exit::Code(code) }
}
