//! From `brush-parser`'s syntax tree to steps and their flow.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound};
use brush_parser::{ParserOptions, Token};

use super::call::is_assignment;
use super::location::Location;
use super::{Call, Flow, Script, Stderr, Step, View, Word};
use crate::evidence::outcome::Hidden;

// The parser recurses and backtracks, so these bound its stack and its time.
const MOST_BYTES: usize = 128 * 1024;
const MOST_TOKENS: usize = 1500;
const MOST_EXPANSIONS: usize = 64;
const DEEPEST_NESTING: usize = 6;
const MOST_INNER_SCRIPTS: usize = 8;

pub(super) fn script(line: &str) -> Option<Script> {
    let mut walk = Walk::default();
    let flow = walk.program(line)?;
    Some(Script { steps: walk.steps, flow })
}

pub(super) fn is_valid(line: &str) -> bool {
    syntax(line).is_some()
}

/// `line` with `replacement` for each `||` between its own commands: not in quotes, `[[ ]]` or `(( ))`.
pub fn replace_fallbacks(line: &str, replacement: &str) -> String {
    let (mut replaced, mut letters, mut taken, mut in_test) = (String::new(), line.chars(), 0, false);
    let tokens = tokens(line).unwrap_or_default();
    for (at, token) in tokens.iter().enumerate() {
        let is_doubled = tokens.get(at + 1).is_some_and(|next| {
            next.to_str() == token.to_str() && next.location().start.index == token.location().end.index
        });
        match token {
            _ if token.to_str() == "[[" || token.to_str() == "(" && is_doubled => in_test = true,
            _ if token.to_str() == "]]" || token.to_str() == ")" && is_doubled => in_test = false,
            Token::Operator(operator, place) if operator == "||" && !in_test && place.end.index >= taken + 2 => {
                replaced.extend(letters.by_ref().take(place.end.index - taken));
                taken = place.end.index;
                if replaced.ends_with("||") {
                    replaced.replace_range(replaced.len() - 2.., replacement);
                }
            }
            _ => {}
        }
    }
    replaced + letters.as_str()
}

fn syntax(line: &str) -> Option<ast::Program> {
    let tokens = tokens(line)?;
    (tokens.len() <= MOST_TOKENS && nesting(&tokens) <= DEEPEST_NESTING && !has_huge_descriptor(&tokens))
        .then(|| brush_parser::parse_tokens(&tokens, &ParserOptions::default()).ok())?
}

fn tokens(line: &str) -> Option<Vec<Token>> {
    let expansions = || line.split('$').skip(1).filter(|rest| rest.starts_with(['(', '{', '['])).count();
    if line.len() > MOST_BYTES || expansions() > MOST_EXPANSIONS {
        return None;
    }
    // `brush-parser` 0.4 loops for ever if input ends before the body of a here-document with an empty delimiter.
    let line = format!("{line}\n\n\n\n");
    brush_parser::uncached_tokenize_str(&line, &ParserOptions::default().tokenizer_options()).ok()
}

/// `brush-parser` 0.4 takes any digits before `>` for a file descriptor, and panics if they overflow.
fn has_huge_descriptor(tokens: &[Token]) -> bool {
    tokens.windows(2).any(|pair| {
        let (word, operator) = (pair[0].to_str(), pair[1].to_str());
        operator.starts_with(['<', '>'])
            && word.bytes().all(|byte| byte.is_ascii_digit())
            && word.parse::<ast::IoFd>().is_err()
    })
}

fn nesting(tokens: &[Token]) -> usize {
    let depths = tokens.iter().scan((0usize, 0usize), |(depth, negations), token| {
        match token.to_str() {
            "(" | "{" | "if" | "case" | "do" | "[[" | "coproc" => *depth += 1,
            ")" | "}" | "fi" | "esac" | "done" | "]]" => *depth = depth.saturating_sub(1),
            _ => {}
        }
        // `! ! !` and `while while` nest without an opening word of their own.
        *negations = if matches!(token.to_str(), "!" | "while" | "until") { *negations + 1 } else { 0 };
        Some(*depth + *negations)
    });
    depths.max().unwrap_or(0)
}

/// What a subshell inherits and cannot change for its parent.
#[derive(Clone, Default)]
struct Shell {
    location: Location,
    exports: Vec<String>,
    errexit: bool,
    pipefail: bool,
}

