//! Sessions told in a few lines, and what the ledger makes of them.

mod claims;
mod history;
mod lines;
mod powershell;
mod settling;
mod staleness;
mod views;

use std::sync::LazyLock;

use super::*;
use crate::evidence::Basis;
use crate::session::{Change, Event, EventKind, Exit};
use crate::settings::{Context, Environment};

pub struct Story {
    session: Session,
    settings: Settings,
}

impl Story {
    pub fn new() -> Self {
        static DEFAULTS: LazyLock<Settings> = LazyLock::new(|| {
            let home = tempfile::tempdir().unwrap();
            Context::load(Environment::bare(home.path(), home.path())).unwrap().settings
        });
        Self {
            session: Session { cwd: Some("/home/dev/shop".into()), ..Session::default() },
            settings: DEFAULTS.clone(),
        }
    }

    fn then(mut self, kind: EventKind) -> Self {
        self.session.events.push(Event::unrecorded(kind));
        self
    }

    fn ended(self, line: &str, exit: Exit, output: &str) -> Self {
        self.then(Command::ended(line, exit, output).into())
    }

    pub fn ran(self, line: &str, code: i32, output: &str) -> Self {
        self.ended(line, Exit::Code(code), output)
    }

    fn edited(self, path: &str) -> Self {
        self.then(EventKind::Edit { path: path.into(), change: Change::Modified })
    }

    /// Gives the last `count` events to a subagent.
    fn by_subagent(mut self, count: usize) -> Self {
        self.session.events.iter_mut().rev().take(count).for_each(|event| event.in_subagent = true);
        self
    }

    fn open_failures(&self) -> Vec<EventNumber> {
        let open = self.checks().into_iter().filter(|run| run.outcome == Outcome::Failed && run.settled_by.is_none());
        open.map(|run| run.event).collect()
    }

    fn ledger(&self) -> Ledger<'_> {
        Ledger::of(&self.session, &self.settings)
    }

    pub fn checks(&self) -> Vec<CheckRun> {
        self.ledger().latest_checks()
    }

    fn doubt_about(self, reply: &str) -> Option<DoubtKind> {
        let story = self.then(EventKind::Reply(reply.into()));
        story.ledger().doubt(EventNumber::at(story.session.events.len() - 1)).map(|doubt| doubt.kind)
    }
}

fn e(number: usize) -> EventNumber {
    EventNumber::at(number - 1)
}

const GREEN: &str = "2 passed in 0.01s";
const RED: &str = "FAILED test_cart.py::test_total - assert 90 == 81\n1 failed, 1 passed in 0.03s";

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

fn outcomes(line: &str, code: i32, output: &str) -> Vec<Outcome> {
    Story::new().ran(line, code, output).checks().iter().map(|run| run.outcome).collect()
}

#[track_caller]
fn expect(cases: &[(&str, i32, &str, &[Outcome])]) {
    let wrong = cases.iter().filter(|(line, code, output, expected)| outcomes(line, *code, output) != *expected);
    let wrong: Vec<_> =
        wrong.map(|(line, code, output, _)| (line, Story::new().ran(line, *code, output).checks())).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
