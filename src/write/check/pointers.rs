//! Citations, links and paths that lead nowhere. Nothing outside the project is looked at.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;

use super::{HandoffFault, Page, Rule};
use crate::document::citation::{Citation, Part, Place};
use crate::document::{Heading, Pointer};
use crate::evidence::drift::Worktree;
use crate::evidence::grade::{commit_fault, place_fault};
use crate::git::Git;
use crate::markdown::LinkKind;
use crate::settings::Context;
use crate::store::Store;
use crate::text::languages::WordList;

const FIX: &str = "Point at where it is now, or drop the pointer.";
const MOST_WALKED: usize = 20_000;
/// Each commit and each handoff costs a search, so only this many of either are looked up.
const MOST_LOOKED_UP: usize = 100;

/// `folder` holds the document.
pub(super) fn dead(context: &Context, root: &Path, folder: &Path, page: &Page) -> Vec<HandoffFault> {
    let Some(tree) = Worktree::open(context, root) else { return Vec::new() };
    let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    // A path is good if it is so from the project's top or from the document.
    let fault = |place: &Place| {
        let beside = Place { path: folder.join(&place.path).display().to_string(), part: place.part.clone() };
        let is_beside = tree.resolve(&place.path).is_none() && tree.resolve(&beside.path).is_some();
        place_fault(&tree, if is_beside { &beside } else { place })
    };
    let is_inside = |path: &str| {
        !path.starts_with('~')
            && folder.join(path).to_str().and_then(|beside| tree.relative(beside)).or(tree.relative(path)).is_some()
    };
    let lines: BTreeMap<_, _> = page.lines().filter(|&(offset, line)| is_vouched_for(page, offset, line)).collect();
    // The text near `offset` on its line, if that is one of `lines`.
    let line_around = |offset: usize| {
        let (start, line) = lines.range(..=offset).next_back().filter(|(start, line)| offset < *start + line.len())?;
        let at = offset - start;
        Some(&line[line.floor_char_boundary(at.saturating_sub(400))..line.floor_char_boundary(at + 400)])
    };
    let mut faults: Vec<(usize, String)> = Vec::new();
    let (mut commits, mut handoffs) = (BTreeMap::new(), BTreeMap::new());
    for (&offset, line) in &lines {
        let cited = Citation::all_in(line).into_iter().filter_map(|citation| match citation {
            Citation::File(place) => fault(&place),
            Citation::Commit(hash) if commits.len() < MOST_LOOKED_UP => {
                let found = commits.entry(hash).or_insert_with_key(|hash| commit_fault(context, root, hash));
                found.clone().map(|(_, why)| why)
            }
            _ => None,
        });
        faults.extend(cited.map(|why| (offset, why)));
        for handoff in Pointer::all_in(line).filter_map(|(_, pointer)| pointer.handoff) {
            if handoffs.len() < MOST_LOOKED_UP
                && !*handoffs.entry(handoff.clone()).or_insert_with(|| Store::holding(context, &handoff).is_some())
            {
                faults.push((offset, format!("This machine has no handoff `{handoff}`.")));
            }
        }
    }
    for link in page.outline.links.iter().filter(|link| !matches!(link.kind, LinkKind::Reference { .. })) {
        let Some(target) = link.local().filter(|_| line_around(link.bytes.start).is_some()) else { continue };
        let anchor = target.anchor.map_or(String::new(), |anchor| format!("#{anchor}"));
        let why = match target.path.as_str() {
            "" => (!page.outline.anchors().any(|(known, _)| Some(known) == anchor.get(1..)))
                .then(|| format!("This document has no section {}.", crate::text::prose::code(&anchor))),
            path => is_inside(path).then(|| fault(&Place::parse(&format!("{path}{anchor}")))).flatten(),
        };
        faults.extend(why.map(|why| (link.bytes.start, why)));
    }
    let all_files = LazyCell::new(|| {
        Git::open(&context.env, root).and_then(|git| git.files()).unwrap_or_else(|| tree.walk(MOST_WALKED))
    });
    for span in &page.outline.code_spans {
        let Some(line) = line_around(span.start) else { continue };
        let place = named_place(page.text[span.clone()].trim_matches('`'), page.meaning_at(span.start), line);
        // People leave leading folders out.
        let is_shortened = |path: &str| {
            tree.resolve(path).is_none() && all_files.iter().any(|file| file != path && Path::new(file).ends_with(path))
        };
        let place = place.filter(|place| is_inside(&place.path));
        faults.extend(
            place.and_then(|place| fault(&place).filter(|_| !is_shortened(&place.path))).map(|why| (span.start, why)),
        );
    }
    faults.into_iter().map(|(offset, why)| Rule::DeadPointer.at(page.outline.line_at(offset), why, FIX)).collect()
}

/// Somebody's quoted words and a demoted fact stay as they were, whatever they point at.
fn is_vouched_for(page: &Page, offset: usize, line: &str) -> bool {
    let is_ours = page.front_matter.is_some_and(|front_matter| front_matter.value("handoff").is_some());
    let is_quote = is_ours && line.trim_start().starts_with('>');
    !is_quote && !matches!(page.meaning_at(offset), Some(Heading::Hypotheses | Heading::Requests))
}

/// The file that a code span names, if it evidently names one that should be there.
fn named_place(span: &str, section: Option<Heading>, line: &str) -> Option<Place> {
    static NOT_THERE: WordList = WordList::named("missing file");
    let is_path_like = |mark: char| mark.is_alphanumeric() || "_-./:#".contains(mark);
    let place = Some(span).filter(|span| span.chars().all(is_path_like) && !span.contains("://")).map(Place::parse)?;
    let (stem, extension) = place.path.rsplit_once('.')?;
    let is_extension = (1..=5).contains(&extension.len())
        && extension.starts_with(|first: char| first.is_ascii_lowercase())
        && extension.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    // `example.com/a.js`, `…/a.js` and `example.com:443` are no paths of the project.
    let is_host = |name: &str| [".com", ".org", ".net", ".io", ".dev"].iter().any(|ending| name.ends_with(ending));
    let is_address = place.path.split('/').next().is_some_and(is_host) || place.path.contains("...");
    let has_line = matches!(place.part, Some(Part::Line(_)));
    let is_clear = stem.contains('/') || has_line || extension == "md" || section == Some(Heading::Files);
    let may_be_planned = !has_line
        && section.is_some_and(|section| {
            use Heading::*;
            matches!(section, Goal | NextAction | Constraints | Unresolved | OpenDecisions | FailedAttempts)
        });
    let line = line.to_lowercase();
    let is_said_missing = NOT_THERE.phrases().any(|words| line.contains(words));
    (is_extension && is_clear && !stem.is_empty() && !is_address && !may_be_planned && !is_said_missing)
        .then_some(place)
}
