//! A document as it may leave this machine: in a committed copy, a thread or an export.

use std::path::Path;

use crate::document::citation::Citation;
use crate::document::{
    BUDGET, Body, Check, CheckAge, Document, Heading, Item, ItemKind, Mark, Outcome, Pointer, Ref, Source, Step,
};
use crate::select;
use crate::settings::Context;
use crate::sorting;
use crate::text::languages::WordList;
use crate::text::sentences::sentences;

/// A pointer after one of these is part of its sentence, as in "see [e8]".
static LEAD_TO_A_POINTER: WordList = WordList::named("before a pointer");
/// Where people's homes are, also on the machine that a transcript came from.
const HOMES: [&str; 4] = ["/home/", "/Users/", ":\\Users\\", ":/Users/"];

/// [`for_committing`], with its paths relative to `root`, the checkout that it was written in, or else to `~`.
pub fn for_sharing(context: &Context, root: &Path, document: &Document) -> Document {
    let places = Places::of(context, root);
    let mut copy = for_committing(document);
    for text in [&mut copy.title].into_iter().chain(&mut copy.meta.focus).chain(&mut copy.meta.baseline.unknown) {
        *text = places.general(text, "");
    }
    copy.body.revise(|_, item| Some(places.general_item(item)));
    copy
}

/// `text` with its paths as [`for_sharing`] has them.
pub fn without_local_paths(context: &Context, root: &Path, text: &str) -> String {
    Places::of(context, root).general(text, "")
}

/// Without the person's other words, with no more quotes than a pickup has, and without what leads into a
/// transcript or a store that only this machine has.
pub fn for_committing(document: &Document) -> Document {
    let mut copy = document.clone();
    copy.meta.pointers.clear();
    copy.body.take(Heading::Requests);
    copy.body.revise(|_, item| without_local_references(item));
    settle_checks(&mut copy.body);
    select::thin_passages(&mut copy, BUDGET);
    copy
}

fn without_local_references(mut item: Item) -> Option<Item> {
    let is_code = item.block().is_some_and(|block| block.code().is_some());
    if item.source == Source::Notes && !is_code {
        item.text = with_pointers_in_words(&item.text);
    }
    let of_store: Vec<_> = sentences(&item.text).filter(|it| needs_the_store(it)).map(String::from).collect();
    if !of_store.is_empty() {
        // A bullet keeps its marker.
        let rest =
            of_store.iter().fold(item.text, |text, sentence| text.replace(sentence.trim_start_matches("- "), ""));
        item.text = Some(rest.trim_end().to_owned()).filter(|rest| rest.contains(char::is_alphanumeric))?;
    }
    Some(Item { returned_by: None, ..item }.with_pointers(|_| None))
}

fn with_pointers_in_words(text: &str) -> String {
    let (mut worded, mut copied) = (String::new(), 0);
    for (range, _) in Pointer::all_in(text) {
        let word = text[..range.start].rsplit(|it: char| !it.is_alphabetic()).next().unwrap_or_default();
        if LEAD_TO_A_POINTER.has(word) {
            worded.extend([&text[copied..range.start], " a step of the session"]);
            copied = range.end;
        }
    }
    worded + &text[copied..]
}

/// Whether it holds a call of ours on a ref.
fn needs_the_store(sentence: &str) -> bool {
    sentence.split("handoff ").skip(1).any(|call| {
        let mut words = call.split([' ', '`', ':']).filter(|word| !word.starts_with('-'));
        let is_ours = words.next().is_some_and(|verb| ["pickup", "show", "recall", "return", "verify"].contains(&verb));
        is_ours && words.next().and_then(Ref::parse).is_some()
    })
}

