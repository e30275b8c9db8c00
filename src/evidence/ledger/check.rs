//! Which commands are checks, which of them are the same check, and which covers which.

use super::conditions::{Platform, leaves_tests_out};
use crate::evidence::outcome::CheckKind;
use crate::evidence::runners::{self, Runner, tasks};
use crate::evidence::shell::{self, Call, Script, Step};
use crate::session::recorded_path;
use crate::settings::Settings;

/// With any of these, a runner checks nothing.
const INFORMATIVE: &[&str] =
    &["--help", "-h", "--version", "--list", "--list-tests", "--collect-only", "--dry-run", "--watch", "--watchAll"];

/// Flags that change how a run is reported or scheduled, not what it checks.
const COSMETIC: &[&str] = &[
    "--",
    "-v",
    "-vv",
    "-vvv",
    "--verbose",
    "-q",
    "-qq",
    "--quiet",
    "--silent",
    "-s",
    "-x",
    "-xvs",
    "-xv",
    "-sv",
    "-vs",
    "-ra",
    "-rA",
    "-B",
    "--bail",
    "--color",
    "--no-color",
    "--nocapture",
    "--no-capture",
    "--no-header",
    "--tb",
    "--reporter",
    "--no-fail-fast",
    "--message-format",
    "--output-format",
    "--pretty",
    "-count",
    "-timeout",
    "--timeout",
    "-j",
    "--jobs",
    "--runInBand",
    "--test-threads",
    "--maxfail",
    "--durations",
    "--output-on-failure",
    "--no-coverage",
    "--no-cov",
    "--disable-warnings",
    "--run",
    "--offline",
    "--locked",
    "--no-daemon",
    "--console",
    "--nologo",
];
/// Flags with which a run checks at least what it would without.
const WIDENING: &[&str] = &[
    "--workspace",
    "--all",
    "--all-targets",
    "--all-features",
    "--features",
    "--include-ignored",
    "-D",
    "-race",
    "-tags",
    "-cover",
    "--cov",
    "--cov-report",
    "--coverage",
    "--strict",
    "--max-warnings",
    "--recursive",
    "--workspaces",
    "--noEmit",
];
/// Flags that pick some of what would run without them.
const NARROWING: &[&str] = &[
    "-k",
    "-run",
    "-t",
    "-g",
    "-p",
    "-R",
    "-e",
    "-F",
    "--grep",
    "--filter",
    "--package",
    "--test",
    "--tests",
    "--bin",
    "--lib",
    "--doc",
    "--exact",
    "--lf",
    "--testNamePattern",
    "--testPathPattern",
    "--testPathPatterns",
    "--example",
    "--test-name-pattern",
    "-Dtest",
    "-pl",
    "--ignore",
    "--deselect",
    "--skip",
    "-short",
];
/// Flags whose value may be the next word.
const VALUED: &[&str] = &[
    "-C",
    "-k",
    "-run",
    "-t",
    "-g",
    "-p",
    "-R",
    "-e",
    "-F",
    "-m",
    "-D",
    "-j",
    "-pl",
    "--grep",
    "--filter",
    "--package",
    "--test",
    "--bin",
    "--testNamePattern",
    "--testPathPattern",
    "--test-name-pattern",
    "--ignore",
    "--deselect",
    "--skip",
    "--features",
    "-tags",
    "--tb",
    "--reporter",
    "--message-format",
    "--output-format",
    "-count",
    "-timeout",
    "--timeout",
    "--jobs",
    "--test-threads",
    "--maxfail",
    "--max-warnings",
];
const COSMETIC_VARIABLES: &[&str] =
    &["CI", "NO_COLOR", "FORCE_COLOR", "TERM", "PATH", "RUST_BACKTRACE", "RUST_LOG", "PYTHONDONTWRITEBYTECODE"];

/// Whether a shell line runs a test, build, lint or type-check command.
pub fn is_check(line: &str, settings: &Settings) -> bool {
    Script::parse(line).steps.iter().any(|step| recognise(&step.texts(), settings).is_some())
}

