//! The program that a command really runs, behind `env`, `npx`, `uv run`, `python -m` and the like.

#[derive(Debug, Clone, Copy)]
pub struct Call<'a> {
    /// Without its folder, `.exe` or `@version`.
    pub program: &'a str,
    /// The program as it was named.
    pub path: &'a str,
    pub args: &'a [&'a str],
    /// The words before it.
    pub launchers: &'a [&'a str],
}

impl<'a> Call<'a> {
    pub fn of(words: &'a [&'a str]) -> Option<Self> {
        let mut rest = words;
        while let Some(inner) = behind_timer(rest).or_else(|| behind_launcher(rest)).filter(|inner| !inner.is_empty()) {
            rest = inner;
        }
        let (path, args) = rest.split_first()?;
        Some(Self { program: program_name(path), path, args, launchers: &words[..words.len() - rest.len()] })
    }

    /// Whether any of `flags` is given, alone or with `=value`.
    pub fn has(&self, flags: &[&str]) -> bool {
        self.args.iter().any(|arg| flags.contains(&arg.split_once('=').map_or(*arg, |(flag, _)| flag)))
    }

    /// The arguments from the first that is neither a flag nor the value of one of the `valued` flags.
    pub fn after_flags(&self, valued: &[&str]) -> &'a [&'a str] {
        after_flags(self.args, valued)
    }

    pub fn subcommand(&self) -> &'a str {
        self.after_flags(&["-C", "-c", "-Z", "--color", "--config"]).first().copied().unwrap_or_default()
    }

    /// Every argument that is neither a flag nor the value of one of the `valued` flags.
    pub fn operands(&self, valued: &[&str]) -> Vec<&'a str> {
        let (mut rest, mut operands) = (self.args, Vec::new());
        while let Some((operand, later)) = after_flags(rest, valued).split_first() {
            operands.push(*operand);
            rest = later;
        }
        operands
    }

    /// The script of `bash -c SCRIPT` or `eval SCRIPT`.
    pub fn inline_script(&self) -> Option<&'a str> {
        if let ("eval", [script]) = (self.program, self.args) {
            return Some(*script).filter(|script| !script.starts_with(['$', '`']));
        }
        let is_command_flag = |arg: &&str| match self.program {
            "sh" | "bash" | "zsh" | "dash" | "ksh" => {
                arg.starts_with('-') && !arg.starts_with("--") && arg.contains('c')
            }
            "pwsh" | "powershell" => arg.eq_ignore_ascii_case("-command") || *arg == "-c",
            "nix-shell" => *arg == "--run",
            "cmd" => arg.eq_ignore_ascii_case("/c"),
            _ => false,
        };
        self.args.get(self.args.iter().position(is_command_flag)? + 1).copied()
    }
}

