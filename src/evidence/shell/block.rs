//! A block of shell lines, as the commands that a person would type from it.

use super::{Script, parse};

/// A line that no more than this many complete is broken, and stands alone.
const MOST_LINES: usize = 200;

/// Each command whole, without prompts, comments and the output shown beside prompts.
pub fn commands_in(block: &str) -> Vec<String> {
    let lines: Vec<_> = block.lines().collect();
    let is_command = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let before_documents = lines.split_inclusive(|line| line.contains("<<")).next().unwrap_or_default();
    let has_prompts = before_documents.iter().any(|line| line.starts_with("$ "));
    let mut commands = Vec::new();
    let mut rest = &lines[..];
    while let Some((line, after)) = rest.split_first() {
        rest = after;
        let typed = if has_prompts { line.strip_prefix("$ ") } else { Some(*line) };
        let Some(first) = typed.filter(|line| is_command(line)).map(str::trim) else { continue };
        let mut command = first.to_owned();
        let mut taken = 0;
        while !is_complete(&command) {
            let Some(next) = rest.get(taken).filter(|_| taken < MOST_LINES) else {
                (command, taken) = (first.to_owned(), 0);
                break;
            };
            command.push('\n');
            command.push_str(next.strip_prefix("> ").filter(|_| has_prompts).unwrap_or(next));
            taken += 1;
        }
        rest = &rest[taken..];
        commands.push(without_comment(&command).to_owned());
    }
    commands
}

fn is_complete(command: &str) -> bool {
    !command.ends_with('\\') && parse::is_valid(command)
}

/// A `#` inside quotes leaves an incomplete command before it.
fn without_comment(command: &str) -> &str {
    let starts = command.match_indices(" #").map(|(at, _)| &command[..at]);
    let mut starts = starts.filter(|start| !command[start.len()..].contains('\n')).take(8);
    starts.find(|start| is_complete(start)).map_or(command, str::trim_end)
}

/// Whether all that `command` does is to change the shell for the commands after it.
pub fn only_prepares(command: &str) -> bool {
    let prepares = |step: &super::Step| {
        matches!(step.program(), "" | "cd" | "pushd" | "popd" | "export" | "unset" | "set" | "source" | "." | "umask")
            || matches!(step.texts()[..], ["nvm", "use", ..] | ["conda", "activate", ..])
    };
    let defines_function = command.split_once("()").is_some_and(|(name, _)| !name.trim().contains([' ', '=', '$']));
    let steps = Script::parse(command).steps;
    // The steps of `NAME=$(…)` include those of the substitution.
    let assigns = command.split_once('=').is_some_and(|(name, value)| {
        super::is_assignment(&format!("{}=", name.trim_start_matches("export ")))
            && value.trim_start_matches('"').starts_with("$(")
            && value.trim_end_matches('"').ends_with(')')
            && value.matches("$(").count() == 1
    });
    defines_function || assigns || !command.starts_with('(') && !steps.is_empty() && steps.iter().all(prepares)
}
