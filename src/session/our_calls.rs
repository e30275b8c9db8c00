//! The calls of `handoff` in a shell line, which are no part of a session's work.

/// A test in `cli` holds this to the real ones.
pub const SUBCOMMANDS: &str = "board check close completions demo docs doctor draft export forget fork gc hook inspect \
    install launch list mcp pickup recall redact return rules run search sessions show status store uninstall verify write";

/// Whether `word` is this program, by its name or its path.
pub fn is_our_program(word: &str) -> bool {
    matches!(super::recorded_path::file_name(word), "handoff" | "handoff.exe")
}

/// The subcommand of each call in `line`. A folder or a search term that has our name is followed by none.
pub fn subcommands(line: &str) -> impl Iterator<Item = &str> {
    let commands = if line.contains("handoff") { line } else { "" }.split([';', '&', '|', '(', ')', '\n']);
    commands.filter_map(|command| {
        let words = command.split([' ', '\t', '\r', '\'', '"', '`']).filter(|word| !word.is_empty());
        let mut arguments = words.skip_while(|word| !is_our_program(word)).skip(1);
        let subcommand = match arguments.next()? {
            "--store" => arguments.nth(1)?,
            flag if flag.starts_with("--store=") => arguments.next()?,
            word => word,
        };
        SUBCOMMANDS.split(' ').any(|known| known == subcommand).then_some(subcommand)
    })
}

pub fn calls_handoff(line: &str) -> bool {
    subcommands(line).next().is_some()
}

/// Whether `line` calls a command of ours whose output only repeats transcripts. A here-document calls nothing.
pub fn calls_reader(line: &str) -> bool {
    let mut called = subcommands(line.split("<<").next().unwrap_or(line));
    called.any(|name| matches!(name, "pickup" | "recall" | "draft" | "show" | "search" | "board" | "rules"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_reading_commands_are_echoes() {
        assert!(calls_reader("cd shop && ~/bin/handoff --store x recall \"vat\" | head"));
        assert!(!calls_reader("handoff write --notes - <<'E'\nRun handoff pickup first\nE"));
        assert!(!calls_reader("grep -r pickup src/handoff"));
    }

    #[test]
    fn our_name_alone_is_no_call() {
        for line in ["cd handoff && cargo test", "grep -rn handoff src", "git commit -m 'Add handoff notes'"] {
            assert!(!calls_handoff(line), "{line}");
        }
        assert!(calls_handoff("& 'C:\\Ada King\\handoff.exe' --store=x write"));
    }
}
