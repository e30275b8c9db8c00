//! The text of a foreign pickup. Lines that open with `>` are the document's; all others are ours.

use super::Opened;
use super::quotes::{self, Quote};
use crate::document::Heading;
use crate::foreign::{Next, cut};
use crate::pickup::present::CHANGED;
use crate::pickup::reading_list::{ReadingList, about};
use crate::redact::Redactor;
use crate::sorting;
use crate::text::{prose, tokens};

/// The most bytes for drift, for the reading list, and for the account of what was left out.
const MOST_DRIFT: usize = 1_300;
const MOST_READING: usize = 2_200;
const MOST_LEFT_OUT: usize = 800;

/// The name of a document that has no file.
pub const STANDARD_INPUT: &str = "standard input";

pub fn pickup(
    opened: &Opened,
    changes: &[String],
    unknown: Option<&str>,
    verification: &str,
    reading: &ReadingList,
    redactor: &Redactor,
    budget: usize,
) -> String {
    let foreign = &opened.foreign;
    let anchor =
        opened.doc.addresses(opened.section.iter().map(|&index| &opened.doc.outline.sections[index]), redactor).pop();
    let name = redactor.clean(&opened.doc.name);
    let address = anchor.map_or(name.clone(), |anchor| format!("{name}#{anchor}"));
    let (kind, standing) = match &opened.written_from {
        Some(handoff) => (
            "Thread",
            format!("Handoff {handoff} was written into it on this machine, and nobody has edited it since."),
        ),
        None => ("Foreign handoff", "Nothing in it was checked: its facts count as unverified.".into()),
    };
    let mut opening =
        format!("# {kind}: {}\n{standing} Lines that open with `>` are its words.\n", prose::code(&cut(&address, 300)));
    opening += &section(CHANGED, &drift(changes, unknown));
    opening += verification;
    if let Some(banner) = &foreign.banner {
        opening += &section("Superseded", &within(&prose::quoted(banner), 1_300));
    }
    let action = section(Heading::NextAction.title(), &next_action(&foreign.next));
    let reading = section("Reading list", &reading_within(reading));

    let room = budget.saturating_sub(opening.len() + action.len() + reading.len());
    let is_all =
        |shown: &[Quote]| foreign.parts.iter().zip(shown).all(|(part, shown)| shown.is_whole || part.text.is_empty());
    let shown = Some(quotes::within(foreign, room)).filter(|shown| is_all(shown));
    let shown = shown.unwrap_or_else(|| quotes::within(foreign, room.saturating_sub(MOST_LEFT_OUT)));

    let mut quotes: Vec<_> = foreign.parts.iter().zip(&shown).filter(|(_, shown)| !shown.text.is_empty()).collect();
    sorting::by_key(&mut quotes, |(part, _)| quotes::place(part));
    let (mut goal, mut rest) = (String::new(), String::new());
    for group in quotes.chunk_by(|(a, _), (b, _)| quotes::title(a) == quotes::title(b)) {
        let title = quotes::title(group[0].0);
        let body: Vec<_> = group.iter().map(|(_, shown)| without_heading(&shown.text, title)).collect();
        *(if title == Heading::Goal.title() { &mut goal } else { &mut rest }) += &section(title, &body.join("\n\n"));
    }
    let left_out = section("Left out", &left_out(opened, &shown, &address, redactor));
    [opening, goal, action, reading, rest, left_out].concat()
}

/// A heading in the very words of ours would stand twice.
fn without_heading<'a>(quote: &'a str, title: &str) -> &'a str {
    let is_ours =
        |line: &str| line.starts_with("> #") && line.trim_start_matches(['>', '#', ' ']).eq_ignore_ascii_case(title);
    quote.split_once('\n').filter(|(first, _)| is_ours(first)).map_or(quote, |(_, rest)| rest.trim_start_matches(">\n"))
}

fn section(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("\n## {title}\n{body}\n") }
}

