//! The folder of a conversation, which its log does not state.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::record::Entry;
use crate::agents::reading::{Call, Database, JsonLines, Purpose, Record, Step, StepKind, editor, steps};

/// How many bytes of a log are searched for a command.
const FIRST_STEPS: u64 = 512 << 10;

/// The conversations of one of the client's data folders.
pub struct Workspaces<'a> {
    data: &'a Path,
    /// What the CLI's history of prompts says, once it has been needed.
    prompted: Option<HashMap<String, PathBuf>>,
}

impl<'a> Workspaces<'a> {
    pub fn new(data: &'a Path) -> Self {
        Self { data, prompted: None }
    }

    /// The folder of the conversation `id`, whose steps are in `log`.
    pub fn folder_of(&mut self, id: &str, log: &Path) -> Option<PathBuf> {
        self.stored(id).or_else(|| self.prompted(id)).or_else(|| first_commands_folder(log))
    }

    fn prompted(&mut self, id: &str) -> Option<PathBuf> {
        self.prompted.get_or_insert_with(|| history(self.data).unwrap_or_default()).get(id).cloned()
    }

    fn stored(&self, id: &str) -> Option<PathBuf> {
        let path = Some(self.data.join(format!("conversations/{id}.db"))).filter(|path| path.is_file())?;
        let sql = "SELECT data FROM trajectory_metadata_blob LIMIT 1";
        let metadata: Vec<u8> = Database::open(&path).ok()?.query(sql, [], |row| row.get(0)).ok()?.pop()?;
        editor::path_of_uri(str::from_utf8(first_field(first_field(&metadata)?)?).ok()?).map(Into::into)
    }
}

/// Field 1 of a protobuf message, if it leads and holds bytes: the workspace in the metadata, and the URI in that.
fn first_field(message: &[u8]) -> Option<&[u8]> {
    let rest = message.strip_prefix(b"\x0a")?;
    let (digits, content) = rest.split_at(rest.iter().take(4).position(|&byte| byte < 0x80)? + 1);
    content.get(..digits.iter().rev().fold(0, |length, digit| length << 7 | usize::from(digit & 0x7f)))
}

fn history(data: &Path) -> Option<HashMap<String, PathBuf>> {
    let prompt = |line: Record<'_>| {
        Some((line.json.get("conversationId").string()?, line.json.get("workspace").string()?.into()))
    };
    Some(steps::all_records(&JsonLines::open(&data.join("history.jsonl")).ok()?, prompt).ok()?.0.into_iter().collect())
}

/// Where the first command ran, apart from those in the client's own scratch folder.
fn first_commands_folder(log: &Path) -> Option<PathBuf> {
    let of_step = |step: &Step| match &step.kind {
        StepKind::Call(Call { purpose: Purpose::Shell { cwd: Some(cwd), .. }, .. }) if !cwd.contains(".gemini") => {
            Some(PathBuf::from(&**cwd))
        }
        _ => None,
    };
    let folder = |record: Record<'_>| Entry::parse(record)?.steps.iter().find_map(of_step);
    JsonLines::open(log).ok()?.up_to(FIRST_STEPS).find_near_start(folder).ok()?
}
