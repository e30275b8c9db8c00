//! The one next action, where the agent left none. It names the step and its object, and says how it was derived.

mod ahead;
mod asked;
mod change;
mod cut_short;
mod in_hand;
mod plan_files;
mod progress;

use super::checks::{Checks, ToldCheck};
use super::files::Edits;
use super::material::Material;
use super::{last_steps, state, todos};
use crate::document::{CheckAge, Item, ItemKind, Source, Step};
use crate::evidence::drift::is_markdown;
use crate::evidence::repository::GitStep;
use crate::evidence::{CheckKind, DoubtKind};
use crate::render::check_name;
use crate::session::our_calls::calls_handoff;
use crate::session::{Event, EventKind, EventNumber, Relay, Stop, ToolRole};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::text::sentences::sentences;
use crate::text::words::normalised;
use crate::timeline::{Message, Title, pastes, questions, quotable};

const AGENT_CHARACTERS: usize = 300;
const FAILURE_CHARACTERS: usize = 140;
const MOST_LISTED: usize = 4;
const ITEM_CHARACTERS: usize = 120;
const LAST_MESSAGE_BYTES: usize = 1_800;

pub struct Situation<'a> {
    pub material: &'a Material<'a>,
    pub checks: &'a Checks,
    pub edits: &'a Edits,
    pub title: &'a Title,
    pub focus: Option<&'a str>,
    /// The action that the session was handed, and has not dealt with.
    pub handed: Option<Item>,
    /// The first open work that its notes or its predecessors name.
    pub open_work: Option<&'a Item>,
}

