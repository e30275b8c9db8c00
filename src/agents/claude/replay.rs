//! From the live records' facts, in order, to a session.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use jiff::Timestamp;

use super::branch::{self, Key};
use super::queue::Queue;
use super::record::{Entry, Fact, Part};
use super::subagents::SideFiles;
use super::tools::{Call, Detail, Intent, Reply, TaskChange};
use crate::agents::reading::lines::JsonLines;
use crate::agents::reading::timeline::{Delegation, Slot, Timeline};
use crate::agents::reading::todo;
use crate::error::Result;
use crate::session::{Change, Event, EventKind, Exit, Occasion, Session, Text, Todo, ToolCall};

pub fn read(path: &Path, side_files: &mut SideFiles) -> Result<Session> {
    let (mut parts, mut skipped_records) = JsonLines::open(path)?.read_parts(Part::add)?;
    let sizes: Vec<_> = parts.iter().map(|part| part.nodes.len()).collect();
    let live = branch::live(&parts.iter_mut().flat_map(|part| std::mem::take(&mut part.nodes)).collect::<Vec<_>>());
    // In a subagent's own file, the subagent is the main thread.
    let has_main_thread = parts.iter().any(|part| part.has_main_thread);
    let mut replay = Replay::default();
    let (mut start, mut branch, mut nodes_before) = (None, None, 0);
    for (part, size) in parts.into_iter().zip(sizes) {
        for entry in part.entries.into_iter().filter(|entry| live[nodes_before + entry.node as usize]) {
            replay.take(Entry { in_subagent: entry.in_subagent && has_main_thread, ..entry }, side_files);
        }
        (start, branch) = (start.or(part.start), part.branch.or(branch));
        nodes_before += size;
        skipped_records += part.unknown_records;
    }
    skipped_records += replay.read_subagents(side_files);
    Ok(Session {
        headless: start.as_ref().is_some_and(|start| start.headless),
        cwd: start.map(|start| start.cwd),
        branch,
        todos: replay.todos.into_iter().map(|(_, todo)| todo).collect(),
        skipped_records,
        ..replay.timeline.finish()
    })
}

#[derive(Default)]
struct Replay {
    timeline: Timeline,
    /// The calls that wait for their result.
    open: HashMap<Box<str>, (Slot, Intent), foldhash::fast::RandomState>,
    /// Commands that went into the background, by task id.
    background: HashMap<String, Slot>,
    /// Background tasks whose end was recorded before their start.
    finished_early: HashMap<String, Exit>,
    /// The calls that set each subagent to work.
    subagents: BTreeMap<String, Vec<(Slot, Option<Timestamp>)>>,
    /// With their task ids; those of `TodoWrite` have none.
    todos: Vec<(String, Todo)>,
    queue: Queue,
    last_reply: Option<Key>,
    awaits_summary: Option<Slot>,
    awaits_shell_output: Option<Slot>,
}

impl Replay {
    fn take(&mut self, entry: Entry, side_files: &SideFiles) {
        let Entry { id, time, in_subagent, fact, .. } = entry;
        let event = |id, kind| Event { id, time, in_subagent, kind };
        match fact {
            Fact::Call(call) if !self.open.contains_key(&id) => {
                let Call { kind, intent } = *call;
                if !(in_subagent && matches!(kind, EventKind::Plan(_))) {
                    let slot = self.timeline.push(event(id.clone(), kind));
                    self.open.insert(id, (slot, intent));
                }
            }
            Fact::Call(_) => {}
            Fact::Reply(reply) => {
                if !self.open.contains_key(&id) {
                    // The call's own record was torn, but the person's words may stand in this one.
                    let kind = EventKind::Tool(Box::new(ToolCall::new("unknown", Text::default())));
                    let slot = self.timeline.push(event(id.clone(), kind));
                    self.timeline.remove(slot);
                    self.open.insert(id.clone(), (slot, Intent::None));
                }
                self.close(&id, time, reply, side_files);
            }
            Fact::Finished { task, exit } => self.finish_task(task, exit),
            _ if in_subagent => {}
            Fact::Event(kind) => self.push(event(id, kind)),
            Fact::Context { reply, tokens } => {
                self.timeline.sample(tokens, reply.is_some() && reply == self.last_reply);
                self.last_reply = reply;
                self.queue.settle();
            }
            Fact::Summary(summary) => {
                let kind = EventKind::Compaction { summary: Some(summary) };
                match self.awaits_summary.take() {
                    Some(slot) => self.timeline[slot].kind = kind,
                    // In early versions, a compaction began a new file with the summary alone.
                    None => _ = self.timeline.push(event("summary".into(), kind)),
                }
            }
            Fact::ShellOutput(output) => {
                if let Some(command) = self.awaits_shell_output.take().and_then(|slot| self.timeline.command(slot)) {
                    command.output = output.into();
                }
            }
            Fact::Queue(operation) => self.queue.apply(operation, &mut self.timeline, |kind| event(id, kind)),
        }
    }

