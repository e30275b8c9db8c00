//! From a rollout's facts, in order, to a session.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::commands::{Commands, ScriptRun, Target};
use super::record::{self, Entry, Fact, Label, Part};
use super::rollouts::{Header, Relatives};
use super::script::{Script, ScriptCall};
use super::subagents::{Report, Subagents};
use super::tools::{self, Call, Intent, Output};
use super::{live, speech};
use crate::agents::UsageWindow;
use crate::agents::reading::{Asked, Delegation, EventLog, JsonLines, Slot, Tape, message, question};
use crate::error::Result;
use crate::session::{Change, Command, Event, EventKind, Exit, Occasion, Session, Todo, ToolCall, ToolRole};

const MAX_NESTING: usize = 8;

pub fn read(path: &Path, relatives: &Relatives) -> Result<Session> {
    read_thread(path, relatives, &mut HashSet::new(), 0)
}

fn read_thread(path: &Path, relatives: &Relatives, seen: &mut HashSet<String>, nesting: usize) -> Result<Session> {
    let own = JsonLines::open(path)?;
    let header = Header::of_file(path).unwrap_or_default();
    seen.insert(header.id.clone());
    let history: Vec<_> = relatives.history(&header).filter(|_| !header.is_subagent).collect();
    // An earlier rollout that is gone counts as one record; the rest is still worth reading.
    let mut skipped_records = history.iter().filter(|earlier| earlier.is_err()).count();
    let mut entries = Vec::new();
    for lines in history.into_iter().rev().flatten().chain([own]) {
        let (parts, skipped) = lines.read_parts(|part: &mut Part, record| {
            if header.own_from == 0 || record.json.get("ordinal").number() >= Some(header.own_from) {
                part.add(record);
            }
        })?;
        skipped_records += skipped + parts.iter().map(|part| part.unknown_records).sum::<usize>();
        live::append(parts, &mut entries);
    }

    let mut replay = Replay { folder: header.cwd.as_deref().map(Arc::from), ..Replay::default() };
    let first_folder = entries.iter().find_map(|entry| match &entry.fact {
        Fact::Folder(folder) => Some(folder.clone()),
        _ => None,
    });
    entries.into_iter().for_each(|entry| replay.take(entry));
    replay.commands.join_polled_output(&mut replay.event_log);
    let delegations = replay.threads.into_iter().filter_map(|(id, calls)| {
        let path = relatives.thread(&id).filter(|_| nesting < MAX_NESTING && !seen.contains(&id))?;
        let session = read_thread(path, relatives, seen, nesting + 1);
        skipped_records += session.as_ref().map_or(1, |session| session.skipped_records);
        Some(Delegation { calls, events: session.ok()?.events })
    });
    replay.event_log.adopt(delegations.collect());
    let cwd = header.cwd.or(first_folder);
    Ok(Session {
        workdir: replay.folder.as_deref().filter(|&last| Some(last) != cwd.as_deref()).map(Into::into),
        cwd: cwd.map(Into::into),
        title: replay.title,
        pull_request: replay.pull_request,
        plan_mode: replay.plan_mode,
        ends_mid_turn: replay.ends_mid_turn,
        branch: header.branch,
        commit: header.commit,
        headless: header.headless,
        todos: replay.todos,
        skipped_records,
        ..replay.event_log.finish()
    })
}

#[derive(Default)]
struct Replay {
    event_log: EventLog,
    folder: Option<Arc<str>>,
    /// The calls that wait for their output.
    open: HashMap<Box<str>, Open>,
    commands: Commands,
    /// The script whose call is open.
    script: Option<OpenScript>,
    subagents: Subagents,
    /// The calls that set each subagent's thread to work.
    threads: BTreeMap<String, Vec<(Slot, Option<Timestamp>)>>,
    /// The calls whose questions a later message may answer.
    asking: Vec<(Slot, Vec<Asked>)>,
    title: Option<String>,
    pull_request: Option<String>,
    plan_mode: bool,
    last_call: Option<Slot>,
    todos: Vec<Todo>,
    goal: String,
    usage: Option<UsageWindow>,
    turn: Turn,
    ends_mid_turn: bool,
    has_plan: bool,
}

