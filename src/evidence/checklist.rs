//! The commands that verify a document, each of which can run in a shell of its own.

use std::collections::HashSet;

use super::is_check;
use super::shell::{self, is_assignment};
use crate::document::{Document, Heading, Item, ItemKind};
use crate::foreign::{Foreign, Offer};
use crate::markdown::Block;
use crate::settings::Settings;
use crate::text::languages::WordList;
use crate::text::words::normalised as words;

/// Beside the known runners, these open a list item that is a command without backticks.
const PROGRAMS: &str = "[ bash bun bundle cargo cat cd cmp curl deno diff docker dotnet echo exit export false git go \
    grep java jq just ls make node npm npx php pnpm poetry printf python python3 rg ruby sh sleep source test touch true \
    uv yarn";
/// "make sure that it builds" and "test the login" are sentences.
static SENTENCE_WORDS: WordList = WordList::named("no shell words");

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Checklist {
    pub commands: Vec<String>,
    /// What stands beside them and is no command.
    pub prose: Vec<String>,
}

impl Checklist {
    pub fn of_document(document: &Document, settings: &Settings) -> Self {
        Self::of_items(document.body.items(Heading::Verify), settings)
    }

    /// Our own commands are values. Only what a writer noted has to be read.
    pub fn of_items(items: &[Item], settings: &Settings) -> Self {
        let noted: Vec<_> = items.iter().filter_map(Item::block).map(|block| as_offered(&block)).collect();
        let mut list = match noted.is_empty() {
            true => Self::default(),
            false => Self::of(&Foreign::read(&format!("## Verify\n{}\n", noted.join("\n\n"))), settings),
        };
        let mut seen: HashSet<_> = list.commands.iter().cloned().collect();
        let own = items.iter().filter(|item| matches!(item.kind, ItemKind::Command { .. }));
        list.commands.extend(own.map(|item| item.text.clone()).filter(|line| seen.insert(line.clone())));
        list
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        self.commands.iter().map(|line| Item::ours(ItemKind::Command { check: None }, line))
    }

    pub fn of(document: &Foreign, settings: &Settings) -> Self {
        let mut list = Self::default();
        let mut typed = Vec::new();
        let are_lines = |a: &Offer, b: &Offer| !matches!(a, Offer::Block(_)) && !matches!(b, Offer::Block(_));
        for group in document.verify.chunk_by(are_lines) {
            for offer in group {
                match offer {
                    Offer::Block(block) => typed.extend(shell::commands_in(block)),
                    Offer::Words(words) => list.prose.push(words.clone()),
                    Offer::Line(line) => match commands_of_line(line, settings) {
                        none if none.is_empty() => list.prose.push(line.clone()),
                        commands => typed.extend(commands.into_iter().flat_map(shell::commands_in)),
                    },
                }
            }
            // A block that only prepares does so for the next one.
            if !typed.iter().all(|command| shell::only_prepares(command)) {
                list.commands.extend(standing_alone(std::mem::take(&mut typed)));
            }
        }
        // With nothing after it, `source check.sh` is the check.
        if typed.iter().any(|command| command.starts_with("source ") || command.starts_with(". ")) {
            list.commands.push(format!("({})", typed.join(" && ")));
        }
        let mut seen = HashSet::new();
        list.commands.retain(|command| seen.insert(command.clone()));
        list
    }

    /// A block from which the same commands are read again.
    pub fn block(&self) -> Option<Block> {
        (!self.commands.is_empty()).then(|| Block::shell(&self.commands.join("\n")))
    }
}

/// In notes, a command may stand on a line with no markup at all.
fn as_offered(item: &Block) -> String {
    // "Do not run:" must stay above its list.
    let is_label = |line: &str| line.ends_with([':', '：']) || line.ends_with("**");
    match item.is_bullet() || item.code().is_some() {
        true => item.markdown().to_owned(),
        false => item
            .markdown()
            .lines()
            .map(|line| format!("{}{line}\n\n", if is_label(line) { "" } else { "- " }))
            .collect(),
    }
}

/// Puts each `cd`, `export` and the like before the commands that follow it.
fn standing_alone(typed: Vec<String>) -> Vec<String> {
    // What is started in the background is there for the lines after it.
    if typed.len() > 1 && typed.iter().any(|command| command.ends_with('&')) {
        return vec![as_one(&typed)];
    }
    let mut before = String::new();
    let mut commands = Vec::new();
    for command in typed {
        let is_list = command.contains([';', '\n']) || command.contains("||");
        let link = if is_list { format!("{{ {command}\n}}") } else { command.clone() };
        if shell::only_prepares(&command) {
            before += &format!("{link} && ");
        } else {
            commands.push(if before.is_empty() { command } else { format!("{before}{link}") });
        }
    }
    commands
}

