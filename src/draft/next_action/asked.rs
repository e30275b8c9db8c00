//! What the person last set the agent to do, in words that stand alone.

use super::{Situation, last_sentences, listed};
use crate::document::{RequestState, Source};
use crate::draft::goal;
use crate::session::{EventKind, Occasion};
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::timeline::{Message, Role, pastes, questions, quotable, subject_stems, topic};

const REQUEST_CHARACTERS: usize = 320;
/// "Fix the three top items" has no more words than this on its topic.
const LOOSE_WORDS: usize = 3;
const FOLLOW_UPS: usize = 3;
const REPORT_CHARACTERS: usize = 220;

impl Situation<'_> {
    pub(super) fn asked(&self) -> Option<String> {
        let (material, timeline) = (self.material, &self.material.timeline);
        let prompt = timeline.latest_prompt()?;
        let feedback = timeline.messages.iter().rfind(|it| *it.occasion == Occasion::PlanFeedback);
        let feedback = feedback.filter(|it| it.event > prompt.event);
        if let Some(plan) = self.plan_in_hand() {
            return Some(plan);
        }
        if let Some(feedback) = feedback {
            return Some(format!("the person's answer to the agent's last plan: {}", self.quote(feedback)));
        }
        let question = goal::question_before(material, prompt);
        let mut requests = timeline.messages.iter().rev().filter(|it| matches!(it.role, Role::Request | Role::Routine));
        // What was typed or asked while the agent worked adds to the request that it was working on.
        let is_aside =
            |it: &Message| *it.occasion == Occasion::MidTurn || it.is_question() && timeline.has_edited_after(it.event);
        let opening = requests.clone().take(8).find(|it| !is_aside(it));
        // "Don't show the avatar" asks for a change, where nothing else is open.
        let change = timeline.messages.last().filter(|it| it.role == Role::Rule && *it.occasion == Occasion::Prompt);
        let request = opening.filter(|it| timeline.state_of(it) == RequestState::Open).or(change);
        // The agent was still on its way to answering the prompt when the person added to it.
        let is_unanswered = |it: &&Message| {
            timeline.replies().find(|(reply, _)| *reply < prompt.event).is_none_or(|(reply, _)| reply < it.event)
        };
        let opener = requests.clone().find(|it| *it.occasion != Occasion::MidTurn).filter(is_unanswered);
        let request = request.or(opener).or(requests.next());
        let relation = if self.is_title_in_hand() { "in" } else { "after" };
        let is_title = self.title.is_request
            && self.title.event == request.map(|it| it.event)
            && question.is_none()
            && prompt.is_request();
        let about = if is_title { String::new() } else { format!(", {relation} the work on \"{}\"", self.title.text) };
        Some(match (question, request) {
            (Some(_), _) if prompt.is_request() && self.chosen_by(prompt).is_some() => {
                format!("the request {}{}", self.quote(prompt), self.referent(prompt))
            }
            (Some(question), _) if prompt.role == Role::Response || !prompt.stands_alone() && !prompt.is_question() => {
                format!(
                    "what the person chose{about}: asked \"{question}\", they said {}{}",
                    self.quote(prompt),
                    if Cues::of(&prompt.text).has(Cue::Mending) { self.referent(prompt) } else { String::new() }
                )
            }
            (_, Some(request)) if let Some(proposal) = self.proposal_before(prompt, request) => {
                format!("what the person answered{about}: they said {} to {proposal}", self.quote(prompt))
            }
            (_, Some(request)) if request.source == Source::Paste => {
                let is_fault = pastes::is_output(&request.text) && Cues::of(&self.quote(request)).has(Cue::Fault);
                let task = if is_fault { "finding and fixing the cause of" } else { "the answer to" };
                format!("{task} what the person pasted, {}{about}", self.quote(request))
            }
            (_, Some(request)) if request.source == Source::Plan => {
                let items = questions::numbered_items(&material.clean(&request.text));
                let are_all_left = items.len() > 1 && !timeline.has_edited_after(request.event);
                let items = if are_all_left { format!(", which lists {}", listed(&items)) } else { String::new() };
                format!("the approved plan \"{}\" [{}]{items}", self.title.text, request.event)
            }
            (_, Some(request)) if request.source == Source::Template && !request.is_request() => {
                format!("what the command {} asks for{about}", self.quote(request))
            }
            (_, Some(request)) if request.is_question() && !timeline.has_edited_after(request.event) => {
                format!("the answer to {}{about}", self.quote(request))
            }
            (_, Some(request))
                if request.stands_alone()
                    && topic(request.opening()).len() > 2
                    && !Cues::of(&request.text).ends_with(Cue::EarlierWork)
                    || self.title.is_request && self.title.event == Some(request.event) =>
            {
                format!("the request {}{}", self.quote(request), self.referent(request))
            }
            (_, request) => format!("the request {}{about}{}", self.quote(request?), self.referent(request?)),
        })
    }

    /// The last plan that the agent has proposed since the person last spoke, by its first line.
    fn plan_in_hand(&self) -> Option<String> {
        let timeline = &self.material.timeline;
        let (event, plan) = timeline.plan_after(Some(timeline.messages.last()?.event))?;
        let plan = plan.load();
        let name =
            self.material.excerpt(plan.trim_start().lines().next()?.trim_start_matches(['#', ' ']), REPORT_CHARACTERS);
        Some(format!("the plan \"{name}\" [{event}]"))
    }

    /// Once a request is answered, a bare "do it" is about how that answer ends.
    fn proposal_before(&self, prompt: &Message, request: &Message) -> Option<String> {
        let timeline = &self.material.timeline;
        let is_go_ahead = prompt.role == Role::Response && timeline.state_of(request) == RequestState::Done;
        let (event, reply) = timeline.replies().find(|(event, _)| is_go_ahead && *event < prompt.event)?;
        Some(format!("\"{}\" [{event}]", last_sentences(&self.material.clean(&reply.load()))))
    }

    /// The title is of the work in hand only if few requests and no commit have followed its words, in the same piece.
    pub(super) fn is_title_in_hand(&self) -> bool {
        let (material, Some(event)) = (self.material, self.title.event) else { return true };
        let prompt = material.timeline.latest_prompt().map_or(event, |prompt| prompt.event);
        goal::is_in_current_piece(material, event)
            && material.timeline.requests().nth_back(FOLLOW_UPS).is_none_or(|request| request.event <= event)
            && material.activity.commits.iter().all(|commit| !(event..prompt).contains(&commit.event))
    }

    fn chosen_by(&self, message: &Message) -> Option<Vec<String>> {
        self.material.timeline.chosen_by(message, &|text| self.material.clean(text))
    }

    /// "Fix" alone means what the agent had just listed or reported.
    fn referent(&self, request: &Message) -> String {
        // "C) Rebase first, and then fix the tests" says what it means.
        if let Some(chosen) = self.chosen_by(request).filter(|_| topic(&request.text).len() <= LOOSE_WORDS) {
            return format!(", which means {}", listed(&chosen));
        }
        let taken_up =
            || self.reply_taken_up(request).unwrap_or_default() + &self.narrowed(request).unwrap_or_default();
        self.resumed(request).or_else(|| self.clarified(request)).unwrap_or_else(taken_up)
    }

    /// The list or the words of the agent's that a request with little subject of its own takes up.
    fn reply_taken_up(&self, request: &Message) -> Option<String> {
        let (cues, own_words) = (Cues::of(request.opening()), topic(&request.text).len());
        let is_bare = own_words <= usize::from(cues.has(Cue::Pointing)) && request.role != Role::Routine;
        let is_loose_fix = cues.has(Cue::Mending) && own_words <= LOOSE_WORDS;
        if !is_bare && !is_loose_fix {
            return None;
        }
        let (event, reply) = self.material.timeline.replies().find(|(event, _)| *event < request.event)?;
        let reply = self.material.clean(&reply.load());
        let items = questions::numbered_items(questions::part_named(&reply, &request.text));
        if items.len() > 1 && (cues.has(Cue::Mending) || cues.has(Cue::Pointing)) {
            return Some(format!(", after the agent had listed {} [{event}]", listed(&items)));
        }
        let words = match is_bare {
            true if request.is_request() && subject_stems(&request.text).is_empty() => {
                prose::shorten(quotable(&reply).first()?, REPORT_CHARACTERS)
            }
            false if cues.word_count() <= LOOSE_WORDS * 2 => last_sentences(&reply),
            _ => return None,
        };
        Some(format!(", after the agent's \"{words}\" [{event}]"))
    }

    /// "Yeah, only the first" narrows the request just before it.
    fn narrowed(&self, request: &Message) -> Option<String> {
        let leans_back = !request.stands_alone() && request.is_request() && topic(&request.text).len() <= 2;
        let earlier = self.material.timeline.requests().rev().find(|it| leans_back && it.event < request.event)?;
        let between = &self.material.session.events[earlier.event.index() + 1..request.event.index()];
        let only_talk = between.iter().all(|it| matches!(it.kind, EventKind::Reply(_) | EventKind::Stop(_)));
        only_talk.then(|| format!(", after their {}", self.quote(earlier)))
    }

    fn resumed(&self, request: &Message) -> Option<String> {
        let mut earlier = request.resumes().then(|| self.material.timeline.requests().rev())?;
        let earlier =
            earlier.find(|it| it.event < request.event && it.gives_a_task() && !it.resumes() && !it.is_question())?;
        Some(format!(", which resumes their {}", self.quote(earlier)))
    }

    /// "I meant the other file" corrects how the agent took the request before it.
    fn clarified(&self, request: &Message) -> Option<String> {
        let (timeline, clarifies) = (&self.material.timeline, Cues::of(request.opening()).has(Cue::Clarifying));
        let earlier = timeline.requests().rev().find(|it| clarifies && it.event < request.event)?;
        let answer = timeline.replies().find(|(reply, _)| (earlier.event..request.event).contains(reply));
        let answer = answer.map(|(reply, text)| {
            let text = self.material.excerpt(&text.load(), REQUEST_CHARACTERS);
            format!(", to which the agent had said \"{text}\" [{reply}]")
        });
        Some(format!(", which clarifies their {}{}", self.quote(earlier), answer.unwrap_or_default()))
    }

    pub(super) fn quote(&self, message: &Message) -> String {
        let mut text = self.material.clean(&message.text);
        if message.source == Source::Template && !message.is_request()
            || message.source == Source::Paste && pastes::is_document(&text)
        {
            text.truncate(text.find('\n').unwrap_or(text.len()));
        }
        let items = questions::numbered_items(&text);
        if text.len() > REQUEST_CHARACTERS && items.len() > 1 && message.source == Source::Person {
            let opening = prose::shorten(&prose::one_line(&text), REQUEST_CHARACTERS / 2);
            return format!("\"{opening}\" [{}], which lists {}", message.event, listed(&items));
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
