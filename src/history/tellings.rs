//! The parts of a sentence that tell an agent how to work, each reduced to what it is about.

use std::collections::BTreeSet;

use crate::text::cues::{Cue, Cues};
use crate::text::words;
use crate::timeline::binding::{self, Lifetime};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    /// "Docker is not available."
    Lacks,
    /// "Don't amend commits."
    Forbids,
    /// "Always run the linter."
    Demands,
    /// "… in separate commits": said with a task, and worded as no rule.
    Divides,
}

pub struct Telling<'a> {
    /// The sentence, or the clause of it where the rest is a task.
    pub text: &'a str,
    pub stance: Stance,
    pub subject: BTreeSet<String>,
}

pub fn in_sentence(sentence: &str) -> Vec<Telling<'_>> {
    let lifetime = binding::lifetime(sentence);
    let is_standing = lifetime == Some(Lifetime::Standing);
    let of_clause = |clause| {
        let cues = Cues::of(clause);
        let stance = match () {
            () if cues.has(Cue::Unavailable) => Stance::Lacks,
            () if cues.has(Cue::Prohibition) && lifetime.is_some() => Stance::Forbids,
            () if cues.has(Cue::Obligation) && is_standing => Stance::Demands,
            () => {
                return division(&cues).map(|subject| Telling {
                    text: str::trim(clause),
                    stance: Stance::Divides,
                    subject,
                });
            }
        };
        Some(Telling { text: sentence, stance, subject: subject(&cues) })
    };
    let mut tellings: Vec<_> = binding::clauses(sentence).filter_map(of_clause).collect();
    // "Use pnpm, not npm" is a rule only as a whole.
    if tellings.is_empty() && is_standing {
        tellings.push(Telling { text: sentence, stance: Stance::Demands, subject: subject(&Cues::of(sentence)) });
    }
    tellings.retain(|telling| !telling.subject.is_empty());
    tellings
}

/// The stems of "separate commits" or "a new branch".
fn division(cues: &Cues) -> Option<BTreeSet<String>> {
    let with_unit = |manner: std::ops::Range<usize>| {
        let unit = cues.places(Cue::VersionControl).find(|unit| unit.start.abs_diff(manner.end) <= 1)?;
        Some(stems(&cues.words[manner.start..unit.end]))
    };
    cues.places(Cue::Manner).find_map(with_unit)
}

/// Without the words that make it a rule.
fn subject(cues: &Cues) -> BTreeSet<String> {
    use Cue::{Convention, Filler, Negation, Nudge, Obligation, Pointing, Prohibition, Sweeping, Unavailable};
    stems(&cues.without_any(&[
        Prohibition,
        Obligation,
        Unavailable,
        Convention,
        Negation,
        Sweeping,
        Nudge,
        Filler,
        Pointing,
    ]))
}

pub fn stems(text: &str) -> BTreeSet<String> {
    let mut stems = BTreeSet::new();
    words::each_stem(text, |stem| stems.extend([stem.to_owned()]));
    stems
}

impl Telling<'_> {
    /// Whether most of each subject is in the other. What is lacking is named by few words, so there half is enough.
    pub fn repeats(&self, other: &Self) -> bool {
        let shared = self.subject.intersection(&other.subject).count();
        let (fewer, more) = (self.subject.len().min(other.subject.len()), self.subject.len().max(other.subject.len()));
        self.stance == other.stance
            && if self.stance == Stance::Lacks { shared * 2 >= fewer && shared * 4 >= more } else { shared * 2 > more }
    }
}