struct OpenScript {
    slot: Slot,
    run: ScriptRun,
    /// For each of its patches that a command follows, that command.
    after_patches: VecDeque<Slot>,
}

struct Open {
    slot: Slot,
    folder: Option<Arc<str>>,
    intent: Intent,
}

#[derive(Default, PartialEq)]
enum Turn {
    /// Between turns, or in a rollout that does not mark them.
    #[default]
    Idle,
    Started,
    Working,
    Stopped,
}

impl Replay {
    fn take(&mut self, Entry { id, time, fact }: Entry) {
        let event = |kind| Event { id: id.clone(), time, in_subagent: false, kind };
        match fact {
            Fact::Event(kind) | Fact::Shown(kind) | Fact::Sent(kind) => self.push(event(kind)),
            Fact::Message { events, .. } => events.into_iter().for_each(|kind| self.push(event(kind))),
            Fact::Report(report) => self.subagents.report(*report, &mut self.event_log),
            Fact::Label(Label::Title(title)) => self.title = Some(title),
            Fact::Label(Label::PullRequest(address)) => self.pull_request = Some(address),
            Fact::Label(Label::PlanMode(is_on)) => self.plan_mode = is_on,
            Fact::Goal(text) if text != self.goal => {
                self.goal.clone_from(&text);
                self.event_log.push(event(EventKind::Said { text, occasion: Occasion::Prompt }));
            }
            Fact::Call(call) => self.open(*call, event),
            Fact::Output(output) => self.close(&id, time, output),
            Fact::Ran(command) => {
                self.note_item();
                self.commands.ended(event(EventKind::Command(command)), &mut self.event_log);
            }
            Fact::Patched(changes) => {
                self.note_item();
                let edits = changes.into_iter().map(|(path, change)| EventKind::Edit { path, change });
                match self.open.get(&id).map(|open| open.slot) {
                    Some(_) if edits.len() == 0 => {}
                    Some(slot) => {
                        self.open.remove(&id);
                        self.event_log[slot].time = time;
                        self.add_edits(slot, edits);
                    }
                    None => match self.script.as_mut().and_then(|script| script.after_patches.pop_front()) {
                        // The script's commands have their places already, and those after the patch saw it.
                        Some(next) => edits.for_each(|edit| self.event_log.insert_before(next, event(edit))),
                        None => edits.for_each(|edit| _ = self.event_log.push(event(edit))),
                    },
                }
            }
            Fact::Answered(tool) => {
                self.note_item();
                match self.open.remove(&id) {
                    Some(open) => self.event_log[open.slot].kind = EventKind::Tool(tool),
                    None => _ = self.event_log.push(event(EventKind::Tool(tool))),
                }
            }
            Fact::Delegated(thread) => {
                self.delegate(thread, self.open.get(&id).map(|open| open.slot).or(self.last_call))
            }
            Fact::Folder(folder) => self.folder = Some(folder.into()),
            // The client repeats a count until the next reply.
            Fact::Context { tokens, .. } => {
                self.event_log.sample(tokens, self.event_log.context_tokens() == Some(tokens))
            }
            Fact::Usage(usage) => self.usage = Some(usage),
            Fact::Commentary(is_commentary) => self.ends_mid_turn = is_commentary,
            Fact::TurnStarted => self.turn = Turn::Started,
            Fact::TurnEnded { has_answer } => {
                if let Some(stop) =
                    record::silent_limit(self.usage).filter(|_| !has_answer && self.turn != Turn::Stopped)
                {
                    self.event_log.push(event(EventKind::Stop(stop)));
                }
                (self.turn, self.ends_mid_turn) = (Turn::Idle, false);
            }
            Fact::Goal(_) | Fact::RolledBack(_) => {}
        }
    }

    fn push(&mut self, mut event: Event) {
        match &mut event.kind {
            EventKind::Said { text, occasion } => {
                let is_mid_turn = self.hear_message();
                let follows_plan = std::mem::take(&mut self.has_plan);
                match occasion {
                    Occasion::Prompt if follows_plan && text == speech::PLAN_APPROVAL => {
                        event.kind = message::notice(speech::PLAN_APPROVAL);
                    }
                    Occasion::Prompt if is_mid_turn => *occasion = Occasion::MidTurn,
                    Occasion::Answer { question, .. } => self.close_question(question),
                    _ => {}
                }
            }
            EventKind::Relayed { .. } if self.turn == Turn::Started => self.turn = Turn::Working,
            EventKind::Plan(_) => self.has_plan = true,
            // An error can be recorded on its own, and again with the turn's end.
            EventKind::Stop(_) if std::mem::replace(&mut self.turn, Turn::Stopped) == Turn::Stopped => return,
            _ => {}
        }
        self.event_log.push(event);
    }