/// Fails with the first line that does. `bash -e` alone overlooks `a && b` and `! a`.
fn as_one(typed: &[String]) -> String {
    let mut block = String::from("{\n");
    for pair in typed.windows(2) {
        let command = pair[0].trim_end_matches(';');
        // `||` would turn `-e` off inside a compound command, and spoil a here-document's last line.
        let last_word = command.split_whitespace().next_back();
        let is_compound = command.contains("<<") || matches!(last_word, Some("done" | "fi" | "esac" | "}" | ")"));
        let stands = is_compound || command.ends_with('&') || pair[1].contains("$?");
        block += &format!("{command}{}\n", if stands { "" } else { " || exit" });
    }
    block + typed.last().map_or("", String::as_str) + "\n}"
}

fn commands_of_line<'a>(line: &'a str, settings: &Settings) -> Vec<&'a str> {
    let line = ["[ ]", "[x]", "[X]"].iter().find_map(|mark| line.strip_prefix(mark)).unwrap_or(line).trim();
    let ticks = if line.contains("``") { "``" } else { "`" };
    let parts: Vec<_> = line.split(ticks).map(str::trim).collect();
    if let [bare] = parts[..] {
        return Vec::from_iter(is_bare_command(unprompted(bare), settings).then_some(bare));
    }
    let spans = parts.chunks_exact(2).enumerate().take_while(|(place, pair)| match place {
        0 => introduces(pair[0]) || expects_success(pair[0], parts[parts.len() - 1]),
        _ => matches!(pair[0].trim_start_matches([',', ' ']), "" | "and" | "then" | "and then"),
    });
    let is_command = |(lead, span): &(&str, &str)| match unprompted(span) {
        span if lead.is_empty() && span.contains(' ') => !span.starts_with(char::is_uppercase) || is_assignment(span),
        span => is_known(span, settings),
    };
    spans.map(|(_, pair)| (pair[0].trim_matches('*'), pair[1])).filter(is_command).map(|(_, span)| span).collect()
}

fn unprompted(command: &str) -> &str {
    command.strip_prefix("$ ").unwrap_or(command)
}

/// "Run `make`" and "Unit tests: `make`" offer their span. "Do not run `make deploy`" does not.
fn introduces(lead: &str) -> bool {
    static LEADS: WordList = WordList::named("run leads");
    let lead = lead.replace('*', "");
    !forbids(&lead) && (lead.trim().is_empty() || LEADS.has(lead.trim()) || lead.trim().ends_with(':'))
}

fn forbids(lead: &str) -> bool {
    static BANS: WordList = WordList::named("bans");
    lead.split([' ', ':', '*']).any(|word| BANS.has(word))
}

/// The words around the command in "Make sure that `make` passes" and "The linter (`ruff check`) must be clean".
fn expects_success(lead: &str, tail: &str) -> bool {
    static LINKS: WordList = WordList::named("before a verdict");
    static SUCCESS: WordList = WordList::named("success");
    static NOT_NOW: WordList = WordList::named("not now");
    let tail = words(tail);
    let verdict: Vec<_> = tail.split(' ').skip_while(|word| LINKS.has(word)).collect();
    let opens = |phrase: &str| verdict.starts_with(&phrase.split(' ').collect::<Vec<_>>());
    let is_hedged = words(lead).split(' ').any(|word| NOT_NOW.has(word));
    SUCCESS.phrases().any(opens) && !is_hedged && !forbids(lead)
}

fn is_bare_command(text: &str, settings: &Settings) -> bool {
    let unquoted = text.split(['"', '\'', '#']).next().unwrap_or_default();
    let is_sentence = unquoted.split(' ').any(|word| SENTENCE_WORDS.phrases().any(|common| common == word));
    let has_shell_marks = [" -", " > ", " >> ", " | ", " && "].iter().any(|mark| unquoted.contains(mark))
        && !unquoted.contains(" - ")
        && text.starts_with(|first: char| first.is_ascii_lowercase());
    match is_known(text, settings) {
        true => !is_sentence || has_shell_marks,
        false => !is_sentence && has_shell_marks,
    }
}

