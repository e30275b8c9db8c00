//! The calls of `handoff` in a shell line, which are no part of a session's work.

/// A test in `cli` holds this to the real ones.
pub const SUBCOMMANDS: &str = "board check close completions demo docs doctor draft export forget fork gc hook inspect \
    install launch list mcp pickup recall redact return rules run search sessions show status store uninstall verify write";

const HELP: [&str; 5] = ["help", "--help", "-h", "--version", "-V"];

/// Whether `word` is this program, by its name or its path.
pub fn is_our_program(word: &str) -> bool {
    matches!(super::recorded_path::file_name(word), "handoff" | "handoff.exe")
}

/// The subcommand of each call in `line`. A folder or a search term that has our name is followed by none.
pub fn subcommands(line: &str) -> impl Iterator<Item = &str> {
    let line = if line.contains("handoff") { line } else { "" };
    let ends_command =
        move |&(at, mark): &(usize, &str)| mark != "\n" || !line[..at].trim_end_matches('\r').ends_with('\\');
    let ends = line.match_indices([';', '&', '|', '(', ')', '\n']);
    let mut start = 0;
    ends.filter(ends_command).map(|(at, _)| at).chain([line.len()]).filter_map(move |end| {
        let command = &line[std::mem::replace(&mut start, end + 1)..end];
        let words = command.split([' ', '\t', '\r', '\n', '\'', '"', '`']).filter(|word| !matches!(*word, "" | "\\"));
        let mut arguments = words.skip_while(|word| !is_our_program(word)).skip(1).peekable();
        // A store's path may have spaces.
        let reach = if arguments.peek()?.starts_with("--store") { usize::MAX } else { 1 };
        arguments.take(reach).find(|word| SUBCOMMANDS.split(' ').chain(HELP).any(|known| known == *word))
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
        for line in ["handoff \\\n  write", "handoff --version", "handoff --store \"/a b\" write"] {
            assert!(calls_handoff(line), "{line}");
        }
    }
}