    fn push(&mut self, event: Event) {
        if let EventKind::Said { text, occasion: Occasion::Prompt } = &event.kind {
            self.queue.recorded(text, &mut self.timeline);
        }
        let slot = self.timeline.push(event);
        match self.timeline[slot].kind {
            EventKind::Compaction { .. } => self.awaits_summary = Some(slot),
            EventKind::Command(_) => self.awaits_shell_output = Some(slot),
            _ => {}
        }
    }

    fn close(&mut self, id: &str, time: Option<Timestamp>, reply: Reply, side_files: &SideFiles) {
        let Reply { failed, exit, mut output, detail } = reply;
        let detail = detail.map(|detail| *detail);
        let Some((slot, intent)) = self.open.remove(id) else { return };
        if let Some(Detail::Spilled { file_name }) = &detail {
            output = side_files.spilled_output(file_name).unwrap_or(output);
        }
        let event = &mut self.timeline[slot];
        // A call can wait long for approval or run long: its files change at its end.
        let (called, in_subagent) = (event.time, event.in_subagent);
        event.time = time.or(called);
        match &mut event.kind {
            EventKind::Command(command) => (command.exit, command.output) = (exit, output.clone()),
            EventKind::Tool(tool) => (tool.failed, tool.output) = (failed, output.clone()),
            _ => {}
        }
        let mut say = |text, occasion| {
            if !in_subagent {
                self.timeline.push_after(slot, EventKind::Said { text, occasion });
            }
        };
        match (intent, detail) {
            (intent, Some(Detail::Rejected { reason })) => {
                say(reason, Occasion::Rejection);
                self.keep_if_delegation(id, slot, intent);
            }
            (intent, _) if failed => self.keep_if_delegation(id, slot, intent),
            (_, Some(Detail::Answers(answers))) => {
                for (question, answer) in answers {
                    say(answer, Occasion::Answer { question: question.into(), meaning: None });
                }
            }
            (_, Some(Detail::Plan(plan))) if !in_subagent => self.timeline[slot].kind = EventKind::Plan(plan),
            (Intent::None, Some(Detail::Backgrounded { task })) => {
                self.background.insert(task.clone(), slot);
                if let Some(exit) = self.finished_early.remove(&task) {
                    self.finish_task(task, exit);
                }
            }
            (Intent::Edit(path), detail) => {
                let change = if matches!(detail, Some(Detail::Created)) { Change::Created } else { Change::Modified };
                self.timeline[slot].kind = EventKind::Edit { path, change };
            }
            (Intent::Read { path, whole }, _) => {
                if let Some(task) = path.strip_suffix(".output").and_then(|path| path.rsplit(['/', '\\']).next()) {
                    self.set_task_output(task, without_line_numbers(&output.load()).into());
                }
                self.timeline[slot].kind = EventKind::Read { path, whole, output };
            }
            (Intent::Poll(task), detail) => {
                self.set_task_output(&task, output);
                if let Some(Detail::Polled(exit)) = detail {
                    self.finish_task(task, exit);
                }
            }
            (Intent::Kill(task), _) => self.finish_task(task, Exit::Killed),
            (Intent::Skill(name), _) if !in_subagent => self.timeline[slot].kind = EventKind::Skill { name },
            (_, Some(Detail::Subagent { id })) | (Intent::Resume(id), _) => {
                self.subagents.entry(id).or_default().push((slot, called));
            }
            (Intent::SetTodos(todos), _) if !in_subagent => {
                self.todos = todos.into_iter().map(|todo| (String::new(), todo)).collect();
            }
            (Intent::CreateTask(subject), Some(Detail::Tasks(created))) => {
                for task in created {
                    self.change_task(TaskChange {
                        subject: Some(subject.clone()),
                        status: Some("pending".into()),
                        ..task
                    });
                }
            }
            (Intent::UpdateTask(change), _) => self.change_task(*change),
            (_, Some(Detail::Tasks(tasks))) => tasks.into_iter().for_each(|task| self.change_task(task)),
            (intent, _) => self.keep_if_delegation(id, slot, intent),
        }
    }

