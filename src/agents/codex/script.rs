//! What a code-mode script evidently asks for. The model writes JavaScript that calls the tools, and
//! some of those calls leave no other record.

use crate::agents::reading::todo;
use crate::session::Todo;

/// The calls that are written out in a script, in order.
pub struct Script {
    pub calls: Vec<ScriptCall>,
    /// Whether it also runs commands that it computes, so that its output cannot be matched to `calls`.
    pub has_hidden_commands: bool,
    /// Whether it looks at an exit code, and so may print one.
    pub reads_exit: bool,
    pub todos: Option<Vec<Todo>>,
}

#[derive(Debug, PartialEq)]
pub enum ScriptCall {
    Run {
        line: String,
        workdir: Option<String>,
    },
    /// Waits for more output of this process.
    Poll(i32),
    Patch,
}

impl Script {
    pub fn parse(source: &str) -> Self {
        let (mut calls, mut shell_calls, mut workdir) = (Vec::new(), 0, None);
        // Whether a `workdir` would belong to the last of `calls`, rather than to the next.
        let mut is_in_run = false;
        for token in tokens(source) {
            match token {
                Token::Call(name) => {
                    shell_calls += usize::from(matches!(&*name, "exec_command" | "write_stdin"));
                    calls.extend((name == "apply_patch").then_some(ScriptCall::Patch));
                }
                Token::ObjectEnd => (is_in_run, workdir) = (false, None),
                Token::Property(key, value) => match (&*key, calls.last_mut()) {
                    ("cmd", _) if source.contains("exec_command") => {
                        calls.push(ScriptCall::Run { line: value, workdir: workdir.take() });
                        is_in_run = true;
                    }
                    ("workdir", Some(ScriptCall::Run { workdir, .. })) if is_in_run => *workdir = Some(value),
                    ("workdir", _) => workdir = Some(value),
                    ("session_id", _) if source.contains("write_stdin") => {
                        calls.extend(value.parse().map(ScriptCall::Poll));
                    }
                    _ => {}
                },
            }
        }
        let written_out = calls.iter().filter(|call| **call != ScriptCall::Patch).count();
        let reads_exit = source.contains("exit_code");
        Self { calls, has_hidden_commands: shell_calls > written_out, reads_exit, todos: todos(source) }
    }

    pub fn lines(self) -> impl DoubleEndedIterator<Item = String> {
        self.calls
            .into_iter()
            .filter_map(|call| if let ScriptCall::Run { line, .. } = call { Some(line) } else { None })
    }
}

/// The last plan that `script` sets.
fn todos(script: &str) -> Option<Vec<Todo>> {
    let steps = |source| {
        let tokens = tokens(source);
        let values = |name: &'static str| {
            tokens.iter().filter_map(move |token| match token {
                Token::Property(key, value) if key == name => Some(value),
                _ => None,
            })
        };
        let todos = values("step").zip(values("status")).map(|(text, status)| todo::with_status(text.clone(), status));
        Some(todos.collect::<Vec<_>>()).filter(|todos| !todos.is_empty())
    };
    // The list stands in the call, or in a variable before it.
    steps(&script[script.rfind("update_plan(")?..]).or_else(|| steps(script))
}

enum Token {
    /// `name(`
    Call(String),
    /// `key: "literal"` or `key: 12`. Literals that are computed in part are left out.
    Property(String, String),
    ObjectEnd,
}

fn tokens(source: &str) -> Vec<Token> {
    let mut found = Vec::new();
    let (mut word, mut key) = (String::new(), None);
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        if first.is_ascii_digit()
            && let Some(key) = key.take()
        {
            found.push(Token::Property(key, rest.chars().take_while(char::is_ascii_digit).collect()));
        }
        rest = &rest[first.len_utf8()..];
        match first {
            '"' | '\'' | '`' => {
                word = literal(&mut rest, first);
                let is_computed = (first == '`' && word.contains("${")) || rest.trim_start().starts_with('+');
                found.extend(key.take().filter(|_| !is_computed).map(|key| Token::Property(key, word.clone())));
            }
            '/' if rest.starts_with('/') => rest = rest.split_once('\n').map_or("", |(_, rest)| rest),
            '/' if rest.starts_with('*') => rest = rest.split_once("*/").map_or("", |(_, rest)| rest),
            ':' => key = Some(std::mem::take(&mut word)),
            _ if first.is_whitespace() => {}
            _ if first.is_alphanumeric() || first == '_' => {
                word.push(first);
                key = None;
            }
            _ => {
                match (first, std::mem::take(&mut word)) {
                    ('(', name) => found.push(Token::Call(name)),
                    ('}', _) => found.push(Token::ObjectEnd),
                    _ => {}
                }
                key = None;
            }
        }
    }
    found
}

/// Takes a string literal's content, and its closing `quote`, off the start of `rest`.
fn literal(rest: &mut &str, quote: char) -> String {
    let mut text = String::new();
    let mut characters = rest.chars();
    while let Some(character) = characters.next().filter(|&c| c != quote && (c != '\n' || quote == '`')) {
        text.extend(match character {
            '\\' => match characters.next() {
                Some('n') => Some('\n'),
                Some('t') => Some('\t'),
                Some('r') => Some('\r'),
                Some('u') => {
                    let digits: String = characters.by_ref().take(4).collect();
                    u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
                }
                escaped => escaped,
            },
            _ => Some(character),
        });
    }
    *rest = characters.as_str();
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_literals_are_commands() {
        let script = r#"// don't: cmd: "no"
            await tools.apply_patch("+ cmd: 'no'");
            await tools.exec_command({cmd: 'echo "a\n"'}); tools.exec_command({"cmd": `ls`});
            await tools.exec_command({cmd: `cat ${file}`}); tools.exec_command({cmd: "rm " + file});"#;
        let script = Script::parse(script);
        assert!(script.has_hidden_commands);
        assert_eq!(script.lines().collect::<Vec<_>>(), ["echo \"a\n\"", "ls"]);
    }

    #[test]
    fn a_plan_may_stand_in_a_variable() {
        let script = "const plan = [{status: 'completed', step: 'One'}, {step: 'Two', status: 'pending'}];
            await tools.update_plan({plan});";
        let todos: Vec<_> = todos(script).unwrap().into_iter().map(|todo| (todo.text, todo.done)).collect();
        assert_eq!(todos, [("One".into(), true), ("Two".into(), false)]);
    }
}