#[derive(Default)]
struct Walk {
    steps: Vec<Step>,
    shell: Shell,
    inner_scripts: usize,
}

impl Walk {
    fn program(&mut self, line: &str) -> Option<Flow> {
        let program = syntax(line)?;
        Some(self.items(program.complete_commands.iter().flat_map(|list| &list.0).collect()))
    }

    fn list(&mut self, list: &ast::CompoundList) -> Flow {
        self.items(list.0.iter().collect())
    }

    fn items(&mut self, items: Vec<&ast::CompoundListItem>) -> Flow {
        let mut flows = Vec::new();
        for (position, ast::CompoundListItem(chain, separator)) in items.iter().enumerate() {
            let first = self.steps.len();
            flows.push(match separator {
                ast::SeparatorOperator::Async => {
                    self.opaque(Hidden::Background, |walk| walk.subshell(|walk| walk.chain(chain)))
                }
                ast::SeparatorOperator::Sequence => self.chain(chain),
            });
            if position + 1 < items.len() && !self.shell.errexit {
                self.hide(first, Hidden::LaterCommand);
            }
        }
        Flow::Sequence(flows)
    }

    fn chain(&mut self, chain: &ast::AndOrList) -> Flow {
        let first = self.steps.len();
        let mut flows = vec![self.link(&chain.first, chain.additional.is_empty())];
        for (position, link) in chain.additional.iter().enumerate() {
            let (status, pipeline) = match link {
                ast::AndOr::And(pipeline) => (true, pipeline),
                ast::AndOr::Or(pipeline) => (false, pipeline),
            };
            if !status {
                self.hide(first, Hidden::Fallback);
            }
            flows.push(Flow::After(status, self.link(pipeline, position + 1 == chain.additional.len()).into()));
        }
        Flow::Sequence(flows)
    }

    /// `set -e` applies only to the last link of a chain.
    fn link(&mut self, pipeline: &ast::Pipeline, last: bool) -> Flow {
        match self.shell.errexit {
            true if last && !pipeline.bang => Flow::Fatal(self.pipeline(pipeline).into()),
            true => self.without_errexit(|walk| walk.pipeline(pipeline)),
            false => self.pipeline(pipeline),
        }
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Flow {
        let first = self.steps.len();
        let flow = match &pipeline.seq[..] {
            [command] => self.command(command),
            commands => {
                let (mut stages, pipefail) = (Vec::new(), self.shell.pipefail);
                for command in commands {
                    if !pipefail {
                        self.hide(first, Hidden::Pipe);
                    }
                    let start = self.steps.len();
                    stages.push(self.subshell(|walk| walk.command(command)));
                    if let (earlier @ [_, ..], [stage, ..]) = self.steps[first..].split_at_mut(start - first) {
                        stage.piped_into = true;
                        earlier.iter_mut().for_each(|step| step.pipe_through(stage));
                    }
                }
                Flow::Pipeline { stages, pipefail }
            }
        };
        if pipeline.bang {
            self.hide(first, Hidden::ControlFlow);
            return Flow::Not(flow.into());
        }
        flow
    }

    fn command(&mut self, command: &ast::Command) -> Flow {
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => {
                let first = self.steps.len();
                let flow = self.compound(compound);
                for step in &mut self.steps[first..] {
                    redirects.iter().flat_map(|list| &list.0).for_each(|redirect| apply(redirect, step));
                }
                flow
            }
            // Defining a function runs nothing.
            ast::Command::Function(_) | ast::Command::ExtendedTest(..) => Flow::Opaque(0..0),
        }
    }

