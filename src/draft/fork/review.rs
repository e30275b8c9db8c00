//! A brief for an adversarial review: what was asked, where the change is, and what its author claims.
//!
//! The author's reasoning stays out, since a reviewer who has read it tends to follow it.

use super::Sheet;
use super::sent::asks_for_fork;
use crate::document::{Body, Heading, Item, Section, words};
use crate::draft::abridge;
use crate::draft::checks::Checks;
use crate::draft::constraints::Constraints;
use crate::draft::files::Edits;
use crate::draft::inheritance::Inheritance;
use crate::draft::material::Material;
use crate::draft::person::{Person, Role};
use crate::draft::requests::{self, Goal};
use crate::evidence::DoubtKind;
use crate::git::{CommitId, Git};
use crate::session::{EventKind, EventNumber};
use crate::text::prose;

/// How a review's title opens.
pub const TITLE: &str = "Review: ";
const STANCE: &str = "You did not write this change. Assume that it is wrong, and look for the input or the requirement \
    that shows it. Report what you find, and change nothing.";
const NEXT_ACTION: &str = "Read the diff, hold it against the goal and the constraints, and try to refute each claim \
    under Hypotheses by running it.";
const REASONING: [Heading; 5] =
    [Heading::Hypotheses, Heading::Decisions, Heading::FailedAttempts, Heading::DurableContext, Heading::SessionState];
/// The closing replies of this many requests hold the claims.
const RECENT_REQUESTS: usize = 3;
const MOST_CLAIMS: usize = 10;
/// Words by which a sentence says what the code now does.
const CLAIM_WORDS: &str = "added|all|done|fixed|fixes|green|handles|implemented|no longer|now|pass|passed|passes|passing|\
    removed|returns|safe|supports|unchanged|verified|works";
/// What follows one of these is the author's reasoning.
const REASONS: [&str; 8] =
    [" because ", ", since ", " so that ", ", so ", ", which means ", ", ponieważ ", ", тому що ", "，因为"];

/// Fills the sheet, and gives the title.
pub fn brief(
    sheet: &mut Sheet,
    focus: Option<&str>,
    inheritance: Option<&Inheritance>,
    standing: &Body,
    notices: &mut Vec<String>,
) -> String {
    let material = sheet.material;
    let mut person = Person::of(material);
    let asks_for_review = |text: &str| asks_for_fork(text) || text.len() < 120 && words(text).contains("review");
    if let [_, .., last] = &mut person.messages[..]
        && asks_for_review(last.text)
    {
        last.role = Role::AboutHandoff;
        person.work_end = person.work_end.min(last.event.index());
    }
    person.messages.retain(|message| message.role != Role::AboutHandoff);
    let noted_claims = take_claims(sheet, notices);

    let noted_goal = sheet.body.take(Heading::Goal);
    let goal = Goal::of(material, &person, false, inheritance.map(Inheritance::goal));
    let lead = [focus.map(|focus| format!("Focus: {focus}")), Some(format!("{STANCE} Its author was asked for this:"))];
    let lead = lead.into_iter().flatten().map(|line| Item::sentence(&line));
    sheet.body.extend(Heading::Goal, lead.chain(noted_goal).chain(goal.items.clone()));
    sheet.next_action_or(NEXT_ACTION);

    let mut gathered = Body::default();
    let constraints = Constraints::of(material, &person);
    gathered.extend(Heading::Constraints, standing.items(Heading::Constraints).iter().cloned());
    gathered.extend(Heading::Constraints, constraints.items(&goal.items));
    gathered.extend(Heading::Requests, requests::others(material, &person, &goal, &constraints));
    gathered.extend(Heading::Files, diff(material));
    let mut checks = Checks::of(material, &person, sheet.is_present).body(material);
    for heading in [Heading::Unresolved, Heading::Verify] {
        gathered.extend(heading, checks.take(heading));
    }
    let claims = if noted_claims.is_empty() { claims_in_replies(material, &person) } else { noted_claims };
    let claims =
        claims.into_iter().chain(checks.take(Heading::VerifiedFacts).iter().map(Item::text).collect::<Vec<_>>());
    gathered.extend(Heading::Hypotheses, claims.map(|claim| Item::bullet(&format!("Claim to refute: {claim}"))));
    sheet.add(gathered);
    sheet.edits = Edits::of(material);
    let subject = focus.map(String::from).or_else(|| Goal::topic(material, &person));
    format!("{TITLE}{}", subject.as_deref().unwrap_or("the session's work"))
}

