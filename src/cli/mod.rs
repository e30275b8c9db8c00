//! The command line: one file a command, which parses its arguments, calls down, and prints.

mod board;
mod chart;
mod check;
mod close;
mod completions;
mod console;
mod demo;
mod docs;
mod doctor;
mod draft;
mod export;
mod forget;
mod fork;
mod gc;
mod help;
mod history;
mod hook;
mod inspect;
mod install;
mod installing;
mod launch;
mod list;
mod mcp;
mod picker;
mod pickup;
mod recall;
mod redact;
mod returning;
mod rules;
mod run;
mod search;
mod session_arg;
mod sessions;
mod show;
mod spinner;
mod status;
mod store;
mod summary;
mod table;
mod uninstall;
mod verify;
mod write;
mod writing;

use std::process::ExitCode;

use self::console::{Console, Format};
use clap::Parser;

use crate::error::Result;
use crate::settings::{Context, Environment};

/// Hand a coding agent's unfinished session to the next one, in any agent
#[derive(Parser)]
#[command(name = "handoff", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Keep handoffs in this folder, or in `private` or `temp`
    #[arg(long, global = true, value_name = "DIR")]
    store: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    Demo(demo::Args),
    Sessions(sessions::Args),
    Board(board::Args),
    Search(search::Args),
    Rules(rules::Args),
    Status(status::Args),
    Inspect(inspect::Args),
    Draft(draft::Args),
    Write(write::Args),
    Fork(fork::Args),
    Return(returning::Args),
    Check(check::Args),
    Pickup(pickup::Args),
    Export(export::Args),
    Recall(recall::Args),
    Verify(verify::Args),
    Launch(launch::Args),
    Run(run::Args),
    List(list::Args),
    Show(show::Args),
    Close(close::Args),
    Gc(gc::Args),
    Forget(forget::Args),
    Store(store::Args),
    Redact(redact::Args),
    Docs(docs::Args),
    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Hook(hook::Args),
    Mcp(mcp::Args),
    Completions(completions::Args),
}

/// How a command that did its work ends.
pub enum Answer {
    Yes,
    /// A check failed, or there are findings.
    No,
}

pub fn main(env: Result<Environment>) -> ExitCode {
    let cli =
        hook::Args::of_plain_call().map_or_else(help::parse, |args| Cli { command: Command::Hook(args), store: None });
    let console = Console;
    let is_hook = matches!(cli.command, Command::Hook(_));
    match env.and_then(|env| dispatch(cli, env, &console)) {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        // Exit code 2 would block the client's prompt.
        Err(_) if is_hook => ExitCode::SUCCESS,
        Err(error) => {
            console.error(&error);
            ExitCode::from(2)
        }
    }
}

fn dispatch(cli: Cli, mut env: Environment, console: &Console) -> Result<Answer> {
    if let Some(store) = cli.store {
        env = env.with("HANDOFF_DIR", store);
    }
    if !matches!(cli.command, Command::Hook(_) | Command::Status(_)) {
        crate::store::wait_for_drafts(&env, crate::store::LONGEST_DRAFT);
    }
    // Loaded by each command that needs it, so that broken settings cannot stop the others.
    let context = || {
        let context = Context::load(env.clone())?;
        let known = context.env.accounts.keys().try_for_each(|agent| crate::agents::named(agent).map(drop));
        known
            .map(|()| context)
            .map_err(|error| error.hint(format!("correct `accounts` in {}", env.settings_file().display())))
    };
    match cli.command {
        Command::Sessions(args) => sessions::run(args, &context()?, console),
        Command::Board(args) => board::run(args, &context()?, console),
        Command::Search(args) => search::run(args, &context()?, console),
        Command::Rules(args) => rules::run(args, &context()?, console),
        Command::Forget(args) => forget::run(args, &context()?, console),
        Command::Status(args) => status::run(args, &context()?, console),
        Command::Inspect(args) => inspect::run(args, &context()?, console),
        Command::Docs(args) => docs::run(args, &context()?, console),
        Command::Check(args) => check::run(args, &context()?, console),
        Command::Close(args) => close::run(args, &context()?, console),
        Command::Draft(args) => draft::run(args, &context()?, console),
        Command::Export(args) => export::run(args, &context()?, console),
        Command::Fork(args) => fork::run(args, &context()?, console),
        Command::Return(args) => returning::run(args, &context()?, console),
        Command::Gc(args) => gc::run(args, &context()?, console),
        Command::Verify(args) => verify::run(args, &context()?, console),
        Command::Launch(args) => launch::run(args, &context()?, console),
        Command::Run(args) => run::run(args, &context()?, console),
        Command::List(args) => list::run(args, &context()?, console),
        Command::Recall(args) => recall::run(args, &context()?, console),
        Command::Show(args) => show::run(args, &context()?, console),
        Command::Store(args) => store::run(args, &context()?, console),
        Command::Write(args) => write::run(args, &context()?, console),
        Command::Doctor(args) => doctor::run(args, &env, console),
        Command::Hook(args) => Ok(hook::run(&args, &env, console)),
        Command::Mcp(args) => mcp::run(args, &env),
        Command::Demo(args) => demo::run(args, &env, console),
        Command::Completions(args) => completions::run(args, console),
        Command::Install(args) => install::run(args, &env, console),
        Command::Uninstall(args) => uninstall::run(args, &env, console),
        Command::Pickup(args) => pickup::run(args, &context()?, console),
        Command::Redact(args) => redact::run(args, &context()?, console),
    }
}
