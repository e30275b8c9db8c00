//! One pass over a text for its sections, links and code.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::lines::Lines;
use super::{FrontMatter, Link, LinkKind, Row, anchor, link};
use crate::sorting;

/// Whole lines of a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    pub bytes: Range<usize>,
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
}

impl Span {
    pub fn of<'a>(&self, text: &'a str) -> &'a str {
        &text[self.bytes.clone()]
    }

    pub fn line_count(&self) -> usize {
        if self.bytes.is_empty() { 0 } else { self.lines.end() + 1 - self.lines.start() }
    }
}

/// A heading and what follows it. A heading inside a quote or a list opens no section.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    /// Its place in [`Outline::sections`].
    pub index: usize,
    pub parent: Option<usize>,
    /// From 1 to 6.
    pub level: u8,
    /// The heading's text, without markup.
    pub title: String,
    /// From the heading to the next one of any level.
    pub own: Span,
    /// With its subsections.
    pub whole: Span,
    /// Where the line after the heading starts.
    pub body_start: usize,
    /// Its place among all headings, which is what numbers a repeated anchor.
    heading: usize,
}

#[derive(Debug, Clone)]
pub struct Footnote {
    /// In lower case.
    pub label: String,
    pub definition: Range<usize>,
    /// The offset of each `[^label]`.
    pub uses: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct Outline {
    pub sections: Vec<Section>,
    /// What stands between the front matter and the first heading.
    pub preamble: Span,
    /// In the order of the text.
    pub links: Vec<Link>,
    pub footnotes: Vec<Footnote>,
    pub code_blocks: Vec<Range<usize>>,
    /// With their backticks.
    pub code_spans: Vec<Range<usize>>,
    /// The items of lists that are not inside another block.
    pub items: Vec<Range<usize>>,
    pub rows: Vec<Row>,
    /// Each `id` and `name` in HTML, with its offset.
    pub html_anchors: Vec<(String, usize)>,
    /// The offset and title of every heading, also of those that open no section.
    headings: Vec<(usize, String)>,
    anchors: OnceLock<Vec<String>>,
    lines: Lines,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let start = FrontMatter::of(text).map_or(0, |front_matter| front_matter.end);
        let mut outline = Self {
            sections: Vec::new(),
            preamble: Span { bytes: 0..0, lines: 1..=1 },
            links: Vec::new(),
            footnotes: Vec::new(),
            code_blocks: Vec::new(),
            code_spans: Vec::new(),
            items: Vec::new(),
            rows: Vec::new(),
            html_anchors: Vec::new(),
            headings: Vec::new(),
            anchors: OnceLock::new(),
            lines: Lines::of(text),
        };
        outline.parse(text, start);
        sorting::by_key(&mut outline.links, |link| link.bytes.start);
        outline.close_sections(text.len());
        outline.preamble =
            outline.span(start..outline.sections.first().map_or(text.len(), |first| first.own.bytes.start));
        outline
    }

    /// GitHub's anchor, without the `#`.
    pub fn anchor(&self, section: &Section) -> &str {
        &self.heading_anchors()[section.heading]
    }

    /// Everything that a link can point at, with its offset: headings in order, then HTML anchors.
    pub fn anchors(&self) -> impl Iterator<Item = (&str, usize)> {
        let headings =
            self.heading_anchors().iter().zip(&self.headings).map(|(anchor, (at, _))| (anchor.as_str(), *at));
        headings.chain(self.html_anchors.iter().map(|(anchor, at)| (anchor.as_str(), *at)))
    }

    /// The innermost section that holds `offset`.
    pub fn section_at(&self, offset: usize) -> Option<&Section> {
        self.sections[..self.sections.partition_point(|section| section.own.bytes.start <= offset)].last()
    }

    /// The sections inside `section`, at any depth.
    pub fn descendants(&self, section: &Section) -> &[Section] {
        let later = &self.sections[section.index + 1..];
        &later[..later.partition_point(|other| other.own.bytes.start < section.whole.bytes.end)]
    }

    /// `section`, then each section that holds it.
    pub fn lineage<'a>(&'a self, section: &'a Section) -> impl Iterator<Item = &'a Section> {
        std::iter::successors(Some(section), |section| self.sections.get(section.parent?))
    }

    pub fn line_count(&self) -> usize {
        self.lines.count()
    }