    fn compound(&mut self, compound: &Compound) -> Flow {
        let lists: Vec<&ast::CompoundList> = match compound {
            Compound::BraceGroup(group) => return self.list(&group.list),
            Compound::Subshell(subshell) => return self.subshell(|walk| walk.list(&subshell.list)),
            Compound::IfClause(clause) => {
                return self.branch(&clause.condition, &clause.then, clause.elses.as_deref().unwrap_or_default());
            }
            Compound::ForClause(clause) => vec![&clause.body.list],
            Compound::ArithmeticForClause(clause) => vec![&clause.body.list],
            Compound::WhileClause(clause) | Compound::UntilClause(clause) => vec![&clause.0, &clause.1.list],
            Compound::CaseClause(clause) => clause.cases.iter().filter_map(|case| case.cmd.as_ref()).collect(),
            Compound::Arithmetic(_) | Compound::Coprocess(_) => Vec::new(),
        };
        let first = self.steps.len();
        let flow = self.opaque(Hidden::ControlFlow, |walk| walk.items(lists.iter().flat_map(|list| &list.0).collect()));
        self.steps[first..].iter_mut().for_each(|step| step.repeats = true);
        flow
    }

    fn branch(&mut self, condition: &ast::CompoundList, then: &ast::CompoundList, rest: &[ast::ElseClause]) -> Flow {
        let first = self.steps.len();
        let condition = self.without_errexit(|walk| walk.list(condition)).into();
        let then = self.list(then).into();
        let otherwise = match rest {
            [ast::ElseClause { condition: Some(condition), body }, rest @ ..] => self.branch(condition, body, rest),
            [ast::ElseClause { body, .. }, ..] => self.list(body),
            [] => Flow::Subshell(Flow::Exit(Some(true)).into()),
        };
        self.hide(first, Hidden::ControlFlow);
        Flow::If { condition, then, otherwise: otherwise.into() }
    }

    fn simple(&mut self, command: &ast::SimpleCommand) -> Flow {
        let mut step = Step {
            folder: self.shell.location.folder.clone(),
            assignments: self.shell.exports.clone(),
            ..Step::default()
        };
        step.words.extend(command.word_or_name.iter().map(word));
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (true, item));
        let suffix = command.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| (false, item));
        let mut redirects = Vec::new();
        for item in prefix.chain(suffix) {
            match item {
                (true, Item::AssignmentWord(_, written)) => step.assignments.push(written.value.clone()),
                (_, Item::Word(written) | Item::AssignmentWord(_, written)) => step.words.push(word(written)),
                (_, Item::IoRedirect(redirect)) => redirects.push(redirect),
                (_, Item::ProcessSubstitution(..)) => {}
            }
        }
        let first = self.steps.len();
        let flow = self.builtin(&step).or_else(|| self.inner_script(&step)).unwrap_or_else(|| {
            self.steps.push(step);
            Flow::Step(first)
        });
        for step in &mut self.steps[first..] {
            redirects.iter().for_each(|redirect| apply(redirect, step));
        }
        flow
    }

    /// Follows the commands that change the shell. Only `exit` has a flow of its own.
    fn builtin(&mut self, step: &Step) -> Option<Flow> {
        let shell = &mut self.shell;
        match step.texts()[..] {
            ["exit"] | ["exit", "$?"] => return Some(Flow::Exit(None)),
            ["exit", code] => {
                return Some(match code.parse::<u8>() {
                    Ok(code) => Flow::Exit(Some(code == 0)),
                    Err(_) => Flow::Sequence(vec![Flow::Opaque(0..0), Flow::Exit(None)]),
                });
            }
            ["export", ..] => {
                let assignments = step.words.iter().map(|word| &word.written).filter(|word| is_assignment(word));
                shell.exports.extend(assignments.cloned());
            }
            ["set", ref options @ ..] => shell.set(options),
            ref words => shell.location.follow(words),
        }
        None
    }

    /// The script in `bash -c '…'` or `name=$(…)`.
    fn inner_script(&mut self, step: &Step) -> Option<Flow> {
        if self.inner_scripts == MOST_INNER_SCRIPTS {
            return None;
        }
        let words = step.texts();
        let Some(call) = Call::of(&words) else {
            let value = step.assignments.last()?.split_once('=')?.1.trim_matches('"');
            let (script, first) = (value.strip_prefix("$(")?.strip_suffix(')')?, self.steps.len());
            let flow = self.nested(script, self.shell.clone())?;
            self.steps[first..].iter_mut().for_each(|step| step.view = View::Filtered);
            return Some(flow);
        };
        let script = call.inline_script().filter(|_| !call.is_windows_shell())?;
        let in_container = (0..call.launchers.len()).any(|at| super::in_container(&call.launchers[at..]).is_some());
        // A container's folders are not the project's.
        if in_container && script.contains("cd ") {
            return None;
        }
        let (location, first) = (self.shell.location.clone(), self.steps.len());
        let mut shell = Shell { location, exports: step.assignments.clone(), ..Shell::default() };
        shell.set(call.args);
        let flow = self.nested(script, shell)?;
        // Without its launchers, a command would run somewhere else, or without its time limit.
        for inner in self.steps[first..].iter_mut().filter(|inner| inner.is_subject()) {
            inner.words.splice(..0, step.words[..call.launchers.len()].iter().cloned());
        }
        Some(flow)
    }

    fn nested(&mut self, script: &str, shell: Shell) -> Option<Flow> {
        self.inner_scripts += 1;
        let outer = std::mem::replace(&mut self.shell, shell);
        let flow = self.program(script);
        self.shell = outer;
        Some(Flow::Subshell(flow?.into()))
    }

    fn subshell(&mut self, inside: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = self.shell.clone();
        let flow = inside(self);
        self.shell = outer;
        Flow::Subshell(flow.into())
    }

    fn without_errexit(&mut self, inside: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let errexit = std::mem::take(&mut self.shell.errexit);
        let flow = inside(self);
        self.shell.errexit = errexit;
        flow
    }

    fn opaque(&mut self, why: Hidden, inside: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let first = self.steps.len();
        inside(self);
        self.steps[first..].iter_mut().for_each(|step| step.hidden_by = Some(why));
        Flow::Opaque(first..self.steps.len())
    }

    /// The innermost cause is the one to name.
    fn hide(&mut self, first: usize, why: Hidden) {
        self.steps[first..].iter_mut().for_each(|step| step.hidden_by = step.hidden_by.or(Some(why)));
    }
}

