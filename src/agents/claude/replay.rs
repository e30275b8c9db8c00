//! From the live records' facts, in order, to a session.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::branch::{self, Key};
use super::labels::Labels;
use super::queue::Queue;
use super::record::{Entry, Fact, Part};
use super::results::{Detail, Reply};
use super::speech;
use super::subagents::{Delegate, SideFiles};
use super::tasks::{Status, Tasks};
use super::tools::{Call, Intent, Replacement, TaskChange, task_of_output_file};
use crate::agents::reading::{Asked, Delegation, EventLog, JsonLines, Slot, message, question, todo};
use crate::error::Result;
use crate::session::{Change, Event, EventKind, Exit, Occasion, Relay, Session, Text, Todo, ToolCall, ToolRole};
use crate::sorting;

const MAX_NESTING: usize = 8;

pub fn read(path: &Path) -> Result<Session> {
    read_thread(path, &mut SideFiles::of(path), 0)
}

fn read_thread(path: &Path, side_files: &mut SideFiles, nesting: usize) -> Result<Session> {
    let (mut parts, mut skipped_records) = JsonLines::open(path)?.read_parts(Part::add)?;
    let sizes: Vec<_> = parts.iter().map(|part| part.nodes.len()).collect();
    let labels =
        parts.iter_mut().map(|part| std::mem::take(&mut part.labels)).fold(Labels::default(), Labels::followed_by);
    let mut nodes = Vec::with_capacity(sizes.iter().sum());
    parts.iter_mut().for_each(|part| nodes.extend(std::mem::take(&mut part.nodes)));
    let (live, title) = (branch::live(&nodes), labels.title(|leaf| nodes.iter().any(|node| node.key == Some(leaf))));
    drop(nodes);
    // In a subagent's own file, the subagent is the main thread.
    let has_main_thread = parts.iter().any(|part| part.has_main_thread);
    let event_log = EventLog::with_capacity(parts.iter().map(|part| part.events).sum());
    let mut replay = Replay { event_log, ..Replay::default() };
    let (mut start, mut branch, mut nodes_before) = (None, None, 0);
    for (part, size) in parts.into_iter().zip(sizes) {
        let is_live = |node: u32| live[nodes_before + node as usize];
        for entry in part.entries {
            match entry.fact {
                _ if is_live(entry.node) => {
                    replay.take(Entry { in_subagent: entry.in_subagent && has_main_thread, ..entry }, side_files);
                }
                // The result belongs to the first of the call's records.
                Fact::Completed(key, kind) if is_live(entry.last_node) => {
                    replay.complete_repeated(key, kind, entry.time);
                }
                _ => {}
            }
        }
        (start, branch) = (start.or(part.start), part.branch.or(branch));
        nodes_before += size;
        skipped_records += part.unknown_records;
    }
    if nesting < MAX_NESTING {
        skipped_records += replay.read_subagents(side_files, nesting);
    }
    let is_elsewhere =
        |folder: &PathBuf| !folder.as_os_str().is_empty() && start.as_ref().is_none_or(|start| start.cwd != *folder);
    replay.finish_todos();
    replay.queue.finish(&mut replay.event_log);
    let session = replay.event_log.finish();
    Ok(Session {
        workdir: labels.moved_to.map(PathBuf::from).filter(is_elsewhere),
        title,
        pull_request: labels.pull_request,
        plan_mode: labels.plan_mode == Some(true) && !edits_after_last_prompt(&session),
        plan_file: labels.plan_file,
        ends_mid_turn: replay.ends_mid_turn,
        headless: start.as_ref().is_some_and(|start| start.headless),
        cwd: start.map(|start| start.cwd),
        branch,
        todos: replay.todos.into_iter().map(|(_, todo)| todo).collect(),
        skipped_records,
        ..session
    })
}

/// Leaving plan mode by a key press is not recorded, but in it the agent can edit only its plan.
fn edits_after_last_prompt(session: &Session) -> bool {
    let mut turn = session.events.iter().rev().take_while(|event| !matches!(event.kind, EventKind::Said { .. }));
    turn.any(|event| matches!(&event.kind, EventKind::Edit { path, .. } if !path.ends_with(".md")))
}

#[derive(Default)]
struct Replay {
    event_log: EventLog,
    /// The calls that wait for their result.
    open: HashMap<Option<Key>, (Slot, Intent), foldhash::fast::RandomState>,
    tasks: Tasks,
    /// The calls that set each subagent to work.
    delegates: BTreeMap<Delegate, Vec<(Slot, Option<Timestamp>)>>,
    /// With their task ids; those of `TodoWrite` have none.
    todos: Vec<(String, Todo)>,
    /// The edits by subagents that still stand in each file, in order.
    replacements: HashMap<String, Vec<Replacement>>,
    queue: Queue,
    last_reply: Option<Key>,
    awaits_summary: Option<Slot>,
    awaits_shell_output: Option<Slot>,
    awaits_template: bool,
    ends_mid_turn: bool,
}

