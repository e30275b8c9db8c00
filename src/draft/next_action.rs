//! The one next action, where the agent left none. It always says how it was derived.

use super::account::last_step;
use super::checks::{self, Checks};
use super::files::Edits;
use super::material::Material;
use super::person::{Person, Role, closing_question};
use crate::document::marks::{DERIVED, NOTHING_OPEN};
use crate::document::{Item, words};
use crate::evidence::{CheckKind, CheckRun, Outcome};
use crate::session::{EventKind, Stop};

/// A closing question with these waits for no decision.
const COURTESIES: [&str; 3] = ["anything else", "how can i help", "what else can i"];
const CHECK_FIRST: &str = "See how far the session got with this, and finish it: ";

/// What the session was handed, or what its notes leave open.
#[derive(Default)]
pub struct Handed {
    pub action: Option<String>,
    pub open_work: Option<String>,
}

pub fn derive(material: &Material, person: &Person, checks: &Checks, focus: Option<&str>, handed: &Handed) -> Item {
    let situation = Situation { material, person, checks };
    // A request of the person's own takes its place, unless it only asked a question.
    let is_passing = |request: &super::person::Message| request.text.ends_with(['?', '？']);
    let has_edited = !Edits::of(material).0.is_empty();
    let has_requests = person.requests().next().is_some();
    let given = handed.action.as_deref().filter(|_| !has_requests || !has_edited && person.requests().all(is_passing));
    let given = given.and_then(|action| action.trim_start_matches(CHECK_FIRST).split(DERIVED).next());
    let this_turn = person.recent_since(1);
    let (action, reason) = (focus
        .map(|focus| (format!("Work on this: {}.", focus.trim_end_matches('.')), "it is this handoff's focus".into())))
    .or_else(|| situation.failing_check(|run| run.event > this_turn))
    .or_else(|| situation.unfinished_turn(given.filter(|_| !has_requests)))
    .or_else(|| situation.open_question())
    .or_else(|| situation.failing_check(|run| run.stale_since.is_none()))
    .or_else(|| situation.open_todo())
    .or_else(|| {
        given.filter(|action| !action.starts_with(NOTHING_OPEN)).map(|action| {
            (
                format!("{}{action}", if has_requests { "" } else { CHECK_FIRST }),
                "the session was handed this action".into(),
            )
        })
    })
    .or_else(|| situation.failing_check(|_| true))
    .or_else(|| situation.doubtful_check())
    .or_else(|| {
        handed.open_work.as_deref().map(|work| {
            (
                format!("Take up this: {}", crate::text::prose::shorten(work, 300)),
                "it is the first of the unresolved work".into(),
            )
        })
    })
    .or_else(|| situation.unchecked_edits())
    .unwrap_or_else(|| (NOTHING_OPEN.into(), "the last request was answered, and nothing is known to be open".into()));
    Item::sentence(&format!("{action}{DERIVED}{reason}.)"))
}

struct Situation<'a> {
    material: &'a Material<'a>,
    person: &'a Person<'a>,
    checks: &'a Checks,
}

/// What to do, and why.
type Step = Option<(String, String)>;

impl Situation<'_> {
    fn failing_check(&self, wanted: impl Fn(&CheckRun) -> bool) -> Step {
        let run = self.checks.failing.iter().find(|run| wanted(run))?;
        let name = checks::name(self.material, run);
        let then = if self.cut_short().is_some() { ", then finish the request under Goal" } else { "" };
        Some(match run.stale_since {
            Some(_) => (
                format!("Run {name} again and fix what still fails{then}."),
                "it failed, and files changed afterwards".into(),
            ),
            None => (format!("Make {name} pass{then}."), "it failed after the session's last edit".into()),
        })
    }

    fn unfinished_turn(&self, given: Option<&str>) -> Step {
        let reason = self.cut_short()?;
        if let Some(action) = given {
            return Some((action.into(), format!("the session was handed this action, and {reason}")));
        }
        if let Some(last) = self.person.messages.last().filter(|last| matches!(last.role, Role::Rule | Role::Rejection))
        {
            let words = self.material.excerpt(last.text, 240);
            let action = format!(
                "Finish the request under Goal, as far as the person's last words allow: \"{words}\" [{}]",
                last.event
            );
            return Some((action, reason.into()));
        }
        let under_way = self.material.todos.iter().find(|todo| todo.in_progress);
        let place =
            under_way.map(|todo| format!("; the todo under way was \"{}\"", self.material.excerpt(&todo.text, 200)));
        Some((format!("Finish the request under Goal{}.", place.unwrap_or_default()), reason.into()))
    }

    /// Why the last turn did not come to its end.
    fn cut_short(&self) -> Option<&'static str> {
        Some(match &last_step(self.material, self.person)?.1.kind {
            EventKind::Reply(_) | EventKind::Plan(_) => return None,
            EventKind::Said { .. } => "the agent never answered the person's last message",
            EventKind::Stop(Stop::UsageLimit { .. }) => "a usage limit stopped the session mid-turn",
            EventKind::Stop(Stop::ApiError { .. }) => "an API error stopped the session mid-turn",
            EventKind::Stop(Stop::Interrupted) => {
                "the person interrupted the agent, so first ask whether the approach should change"
            }
            _ => "the transcript ends mid-turn",
        })
    }

    fn open_question(&self) -> Step {
        let (event, last) = last_step(self.material, self.person)?;
        match &last.kind {
            EventKind::Plan(_) => Some((
                format!("Ask the person whether to carry out the agent's plan [{event}]."),
                "it was proposed last, and not yet approved".into(),
            )),
            EventKind::Reply(text) => {
                let reply = self.material.clean(&text.load());
                let is_courtesy = |question: &&str| COURTESIES.iter().any(|phrase| words(question).contains(phrase));
                let question = closing_question(&reply).filter(|question| !is_courtesy(question))?;
                let question = self.material.excerpt(question, 240);
                Some((
                    format!("Get the person's answer to the agent's question: \"{question}\" [{event}]"),
                    "the session ended on it".into(),
                ))
            }
            _ => None,
        }
    }

    fn open_todo(&self) -> Step {
        let todos = &self.material.todos;
        let todo = todos.iter().find(|todo| todo.in_progress && !todo.done).or(todos.iter().find(|todo| !todo.done))?;
        let reason = if todo.in_progress { "the agent had it in progress" } else { "it is the first one open" };
        Some((format!("Do the todo \"{}\".", self.material.excerpt(&todo.text, 200)), reason.into()))
    }

    fn doubtful_check(&self) -> Step {
        let doubtful = &self.checks.doubtful;
        let run = doubtful.iter().find(|run| run.kind == CheckKind::Test).or(doubtful.first())?;
        let reason = if run.outcome == Outcome::Passed {
            "files changed after it last passed"
        } else {
            "its last outcome is unknown"
        };
        Some((format!("Run {} again.", checks::name(self.material, run)), reason.into()))
    }

    fn unchecked_edits(&self) -> Step {
        (self.checks.is_empty() && Edits::of(self.material).touch_code()).then(|| {
            ("Check the edits: run the project's tests or build.".into(), "files were edited, and no check ran".into())
        })
    }
}
