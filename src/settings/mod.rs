//! The environment, the project and the settings: read once in `main` and passed down as a [`Context`].
//!
//! Nothing else reads a variable, the current folder or the time of day.

mod docs;
mod environment;
mod layers;
mod project;
mod timeout;

use std::path::{Path, PathBuf};

pub use docs::DocsSettings;
pub use environment::Environment;
pub use layers::{Settings, StoreSetting};
pub use project::Project;
pub use timeout::Timeout;

use crate::error::Result;

/// Where a command runs, and with which settings.
#[derive(Debug, Clone)]
pub struct Context {
    pub env: Environment,
    pub project: Project,
    pub settings: Settings,
}

impl Context {
    pub fn load(mut env: Environment) -> Result<Self> {
        let project = Project::around(&env.cwd);
        let settings = Settings::load(&env, &project)?;
        env.accounts.clone_from(&settings.accounts);
        Ok(Self { env, project, settings })
    }

    /// The context of the same call, had it been made in `folder`.
    pub fn in_folder(&self, folder: &Path) -> Result<Self> {
        Self::load(self.env.in_folder(folder))
    }

    /// `path` as the person meant it: relative to the current folder.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.env.cwd.join(path)
    }
}