impl Replay {
    fn replace(&mut self, path: &str, edit: Replacement) -> Change {
        let standing = self.replacements.entry(path.into()).or_default();
        if standing.pop_if(|last| (last.old, last.new) == (edit.new, edit.old)).is_some() {
            return Change::Undone;
        }
        standing.push(edit);
        Change::Modified
    }

    fn take(&mut self, entry: Entry, side_files: &SideFiles) {
        let Entry { id, time, in_subagent, fact, .. } = entry;
        let event = |id, kind| Event { id, time, in_subagent, kind };
        match fact {
            Fact::Call(key, call) if !self.open.contains_key(&key) => {
                let Call { kind, intent } = *call;
                // A plan waits for the person.
                self.ends_mid_turn &= in_subagent || !matches!(intent, Intent::ProposePlan);
                if !(in_subagent && matches!(kind, EventKind::Plan(_))) {
                    self.open.insert(key, (self.event_log.push(event(id, kind)), intent));
                }
            }
            Fact::Call(..) => {}
            Fact::Completed(key, kind) if self.is_repeated(key) => self.complete_repeated(key, kind, time),
            Fact::Completed(_, kind) => _ = self.event_log.push(event(id, kind)),
            Fact::Reply(key, reply) => {
                let call = self.open.remove(&key).unwrap_or_else(|| {
                    // The call's own record was torn, but the person's words may stand in this one.
                    let kind = EventKind::Tool(Box::new(ToolCall::new("unknown", Text::default())));
                    let slot = self.event_log.push(event(id, kind));
                    self.event_log.remove(slot);
                    (slot, Intent::None)
                });
                self.close(key, call, time, reply, side_files);
            }
            Fact::TaskStatus(status) => self.tasks.update(*status, &mut self.event_log),
            _ if in_subagent => {}
            Fact::Event(kind) => self.push(event(id, kind)),
            Fact::Template(text) if std::mem::take(&mut self.awaits_template) => {
                self.event_log.push(event(id, EventKind::Relayed { text, origin: Relay::Template }));
            }
            Fact::Template(_) => {}
            Fact::LedOn => self.ends_mid_turn = true,
            Fact::Context { reply, tokens } => {
                self.awaits_template = false;
                self.event_log.sample(tokens, reply.is_some() && reply == self.last_reply);
                self.last_reply = reply;
                self.queue.settle();
            }
            Fact::Summary(summary) => {
                let kind = EventKind::Compaction { summary: Some(summary) };
                match self.awaits_summary.take() {
                    Some(slot) => self.event_log[slot].kind = kind,
                    // In early versions, a compaction began a new file with the summary alone.
                    None => _ = self.event_log.push(event("summary".into(), kind)),
                }
            }
            Fact::ShellOutput(output) => {
                if let Some(command) = self.awaits_shell_output.take().and_then(|slot| self.event_log.command(slot)) {
                    command.output = output.into();
                }
            }
            Fact::Queue(operation) => self.queue.apply(operation, &mut self.event_log, |kind| event(id.clone(), kind)),
        }
    }

    /// Whether a plain call with this id is still open. Any other only shares its id, as some gateways let calls do.
    fn is_repeated(&self, key: Option<Key>) -> bool {
        self.open.get(&key).is_some_and(|(_, intent)| intent.is_plain())
    }

    fn complete_repeated(&mut self, key: Option<Key>, kind: EventKind, time: Option<Timestamp>) {
        if self.is_repeated(key)
            && let Some((slot, _)) = self.open.remove(&key)
        {
            (self.event_log[slot].kind, self.event_log[slot].time) = (kind, time);
        }
    }

    fn push(&mut self, event: Event) {
        if let EventKind::Said { occasion: Occasion::Prompt, .. } | EventKind::Relayed { .. } = &event.kind
            && let Some(text) = message::request(&event.kind)
        {
            self.queue.recorded(text, &mut self.event_log);
        }
        let slot = self.event_log.push(event);
        match self.event_log[slot].kind {
            EventKind::Compaction { .. } => self.awaits_summary = Some(slot),
            EventKind::Command(_) => self.awaits_shell_output = Some(slot),
            EventKind::Skill { .. } => self.awaits_template = true,
            EventKind::Reply(_) => self.ends_mid_turn = false,
            _ => {}
        }
    }

