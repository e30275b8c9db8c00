//! What the hooks of one session remember between calls.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::agents::hooking::{HookCall, Reach, Reply};
use crate::error::{OrError, Result};
use crate::platform;
use crate::session::Zone;
use crate::settings::Environment;

/// As long as clients keep a transcript.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);
const SWEEP_EVERY: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remembered {
    pub greeted: bool,
    /// Where the session started.
    pub folder: Option<PathBuf>,
    /// The project of the session that it replaced, if a `cd` made that another than its own.
    pub earlier_project: Option<PathBuf>,
    /// The furthest zone that was announced since the last compaction.
    pub announced: Option<Zone>,
    pub tokens: Option<u64>,
    /// The size before a compaction, which the transcript goes on showing until the next reply.
    pub stale_tokens: Option<u64>,
    /// The reminder that the last call delivered. A second hook for the same event, such as a plugin's, leaves it out.
    pub reminder: Option<String>,
    /// What waits for an event at which it can be delivered.
    for_model: Vec<String>,
    for_person: Option<String>,
}

/// Locked until dropped, so that the hooks of parallel tool calls say a thing once.
pub struct Memory {
    file: File,
    path: PathBuf,
    as_read: Remembered,
    pub remembered: Remembered,
}

pub fn folder(env: &Environment) -> PathBuf {
    env.state_folder().join("hooks")
}

impl Memory {
    pub fn lock(env: &Environment, call: &HookCall) -> Result<Self> {
        let folder = folder(env);
        let path = folder.join(format!("{}-{}.json", call.agent.name, call.session_id));
        let open = || {
            platform::create_private_folder(&folder)?;
            let mut file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&path)?;
            file.lock()?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map(|_| (file, bytes))
        };
        let (file, bytes) = open().or_error(|| format!("cannot open {}", path.display()))?;
        // Forgetting costs a repeated warning at worst.
        let remembered: Remembered = serde_json::from_slice(&bytes).unwrap_or_default();
        Ok(Self { file, path, as_read: remembered.clone(), remembered })
    }

    pub fn tell_model(&mut self, text: String) {
        self.remembered.for_model.push(text);
    }

    /// It replaces what the person has not been told yet.
    pub fn tell_person(&mut self, text: String) {
        self.remembered.for_person = Some(text);
    }

    /// Puts `text` before all that waits, so that it goes out now if the model can be reached.
    pub fn tell_model_first(&mut self, text: String) {
        self.remembered.for_model.insert(0, text);
    }

    /// It joins what the person has not been told yet.
    pub fn also_tell_person(&mut self, text: &str) {
        let waiting = self.remembered.for_person.take();
        self.tell_person(waiting.map_or(text.into(), |waiting| format!("{waiting}\n{text}")));
    }

    pub fn drop_undelivered(&mut self) {
        self.remembered.for_model.clear();
        self.remembered.for_person = None;
    }

    /// What this event can deliver, within the client's cap. The rest waits.
    pub fn take_deliverable(&mut self, reach: Reach) -> Reply {
        let waiting = &mut self.remembered.for_model;
        let fits = |count: &usize| {
            *count == 1 || waiting[..*count].iter().map(|text| text.len() + 2).sum::<usize>() <= reach.cap
        };
        let count = (1..=waiting.len()).take_while(fits).last().filter(|_| reach.model);
        Reply {
            model: count.map(|count| waiting.drain(..count).collect::<Vec<_>>().join("\n\n")),
            person: self.remembered.for_person.take_if(|_| reach.person),
        }
    }

    pub fn save(mut self) -> Result<()> {
        if self.remembered == self.as_read {
            return Ok(());
        }
        let mut write = || -> io::Result<()> {
            let bytes = serde_json::to_vec(&self.remembered)?;
            self.file.rewind()?;
            self.file.write_all(&bytes)?;
            self.file.set_len(bytes.len() as u64)
        };
        write().or_error(|| format!("cannot write {}", self.path.display()))
    }
}

/// Removes what is remembered of sessions that have long been silent. It looks once a day: there may be thousands.
pub fn forget_old(folder: &Path) {
    let age = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok()?.elapsed().ok();
    let marker = folder.join("swept");
    if age(&marker).is_some_and(|age| age < SWEEP_EVERY) || fs::write(&marker, "swept\n").is_err() {
        return;
    }
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if age(&path).is_some_and(|age| age > LIFETIME) {
            let _ = fs::remove_file(path);
        }
    }
}
