//! How settings name this program, and where a name leads.

use std::path::{Path, PathBuf};

use super::lasting_copy;
use crate::agents::setup::Level;
use crate::error::{Error, Result};
use crate::files::{self, Limit};
use crate::settings::Environment;

pub const NAME: &str = "handoff";

/// What the settings at `level` should run.
///
/// A project's files go to other machines, so they use the bare name. The person's own use a full
/// path, since an editor may start a client with another `PATH`. The link on the path is preferred
/// to its target, which a package manager's next upgrade may remove.
pub fn for_level(env: &Environment, level: Level<'_>) -> Result<String> {
    if level != Level::User {
        return Ok(NAME.into());
    }
    let own = lasting(env)?;
    let path = locate(env, NAME).filter(|found| same_file(found, &own)).unwrap_or(own);
    let refusal = |why: &str| {
        Error::new(format!("cannot install {}: {why}", path.display()))
            .hint(format!("copy it to a folder on your PATH as `{NAME}`, and run that"))
    };
    match path.to_str() {
        Some(path) if let Some(character) = super::shell_line::obstacle(env.system, path) => {
            Err(refusal(&format!("the shells that run hooks do not agree on the {character} in its path")))
        }
        Some(path) if is_ours(path) => Ok(path.into()),
        Some(_) => Err(refusal("the skills call it by another name")),
        None => Err(refusal("its path is not Unicode")),
    }
}

/// This program's file, or the place of its copy if that file will not last.
fn lasting(env: &Environment) -> Result<PathBuf> {
    let own = env.own_program()?;
    Ok(if lasting_copy::is_in_cache(&own) { lasting_copy::place(env) } else { own })
}

/// Whether `program` is some copy of this one, going by its name.
pub fn is_ours(program: &str) -> bool {
    Path::new(program).file_name().is_some_and(|name| name == NAME || name.eq_ignore_ascii_case("handoff.exe"))
}

/// The file that a shell would run for `program`.
pub fn locate(env: &Environment, program: &str) -> Option<PathBuf> {
    if let Ok(in_home) = Path::new(program).strip_prefix("~").or_else(|_| Path::new(program).strip_prefix("$HOME")) {
        return Some(env.home.join(in_home)).filter(|path| path.is_file());
    }
    if Path::new(program).is_absolute() {
        return Some(PathBuf::from(program)).filter(|path| path.is_file());
    }
    env.find_program(program)
}

/// What is wrong, and the fix, if the skills' `handoff` would not be this program.
pub fn path_problem(env: &Environment) -> Option<(String, String)> {
    let own = lasting(env).ok()?;
    // npx and uvx put their cache on the path for one command.
    let folders: Vec<_> = env.program_folders().filter(|folder| !lasting_copy::is_in_cache(folder)).collect();
    let is_on_path = folders.iter().any(|folder| Some(&**folder) == own.parent());
    let folder = own.parent()?.display();
    match locate(&env.clone().with("PATH", std::env::join_paths(folders).ok()?), NAME) {
        Some(found) if same_file(&found, &own) || is_npm_launcher(&found) => None,
        None if is_on_path && !own.exists() => None,
        Some(other) => Some((
            format!("the skills will run {}, which is not this program", other.display()),
            format!("remove that, or put {folder} before it on your PATH"),
        )),
        None => Some((format!("the skills cannot find `{NAME}`"), format!("add {folder} to your PATH"))),
    }
}

/// The script of our npm package, and the shims that start it, all name the package.
fn is_npm_launcher(program: &Path) -> bool {
    files::read_text(program, Limit::NOTES).is_ok_and(|script| script.contains(env!("CARGO_PKG_NAME")))
}

pub fn same_file(one: &Path, other: &Path) -> bool {
    matches!((dunce::canonicalize(one), dunce::canonicalize(other)), (Ok(one), Ok(other)) if one == other)
}
