//! What a session leaned on that lives elsewhere: issues, pull requests, plans and specs.

use std::collections::HashSet;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::material::Material;
use crate::document::Item;
use crate::evidence::drift::is_markdown;
use crate::session::{EventKind, EventNumber};
use crate::text::cues::{Cue, Cues};
use crate::text::fences::outside_fences;

const MOST_OF_A_KIND: usize = 3;
/// Only this many of the latest replies are searched for links, since each has to be decoded.
const LATEST_REPLIES: usize = 40;
const LINK_PATHS: [&str; 6] = ["/issues/", "/pull/", "/merge_requests/", "/pull-requests/", "/issue/", "/browse/"];

/// Pointers to those that are not among the `named` files.
pub fn items(material: &Material, named: &[String]) -> Vec<Item> {
    let (mut links, mut plans) = (Vec::new(), Vec::new());
    let mut seen = HashSet::<_, foldhash::fast::RandomState>::default();
    let mut replies = 0;
    for (number, event) in material.session.numbered().rev() {
        let mut note_links = |text: &str| {
            links.extend(
                links_in(text).filter(|link| seen.insert(link.to_string())).map(|link| (number, link.to_owned())),
            );
        };
        match &event.kind {
            EventKind::Said { text, .. } => note_links(text),
            EventKind::Reply(text) if replies < LATEST_REPLIES => {
                replies += 1;
                // A link in a code block is most often an example.
                outside_fences(&text.load()).for_each(note_links);
            }
            EventKind::Command(command) if command.line.contains("gh ") || command.line.contains("glab ") => {
                note_links(&if command.line.contains("issue create") {
                    command.output.load()
                } else {
                    command.line.as_str().into()
                });
            }
            EventKind::Read { path, .. }
                if plans.len() < MOST_OF_A_KIND && is_markdown(path) && seen.insert(path.clone()) =>
            {
                let path = material.paths.shown(path);
                if Cues::of(&path).has(Cue::Specification) && !named.contains(&path) {
                    plans.push((number, path));
                }
            }
            _ => {}
        }
    }
    links.retain(|(_, link)| material.activity.pull_requests.iter().all(|opened| opened.address != *link));
    let line = |label: &str, found: &[(EventNumber, String)], show: &dyn Fn(&str) -> String| {
        let shown: Vec<_> =
            found.iter().take(MOST_OF_A_KIND).map(|(number, text)| format!("{} [{number}]", show(text))).collect();
        (!shown.is_empty()).then(|| Item::statement(format!("{label}: {}", shown.join(", "))))
    };
    let links = line("Issues and pull requests", &links, &|link| material.clean(link));
    links.into_iter().chain(line("Plans and specs read", &plans, &|path| material.code(path))).collect()
}

/// Links to an issue or a pull request, up to its number.
fn links_in(text: &str) -> impl Iterator<Item = &str> {
    static SCHEME: LazyLock<Finder> = LazyLock::new(|| Finder::new("https://"));
    SCHEME.find_iter(text.as_bytes()).filter_map(|start| {
        let url = text[start..].split(|c: char| !c.is_ascii_alphanumeric() && !"-._~:/%".contains(c)).next()?;
        let id_start = LINK_PATHS.iter().find_map(|path| Some(url.find(path)? + path.len()))?;
        let id = url[id_start..].split(['/', '.', ':']).next()?;
        id.ends_with(|c: char| c.is_ascii_digit()).then(|| &url[..id_start + id.len()])
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn links_end_at_their_number() {
        let text = "See https://example.com/a/b/pull/12/files, (https://example.com/t/issue/ENT-108/title) \
            but not https://example.com/a/b/issues/new or https://example.com/docs.";
        let links: Vec<_> = super::links_in(text).collect();
        assert_eq!(links, ["https://example.com/a/b/pull/12", "https://example.com/t/issue/ENT-108"]);
    }
}
