//! From a rollout's facts, in order, to a session.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem::discriminant;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::find::{Header, Relatives};
use super::record::{self, Entry, Fact, Part};
use super::speech;
use super::tools::{self, Call, Intent, Output};
use crate::agents::UsageWindow;
use crate::agents::reading::json::Tape;
use crate::agents::reading::lines::JsonLines;
use crate::agents::reading::timeline::{Delegation, Slot, Timeline};
use crate::error::Result;
use crate::session::{Change, Command, Event, EventKind, Exit, Occasion, Session, Text, Todo, ToolCall};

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
        append_live(parts, &mut entries);
    }

    let mut replay = Replay { folder: header.cwd.as_deref().map(Arc::from), ..Replay::default() };
    let first_folder = entries.iter().find_map(|entry| match &entry.fact {
        Fact::Folder(folder) => Some(folder.clone()),
        _ => None,
    });
    entries.into_iter().for_each(|entry| replay.take(entry));
    replay.join_polled_output();
    let delegations = replay.subagents.into_iter().filter_map(|(id, calls)| {
        let path = relatives.thread(&id).filter(|_| nesting < MAX_NESTING && !seen.contains(&id))?;
        let session = read_thread(path, relatives, seen, nesting + 1);
        skipped_records += session.as_ref().map_or(1, |session| session.skipped_records);
        Some(Delegation { calls, events: session.ok()?.events })
    });
    replay.timeline.adopt(delegations.collect());
    Ok(Session {
        cwd: header.cwd.or(first_folder).map(Into::into),
        branch: header.branch,
        commit: header.commit,
        headless: header.headless,
        todos: replay.todos,
        skipped_records,
        ..replay.timeline.finish()
    })
}

/// Appends one file's entries, with each message once and without the turns that were rolled back.
fn append_live(parts: Vec<Part>, live: &mut Vec<Entry>) {
    let shown_kind = |entry: &Entry| match &entry.fact {
        Fact::Shown(kind) => Some(discriminant(kind)),
        Fact::Ran(command) if command.by_person => Some(discriminant(&EventKind::Command(command.clone()))),
        _ => None,
    };
    let shown: HashSet<_> = parts.iter().flat_map(|part| &part.entries).filter_map(shown_kind).collect();
    let mut last_sent_reply = None;
    for entry in parts.into_iter().flat_map(|part| part.entries) {
        // A compaction's summary is first recorded as a reply that the person never saw.
        if let Fact::Event(EventKind::Compaction { summary: Some(summary) }) = &entry.fact
            && let Some(index) = last_sent_reply.take()
            && let Some(Entry { fact: Fact::Event(EventKind::Reply(reply)), .. }) = live.get(index)
            && reply.load().trim() == summary.load()
        {
            live.remove(index);
        }
        match entry.fact {
            Fact::Sent(kind) if shown.contains(&discriminant(&kind)) => {}
            Fact::Sent(reply @ EventKind::Reply(_)) => {
                last_sent_reply = Some(live.len());
                live.push(Entry { fact: Fact::Event(reply), ..entry });
            }
            Fact::Sent(kind) | Fact::Shown(kind) => live.push(Entry { fact: Fact::Event(kind), ..entry }),
            Fact::RolledBack(turns) => {
                let is_prompt = |&index: &usize| matches!(live[index].fact, Fact::Event(EventKind::Said { .. }));
                let first_dropped = (0..live.len()).rev().filter(is_prompt).take(turns).last();
                live.truncate(first_dropped.unwrap_or(live.len()));
                live.push(Entry { fact: Fact::TurnEnded { has_answer: true }, ..entry });
            }
            _ => live.push(entry),
        }
    }
}

