//! The action after a turn that did not come to its end: the step in hand, those that follow it, and what they are for.

use super::Situation;
use super::in_hand::InHand;
use super::progress::{LATEST_REPLIES, Progress};
use crate::document::{Item, Source, Step};
use crate::session::{Event, EventKind, Occasion, Relay, Stop};
use crate::text::cues::{Cue, Cues};
use crate::timeline::{Message, Role, binding};

impl Situation<'_> {
    /// Why the last turn did not come to its end.
    pub(super) fn cut_short(&self) -> Option<&'static str> {
        let timeline = &self.material.timeline;
        Some(match &timeline.work().next_back()?.1.kind {
            EventKind::Reply(text) if timeline.ends_turn_with(text) => return None,
            EventKind::Plan(_) if !timeline.is_last_plan_approved() => return None,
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
        let (reason, progress) = (self.cut_short()?, Progress::of(self.material, self.checks));
        let title = &self.title.text;
        let Some(asked) = self.asked().or_else(|| progress.failing.map(|_| format!("the work on \"{title}\""))) else {
            let handed = self.handed_action(&format!("the session was handed this action, and {reason}"));
            let in_hand = self.steps_in_hand(&progress, true).into_iter().map(InHand::into_text);
            let steps: Vec<_> = [format!("Go on with \"{title}\".")].into_iter().chain(in_hand).collect();
            return handed.or_else(|| Some(Item::action(Step::Other, steps.join(" "), reason)));
        };
        let step = progress.failing.map_or(Step::Other, |run| Step::Check(run.check.clone()));
        Some(Item::action(step, self.sentences(&progress, asked).join(" "), reason))
    }

    /// The most concrete step leads. Where there is none, what was `asked` does.
    fn sentences(&self, progress: &Progress, mut asked: String) -> Vec<String> {
        let ahead = self.steps_ahead(progress);
        let in_hand = self.steps_in_hand(progress, ahead.is_empty());
        let names_no_step =
            matches!(in_hand[..], [InHand::Behind(_)]) && self.open_todos().is_none() && !self.is_delivered(progress);
        let mut in_hand: Vec<_> = in_hand.into_iter().map(InHand::into_text).collect();
        let relation =
            if self.is_delivered(progress) || self.has_gone_far_on_a_yes() { "follows" } else { "is part of" };
        let mut part_of = format!("That {relation} {asked}.");
        match self.added_words(&asked, progress) {
            Some(words) if progress.is_begun() => {
                part_of = format!("The turn began with {asked}, and the person added {words}.");
                asked += &format!(", to which the person added {words}");
            }
            Some(words) => in_hand.insert(0, format!("Follow the person's last words: {words}.")),
            None => {}
        }
        let routine = progress.prompt.filter(|it| only_hands_in(it)).map(|_| self.owed_routine(progress));
        match (in_hand.len(), routine) {
            (0, Some(steps)) if !steps.is_empty() => vec![format!("Now {}.", steps.join(", and ")), part_of],
            (0, _) => [vec![format!("Take up {asked}.")], ahead].concat(),
            (1, _) if names_no_step => {
                let prompt = progress.prompt.filter(|it| it.is_request() && asks_for_edits(it));
                let is_untouched = prompt.is_some_and(|it| !self.material.timeline.has_edited_after(it.event));
                let state = if is_untouched { " No file is edited for it yet." } else { "" };
                [vec![format!("Go on with {asked}.{state}")], in_hand, ahead].concat()
            }
            _ => [in_hand, ahead, vec![part_of]].concat(),
        }
    }

    /// The agent may have left the course that the person agreed to.
    fn has_gone_far_on_a_yes(&self) -> bool {
        let timeline = &self.material.timeline;
        let yes = timeline.latest_prompt().filter(|it| it.role == Role::Response);
        yes.zip(timeline.replies().nth(LATEST_REPLIES)).is_some_and(|(yes, (reply, _))| reply > yes.event)
    }

    /// The work for the turn's prompt was committed and reported, and then a notice set the agent going again.
    fn is_delivered(&self, progress: &Progress) -> bool {
        let (material, Some(commit)) = (self.material, self.material.activity.commits.last()) else { return false };
        let is_notice = |it: &Event| matches!(it.kind, EventKind::Relayed { origin: Relay::Notice, .. });
        let later = &material.session.events[commit.event.index()..];
        progress.prompt.is_some_and(|prompt| prompt.event < commit.event)
            && later.windows(2).any(|pair| matches!(pair[0].kind, EventKind::Reply(_)) && is_notice(&pair[1]))
    }

    /// What the person added to the request in hand while the agent worked, unless `asked` or a later plan has it.
    /// A refusal soon passes.
    fn added_words(&self, asked: &str, progress: &Progress) -> Option<String> {
        let timeline = &self.material.timeline;
        let lately = timeline.replies().nth(LATEST_REPLIES).map(|(event, _)| event);
        let latest = timeline.messages.iter().rev().take(2).take_while(|it| {
            let adds = matches!(it.role, Role::Rule | Role::Refusal) || *it.occasion == Occasion::MidTurn;
            adds && *it.occasion != Occasion::PlanFeedback
                && Some(it.event) > progress.prompt.map(|it| it.event)
                && timeline.plan_after(Some(it.event)).is_none()
                && (it.is_request() || Some(it.event) > lately)
        });
        let added = latest.filter(|it| !asked.contains(&self.quote(it))).map(|it| {
            let refused = timeline.refused_call(it.event, &|text| self.material.clean(text));
            let refused = refused.filter(|_| it.role == Role::Refusal).map(|call| format!(", refusing {call}"));
            (it, refused.unwrap_or_default())
        });
        let mut added: Vec<_> = added.collect();
        added.dedup_by(|(one, refused), (other, also_refused)| one.text == other.text && refused == also_refused);
        let worded: Vec<_> = added.into_iter().map(|(message, refused)| self.quote(message) + &refused).collect();
        (!worded.is_empty()).then(|| worded.join(", after "))
    }
}

/// "Commit and push", but not "commit and update the changelog".
fn only_hands_in(prompt: &Message) -> bool {
    let hands_in = |order: Cues| {
        order.words.is_empty() || [Cue::Committing, Cue::Pushing, Cue::Proposing].iter().any(|cue| order.has(*cue))
    };
    prompt.role == Role::Routine && binding::bare_orders(&prompt.orders()).all(hands_in)
}

fn asks_for_edits(request: &Message) -> bool {
    request.source == Source::Plan || Cues::of(request.opening()).has(Cue::Mending)
}
