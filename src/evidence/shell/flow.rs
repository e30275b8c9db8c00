//! What a line's exit code says about one step in it.
//!
//! Rather than a rule for each idiom, this follows every way the line could have run, drops the
//! ways that disagree with what is known, and reports what became of the step in the rest.

use std::ops::Range;

#[derive(Debug)]
pub enum Flow {
    Step(usize),
    /// `exit`, with its status if it names one.
    Exit(Option<bool>),
    Sequence(Vec<Flow>),
    /// `&&` (true) or `||` (false): runs only after that status.
    After(bool, Box<Flow>),
    Pipeline {
        stages: Vec<Flow>,
        pipefail: bool,
    },
    Not(Box<Flow>),
    If {
        condition: Box<Flow>,
        then: Box<Flow>,
        otherwise: Box<Flow>,
    },
    Subshell(Box<Flow>),
    /// Under `set -e`: a failure ends the shell.
    Fatal(Box<Flow>),
    /// Loops, background jobs and the like, whose status says nothing of these steps.
    Opaque(Range<usize>),
}

/// What is known of a step from its nature or from the output.
#[derive(Debug, Clone, Copy, Default)]
pub struct Known {
    /// Whether it succeeds, if it runs.
    pub succeeds: Option<bool>,
    pub ran: bool,
    /// Whether the command before it succeeded, as `echo $?` reports.
    pub follows_success: Option<bool>,
}

/// What may have become of a step. None of the three: the knowledge contradicts itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Fates {
    pub passed: bool,
    pub failed: bool,
    pub skipped: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct World {
    ok: bool,
    exited: bool,
    /// Whether the step in question succeeded, once it has run.
    subject: Option<bool>,
}

impl Flow {
    /// `known` has an entry a step; `line_succeeded` is `None` when there is no exit code to go by.
    pub fn fates(&self, step: usize, known: &[Known], line_succeeded: Option<bool>) -> Fates {
        let mut worlds = Inquiry { step, known }.run(self, vec![World { ok: true, exited: false, subject: None }]);
        worlds.retain(|world| line_succeeded.is_none_or(|ok| ok == world.ok));
        let any = |subject| worlds.iter().any(|world| world.subject == subject);
        Fates { passed: any(Some(true)), failed: any(Some(false)), skipped: any(None) }
    }
}

struct Inquiry<'a> {
    step: usize,
    known: &'a [Known],
}

impl Inquiry<'_> {
    fn run(&self, flow: &Flow, worlds: Vec<World>) -> Vec<World> {
        let (exited, running): (Vec<_>, Vec<_>) = worlds.into_iter().partition(|world| world.exited);
        let mut worlds = self.skip(flow, exited);
        if !running.is_empty() {
            worlds.extend(self.advance(flow, running));
        }
        worlds.sort_unstable();
        worlds.dedup();
        worlds
    }

    fn advance(&self, flow: &Flow, mut worlds: Vec<World>) -> Vec<World> {
        match flow {
            Flow::Step(step) => {
                let known = self.known[*step];
                worlds.retain(|world| known.follows_success.is_none_or(|ok| ok == world.ok));
                let endings = [true, false].into_iter().filter(|&ok| known.succeeds.is_none_or(|known| known == ok));
                let end = |ok, world: &World| World {
                    ok,
                    exited: false,
                    subject: if *step == self.step { Some(ok) } else { world.subject },
                };
                endings.flat_map(|ok| worlds.iter().map(move |world| end(ok, world))).collect()
            }
            Flow::Exit(status) => each(worlds, |world| (world.ok, world.exited) = (status.unwrap_or(world.ok), true)),
            Flow::Sequence(flows) => flows.iter().fold(worlds, |worlds, flow| self.run(flow, worlds)),
            Flow::After(status, flow) => {
                let (taken, skipped) = worlds.into_iter().partition(|world| world.ok == *status);
                [self.run(flow, taken), self.skip(flow, skipped)].concat()
            }
            Flow::Pipeline { stages, pipefail } => {
                stages.iter().enumerate().fold(worlds, |worlds, (position, stage)| {
                    let (spoiled, sound) = worlds.into_iter().partition(|world| *pipefail && position > 0 && !world.ok);
                    let worlds = [each(self.run(stage, spoiled), |world| world.ok = false), self.run(stage, sound)];
                    each(worlds.concat(), |world| world.exited = false)
                })
            }
            Flow::Not(flow) => each(self.run(flow, worlds), |world| world.ok ^= !world.exited),
            Flow::If { condition, then, otherwise } => {
                let (yes, no) = self.run(condition, worlds).into_iter().partition(|world| world.ok);
                let (yes, no) = (self.skip(otherwise, yes), self.skip(then, no));
                [self.run(then, yes), self.run(otherwise, no)].concat()
            }
            Flow::Subshell(flow) => each(self.run(flow, worlds), |world| world.exited = false),
            Flow::Fatal(flow) => each(self.run(flow, worlds), |world| world.exited |= !world.ok),
            Flow::Opaque(steps) => {
                if steps.contains(&self.step) {
                    let fates = [None, Some(true), Some(false)];
                    worlds = fates.map(|subject| World { ok: true, exited: false, subject }).into();
                }
                [true, false].map(|ok| each(worlds.clone(), |world| world.ok = ok)).concat()
            }
        }
    }

    /// The worlds that pass `flow` by: none, if a step in it is known to have run.
    fn skip(&self, flow: &Flow, worlds: Vec<World>) -> Vec<World> {
        if worlds.is_empty() || self.ran(flow) { Vec::new() } else { worlds }
    }

    fn ran(&self, flow: &Flow) -> bool {
        match flow {
            Flow::Step(step) => self.known[*step].ran,
            Flow::Exit(_) | Flow::Opaque(_) => false,
            Flow::Sequence(flows) | Flow::Pipeline { stages: flows, .. } => flows.iter().any(|flow| self.ran(flow)),
            Flow::After(_, flow) | Flow::Not(flow) | Flow::Subshell(flow) | Flow::Fatal(flow) => self.ran(flow),
            Flow::If { condition, then, otherwise } => [condition, then, otherwise].iter().any(|flow| self.ran(flow)),
        }
    }
}

fn each(mut worlds: Vec<World>, change: impl Fn(&mut World)) -> Vec<World> {
    worlds.iter_mut().for_each(change);
    worlds
}
