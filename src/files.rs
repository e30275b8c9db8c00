//! Reading the text that users bring, and writing files so that only the old or the new state can remain.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Error, OrError, Result};
use crate::platform;

/// The most that is read of one kind of input.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    what: &'static str,
    megabytes: u64,
}

impl Limit {
    pub const TRANSCRIPT: Self = Self { what: "a transcript", megabytes: 4096 };
    pub const MARKDOWN: Self = Self { what: "a Markdown file", megabytes: 64 };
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

/// Writes a file that must not exist yet, and reads it back.
pub fn create(path: &Path, content: &[u8]) -> Result<()> {
    write(path, content, |staged| Ok(staged.persist_noclobber(path).map(drop)?))
}

/// Writes a file over its old self, if any, and reads it back. A symbolic link and the file's
/// permissions stay.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    write(&target, content, |staged| {
        if let Ok(old) = fs::metadata(&target) {
            staged.as_file().set_permissions(old.permissions())?;
        }
        Ok(staged.persist(&target).map(drop)?)
    })
}

fn write(path: &Path, content: &[u8], rename: impl FnOnce(NamedTempFile) -> io::Result<()>) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let compare = |written: &Path| match fs::read(written)? == content {
        true => Ok(()),
        false => Err(io::Error::other("what was read back differs from what was written")),
    };
    let steps = || {
        fs::create_dir_all(folder)?;
        let mut staged = platform::ordinary_file_builder().prefix(".handoff-").suffix(".tmp").tempfile_in(folder)?;
        staged.as_file_mut().write_all(content)?;
        staged.as_file().sync_all()?;
        // Comparing before the rename too keeps a bad copy from ever taking a good one's place.
        compare(staged.path())?;
        rename(staged)?;
        platform::sync_folder(folder)?;
        compare(path)
    };
    steps()
        .or_error(|| format!("cannot write {}", path.display()))
        .map_err(|error| error.hint(format!("check that {} is writable and that its disk has room", folder.display())))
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
