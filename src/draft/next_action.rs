//! The one next action, where the agent left none. It names the step and its object, and says how it was derived.

use super::checks::{Checks, Run};
use super::material::Material;
use super::{last_steps, state};
use crate::document::{CheckAge, Item, ItemKind, Outcome, RequestState, Source, Step};
use crate::evidence::CheckKind;
use crate::evidence::drift::is_markdown;
use crate::render::check_name;
use crate::session::{Event, EventKind, EventNumber, Exit, Occasion, Stop, Text, ToolRole};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::text::words::normalised;
use crate::timeline::{Message, Role, announces_a_step, pastes, questions, quotable, subject_stems};

const REQUEST_CHARACTERS: usize = 220;
const AGENT_CHARACTERS: usize = 300;
const LAST_MESSAGE_BYTES: usize = 1_800;

pub struct Situation<'a> {
    pub material: &'a Material<'a>,
    pub checks: &'a Checks,
    pub title: &'a str,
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
        let last_commit = self.material.activity.commits.last().map(|commit| commit.event);
        let action = (self.focus.map(|focus| focused(focus, "it is this handoff's focus")))
            .or_else(|| self.unanswered_question())
            .or_else(|| self.unfinished_turn(this_turn))
            .or_else(|| self.failing_check(|run| Some(run.event) > this_turn && Some(run.event) > last_commit))
            .or_else(|| self.closing_question())
            .or_else(|| self.failing_check(|run| run.check.age == CheckAge::Fresh && Some(run.event) > last_commit))
            .or_else(|| self.awaited_subagent(this_turn))
            .or_else(|| self.open_todo())
            .or_else(|| self.handed_action("the session was handed this action"))
            .or_else(|| self.failing_check(|run| run.check.age != CheckAge::PassedBy && Some(run.event) > last_commit))
            .or_else(|| self.listed_work())
            .or_else(|| self.unchecked_edits(this_turn.max(last_commit)))
            .unwrap_or_else(|| self.finished());
        [action]
            .into_iter()
            .chain(self.cut_short().and_then(|_| last_steps::item(self.material, self.checks)))
            .collect()
    }

    /// Why the last turn did not come to its end.
    fn cut_short(&self) -> Option<&'static str> {
        Some(match &self.material.timeline.work().next_back()?.1.kind {
            EventKind::Reply(text) if !announces_a_step(&text.load()) => return None,
            EventKind::Plan(_) => return None,
            EventKind::Said { .. } | EventKind::Relayed { .. } => "the agent never answered the person's last message",
            EventKind::Stop(Stop::UsageLimit { .. }) => "a usage limit stopped the session mid-turn",
            EventKind::Stop(Stop::ApiError { .. }) => "an API error stopped the session mid-turn",
            EventKind::Stop(Stop::Interrupted) => {
                "the person interrupted the agent, so first ask whether the approach should change"
            }
            _ => "the transcript ends mid-turn",
        })
    }

    fn unfinished_turn(&self, this_turn: Option<EventNumber>) -> Option<Item> {
        let (material, reason) = (self.material, self.cut_short()?);
        // The agent has moved on from a failure when it edited, and then saw another check of that kind pass.
        let is_behind = |run: &Run| {
            let passed_later = |other: &Run| {
                other.event > run.event && other.kind == run.kind && other.check.outcome == Outcome::Passed
            };
            run.check.age != CheckAge::Fresh && self.checks.runs.iter().any(passed_later)
        };
        let failing = self.checks.failing().find(|run| Some(run.event) > this_turn && !is_behind(run));
        let Some(asked) = self.asked().or_else(|| failing.map(|_| format!("the work on \"{}\"", self.title))) else {
            let handed = self.handed_action(&format!("the session was handed this action, and {reason}"));
            return handed
                .or_else(|| Some(Item::action(Step::Other, format!("Go on with \"{}\".", self.title), reason)));
        };
        let since = material.timeline.messages.last().map(|message| message.event);
        let reached = material.timeline.replies().next().filter(|(event, _)| Some(*event) > since);
        let under_way = material.todos.iter().find(|todo| todo.in_progress && !state::are_todos_overtaken(material));
        // The most concrete step leads, and the request that it serves follows.
        let steps = [
            failing.map(|run| format!("{}.", mend(run))),
            self.unfinished_plan(),
            self.unfinished_command(),
            under_way.map(|todo| {
                let next = material.todos.iter().find(|todo| !todo.done && !todo.in_progress);
                let next = next.map(|next| format!(", then do \"{}\"", material.excerpt(&next.text, 120)));
                format!("Finish the todo \"{}\"{}.", material.excerpt(&todo.text, 160), next.unwrap_or_default())
            }),
            reached.map(|(event, text)| self.going_on_from(event, &last_sentences(&material.clean(&text.load())))),
            self.last_directive(&asked),
        ];
        let mut sentences: Vec<_> = steps.into_iter().flatten().collect();
        sentences.push(format!("{} {asked}.", if sentences.is_empty() { "Finish" } else { "That is part of" }));
        Some(Item::action(
            failing.map_or(Step::Other, |run| Step::Check(run.check.clone())),
            sentences.join(" "),
            reason,
        ))
    }

    /// An edit after the agent's last words may be the very step that they announce.
    fn going_on_from(&self, reply: EventNumber, words: &str) -> String {
        let since = self.material.timeline.work().rev().take_while(|(number, _)| *number > reply);
        let acts = |(_, event): &(_, &Event)| match &event.kind {
            EventKind::Command(command) => !state::only_looks(&command.line) && command.exit != Exit::NeverRan,
            EventKind::Tool(call) => matches!(call.role, ToolRole::Subagent { .. }),
            _ => false,
        };
        let (last_act, last_edit) = (since.clone().find(acts).map(|(number, _)| number), self.material.last_edit());
        if since.filter(acts).count() > 1 || last_edit.is_some_and(|(edit, _)| reply < edit && Some(edit) < last_act) {
            return format!(
                "Go on from the last steps below, and repeat none. The agent took them after saying \"{words}\" [{reply}]."
            );
        }
        match last_edit.filter(|(edit, _)| *edit > reply) {
            Some((_, path)) => format!(
                "Check the edit to {}{}, and go on with what remains. The agent made it after saying \"{words}\" [{reply}].",
                self.material.code(&self.material.paths.shown(path)),
                self.usual_check()
                    .filter(|_| !is_markdown(path) && self.checks.failing().next().is_none())
                    .map(|run| format!(" with {}", check_name(&run.check)))
                    .unwrap_or_default()
            ),
            None => format!("Go on from the agent's last words: \"{words}\" [{reply}]."),
        }
    }

    /// The transcript ends on a command that failed, or before its result.
    fn unfinished_command(&self) -> Option<String> {
        let (event, last) = self.material.timeline.work().next_back()?;
        let EventKind::Command(command) = &last.kind else { return None };
        let line = prose::code(&self.material.excerpt(&command.line, 120));
        match command.exit {
            _ if state::only_looks(&command.line) => None,
            Exit::Unrecorded if command.output.load().is_empty() => {
                Some(format!("See what came of {line} [{event}], which has no result."))
            }
            Exit::Code(1..) | Exit::Failure if !self.material.ledger.is_check(event) => {
                Some(format!("Deal with the failure of {line} [{event}]."))
            }
            _ => None,
        }
    }

    fn unfinished_plan(&self) -> Option<String> {
        let is_planning = state::is_planning(self.material)
            || self.material.last_edit().is_some_and(|(edit, path)| {
                let mut later = self.material.timeline.work().rev().take_while(|(number, _)| *number > edit);
                self.material.session.plan_file.as_deref() == Some(path)
                    && later.all(|(_, it)| !matches!(it.kind, EventKind::Plan(_) | EventKind::Said { .. }))
            });
        is_planning.then(|| "Complete the plan, and get the person's approval before you edit the project.".into())
    }

    /// What the person said after the request in hand, unless `asked` has it.
    fn last_directive(&self, asked: &str) -> Option<String> {
        let timeline = &self.material.timeline;
        let last = timeline.messages.last().filter(|last| {
            (matches!(last.role, Role::Rule | Role::Refusal) || *last.occasion == Occasion::MidTurn)
                && !asked.contains(&self.quote(last))
        })?;
        let refused =
            timeline.refused_call(last.event, &|text| self.material.clean(text)).filter(|_| last.role == Role::Refusal);
        // Once the agent has acted on them, they are no longer the step.
        let lead = if timeline.has_edited_after(last.event) {
            "The person had added"
        } else {
            "Follow the person's last words"
        };
        Some(format!(
            "{lead}: {}{}.",
            self.quote(last),
            refused.map(|it| format!(", refusing {it}")).unwrap_or_default()
        ))
    }

    /// What the person last set the agent to do, in words that stand alone.
    fn asked(&self) -> Option<String> {
        let (material, timeline) = (self.material, &self.material.timeline);
        let prompt = timeline.latest_prompt()?;
        let feedback = timeline.messages.iter().rfind(|it| *it.occasion == Occasion::PlanFeedback);
        if let Some(feedback) = feedback.filter(|it| it.event > prompt.event) {
            return Some(format!("the person's answer to the plan for \"{}\": {}", self.title, self.quote(feedback)));
        }
        let before = &material.session.events[..prompt.event.index()];
        let question = questions::answered_by(&material.clean(&prompt.text), prompt.occasion, before, &|text| {
            material.clean(text)
        });
        let mut requests = timeline.messages.iter().rev().filter(|it| matches!(it.role, Role::Request | Role::Routine));
        // What was typed while the agent worked adds to the request that it was working on.
        let opening = requests.clone().find(|it| *it.occasion != Occasion::MidTurn);
        let request = opening.filter(|it| timeline.state_of(it) == RequestState::Open).or(requests.next());
        let about = format!(", in the work on \"{}\"", self.title);
        Some(match (question, request) {
            (Some(question), _) if prompt.role == Role::Response => {
                format!("what the person chose{about}: asked \"{question}\", they said {}", self.quote(prompt))
            }
            (_, Some(request)) if request.source == Source::Paste => {
                format!("the answer to what the person pasted, {}{about}", self.quote(request))
            }
            (_, Some(request)) if request.source == Source::Plan => {
                format!("the approved plan \"{}\" [{}]", self.title, request.event)
            }
            (_, Some(request)) if request.source == Source::Template => {
                format!("what the command {} asks for{about}", self.quote(request))
            }
            (_, Some(request)) if request.is_question() && !timeline.has_edited_after(request.event) => {
                format!("the answer to {}{about}", self.quote(request))
            }
            (_, Some(request)) if request.stands_alone() => format!("the request {}", self.quote(request)),
            (_, request) => format!("the request {}{about}{}", self.quote(request?), self.referent(request?)),
        })
    }

    /// "Fix" alone means what the agent had just reported.
    fn referent(&self, request: &Message) -> String {
        let is_bare = request.is_request() && subject_stems(&request.text).is_empty();
        let report = self.material.timeline.replies().find(|(event, _)| is_bare && *event < request.event);
        let words = |(event, text): (_, &Text)| {
            format!(", after the agent's \"{}\" [{event}]", last_sentences(&self.material.clean(&text.load())))
        };
        report.map(words).unwrap_or_default()
    }

    fn quote(&self, message: &Message) -> String {
        let mut text = self.material.clean(&message.text);
        if message.source == Source::Template || message.source == Source::Paste && pastes::is_document(&text) {
            text.truncate(text.find('\n').unwrap_or(text.len()));
        }
        let words = if pastes::is_output(&text) {
            [pastes::typed(&text), pastes::telling_lines(&text)].concat().join(" […] ")
        } else {
            text
        };
        format!("\"{}\" [{}]", prose::shorten(&prose::one_line(&words), REQUEST_CHARACTERS), message.event)
    }

    fn failing_check(&self, wanted: impl Fn(&Run) -> bool) -> Option<Item> {
        let run = self.checks.failing().find(|run| wanted(run))?;
        let reason = match run.check.age {
            CheckAge::Fresh => "it failed after the session's last edit",
            _ => "it failed, and files changed afterwards",
        };
        Some(Item::action(Step::Check(run.check.clone()), format!("{}.{}", mend(run), self.closing_words()), reason))
    }

    /// A question or a plan that the session was waiting on.
    fn unanswered_question(&self) -> Option<Item> {
        let material = self.material;
        let mut work = material.timeline.work().rev();
        let (event, last) = work.find(|(_, event)| !matches!(event.kind, EventKind::Stop(Stop::Interrupted)))?;
        match &last.kind {
            EventKind::Plan(_) => {
                let text =
                    format!("Ask the person whether to carry out the agent's plan for \"{}\" [{event}].", self.title);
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

    fn closing_question(&self) -> Option<Item> {
        let (event, reply) = self.material.timeline.replies().next()?;
        let asked = questions::closing_question(&self.material.clean(&reply.load()))?;
        Some(self.ask(&with_options(&asked.question, &asked.options), event))
    }

    fn ask(&self, question: &str, event: EventNumber) -> Item {
        let text = format!("Get the person's answer on \"{}\". The agent asked [{event}]: {question}", self.title);
        Item::action(Step::Other, text, "the session ended on that question")
    }

    fn awaited_subagent(&self, this_turn: Option<EventNumber>) -> Option<Item> {
        let mut turn = self.material.timeline.work().rev().take_while(|(number, _)| Some(*number) > this_turn);
        let (event, description) = turn.find_map(|(number, event)| match &event.kind {
            EventKind::Tool(call) => match &call.role {
                ToolRole::Subagent { description, running: true } => Some((number, description)),
                _ => None,
            },
            _ => None,
        })?;
        let (task, closing) = (self.material.excerpt(description, 100), self.closing_words());
        let text = format!("See how far the subagent \"{task}\" [{event}] got, and finish its task.{closing}");
        Some(Item::action(Step::Other, text, "it was still running when the session ended"))
    }

    fn open_todo(&self) -> Option<Item> {
        let mut open =
            self.material.todos.iter().filter(|todo| !todo.done && !state::are_todos_overtaken(self.material));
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
        if Some(edit) < since || is_outside || self.checks.runs.iter().any(|run| run.event > edit) {
            return None;
        }
        let (step, check) = match self.usual_check() {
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

    fn usual_check(&self) -> Option<&Run> {
        self.checks.runs.iter().find(|run| run.kind == CheckKind::Test).or(self.checks.runs.first())
    }

    fn finished(&self) -> Item {
        let uncommitted =
            if state::uncommitted_edit(self.material).is_some() { " Its edits are not committed." } else { "" };
        let text = match self.closing_reply() {
            Some(Closing { event, outcome, left: Some(left) }) => {
                format!(
                    "Take up with the person what the agent left for later: \"{left}\" [{event}]. Its turn had ended with \"{outcome}\".{uncommitted}"
                )
            }
            _ => format!(
                "Ask the person what comes next: their last request on \"{}\" is finished.{uncommitted}{}",
                self.title,
                self.closing_words()
            ),
        };
        Item::action(Step::Finished, text, "the agent ended its turn, with no check failing and no todo open")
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
        let doubted = self.material.ledger.doubt(event).map(|doubt| normalised(&self.material.clean(&doubt.claim)));
        let mut units = quotable(&self.material.clean(&reply.load()));
        units.retain(|unit| {
            !unit.ends_with(':') && doubted.as_ref().is_none_or(|claim| !normalised(unit).contains(claim))
        });
        let (opening, rest) =
            units.split_at(if units.first()?.len() < AGENT_CHARACTERS / 5 { units.len().min(2) } else { 1 });
        let looks_ahead = |cues: Cues| cues.has(Cue::LookingAhead) && !cues.opens_with(Cue::Condition);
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

fn mend(run: &Run) -> String {
    match run.check.age {
        CheckAge::Fresh => format!("Make {} pass", check_name(&run.check)),
        _ => format!("Run {} again and fix what still fails", check_name(&run.check)),
    }
}

fn with_options(question: &str, options: &[String]) -> String {
    let quoted: Vec<_> = options.iter().map(|option| format!("\"{option}\"")).collect();
    if quoted.is_empty() {
        format!("\"{question}\"")
    } else {
        format!("\"{question}\" The options: {}.", quoted.join(", "))
    }
}

/// As many as fit, since the step that the agent was on comes last.
fn last_sentences(reply: &str) -> String {
    let mut words = String::new();
    for sentence in quotable(reply).into_iter().rev() {
        if !words.is_empty() && words.len() + sentence.len() > AGENT_CHARACTERS {
            break;
        }
        words = format!("{sentence} {words}");
    }
    prose::shorten(words.trim_end(), AGENT_CHARACTERS + 60)
}