impl Situation<'_> {
    /// The first that applies, and for a turn that was cut short its last steps.
    pub fn next_action(&self) -> Vec<Item> {
        let timeline = &self.material.timeline;
        let this_turn = timeline.latest_prompt().map(|prompt| prompt.event).min(Some(timeline.recent_since(1)));
        let last_commit = self.material.activity.last_commit();
        let action = (self.focus.map(|focus| focused(focus, "it is this handoff's focus")))
            .or_else(|| self.unanswered_question())
            .or_else(|| self.unfinished_turn())
            .or_else(|| self.failing_check(|run| Some(run.event) > this_turn.max(last_commit)))
            .or_else(|| self.unread_notice())
            .or_else(|| self.closing_question())
            .or_else(|| {
                let text = format!("Now {}.{}", state::open_conflict(self.material)?, self.closing_words());
                Some(Item::action(Step::Other, text, "it was not seen to be concluded"))
            })
            .or_else(|| self.failing_check(|run| run.check.age == CheckAge::Fresh && Some(run.event) > last_commit))
            .or_else(|| {
                let text = self.awaited_subagents(this_turn)? + &self.closing_words();
                Some(Item::action(Step::Other, text, "it was still running when the session ended"))
            })
            .or_else(|| self.open_todo())
            .or_else(|| self.handed_action("the session was handed this action"))
            .or_else(|| self.failing_check(|run| Some(run.event) > last_commit))
            .or_else(|| self.listed_work())
            .or_else(|| self.unchecked_edits(this_turn.max(last_commit)))
            .unwrap_or_else(|| self.finished());
        [action]
            .into_iter()
            .chain(self.cut_short().and_then(|_| last_steps::item(self.material, self.checks)))
            .collect()
    }

    fn failing_check(&self, wanted: impl Fn(&ToldCheck) -> bool) -> Option<Item> {
        let mut failing = self.checks.failing().filter(|run| run.check.age != CheckAge::PassedBy && wanted(run));
        let run = failing.find(|run| progress::is_to_be_mended(self.material, run))?;
        let reason = match run.check.age {
            CheckAge::Fresh => "it failed after the session's last edit",
            _ => "it failed, and files changed afterwards",
        };
        Some(Item::action(
            Step::Check(run.check.clone()),
            prose::sentence(&mend(self.material, run)) + &self.closing_words(),
            reason,
        ))
    }

    /// A question or a plan that the session was waiting on.
    fn unanswered_question(&self) -> Option<Item> {
        let material = self.material;
        let mut work = material.timeline.work().rev();
        let (event, last) = work.find(|(_, event)| !matches!(event.kind, EventKind::Stop(Stop::Interrupted)))?;
        match &last.kind {
            EventKind::Plan(_) if !material.timeline.is_last_plan_approved() => {
                let text = format!(
                    "Ask the person whether to carry out the agent's plan for \"{}\" [{event}].",
                    self.title.text
                );
                Some(Item::action(Step::Other, text, "it was proposed last, and not yet approved"))
            }
            EventKind::Tool(call) => {
                let ToolRole::Question(asked) = &call.role else { return None };
                let worded = asked.iter().map(|it| {
                    let options: Vec<_> = it.options.iter().map(|option| material.excerpt(option, 80)).collect();
                    with_options(&material.excerpt(&it.text, 240), &options)
                });
                Some(self.ask(&worded.collect::<Vec<_>>().join(" And: "), event))
            }
            _ => None,
        }
    }

    /// A background task or a subagent reported after the agent's last turn.
    fn unread_notice(&self) -> Option<Item> {
        let (event, last) = self.material.session.numbered().rfind(|(_, event)| !event.in_subagent)?;
        let EventKind::Relayed { text, origin: Relay::Notice } = &last.kind else { return None };
        let notice = self.material.excerpt(&text.load(), AGENT_CHARACTERS);
        let text = format!(
            "Act on the notice that came after the agent's last turn: \"{notice}\" [{event}].{}",
            self.closing_words()
        );
        Some(Item::action(Step::Other, text, "the agent never saw it"))
    }

    fn closing_question(&self) -> Option<Item> {
        let (event, reply) = self.material.timeline.replies().next()?;
        let asked = questions::closing_question(&self.material.clean(&reply.load()))?;
        Some(self.ask(&with_options(&asked.question, &asked.options), event))
    }

    fn ask(&self, question: &str, event: EventNumber) -> Item {
        let text = format!("Get the person's answer{}. The agent asked [{event}]: {question}", self.on_title());
        Item::action(Step::Other, text, "the session ended on that question")
    }

    fn on_title(&self) -> String {
        if self.is_title_in_hand() { format!(" on \"{}\"", self.title.text) } else { String::new() }
    }

    fn awaited_subagents(&self, since: Option<EventNumber>) -> Option<String> {
        let turn = self.material.timeline.work_back_to(since);
        let running = turn.filter_map(|(number, event)| match &event.kind {
            EventKind::Tool(call) => match &call.role {
                ToolRole::Subagent { description, running: true } => {
                    Some(format!("\"{}\" [{number}]", self.material.excerpt(description, 80)))
                }
                _ => None,
            },
            _ => None,
        });
        let tasks = prose::first_few(&running.collect::<Vec<_>>(), MOST_LISTED);
        (!tasks.is_empty()).then(|| format!("See how far the subagent got with {tasks}, and finish that."))
    }

    fn open_todo(&self) -> Option<Item> {
        let are_old = todos::are_old(self.material);
        let mut open = self.material.todos.iter().filter(|todo| !todo.done && !are_old);
        let todo = open.clone().find(|todo| todo.in_progress).or(open.next())?;
        let reason = if todo.in_progress { "the agent had it in progress" } else { "it is the first one open" };
        let text = format!("Do the todo \"{}\".{}", self.material.excerpt(&todo.text, 200), self.closing_words());
        Some(Item::action(Step::Todo(self.material.excerpt(&todo.text, 400)), text, reason))
    }

    /// A request of the person's own takes its place, unless it only asked a question.
    fn handed_action(&self, reason: &str) -> Option<Item> {
        let mut requests = self.material.timeline.requests().peekable();
        let has_requests = requests.peek().is_some();
        let has_edited = self.material.session.events.iter().any(|event| matches!(event.kind, EventKind::Edit { .. }));
        let handed =
            self.handed.as_ref().filter(|_| !has_requests || !has_edited && requests.all(Message::is_question))?;
        let (step, action) = match &handed.kind {
            ItemKind::Action { step: Step::Finished, .. } => return None,
            ItemKind::Action { step: Step::Handed(action), .. } => (Step::Handed(action.clone()), action.clone()),
            ItemKind::Action { step: step @ (Step::Check(_) | Step::Todo(_)), .. } => {
                return Some(Item::action(step.clone(), &handed.text, reason));
            }
            _ => (Step::Handed(handed.statement_text()), handed.statement_text()),
        };
        let may_be_done = !has_requests && self.cut_short().is_none();
        let lead = if may_be_done { "See how far the session got with this, and finish it: " } else { "" };
        Some(Item::action(step, format!("{lead}{action}"), reason))
    }

    fn listed_work(&self) -> Option<Item> {
        let work = self.open_work?;
        let (step, text) = match work.check() {
            Some(check) => (Step::Check(check.clone()), format!("Make {} pass.", check_name(check))),
            None => (Step::Other, format!("Take up this: {}", prose::shorten(&work.statement_text(), 300))),
        };
        Some(Item::action(step, text, "it is the first of the unresolved work"))
    }

    /// Code was edited after `since`, and no check of any kind ran on it.
    fn unchecked_edits(&self, since: Option<EventNumber>) -> Option<Item> {
        let (edit, path) = self.material.session.numbered().rev().find_map(|(number, event)| match &event.kind {
            EventKind::Edit { path, .. } if !is_markdown(path) => Some((number, self.material.paths.shown(path))),
            _ => None,
        })?;
        let is_outside = crate::session::recorded_path::is_rooted(&path);
        // What the agent ran on it may have been a check of its own making.
        let tries = |line: &str| {
            !state::only_looks(line) && !calls_handoff(line) && GitStep::ALL.iter().all(|step| !step.is_in(line))
        };
        let tries_it = |(_, it): (_, &Event)| matches!(&it.kind, EventKind::Command(it) if tries(&it.line));
        let is_tried = self.checks.runs.iter().any(|run| run.event > edit)
            || self.material.timeline.work_back_to(Some(edit)).any(tries_it);
        if Some(edit) < since || is_outside || is_tried {
            return None;
        }
        let (step, check) = match self.usual_check(&path, since) {
            Some(run) => (Step::Check(run.check.clone()), format!("run {} again", check_name(&run.check))),
            None => (Step::Other, "run the project's tests or build".into()),
        };
        let text = format!(
            "Check the last edit, to {} [{edit}]: {check}. Then ask the person what comes next.{}",
            self.material.code(&path),
            self.closing_words()
        );
        Some(Item::action(step, text, "the last request was answered, but no check ran after that edit"))
    }

    /// Tests first. One that picks a part counts if that part holds `path`, or if it ran after `turn`.
    fn usual_check(&self, path: &str, turn: Option<EventNumber>) -> Option<&ToldCheck> {
        let mut fitting = self.checks.runs.iter().filter(|run| {
            let picked = &run.recorded.picked;
            picked.is_empty() || Some(run.event) > turn || picked.iter().any(|part| path.contains(part))
        });
        fitting.clone().find(|run| run.kind == CheckKind::Test).or(fitting.next())
    }

    fn finished(&self) -> Item {
        let uncommitted =
            if state::uncommitted_edit(self.material).is_some() { " Its edits are not committed." } else { "" };
        let text = match self.closing_reply() {
            Some(Closing { event, outcome, left: Some(left) }) => {
                format!(
                    "Follow up, with the person where it is theirs to decide, on what the agent left open: \"{left}\" [{event}]. Its turn had ended with \"{outcome}\".{uncommitted}"
                )
            }
            _ => format!(
                "Ask the person what comes next: their last request{} is finished.{uncommitted}{}",
                self.on_title(),
                self.closing_words()
            ),
        };
        let reason = match self.checks.failing().next() {
            Some(_) => "the agent ended its turn, and the checks that failed seem mended or beside its work",
            None => "the agent ended its turn, with no check failing and no todo open",
        };
        Item::action(Step::Finished, text, reason)
    }

    fn closing_words(&self) -> String {
        let words = self.closing_reply().map(|Closing { event, outcome, left }| {
            format!(
                " The agent closed with \"{outcome}{}\" [{event}].",
                left.map(|left| format!(" […] {left}")).unwrap_or_default()
            )
        });
        words.unwrap_or_default()
    }

    /// A claim that is in doubt stands elsewhere.
    fn closing_reply(&self) -> Option<Closing> {
        let (event, reply) = self.material.timeline.replies().next()?;
        let doubt = self.material.ledger.doubt(event);
        let claim = doubt.as_ref().map(|doubt| normalised(&self.material.clean(&doubt.claim)));
        let is_doubted = |text: &&str| claim.as_ref().is_some_and(|claim| normalised(text).contains(claim));
        // "I fixed it" falls with the contradicted "All tests pass" beside it.
        let is_contradicted = doubt.is_some_and(|doubt| matches!(doubt.kind, DoubtKind::Contradicted(_)));
        let trusted = |unit: &String| match is_contradicted {
            true => unit.clone(),
            false => sentences(unit).filter(|it| !is_doubted(it)).collect::<Vec<_>>().join(" "),
        };
        let mut units: Vec<_> = quotable(&self.material.clean(&reply.load())).iter().map(trusted).collect();
        units.retain(|unit| !unit.is_empty() && !unit.ends_with(':') && !is_doubted(&unit.as_str()));
        let (opening, rest) =
            units.split_at(if units.first()?.len() < AGENT_CHARACTERS / 5 { units.len().min(2) } else { 1 });
        let is_failing = self.checks.failing().any(|run| run.check.age == CheckAge::Fresh);
        let looks_ahead = |cues: Cues| {
            let is_void = cues.opens_with(Cue::Condition) || cues.opens_with(Cue::NothingLeft);
            !is_void && (cues.has(Cue::LookingAhead) || is_failing && cues.has(Cue::Fault))
        };
        let left = rest.iter().rev().take(3).find(|unit| looks_ahead(Cues::of(unit)));
        let short = |text: &str| prose::shorten(text, AGENT_CHARACTERS * 3 / 4);
        Some(Closing { event, outcome: short(&opening.join(" ")), left: left.map(|left| short(left)) })
    }
}

