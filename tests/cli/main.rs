//! Tests of the built binary, each in a sealed home of its own.

mod layout;
mod sealed;
