//! Everything that differs between operating systems.

pub mod keyboard;
mod memory;
pub mod process;
pub mod shim;
mod system;
mod threads;
#[cfg_attr(unix, path = "tree_unix.rs")]
#[cfg_attr(windows, path = "tree_windows.rs")]
pub mod tree;

use std::fs::{DirBuilder, File, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::Path;

pub use memory::reuse_large_blocks;
pub use system::{System, VERBATIM};
pub use threads::{in_background, share, share_after, side_by_side};

/// Reads at `offset` without a shared cursor, so that threads can read one file at once.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
}

/// Creates `folder` and its missing parents so that only this user can enter them.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Whether `folder` is a real folder that is this user's alone. In a shared temp directory,
/// anyone could have created it first.
pub fn is_private_folder(folder: &Path) -> bool {
    folder.symlink_metadata().is_ok_and(|metadata| {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            if metadata.uid() != user_id() || metadata.mode() & 0o077 != 0 {
                return false;
            }
        }
        metadata.is_dir()
    })
}

/// What tells `folder` from any other, also after it is renamed. A file's number alone is soon used again.
pub fn folder_identity(folder: &Path) -> Option<String> {
    let metadata = folder.metadata().ok()?;
    let born = metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos();
    #[cfg(unix)]
    return Some(format!("{born}-{}", std::os::unix::fs::MetadataExt::ino(&metadata)));
    #[cfg(windows)]
    return Some(born.to_string());
}

/// Tells users apart in a shared temp directory. Windows gives each user their own.
pub fn user_id() -> u32 {
    #[cfg(unix)]
    return rustix::process::getuid().as_raw();
    #[cfg(windows)]
    return 0;
}

/// The id of the process that started this one, where the system tells.
pub fn parent_process() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(windows)]
    return None;
}

/// Keeps the process out of reach of the signals that end its parent's group, such as Ctrl-C.
pub fn detached(command: &mut std::process::Command) -> &mut std::process::Command {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW)
    }
}

/// Lets other programs go first where cores are short. What this thread starts later does the same.
pub fn give_way() {
    // A third of the usual share, since someone may soon wait for the result.
    #[cfg(unix)]
    let _ = rustix::process::nice(5);
}

/// Makes a rename in `folder` survive a power cut. Windows cannot sync a folder.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// Waits until no other process of ours has locked the file or folder at `path`, and keeps them waiting until the
/// result is dropped. On Windows a lock shuts readers out too and a folder can have none, so a stand-in takes it.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = if cfg!(windows) {
        let stand_ins = std::env::temp_dir().join("handoff-locks");
        let name = BuildHasherDefault::<DefaultHasher>::new().hash_one(dunce::canonicalize(path)?);
        create_private_folder(&stand_ins)?;
        File::options().read(true).append(true).create(true).open(stand_ins.join(format!("{name:x}")))?
    } else {
        File::open(path)?
    };
    file.lock().map(|()| file)
}

/// Waits for a file's advisory lock, and keeps it until the file is closed. Windows has only locks
/// that would also shut readers out, and some file systems have none: there, nothing is held.
pub fn hold(file: &File) {
    if cfg!(unix) {
        let _ = file.lock();
    }
}

/// Like [`hold`] without the wait. False unless it is certain that nobody else holds the file.
pub fn try_hold(file: &File) -> bool {
    cfg!(unix) && file.try_lock().is_ok()
}

/// Gives `new` the owner and the group of `old`. False if it still could not stand in for that file,
/// because they are not ours to give or because the file has other hard links.
#[cfg_attr(windows, expect(unused_variables))]
pub fn adopt_identity(new: &File, old: &Metadata) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let has_them = new.metadata().is_ok_and(|new| (new.uid(), new.gid()) == (old.uid(), old.gid()));
        old.nlink() == 1 && (has_them || fchown(new, Some(old.uid()), Some(old.gid())).is_ok())
    }
    #[cfg(windows)]
    true
}

#[cfg_attr(windows, expect(unused_variables))]
pub fn is_executable(file: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0;
    #[cfg(windows)]
    return false;
}

/// A builder of temporary files that get an ordinary new file's permissions.
pub fn ordinary_file_builder() -> tempfile::Builder<'static, 'static> {
    #[cfg_attr(windows, expect(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder
}
