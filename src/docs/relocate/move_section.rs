//! `docs move`: one section to the end of another file.

use std::collections::BTreeMap;
use std::path::Path;

use super::layout::{Layout, Piece};
use super::plan::Plan;
use crate::docs::tree;
use crate::error::{Error, Result};
use crate::markdown::file::{self as markdown_file, MarkdownFile};
use crate::redact::Redactor;
use crate::settings::Context;
use crate::text::prose;

const LEAD: &str = "Moved to";

/// Plans to move `FILE#ANCHOR` with its subsections. Its heading stays behind over a link, so that
/// the outline and citations that are no links still lead to it.
pub fn move_section(context: &Context, address: &str, destination: &Path) -> Result<Plan> {
    let (file, anchor) = markdown_file::split(context, address);
    let source = MarkdownFile::open_to_edit(context, file)?;
    let anchor = anchor.ok_or_else(|| {
        Error::new(format!("`{address}` names no section")).hint(format!(
            "write FILE#ANCHOR; `handoff docs outline {}` lists the anchors",
            prose::shell_word(&source.name)
        ))
    })?;
    let redactor = Redactor::new(&context.settings)?;
    let section = source.section(anchor, &redactor)?;
    if !tree::is_markdown(destination) {
        return Err(Error::new(format!("{} is not the name of a Markdown file", destination.display()))
            .hint("name the file to create or add to, such as docs/testing.md"));
    }
    let destination = MarkdownFile::open_or_start(context, destination)?;
    if destination.path == source.path {
        return Err(Error::new(format!("the section is in {} already", source.name)).hint("name another file"));
    }
    let title = prose::shorten(&redactor.clean(&section.title), 60);
    let body = section.body_start..section.whole.bytes.end;
    let mut links = source.outline.links.iter().filter(|link| body.contains(&link.bytes.start));
    let leads_there =
        links.next().and_then(|link| link.local()).is_some_and(|local| source.resolve(&local.path) == destination.path);
    let mut prose_lines = source.text[body].lines().filter(|line| !line.trim().is_empty() && !line.starts_with('['));
    if leads_there && prose_lines.next().is_some_and(|line| line.starts_with(LEAD)) && prose_lines.next().is_none() {
        return Plan::nothing(&source, format!("\"{title}\" is in {} already", destination.name));
    }
    let heading = source.text[section.own.bytes.start..section.body_start].to_owned();
    let layout = Layout {
        source: &source,
        destination: &destination,
        moved: vec![section.whole.bytes.clone()],
        headings: BTreeMap::new(),
        stub: vec![
            Piece::New(heading),
            Piece::Gap,
            Piece::Pointer { lead: LEAD, target: Some(section.own.bytes.start) },
        ],
        stub_at: section.whole.bytes.start,
        header: String::new(),
        insert_at: destination.text.len(),
    };
    let lines = prose::count(section.whole.line_count(), "line");
    Plan::of(context, &layout, format!("\"{title}\" ({lines}) from {} to {}", source.name, destination.name))
}
