//! The files that a command evidently changes.

use super::inline_code;
use crate::evidence::runners::tasks;
use crate::evidence::shell::Call;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Write {
    File(String),
    Copy {
        from: String,
        to: String,
    },
    Removal {
        path: String,
        is_recursive: bool,
    },
    /// A file or folder that git puts back as it holds it.
    Restore(String),
    /// What a check leaves behind: its log, or the program that it built.
    Product(String),
    Stash,
    Unstash,
    /// To a branch or commit.
    Switch(String),
    /// A pull, merge or rebase.
    Integration,
    /// Files that the command line does not name: a formatter, a generator.
    Unnamed,
}

impl Write {
    /// What git says when there was nothing to do.
    pub fn idle_phrases(&self) -> &'static [&'static str] {
        match self {
            Self::Stash => &["No local changes to save"],
            Self::Unstash => &["No stash entries", "No local changes to save"],
            Self::Switch(_) => &["Already on '"],
            Self::Integration => &["Already up", "is up to date."],
            _ => &[],
        }
    }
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
            let paths = operands.get(usize::from(!call.has(&script_flags))..).unwrap_or_default();
            let suffix = call.args.iter().find(|arg| arg.starts_with("-i.")).map(|flag| &flag[2..]);
            let backup = |path: &&str| Some(Write::Copy { from: (*path).into(), to: format!("{path}{}", suffix?) });
            paths.iter().filter_map(backup).chain(edited(paths)).collect()
        }
        "awk" | "gawk" if call.has(&["inplace"]) => edited(call.operands(&["-i", "-v"]).get(1..).unwrap_or_default()),
        "sd" if let [_, _, paths @ ..] = &call.operands(&["-f"])[..]
            && !paths.is_empty() =>
        {
            edited(paths)
        }
        "rm" | "unlink" => removed(&call),
        "tee" | "touch" | "truncate" => files(&call.operands(&["-s", "-d", "-t", "-r"])),
        "mv" => moved(&call.operands(&[])),
        "cp" | "ln" | "rsync" => copied(&call.operands(&[])),
        "Set-Content" | "Add-Content" | "Out-File" | "Remove-Item" => {
            files(call.operands(&["-Value", "-Encoding"]).get(..1).unwrap_or_default())
        }
        "patch" if !call.has(&["--dry-run"]) => patched(input),
        "git" => git(&call, input),
        "find" if call.has(&["-exec"]) && call.has(&["sed", "perl"]) && in_place() => vec![Write::Unnamed],
        _ if call.is_interpreter() && call.inline_script().is_none() => {
            let written = call.args.iter().chain([&input]).flat_map(|code| inline_code::written_files(code));
            written.map(|path| path.map_or(Write::Unnamed, |path| Write::File(path.into()))).collect()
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

fn removed(call: &Call) -> Vec<Write> {
    let is_recursive = call.args.iter().any(|arg| arg.starts_with('-') && arg.contains(['r', 'R']));
    call.operands(&[]).into_iter().map(|path| Write::Removal { path: path.into(), is_recursive }).collect()
}

fn moved(operands: &[&str]) -> Vec<Write> {
    let sources = &operands[..operands.len().saturating_sub(1)];
    let removals = sources.iter().map(|&path| Write::Removal { path: path.into(), is_recursive: true });
    copied(operands).into_iter().chain(removals).collect()
}

fn copied(operands: &[&str]) -> Vec<Write> {
    match operands {
        [sources @ .., folder] if folder.ends_with(['/', '.']) || sources.len() > 1 => {
            let copy = |from: &&str| Write::Copy {
                from: (*from).into(),
                to: format!("{folder}/{}", from.rsplit('/').next().unwrap_or_default()),
            };
            sources.iter().map(copy).collect()
        }
        [from, to] => vec![Write::Copy { from: (*from).into(), to: (*to).into() }],
        _ => Vec::new(),
    }
}

fn patched(diff: &str) -> Vec<Write> {
    let paths = diff.lines().filter_map(|line| line.strip_prefix("+++ ")?.split('\t').next());
    edited(&paths.map(|path| path.strip_prefix("b/").unwrap_or(path)).collect::<Vec<_>>())
}

fn git(call: &Call, input: &str) -> Vec<Write> {
    let Some((&verb, args)) = call.after_flags(&["-C", "-c"]).split_first() else { return Vec::new() };
    let call = Call { args, ..*call };
    // With a source other than `HEAD`, the files get another commit's content.
    let restored = |source: Option<&str>, paths: &[&str]| match source {
        _ if paths.iter().any(|path| path.starts_with(['$', '{'])) => vec![Write::Unnamed],
        None | Some("HEAD") => paths.iter().map(|&path| Write::Restore(path.into())).collect(),
        Some(_) => edited(paths),
    };
    let write = match verb {
        "rm" if !call.has(&["--cached"]) => return removed(&call),
        "mv" => return moved(&call.operands(&[])),
        "apply" if !call.has(&["--check", "--stat", "--numstat", "--cached"]) => return patched(input),
        "restore" if !call.has(&["--staged", "-S"]) || call.has(&["--worktree", "-W"]) => {
            return restored(call.has(&["--source", "-s"]).then_some(""), &call.operands(&["--source", "-s"]));
        }
        "checkout" if let Some(dashes) = args.iter().position(|arg| *arg == "--") => {
            return restored(args[..dashes].iter().copied().find(|arg| !arg.starts_with("-q")), &args[dashes + 1..]);
        }
        "checkout" | "switch" => match call.operands(&["-b", "-B", "-c", "-C"])[..] {
            [] if call.has(&["-"]) => Write::Switch("-".into()),
            // A new branch changes nothing, unless it starts somewhere else.
            [] => return Vec::new(),
            ref paths if paths.iter().all(|path| is_file_name(path)) => return restored(None, paths),
            [target] => Write::Switch(target.into()),
            [source, ref paths @ ..] => return restored(Some(source), paths),
        },
        "stash" => match call.after_flags(&["-m", "--message"]).first().copied() {
            Some("list" | "show" | "drop" | "clear" | "create" | "store") => return Vec::new(),
            Some("pop" | "apply" | "branch") => Write::Unstash,
            _ => Write::Stash,
        },
        "reset" if call.has(&["--hard"]) && matches!(call.operands(&[])[..], [] | ["HEAD"]) => {
            Write::Restore(".".into())
        }
        "reset" if call.has(&["--hard", "--merge", "--keep"]) => Write::Unnamed,
        "clean" if !args.iter().any(|arg| arg.starts_with('-') && arg.contains(['n', 'X'])) => Write::Unnamed,
        "pull" | "merge" | "rebase" | "cherry-pick" | "revert" | "am" => Write::Integration,
        "submodule" if call.subcommand() == "update" => Write::Unnamed,
        _ => return Vec::new(),
    };
    vec![write]
}

/// As against a branch or a tag, where a dot is followed by a number.
fn is_file_name(name: &str) -> bool {
    name == "." || name.rsplit_once('.').is_some_and(|(_, end)| end.len() <= 5 && end.starts_with(char::is_alphabetic))
}

/// Formatters, fixers, generators and the commands that change a project's dependencies.
fn rewrites(call: &Call) -> bool {
    let rewrites = match (call.program, call.subcommand()) {
        ("black" | "isort" | "rustfmt", _) => true,
        ("cargo" | "go" | "deno" | "zig" | "terraform", "fmt") | ("ruff" | "dotnet" | "dart" | "mix", "format") => true,
        ("gofmt" | "gofumpt" | "goimports" | "shfmt" | "prettier", _) => call.has(&["-w", "--write"]),
        ("clang-format" | "autopep8" | "yapf", _) => call.has(&["-i", "--in-place"]),
        ("ast-grep" | "sg", _) => call.has(&["-U", "--update-all"]),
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