    /// A subagent that was interrupted has worked all the same, though no result names it.
    fn keep_if_delegation(&mut self, id: &str, slot: Slot, intent: Intent) {
        if matches!(intent, Intent::Delegate) {
            self.open.insert(id.into(), (slot, intent));
        }
    }

    fn finish_task(&mut self, task: String, exit: Exit) {
        match self.background.get(&task).and_then(|&slot| self.timeline.command(slot)) {
            Some(command) if command.exit == Exit::Unrecorded => command.exit = exit,
            Some(_) => {}
            None => _ = self.finished_early.insert(task, exit),
        }
    }

    /// A later look at a task shows more of it, unless it shows only what is new, and nothing is.
    fn set_task_output(&mut self, task: &str, output: Text) {
        let command = self.background.get(task).and_then(|&slot| self.timeline.command(slot));
        if let Some(command) = command {
            let (old, new) = (command.output.load(), output.load());
            let is_notice = old.starts_with("Command ") && old.contains(task);
            command.output =
                if is_notice || new.contains(&*old) { output.clone() } else { format!("{old}\n{new}").into() };
        }
    }

    fn change_task(&mut self, TaskChange { id, subject, status }: TaskChange) {
        let index = self.todos.iter().rposition(|(known, _)| *known == id);
        match (index, subject, status.as_deref()) {
            (Some(index), _, Some("deleted")) => _ = self.todos.remove(index),
            (Some(index), subject, status) => {
                let todo = &mut self.todos[index].1;
                todo.text = subject.unwrap_or_else(|| todo.text.clone());
                if let Some(status) = status {
                    *todo = todo::with_status(todo.text.clone(), status);
                }
            }
            (None, Some(subject), Some(status)) if status != "deleted" => {
                self.todos.push((id, todo::with_status(subject, status)));
            }
            (None, ..) => {}
        }
    }

    /// Brings in the subagents' own files, and counts the records that were skipped there.
    fn read_subagents(&mut self, side_files: &mut SideFiles) -> usize {
        if self.open.values().any(|(_, intent)| matches!(intent, Intent::Delegate)) {
            for (call, subagent) in side_files.subagents_by_call() {
                if let Some(&(slot, _)) = self.open.get(&*call) {
                    self.subagents.entry(subagent).or_default().insert(0, (slot, None));
                }
            }
        }
        let mut skipped = 0;
        let delegations = std::mem::take(&mut self.subagents).into_iter().filter_map(|(id, calls)| {
            let session = side_files.subagent(&id)?;
            skipped += session.skipped_records;
            Some(Delegation { calls, events: session.events })
        });
        self.timeline.adopt(delegations.collect());
        skipped
    }
}

fn without_line_numbers(listing: &str) -> String {
    let lines = listing.lines().filter_map(|line| Some(line.split_once(['\t', '→'])?.1));
    lines.collect::<Vec<_>>().join("\n")
}
