//! Finds past sessions by a few remembered words.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use super::digest::Summary;
use super::index::{Index, Row};
use super::passages::{Passage, Speaker};
use super::ranking::{self, Ranked};
use super::update::History;
use crate::error::{Error, Result};
use crate::redact::Redactor;
use crate::search::Query;
use crate::session::EventNumber;
use crate::sorting;
use crate::text::prose;
use crate::text::words::normalised;

/// At least this many of the best sessions have their passages opened, to see whose words stand in the query's order.
const OPENED: usize = 10;
const ORDER_WEIGHT: f64 = 0.4;
const SHOWN_PASSAGES: usize = 2;
const SHOWN_BYTES: usize = 280;

#[derive(Debug, Default)]
pub struct Filter {
    pub agent: Option<&'static str>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub branch: Option<String>,
    /// A file or a folder that the session edited in, by any whole steps of its path.
    pub file: Option<String>,
}

pub struct Found {
    pub hits: Vec<Hit>,
    pub matches: usize,
    pub searched: usize,
    /// Each word that was taken for a typo, and what for.
    pub corrections: Vec<Vec<String>>,
}

#[derive(Serialize)]
pub struct Hit {
    pub id: String,
    pub short_id: String,
    pub agent: String,
    pub title: String,
    pub time: Timestamp,
    pub folder: PathBuf,
    pub branch: Option<String>,
    /// Whether only the kept conversation is left.
    pub transcript_gone: bool,
    pub passages: Vec<Shown>,
}

#[derive(Serialize)]
pub struct Shown {
    pub pointer: String,
    pub speaker: &'static str,
    pub text: String,
}

impl History<'_> {
    /// The `limit` best sessions. Without `words`, the newest.
    pub fn search(&mut self, words: Option<&str>, filter: &Filter, limit: usize) -> Result<Found> {
        let redactor = Redactor::new(&self.context.settings)?;
        if let Some(words) = words.filter(|words| ranking::words_of(words).is_empty()) {
            return Err(Error::new(format!("`{}` holds no word to search for", redactor.clean(words)))
                .hint("give words that the session used, such as a name, a file or an error"));
        }
        self.ask(|index, rows| {
            let mut allowed = HashMap::new();
            for row in rows {
                if filter.allows(index, &row)? {
                    allowed.insert(row.number, row);
                }
            }
            match words {
                Some(words) => best(index, &allowed, words, limit, &redactor),
                None => {
                    let mut hits: Vec<_> = allowed.values().map(|row| Hit::of(row, Vec::new(), &redactor)).collect();
                    sorting::by_key(&mut hits, |hit| std::cmp::Reverse(hit.time));
                    hits.truncate(limit);
                    Ok(Found { hits, matches: allowed.len(), searched: allowed.len(), corrections: Vec::new() })
                }
            }
        })
    }
}

fn best(
    index: &Index,
    rows: &HashMap<i64, Row>,
    words: &str,
    limit: usize,
    redactor: &Redactor,
) -> rusqlite::Result<Found> {
    let terms = ranking::terms(index, words)?;
    let ranked = ranking::rank(&terms, &rows.values().map(|row| (row.number, row.size)).collect());
    let mut opened = Vec::new();
    for Ranked { session, score, places } in ranked.iter().take(limit.max(OPENED)) {
        let all = index.passages(*session)?;
        let mut passages: Vec<_> = places
            .iter()
            .filter_map(|&place| all.get(place))
            .map(|it| (share_in_order(words, &it.text), it.clone()))
            .collect();
        let order = passages.iter().map(|(order, _)| *order).fold(0.0, f64::max);
        sorting::by_key(&mut passages, |(order, _)| *order < 1.0);
        opened.push((score + ORDER_WEIGHT * order, &rows[session], passages));
    }
    sorting::by(&mut opened, |a, b| b.0.total_cmp(&a.0).then(b.1.summary.time.cmp(&a.1.summary.time)));
    let corrections: Vec<_> = terms.into_iter().map(|term| term.spellings).filter(|all| all.len() > 1).collect();
    let query = Query::new(&format!("{words} {}", corrections.concat().join(" ")));
    let hits = opened.into_iter().take(limit).map(|(_, row, passages)| {
        let mut events = HashSet::new();
        let passages =
            passages.iter().map(|(_, it)| it).filter(|it| it.speaker != Speaker::Title && events.insert(it.event));
        Hit::of(row, passages.take(SHOWN_PASSAGES).map(|it| Shown::of(it, &query, redactor)).collect(), redactor)
    });
    Ok(Found { hits: hits.collect(), matches: ranked.len(), searched: rows.len(), corrections })
}

