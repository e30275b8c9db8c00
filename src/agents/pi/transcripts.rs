//! Finding pi's sessions.

use std::path::Path;

use super::AGENT;
use super::log::{self, Header};
use crate::agents::reading::folders;
use crate::agents::stepwise::{Extent, Reading, Stepwise};
use crate::agents::{Located, Scope};
use crate::error::Result;
use crate::settings::Environment;

pub struct Reader;

impl Stepwise for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        let mut projects = folders::entries(&super::config_folder(env).join("sessions"));
        let own_name = if let Scope::Under(folder) = scope { project_name(folder) } else { String::new() };
        if let Scope::Under(folder) = scope {
            projects.retain(folders::may_stand_for(folder));
        }
        projects
            .extend(super::folder_in(env, "PI_CODING_AGENT_SESSION_DIR").filter(|chosen| !projects.contains(chosen)));
        let sessions_in = |project: &Path| log::sessions_in(&AGENT, project, scope, folders::name(project) == own_name);
        projects.iter().flat_map(|project| sessions_in(project)).collect()
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        Located::in_file(&AGENT, &Header::parse(head).filter(|header| header.title_line.is_none())?.id, path)
    }

    fn reading(&self, located: &Located, extent: Extent<'_>) -> Result<Reading> {
        log::reading(&located.path, extent)
    }

    fn unknown_kinds(&self, _env: &Environment, located: &Located) -> Result<Vec<String>> {
        log::unknown_kinds(&located.path)
    }
}

fn project_name(folder: &Path) -> String {
    format!("--{}--", folder.to_string_lossy().trim_start_matches(['/', '\\']).replace(['/', '\\', ':'], "-"))
}