#[derive(Default)]
struct Replay {
    timeline: Timeline,
    folder: Option<Arc<str>>,
    /// The calls that wait for their output.
    open: HashMap<Box<str>, Open>,
    /// The commands of direct calls whose end no item has reported, by call id.
    unreported: HashMap<Box<str>, Slot>,
    /// The same for the commands that a script spells out.
    scripted: Vec<Slot>,
    /// The script that is running, and whether an item has told what it did.
    script: Option<(Slot, bool)>,
    processes: HashMap<i32, Slot>,
    /// The output of the commands that were polled, in pieces.
    polled: HashMap<Slot, Vec<Text>>,
    subagents: BTreeMap<String, Vec<(Slot, Option<Timestamp>)>>,
    last_call: Option<Slot>,
    todos: Vec<Todo>,
    goal: String,
    usage: Option<UsageWindow>,
    turn: Turn,
    has_plan: bool,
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
            Fact::Goal(text) if text != self.goal => {
                self.goal.clone_from(&text);
                self.timeline.push(event(EventKind::Said { text, occasion: Occasion::Prompt }));
            }
            Fact::Call(call) => self.open(*call, event),
            Fact::Output(output) => self.close(&id, time, output),
            Fact::Ran(command) => self.ran(command, event),
            Fact::Patched(changes) => {
                self.note_item();
                let edits = changes.into_iter().map(|(path, change)| EventKind::Edit { path, change });
                match self.open.get(&id).map(|open| open.slot) {
                    Some(_) if edits.len() == 0 => {}
                    Some(slot) => {
                        self.open.remove(&id);
                        self.timeline[slot].time = time;
                        self.add_edits(slot, edits);
                    }
                    None => edits.for_each(|edit| _ = self.timeline.push(event(edit))),
                }
            }
            Fact::Answered(tool) => {
                self.note_item();
                match self.open.remove(&id) {
                    Some(open) => self.timeline[open.slot].kind = EventKind::Tool(tool),
                    None => _ = self.timeline.push(event(EventKind::Tool(tool))),
                }
            }
            Fact::Delegated(thread) => {
                self.delegate(thread, self.open.get(&id).map(|open| open.slot).or(self.last_call))
            }
            Fact::Folder(folder) => self.folder = Some(folder.into()),
            // The client repeats a count until the next reply.
            Fact::Context { tokens, .. } => {
                self.timeline.sample(tokens, self.timeline.context_tokens() == Some(tokens))
            }
            Fact::Usage(usage) => self.usage = Some(usage),
            Fact::TurnStarted => self.turn = Turn::Started,
            Fact::TurnEnded { has_answer } => {
                if let Some(stop) =
                    record::silent_limit(self.usage).filter(|_| !has_answer && self.turn != Turn::Stopped)
                {
                    self.timeline.push(event(EventKind::Stop(stop)));
                }
                self.turn = Turn::Idle;
            }
            Fact::Goal(_) | Fact::RolledBack(_) => {}
        }
    }

    fn push(&mut self, mut event: Event) {
        match &mut event.kind {
            EventKind::Said { text, occasion } => {
                match self.turn {
                    Turn::Working => *occasion = Occasion::MidTurn,
                    Turn::Started => self.turn = Turn::Working,
                    Turn::Idle | Turn::Stopped => self.turn = Turn::Idle,
                }
                if std::mem::take(&mut self.has_plan) && text == speech::PLAN_APPROVAL {
                    return;
                }
            }
            EventKind::Plan(_) => self.has_plan = true,
            // An error can be recorded on its own, and again with the turn's end.
            EventKind::Stop(_) if std::mem::replace(&mut self.turn, Turn::Stopped) == Turn::Stopped => return,
            _ => {}
        }
        self.timeline.push(event);
    }

    fn open(&mut self, call: Call, event: impl Fn(EventKind) -> Event) {
        let Call { name, input, workdir, mut intent } = call;
        let folder = workdir.map(|dir| tools::in_folder(self.folder.as_deref(), dir).into()).or(self.folder.clone());
        let command = |line| {
            let (cwd, output) = (folder.clone(), Text::default());
            EventKind::Command(Box::new(Command { line, cwd, exit: Exit::Unrecorded, output, by_person: false }))
        };
        let tool = |name: String| EventKind::Tool(Box::new(ToolCall::new(name, input)));
        let kind = match &mut intent {
            Intent::Run { line, .. } => command(std::mem::take(line)),
            Intent::Patch(_) => tool("apply_patch".into()),
            Intent::Script { commands, .. } => {
                for line in commands.drain(..) {
                    self.scripted.push(self.timeline.push(event(command(line))));
                }
                tool(name)
            }
            _ => tool(name),
        };
        let call = event(kind);
        let id = call.id.clone();
        let slot = self.timeline.push(call);
        match intent {
            Intent::Run { .. } => _ = self.unreported.insert(id.clone(), slot),
            Intent::Script { .. } => self.script = Some((slot, false)),
            // Its output belongs to the command that it waits for.
            Intent::Poll(_) => self.timeline.remove(slot),
            _ => {}
        }
        self.last_call = Some(slot);
        self.open.insert(id, Open { slot, folder, intent });
    }

    fn close(&mut self, id: &str, time: Option<Timestamp>, output: Output) {
        let Some(Open { slot, folder, intent }) = self.open.remove(id) else { return };
        // A call can wait long for approval or run long: its files change at its end.
        self.timeline[slot].time = time;
        if let EventKind::Tool(tool) = &mut self.timeline[slot].kind {
            (tool.output, tool.failed) =
                (output.text.clone(), !matches!(output.exit, Exit::Code(0) | Exit::Unrecorded));
        }
        let edits = |patch: Vec<(String, Change)>| {
            let made = if patch.is_empty() { patch } else { tools::applied(patch, &output) };
            made.into_iter()
                .map(|(path, change)| EventKind::Edit { path: tools::in_folder(folder.as_deref(), path), change })
        };
        match intent {
            Intent::Run { patch, .. } => {
                // A line patches first and checks afterwards, so its edits do not make it stale.
                edits(patch).for_each(|edit| self.timeline.push_before(slot, edit));
                if let Some(command) = self.unreported.get(id).and_then(|&slot| self.timeline.command(slot)) {
                    (command.exit, command.output) = (output.exit, output.text);
                    self.processes.extend(output.running.map(|process| (process, slot)));
                }
            }
            Intent::Patch(patch) => self.add_edits(slot, edits(patch)),
            Intent::Poll(process) => {
                let Some(&slot) = self.processes.get(&process) else { return };
                if let Some(command) = self.timeline.command(slot).filter(|command| command.exit == Exit::Unrecorded) {
                    command.exit = output.exit;
                    self.polled.entry(slot).or_default().push(output.text);
                }
            }
            Intent::Script { todos, .. } => {
                self.todos = todos.unwrap_or_else(|| std::mem::take(&mut self.todos));
                self.close_script(slot, output.text);
            }
            Intent::SetTodos(todos) => self.todos = todos,
            Intent::Ask(questions) => {
                let (text, mut tape) = (output.text.load(), Tape::default());
                let answers = tape.parse(text.as_bytes()).unwrap_or_default().get("answers");
                for (id, question) in questions {
                    let (text, question) = (answers.get(&id).get("answers").text(), question.into());
                    if !text.is_empty() {
                        self.timeline.push_after(
                            slot,
                            EventKind::Said { text, occasion: Occasion::Answer { question, meaning: None } },
                        );
                    }
                }
            }
            Intent::Spawn => {
                let thread =
                    Tape::default().parse(output.text.load().as_bytes()).and_then(|json| json.get("agent_id").string());
                thread.into_iter().for_each(|thread| self.delegate(thread, Some(slot)));
            }
            Intent::None => {}
        }
    }

    /// What a script printed is all that is known of a lone command that no item reported.
    fn close_script(&mut self, script: Slot, printed: Text) {
        let had_items = self.script.take().is_some_and(|(_, had_items)| had_items);
        let mut own =
            self.scripted.iter().rev().take_while(|&&slot| self.timeline[slot].id == self.timeline[script].id);
        if let (Some(&slot), None, false) = (own.next(), own.next(), had_items)
            && let Some(command) = self.timeline.command(slot)
        {
            command.output = printed;
            self.timeline.remove(script);
        }
    }

    /// A script whose doings have items needs no event of its own.
    fn note_item(&mut self) {
        if let Some((script, had_items)) = &mut self.script {
            *had_items = true;
            self.timeline.remove(*script);
        }
    }

    fn ran(&mut self, command: Box<Command>, event: impl Fn(EventKind) -> Event) {
        self.note_item();
        let is_same = |&slot: &Slot| {
            !command.by_person
                && matches!(&self.timeline[slot].kind, EventKind::Command(asked) if asked.line == command.line)
        };
        let scripted = self.scripted.iter().rposition(is_same);
        let ended = event(EventKind::Command(command));
        match self.unreported.remove(&ended.id).or_else(|| scripted.map(|index| self.scripted.remove(index))) {
            Some(slot) => {
                self.polled.remove(&slot);
                (self.timeline[slot].time, self.timeline[slot].kind) = (ended.time, ended.kind);
            }
            None => _ = self.timeline.push(ended),
        }
    }

    /// The edits take the place of the call in `slot`.
    fn add_edits(&mut self, slot: Slot, edits: impl Iterator<Item = EventKind>) {
        for edit in edits {
            match self.timeline[slot].kind {
                EventKind::Tool(_) => self.timeline[slot].kind = edit,
                _ => self.timeline.push_after(slot, edit),
            }
        }
    }

    fn delegate(&mut self, thread: String, call: Option<Slot>) {
        self.subagents.entry(thread).or_default().extend(call.map(|slot| (slot, self.timeline[slot].time)));
    }

    fn join_polled_output(&mut self) {
        for (slot, pieces) in self.polled.drain() {
            if let Some(command) = self.timeline.command(slot) {
                let whole: String = [&command.output].into_iter().chain(&pieces).map(Text::load).collect();
                command.output = whole.into();
            }
        }
    }
}
