//! A copy of this program that lasts, for when it runs from a package manager's cache.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use sha2::{Digest, Sha256};

use super::receipt::Receipt;
use crate::error::{Error, OrError, Result};
use crate::files;
use crate::settings::Environment;
use crate::text::prose;

/// The folders of npx, pnpm, bunx, yarn dlx, uvx and pipx run, which go with a cleaning or an upgrade.
const CACHES: &str = r"/(_npx|\.pnpm|bunx-[^/]+|dlx-\d+|archive-v\d+|(\.cache|Caches)/pipx|pipx/(\.cache|Cache))/";

pub fn is_in_cache(path: &Path) -> bool {
    Regex::new(CACHES).is_ok_and(|caches| caches.is_match(&path.to_string_lossy().replace('\\', "/")))
}

/// Where the copy goes: the folder that uv, pipx and Claude Code have people put on the path, on every system.
pub fn place(env: &Environment) -> PathBuf {
    env.home.join(".local").join("bin").join(format!("handoff{}", std::env::consts::EXE_SUFFIX))
}

/// Makes or renews the copy, if one is needed, and says whether it did.
pub fn make(env: &Environment, receipt: &mut Receipt, dry_run: bool) -> Result<bool> {
    let (own, place) = (env.own_program()?, place(env));
    if !is_in_cache(&own) {
        return Ok(false);
    }
    let content = fs::read(&own).or_error(|| format!("cannot read {}", own.display()))?;
    if fs::read(&place).is_ok_and(|old| old == content) {
        return Ok(false);
    }
    if place.symlink_metadata().is_ok() && !is_ours(&place, receipt) {
        return Err(Error::new(format!("this program runs from a cache, and {} is taken", place.display()))
            .hint("if that is handoff too, run `install` with it; otherwise move it away"));
    }
    if !dry_run {
        receipt.note_new_folders(&place);
        files::replace(&place, &content)?;
        fs::metadata(&own)
            .and_then(|own| fs::set_permissions(&place, own.permissions()))
            .or_error(|| format!("cannot make {} executable", place.display()))?;
        receipt.copy_checksum = Some(checksum(&content));
        receipt.save(env)?;
    }
    Ok(true)
}

/// Removes the copy, unless another installer has replaced it, and says whether it did.
pub fn remove(env: &Environment, receipt: &Receipt, dry_run: bool) -> bool {
    // Windows keeps the file of a running program.
    is_ours(&place(env), receipt) && (dry_run || files::remove(&place(env)).is_ok())
}

fn is_ours(place: &Path, receipt: &Receipt) -> bool {
    let is_unchanged = |noted: &String| fs::read(place).is_ok_and(|content| checksum(&content) == *noted);
    !place.is_symlink() && receipt.copy_checksum.as_ref().is_some_and(is_unchanged)
}

fn checksum(content: &[u8]) -> String {
    prose::hex(&Sha256::digest(content))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cache_is_told_from_an_installation() {
        for (path, expected) in [
            ("/home/a/.npm/_npx/0f/node_modules/handoff-cli-linux-x64/bin/handoff", true),
            (r"C:\Users\a\AppData\Local\uv\cache\archive-v0\Xy\Scripts\handoff.exe", true),
            ("/home/a/.local/share/pnpm/global/5/.pnpm/handoff-cli-linux-x64@0.1.0/bin/handoff", true),
            ("/Users/a/Library/Caches/pipx/0f/bin/handoff", true),
            ("/usr/lib/node_modules/handoff-cli/node_modules/handoff-cli-linux-x64/bin/handoff", false),
            ("/home/a/.local/share/uv/tools/handoff-bin/bin/handoff", false),
            ("/home/a/.local/pipx/venvs/handoff-bin/bin/handoff", false),
        ] {
            assert_eq!(is_in_cache(Path::new(path)), expected, "{path}");
        }
    }
}