impl Shell {
    fn set(&mut self, options: &[&str]) {
        let mut on = true;
        for option in options {
            match (*option, option.strip_prefix(['-', '+'])) {
                ("pipefail", _) => self.pipefail = on,
                ("errexit", _) => self.errexit = on,
                (_, Some(letters)) if !letters.starts_with('-') => {
                    on = option.starts_with('-');
                    self.errexit = if letters.contains('e') { on } else { self.errexit };
                }
                _ => {}
            }
        }
    }
}

fn word(word: &ast::Word) -> Word {
    let written = &word.value;
    // In a POSIX shell, nobody puts a backslash between two letters.
    let is_separator =
        |pair: &[u8]| pair[0].is_ascii_alphanumeric() && pair[1] == b'\\' && pair[2].is_ascii_alphanumeric();
    let is_windows_path = written.starts_with(".\\")
        || written.starts_with("..\\")
        || !written.contains(['"', '\'']) && written.as_bytes().windows(3).any(is_separator)
        || written.trim_start_matches('"').get(1..3) == Some(":\\")
        || written.contains('\\') && written.ends_with(".exe");
    let text = match written.contains(['"', '\'', '\\']) {
        true if is_windows_path => written.trim_matches('"').into(),
        // A substitution splits into several words here, and is kept whole instead.
        true => shlex::split(written).filter(|parts| parts.len() == 1).map_or(written.clone(), |parts| parts.concat()),
        false => written.clone(),
    };
    Word { written: written.clone(), text }
}

fn apply(redirect: &ast::IoRedirect, step: &mut Step) {
    use ast::IoFileRedirectKind::{Append, Clobber, Write};
    let (target, takes_stdout) = match redirect {
        ast::IoRedirect::File(descriptor, Write | Append | Clobber, ast::IoFileRedirectTarget::Filename(target)) => {
            (target, descriptor.is_none_or(|descriptor| descriptor == 1))
        }
        ast::IoRedirect::File(Some(2), ast::IoFileRedirectKind::DuplicateOutput, _) => {
            return step.stderr = Stderr::Merged;
        }
        ast::IoRedirect::OutputAndError(target, _) => (target, true),
        ast::IoRedirect::HereDocument(_, document) => return step.input.clone_from(&document.doc.value),
        _ => return,
    };
    let target = word(target).text;
    if takes_stdout && !matches!(target.as_str(), "/dev/stdout" | "/dev/stderr") {
        step.view = View::Discarded;
    } else if !takes_stdout {
        step.stderr = Stderr::Dropped;
    }
    step.redirects.push(target);
}
