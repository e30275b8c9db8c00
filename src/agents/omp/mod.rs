//! Oh My Pi, a fork of pi. It writes pi's format after a line for the title, in folders of its own.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use super::pi::log::{self, Header};
use super::reading::folders;
use super::stepwise::{Extent, Reading, Stepwise};
use super::{Agent, Caller, Located, Scope};
use crate::error::Result;
use crate::platform::System;
use crate::settings::Environment;

pub static AGENT: Agent =
    Agent { caller: |env| Caller::told_by(env, &[], &["OMPCODE"]), ..Agent::reader("omp", "Oh My Pi", &Reader) };

struct Reader;

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let mut projects: Vec<_> = session_folders(env).iter().flat_map(|root| folders::entries(root)).collect();
        // A project is named after its path from the home or the temporary folder, where it lies in one.
        if let Scope::Under(folder) = scope
            && !System::THIS.is_within(&env.home, folder)
            && !System::THIS.is_within(&env.temp, folder)
        {
            let name = folders::slug(folders::name(folder));
            projects.retain(|project| folders::slug(folders::name(project)).contains(&name));
        }
        projects.iter().flat_map(|project| log::sessions_in(&AGENT, project, scope, false)).collect()
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        Located::in_file(&AGENT, &Header::parse(head).filter(|header| header.title_line.is_some())?.id, path)
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        let mut reading = log::reading(&located.path, extent)?;
        if extent.is_whole() {
            // Its subagents' sessions lie in a folder of the same name.
            let files = folders::entries(&located.path.with_extension(""));
            let children = files.iter().filter(|path| folders::name(path).ends_with(".jsonl"));
            reading
                .interleave(children.flat_map(|path| log::reading(path, extent).unwrap_or_default().steps).collect());
        }
        Ok(reading)
    }

    fn unknown_kinds(&self, _env: &Environment, located: &Located) -> Result<Vec<String>> {
        log::unknown_kinds(&located.path)
    }
}

/// Those of the default profile and of each named one.
fn session_folders(env: &Environment) -> Vec<PathBuf> {
    let in_each_profile = |root: PathBuf, sessions: &'static str| {
        let named = folders::entries(&root.join("profiles"));
        std::iter::once(root).chain(named).map(move |profile| profile.join(sessions))
    };
    let in_data = env.path("XDG_DATA_HOME").into_iter().flat_map(|data| in_each_profile(data.join("omp"), "sessions"));
    in_each_profile(env.home.join(".omp"), "agent/sessions").chain(in_data).collect()
}