/// The share of the query's pairs of neighbouring words that are neighbours in `text` too. A pasted error has them all.
fn share_in_order(query: &str, text: &str) -> f64 {
    let (query, text) = (normalised(query), normalised(text));
    let words: Vec<_> = query.split(' ').collect();
    let held = words.windows(2).filter(|pair| text.contains(&pair.join(" "))).count();
    held as f64 / (words.len() - 1).max(1) as f64
}

impl Filter {
    fn allows(&self, index: &Index, Row { number, summary, .. }: &Row) -> rusqlite::Result<bool> {
        let fits = self.agent.is_none_or(|agent| agent == summary.agent)
            && self.since.is_none_or(|since| summary.time >= since)
            && self.until.is_none_or(|until| summary.started < until)
            && (self.branch.is_none() || self.branch == summary.branch);
        let Some(file) = self.file.as_deref().filter(|_| fits) else { return Ok(fits) };
        let steps = |path: &str| format!("/{}/", path.replace('\\', "/").trim_start_matches("./").trim_matches('/'));
        let wanted = steps(file);
        let is_wanted = |path: &String| {
            let whole = summary.folder.join(path);
            steps(path).contains(&wanted) || whole.starts_with(file)
        };
        Ok(index.edited(*number)?.iter().any(is_wanted))
    }
}

impl Hit {
    fn of(row: &Row, passages: Vec<Shown>, redactor: &Redactor) -> Self {
        let Summary { id, short_id, agent, title, time, folder, branch, .. } = row.summary.clone();
        let transcript_gone = row.origin.stamp.is_empty() || !row.origin.transcript.exists();
        Self { id, short_id, agent, title: redactor.clean(&title), time, folder, branch, transcript_gone, passages }
    }

    /// "claude, 2 days ago, shop, main".
    pub fn facts(&self, now: Timestamp) -> String {
        let (folder, age) = (self.folder.to_string_lossy(), prose::age(self.time, now));
        let gone = self.transcript_gone.then_some("transcript deleted");
        let facts = [Some(&*self.agent), Some(&age), folder.rsplit(['/', '\\']).next(), self.branch.as_deref(), gone];
        prose::one_line(&crate::redact::printable(&facts.into_iter().flatten().collect::<Vec<_>>().join(", ")))
    }

    fn printable_id(&self) -> String {
        prose::shell_word(&prose::one_line(&crate::redact::printable(&self.short_id)))
    }
}

impl Shown {
    /// The caller's patterns apply too, which another project's sessions were not indexed by.
    fn of(passage: &Passage, query: &Query, redactor: &Redactor) -> Self {
        let text = prose::one_line(&redactor.clean(&passage.text));
        let range =
            query.best_passage(&text, 1, SHOWN_BYTES).map_or(0..text.floor_char_boundary(SHOWN_BYTES), |it| it.range);
        let mut shown = text[range.clone()].to_owned();
        if range.start > 0 {
            shown = format!(
                "…{}",
                shown.split_once(' ').filter(|(cut, _)| cut.len() < 20).map_or(&*shown, |(_, rest)| rest)
            );
        }
        shown += if range.end < text.len() { "…" } else { "" };
        Self { pointer: EventNumber::at(passage.event).to_string(), speaker: passage.speaker.label(), text: shown }
    }
}

impl Found {
    /// `fit` shortens a line to the reader's width.
    pub fn to_text(&self, now: Timestamp, fit: impl Fn(&str) -> String) -> String {
        let searched = prose::count(self.searched, "session");
        let Some(best) = self.hits.first() else {
            return if self.searched == 0 {
                "There is no session to search.\n".into()
            } else {
                format!("Nothing in {searched} matches.\n")
            };
        };
        let mut text: String = self
            .corrections
            .iter()
            .map(|all| format!("Took {} for {}.\n", prose::code(&all[0]), all[1..].join(" or ")))
            .collect();
        for hit in &self.hits {
            text +=
                &format!("{}\n{}\n", fit(&hit.title), fit(&format!("  {}  {}", hit.printable_id(), hit.facts(now))));
            text.extend(
                hit.passages
                    .iter()
                    .map(|it| format!("{}\n", fit(&format!("  [{}] {}: {}", it.pointer, it.speaker, it.text)))),
            );
            text.push('\n');
        }
        let (id, pointer) = (best.printable_id(), best.passages.first().map_or("e1", |passage| &passage.pointer));
        text + &format!(
            "{} of {} in {searched}.\nOpen:     handoff recall {pointer} --session {id}\nContinue: handoff pickup --session {id}\n",
            self.hits.len(),
            if self.matches == 1 {
                "1 match".into()
            } else {
                format!("{} matches", prose::grouped(self.matches as u64))
            },
        )
    }
}
