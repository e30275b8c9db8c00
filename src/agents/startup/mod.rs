//! What a client puts before the model ahead of the first prompt.
//!
//! Each agent walks its own rules over a [`Survey`], which reads the files and gathers the facts.
//! `text` knows imports and comments, and `skills` the listings of skills and subagents.

mod installed;
mod loadout;
pub(super) mod skills;
mod survey;
pub(super) mod text;

use std::path::PathBuf;

pub(super) use installed::is_skill_installed;
pub use loadout::*;
pub(super) use survey::{Survey, files_below};
pub use text::import_names;

use crate::settings::{Context, Environment};

pub struct Startup {
    /// The client's own folder. It exists once the client has been used.
    pub folder: fn(&Environment) -> PathBuf,
    /// Loads what the client would load, in its order.
    pub(super) survey: fn(&mut Survey<'_>) -> Model,
}

impl Startup {
    /// `client` is the title of the agent whose rules these are.
    pub fn loadout(&self, client: &str, context: &Context) -> Loadout {
        let mut survey = Survey::new(context);
        let model = (self.survey)(&mut survey);
        Loadout { model, ..survey.finish(client) }
    }
}

#[cfg(test)]
mod tests;
