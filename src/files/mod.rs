//! Reading the text that users bring, and writing files so that only the old or the new state can remain.

pub mod failpoint;
pub mod paths;
pub mod text_file;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Error, OrError, Result};
use crate::platform;

const STAGED_PREFIX: &str = ".handoff-";
const STAGED_SUFFIX: &str = ".tmp";

/// The most that is read of one kind of input.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    what: &'static str,
    megabytes: u64,
}

impl Limit {
    pub const TRANSCRIPT: Self = Self { what: "a transcript", megabytes: 4096 };
    pub const MARKDOWN: Self = Self { what: "a Markdown file", megabytes: 64 };
    pub const UNPACKED: Self = Self { what: "a compressed or UTF-16 transcript, once unpacked", megabytes: 512 };
    /// Reading a handoff takes about twenty times its size in memory.
    pub const HANDOFF: Self = Self { what: "a file to pick up", megabytes: 8 };
    pub const NOTES: Self = Self { what: "notes", megabytes: 1 };
    pub const FILTERED: Self = Self { what: "text to redact", megabytes: 1024 };
    pub const SETTINGS: Self = Self { what: "a settings file", megabytes: 64 };

    pub const fn bytes(self) -> u64 {
        self.megabytes << 20
    }

    /// Refuses the input called `name` when its `size` in bytes is past the limit.
    pub fn check(self, name: &str, size: u64) -> Result<()> {
        if size <= self.bytes() {
            return Ok(());
        }
        let limit = match self.megabytes {
            megabytes @ ..1024 => format!("{megabytes} MB"),
            megabytes => format!("{} GB", megabytes / 1024),
        };
        Err(Error::new(format!("{name} is over {limit}, the limit for {}", self.what)))
    }
}

/// Opens a regular file within `limit`. A pipe or a device could block for ever.
pub fn open(path: &Path, limit: Limit) -> Result<File> {
    let name = path.display().to_string();
    let metadata = fs::metadata(path).or_error(|| format!("cannot read {name}"))?;
    if !metadata.is_file() {
        let what = if metadata.is_dir() { "a folder" } else { "not a regular file" };
        return Err(Error::new(format!("cannot read {name}: it is {what}")));
    }
    limit.check(&name, metadata.len())?;
    File::open(path).or_error(|| format!("cannot read {name}"))
}

pub fn read_text(path: &Path, limit: Limit) -> Result<String> {
    read_stream(open(path, limit)?, &path.display().to_string(), limit)
}

/// Reads UTF-8, or UTF-16 behind its byte order mark. Line endings stay as they are.
pub fn read_stream(stream: impl Read, name: &str, limit: Limit) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(stream, name, limit)?).0.into_owned())
}

pub fn read_bytes(stream: impl Read, name: &str, limit: Limit) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(limit.bytes() + 1).read_to_end(&mut bytes).or_error(|| format!("cannot read {name}"))?;
    limit.check(name, bytes.len() as u64)?;
    Ok(bytes)
}

/// Writes a file that must not exist yet, and reads it back. After a failure there is no such file.
pub fn create(path: &Path, content: &[u8]) -> Result<()> {
    let steps = || {
        let _held = stage(path, content)?.persist_noclobber(path)?;
        confirm(path, content).inspect_err(|_| drop(fs::remove_file(path)))
    };
    steps().map_err(|error| cannot_write(path, &error))
}

/// Writes a file over its old self, if any, and reads it back. A symbolic link and the file's
/// permissions stay.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let path = &dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let steps = || {
        let _held = stage(path, content)?.persist(path)?;
        confirm(path, content)
    };
    steps().map_err(|error| cannot_write(path, &error))
}

/// As [`replace`], for a file of the person's, which also keeps its owner, its group and its hard links.
/// Where a new file cannot have those, the old one is written over.
pub fn edit(path: &Path, content: &[u8]) -> Result<()> {
    let path = &dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let steps = || {
        let staged = stage(path, content)?;
        if !platform::adopt_identity(staged.as_file(), &fs::metadata(path)?) {
            return overwrite(path, content);
        }
        let _held = staged.persist(path)?;
        confirm(path, content)
    };
    steps().map_err(|error| cannot_write(path, &error))
}

