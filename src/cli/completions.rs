use std::path::PathBuf;

use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;

use super::{Answer, Cli, Console};
use crate::error::{Error, OrError, Result};

/// Print shell completions, or write the man pages
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    handoff completions bash > ~/.local/share/bash-completion/completions/handoff\n  \
    handoff completions man --dir ~/.local/share/man/man1")]
pub struct Args {
    /// A shell, or `man`
    target: Target,
    /// With `man`, write a page for each command here, instead of printing the main page
    #[arg(long)]
    dir: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Bash,
    Elvish,
    Fish,
    Powershell,
    Zsh,
    Man,
}

pub fn run(args: Args, console: &Console) -> Result<Answer> {
    let mut command = Cli::command();
    let mut output = Vec::new();
    let mut complete = |shell: Shell| clap_complete::generate(shell, &mut command, "handoff", &mut output);
    match (args.target, args.dir) {
        (Target::Man, Some(folder)) => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .or_error(|| format!("cannot write the man pages in {}", folder.display()))?,
        (Target::Man, None) => {
            clap_mangen::Man::new(command).render(&mut output).or_error(|| "cannot make the man page".into())?
        }
        (_, Some(_)) => {
            return Err(Error::new("--dir goes with `man`").hint("redirect a shell's completions to a file"));
        }
        (Target::Bash, None) => complete(Shell::Bash),
        (Target::Elvish, None) => complete(Shell::Elvish),
        (Target::Fish, None) => complete(Shell::Fish),
        (Target::Powershell, None) => complete(Shell::PowerShell),
        (Target::Zsh, None) => complete(Shell::Zsh),
    }
    console.print_verbatim(&output)?;
    Ok(Answer::Yes)
}
