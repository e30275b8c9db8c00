//! The order in which things really happened.

use jiff::Timestamp;

use crate::session::{EventNumber, Session};

/// A step of an event: in `cargo test && cargo fmt`, the change comes after the check.
///
/// A subagent's events are listed where it was called, but it may work on beside the main thread.
/// So they are ordered by their times.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// The main thread's last event by then.
    main_thread: Option<EventNumber>,
    subagent_time: Option<Timestamp>,
    pub event: EventNumber,
    pub step: usize,
}

impl Moment {
    pub fn of_main_thread(event: EventNumber) -> Self {
        Self { main_thread: Some(event), subagent_time: None, event, step: 0 }
    }

    pub fn at_step(self, step: usize) -> Self {
        Self { step, ..self }
    }
}

/// The main thread's events with their times, in a session that has subagents.
pub struct Clock(Vec<(EventNumber, Option<Timestamp>)>);

impl Clock {
    pub fn of(session: &Session) -> Self {
        if session.events.iter().all(|event| !event.in_subagent) {
            return Self(Vec::new());
        }
        let main_thread = session.numbered().filter(|(_, event)| !event.in_subagent);
        Self(main_thread.map(|(number, event)| (number, event.time)).collect())
    }

    pub fn moment(&self, session: &Session, number: EventNumber) -> Moment {
        let Some(event) = session.event(number).filter(|event| event.in_subagent) else {
            return Moment::of_main_thread(number);
        };
        let listed = self.0.partition_point(|(main, _)| *main < number);
        let overtaken = self.0[listed..].partition_point(|(_, time)| time.is_some() && *time < event.time);
        let main_thread = self.0[..listed + overtaken].last().map(|(main, _)| *main);
        Moment { main_thread, subagent_time: event.time, event: number, step: 0 }
    }
}
