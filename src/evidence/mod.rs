//! What is really known: how commands ended, which facts hold, and what has changed since.

mod claims;
pub mod copies;
pub mod drift;
pub mod grade;
mod ledger;
mod outcome;
mod places;
mod runners;
mod shell;

pub use ledger::{Commit, Doubt, DoubtKind, JudgedCommand, Ledger, is_check};
pub use outcome::{Basis, CheckKind, CheckRun, Hidden, Outcome};
pub use shell::{Script, Step, View};
