//! The folders of VS Code and of the editors that are built on it.

use std::path::{Path, PathBuf};

use super::json::{self, Json};
use crate::files::{self, Limit};
use crate::settings::Environment;

/// Where the editor called `product` keeps the person's settings and state on this system.
pub fn user_folder(env: &Environment, product: &str) -> PathBuf {
    env.application_data().join(product).join("User")
}

/// The folders that were open in the window whose state lies in `storage`, one folder of `workspaceStorage`.
pub fn workspace_folders(storage: &Path) -> Vec<PathBuf> {
    let local = |uri: Json<'_>| path_of_uri(&uri.str().filter(|uri| uri.starts_with("file:"))?);
    let named =
        json::of_file(&storage.join("workspace.json"), |it| (local(it.get("folder")), local(it.get("workspace"))));
    match named.unwrap_or_default() {
        (Some(folder), _) => vec![folder.into()],
        (_, Some(file)) => roots_in(Path::new(&file)).unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// The folders that a `.code-workspace` file lists.
fn roots_in(file: &Path) -> Option<Vec<PathBuf>> {
    let text = files::read_text(file, Limit::SETTINGS).ok()?;
    let workspace: serde_json::Value = jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok()?;
    let root = |entry: &serde_json::Value| dunce::canonicalize(file.parent()?.join(entry["path"].as_str()?)).ok();
    Some(workspace["folders"].as_array()?.iter().filter_map(root).collect())
}

/// The path in a URI such as `file:///c%3A/my%20shop`, whatever its host.
pub fn path_of_uri(uri: &str) -> Option<String> {
    let (_, rest) = uri.split_once("://")?;
    let path = rest[rest.find('/')?..].split(['#', '?']).next()?;
    Some(without_slash_before_drive(&percent_encoding::percent_decode_str(path).decode_utf8_lossy()).into())
}

/// The path in a URI as the editor stores it: in parts, or as one string.
pub fn path_of_resource(uri: Json<'_>) -> Option<String> {
    match uri.get("fsPath").or(uri.get("path")).str() {
        Some(path) => Some(without_slash_before_drive(&path).into()),
        None => path_of_uri(&uri.get("external").or(uri).str()?),
    }
}

pub fn without_slash_before_drive(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', letter, b':', ..] if letter.is_ascii_alphabetic() => &path[1..],
        _ => path,
    }
}

/// What a terminal showed, without its colours and carriage returns.
pub fn terminal_text(recorded: &str) -> String {
    anstream::adapter::strip_str(recorded).to_string().replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_gives_the_path_on_its_own_system() {
        assert_eq!(path_of_uri("file:///home/a/my%20shop%23#L3").unwrap(), "/home/a/my shop#");
        assert_eq!(path_of_uri("file:///c%3A/shop").unwrap(), "c:/shop");
        assert_eq!(path_of_uri("vscode-remote://wsl%2BUbuntu/home/a").unwrap(), "/home/a");
        assert_eq!(path_of_uri("untitled:Untitled-1"), None);
    }
}