    fn close(
        &mut self,
        key: Option<Key>,
        (slot, intent): (Slot, Intent),
        time: Option<Timestamp>,
        mut reply: Reply,
        side_files: &SideFiles,
    ) {
        if let Some(Detail::Spilled { file_name }) = reply.detail.as_deref() {
            reply.output = side_files.spilled_output(file_name).unwrap_or(reply.output);
        }
        let event = &mut self.event_log[slot];
        // A call can wait long for approval or run long: its files change at its end.
        let (called, in_subagent) = (event.time, event.in_subagent);
        event.time = time.or(called);
        reply.complete(&mut event.kind, &intent);
        let (failed, output, detail) = (reply.failed, reply.output, reply.detail.map(|detail| *detail));
        self.ends_mid_turn |= matches!(intent, Intent::ProposePlan) && !failed && !in_subagent;
        let status = |task, exit, report| Status { task, exit, report };
        match (intent, detail) {
            (intent, Some(Detail::Rejected { reason })) => {
                let is_plan = matches!(intent, Intent::ProposePlan);
                let occasion = if is_plan { Occasion::PlanFeedback } else { Occasion::Rejection };
                self.hear(slot, speech::with_pastes(&reason).events(occasion));
                self.keep_if_delegation(key, slot, intent);
            }
            (intent, _) if failed => self.keep_if_delegation(key, slot, intent),
            (intent, Some(Detail::Answers { given, response })) => self.answer(slot, intent, given, response),
            (_, Some(Detail::Plan(plan))) if !in_subagent => self.event_log[slot].kind = EventKind::Plan(plan),
            (Intent::None, Some(Detail::Backgrounded { task })) => self.tasks.start(&task, slot, &mut self.event_log),
            (Intent::Edit(path, Some(replacement)), _) => {
                self.event_log[slot].kind = EventKind::Edit { change: self.replace(&path, replacement), path };
            }
            (Intent::Read { ref path, .. }, _) if let Some(task) = task_of_output_file(path) => {
                self.tasks.set_output(task, without_line_numbers(&output.load()).into(), &mut self.event_log);
            }
            (Intent::Edit(..) | Intent::Read { .. }, _) => {}
            (Intent::Poll(task), detail) => {
                self.tasks.set_output(&task, output.clone(), &mut self.event_log);
                if let Some(Detail::Polled(exit)) = detail {
                    self.tasks.update(status(task, exit, output), &mut self.event_log);
                }
            }
            (Intent::Kill(task), _) => {
                self.tasks.update(status(task, Exit::Killed, Text::default()), &mut self.event_log)
            }
            (Intent::Skill(name), _) if !in_subagent => self.event_log[slot].kind = EventKind::Skill { name },
            (_, Some(Detail::Subagent { id, in_background })) => {
                if in_background {
                    self.await_report(slot, None);
                }
                self.tasks.start(&id, slot, &mut self.event_log);
                self.delegates.entry(Delegate::Subagent(id)).or_default().push((slot, called));
            }
            (Intent::Resume(id), _) => {
                self.tasks.update(status(id.clone(), Exit::Running, Text::default()), &mut self.event_log);
                self.delegates.entry(Delegate::Subagent(id)).or_default().push((slot, called));
            }
            (Intent::Delegate, Some(Detail::Workflow { task, run, summary })) => {
                self.await_report(slot, Some(summary));
                self.tasks.start(&task, slot, &mut self.event_log);
                self.delegates.entry(Delegate::Workflow(run)).or_default().push((slot, called));
            }
            (intent @ (Intent::SetTodos(_) | Intent::UpdateTask(_)), _) => self.change_todos(slot, intent),
            (Intent::CreateTask(asked), Some(Detail::Tasks(created))) => {
                for TaskChange { id, .. } in created {
                    self.change_task(TaskChange { id, status: Some("pending".into()), ..*asked.clone() });
                }
                self.event_log.todos_changed = Some(slot);
            }
            (_, Some(Detail::Tasks(tasks))) => tasks.into_iter().for_each(|task| self.change_task(task)),
            (intent, _) => self.keep_if_delegation(key, slot, intent),
        }
    }

    /// Adds what the person said about the call in `slot`.
    fn hear(&mut self, slot: Slot, words: impl IntoIterator<Item = EventKind>) {
        if !self.event_log[slot].in_subagent {
            words.into_iter().for_each(|kind| self.event_log.push_after(slot, kind));
        }
    }

