//! Reads items back from Markdown in the wording of format 1, which stored no values.
//!
//! Exports, committed copies and threads store none either. This is the one place that looks for our wording, and a test in
//! `render` holds the two together. What it does not know stays a note, word for word.

use super::{
    Body, Check, CheckAge, GoalPlace, Heading, Item, ItemKind, Outcome, Pointer, RequestState, Section, Source, Step,
    TodoState,
};
use crate::markdown::{Block, Splitter};
use crate::text::code_spans;

pub(super) fn body(markdown: &str) -> Body {
    let mut body = Body::default();
    let (mut section, mut splitter) = (Section::Known(Heading::SessionState), Splitter::default());
    let mut add = |section: Section, splitter: Splitter| {
        let items: Vec<_> = splitter.finish().iter().map(|block| item(&section, block)).collect();
        body.extend(section, items);
    };
    for line in markdown.lines() {
        match line.strip_prefix("## ").filter(|_| !splitter.in_fence()) {
            Some(title) => {
                let continued = title.strip_suffix(" (continued)").and_then(Heading::titled);
                let next = continued.map_or_else(|| Section::titled(title), Section::Known);
                add(std::mem::replace(&mut section, next), std::mem::take(&mut splitter));
            }
            None => splitter.push(line),
        }
    }
    add(section, splitter);
    restore_long_commands(&mut body);
    tie_action_to_its_subject(&mut body);
    body
}

/// One block under `section`, of a stored document or of a thread that a handoff was written into.
pub fn item(section: &Section, block: &Block) -> Item {
    let text = block.text();
    let typed = match section {
        Section::Known(Heading::Goal) => request(block),
        Section::Known(Heading::NextAction) => action(&text),
        Section::Known(Heading::Constraints) => rule(&text),
        Section::Known(Heading::Unresolved) if block.is_bullet() => check(&text).or_else(|| todo(&text)),
        Section::Known(Heading::Files) => edits(&text),
        _ => None,
    };
    let source = match section {
        Section::Known(Heading::Requests) => Source::Tool,
        Section::Known(Heading::Hypotheses) if block.quoted().is_some() => Source::Tool,
        Section::Known(Heading::VerifiedFacts) if Pointer::all_in(&text).next().is_some() => Source::Tool,
        _ => Source::Notes,
    };
    typed.unwrap_or_else(|| Item { source, ..Item::note(block) })
}

/// `text` without the pointer that ends it.
fn before_pointer(text: &str) -> (&str, Option<Pointer>) {
    match Pointer::all_in(text).last().filter(|(range, _)| range.end == text.len()) {
        Some((range, pointer)) => (&text[..range.start], Some(pointer)),
        None => (text, None),
    }
}

fn request(block: &Block) -> Option<Item> {
    let quoted = block.quoted()?;
    let (text, pointer) = before_pointer(&quoted);
    let lead = block.markdown().lines().next().filter(|line| !line.starts_with('>')).unwrap_or_default();
    let place = match lead {
        _ if lead.starts_with("The work began with") => GoalPlace::Opening,
        _ if lead.starts_with("The session was handed") => GoalPlace::Handed,
        _ if lead.starts_with("Before that") => GoalPlace::Purpose,
        _ if pointer.is_none() => return None,
        _ => GoalPlace::Latest,
    };
    let source = if lead.contains("that the person approved") { Source::Plan } else { Source::Person };
    let question =
        lead.strip_prefix("Asked \"").and_then(|rest| rest.strip_suffix("\", the person said:")).map(String::from);
    Some(Item {
        pointer,
        question,
        ..Item::new(ItemKind::Request { place, state: RequestState::Unknown }, source, text)
    })
}

fn action(text: &str) -> Option<Item> {
    let (action, reason) = text.strip_suffix(".)")?.rsplit_once(" (Derived: ")?;
    let step = if action == "Ask the person what comes next." { Step::Finished } else { Step::Other };
    Some(Item::action(step, action, reason))
}

fn rule(text: &str) -> Option<Item> {
    let (quote, pointer) = before_pointer(text);
    let words = quote.strip_prefix('"')?.strip_suffix('"').filter(|_| pointer.is_some())?;
    Some(Item { pointer, ..Item::new(ItemKind::Rule, Source::Person, words) })
}

fn todo(text: &str) -> Option<Item> {
    let (todo, state) = match text.split_once(": ")? {
        ("Todo", todo) if let Some(todo) = todo.strip_suffix(" (in progress)") => (todo, TodoState::InProgress),
        ("Todo", todo) => (todo, TodoState::Waiting),
        ("An old todo, which may be done or dropped", todo) => (todo, TodoState::Overtaken),
        _ => return None,
    };
    Some(Item::new(ItemKind::Todo(state), Source::Agent, todo))
}

