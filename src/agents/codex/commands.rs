//! Following a command from its call to its end, which an item, a later poll or a script's output may tell.

use std::collections::HashMap;

use jiff::Timestamp;

use super::printed::{self, Printed, ScriptOutput};
use crate::agents::reading::{EventLog, Slot};
use crate::session::{Event, EventKind, Exit, Text};

#[derive(Default)]
pub struct Commands {
    /// The commands of direct calls whose end no item has reported, by call id.
    unreported: HashMap<Box<str>, Slot>,
    /// The same for the commands that a script spells out.
    scripted: Vec<Slot>,
    processes: HashMap<i32, Slot>,
    /// The output of the commands that were polled, in pieces.
    polled: HashMap<Slot, Vec<Text>>,
    /// The scripts that outlasted their call, by cell id.
    cells: HashMap<String, ScriptRun>,
}

/// A script, and what it has printed so far.
pub struct ScriptRun {
    /// Empty if its output cannot be matched to its commands.
    pub targets: Vec<Target>,
    pub reads_exit: bool,
    pub printed: Vec<Printed>,
}

/// What one of a script's calls is about.
#[derive(Clone, Copy)]
pub enum Target {
    Command(Slot),
    Process(i32),
}

impl Commands {
    pub fn called(&mut self, id: Box<str>, slot: Slot) {
        self.unreported.insert(id, slot);
    }

    pub fn scripted(&mut self, slot: Slot) {
        self.scripted.push(slot);
    }

    /// Takes in the output of the direct call `id`.
    pub fn answered(&mut self, id: &str, exit: Exit, process: Option<i32>, output: Text, event_log: &mut EventLog) {
        if let Some(&slot) = self.unreported.get(id) {
            self.set(slot, exit, process, output, event_log);
        }
    }

    fn set(&mut self, slot: Slot, exit: Exit, process: Option<i32>, output: Text, event_log: &mut EventLog) {
        if let Some(command) = event_log.command(slot) {
            (command.exit, command.output) = (exit, output);
            self.processes.extend(process.map(|process| (process, slot)));
        }
    }

    pub fn poll(&mut self, process: i32, exit: Exit, output: Text, time: Option<Timestamp>, event_log: &mut EventLog) {
        let Some(&slot) = self.processes.get(&process) else { return };
        if let Some(command) =
            event_log.command(slot).filter(|command| matches!(command.exit, Exit::Running | Exit::Unrecorded))
        {
            command.exit = exit;
            self.polled.entry(slot).or_default().push(output);
            if exit != Exit::Running {
                event_log[slot].time = time.or(event_log[slot].time);
            }
        }
    }

    /// Takes in the item that reports a command's end, which knows best.
    pub fn ended(&mut self, item: Event, event_log: &mut EventLog) {
        let is_same = |&slot: &Slot| match (&event_log[slot].kind, &item.kind) {
            (EventKind::Command(asked), EventKind::Command(ran)) => !ran.by_person && asked.line == ran.line,
            _ => false,
        };
        let scripted = self.scripted.iter().rposition(is_same);
        match self.unreported.remove(&item.id).or_else(|| scripted.map(|index| self.scripted.remove(index))) {
            Some(slot) => {
                self.polled.remove(&slot);
                (event_log[slot].time, event_log[slot].kind) = (item.time, item.kind);
            }
            None => _ = event_log.push(item),
        }
    }

    pub fn take_cell(&mut self, cell: &str) -> Option<ScriptRun> {
        self.cells.remove(cell)
    }

    /// Takes in more of what `script` printed, and gives it to its commands once it has ended.
    pub fn script_printed(
        &mut self,
        mut script: ScriptRun,
        output: ScriptOutput,
        time: Option<Timestamp>,
        event_log: &mut EventLog,
    ) {
        script.printed.extend(output.parts);
        let results = match output.cell {
            Some(_) => None,
            None => printed::by_command(std::mem::take(&mut script.printed), script.targets.len(), script.reads_exit),
        };
        let unknown = if output.cell.is_some() { Exit::Running } else { Exit::Unrecorded };
        for (index, &target) in script.targets.iter().enumerate() {
            match (target, results.as_ref().map(|results| &results[index])) {
                (Target::Command(slot), _) if !self.scripted.iter().rev().any(|&unreported| unreported == slot) => {}
                (Target::Command(slot), Some(result)) => {
                    self.set(slot, result.exit(), result.process, result.text.clone(), event_log);
                }
                (Target::Command(slot), None) => self.set(slot, unknown, None, Text::default(), event_log),
                (Target::Process(process), Some(result)) => {
                    self.poll(process, result.exit(), result.text.clone(), time, event_log)
                }
                (Target::Process(_), None) => {}
            }
        }
        self.cells.extend(output.cell.map(|cell| (cell, script)));
    }

    pub fn join_polled_output(self, event_log: &mut EventLog) {
        for (slot, pieces) in self.polled {
            if let Some(command) = event_log.command(slot) {
                let whole: String = [&command.output].into_iter().chain(&pieces).map(Text::load).collect();
                command.output = whole.into();
            }
        }
    }
}
