//! The three private folders of a project: in the state folder, in the temp directory by choice,
//! and in the temp directory because a sandbox allows nothing else.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::records::{self, Event, Log, Record};
use crate::document::Ref;
use crate::error::{OrError, Result};
use crate::settings::{Context, Environment};
use crate::{files, platform};

const LOG: &str = "records.jsonl";

pub struct Shelves {
    pub private: PathBuf,
    pub temp: PathBuf,
    /// What waits to be moved into `private`.
    pub pending: PathBuf,
    /// The folder in the temp directory that holds the other two, and must be this user's alone.
    temp_root: PathBuf,
}

pub fn document_name(reference: &Ref) -> String {
    format!("{reference}.md")
}

pub fn items_name(reference: &Ref) -> String {
    format!("{reference}.items.json")
}

pub fn notes_name(reference: &Ref) -> String {
    format!("{reference}.notes.md")
}

pub fn events_name(reference: &Ref) -> String {
    format!("{reference}.events.json")
}

fn project_name(root: &Path) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let name: String =
        name.chars().filter(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_')).take(40).collect();
    let digest = Sha256::digest(platform::System::THIS.store_key(root));
    format!("{name}-{}", crate::text::prose::hex(&digest[..6]))
}

impl Shelves {
    pub fn of_project(context: &Context) -> Self {
        Self::named(&context.env, &project_name(&context.project.main_root))
    }

    pub fn of_every_project(env: &Environment) -> Vec<Self> {
        let parents = Self::named(env, "");
        let names: BTreeSet<_> = parents.readable().flat_map(listing).map(|(name, _)| name).collect();
        names.iter().map(|name| Self::named(env, name)).collect()
    }

    fn named(env: &Environment, project: &str) -> Self {
        let temp_root = env.temp.join(format!("handoff-{}", platform::user_id()));
        Self {
            private: env.state_folder().join("projects").join(project),
            temp: temp_root.join("projects").join(project),
            pending: temp_root.join("pending").join(project),
            temp_root,
        }
    }

    /// `pending` comes first, so that what is being moved in is seen in one place or the other.
    fn readable(&self) -> impl Iterator<Item = &Path> {
        let in_temp = platform::is_private_folder(&self.temp_root).then_some([&*self.pending, &self.temp]);
        in_temp.into_iter().flatten().chain([&*self.private])
    }

    pub fn find(&self, name: &str) -> Option<PathBuf> {
        self.readable().map(|folder| folder.join(name)).find(|path| path.is_file())
    }

    pub fn documents(&self) -> HashMap<String, PathBuf> {
        self.readable().flat_map(listing).collect()
    }

    /// Each log's bytes, older records first.
    fn logs(&self) -> impl Iterator<Item = Vec<u8>> {
        let logs: Vec<_> = self.readable().filter_map(|folder| fs::read(folder.join(LOG)).ok()).collect();
        logs.into_iter().rev()
    }

    pub fn log_bytes(&self) -> u64 {
        self.readable().filter_map(|folder| fs::metadata(folder.join(LOG)).ok()).map(|log| log.len()).sum()
    }

    pub fn records(&self) -> Vec<Record> {
        let mut all: Vec<_> = self.logs().flat_map(|log| records::parse(&log).collect::<Vec<_>>()).collect();
        records::follow_moves(&mut all);
        all
    }

    /// The main checkout that these shelves are named after, if it is gone.
    pub fn vanished_project(&self) -> Option<PathBuf> {
        let root_in =
            |record: Record| if let Event::Written(written) = record.event { Some(written.root) } else { None };
        // Most projects are still there, which the first record is enough to tell.
        let first = BufReader::new(fs::File::open(self.private.join(LOG)).ok()?).lines().next()?.ok()?;
        let is_own = |folder: &&Path| self.private.ends_with(project_name(folder));
        let main_checkout = |record| root_in(record)?.ancestors().find(is_own).map(Path::to_owned);
        let root = records::parse(first.as_bytes()).find_map(main_checkout);
        root.or_else(|| self.records().into_iter().find_map(main_checkout)).filter(|root| !root.exists())
    }

    /// Hands all that is here to a project that has no private folder yet.
    pub fn rename_to(&self, other: &Self) -> io::Result<()> {
        fs::rename(&self.private, &other.private)?;
        if platform::is_private_folder(&self.temp_root) {
            // Most projects have nothing in the temp directory.
            let _ = fs::rename(&self.temp, &other.temp);
        }
        Ok(())
    }

    pub fn mention(&self, reference: &Ref) -> bool {
        self.logs().any(|log| memchr::memmem::find(&log, reference.as_str().as_bytes()).is_some())
    }

    /// Locks the log that this call may write to, and gives its folder.
    pub fn lock(&self) -> Result<(Log, &Path)> {
        let lock_in = |folder: &Path| self.create(folder).and_then(|()| Log::lock(&folder.join(LOG)));
        let (folder, log) = match lock_in(&self.private) {
            Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => {
                (&self.pending, lock_in(&self.pending))
            }
            log => (&self.private, log),
        };
        let log = log.or_error(|| format!("cannot write in {}", folder.display()));
        Ok((log.map_err(|error| error.hint("free some disk space, or set XDG_STATE_HOME to a writable folder; in a read-only sandbox, use the MCP server"))?, folder))
    }

    pub fn create(&self, folder: &Path) -> io::Result<()> {
        if folder.starts_with(&self.temp_root) {
            platform::create_private_folder(&self.temp_root)?;
            if !platform::is_private_folder(&self.temp_root) {
                return Err(io::Error::other(format!("{} is open to other users", self.temp_root.display())));
            }
        }
        platform::create_private_folder(folder)
    }

    /// Takes in what calls inside a sandbox left. Inside one this fails, and everything stays where it is.
    pub fn move_in(&self) {
        let waiting = listing(&self.pending);
        let has_content = |path: &PathBuf| fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0);
        if !waiting.iter().any(|(_, path)| has_content(path)) || !platform::is_private_folder(&self.temp_root) {
            return;
        }
        let Ok((mut log, folder)) = self.lock() else { return };
        if folder != self.private {
            return;
        }
        // Held to the end, so that no document is taken from under its writer.
        let Ok(mut pending) = Log::lock(&self.pending.join(LOG)) else { return };
        let _ = pending.drain_into(&mut log);
        for (name, path) in listing(&self.pending)
            .iter()
            .filter(|(name, path)| (name.ends_with(".md") || name.ends_with(".json")) && !path.is_symlink())
        {
            let Ok(content) = fs::read(path) else { continue };
            let target = self.private.join(name);
            if files::create(&target, &content).is_ok() || fs::read(&target).is_ok_and(|moved| moved == content) {
                let _ = files::remove(path);
            }
        }
    }
}

pub(super) fn listing(folder: &Path) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path()))).collect()
}
