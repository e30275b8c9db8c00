//! `handoff demo`: the real commands, on a made-up session in a scratch repository.

mod stage;

use clap::Parser;
use stage::Stage;

use super::console::{BOLD, DIM};
use super::{Answer, Cli, Console};
use crate::agents::demo;
use crate::error::{Error, OrError, Result};
use crate::settings::{Context, Environment};
use crate::store::Store;

const RETURN_NOTES: &str = "\
## Verified facts
- Rounding halves up gives the invoices' totals (passed: `python3 -m unittest test_vat`)

## Failed attempts
- Rounding once for the whole invoice: the lines no longer add up to the total.
";

/// Show a pickup and a fork's round trip on a made-up session
///
/// It needs no agent, reads none of your sessions, and leaves nothing behind.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, outside: &Environment, console: &Console) -> Result<Answer> {
    let stage = Stage::set(outside)?;
    let person = stage.env.clone();
    let claude = demo::CLAUDE.inside(&person);
    let codex = demo::CODEX.inside(&person);
    let step = |story: &str, env: &Environment, arguments: &[&str]| {
        let line = shlex::try_join(arguments.iter().copied()).unwrap_or_default();
        console.print(&format!("{DIM}# {story}{DIM:#}\n{BOLD}$ handoff {line}{BOLD:#}"))?;
        let cli = Cli::try_parse_from([&["handoff"], arguments].concat()).or_error(|| "the demo is broken".into())?;
        super::dispatch(cli, env.clone(), console)?;
        console.print("\n")
    };
    step("A Claude Code session ended on \"All tests pass\", and nobody wrote anything down.", &person, &["pickup"])?;
    step("A pointer opens the evidence.", &person, &["recall", "e8"])?;
    step(
        "Back in that session, a side question goes to a clean one.",
        &claude,
        &["fork", "find the missing cent in the VAT rounding"],
    )?;
    let store = Store::open(&Context::load(person.clone())?);
    let fork = store.entries().next_back().ok_or_else(|| Error::new("the demo's fork was not stored"))?.reference();
    stage.let_codex_work()?;
    step("Codex gets only that slice.", &codex, &["pickup", fork.as_str()])?;
    stage.write("../notes.md", RETURN_NOTES, person.now())?;
    step("It does the work, and returns what the code cannot say.", &codex, &["return", "--notes", "../notes.md"])?;
    step("The first session gets the findings, once.", &claude, &["pickup"])?;
    step("Everything is on record.", &person, &["list"])?;
    console.print("The scratch folder is removed. In a project of yours, try `handoff pickup`; `handoff install` makes it hands-free.")?;
    Ok(Answer::Yes)
}
