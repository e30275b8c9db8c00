//! The top `--help`, which groups the commands by their job. clap has only one heading for them all.

use std::fmt::Write;

use clap::{CommandFactory, Parser};

use super::Cli;

const GROUPS: [(&str, &[&str]); 7] = [
    ("Every day", &["pickup", "launch", "write", "board", "search"]),
    ("Hand work on", &["fork", "return", "export", "recall", "draft", "check"]),
    ("Work unattended", &["run", "verify"]),
    ("Look at sessions and docs", &["sessions", "status", "inspect", "rules", "docs"]),
    ("Manage what is stored", &["list", "show", "close", "gc", "forget", "store", "redact"]),
    ("Set up", &["demo", "install", "uninstall", "doctor", "completions"]),
    ("Started by agents", &["hook", "mcp"]),
];

/// Exits on `--help` and on a wrong call. Only those pay for the grouping.
pub(super) fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| grouped().try_get_matches().err().unwrap_or(error).exit())
}

fn grouped() -> clap::Command {
    let command = Cli::command();
    let (header, literal) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let names = || command.get_subcommands().filter(|it| !it.is_hide_set()).map(clap::Command::get_name);
    let width = names().map(str::len).max().unwrap_or_default();
    let others: Vec<_> = names().filter(|name| GROUPS.iter().all(|(_, members)| !members.contains(name))).collect();
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (heading, members) in GROUPS.into_iter().chain([("Other", &*others)]).filter(|(_, members)| !members.is_empty())
    {
        let _ = writeln!(template, "\n{header}{heading}:{header:#}");
        for member in members.iter().filter_map(|name| command.find_subcommand(name)) {
            let (name, about) = (member.get_name(), member.get_about().unwrap_or_default());
            let _ = writeln!(template, "  {literal}{name:<width$}{literal:#}  {about}");
        }
    }
    let _ = write!(template, "\n{header}Options:{header:#}\n{{options}}");
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn a_session_s_calls_of_every_subcommand_are_known() {
        let command = crate::cli::Cli::command();
        let mut names: Vec<_> = command.get_subcommands().map(clap::Command::get_name).collect();
        names.sort_unstable();
        assert_eq!(names.join(" "), crate::session::our_calls::SUBCOMMANDS);
    }
}
