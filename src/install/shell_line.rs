//! A command as one line of a client's settings.
//!
//! On Windows a client gives the line to PowerShell, `cmd` or Git Bash, often by what is installed that
//! day. All three read `C:/Users/"Ada King"/handoff.exe` alike; none reads another's way to quote a whole path.

use crate::platform::System;

/// One of the three expands each of these between double quotes, or ends the quote at it.
const UNQUOTABLE: [char; 6] = ['$', '`', '%', '“', '”', '„'];

/// A character of `program` that keeps it out of a line.
pub fn obstacle(system: System, program: &str) -> Option<char> {
    program.chars().find(|character| system == System::Windows && UNQUOTABLE.contains(character))
}

/// `words` start with a program that has forward slashes.
pub fn join(system: System, words: &[&str]) -> Option<String> {
    if system != System::Windows {
        return shlex::try_join(words.iter().copied()).ok();
    }
    let is_plain = |character: char| character.is_alphanumeric() || "-_.:~".contains(character);
    let step = |step: &str| if step.chars().all(is_plain) { step.to_owned() } else { format!("\"{step}\"") };
    let word = |word: &&str| word.split('/').map(step).collect::<Vec<_>>().join("/");
    Some(words.iter().map(word).collect::<Vec<_>>().join(" "))
}

/// The words of a line of ours, or of one that the person wrote.
pub fn split(system: System, line: &str) -> Option<Vec<String>> {
    match system {
        System::Windows => shlex::split(&line.trim_start_matches("& ").replace('\\', "/")),
        System::Linux | System::Mac => shlex::split(line),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_line_quotes_only_the_steps_that_need_it() {
        let words = ["C:/Users/Zoë O'Neil/.cargo/R&D (x86)/handoff.exe", "status", "--statusline"];
        let line = join(System::Windows, &words).unwrap();
        assert_eq!(line, r#"C:/Users/"Zoë O'Neil"/.cargo/"R&D (x86)"/handoff.exe status --statusline"#);
        assert_eq!(split(System::Windows, &line).unwrap(), words);
    }

    #[test]
    fn a_line_written_by_hand_for_any_windows_shell_is_read() {
        for line in [r"C:\bin\handoff.exe mcp", r#""C:\bin\handoff.exe" mcp"#, r"& 'C:\bin\handoff.exe' mcp"] {
            assert_eq!(split(System::Windows, line).unwrap(), ["C:/bin/handoff.exe", "mcp"]);
        }
    }
}
