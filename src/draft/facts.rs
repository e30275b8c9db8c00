//! Only facts whose evidence holds stay facts.

use super::finding::Finding;
use super::material::Material;
use super::notes;
use crate::document::citation::{self, Citation};
use crate::document::{Body, Heading, Item, Section};
use crate::evidence::DoubtKind;
use crate::evidence::grade::{self, Grade};
use crate::markdown::Block;

/// Moves the facts that do not hold to the hypotheses, and marks any other line whose citation fails.
pub fn grade_notes(material: &Material, body: &mut Body, findings: &mut Vec<Finding>) {
    let mut demoted = Vec::new();
    // Each item, with whether it holds.
    let mut graded = |item: Item| match grade::grade(&item.statement_text(), &material.grounds()) {
        Grade::Holds { .. } => (item, true),
        Grade::Demoted { mark, why, settle } => {
            let why = material.excerpt(&why, 400);
            let advice =
                if item.citations().is_empty() { format!(" End it with {}.", citation::FORMS) } else { String::new() };
            let settle = settle.map(|command| material.clean(&command));
            findings.push(Finding::Demoted {
                text: item.statement_text(),
                mark,
                why: format!("{why}{advice}"),
                settle,
            });
            (item.doubted(mark.because(why)), false)
        }
    };
    let facts = body.take(Heading::VerifiedFacts);
    body.revise(|section, item| {
        let cites = *section != Heading::Hypotheses.into() && !item.citations().is_empty();
        Some(if cites { graded(item).0 } else { item })
    });
    // A label goes wherever its facts go.
    let (mut above_holding, mut above_demoted) = (None, None);
    for block in facts.iter().filter_map(Item::block).flat_map(single_facts) {
        let fact = Item::note(&block);
        if notes::is_subheading(&block) {
            demoted.extend(above_holding.take().and(above_demoted.take()));
            (above_holding, above_demoted) = (Some(fact.clone()), Some(fact));
            continue;
        }
        match graded(fact) {
            (fact, true) => body.extend(Heading::VerifiedFacts, above_holding.take().into_iter().chain([fact])),
            (marked, false) => demoted.extend(above_demoted.take().into_iter().chain([marked])),
        }
    }
    demoted.extend(above_holding.and(above_demoted));
    body.revise(|section, item| Some(with_claim_checked(material, section, item, findings)));
    body.prepend(Heading::Hypotheses, demoted);
}

/// "All tests pass" needs no citation to be held against the checks.
fn with_claim_checked(material: &Material, section: &Section, item: Item, findings: &mut Vec<Finding>) -> Item {
    let reports = matches!(
        section,
        Section::Own(_)
            | Section::Known(
                Heading::Completed | Heading::SessionState | Heading::DurableContext | Heading::Hypotheses
            )
    );
    let text = item.statement_text();
    let doubt = (reports && item.block().is_some_and(|block| block.code().is_none()) && item.citations().is_empty())
        .then(|| material.ledger.doubt_about(&text));
    let Some(doubt) = doubt.flatten().filter(|it| it.kind != DoubtKind::Unsupported).map(|it| it.kind.on_item()) else {
        return item;
    };
    findings.push(Finding::Demoted { text, mark: doubt.mark, why: doubt.why.clone(), settle: None });
    item.doubted(doubt)
}

/// One citation must not vouch for its neighbours, in a paragraph of facts or a nested list.
fn single_facts(item: Block) -> Vec<Block> {
    if item.code().is_some() || !item.markdown().contains('\n') {
        return vec![item];
    }
    if item.markdown().lines().all(|line| line.starts_with('|')) {
        let rows = item.markdown().lines().filter(|row| row.contains(char::is_alphanumeric));
        let mut rows = rows.map(|row| row.trim_matches(['|', ' ']).replace(" | ", ": "));
        let header = rows.next().map(|header| Block::sentence(&format!("**{header}**")));
        return header.into_iter().chain(rows.map(|row| Block::bullet(&row))).collect();
    }
    let text = item.text();
    let mut lines = text.lines().peekable();
    let has_nested = text.lines().nth(1).is_some_and(|line| line.trim_start().starts_with(['-', '*']));
    // A few words over a nested list are its subject, not a fact.
    let subject = lines.next_if(|line| {
        has_nested && (line.ends_with(':') || line.split(' ').count() < 3) && Citation::all_in(line).is_empty()
    });
    let subject = subject.map(|subject| format!("{}: ", subject.trim_end_matches(':'))).unwrap_or_default();
    let mut facts = vec![String::new()];
    for line in lines {
        let bullet = line.trim_start().strip_prefix(['-', '*']).filter(|rest| rest.starts_with(' '));
        let is_whole =
            facts.last().is_some_and(|fact| !Citation::all_in(fact).is_empty()) && !line.trim_start().starts_with('(');
        match facts.last_mut() {
            Some(fact) if bullet.is_none() && !is_whole => *fact += &format!("\n{line}"),
            _ => facts.push(format!("{subject}{}", bullet.unwrap_or(line).trim_start())),
        }
    }
    facts.iter().filter(|fact| !fact.trim().is_empty()).map(|fact| Block::bullet(fact)).collect()
}