fn edits(text: &str) -> Option<Item> {
    (text.starts_with("Edited: `") || text.starts_with("Edited in `")).then(|| Item::ours(ItemKind::Edits, text))
}

/// "`make` in `web` **failed** [e3]. It exited with 2."
fn check(text: &str) -> Option<Item> {
    let (command, rest) = code_span(text)?;
    let (folder, rest) = rest.strip_prefix(" in ").and_then(code_span).unwrap_or(("", rest));
    let (outcome, (verdict, basis)) = match rest {
        _ if rest.starts_with(" **failed**") => (Outcome::Failed, rest.split_once('.')?),
        _ if rest.starts_with(" has an **unknown** outcome") => (Outcome::Unknown, rest.split_once('.')?),
        _ => (Outcome::Passed, rest.split_once(", but that is **stale**:").filter(|_| rest.starts_with(" passed"))?),
    };
    let age = match rest {
        _ if rest.starts_with(" **failed** in earlier work") => CheckAge::PassedBy,
        _ if rest.contains("**stale**") => CheckAge::Stale,
        _ => CheckAge::Fresh,
    };
    let check = Check { command: command.into(), folder: folder.into(), outcome, age };
    Some(Item { pointer: before_pointer(verdict).1, ..Item::ours(ItemKind::Check(check), basis.trim_start()) })
}

fn code_span(text: &str) -> Option<(&str, &str)> {
    code_spans::leading(text).map(|(code, rest)| (code.trim(), rest))
}

/// A check's name was cut at 240 characters, while `Run / Verify` had it whole.
fn restore_long_commands(body: &mut Body) {
    let blocks = body.items(Heading::Verify).iter().filter_map(|item| Some(item.block()?.code()?.to_owned()));
    let lines = blocks.collect::<Vec<_>>().join("\n");
    body.revise(|_, mut item| {
        if let ItemKind::Check(check) = &mut item.kind
            && let Some(start) = check.command.strip_suffix('…')
            && let Some(whole) = lines.lines().find_map(|line| Some(&line[line.find(start)?..]))
        {
            check.command = whole.strip_suffix(')').filter(|_| !check.folder.is_empty()).unwrap_or(whole).into();
        }
        Some(item)
    });
}

fn tie_action_to_its_subject(body: &mut Body) {
    let open = body.items(Heading::Unresolved).to_vec();
    body.revise(|_, mut item| {
        if let ItemKind::Action { step: step @ Step::Other, .. } = &mut item.kind {
            let subject = open.iter().find_map(|open| match &open.kind {
                ItemKind::Check(check) if item.text.contains(&check.command) => Some(Step::Check(check.clone())),
                ItemKind::Todo(_) if item.text.contains(&open.text) => Some(Step::Todo(open.text.clone())),
                _ => None,
            });
            *step = subject.unwrap_or(Step::Other);
        }
        Some(item)
    });
}

/// Nothing but its title told a review from any other fork.
pub fn is_title_of_review(title: &str) -> bool {
    title.starts_with("Review: ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_check_comes_back_whole_with_its_folder_and_its_action() {
        let command = format!("pytest {}", "tests/a.py ".repeat(25)).trim_end().to_owned();
        let markdown = format!(
            "## Next action\nMake `make` pass. (Derived: it failed.)\n\n## Unresolved work\n\
             - `{}…` in `web` **failed** [e3]. It exited with 1.\n- `make` **failed** [7k2mq4:e2]. It exited with 2.\n\
             - Todo: Add VAT (in progress)\n\n## Run / Verify\n```sh\n(cd web && {command})\n```\n",
            &command[..237]
        );
        let body = body(&markdown);
        let [long, make, todo] = body.items(Heading::Unresolved) else { panic!("{body:?}") };
        assert_eq!(long.check().unwrap().line(), format!("(cd web && {command})"));
        assert_eq!(
            (make.pointer.as_ref().unwrap().to_string(), make.text.as_str()),
            ("7k2mq4:e2".into(), "It exited with 2.")
        );
        assert_eq!((&todo.kind, todo.text.as_str()), (&ItemKind::Todo(TodoState::InProgress), "Add VAT"));
        let step = Step::Check(make.check().unwrap().clone());
        assert_eq!(body.items(Heading::NextAction)[0].kind, ItemKind::Action { step, reason: "it failed".into() });
    }
}