/// What the command with these words checks, and its runner unless it is a task or a script.
pub fn recognise(words: &[&str], settings: &Settings) -> Option<(CheckKind, Option<&'static Runner>)> {
    let call = Call::of(words)?;
    let built_in = || match runners::recognise(&call) {
        Some((runner, kind)) => Some((kind, Some(runner))),
        None => package_binary(&call).or_else(|| Some((tasks::recognise(&call)?, None))),
    };
    let is_named = |prefix: &String| {
        let starts = |words: &[&str]| {
            let mut words = words.iter().map(|word| word.trim_start_matches("./"));
            prefix.split_whitespace().all(|part| words.next() == Some(part.trim_start_matches("./")))
        };
        let behind_interpreter = call.is_interpreter() && starts(call.args);
        !prefix.trim().is_empty()
            && (behind_interpreter || (0..=call.launchers.len()).any(|skip| starts(&words[skip..])))
    };
    let named = || settings.checks.iter().any(is_named).then_some((CheckKind::Other, None));
    built_in().or_else(named).filter(|_| !call.args.iter().any(|arg| INFORMATIVE.contains(arg)))
}

/// `pnpm vitest` and `yarn eslint` run an installed program when no script has that name.
fn package_binary(call: &Call) -> Option<(CheckKind, Option<&'static Runner>)> {
    let words = matches!(call.program, "pnpm" | "yarn" | "bun").then(|| call.after_flags(&["--filter", "-F", "-C"]))?;
    runners::recognise(&Call::of(words)?).map(|(runner, kind)| (kind, Some(runner)))
}

#[derive(Debug)]
pub struct Check {
    pub kind: CheckKind,
    pub runner: Option<&'static Runner>,
    /// The names of its tasks, if a task runner ran it.
    pub tasks: Vec<String>,
    pub scope: Scope,
    pub platform: Platform,
    pub goes_on_after_failure: bool,
}

/// What a check looks at. Two runs with the same scope and folder are runs of one check.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    pub program: String,
    /// The subcommand, task or script.
    verb: String,
    /// Paths, packages and test names.
    targets: Vec<String>,
    /// Each with its value, as `flag=value`.
    flags: Vec<String>,
    variables: Vec<String>,
}

impl Check {
    pub fn of(step: &Step, settings: &Settings) -> Option<Self> {
        let (kind, runner) = recognise(&step.texts(), settings)?;
        Self::recognised(step, kind, runner)
    }

    /// The check in a line of output such as `pytest tests/unit` or `> vitest run src`.
    pub fn echoed(text: &str) -> Option<Self> {
        let command = text.trim_start_matches(['>', '$', '+', ' ']);
        let words: Vec<_> = command.split_whitespace().take(8).collect();
        let (runner, kind) = runners::recognise(&Call::of(&words)?)?;
        Self::recognised(Script::parse(command).steps.first()?, kind, Some(runner))
    }

    fn recognised(step: &Step, kind: CheckKind, runner: Option<&'static Runner>) -> Option<Self> {
        let words = step.texts();
        let mut call = Call::of(&words)?;
        let platform = Platform::of(call.launchers);
        if runner.is_some_and(|runner| !runner.programs.contains(&call.program)) {
            call = Call::of(call.after_flags(&["--filter", "-F", "-C"]))?;
        }
        let tasks = tasks::names(&call).filter(|_| runner.is_none()).unwrap_or_default();
        let mut scope = Scope { program: call.program.into(), verb: tasks.join(" "), ..Scope::default() };
        if let Some(script) = tasks::script(&call).filter(|_| runner.is_none() && tasks.is_empty()) {
            scope.program = recorded_path::join("", script);
        }
        scope.take_arguments(&call, &tasks);
        // A launcher's choice of a package or a folder stands before the program that it starts.
        scope.flags.extend(place_flags(&words[..words.len() - call.args.len()]));
        let launched = call.launchers.iter().copied().filter(|word| shell::is_assignment(word));
        let variables = step.assignments.iter().map(String::as_str).chain(launched);
        scope.variables =
            variables.filter(|text| !COSMETIC_VARIABLES.contains(&name_of(text))).map(Into::into).collect();
        [&mut scope.targets, &mut scope.flags, &mut scope.variables].into_iter().for_each(|list| list.sort_unstable());
        let goes_on_after_failure = tasks::goes_on_after_failure(&call) || call.launchers.contains(&"xargs");
        Some(Self {
            kind,
            runner,
            tasks: tasks.into_iter().map(Into::into).collect(),
            scope,
            platform,
            goes_on_after_failure,
        })
    }