/// After a failure, the old content is put back.
fn overwrite(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = fs::read(path)?;
    let mut file = File::options().write(true).open(path)?;
    // The file is never emptied first, so the old content keeps its room on a full disk.
    let mut fill = |bytes: &[u8]| {
        file.rewind()?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    fill(content).and_then(|()| compare(path, content)).inspect_err(|_| drop(fill(&old)))
}

/// Until it is dropped, our other writers of the file at `path` wait, so that none undoes another's edit.
pub fn hold(path: &Path) -> Option<File> {
    platform::lock(path).ok()
}

pub fn remove(path: &Path) -> Result<()> {
    let removed = failpoint::step(path).and_then(|()| fs::remove_file(path));
    removed
        .or_error(|| format!("cannot remove {}", path.display()))
        .map_err(|error| error.hint(format!("check that {} is writable", folder_of(path).display())))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A temporary file beside `path` that is known to hold `content`, so that a bad copy never takes a good one's place.
fn stage(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = folder_of(path);
    failpoint::step(path)?;
    fs::create_dir_all(folder)?;
    remove_abandoned(folder);
    let staged = loop {
        let staged =
            platform::ordinary_file_builder().prefix(STAGED_PREFIX).suffix(STAGED_SUFFIX).tempfile_in(folder)?;
        platform::hold(staged.as_file());
        // Until it was held, another writer could take it for abandoned.
        if staged.path().try_exists()? {
            break staged;
        }
    };
    // Before the content, since an agent's settings can hold keys.
    if let Ok(old) = fs::metadata(path) {
        staged.as_file().set_permissions(old.permissions())?;
    }
    failpoint::write_all(staged.as_file(), path, content)?;
    failpoint::step(path)?;
    staged.as_file().sync_all()?;
    compare(staged.path(), content)?;
    failpoint::step(path).map(|()| staged)
}

/// Removes the temporary files of writers that were killed. A living writer holds its own.
fn remove_abandoned(folder: &Path) {
    let is_staged = |entry: &fs::DirEntry| {
        let name = entry.file_name();
        let random = name.to_str().and_then(|name| name.strip_prefix(STAGED_PREFIX)?.strip_suffix(STAGED_SUFFIX));
        random.is_some_and(|random| random.len() == 6) && entry.file_type().is_ok_and(|kind| kind.is_file())
    };
    for path in fs::read_dir(folder).into_iter().flatten().flatten().filter(is_staged).map(|entry| entry.path()) {
        if let Some(_held) = File::open(&path).ok().filter(platform::try_hold) {
            let _ = fs::remove_file(&path);
        }
    }
}

fn confirm(path: &Path, content: &[u8]) -> io::Result<()> {
    failpoint::step(path)?;
    platform::sync_folder(folder_of(path))?;
    compare(path, content)
}

fn compare(path: &Path, content: &[u8]) -> io::Result<()> {
    match failpoint::read_back(path)? == content {
        true => Ok(()),
        false => Err(io::Error::other("what was read back differs from what was written")),
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot write {}: {error}", path.display())).hint(match error.kind() {
        ErrorKind::AlreadyExists if path.exists() => "another writer has just made it; run the command again".into(),
        _ => format!("check that {} is writable and that its disk has room", folder_of(path).display()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn create_never_replaces() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a/b.md");
        create(&path, b"first").unwrap();
        assert!(create(&path, b"second").is_err());
        assert_eq!(fs::read(&path).unwrap(), b"first");
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn replace_keeps_links_and_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        replace(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    }

    #[cfg(unix)]
    #[test]
    fn an_edit_reaches_every_hard_link() {
        let folder = tempfile::tempdir().unwrap();
        let (file, twin) = (folder.path().join("file"), folder.path().join("twin"));
        fs::write(&file, "old").unwrap();
        fs::hard_link(&file, &twin).unwrap();
        for content in ["a longer text", "short"] {
            edit(&file, content.as_bytes()).unwrap();
            assert_eq!([&file, &twin].map(|path| fs::read_to_string(path).unwrap()), [content; 2]);
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[cfg(unix)]
    #[test]
    fn an_edit_keeps_the_owner_and_the_group() {
        use std::os::unix::fs::{MetadataExt, chown};
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "old").unwrap();
        // Only root can give a file away, as under `sudo`; for anyone else it stays their own.
        let _ = chown(&file, Some(4321), Some(8765));
        let identity = || fs::metadata(&file).map(|it| (it.uid(), it.gid(), it.mode())).unwrap();
        let before = identity();
        edit(&file, b"new").unwrap();
        assert_eq!((identity(), fs::read(&file).unwrap()), (before, b"new".to_vec()));
    }

    #[cfg(unix)]
    #[test]
    fn a_write_clears_away_only_what_a_dead_writer_left() {
        let folder = tempfile::tempdir().unwrap();
        let living = stage(&folder.path().join("a.md"), b"a").unwrap();
        let [dead, theirs] = [".handoff-x1Y2z3.tmp", ".handoff-my-notes.tmp"].map(|name| folder.path().join(name));
        [&dead, &theirs].iter().for_each(|path| fs::write(path, "half").unwrap());
        create(&folder.path().join("b.md"), b"b").unwrap();
        assert_eq!([living.path(), &dead, &theirs].map(Path::exists), [true, false, true]);
    }

    #[test]
    fn byte_order_marks_choose_the_encoding() {
        for bytes in [&b"\xEF\xBB\xBFok"[..], b"\xFF\xFEo\0k\0", b"\xFE\xFF\0o\0k"] {
            assert_eq!(read_stream(bytes, "input", Limit::NOTES).unwrap(), "ok");
        }
    }

    #[test]
    fn an_endless_stream_is_refused_at_the_limit() {
        let error = read_stream(io::repeat(b'a'), "standard input", Limit::NOTES).unwrap_err();
        assert_eq!(error.cause(), "standard input is over 1 MB, the limit for notes");
    }
}
