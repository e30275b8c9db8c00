//! What `uninstall` needs and cannot tell from the files. It holds no settings, which may be secret.
//!
//! Without it, as after a colleague's `install --project`, `uninstall` still removes the entries of an
//! agent that has our skills, and takes whatever they leave empty to have been ours.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::json::Hollows;
use crate::error::{OrError, Result};
use crate::files::{self, Limit};
use crate::platform::{self, System};
use crate::settings::Environment;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// The agents that were installed, by the folder of their skills.
    pub agents: BTreeMap<PathBuf, BTreeSet<String>>,
    pub files: BTreeMap<PathBuf, Emptiness>,
    /// By file, the keys of the entries that ran `handoff` before we came.
    pub hand_made: BTreeMap<PathBuf, BTreeSet<String>>,
    /// The checksum of the copy of the program that `install` made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy_checksum: Option<String>,
    /// The folders that `install` created.
    folders: BTreeSet<PathBuf>,
}

/// What was empty in a settings file before we came, and so must not go when we leave.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Emptiness {
    /// The file's text, if it had no settings at all.
    pub file: Option<String>,
    pub hollows: Hollows,
}

impl Receipt {
    pub fn load(env: &Environment) -> Self {
        let text = files::read_text(&path(env), Limit::SETTINGS).unwrap_or_default();
        serde_json::from_slice(&System::THIS.without_verbatim_paths(text.as_bytes())).unwrap_or_default()
    }

    pub fn names(&self, skills: &Path, agent: &str) -> bool {
        self.agents.get(skills).is_some_and(|agents| agents.contains(agent))
    }

    /// Notes the folders that writing `file` is about to create.
    pub fn note_new_folders(&mut self, file: &Path) {
        self.folders.extend(file.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned));
    }

    pub fn save(&mut self, env: &Environment) -> Result<()> {
        let (path, folder) = (path(env), env.state_folder());
        self.note_new_folders(&path);
        self.files.retain(|_, emptiness| *emptiness != Emptiness::default());
        self.hand_made.retain(|_, keys| !keys.is_empty());
        let text = serde_json::to_vec_pretty(self).or_error(|| format!("cannot write {}", path.display()))?;
        if fs::read(&path).is_ok_and(|old| old == text) {
            return Ok(());
        }
        platform::create_private_folder(&folder).or_error(|| format!("cannot create {}", folder.display()))?;
        files::replace(&path, &text)
    }

    /// Removes the folders of ours that are now empty, and with the last agent the receipt itself.
    pub fn tidy(&mut self, env: &Environment) -> Result<()> {
        self.agents.retain(|_, agents| !agents.is_empty());
        let last = self.agents.is_empty();
        if last && path(env).exists() {
            files::remove(&path(env))?;
        }
        for folder in self.folders.iter().rev() {
            // It fails on a folder that holds anything, which is the point.
            let _ = fs::remove_dir(folder);
        }
        self.folders.retain(|folder| folder.exists());
        if last { Ok(()) } else { self.save(env) }
    }
}

fn path(env: &Environment) -> PathBuf {
    env.state_folder().join("installed.json")
}
