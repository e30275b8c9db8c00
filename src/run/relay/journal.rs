//! Finding a relay's folder, and keeping its record there.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::{Error, OrError, Result};
use crate::evidence::run_folder::FILES;
use crate::evidence::run_folder::relay::{RELAY, RELAY_LOCK, Relay};
use crate::run::job::Job;
use crate::settings::Context;
use crate::store::Store;
use crate::text::prose;
use crate::{files, platform};

pub struct Journal {
    pub folder: PathBuf,
    pub relay: Relay,
    _lock: File,
}

impl Journal {
    /// The unfinished relay on `target`, or else a new one. `target` is as it was typed, made absolute.
    pub fn open(project: &Context, named: Option<PathBuf>, target: &Path, job: &Job) -> Result<Self> {
        let (root, target) = (&project.project.root, target.components().collect::<PathBuf>());
        let key = prose::hex(&Sha256::digest(format!("{}\0{}", root.display(), target.display()))[..4]);
        let folder = named.unwrap_or_else(|| private_folder(project, &key));
        let name = folder.display();
        let taken = |what: &str| {
            Error::new(format!("{name} already holds {what}")).hint("name a new folder, or leave out --folder")
        };
        if FILES.iter().any(|file| folder.join(file).exists()) {
            return Err(taken("a run"));
        }
        let _lock = lock(&folder)?;
        let commands = job.checklist.commands.clone();
        let relay = match Relay::read(&folder)? {
            None => Relay { key, commands, legs: Vec::new(), end: None },
            Some(relay) if relay.key != key => return Err(taken("a relay on another task")),
            Some(relay) if relay.is_done() => return Err(taken("a relay that is done")),
            // An agent could have eased them, and then been interrupted.
            Some(relay) if relay.commands != commands => {
                let before: String = relay.commands.iter().map(|command| format!("\n    {command}")).collect();
                let cause = format!("the Verify commands of {} have changed since its relay began with:", job.name);
                return Err(Error::new(cause + &before)
                    .hint(format!("put those back to go on; if you changed them, remove {name} to start anew")));
            }
            Some(relay) => Relay { end: None, ..relay },
        };
        Ok(Self { folder, relay, _lock })
    }

    pub fn save(&self) -> Result<()> {
        let path = self.folder.join(RELAY);
        // Writing through a link that an agent left would reach beyond its sandbox.
        if path.is_symlink() {
            files::remove(&path)?;
        }
        files::replace(&path, &serde_json::to_vec_pretty(&self.relay).or_error(|| "cannot write JSON".into())?)
    }
}

/// The first of this key's numbered folders that holds no relay that is done.
fn private_folder(project: &Context, key: &str) -> PathBuf {
    let runs = Store::open(project).private_folder().join("runs");
    let is_done = |folder: &PathBuf| Relay::read(folder).is_ok_and(|relay| relay.is_some_and(|relay| relay.is_done()));
    let mut folders = (1_u64..).map(|number| runs.join(format!("relay-{key}-{number}")));
    folders.find(|folder| !is_done(folder)).expect("the numbers do not end")
}

fn lock(folder: &Path) -> Result<File> {
    let path = folder.join(RELAY_LOCK);
    let open = || {
        platform::create_private_folder(folder)?;
        if fs::symlink_metadata(&path).is_ok() { File::open(&path) } else { File::create(&path) }
    };
    let file = open().or_error(|| format!("cannot write in {}", folder.display()));
    let file = file.map_err(|error| error.hint("name a folder for the relay with --folder"))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::new(format!("the relay in {} is still running", folder.display()))
            .hint(format!("`handoff pickup {}` shows how far it is", prose::shell_word(&folder.to_string_lossy())))),
        // Some file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}
