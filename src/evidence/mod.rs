//! What is really known: how commands ended, which facts hold, and what has changed since.

pub mod copies;
pub mod drift;
pub mod grade;
mod ledger;
mod outcome;

pub use ledger::{Commit, Doubt, DoubtKind, JudgedCommand, Ledger, is_check};
pub use outcome::{Basis, CheckKind, CheckRun, Hidden, Outcome};
