//! What Vibe's tools do. Version 3 gave them prefixes, and kept their arguments.

use crate::agents::reading::{Asked, Json, Purpose, todo};
use crate::session::Change;

pub fn purpose(tool: &str, input: Json<'_>) -> Option<Purpose> {
    let path = input.get("path").or(input.get("file_path"));

    match tool.trim_start_matches("file_system.").trim_start_matches("vibe.") {
        "bash" => Purpose::shell(input.get("command"), input.get("cwd")),
        "read_file" | "read" => Purpose::read(path, input.get("offset").or(input.get("limit"))),
        "write_file" | "search_replace" | "edit" => Purpose::edit(path, Change::Modified),
        "todo" if input.get("action").tag() == "write" => {
            Some(Purpose::Todos(todo::all_in(input.get("todos"), "content")))
        }
        "ui.ask_user_question" => Some(Purpose::Questions(Asked::all_in(input))),
        _ => None,
    }
}