pub fn program_name(path: &str) -> &str {
    if path.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return path;
    }
    let name = &path[path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\')).map_or(0, |at| at + 1)..];
    let name = name.split_once('@').map_or(name, |(name, _version)| name);
    let suffixes: &[&str] =
        if path.contains("node_modules/") { &[".js", ".mjs", ".cjs", ".cmd"] } else { &[".exe", ".cmd", ".bat"] };
    suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

pub fn is_assignment(word: &str) -> bool {
    let name = word.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    name > 0 && word.as_bytes().get(name) == Some(&b'=')
}

/// How many of the first words only time the command, or set its priority or buffering.
pub fn timers(words: &[&str]) -> usize {
    let mut rest = words;
    while let Some(inner) = behind_timer(rest).filter(|inner| !inner.is_empty()) {
        rest = inner;
    }
    words.len() - rest.len()
}

fn after_flags<'a>(mut args: &'a [&'a str], valued: &[&str]) -> &'a [&'a str] {
    while let [flag, rest @ ..] = args
        && flag.starts_with(['-', '+'])
    {
        args = if valued.contains(flag) { rest.get(1..).unwrap_or_default() } else { rest };
    }
    args
}

fn behind_timer<'a>(words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let (first, args) = words.split_first()?;
    match program_name(first) {
        "timeout" | "gtimeout" => after_flags(args, &["-s", "-k", "--signal", "--kill-after"]).get(1..),
        "time" | "nice" | "nohup" | "stdbuf" | "exec" | "caffeinate" | "ionice" | "unbuffer" | "winpty" => {
            Some(after_flags(args, &["-n", "-f", "-o", "-c"]))
        }
        "flock" | "taskset" => after_flags(args, &["-w"]).get(1..).filter(|rest| rest.first() != Some(&"-c")),
        "command" if !args.first()?.starts_with('-') => Some(args),
        _ => None,
    }
}

fn behind_launcher<'a>(words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    const PYTHON: &[&str] = &[
        "--with",
        "--python",
        "-p",
        "--project",
        "--directory",
        "--extra",
        "--group",
        "--package",
        "--env-file",
        "--from",
        "-n",
        "--name",
        "-e",
        "-C",
        "--prefix",
    ];
    const NODE: &[&str] = &["-p", "--package", "--filter", "-F", "-C", "--dir", "--cwd", "--prefix", "--workspace"];
    let (first, args) = words.split_first()?;
    if is_assignment(first) {
        return Some(args);
    }
    let behind = |verbs: &[&str], valued| {
        let (verb, rest) = after_flags(args, valued).split_first()?;
        verbs.contains(verb).then(|| after_flags(rest, valued))
    };
    let after_dashes = |marks: &[&str]| args.iter().position(|arg| marks.contains(arg)).map(|at| &args[at + 1..]);
    match program_name(first) {
        "env" | "sudo" | "doas" | "cross-env" | "xvfb-run" | "xcrun" | "wsl" | "chronic" | "lima" | "systemd-run" => {
            Some(after_flags(args, &["-u", "-g", "-s", "-C", "-p"]))
        }
        name if name.starts_with("with-") || name.starts_with("with_") => Some(after_flags(args, &[])),
        "devcontainer" => behind(&["exec"], &["--workspace-folder"]),
        "xargs" => Some(after_flags(args, &["-I", "-n", "-P", "-L", "-d"])),
        "npx" | "bunx" | "pnpx" | "corepack" | "c8" | "nyc" => Some(after_flags(args, NODE)),
        "npm" | "pnpm" | "yarn" | "bun" => behind(&["exec", "dlx", "x"], NODE),
        "uvx" => Some(after_flags(args, PYTHON)),
        "uv" | "poetry" | "pipenv" | "pdm" | "rye" | "pipx" | "pixi" | "conda" | "mamba" | "micromamba"
        | "coverage" => behind(&["run"], PYTHON),
        "hatch" | "volta" => behind(&["run"], &[])
            .filter(|rest| rest.first().is_some_and(|name| name.starts_with("py") || *name == "npm")),
        "direnv" | "nvm" => behind(&["exec"], &[])?.get(1..),
        "go" => behind(&["tool"], &[])
            .or(behind(&["run"], &[]).filter(|rest| rest.first().is_some_and(|it| it.contains('@')))),
        "node" => {
            Some(after_flags(args, &[])).filter(|rest| rest.first().is_some_and(|it| it.contains("node_modules/")))
        }
        "bundle" | "composer" | "asdf" | "rbenv" | "pyenv" | "fnm" | "ddev" => behind(&["exec"], &[]),
        "rustup" => behind(&["run"], &[])?.get(1..),
        "rtk" => behind(&["proxy", "test", "err"], &[]).or(Some(args)),
        "mise" | "aws-vault" | "kubectl" => behind(&["exec", "x"], &["-n"]).and(after_dashes(&["--"])),
        "dotenv" | "dotenvx" | "doppler" | "op" | "devbox" | "devenv" | "infisical" | "flox" | "varlock" => {
            after_dashes(&["--"]).or_else(|| behind(&["run"], &["-f", "-e"]))
        }
        "nix" => after_dashes(&["-c", "--command"]),
        "docker" | "podman" | "docker-compose" => in_container(words)?.get(1..),
        "php" => Some(after_flags(args, &["-d"])).filter(|_| !args.contains(&"-r") && !args.contains(&"-l")),
        name if is_python(name) => {
            let flags = args.len() - after_flags(args, &["-W", "-X"]).len();
            args[..flags].contains(&"-m").then(|| &args[flags..])
        }
        _ => None,
    }
}

/// The service, container or image of `docker … exec` or `run`, and the command after it.
pub fn in_container<'a>(words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    const DOCKER: &[&str] =
        &["-f", "-e", "--env", "--env-file", "-w", "--workdir", "-u", "--user", "-v", "-p", "--name", "--network"];
    let (first, args) = words.split_first()?;
    let rest = match after_flags(args, DOCKER) {
        ["compose", rest @ ..] => after_flags(rest, DOCKER),
        rest => rest,
    };
    match (program_name(first), rest) {
        ("docker" | "podman" | "docker-compose", ["exec" | "run", rest @ ..]) => Some(after_flags(rest, DOCKER)),
        _ => None,
    }
}

fn is_python(program: &str) -> bool {
    matches!(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'), "python" | "pypy" | "py")
}

impl Call<'_> {
    pub fn is_windows_shell(&self) -> bool {
        matches!(self.program, "pwsh" | "powershell" | "cmd")
    }

    /// Whether the program runs a script that its first operand names.
    pub fn is_interpreter(&self) -> bool {
        is_python(self.program) || matches!(self.program, "sh" | "bash" | "zsh" | "node" | "tsx" | "ruby" | "pwsh")
    }
}
