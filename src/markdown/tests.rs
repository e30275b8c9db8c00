use super::*;

const PLAN: &str = "---\nrole: thread # ours\n---\nIntro\n# Plan\n## 2. Work\n### 2.1 Order\n```\n# not a heading\n```\n\
    ## 21. Later\n> ## Notes\n\n## Notes\n## BL-221: Tier `key`\n### BL-221 fix\n## BL-22 — Other\nOpen questions\n---\n";

fn found(address: &str) -> Result<String, Vec<String>> {
    let outline = Outline::of(PLAN);
    outline.find(address).map(|section| section.title.clone()).map_err(|miss| {
        let (Miss::Unknown(sections) | Miss::Ambiguous(sections)) = miss;
        sections.iter().map(|section| section.title.clone()).collect()
    })
}

#[test]
fn sections_tile_the_text_with_either_line_ending() {
    for text in [PLAN.to_owned(), PLAN.replace('\n', "\r\n")] {
        let outline = Outline::of(&text);
        let front_matter = FrontMatter::of(&text).unwrap();
        assert_eq!(front_matter.value("role"), Some("thread"));
        let own: String = outline.sections.iter().map(|section| section.own.of(&text)).collect();
        assert_eq!([&text[..front_matter.end], outline.preamble.of(&text), &own].concat(), text);
        let work = &outline.sections[1];
        assert_eq!((work.own.lines.clone(), work.whole.lines.clone(), work.parent), (6..=6, 6..=10, Some(0)));
        assert_eq!(work.body_start, work.own.bytes.end);
        assert_eq!(outline.descendants(work).len(), 1);
    }
}

#[test]
fn a_ruled_line_is_no_front_matter() {
    assert_eq!(FrontMatter::of("---\n# Title\n\nSome prose.\n\n---\n"), None);
    assert_eq!(FrontMatter::of("---\n# Title\n---\n"), None);
}

#[test]
fn a_quoted_heading_takes_an_anchor_but_opens_no_section() {
    let outline = Outline::of(PLAN);
    assert_eq!(outline.anchor(outline.find("Notes").unwrap()), "notes-1");
}

#[test]
fn slugs_agree_with_the_slugger() {
    let characters = ('\0'..='\u{3100}').chain('🌀'..='🫿').filter(|character| !character.is_control());
    for title in characters.map(|character| format!("a{character}b")) {
        assert_eq!(anchor::slug(&title), github_slugger::slug(&title), "{title:?}");
    }
    assert_eq!(anchor::unique(["a", "a-1", "a", "a"].into_iter()), ["a", "a-1", "a-2", "a-3"]);
}

#[test]
fn addresses_take_many_forms() {
    for (address, title) in [
        ("21-order", "2.1 Order"),
        ("2.1", "2.1 Order"),
        ("§ 2.1", "2.1 Order"),
        ("21", "21. Later"),
        ("bl-221", "BL-221: Tier key"),
        ("BL-22", "BL-22 — Other"),
        ("bl-22-other", "BL-22 — Other"),
        ("open-q", "Open questions"),
        ("tier key", "BL-221: Tier key"),
    ] {
        assert_eq!(found(address).as_deref(), Ok(title), "{address}");
    }
}

#[test]
fn a_miss_offers_sections() {
    assert_eq!(found("opne-questions").unwrap_err()[0], "Open questions");
    assert_eq!(found("bl").unwrap_err().len(), 3);
    assert!(found("BL-2").is_err() && found("2.2").is_err() && found("?").is_err());
}

#[test]
fn links_know_where_their_destinations_stand() {
    let text = "[a `](x)`](b(1).md#c \"t\") [![i](i.png)](<d e.md>) [r] `[no](no.md)` <a href=\"h.md\" id='top'>\n\n\
        <!-- <a href=\"no.md\"> -->\n\n[r]: r%20s.md#t\n";
    let outline = Outline::of(text);
    let written: Vec<_> =
        outline.links.iter().filter_map(|link| Some(&text[link.destination_bytes.clone()?])).collect();
    assert_eq!(written, ["b(1).md#c", "d e.md", "i.png", "h.md", "r%20s.md#t"]);
    assert_eq!(outline.links[3].local().unwrap().path, "r s.md");
    assert_eq!(outline.html_anchors[0].0, "top");
}

#[test]
fn an_address_splits_at_its_anchor() {
    assert_eq!(split_address("a.md#2.1"), ("a.md", Some("2.1")));
    assert_eq!(split_address("C#/a.md"), ("C#/a.md", None));
}

#[test]
fn each_short_address_finds_its_section() {
    let long = "## A heading that is far too long to type";
    let text = format!("{PLAN}{long}\n{long}, again\n## Yet another heading that goes on and on\n## ?\n## 2\n");
    let outline = Outline::of(&text);
    let addresses = outline.short_addresses();
    for (section, address) in outline.sections.iter().zip(&addresses) {
        assert_eq!(outline.find(address), Ok(section), "{address}");
    }
    assert!(addresses.contains(&"yet-another-heading-that".to_owned()) && addresses.contains(&"2.1".to_owned()));
}
