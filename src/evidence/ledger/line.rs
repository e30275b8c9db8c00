//! A shell line with what each of its steps checks and writes. It depends on the text alone.

use super::check::{self, Check};
use super::hooks::{Hook, HookRun};
use super::writes::{self, Write};
use crate::evidence::shell::{self, Call, Script, Step, Word};
use crate::session::{Command, recorded_path};
use crate::settings::Settings;

#[derive(Debug)]
pub struct Line {
    pub script: Script,
    /// Each with the number of its step.
    pub checks: Vec<(usize, Check)>,
    pub writes: Vec<(usize, Write)>,
    /// The hooks that its commits and pushes may have run, and the run that stands as its one check.
    pub hooks: Vec<Hook>,
    pub hook_run: Option<HookRun>,
    /// The folders that it makes worktrees in.
    pub worktrees: Vec<String>,
}

impl Line {
    pub fn parse(text: &str, settings: &Settings) -> Self {
        Self::of(Script::parse(text), settings)
    }

    /// The line as if it had run the hook itself, where git did.
    pub fn with_hook(command: &Command, run: HookRun, settings: &Settings) -> Option<Self> {
        let mut script = Script::of(command);
        let step = script.steps.iter_mut().find(|step| hook(&step.texts()) == Some(run.hook))?;
        step.folder = step.working_folder();
        let words = ["git", "hook", "run", run.hook.name()];
        step.words = words.map(|word| Word { written: word.into(), text: word.into() }).into();
        step.input.clear();
        Some(Self { hook_run: Some(run), ..Self::of(script, settings) })
    }

    fn of(script: Script, settings: &Settings) -> Self {
        let (mut checks, mut writes, mut worktrees) = (Vec::new(), Vec::new(), Vec::new());
        let mut pipes_check = false;
        for (number, step) in script.steps.iter().enumerate() {
            let (words, check) = (step.texts(), Check::of(step, settings));
            pipes_check = check.is_some() || pipes_check && step.piped_into;
            let mut written = writes::of(&words, &step.input);
            written.extend(step.redirects.iter().cloned().map(Write::File));
            writes.extend(written.into_iter().map(|write| match write {
                Write::File(log) if pipes_check && (step.program() == "tee" || step.redirects.contains(&log)) => {
                    (number, Write::Product(log))
                }
                write => (number, write),
            }));
            let products = words.windows(2).filter(|pair| pair[0] == "-o" && check.is_some());
            writes.extend(products.map(|pair| (number, Write::Product(pair[1].into()))));
            checks.extend(check.map(|check| (number, check)));
            worktrees.extend(added_worktree(&words).map(|path| recorded_path::join(&step.working_folder(), path)));
        }
        let hooks = script.steps.iter().filter_map(|step| hook(&step.texts())).collect();
        Self { script, checks, writes, hooks, hook_run: None, worktrees }
    }

    /// The line, if it may check or write anything. Most lines only look around, and parsing is the costly part.
    pub fn parse_if_relevant(command: &Command, settings: &Settings) -> Option<Self> {
        let text = command.line.as_str();
        let mut hooks = Vec::new();
        let is_relevant = |segment: &shell::Segment| {
            let words = segment.texts();
            let Some(call) = Call::of(&words) else { return !segment.redirects.is_empty() };
            hooks.extend(hook(&words));
            segment.redirects.iter().any(|path| *path != "/dev/null")
                || added_worktree(&words).is_some()
                || call.inline_script().is_some()
                || call.path.contains("=\"$(")
                || !writes::of(&words, if call.is_interpreter() { text } else { "" }).is_empty()
                || check::recognise(&words, settings).is_some()
        };
        let segments = shell::segments(text);
        if command.in_powershell || segments.iter().any(is_relevant) || shell::is_powershell(&segments) {
            return Some(Self::of(Script::of(command), settings));
        }
        // What a hook did stands in the output, so a long message need not be parsed.
        (!hooks.is_empty()).then(|| Self { hooks, ..Self::parse("", settings) })
    }

    pub fn step(&self, number: usize) -> &Step {
        &self.script.steps[number]
    }

    pub fn is_check(&self, step: usize) -> bool {
        self.check_at(step).is_some()
    }

    pub fn check_at(&self, step: usize) -> Option<&Check> {
        self.checks.iter().find(|(number, _)| *number == step).map(|(_, check)| check)
    }
}

fn added_worktree<'a>(words: &'a [&'a str]) -> Option<&'a str> {
    let call = Call::of(words).filter(|call| call.program == "git" && call.subcommand() == "worktree")?;
    match call.operands(&["-C", "-c", "-b", "-B", "--reason"])[..] {
        [_, "add", path, ..] => Some(path),
        _ => None,
    }
}

fn hook(words: &[&str]) -> Option<Hook> {
    let call = Call::of(words).filter(|call| call.program == "git" && !call.has(&["--no-verify", "-n", "-nm"]))?;
    Hook::before(call.subcommand())
}
