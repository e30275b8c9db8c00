//! The real clients against a scripted model. `tests/clients/run` installs them and runs this.
//!
//! A scenario takes a [`lab::Lab`], gives a client a prompt and the model a script, and asserts on
//! the requests that the model received. `for_clients!` makes one test of it for each client.

pub mod lab;
#[path = "../cli/sealed.rs"]
pub mod sealed;

/// `for_clients!(scenario: claude codex)` makes the tests `scenario::claude` and `scenario::codex`
/// from `fn scenario(client: Client)`.
macro_rules! for_clients {
    ($scenario:ident: $($client:ident)+) => {
        mod $scenario {
            $(#[test]
            fn $client() {
                super::$scenario(crate::lab::Client::named(stringify!($client)));
            })+
        }
    };
}

mod budget;
mod clear;
mod fork;
mod install;
mod legs;
mod plugins;
mod relay;
mod runs;
mod shop;
mod smoke;
mod zone;