/// Without pointers nothing tells two runs of a check apart, so only what was found last is said of each.
fn settle_checks(body: &mut Body) {
    let passes = |is_fresh: bool| -> Vec<Check> {
        body.all_items().filter_map(pass_in).filter(|(_, fresh)| *fresh == is_fresh).map(|(it, _)| it.clone()).collect()
    };
    let (fresh, mut stale) = (passes(true), passes(false));
    let has_passed_since = |check: &Check| fresh.iter().any(|fresh| fresh.is_same_as(check));
    stale.retain(|check| !has_passed_since(check));
    let is_among = |citation: &Citation, checks: &[Check]| matches!(citation, Citation::Passed(line) if checks.iter().any(|check| check.line() == *line));
    let rests_on_stale = |fact: &Item| fact.citations().iter().any(|citation| is_among(citation, &stale));
    body.demote_facts(rests_on_stale, &Mark::Stale.because("Files changed after that check."));
    body.revise(|_, mut item| {
        let citations = item.citations();
        if !citations.is_empty() && citations.iter().all(|citation| is_among(citation, &fresh)) {
            item.doubt.take_if(|doubt| doubt.mark == Mark::Stale);
        }
        let is_outdated = pass_in(&item).is_some_and(|(check, is_fresh)| !is_fresh && has_passed_since(check));
        (!is_outdated).then_some(item)
    });
}

/// The check that `item` says passed, and whether that still holds.
fn pass_in(item: &Item) -> Option<(&Check, bool)> {
    let check = item.check().filter(|check| check.outcome == Outcome::Passed)?;
    Some((check, check.age == CheckAge::Fresh && item.doubt.is_none()))
}

struct Places<'a> {
    roots: [&'a Path; 3],
    home: &'a Path,
}

impl<'a> Places<'a> {
    fn of(context: &'a Context, root: &'a Path) -> Self {
        Self { roots: [root, &context.project.root, &context.project.main_root], home: &context.env.home }
    }

    fn general_item(&self, mut item: Item) -> Item {
        let general = |text: &mut String| *text = self.general(text, "");
        let general_check = |check: &mut Check| {
            general(&mut check.folder);
            let depth = if check.folder.starts_with(['/', '~']) { 0 } else { Path::new(&check.folder).iter().count() };
            check.command = self.general(&check.command, &"../".repeat(depth));
        };
        match &mut item.kind {
            ItemKind::Command { check: Some(check) } if item.text == check.line() => {
                general_check(check);
                item.text = check.line();
            }
            ItemKind::Check(check) => general_check(check),
            ItemKind::Action { reason, step } => {
                general(reason);
                if let Step::Check(check) = step {
                    general_check(check);
                }
            }
            ItemKind::Excerpt { lead } => general(lead),
            _ => {}
        }
        let why = item.doubt.as_mut().map(|doubt| &mut doubt.why);
        [&mut item.text].into_iter().chain(&mut item.question).chain(&mut item.refused).chain(why).for_each(general);
        item
    }

    /// `up` leads from the folder that the text is read in to the checkout.
    fn general(&self, text: &str, up: &str) -> String {
        let mut text = text.to_owned();
        let mut roots: Vec<_> = self.roots.into_iter().flat_map(spellings).collect();
        // A worktree may lie inside its main checkout.
        sorting::by_key(&mut roots, |root| std::cmp::Reverse(root.len()));
        for root in &roots {
            text = replace_folder(&text, root, up, if up.is_empty() { "." } else { up });
            // Claude Code names a project's folder after its path.
            let encoded = root.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
            text = if root.len() > 1 { text.replace(&format!("/{encoded}"), "/PROJECT") } else { text };
        }
        text = spellings(self.home).iter().fold(text, |text, home| replace_folder(&text, home, "~/", "~"));
        for home in HOMES {
            let of_someone = |(at, _): (usize, &str)| {
                let rest: &str = &text[at + home.len()..];
                let end =
                    at + home.len() + rest.find(['/', '\\']).filter(|&end| rest[..end].chars().all(is_in_name))?;
                text.get(at.checked_sub(usize::from(home.starts_with(':')))?..end).map(String::from)
            };
            let homes: Vec<_> = text.match_indices(home).filter_map(of_someone).collect();
            text = homes.iter().fold(text, |text, home| replace_folder(&text, home, "~/", "~"));
        }
        text
    }
}

/// As the system writes `folder`; on Windows also as editors and Git Bash do.
fn spellings(folder: &Path) -> Vec<String> {
    let own = folder.to_string_lossy();
    let Some((drive, rest)) = own.split_once(":\\").filter(|_| cfg!(windows)) else { return vec![own.into()] };
    let (lower, slashed) = (drive.to_lowercase(), rest.replace('\\', "/"));
    let on = |drive: &str| [format!("{drive}:\\{rest}"), format!("{drive}:/{slashed}")];
    [on(drive), on(&lower)].concat().into_iter().chain([format!("/{lower}/{slashed}")]).collect()
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "-_.".contains(character)
}

