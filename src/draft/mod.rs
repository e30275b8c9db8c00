//! From a session to a document: its items, merged with the agent's notes and with what the session inherited.
//!
//! `continuation` lists the steps. Each part (`goal`, `checks`, `state`, `todos`, `files`, `next_action`) reads the same
//! `material` and gives items; none decides what fits, which is for `select`. Everything is redacted as it is taken
//! from the session, before it is shortened. Nothing here is stored; [`keep`] is how hooks and pickups store a draft.

mod brief;
mod checks;
mod continuation;
mod facts;
mod files;
mod finding;
mod focus;
pub mod fork;
mod front_matter;
mod goal;
mod inheritance;
mod last_steps;
mod later;
pub mod lineage;
mod material;
mod merging;
mod next_action;
mod notes;
mod paths;
mod references;
mod secret_answers;
mod side_tasks;
mod skills;
mod state;
mod todos;
mod transcript;
mod verify;

pub use brief::{Brief, Draft};
pub use continuation::{compose, keep};
pub use finding::Finding;
pub use front_matter::rebase_on_present;
pub use merging::{is_among, is_settled_by, retires};
pub use notes::Notes;
pub use secret_answers::redactor_for;
pub use transcript::Transcript;