fn is_known(command: &str, settings: &Settings) -> bool {
    let program = command.trim_start_matches(['(', '!', ' ']).split(' ').next().unwrap_or_default();
    PROGRAMS.split(' ').any(|known| known == program)
        || program.starts_with("./")
        || program.ends_with(".sh")
        || program.contains("bin/")
        || is_assignment(program) && command.contains(' ')
        || is_check(command, settings)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::{Context, Environment};

    fn read(text: &str) -> Checklist {
        let home = tempfile::tempdir().unwrap();
        let context = Context::load(Environment::bare(home.path(), home.path())).unwrap();
        Checklist::of(&Foreign::read(text), &context.settings)
    }

    fn commands(section: &str) -> Vec<String> {
        let list = read(&format!("# Task\n## Verify\n{section}\n"));
        let again = list.block().map(|block| read(&format!("## Verify\n{}\n", block.markdown())).commands);
        assert_eq!(again.unwrap_or_default(), list.commands, "its block reads back differently");
        list.commands
    }

    #[test]
    fn a_block_is_read_as_a_person_would_type_it() {
        for (block, expected) in [
            ("# all of it\nmake lint # quick\n\necho 'a # b'", &["make lint", "echo 'a # b'"][..]),
            ("make \\\n  test &&\n  make lint\ntrue", &["make \\\n  test &&\n  make lint", "true"]),
            ("$ make test\nok, it's done\n$ echo 'a\n> b'\na\nb", &["make test", "echo 'a\nb'"]),
            ("for x in a b; do\n  test -f $x\ndone\ntrue", &["for x in a b; do\n  test -f $x\ndone", "true"]),
            (
                "python3 - <<'E'\nif 1:\n    # x\n    pass\nE\ntrue",
                &["python3 - <<'E'\nif 1:\n    # x\n    pass\nE", "true"],
            ),
            ("cd web\nmake\nexport A=1\na || b", &["cd web && make", "cd web && export A=1 && { a || b\n}"]),
            ("V=$(cat version)\nN=1\ntest $V = $N", &["V=$(cat version) && N=1 && test $V = $N"]),
            ("(cd a && make)\ncd b && make\nmake", &["(cd a && make)", "cd b && make", "make"]),
            ("./serve &\ncurl localhost", &["{\n./serve &\ncurl localhost\n}"]),
            ("cd web\n```\nThen:\n```\nmake\n```\n```\nmake lint", &["cd web && make", "make lint"]),
            ("source check.sh", &["(source check.sh)"]),
            ("make <target>\nmake lint", &["make <target>", "make lint"]),
        ] {
            assert_eq!(commands(&format!("```sh\n{block}\n```")), expected, "{block}");
        }
    }

    #[test]
    fn list_items_are_commands_or_words() {
        let items = "- `make lint` passes\n- python3 -m unittest\n1. [ ] Run `pytest`, then `ruff check .`\n\
            - Types: `mypy`\n- test -f done.txt\n- `false`\n- `Makefile` has it\n- make sure that it builds\n\
            - All tests pass\n- Do not run `make deploy`\n- `src/pay.rs` compiles";
        let expected =
            ["make lint", "python3 -m unittest", "pytest", "ruff check .", "mypy", "test -f done.txt", "false"];
        assert_eq!(commands(items), expected);
        assert_eq!(read(&format!("## Verify\n{items}")).prose.len(), 5);
    }

    #[test]
    fn a_sentence_offers_the_command_that_it_expects_to_succeed() {
        let items = "- Make sure that `test -f nope` exits 0\n- The linter (`ruff check`) must be clean\n\
            - Check that `make a` and `make b` still pass\n- Make sure that `make old` fails\n\
            - Ensure `make c` exits 1\n- Make sure that `total()` passes\n- Once `make deploy` succeeds, tell me";
        assert_eq!(commands(items), ["test -f nope", "ruff check", "make a", "make b"]);
    }

    #[test]
    fn what_is_forbidden_or_shown_as_output_is_not_run() {
        for aside in [
            "- `touch x` must NOT be run",
            "- `touch x` (never run this here)",
            "- Nie uruchamiaj: `touch x`",
            "- Do not run:\n  - `touch x`",
            "- Expected output: `test result: ok`",
            "Do not run these:\n- `touch x`\n- `touch y`\n\nThen:",
            "Never run:\n```sh\ntouch x\n```\nThen:",
            "Expected output:\n```\ntouch x\n```",
            "If all is well, you should see:\n\n    touch x\n",
            "预期输出：\n```sh\ntouch x\n```",
            "### Expected output\n```\ntouch x\n```\n### Lint",
            "### Do not run\n- `touch x`\n### Lint",
        ] {
            assert_eq!(
                commands(&format!("- `make test`\n\n{aside}\n- `make lint`")),
                ["make test", "make lint"],
                "{aside}"
            );
        }
        for lead in ["Expected: 3 passed", "Run this and read the output:", "Do not run it twice. It is slow."] {
            assert_eq!(commands(&format!("{lead}\n```\nmake test\n```")), ["make test"], "{lead}");
        }
        assert_eq!(commands("- Run `make test`; do not run `make deploy`"), ["make test"]);
        assert_eq!(commands("- `make test` must not print warnings"), ["make test"]);
    }

    #[test]
    fn a_section_that_only_mentions_tests_yields_to_verify() {
        let (data, loose) = ("## Test data\n```sh\nmake seed\n```\n", "## Backend tests\n```sh\nmake api\n```\n");
        assert_eq!(read(&format!("# Task\n{data}{loose}## Verify\n- `true`\n")).commands, ["true"]);
        assert_eq!(read(&format!("# Task\n{data}{loose}")).commands, ["make api"]);
    }

    #[test]
    fn only_what_is_for_verifying_counts() {
        let text =
            "# H\n## Commands\n```sh\nmake deploy\n```\n## How to verify\n```json\n{}\n```\n### Web\n\n    npm test\n";
        assert_eq!(read(text).commands, ["npm test"]);
        assert_eq!(read("Fix it.\n\n**Verify:** `make test`\n").commands, ["make test"]);
        assert_eq!(read("Fix it.\n\n**Verify:**\n- `make test`\n\nThen:\n- `make deploy`\n").commands, ["make test"]);
        assert_eq!(commands("1. Check:\n   ```sh\n   make test\n   ```"), ["make test"]);
    }
}