/// How the last reply opens, which says what came of the turn, and what it leaves to do.
struct Closing {
    event: EventNumber,
    outcome: String,
    left: Option<String>,
}

/// How a side task's last reply opens, which is its result where it wrote no notes.
pub fn last_message(material: &Material) -> Option<Item> {
    let (event, reply) =
        material.timeline.replies().next().filter(|(event, _)| material.ledger.doubt(*event).is_none())?;
    let lead = "The agent's last message, unverified:".into();
    Some(
        Item::new(
            ItemKind::Excerpt { lead },
            Source::Agent,
            pastes::opening_lines(&material.clean(&reply.load()), LAST_MESSAGE_BYTES),
        )
        .at(event),
    )
}

pub fn focused(focus: &str, reason: &str) -> Item {
    Item::action(Step::Other, format!("Work on this: {}.", focus.trim_end_matches('.')), reason)
}

fn mend(material: &Material, run: &ToldCheck) -> String {
    let failure = run.recorded.failures.first().map(|it| prose::code(&material.excerpt(it, FAILURE_CHARACTERS)));
    match run.check.age {
        CheckAge::Fresh => {
            let failure = failure.map(|it| format!(", beginning with {it}")).unwrap_or_default();
            format!("make {} pass{failure}", check_name(&run.check))
        }
        _ => format!("run {} again and fix what still fails", check_name(&run.check)),
    }
}

/// As many as fit, since the step that the agent was on comes last.
fn last_sentences(reply: &str) -> String {
    let mut words = String::new();
    for sentence in quotable(reply).into_iter().rev() {
        if words.len() > AGENT_CHARACTERS / 4 && words.len() + sentence.len() > AGENT_CHARACTERS {
            break;
        }
        words = format!("{} {words}", prose::shorten(&sentence, AGENT_CHARACTERS));
    }
    words.trim_end().into()
}

/// The first few, quoted.
fn listed(items: &[String]) -> String {
    let quoted: Vec<_> = items.iter().map(|item| format!("\"{}\"", prose::shorten(item, ITEM_CHARACTERS))).collect();
    prose::first_few(&quoted, MOST_LISTED)
}

fn with_options(question: &str, options: &[String]) -> String {
    let quoted: Vec<_> = options.iter().map(|option| format!("\"{option}\"")).collect();
    if quoted.is_empty() {
        format!("\"{question}\"")
    } else {
        format!("\"{question}\" The options: {}.", quoted.join(", "))
    }
}
