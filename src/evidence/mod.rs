//! What is really known: how commands ended, which facts hold, and what has changed since.

mod checklist;
mod claims;
pub mod copies;
pub mod drift;
pub mod grade;
mod inputs;
mod ledger;
mod outcome;
mod places;
mod products;
pub mod repository;
mod rerun;
pub mod run_folder;
mod runners;
mod shell;
mod trust;

pub use checklist::Checklist;
pub use inputs::Inputs;
pub use ledger::{DoubtKind, Ledger, is_check, is_client_remark};
pub use outcome::{Basis, CheckKind, CheckRun, Hidden, Outcome, shows_passing};
pub use rerun::Rerun;
pub use runners::{complaint, plain_text};
pub use shell::{Script, Step, View, only_looks};
pub use trust::came_with_repository;
