//! A todo from its text and its status, in the words that the clients share.

use super::json::Json;
use crate::session::Todo;

pub fn with_status(text: String, status: &str) -> Todo {
    Todo { text, done: matches!(status, "completed" | "done"), in_progress: status == "in_progress", detail: None }
}

/// For the clients that keep a cancelled todo in the list.
pub fn unless_cancelled(text: String, status: &str) -> Option<Todo> {
    (status != "cancelled").then(|| with_status(text, status))
}

/// Those of a `list` of objects that are not cancelled, each with its text under `key`.
pub fn all_in(list: Json<'_>, key: &str) -> Vec<Todo> {
    list.items().filter_map(|item| unless_cancelled(item.get(key).text(), item.get("status").tag())).collect()
}