    /// Whether nothing on the command line picks a part of the project.
    pub fn is_whole(&self) -> bool {
        self.scope.targets.iter().all(|target| target == "...")
            && self.scope.flags.iter().all(|flag| WIDENING.contains(&name_of(flag)))
            && self.omissions().next().is_none()
    }

    pub fn is_hook(&self) -> bool {
        self.scope.program == "git"
    }

    pub fn picks_tests(&self) -> bool {
        self.scope.flags.iter().any(|flag| NARROWING.contains(&name_of(flag)))
    }

    pub fn picked(&self) -> Vec<String> {
        let flags = self.scope.flags.iter().filter(|flag| NARROWING.contains(&name_of(flag)));
        let values = flags.map(|flag| flag.split_once('=').map_or(flag.as_str(), |(_, value)| value));
        let targets = self.scope.targets.iter().map(|target| target.trim_end_matches("...").trim_end_matches('/'));
        targets.chain(values).filter(|part| !part.is_empty()).map(String::from).collect()
    }

    /// Whether it runs just the tests that failed before.
    pub fn repeats_failures(&self) -> bool {
        self.scope.flags.iter().any(|flag| matches!(&**flag, "--lf" | "--last-failed" | "--onlyFailures"))
    }

    /// Whether it names one Go package, and so prints one summary.
    pub fn has_one_part(&self) -> bool {
        let targets = &self.scope.targets;
        self.scope.program == "go" && targets.len() <= 1 && !targets.iter().any(|target| target.ends_with("..."))
    }

    /// The variables with which it runs fewer tests.
    fn omissions(&self) -> impl Iterator<Item = &String> {
        let runs_tests = matches!(self.kind, CheckKind::Test | CheckKind::Other);
        self.scope.variables.iter().filter(move |variable| runs_tests && leaves_tests_out(variable))
    }

    /// Whether this evidently leaves out some of `other`. Weaker than not covering it, since tasks pass all kinds of flags.
    pub fn misses(&self, other: &Self) -> bool {
        let (own, wanted) = (&self.scope, &other.scope);
        let picks = |flag: &String| NARROWING.contains(&name_of(flag)) && !wanted.flags.contains(flag);
        // The `auto` of `-n auto` is no path.
        let are_paths =
            own.flags.iter().all(|flag| flag.contains('=')) || own.targets.iter().all(|it| it.contains('/'));
        // `pytest tests` is all that a bare `pytest` finds.
        let is_top = wanted.targets.is_empty() && own.targets.iter().any(|target| !target.contains('/'));
        own.flags.iter().any(picks) || are_paths && !is_top && !own.reaches(wanted)
    }

    /// Whether, run in the same folder, this checks all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        let (wide, narrow) = (&self.scope, &other.scope);
        let task_covers = || {
            let rest = wide.verb.strip_prefix(narrow.verb.as_str());
            !other.tasks.is_empty()
                && (matches!(rest, Some(":all" | "-all" | ":ci" | ":full" | ":coverage"))
                    || other.tasks.iter().all(|task| self.tasks.contains(task)))
        };
        let extra = |flags: &[String], known: &[String], allowed: &[&str]| {
            flags.iter().all(|flag| known.contains(flag) || allowed.contains(&name_of(flag)))
        };
        wide.program == narrow.program
            && (wide.verb == narrow.verb && self.kind == other.kind || task_covers())
            && extra(&wide.flags, &narrow.flags, WIDENING)
            && extra(&narrow.flags, &wide.flags, NARROWING)
            && narrow.variables.iter().all(|it| wide.variables.contains(it) || leaves_tests_out(it))
            && self.omissions().all(|variable| narrow.variables.contains(variable))
            && wide.reaches(narrow)
    }

    /// Whether this is the project's whole suite of its kind, by its name: `make test`, `npm run test:ci`.
    /// `other` is among the things that such a suite would run.
    pub fn is_suite_for(&self, other: &Self) -> bool {
        let words = || self.tasks.iter().flat_map(|task| tasks::words(task));
        let is_everything = words().any(|word| matches!(word, "all" | "ci" | "full"));
        let is_general =
            |word| matches!(word, "test" | "tests" | "lint" | "build" | "typecheck" | "check" | "all" | "ci" | "full");
        // Build tags and features bring in tests that the everyday suite leaves out.
        let is_ordinary =
            other.scope.flags.iter().all(|flag| !matches!(name_of(flag), "-tags" | "--features" | "--ignored" | "-m"));
        (self.is_hook() || !self.tasks.is_empty() && words().all(is_general))
            && self.is_whole()
            && (is_ordinary || is_everything)
    }
}

