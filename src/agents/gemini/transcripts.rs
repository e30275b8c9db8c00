//! Reading Gemini CLI's sessions in either format, with their subagents.

use std::collections::HashSet;
use std::path::Path;

use super::record::{Body, Item, Operation};
use super::replay::Replay;
use super::{AGENT, find};
use crate::agents::reading::{Call, JsonLines, Purpose, Span, Step, StepKind, kinds, steps};
use crate::agents::{Head, Located, Scope, Tail, Transcripts};
use crate::error::{Error, Result};
use crate::session::Session;
use crate::settings::Environment;

/// The kinds of record that this client is known to write, read or not.
const KINDS: &str = "user gemini info warning error";

pub struct Reader;

impl Transcripts for Reader {
    fn find(&self, env: &Environment, scope: Scope<'_>) -> Vec<Located> {
        find::sessions(env, scope)
    }

    fn recognise(&self, path: &Path, head: &[u8]) -> Option<Located> {
        find::header_value(head, "projectHash")?;
        Located::in_file(&AGENT, &find::header_value(head, "sessionId")?, path)
    }

    fn read(&self, env: &Environment, located: &Located) -> Result<Session> {
        let (operations, mut skipped_records) = operations(&located.path)?;
        let mut replay = Replay::of(operations);
        let (title, mut plan_mode, mut plan_file) = (replay.title.take(), false, None);
        let mut pending = replay.items();
        pending.reverse();
        let (mut steps, mut subagents) = (Vec::with_capacity(pending.len()), HashSet::new());
        while let Some(item) = pending.pop() {
            match item {
                Item::Step(step) => steps.push(step),
                Item::Subagent(id) if subagents.insert(id.clone()) => {
                    let (items, skipped) = subagent(located, &id).unwrap_or((Vec::new(), 1));
                    pending.extend(items.into_iter().rev());
                    skipped_records += skipped;
                }
                Item::Subagent(_) => {}
                Item::PlanMode(is_on) => plan_mode = is_on,
                Item::PlanFile(path) => plan_file = Some(path),
            }
        }
        drop(pending);
        let cwd = find::project_of(&located.path).and_then(|project| find::root_of(project, env));
        for step in &mut steps {
            if let (StepKind::Call(Call { purpose: Purpose::Shell { cwd: Some(folder), .. }, .. }), Some(root)) =
                (&mut step.kind, &cwd)
            {
                *folder = root.join(&**folder).to_string_lossy().into();
            }
        }
        Ok(Session {
            agent: AGENT.name,
            id: located.id.clone(),
            cwd,
            title,
            plan_mode,
            plan_file,
            headless: find::is_headless(located),
            skipped_records,
            ..steps::session_of(steps)
        })
    }

    fn tail(&self, located: &Located) -> Result<Tail> {
        if find::is_document(&located.path) {
            return Ok(steps::tail_of(main_steps(operations(&located.path)?.0)));
        }
        // Going back, nothing counts between a rewind and the message that it names.
        let mut rewound_to = None;
        let operations = steps::last_records(&JsonLines::open(&located.path)?, Operation::parse, |operation| {
            match (operation, &rewound_to) {
                (Operation::Rewind(id), None) => rewound_to = Some(id.clone()),
                (Operation::Put(messages), Some(id)) if messages.iter().any(|message| message.id == *id) => {
                    rewound_to = None;
                }
                (Operation::Put(messages), None) => {
                    return messages.iter().any(|message| match &message.body {
                        Body::Steps(items) => items.iter().any(Item::settles_size),
                        body => matches!(body, Body::Snapshot(_)),
                    });
                }
                _ => {}
            }
            false
        })?;
        Ok(steps::tail_of(main_steps(operations)))
    }

    fn unknown_kinds(&self, _env: &Environment, located: &Located) -> Result<Vec<String>> {
        kinds::unknown_in(&located.path, |record| record.get("type").text(), KINDS)
    }

    fn head(&self, located: &Located) -> Result<Head> {
        let request = |operations| main_steps(operations).iter().find_map(Step::request).map(str::to_owned);
        let first_request = match find::is_document(&located.path) {
            true => request(operations(&located.path)?.0),
            false => {
                JsonLines::open(&located.path)?.find_near_start(|it| request(Vec::from_iter(Operation::parse(it))))?
            }
        };
        let cwd = find::project_of(&located.path).and_then(find::recorded_root);
        Ok(Head { cwd, branch: None, headless: find::is_headless(located), first_request })
    }
}

/// All the operations in a file, and the count of lines that were none.
fn operations(path: &Path) -> Result<(Vec<Operation>, usize)> {
    if !find::is_document(path) {
        return steps::all_records(&JsonLines::open(path)?, Operation::parse);
    }
    match Operation::of_document(&Span::of_file(path)?) {
        Some(operations) => Ok((operations, 0)),
        None => Err(Error::new(format!("cannot read {}: its JSON is broken or cut short", path.display()))
            .hint("if Gemini CLI is writing to it, try again")),
    }
}

fn subagent(main: &Located, id: &str) -> Option<(Vec<Item>, usize)> {
    let (operations, skipped) = operations(&find::subagent_file(main, id)?).ok()?;
    let mut items = Replay::of(operations).items();
    for item in &mut items {
        if let Item::Step(step) = item {
            step.in_subagent = true;
        }
    }
    Some((items, skipped))
}

fn main_steps(operations: Vec<Operation>) -> Vec<Step> {
    Replay::of(operations).items().into_iter().filter_map(Item::into_step).collect()
}