/// The lines of `text` that fit in `bytes`.
fn within(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    match kept.rsplit_once('\n') {
        _ if kept.len() == text.len() => text.to_owned(),
        Some((lines, _)) => format!("{lines}\n…"),
        None => cut(text, bytes),
    }
}

fn drift(changes: &[String], unknown: Option<&str>) -> String {
    let lines: Vec<_> = changes.iter().map(String::as_str).chain(unknown).map(|line| format!("- {line}")).collect();
    if lines.is_empty() { "Nothing.".into() } else { within(&lines.join("\n"), MOST_DRIFT) }
}

fn next_action(next: &Next) -> String {
    let text = match next {
        Next::Step(step) => {
            let parts = [
                ("", &step.first),
                ("\n\nIt goes on:\n", &step.then),
                ("\n\nElsewhere it also says:\n", &step.elsewhere),
            ];
            let parts = parts.into_iter().filter(|(_, words)| !words.is_empty());
            parts.map(|(lead, words)| format!("{lead}{}", prose::quoted(words))).collect()
        }
        Next::Nothing(words) => format!("None. It says:\n{}", prose::quoted(words)),
        Next::AllDone => "None: every step that it lists is marked as done.".into(),
        Next::Superseded => "None: it says that it no longer holds. Look for what replaced it.".into(),
        Next::NotStated => "It names none. Ask what to do before you start.".into(),
    };
    // Quoting doubles a text of very short lines.
    within(&text, 2_000)
}

/// A cut would break the command, so very long paths leave only a pointer.
fn reading_within(reading: &ReadingList) -> String {
    let text = reading.markdown();
    if text.len() <= MOST_READING { text } else { "Too long to show here: `--json` gives it.".into() }
}

fn left_out(opened: &Opened, shown: &[Quote], address: &str, redactor: &Redactor) -> String {
    let parts = &opened.foreign.parts;
    let missing: Vec<_> =
        (0..parts.len()).filter(|&index| !shown[index].is_whole && !parts[index].text.is_empty()).collect();
    if missing.is_empty() {
        return String::new();
    }
    let unseen =
        |&index: &usize| tokens::estimate(&parts[index].text).saturating_sub(tokens::estimate(&shown[index].text));
    let cost = about(missing.iter().map(unseen).sum());
    let count = format!("All or part of {} (about {cost} tokens).", prose::count(missing.len(), "section"));
    if opened.doc.name == STANDARD_INPUT {
        return format!("{count}\nSave it as a file to read the rest.");
    }
    let command =
        |verb: &str, address: &str| prose::code(&format!("handoff docs {verb} {}", prose::shell_word(address)));

    // A section's address also gives those inside it. The title's would give everything.
    let is_title = |index: usize| index == 0 || (index == 1 && opened.foreign.title.is_some());
    let is_inside = |index: usize| {
        parts[index].parent.is_some_and(|parent| !is_title(parent) && missing.binary_search(&parent).is_ok())
    };
    let mut tops: Vec<_> = missing.iter().copied().filter(|&index| !is_title(index) && !is_inside(index)).collect();
    sorting::by_key(&mut tops, |&index| parts[index].standing);
    let in_file = opened.sections();
    let sections = tops.iter().filter_map(|&index| in_file[index]);
    let anchors = opened.doc.addresses(sections.take(40), redactor);
    let name = &redactor.clean(&opened.doc.name);
    let Some(first) = anchors.first() else {
        return within(&format!("{count}\n{} shows it all.", command("read", address)), MOST_LEFT_OUT - 20);
    };
    let mut text = format!("{count}\n{} shows one", command("read", &format!("{name}#{first}")));
    let outline = format!("\n{} lists every section with its cost.", command("outline", name));
    for (index, anchor) in anchors.iter().enumerate().skip(1) {
        let more =
            format!("{} {}", if index == 1 { "; the others are" } else { "," }, prose::code(&format!("#{anchor}")));
        if text.len() + more.len() + outline.len() > MOST_LEFT_OUT - 30 {
            text += " and more";
            break;
        }
        text += &more;
    }
    within(&format!("{text}.{outline}"), MOST_LEFT_OUT - 20)
}