    fn answer(&mut self, slot: Slot, intent: Intent, given: Vec<(String, String)>, response: Option<String>) {
        let mut open = if let Intent::Ask(questions) = intent { questions } else { Vec::new() };
        for (question, answer) in given {
            let place = open.iter().position(|asked| asked.text == question);
            let asked = place.map_or_else(|| question.into(), |place| open.remove(place));
            self.hear(slot, [asked.answer(answer)]);
        }
        if let Some(response) = response {
            let together = open.drain(..).map(|asked| asked.text).collect::<Vec<_>>().join(" ");
            self.hear(slot, [Asked::from(together).answer(response)]);
        }
        if let Some(call) = self.event_log.tool(slot) {
            call.role = question::left_open(&open);
        }
    }

    /// The call in `slot` has only launched its subagent, or the workflow with this `summary`.
    fn await_report(&mut self, slot: Slot, summary: Option<String>) {
        if let Some(ToolCall { role: ToolRole::Subagent { description, running }, output, .. }) =
            self.event_log.tool(slot)
        {
            (*running, *output) = (true, Text::default());
            *description = summary.unwrap_or_else(|| description.clone());
        }
    }

    /// A subagent that was interrupted has worked all the same, though no result names it.
    fn keep_if_delegation(&mut self, key: Option<Key>, slot: Slot, intent: Intent) {
        if matches!(intent, Intent::Delegate) {
            self.open.insert(key, (slot, intent));
        }
    }

    /// A change to the todo list needs no result to tell what the agent had done.
    fn finish_todos(&mut self) {
        let updates =
            self.open.extract_if(|_, (_, intent)| matches!(intent, Intent::UpdateTask(_) | Intent::SetTodos(_)));
        let in_order: BTreeMap<_, _> = updates.map(|(_, call)| call).collect();
        for (slot, intent) in in_order {
            if self.event_log.todos_changed < Some(slot) {
                self.change_todos(slot, intent);
            }
        }
    }

    fn change_todos(&mut self, slot: Slot, intent: Intent) {
        match intent {
            Intent::SetTodos(todos) if !self.event_log[slot].in_subagent => {
                self.todos = todos.into_iter().map(|todo| (String::new(), todo)).collect();
            }
            Intent::UpdateTask(change) => self.change_task(*change),
            _ => return,
        }
        self.event_log.todos_changed = Some(slot);
    }

    fn change_task(&mut self, TaskChange { id, subject, status, description }: TaskChange) {
        let index = self.todos.iter().rposition(|(known, _)| *known == id);
        match (index, subject, status.as_deref()) {
            (Some(index), _, Some("deleted")) => _ = self.todos.remove(index),
            (Some(index), subject, status) => {
                let todo = &mut self.todos[index].1;
                let (text, detail) = (subject.unwrap_or_else(|| todo.text.clone()), description.or(todo.detail.take()));
                *todo = match status {
                    Some(status) => Todo { detail, ..todo::with_status(text, status) },
                    None => Todo { text, detail, ..*todo },
                };
            }
            (None, Some(subject), Some(status)) if status != "deleted" => {
                self.todos.push((id, Todo { detail: description, ..todo::with_status(subject, status) }));
            }
            (None, ..) => {}
        }
    }

    /// Brings in the subagents' own files, and counts the records that were skipped there.
    fn read_subagents(&mut self, side_files: &mut SideFiles, nesting: usize) -> usize {
        if self.open.values().any(|(_, intent)| matches!(intent, Intent::Delegate)) {
            for (call, subagent) in side_files.subagents_by_call() {
                if let Some(&(slot, _)) = self.open.get(&Key::of(call.as_bytes())) {
                    self.delegates.entry(Delegate::Subagent(subagent)).or_default().insert(0, (slot, None));
                }
            }
        }
        let (mut skipped, mut delegations) = (0, Vec::new());
        for (delegate, calls) in std::mem::take(&mut self.delegates) {
            let (paths, mut events) = (side_files.transcripts(&delegate), Vec::new());
            for path in &paths {
                let session = read_thread(path, side_files, nesting + 1);
                skipped += session.as_ref().map_or(1, |session| session.skipped_records);
                events.extend(session.into_iter().flat_map(|session| session.events));
            }
            // A workflow's subagents work side by side, and whether a check is stale hangs on the order.
            if paths.len() > 1 {
                sorting::by_key(&mut events, |event| event.time);
            }
            delegations.extend((!events.is_empty()).then_some(Delegation { calls, events }));
        }
        self.event_log.adopt(delegations);
        skipped
    }
}

fn without_line_numbers(listing: &str) -> String {
    let lines = listing.lines().filter_map(|line| Some(line.split_once(['\t', '→'])?.1));
    lines.collect::<Vec<_>>().join("\n")
}
