//! Only facts whose evidence holds stay facts.

use super::finding::Finding;
use super::material::Material;
use super::notes;
use crate::document::citation::{self, Citation};
use crate::document::{Body, Heading, Item};
use crate::evidence::grade::{self, Grade, Mark};

/// Moves the facts that do not hold to the hypotheses, and marks any other line whose citation fails.
pub fn grade_notes(material: &Material, body: &mut Body, findings: &mut Vec<Finding>) {
    let mut demoted = Vec::new();
    let mut graded = |item: Item| match grade::grade(&item.text(), &material.grounds()) {
        Grade::Holds { .. } => Ok(item),
        Grade::Demoted { mark, why, settle } => {
            let why = material.excerpt(&why, 400);
            let advice = if Citation::all_in(&item.text()).is_empty() {
                format!(" End it with {}.", citation::FORMS)
            } else {
                String::new()
            };
            let settle = settle.map(|command| material.clean(&command));
            findings.push(Finding::Demoted { text: item.text(), mark, why: format!("{why}{advice}"), settle });
            Err(marked(&item, mark, &why))
        }
    };
    let facts = body.take(Heading::VerifiedFacts);
    body.revise(|section, item| {
        let cites = *section != Heading::Hypotheses.into()
            && item.code().is_none()
            && !Citation::all_in(&item.text()).is_empty();
        Some(if cites { graded(item).unwrap_or_else(|marked| marked) } else { item })
    });
    for fact in facts.into_iter().flat_map(single_facts) {
        match if notes::is_subheading(&fact) { Ok(fact) } else { graded(fact) } {
            Ok(fact) => body.push(Heading::VerifiedFacts, fact),
            Err(marked) => demoted.push(marked),
        }
    }
    let hypotheses = body.take(Heading::Hypotheses);
    body.extend(Heading::Hypotheses, demoted.into_iter().chain(hypotheses));
}

pub fn marked(fact: &Item, mark: Mark, why: &str) -> Item {
    fact.with_remark(&format!("**{mark}**. {why}"))
}

/// One citation must not vouch for its neighbours, in a paragraph of facts or a nested list.
fn single_facts(item: Item) -> Vec<Item> {
    if item.code().is_some() || !item.markdown().contains('\n') {
        return vec![item];
    }
    let mut facts = vec![String::new()];
    for line in item.text().lines() {
        let bullet = line.trim_start().strip_prefix(['-', '*']).filter(|rest| rest.starts_with(' '));
        let is_whole =
            facts.last().is_some_and(|fact| !Citation::all_in(fact).is_empty()) && !line.trim_start().starts_with('(');
        match facts.last_mut() {
            Some(fact) if bullet.is_none() && !is_whole => *fact += &format!("\n{line}"),
            _ => facts.push(bullet.unwrap_or(line).to_owned()),
        }
    }
    facts.iter().filter(|fact| !fact.trim().is_empty()).map(|fact| Item::bullet(fact)).collect()
}
