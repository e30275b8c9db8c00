//! The action after a turn that did not come to its end: where the agent had got to, and what that was for.

use super::{AGENT_CHARACTERS, Situation, mend};
use crate::document::{CheckAge, Item, Outcome, RequestState, Source, Step};
use crate::draft::checks::{Run, rerun_after_change};
use crate::draft::{goal, state};
use crate::evidence::drift::is_markdown;
use crate::render::check_name;
use crate::session::{Event, EventKind, EventNumber, Exit, Occasion, Stop, Text, ToolRole};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::timeline::{Message, Role, announces_a_step, pastes, quotable, subject_stems, topic};

const REQUEST_CHARACTERS: usize = 220;
const LATEST_REPLIES: usize = 6;

impl Situation<'_> {
    /// Why the last turn did not come to its end.
    pub(super) fn cut_short(&self) -> Option<&'static str> {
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

    pub(super) fn unfinished_turn(&self) -> Option<Item> {
        let (material, reason) = (self.material, self.cut_short()?);
        let timeline = &material.timeline;
        let this_turn = timeline
            .messages
            .iter()
            .rfind(|it| matches!(it.role, Role::Request | Role::Routine) && *it.occasion != Occasion::MidTurn);
        let this_turn = this_turn.map(|prompt| prompt.event);
        // The agent has moved on from a failure once it edited, ran that check again, and spoke of something else, or
        // once it called a failure unrelated to its work.
        let is_behind = |run: &Run| {
            let again = rerun_after_change(&run.recorded);
            let mut later = timeline.replies().take_while(|(reply, _)| *reply > run.event).take(LATEST_REPLIES);
            run.check.age == CheckAge::PassedBy
                || later.any(|(_, reply)| Cues::of(&reply.load()).has(Cue::Unrelated))
                || again.is_some_and(|again| timeline.replies().next().is_some_and(|(it, _)| it > again))
        };
        let failing = self.checks.failing().find(|run| Some(run.event) > this_turn && !is_behind(run));
        let Some(asked) = self.asked().or_else(|| failing.map(|_| format!("the work on \"{}\"", self.title))) else {
            let handed = self.handed_action(&format!("the session was handed this action, and {reason}"));
            return handed
                .or_else(|| Some(Item::action(Step::Other, format!("Go on with \"{}\".", self.title), reason)));
        };
        let said = timeline.messages.last().map(|message| message.event);
        let reply = timeline.replies().next().filter(|(event, _)| Some(*event) > said);
        let words = reply.map(|(event, text)| (event, last_sentences(&material.clean(&text.load()))));
        let words = words.map(|(event, words)| format!("\"{words}\" [{event}]"));
        // What the agent did after its last words may be the very step that they announce.
        let since = reply.map(|(event, _)| event).or(said);
        let last_act = timeline.work().rev().take_while(|(number, _)| Some(*number) > since).find(|(_, it)| acts(it));
        let under_way = material.todos.iter().find(|todo| todo.in_progress && !state::are_todos_overtaken(material));
        // The most concrete step leads, and the request that it serves follows.
        let steps = [
            failing.map(|run| format!("{}.", mend(run))),
            self.unfinished_plan(),
            last_act
                .filter(|(number, _)| failing.is_none() || !material.ledger.is_check(*number))
                .and_then(|(number, event)| self.unfinished_command(number, event)),
            self.awaited_subagents(since),
            under_way.map(|todo| {
                let next = material.todos.iter().find(|todo| !todo.done && !todo.in_progress);
                let next = next.map(|next| format!(", then do \"{}\"", material.excerpt(&next.text, 120)));
                format!("Finish the todo \"{}\"{}.", material.excerpt(&todo.text, 160), next.unwrap_or_default())
            }),
            last_act.and_then(|(_, event)| self.check_of_edit(event)),
            words
                .as_ref()
                .filter(|_| last_act.is_none())
                .map(|words| format!("Go on from the agent's last words: {words}.")),
            self.last_directive(&asked).filter(|_| reply.is_none() && last_act.is_none()),
        ];
        let mut sentences: Vec<_> = steps.into_iter().flatten().collect();
        sentences.push(match last_act.map(|(number, event)| (number, &event.kind)) {
            _ if !sentences.is_empty() => format!("That is part of {asked}."),
            Some((number, EventKind::Command(command))) => {
                let line = prose::code(&material.excerpt(&command.line, 80));
                let (activity, is_here) = (&material.activity, |event| event == number);
                let is_verified = |run: &Run| run.check.outcome == Outcome::Passed && run.check.age == CheckAge::Fresh;
                let rounds_off = activity.last_push.is_some_and(is_here)
                    || activity.pull_requests.iter().any(|it| is_here(it.event))
                    || this_turn.is_some_and(|turn| timeline.has_edited_after(turn))
                        && self.checks.runs.iter().any(|run| is_here(run.event) && is_verified(run));
                match rounds_off {
                    true => {
                        format!("Report that {line} succeeded [{number}], and finish anything that is left of {asked}.")
                    }
                    false => format!("Go on with {asked}, from the result of {line} [{number}]."),
                }
            }
            Some((number, _)) => format!("Go on with {asked}, from the subagent's report [{number}]."),
            None => format!("Take up {asked}."),
        });
        let acted_on = words.filter(|_| last_act.is_some());
        sentences.extend(acted_on.map(|words| format!("The agent took its last steps after saying {words}.")));
        Some(Item::action(
            failing.map_or(Step::Other, |run| Step::Check(run.check.clone())),
            sentences.join(" "),
            reason,
        ))
    }

    fn check_of_edit(&self, event: &Event) -> Option<String> {
        let EventKind::Edit { path, .. } = &event.kind else { return None };
        if self.material.session.plan_file.as_ref() == Some(path) {
            return Some(format!("Present what is written in {}.", self.material.code(path)));
        }
        let check = self.usual_check().filter(|_| !is_markdown(path) && self.checks.failing().next().is_none());
        let check = check.map(|run| format!(" with {}", check_name(&run.check))).unwrap_or_default();
        let path = self.material.code(&self.material.paths.shown(path));
        Some(format!("Check the edit to {path}{check}, and go on with what remains."))
    }

    /// The last command that did something failed, or has no result.
    fn unfinished_command(&self, event: EventNumber, last: &Event) -> Option<String> {
        let EventKind::Command(command) = &last.kind else { return None };
        let line = prose::code(&self.material.excerpt(&command.line, 120));
        match command.exit {
            Exit::Unrecorded
                if command.output.load().is_empty() && self.material.timeline.work().next_back()?.0 == event =>
            {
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
        Some(format!(
            "Follow the person's last words: {}{}.",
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
            let mut later = timeline.work().rev().take_while(|(number, _)| *number > feedback.event);
            if let Some((plan, _)) = later.find(|(_, event)| matches!(event.kind, EventKind::Plan(_))) {
                return Some(format!("the plan \"{}\" [{plan}]", self.title));
            }
            return Some(format!("the person's answer to the plan for \"{}\": {}", self.title, self.quote(feedback)));
        }
        let question = goal::question_before(material, prompt);
        let mut requests = timeline.messages.iter().rev().filter(|it| matches!(it.role, Role::Request | Role::Routine));
        // What was typed or asked while the agent worked adds to the request that it was working on.
        let is_aside =
            |it: &Message| *it.occasion == Occasion::MidTurn || it.is_question() && timeline.has_edited_after(it.event);
        let opening = requests.clone().take(8).find(|it| !is_aside(it));
        // "Don't show the avatar" asks for a change, where nothing else is open.
        let change = timeline.messages.last().filter(|it| it.role == Role::Rule && *it.occasion == Occasion::Prompt);
        let request = opening.filter(|it| timeline.state_of(it) == RequestState::Open).or(change).or(requests.next());
        let follows_commit = material.activity.commits.last().is_some_and(|commit| commit.event < prompt.event)
            && material
                .last_edit()
                .is_none_or(|(edit, _)| edit > prompt.event || state::uncommitted_edit(material).is_none());
        let relation = if follows_commit || timeline.is_named_after_earlier_work() { "after" } else { "in" };
        let about = format!(", {relation} the work on \"{}\"", self.title);
        Some(match (question, request) {
            (Some(question), _) if prompt.role == Role::Response || !prompt.stands_alone() && !prompt.is_question() => {
                format!("what the person chose{about}: asked \"{question}\", they said {}", self.quote(prompt))
            }
            (_, Some(request)) if request.source == Source::Paste => {
                format!("the answer to what the person pasted, {}{about}", self.quote(request))
            }
            (_, Some(request)) if request.source == Source::Plan => {
                format!("the approved plan \"{}\" [{}]", self.title, request.event)
            }
            (_, Some(request)) if request.source == Source::Template && !request.is_request() => {
                format!("what the command {} asks for{about}", self.quote(request))
            }
            (_, Some(request)) if request.is_question() && !timeline.has_edited_after(request.event) => {
                format!("the answer to {}{about}", self.quote(request))
            }
            (_, Some(request))
                if request.stands_alone() && topic(request.opening()).len() > 2
                    || request.text.contains(self.title.split(['…', '(']).next().unwrap_or_default().trim_end()) =>
            {
                format!("the request {}", self.quote(request))
            }
            (_, request) => format!("the request {}{about}{}", self.quote(request?), self.referent(request?)),
        })
    }

    /// "Fix" alone means what the agent had just reported.
    fn referent(&self, request: &Message) -> String {
        let is_bare = request.is_request() && subject_stems(&request.text).is_empty();
        let report = self.material.timeline.replies().find(|(event, _)| is_bare && *event < request.event);
        let words = |(event, text): (_, &Text)| {
            let opening = quotable(&self.material.clean(&text.load())).into_iter().next().unwrap_or_default();
            format!(", after the agent's \"{}\" [{event}]", prose::shorten(&opening, REQUEST_CHARACTERS))
        };
        report.map(words).unwrap_or_default()
    }

    fn quote(&self, message: &Message) -> String {
        let mut text = self.material.clean(&message.text);
        if message.source == Source::Template && !message.is_request()
            || message.source == Source::Paste && pastes::is_document(&text)
        {
            text.truncate(text.find('\n').unwrap_or(text.len()));
        }
        let words = if pastes::is_output(&text) {
            let (typed, mut telling) = (pastes::typed(&text), pastes::telling_lines(&text));
            telling.retain(|line| typed.iter().all(|stretch| !stretch.contains(line)));
            [typed, telling].concat().join(" […] ")
        } else {
            text
        };
        format!("\"{}\" [{}]", prose::shorten(&prose::one_line(&words), REQUEST_CHARACTERS), message.event)
    }
}

fn acts(event: &Event) -> bool {
    match &event.kind {
        EventKind::Command(command) => {
            command.exit != Exit::NeverRan && !command.line.contains("handoff ") && !state::only_looks(&command.line)
        }
        EventKind::Tool(call) => matches!(call.role, ToolRole::Subagent { .. }),
        kind => matches!(kind, EventKind::Edit { .. }),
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
