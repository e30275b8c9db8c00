//! The files that a command evidently changes.

use crate::evidence::runners::tasks;
use crate::evidence::shell::Call;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Write {
    File(String),
    /// Files that the command line does not name: a formatter, a checkout, a glob.
    Unnamed,
    /// The same, unless the output says that there was nothing to do.
    UnnamedUnless(&'static [&'static str]),
}

/// What the command with these words and this here-document writes, redirects aside.
pub fn of(words: &[&str], input: &str) -> Vec<Write> {
    let Some(call) = Call::of(words) else { return Vec::new() };
    let in_place = || {
        let is_in_place = |arg: &&str| {
            let letters =
                arg.strip_prefix('-').unwrap_or_default().trim_start_matches(['E', 'r', 'n', 'p', 'l', '0', '7']);
            letters.starts_with('i') || arg.starts_with("--in-place")
        };
        call.args.iter().any(is_in_place)
    };
    match call.program {
        "sed" | "gsed" | "perl" if in_place() => {
            let script_flags = ["-e", "-f", "-pe", "--expression"];
            let mut operands = call.operands(&script_flags);
            // BSD sed takes an empty backup suffix as a word of its own.
            operands.retain(|operand| !operand.is_empty());
            edited(operands.get(usize::from(!call.has(&script_flags))..).unwrap_or_default())
        }
        "rm" | "unlink" | "tee" | "touch" | "truncate" | "mv" => files(&call.operands(&["-s", "-d", "-t"])),
        "cp" | "ln" | "rsync" => copied(&call.operands(&[])),
        "Set-Content" | "Add-Content" | "Out-File" | "Remove-Item" => {
            files(call.operands(&["-Value", "-Encoding"]).get(..1).unwrap_or_default())
        }
        "patch" if !call.has(&["--dry-run"]) => patched(input),
        "git" => git(&call, input),
        "find" if call.has(&["-exec"]) && call.has(&["sed", "perl"]) && in_place() => vec![Write::Unnamed],
        _ if call.is_interpreter() && call.args.iter().chain([&input]).any(|code| writes_files(code)) => {
            vec![Write::Unnamed]
        }
        _ if rewrites(&call) => vec![Write::Unnamed],
        _ => Vec::new(),
    }
}

fn files(paths: &[&str]) -> Vec<Write> {
    paths.iter().map(|&path| Write::File(path.into())).collect()
}

/// Files edited in place. Those that come from `xargs` or a variable are still the project's.
fn edited(paths: &[&str]) -> Vec<Write> {
    let is_named = |path: &&str| !path.starts_with(['$', '{']);
    if !paths.is_empty() && paths.iter().all(is_named) { files(paths) } else { vec![Write::Unnamed] }
}

fn copied(operands: &[&str]) -> Vec<Write> {
    match operands {
        [sources @ .., folder] if folder.ends_with(['/', '.']) || sources.len() > 1 => {
            let name =
                |source: &&str| Write::File(format!("{folder}/{}", source.rsplit('/').next().unwrap_or_default()));
            sources.iter().map(name).collect()
        }
        [_, target] => files(&[target]),
        _ => Vec::new(),
    }
}

fn patched(diff: &str) -> Vec<Write> {
    let paths = diff.lines().filter_map(|line| line.strip_prefix("+++ ")?.split('\t').next());
    edited(&paths.map(|path| path.strip_prefix("b/").unwrap_or(path)).collect::<Vec<_>>())
}

fn git(call: &Call, input: &str) -> Vec<Write> {
    const NOTHING_TO_DO: &[&str] = &["Already up", "is up to date.", "No local changes to save", "Already on '"];
    let Some((&verb, args)) = call.after_flags(&["-C", "-c"]).split_first() else { return Vec::new() };
    let call = Call { args, ..*call };
    let changes_tree = match verb {
        "rm" | "mv" if !call.has(&["--cached"]) => return files(&call.operands(&[])),
        "apply" if !call.has(&["--check", "--stat", "--cached"]) => return patched(input),
        "restore" if !call.has(&["--staged", "-S"]) || call.has(&["--worktree", "-W"]) => {
            return edited(&call.operands(&["--source", "-s"]));
        }
        "checkout" if call.has(&["--"]) => return edited(args.rsplit(|arg| *arg == "--").next().unwrap_or_default()),
        // A new branch changes nothing, unless it starts somewhere else.
        "checkout" | "switch" => !call.operands(&["-b", "-B", "-c", "-C"]).is_empty() || call.has(&["-"]),
        "stash" => !matches!(call.subcommand(), "list" | "show" | "drop" | "clear"),
        "reset" => call.has(&["--hard", "--merge", "--keep"]),
        "clean" => !call.has(&["-n", "-nd", "--dry-run"]),
        "pull" | "merge" | "rebase" | "cherry-pick" | "revert" | "am" => true,
        _ => false,
    };
    if changes_tree { vec![Write::UnnamedUnless(NOTHING_TO_DO)] } else { Vec::new() }
}

/// Whether a script given on the command line writes a file, other than a temporary one.
fn writes_files(code: &str) -> bool {
    const CALLS: &[&str] =
        &[".write_text(", "writeFileSync(", ", 'w')", ",'w')", ", \"w\")", ",\"w\")", "'w', enc", "\"w\", enc"];
    code.lines()
        .any(|line| line.contains('(') && CALLS.iter().any(|call| line.contains(call)) && !line.contains("/tmp/"))
}

/// Formatters, fixers, generators and the commands that change a project's dependencies.
fn rewrites(call: &Call) -> bool {
    let rewrites = match (call.program, call.subcommand()) {
        ("black" | "isort" | "rustfmt", _) => true,
        ("cargo" | "go" | "deno" | "zig" | "terraform", "fmt") | ("ruff" | "dotnet" | "dart" | "mix", "format") => true,
        ("gofmt" | "gofumpt" | "goimports" | "shfmt" | "prettier", _) => call.has(&["-w", "--write"]),
        ("clang-format" | "autopep8" | "yapf", _) => call.has(&["-i", "--in-place"]),
        ("rubocop", _) => call.has(&["-a", "-A", "--autocorrect"]),
        ("eslint" | "ruff" | "biome" | "golangci-lint" | "stylelint" | "oxlint", _) | ("cargo", "clippy") => {
            call.has(&["--fix", "--write", "--apply"])
        }
        ("cargo", "fix" | "update") | ("go", "generate" | "get") => true,
        ("go", "mod") => call.has(&["tidy"]),
        ("cargo" | "pnpm" | "yarn" | "bun" | "uv" | "poetry", "add" | "remove") => !call.has(&["-g", "global"]),
        ("npm", "install" | "i" | "uninstall") => call.operands(&[]).len() > 1 && !call.has(&["-g", "--global"]),
        _ => tasks::names(call).is_some_and(|names| {
            let has =
                |known: &[&str]| names.iter().flat_map(|name| tasks::words(name)).any(|word| known.contains(&word));
            has(&["fmt", "format", "fix", "generate", "codegen"]) && !has(&["check", "lint", "test"])
                || has(&["fix"])
                || call.has(&["--fix", "--write"])
        }),
    };
    rewrites && !call.has(&["--check", "--check-only", "--diff", "--verify-no-changes", "--help", "--version"])
}