    /// Whether the agent was already at work.
    fn hear_message(&mut self) -> bool {
        let was_working = self.turn == Turn::Working;
        self.turn = if matches!(self.turn, Turn::Started | Turn::Working) { Turn::Working } else { Turn::Idle };
        was_working
    }

    fn close_question(&mut self, question: &str) {
        for (slot, open) in &mut self.asking {
            open.retain(|asked| asked.text != question);
            if let Some(call) = self.event_log.tool(*slot) {
                call.role = question::left_open(&*open);
            }
        }
        self.asking.retain(|(_, open)| !open.is_empty());
    }

    fn open(&mut self, call: Call, event: impl Fn(EventKind) -> Event) {
        let Call { name, input, workdir, mut intent } = call;
        let folder = self.resolve(workdir);
        let tool = |name: &str, role| EventKind::Tool(Box::new(ToolCall { role, ..ToolCall::new(name, input) }));
        let mut script = None;
        let kind = match &mut intent {
            Intent::Run { line, .. } => Command::started(std::mem::take(line), folder.clone()).into(),
            Intent::Patch(_) => tool("apply_patch", ToolRole::Other),
            Intent::Script(calls) => {
                script = Some(self.spell_out(calls, &event));
                tool(&name, ToolRole::Other)
            }
            Intent::Ask { questions, .. } => tool(&name, question::left_open(&*questions)),
            Intent::Spawn(task) => {
                tool(&name, ToolRole::Subagent { description: std::mem::take(task), running: false })
            }
            _ => tool(&name, ToolRole::Other),
        };
        let call = event(kind);
        let id = call.id.clone();
        let slot = self.event_log.push(call);
        match intent {
            Intent::Run { .. } => self.commands.called(id.clone(), slot),
            Intent::Script(_) => {
                self.script = script.map(|(run, after_patches)| OpenScript { slot, run, after_patches })
            }
            // Its output belongs to the command that it waits for.
            Intent::Poll(_) => self.event_log.remove(slot),
            _ => {}
        }
        self.last_call = Some(slot);
        self.open.insert(id, Open { slot, folder, intent });
    }

    fn resolve(&self, workdir: Option<String>) -> Option<Arc<str>> {
        workdir.map(|dir| tools::in_folder(self.folder.as_deref(), dir).into()).or(self.folder.clone())
    }

    /// Gives each command of `script` its event. With the run come the commands that follow its patches.
    fn spell_out(&mut self, script: &mut Script, event: impl Fn(EventKind) -> Event) -> (ScriptRun, VecDeque<Slot>) {
        let (mut targets, mut after_patches, mut patches) = (Vec::new(), VecDeque::new(), 0);
        for call in script.calls.drain(..) {
            match call {
                ScriptCall::Run { line, workdir } => {
                    let slot = self.event_log.push(event(Command::started(line, self.resolve(workdir)).into()));
                    self.commands.scripted(slot);
                    targets.push(Target::Command(slot));
                    after_patches.resize(patches, slot);
                }
                ScriptCall::Poll(process) => targets.push(Target::Process(process)),
                ScriptCall::Patch => patches += 1,
            }
        }
        if script.has_hidden_commands {
            targets.clear();
        }
        (ScriptRun { targets, reads_exit: script.reads_exit, printed: Vec::new() }, after_patches)
    }

