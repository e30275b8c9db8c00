//! What a code-mode script evidently asks for. The model writes JavaScript that calls the tools, and
//! some of those calls leave no other record.

use crate::agents::reading::todo;
use crate::session::Todo;

/// The shell lines that are written out in `script`.
pub fn commands(script: &str) -> Vec<String> {
    let lines = properties(script).into_iter().filter(|(key, _)| key == "cmd").map(|(_, line)| line);
    if script.contains("exec_command") { lines.collect() } else { Vec::new() }
}

/// The last plan that `script` sets.
pub fn todos(script: &str) -> Option<Vec<Todo>> {
    let steps = |source| {
        let properties = properties(source);
        let values = |name| properties.iter().filter(move |(key, _)| key == name).map(|(_, value)| value);
        let todos = values("step").zip(values("status")).map(|(text, status)| todo::with_status(text.clone(), status));
        Some(todos.collect::<Vec<_>>()).filter(|todos| !todos.is_empty())
    };
    // The list stands in the call, or in a variable before it.
    steps(&script[script.rfind("update_plan(")?..]).or_else(|| steps(script))
}

/// Each `key: "literal"` in `source`. Literals that are computed in part are left out.
fn properties(source: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    let (mut word, mut key) = (String::new(), None);
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        match first {
            '"' | '\'' | '`' => {
                word = literal(&mut rest, first);
                let is_computed = (first == '`' && word.contains("${")) || rest.trim_start().starts_with('+');
                found.extend(key.take().filter(|_| !is_computed).map(|key| (key, word.clone())));
            }
            '/' if rest.starts_with('/') => rest = rest.split_once('\n').map_or("", |(_, rest)| rest),
            '/' if rest.starts_with('*') => rest = rest.split_once("*/").map_or("", |(_, rest)| rest),
            ':' => key = Some(std::mem::take(&mut word)),
            _ if first.is_whitespace() => {}
            _ if first.is_alphanumeric() || first == '_' => {
                word.push(first);
                key = None;
            }
            _ => (word, key) = (String::new(), None),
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
        assert_eq!(commands(script), ["echo \"a\n\"", "ls"]);
    }

    #[test]
    fn a_plan_may_stand_in_a_variable() {
        let script = "const plan = [{status: 'completed', step: 'One'}, {step: 'Two', status: 'pending'}];
            await tools.update_plan({plan});";
        let todos: Vec<_> = todos(script).unwrap().into_iter().map(|todo| (todo.text, todo.done)).collect();
        assert_eq!(todos, [("One".into(), true), ("Two".into(), false)]);
    }
}