/// Takes the claims out of the notes, whether their evidence held or not, and drops the reasoning.
fn take_claims(sheet: &mut Sheet, notices: &mut Vec<String>) -> Vec<String> {
    let demoted: Vec<_> = (sheet.findings.iter())
        .filter_map(|finding| match finding {
            crate::draft::Finding::Demoted { text, .. } => Some(text.as_str()),
            _ => None,
        })
        .collect();
    let (mut claims, mut withheld) = (Vec::new(), Vec::new());
    sheet.body.revise(|section, item| {
        let is_claim = [Heading::VerifiedFacts, Heading::Completed].iter().any(|heading| *section == (*heading).into())
            || *section == Heading::Hypotheses.into() && demoted.iter().any(|text| item.text().starts_with(text));
        let is_reasoning = !matches!(section, Section::Known(heading) if !REASONING.contains(heading));
        match (is_claim, is_reasoning) {
            (true, _) => claims.push(item.text()),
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
fn claims_in_replies(material: &Material, person: &Person) -> Vec<String> {
    let events = &material.session.events[..person.work_end];
    let closes_turn =
        |index: usize| events.get(index + 1).is_none_or(|next| matches!(next.kind, EventKind::Said { .. }));
    let mut claims = Vec::new();
    for index in (person.recent_since(RECENT_REQUESTS).index()..events.len()).rev().filter(|&index| closes_turn(index))
    {
        let EventKind::Reply(text) = &events[index].kind else { continue };
        let (event, text) = (EventNumber::at(index), material.clean(&text.load()));
        let doubt = material.ledger.doubt(event);
        let sentences: Vec<_> = abridge::typed(&text).into_iter().flat_map(abridge::sentences).collect();
        let mut stated: Vec<_> =
            sentences.iter().map(|sentence| without_reason(sentence)).filter(|it| is_claim(it)).collect();
        // In another language, the opening sentence most often says what was done.
        stated.extend(sentences.first().filter(|_| stated.is_empty() && !text.is_ascii()).map(|it| without_reason(it)));
        claims.extend(stated.into_iter().map(|claim| {
            let remark = match doubt.as_ref().filter(|doubt| doubt.claim.contains(claim)).map(|doubt| doubt.kind) {
                Some(DoubtKind::Contradicted(by)) => format!(" {} by [{by}].", crate::document::marks::CONTRADICTED),
                Some(_) => " No check on the final files shows it.".into(),
                None => String::new(),
            };
            format!("\"{}\" [{event}]{remark}", material.excerpt(claim.trim_start_matches(['-', '*', ' ']), 240))
        }));
    }
    claims.truncate(MOST_CLAIMS);
    claims
}

fn without_reason(sentence: &str) -> &str {
    REASONS.iter().fold(sentence, |claim, reason| claim.split(reason).next().unwrap_or(claim)).trim_end_matches(',')
}

fn is_claim(sentence: &str) -> bool {
    let spaced = format!(" {} ", words(sentence));
    !sentence.ends_with(['?', ':'])
        && spaced.matches(' ').count() > 3
        && CLAIM_WORDS.split('|').any(|word| spaced.contains(&format!(" {word} ")))
}

/// The command that shows all that changed since the session began, committed or not.
fn diff(material: &Material) -> Option<Item> {
    let git = Git::open(&material.context.env, &material.paths.root)?;
    let session = material.session;
    let recorded = session.commit.as_deref().and_then(CommitId::parse).and_then(|commit| git.resolve(&commit));
    let at_start = || git.tip_at(None, session.events.iter().find_map(|event| event.time)?);
    let base = recorded.or_else(at_start).or_else(|| git.head())?;
    let command = prose::code(&format!("git diff {}", base.short()));
    Some(Item::bullet(&format!(
        "The diff: {command}. New files are not in it until they are added: `git status --short` lists them."
    )))
}
