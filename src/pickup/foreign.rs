//! Picks up a document that another tool or a person wrote.

use std::path::Path;

use super::Pickup;
use crate::error::{Error, Result};
use crate::settings::Context;

pub fn pick_up(_context: &Context, path: &Path, _anchor: Option<&str>) -> Result<Pickup> {
    Err(Error::new(format!("cannot pick up {}", path.display())))
}
