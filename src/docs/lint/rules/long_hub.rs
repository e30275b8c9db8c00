//! **What:** a hub or an always-loaded file over `docs.hub_lines`.
//!
//! **Why:** every session pays for it before it knows what it needs.
//!
//! **Example:** a `CLAUDE.md` of 320 lines, 90 of them about one flaky test. Move those, and leave a link.

use super::{Fault, Fix, Page, Rule, Site};
use crate::docs::role::Role;
use crate::markdown::Section;
use crate::text::prose;

pub const RULE: Rule = Rule { name: "long-hub", finds_stale_state: false, check };

fn check(site: &Site, page: &Page) -> Vec<Fault> {
    let most = site.settings.hub_lines;
    if page.lines() <= most || !(page.is_always_loaded() || page.role == Role::Hub) {
        return Vec::new();
    }
    let who = if page.is_always_loaded() {
        &format!("Every {} loads", page.sessions())
    } else {
        "To find anything, a session reads"
    };
    let is_part = |section: &&Section| {
        section.whole.line_count() * 10 < page.lines() * 9 || (section.index > 0 && section.own == section.whole)
    };
    let parts = page.source.outline.sections.iter().filter(is_part);
    let fix = match parts.max_by_key(|section| section.whole.bytes.len()) {
        Some(longest) => {
            let (title, lines) = (site.quote(&longest.title), prose::count(longest.whole.line_count(), "line"));
            Fix::by_moving(&format!("Move detail out, starting with {title} ({lines}): "), site, page, longest)
        }
        None => "Keep one line for each topic, and link to the rest.".into(),
    };
    let message = format!("{who} these {}; the limit is {most}.", prose::count(page.lines(), "line"));
    vec![Fault { line: 1, message, fix, tokens: page.tokens_past(most) }]
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_finds, numbered, prose};
    use super::RULE;

    #[test]
    fn length_matters_only_through_the_role() {
        let long = format!("# Notes\n## Style\n{}## Tests\n{}", prose(60), prose(150));
        let files = [("AGENTS.md", long.as_str()), ("guide.md", &long), ("templates/AGENTS.md", &long)];
        assert_finds(&RULE, &files, &["handoff docs move AGENTS.md#tests NEW.md"]);
    }

    #[test]
    fn the_fix_names_a_section_that_is_nearly_all_of_the_file() {
        let text = format!("# Notes\n## Style\nBe brief.\n## Tests\n{}", prose(220));
        assert_finds(&RULE, &[("AGENTS.md", &text)], &["AGENTS.md#tests"]);
    }

    #[test]
    fn an_import_is_always_loaded() {
        assert_finds(
            &RULE,
            &[("CLAUDE.md", "See @docs/style.md\n"), ("docs/style.md", &prose(201))],
            &["docs/style.md:1"],
        );
        for no_import in ["<!-- @docs/style.md -->\n", "`@docs/style.md`\n"] {
            assert_finds(&RULE, &[("CLAUDE.md", no_import), ("docs/style.md", &prose(201))], &[]);
        }
    }

    #[test]
    fn a_readme_of_docs_is_a_hub_and_that_of_a_package_is_not() {
        let text = numbered(19, "- [Page {}](p{}.md)\n") + &prose(210);
        assert_finds(
            &RULE,
            &[
                ("docs/README.md", &text),
                ("README.md", &text),
                ("package.json", "{}"),
                ("lib/README.md", &format!("{text}## Usage\n")),
            ],
            &["docs/README.md:1"],
        );
    }
}
