//! A brief for an adversarial review: what was asked, where the change is, and what its author claims.
//!
//! The author's reasoning stays out, since a reviewer who has read it tends to follow it.

use super::sheet::Sheet;
use crate::document::{Body, Heading, Item, ItemKind, Section, Source, Step};
use crate::draft::checks::Checks;
use crate::draft::files::Edits;
use crate::draft::goal;
use crate::draft::inheritance::Inheritance;
use crate::draft::material::Material;
use crate::git::{CommitId, Git};
use crate::render;
use crate::text::cues::{Cue, Cues};
use crate::text::prose;
use crate::timeline::handoff_talk::asks_for_fork;
use crate::timeline::{Role, plain_sentences};

const STANCE: &str = "You did not write this change. Assume that it is wrong, and look for the input or the requirement \
    that shows it. Report what you find, and change nothing.";
const NEXT_ACTION: &str = "Read the diff, hold it against the goal and the constraints, and try to refute each claim \
    under Hypotheses by running it.";
const REASONING: [Heading; 6] = [
    Heading::Hypotheses,
    Heading::Decisions,
    Heading::Findings,
    Heading::FailedAttempts,
    Heading::DurableContext,
    Heading::SessionState,
];
/// The closing replies of this many requests hold the claims.
const RECENT_REQUESTS: usize = 3;
const MOST_CLAIMS: usize = 10;

/// The request for this review is no part of the work under review.
pub fn set_aside_request(material: &mut Material) {
    let timeline = &mut material.timeline;
    if let [_, .., last] = &timeline.messages[..]
        && (asks_for_fork(&last.text) || last.text.len() < 120 && Cues::of(&last.text).has(Cue::Review))
    {
        let request = last.event;
        timeline.work_end = timeline.work_end.min(request.index());
        material.recast(request, Role::AboutHandoff);
    }
}

/// Fills the sheet, and gives the title.
pub fn brief(
    sheet: &mut Sheet,
    focus: Option<&str>,
    inheritance: Option<&Inheritance>,
    standing: &Body,
    notices: &mut Vec<String>,
) -> String {
    let material = sheet.material;
    let noted_claims = take_claims(sheet, notices);
    let stance = Item::paragraph(STANCE);
    sheet.body.prepend(
        Heading::Goal,
        focus.map(|focus| Item::new(ItemKind::Focus, Source::Notes, focus)).into_iter().chain([stance]),
    );
    sheet.body.extend(Heading::Goal, goal::requests(material, false, inheritance.map(Inheritance::goal)));
    sheet.next_action_or(Item::action(Step::Other, NEXT_ACTION, "this is a review"));

    let mut gathered = Body::default();
    gathered.extend(Heading::Constraints, standing.items(Heading::Constraints).iter().cloned());
    gathered.extend(Heading::Constraints, goal::constraints(material, |_| true));
    gathered.extend(Heading::Files, diff(material));
    let mut checks = Checks::of(material, sheet.is_present).body(material);
    for heading in [Heading::Unresolved, Heading::Verify] {
        gathered.extend(heading, checks.take(heading));
    }
    let claims = if noted_claims.is_empty() { claims_in_replies(material) } else { noted_claims };
    let claims = claims.into_iter().chain(checks.take(Heading::VerifiedFacts));
    let to_refute = |claim: Item| Item::statement(format!("Claim to refute: {}", render::block(&claim).text()));
    gathered.extend(Heading::Hypotheses, claims.map(to_refute));
    sheet.add(gathered);
    let timeline = &material.timeline;
    sheet.quote(material.passages(|event| timeline.message_at(event).is_some()), None);
    sheet.edits = Edits::of(material);
    let subject = focus.map(String::from).or_else(|| Some(material.title()?.text));
    format!("Review: {}", subject.as_deref().unwrap_or("the session's work"))
}

/// Takes the claims out of the notes, whether their evidence held or not, and drops the reasoning.
fn take_claims(sheet: &mut Sheet, notices: &mut Vec<String>) -> Vec<Item> {
    let (mut claims, mut withheld) = (Vec::new(), Vec::new());
    sheet.body.revise(|section, item| {
        let is_claim = [Heading::VerifiedFacts, Heading::Completed].iter().any(|heading| *section == (*heading).into())
            || *section == Heading::Hypotheses.into() && item.doubt.is_some();
        let is_reasoning = !matches!(section, Section::Known(heading) if !REASONING.contains(heading));
        match (is_claim, is_reasoning) {
            (true, _) => claims.push(item),
            (_, true) => withheld.push(section.title()),
            _ => return Some(item),
        }
        None
    });
    withheld.dedup();
    notices.extend(
        (!withheld.is_empty()).then(|| format!("Withheld from the reviewer as reasoning: {}.", withheld.join(", "))),
    );
    claims
}

/// The sentences of the latest closing replies that say what was achieved, without their reasons.
fn claims_in_replies(material: &Material) -> Vec<Item> {
    let timeline = &material.timeline;
    let recent = timeline.replies().take_while(|(event, _)| *event >= timeline.recent_since(RECENT_REQUESTS));
    let mut claims = Vec::new();
    for (event, text) in recent.filter(|(event, _)| timeline.closes_turn(*event)) {
        let doubt = material.ledger.doubt(event);
        let sentences = plain_sentences(&material.clean(&text.load()));
        let stated = sentences.iter().map(|(sentence, _)| without_reason(sentence)).filter(|it| is_claim(it));
        claims.extend(stated.map(|claim| Item {
            doubt: doubt.as_ref().filter(|doubt| doubt.claim.contains(claim)).map(|doubt| doubt.kind.on_item()),
            ..Item::statement(format!("\"{}\"", prose::shorten(claim, 240))).at(event)
        }));
    }
    claims.truncate(MOST_CLAIMS);
    claims
}

/// Up to the first word, or in a script without spaces the first clause, that opens a reason.
fn without_reason(sentence: &str) -> &str {
    let mut breaks = sentence.match_indices([' ', '，', '、']).map(|(at, _)| at);
    let reason = breaks.find(|&at| Cues::of(&sentence[at..]).opens_with(Cue::Reason));
    sentence[..reason.unwrap_or(sentence.len())].trim_end_matches(',')
}

fn is_claim(sentence: &str) -> bool {
    let cues = Cues::of(sentence);
    !sentence.ends_with(['?', ':']) && sentence.len() > 12 && (cues.has(Cue::Achieved) || cues.has(Cue::Working))
}

/// The command that shows all that changed since the session began, committed or not.
fn diff(material: &Material) -> Option<Item> {
    let git = Git::open(&material.context.env, &material.paths.root)?;
    let session = material.session;
    let recorded = session.commit.as_deref().and_then(CommitId::parse).and_then(|commit| git.resolve(&commit));
    let at_start = || git.tip_at(None, session.events.iter().find_map(|event| event.time)?);
    let base = recorded.or_else(at_start).or_else(|| git.head())?;
    let command = prose::code(&format!("git diff {}", base.short()));
    Some(Item::statement(format!(
        "The diff: {command}. New files are not in it until they are added: `git status --short` lists them."
    )))
}
