//! Where each anchor ends up, and links rewritten to match.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::layout::{self, Layout, Piece, Side};
use crate::error::{Error, Result};
use crate::files::paths;
use crate::markdown::file::MarkdownFile;
use crate::markdown::{Link, Outline};
use crate::sorting;

/// What would end a link's path, or be read as something else.
const UNSAFE_IN_PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'#')
    .add(b'?')
    .add(b'%')
    .add(b'"')
    .add(b'\'')
    .add(b'|')
    .add(b'\\');

/// By lower-case old anchor: the file that it is now in, and its name there. Those of the source
/// that stay can change too, since repeated headings are numbered.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Redirects {
    of_source: HashMap<String, (Side, String)>,
    of_destination: HashMap<String, (Side, String)>,
}

impl Redirects {
    pub fn of(layout: &Layout) -> Result<Self> {
        let mut redirects = Self::default();
        let old_anchors = |side| {
            let mut anchors: Vec<_> = layout.file(side).outline.anchors().collect();
            sorting::by_key(&mut anchors, |(_, at)| *at);
            anchors
        };
        let (of_source, of_destination) = (old_anchors(Side::Source), old_anchors(Side::Destination));
        for side in [Side::Source, Side::Destination] {
            // The file with its links still unmended has the same anchors, at offsets that are easy to tell.
            let (mut text, mut placed) = (String::new(), Vec::new());
            for piece in layout.pieces(side) {
                match piece {
                    Piece::Old(from, bytes) => {
                        placed.push((from, bytes.clone(), text.len()));
                        text += &layout.file(from).text[bytes];
                    }
                    Piece::New(new) => text += &new,
                    Piece::Pointer { lead, .. } => text += &format!("{lead}\n"),
                    Piece::Gap => layout::add_gap(&mut text, "\n"),
                }
            }
            let outline = Outline::of(&text);
            let new_anchors: HashMap<_, _> = outline.anchors().map(|(anchor, at)| (at, anchor)).collect();
            for (from, bytes, start) in placed {
                let (old, table) = match from {
                    Side::Source => (&of_source, &mut redirects.of_source),
                    Side::Destination => (&of_destination, &mut redirects.of_destination),
                };
                let inside = old[old.partition_point(|(_, at)| *at < bytes.start)..]
                    .iter()
                    .take_while(|(_, at)| *at < bytes.end);
                for (anchor, at) in inside {
                    let new =
                        new_anchors.get(&(start + at - bytes.start)).ok_or_else(|| swallowed(layout, from, *at))?;
                    table.entry(anchor.to_lowercase()).or_insert((side, (*new).to_owned()));
                }
            }
        }
        Ok(redirects)
    }
}

fn swallowed(layout: &Layout, side: Side, offset: usize) -> Error {
    let file = layout.file(side);
    Error::new(format!("the heading at {}:{} would stop being one", file.name, file.outline.line_at(offset)))
        .hint("close the code fence or the HTML comment that is left open before its new place")
}

pub struct Mender<'a> {
    pub root: &'a Path,
    pub layout: &'a Layout<'a>,
    pub redirects: &'a Redirects,
}