/// Puts `before_rest` for the absolute `folder` and the slash after it, and `alone` where nothing follows.
fn replace_folder(text: &str, folder: &str, before_rest: &str, alone: &str) -> String {
    let (mut replaced, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(folder).filter(|_| folder.len() > 1) {
        let (before, rest) = (&text[..start], &text[start + folder.len()..]);
        let is_longer_name = rest.trim_start_matches('.').starts_with(is_in_name);
        if start < copied || before.ends_with(is_in_name) || is_longer_name {
            continue;
        }
        let has_rest = rest.strip_prefix(['/', '\\']).is_some_and(|rest| rest.starts_with(is_in_name));
        // A program in the checkout is not found on the path.
        let is_program =
            before_rest.is_empty() && (before.is_empty() || before.ends_with('\n') || before.ends_with("&& "));
        replaced.extend([&text[copied..start], if has_rest && !is_program { before_rest } else { alone }]);
        copied = start + folder.len() + usize::from(has_rest && !is_program);
    }
    replaced + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{Kind, Meta};
    use crate::markdown::Block;
    use crate::render;

    fn shared(items: Vec<(Heading, Item)>) -> String {
        let mut body = Body::default();
        items.into_iter().for_each(|(heading, item)| body.push(heading, item));
        let document =
            Document { meta: Meta::new(Kind::Continue, jiff::Timestamp::UNIX_EPOCH), title: "".into(), body };
        render::body(&for_committing(&document).body)
    }

    fn note(text: &str) -> Item {
        Item::note(&Block::bullet(text))
    }

    fn pass(age: CheckAge) -> Item {
        let check = Check { command: "make".into(), folder: "".into(), outcome: Outcome::Passed, age };
        Item::ours(ItemKind::Check(check), "It ran")
    }

    #[test]
    fn paths_become_relative_to_the_checkout_or_the_home() {
        let root = Path::new("/srv/ola/shop");
        let places = Places { roots: [root; 3], home: Path::new("/srv/ola") };
        for (text, expected) in [
            ("pytest /srv/ola/shop/tests in `/srv/ola/shop`.", "pytest tests in `.`."),
            ("/srv/ola/shop/check.sh && cd /srv/ola/shop/", "./check.sh && cd ./"),
            ("/srv/ola/shop2/a /srv/olaf/a /mnt/srv/ola/a", "~/shop2/a /srv/olaf/a /mnt/srv/ola/a"),
            ("/srv/ola/.claude/projects/-srv-ola-shop/memory", "~/.claude/projects/PROJECT/memory"),
            (r"/Users/zoë/a C:\Users\zoe\b src/home/page/c", "~/a ~/b src/home/page/c"),
        ] {
            assert_eq!(places.general(text, ""), expected);
        }
        assert_eq!(places.general("pytest /srv/ola/shop/api", "../"), "pytest ../api");
    }

    #[test]
    fn no_sentence_is_left_leading_nowhere() {
        let text = shared(vec![
            (Heading::Decisions, note("Round last [e3], see [e8]. Run `handoff show 7k2mq4` for more.")),
            (Heading::SessionState, Item::statement("It has returned: `handoff pickup 7k2mq4` shows the result.")),
        ]);
        assert_eq!(text, "\n## Decisions\n- Round last, see a step of the session.\n");
    }

    #[test]
    fn a_check_is_verified_or_stale_and_never_both() {
        let fact = || note("It builds (passed: `make`)");
        let passed_again = shared(vec![
            (Heading::Unresolved, pass(CheckAge::Stale)),
            (Heading::Hypotheses, fact().doubted(Mark::Stale.because("Files changed."))),
            (Heading::VerifiedFacts, pass(CheckAge::Fresh)),
        ]);
        assert!(passed_again.contains("## Verified facts") && !passed_again.to_lowercase().contains("stale"));
        let edited_since = shared(vec![(Heading::VerifiedFacts, fact()), (Heading::Unresolved, pass(CheckAge::Stale))]);
        assert!(!edited_since.contains("## Verified facts") && edited_since.contains("**Stale**"), "{edited_since}");
    }
}