    /// The number, from 1, of the line that holds `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        self.lines.number(offset)
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span { lines: self.line_at(bytes.start)..=self.line_at(bytes.end.saturating_sub(1).max(bytes.start)), bytes }
    }

    pub fn in_code_block(&self, offset: usize) -> bool {
        any_holds(&self.code_blocks, offset)
    }

    /// Whether `offset` is in a code block or a code span.
    pub fn in_code(&self, offset: usize) -> bool {
        self.in_code_block(offset) || any_holds(&self.code_spans, offset)
    }

    fn heading_anchors(&self) -> &[String] {
        self.anchors.get_or_init(|| anchor::unique(self.headings.iter().map(|(_, title)| title.as_str())))
    }

    fn parse(&mut self, text: &str, start: usize) {
        let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
        let mut events = Parser::new_ext(&text[start..], options).into_offset_iter();
        let shifted = |range: Range<usize>| range.start + start..range.end + start;
        let (mut depth, mut previous_end, mut in_comment) = (0, start, false);
        let mut title: Option<String> = None;
        let (mut open_links, mut table_head) = (Vec::new(), None);
        let mut footnote_uses = HashMap::<String, Vec<usize>>::new();
        while let Some((event, range)) = events.next() {
            let range = shifted(range);
            let is_start = matches!(event, Event::Start(_));
            depth += usize::from(is_start);
            depth -= usize::from(matches!(event, Event::End(_)));
            if matches!(event, Event::Code(_)) {
                self.code_spans.push(range.clone());
            }
            match event {
                Event::Start(Tag::Heading { .. }) => title = Some(String::new()),
                Event::End(TagEnd::Heading(level)) => {
                    let title = title.take().unwrap_or_default();
                    if depth == 0 {
                        self.open_section(level as u8, title.trim(), range.clone());
                    }
                    self.headings.push((range.start, title));
                }
                Event::Text(words) | Event::Code(words) => title.iter_mut().for_each(|title| title.push_str(&words)),
                Event::SoftBreak | Event::HardBreak => title.iter_mut().for_each(|title| title.push(' ')),
                Event::Start(Tag::CodeBlock(_)) => self.code_blocks.push(range.clone()),
                Event::FootnoteReference(label) => {
                    footnote_uses.entry(label.to_lowercase()).or_default().push(range.start)
                }
                Event::Start(Tag::FootnoteDefinition(label)) => {
                    self.footnotes.push(Footnote {
                        label: label.to_lowercase(),
                        definition: range.clone(),
                        uses: Vec::new(),
                    });
                }
                Event::Start(Tag::Item) => {
                    self.items.extend((depth == 2).then(|| range.clone()));
                    self.rows.push(Row { bytes: range.clone(), head: None });
                }
                Event::Start(Tag::TableHead) => table_head = Some(range.clone()),
                Event::Start(Tag::TableRow) => self.rows.push(Row { bytes: range.clone(), head: table_head.clone() }),
                Event::Start(
                    Tag::Link { link_type, dest_url, id, .. } | Tag::Image { link_type, dest_url, id, .. },
                ) => {
                    let kind = match link_type {
                        LinkType::Inline => Some(LinkKind::Inline),
                        LinkType::Autolink | LinkType::Email => None,
                        _ => (events.reference_definitions().get(&id))
                            .map(|definition| LinkKind::Reference { definition: shifted(definition.span.clone()) }),
                    };
                    open_links.push(kind.map(|kind| (kind, dest_url.into_string())));
                }
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    if let Some((kind, destination)) = open_links.pop().flatten() {
                        let written = || link::destination_after(text, previous_end..range.end, "](");
                        let destination_bytes = (kind == LinkKind::Inline).then(written).flatten();
                        self.links.push(Link { kind, bytes: range.clone(), destination, destination_bytes });
                    }
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    in_comment |= html.trim_start().starts_with("<!--");
                    if !in_comment {
                        self.read_html(text, range.clone());
                    }
                    in_comment &= !html.contains("-->");
                }
                _ => {}
            }
            previous_end = if is_start { range.start } else { range.end };
        }
        for footnote in &mut self.footnotes {
            footnote.uses = footnote_uses.remove(&footnote.label).unwrap_or_default();
        }
        for (_, definition) in events.reference_definitions().iter() {
            let bytes = shifted(definition.span.clone());
            let destination_bytes = link::destination_after(text, bytes.clone(), "]:");
            let destination = definition.dest.to_string();
            self.links.push(Link { kind: LinkKind::Definition, bytes, destination, destination_bytes });
        }
    }

    fn read_html(&mut self, text: &str, html: Range<usize>) {
        for (name, value) in link::attributes(text, html) {
            let written = text[value.clone()].to_owned();
            match name {
                "id" | "name" => self.html_anchors.push((written, value.start)),
                "href" | "src" => self.links.push(Link {
                    kind: LinkKind::Html,
                    bytes: value.clone(),
                    destination: written,
                    destination_bytes: Some(value),
                }),
                _ => {}
            }
        }
    }

    fn open_section(&mut self, level: u8, title: &str, heading: Range<usize>) {
        // A heading may be indented; with bare carriage returns for line ends, its "line" starts much earlier.
        let floor = self.sections.last().map_or(0, |previous| previous.body_start);
        let span = self.span(self.lines.start(heading.start).max(floor)..heading.end);
        self.sections.push(Section {
            index: self.sections.len(),
            parent: None,
            level,
            title: title.to_owned(),
            own: span.clone(),
            whole: span,
            body_start: heading.end,
            heading: self.headings.len(),
        });
    }

    /// Gives each section its ends and its parent.
    fn close_sections(&mut self, text_end: usize) {
        let mut open: Vec<usize> = Vec::new();
        for index in 0..=self.sections.len() {
            let (level, at) = self.sections.get(index).map_or((0, text_end), |next| (next.level, next.own.bytes.start));
            if let Some(&previous) = open.last() {
                self.sections[previous].own = self.span(self.sections[previous].own.bytes.start..at);
            }
            while let Some(closed) = open.pop_if(|last| self.sections[*last].level >= level) {
                self.sections[closed].whole = self.span(self.sections[closed].own.bytes.start..at);
                self.sections[closed].parent = open.last().copied();
            }
            open.push(index);
        }
    }
}

fn any_holds(sorted: &[Range<usize>], offset: usize) -> bool {
    sorted.get(sorted.partition_point(|range| range.end <= offset)).is_some_and(|range| range.contains(&offset))
}