impl Scope {
    fn take_arguments(&mut self, call: &Call, tasks: &[&str]) {
        const VERBS: &[&str] = &["test", "build", "check", "clippy", "vet", "fmt", "format", "nextest", "doc", "lint"];
        let mut args = call.args.iter().copied();
        while let Some(arg) = args.next() {
            if arg.starts_with('-') {
                let name = match (call.program, arg) {
                    ("tsc", "-p" | "--project") => "-C",
                    ("pytest", "-n") => "-j",
                    ("pytest", _) if arg.starts_with("-n") => continue,
                    _ => arg,
                };
                let takes_value = VALUED.contains(&name) && !(name == "--test" && call.is_interpreter());
                let flag =
                    if takes_value { format!("{name}={}", args.next().unwrap_or_default()) } else { name.into() };
                // `tsc -p tsconfig.json` is `tsc`, and a plugin of pytest's picks no tests.
                let is_idle = matches!(&*flag, "-C=." | "-C=tsconfig.json") || flag.starts_with("-p=no:");
                if !COSMETIC.contains(&name_of(&flag)) && !is_idle {
                    self.flags.push(flag);
                }
            } else if self.verb.is_empty() && self.targets.is_empty() && VERBS.contains(&arg) && has_verbs(call.program)
            {
                self.verb = arg.into();
            } else if !(tasks.contains(&arg)
                || matches!(arg, "run" | "run-script" | "discover" | "clean" | "t" | "hook"))
            {
                self.targets.extend(
                    Some(recorded_path::join("", arg)).filter(|path| !path.is_empty() && *path != self.program),
                );
            }
        }
    }

    fn reaches(&self, narrow: &Self) -> bool {
        // Go takes a folder for that one package, and needs `/...` to go deeper.
        let is_go = self.program == "go";
        let holds = |wide: &str, target: &str| match wide.strip_suffix("...") {
            Some(tree) => tree.is_empty() || recorded_path::within(tree, target).is_some(),
            None if is_go => wide == target,
            None => target.strip_prefix(wide).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':', '.'])),
        };
        match (&self.targets[..], &narrow.targets[..]) {
            ([], targets) => !is_go || targets.is_empty(),
            (wide, []) => wide.iter().any(|target| target == "..."),
            (wide, targets) => targets.iter().all(|target| wide.iter().any(|wide| holds(wide, target))),
        }
    }
}

fn place_flags(launchers: &[&str]) -> impl Iterator<Item = String> {
    launchers.iter().enumerate().filter_map(|(at, word)| {
        let (name, value) = word.split_once('=').or_else(|| Some((*word, *launchers.get(at + 1)?)))?;
        match name {
            "--filter" | "-F" | "--workspace" => Some(format!("--filter={value}")),
            // For `npx`, it names where the program comes from.
            "--package" if launchers.contains(&"uv") => Some(format!("--filter={value}")),
            "-C" | "--directory" | "--dir" | "--cwd" | "--prefix" | "--project" | "--workdir" => {
                Some(format!("-C={value}"))
            }
            _ => None,
        }
    })
}

/// For the others, `test` is a folder.
fn has_verbs(program: &str) -> bool {
    !matches!(program, "pytest" | "unittest" | "jest" | "vitest" | "mocha" | "node" | "eslint" | "mypy" | "phpunit")
}

fn name_of(setting: &str) -> &str {
    setting.split_once('=').map_or(setting, |(name, _)| name)
}