impl Mender<'_> {
    /// The final text of the source or the destination, in that file's own line endings.
    pub fn render(&self, side: Side) -> String {
        let layout = self.layout;
        let source_ending = layout::line_ending(&layout.source.text).unwrap_or("\n");
        let ending = layout::line_ending(&layout.file(side).text).unwrap_or(source_ending);
        let converted = |text: &str| text.replace("\r\n", "\n").replace('\n', ending);
        let mut text = String::new();
        for piece in layout.pieces(side) {
            match piece {
                Piece::Old(from, bytes) => {
                    let old = self.mended(layout.file(from), bytes, layout.path(side));
                    text += &if from == side || ending == source_ending { old } else { converted(&old) };
                }
                Piece::New(new) => text += &converted(&new),
                Piece::Pointer { lead, target } => text += &format!("{lead} {}.{ending}", self.pointer(target)),
                Piece::Gap => layout::add_gap(&mut text, ending),
            }
        }
        text
    }

    /// The `bytes` of `file`, with their links as they must read in the file at `home`.
    pub fn mended(&self, file: &MarkdownFile, bytes: Range<usize>, home: &Path) -> String {
        let links = &file.outline.links;
        let inside = links[links.partition_point(|link| link.bytes.start < bytes.start)..]
            .iter()
            .take_while(|link| link.bytes.start < bytes.end);
        let mut edits: Vec<_> = inside
            .filter_map(|link| Some((link.destination_bytes.clone()?, self.destination(link, &file.path, home)?)))
            .collect();
        // An image inside a link starts later than the link, and has its destination earlier.
        sorting::by_key(&mut edits, |(written, _)| written.start);
        let (mut text, mut at) = (String::new(), bytes.start);
        for (written, destination) in edits.into_iter().filter(|(written, _)| written.end <= bytes.end) {
            text += &file.text[at..written.start];
            text += &destination;
            at = written.end;
        }
        text + &file.text[at..bytes.end]
    }

    /// `None` if `link`, which stood in `file`, can stay as it is in `home`.
    fn destination(&self, link: &Link, file: &Path, home: &Path) -> Option<String> {
        // Cursor's rules give a path from the project's root.
        if let Some(from_root) = link.destination.strip_prefix("mdc:") {
            let (link, at_root) = (Link { destination: from_root.into(), ..link.clone() }, self.root.join("_"));
            return self.destination(&link, &at_root, &at_root).map(|new| format!("mdc:{new}"));
        }
        let local = link.local().filter(|_| !link.destination.starts_with(['{', '$', '~']))?;
        let written = paths::of_link(self.root, file, &local.path);
        let target = self.behind_route(&written).unwrap_or(&written);
        let redirect = local.anchor.as_ref().and_then(|anchor| {
            let table = match () {
                () if target == self.layout.source.path => &self.redirects.of_source,
                () if target == self.layout.destination.path => &self.redirects.of_destination,
                () => return None,
            };
            table.get(&anchor.to_lowercase())
        });
        let new_target = redirect.map_or(target, |(side, _)| self.layout.path(*side));
        let (path, rest) =
            link.destination.split_at(link.destination.find(['#', '?']).unwrap_or(link.destination.len()));
        let renamed = redirect
            .filter(|(_, new)| local.anchor.as_ref().is_some_and(|old| old.to_lowercase() != new.to_lowercase()));
        let as_written = match target == written {
            true => new_target.to_owned(),
            false => new_target.with_extension(written.extension().unwrap_or_default()),
        };
        let still_leads_there = paths::of_link(self.root, home, &local.path) == as_written;
        if still_leads_there && renamed.is_none() {
            return None;
        }
        let path = match () {
            () if still_leads_there => path.replace(' ', "%20"),
            () if new_target == home && local.anchor.is_some() => String::new(),
            () => href(home, &as_written) + if path.ends_with('/') { "/" } else { "" },
        };
        Some(path + &renamed.map_or_else(|| rest.replace(' ', "%20"), |(_, anchor)| format!("#{anchor}")))
    }

    /// The source or the destination, if a docs site would serve it at `route`: `guide` or `guide.html` for `guide.md`.
    fn behind_route(&self, route: &Path) -> Option<&Path> {
        let is_served = |path: &&Path| ["", "html"].iter().any(|ending| path.with_extension(ending) == route);
        [Side::Source, Side::Destination]
            .map(|side| self.layout.path(side))
            .into_iter()
            .find(is_served)
            .filter(|_| !route.exists())
    }

    fn pointer(&self, target: Option<usize>) -> String {
        let Layout { source, destination, .. } = self.layout;
        let old =
            target.and_then(|offset| source.outline.section_at(offset)).map(|section| source.outline.anchor(section));
        let anchor =
            old.and_then(|old| self.redirects.of_source.get(old)).map_or(String::new(), |(_, new)| format!("#{new}"));
        link_to(&source.path, &destination.path, &anchor)
    }
}

/// A Markdown link from the file `home` to `target`, named by its path.
pub fn link_to(home: &Path, target: &Path, fragment: &str) -> String {
    let name = paths::relative(home.parent().unwrap_or(home), target).replace('[', "\\[").replace(']', "\\]");
    format!("[{name}]({}{fragment})", href(home, target))
}

fn href(home: &Path, target: &Path) -> String {
    let path = paths::relative(home.parent().unwrap_or(home), target);
    let encoded = |character: char| match character.is_ascii() {
        true => utf8_percent_encode(&character.to_string(), UNSAFE_IN_PATH).to_string(),
        false => character.to_string(),
    };
    path.chars().map(encoded).collect()
}