    fn close(&mut self, id: &str, time: Option<Timestamp>, mut output: Output) {
        let Some(Open { slot, folder, intent }) = self.open.remove(id) else { return };
        // A call can wait long for approval or run long: its files change at its end.
        self.event_log[slot].time = time;
        if let Some(tool) = self.event_log.tool(slot) {
            tool.output = output.text.clone();
            tool.failed = !matches!(output.exit, Exit::Code(0) | Exit::Running | Exit::Unrecorded);
        }
        let printed = output.of_script.take();
        let edits = |patch: Vec<(String, Change)>| {
            let made = if patch.is_empty() { patch } else { tools::applied(patch, &output) };
            made.into_iter()
                .map(|(path, change)| EventKind::Edit { path: tools::in_folder(folder.as_deref(), path), change })
        };
        match intent {
            Intent::Run { patch, .. } => {
                // A line patches first and checks afterwards, so its edits do not make it stale.
                edits(patch).for_each(|edit| self.event_log.push_before(slot, edit));
                self.commands.answered(id, output.exit, output.running, output.text, &mut self.event_log);
            }
            Intent::Patch(patch) => self.add_edits(slot, edits(patch)),
            Intent::Poll(process) => self.commands.poll(process, output.exit, output.text, time, &mut self.event_log),
            Intent::Script(Script { todos, .. }) => {
                todos.into_iter().for_each(|todos| self.set_todos(todos, slot));
                let Some((script, printed)) = self.script.take().zip(printed) else { return };
                // All that it printed is then that command's output.
                if matches!(script.run.targets[..], [Target::Command(_)]) {
                    self.event_log.remove(slot);
                }
                self.commands.script_printed(script.run, *printed, time, &mut self.event_log);
            }
            Intent::Wait(cell) => {
                if let Some((run, printed)) = self.commands.take_cell(&cell).zip(printed) {
                    self.commands.script_printed(run, *printed, time, &mut self.event_log);
                }
            }
            Intent::SetTodos(todos) => self.set_todos(todos, slot),
            Intent::None => {}
            intent => self.close_with_json(slot, intent, &output.text.load()),
        }
    }

    /// The tools that ask the person or direct subagents answer in JSON.
    fn close_with_json(&mut self, slot: Slot, intent: Intent, output: &str) {
        let mut tape = Tape::default();
        let json = tape.parse(output.as_bytes()).unwrap_or_default();
        match intent {
            Intent::Ask { ids, questions } => {
                self.asking.push((slot, questions.clone()));
                for (id, asked) in ids.iter().zip(questions) {
                    let answer = speech::tool_answer(&json.get("answers").get(id).get("answers").text());
                    if !answer.is_empty() {
                        self.event_log.push_after(slot, asked.answer(answer));
                        self.close_question(&asked.text);
                    }
                }
            }
            Intent::Spawn(_) => {
                json.get("agent_id").string().into_iter().for_each(|thread| self.delegate(thread, Some(slot)));
                match json.get("agent_id").or(json.get("task_name")).string() {
                    Some(agent) => self.subagents.spawned(&agent, slot, &mut self.event_log),
                    None => self.event_log.tool(slot).into_iter().for_each(|call| call.failed = true),
                }
            }
            Intent::Resume(agent) => self.subagents.set_running(&agent, true, &mut self.event_log),
            Intent::AwaitAgents => {
                Report::all_in(json.get("status"))
                    .for_each(|report| self.subagents.report(report, &mut self.event_log));
            }
            Intent::CloseAgent(agent) => match Report::of_status(agent.clone(), json.get("previous_status")) {
                Some(report) => self.subagents.report(report, &mut self.event_log),
                None => self.subagents.set_running(&agent, false, &mut self.event_log),
            },
            _ => {}
        }
    }

    fn set_todos(&mut self, todos: Vec<Todo>, call: Slot) {
        (self.todos, self.event_log.todos_changed) = (todos, Some(call));
    }

    /// A script whose doings have items needs no event of its own.
    fn note_item(&mut self) {
        if let Some(script) = &self.script {
            self.event_log.remove(script.slot);
        }
    }

    /// The edits take the place of the call in `slot`.
    fn add_edits(&mut self, slot: Slot, edits: impl Iterator<Item = EventKind>) {
        for edit in edits {
            match self.event_log[slot].kind {
                EventKind::Tool(_) => self.event_log[slot].kind = edit,
                _ => self.event_log.push_after(slot, edit),
            }
        }
    }

    fn delegate(&mut self, thread: String, call: Option<Slot>) {
        self.threads.entry(thread).or_default().extend(call.map(|slot| (slot, self.event_log[slot].time)));
    }
}
