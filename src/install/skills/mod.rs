//! The two skills, the same for every agent.

use crate::document::CONTRACT;

const SOURCES: [(&str, &str); 2] =
    [("handoff", include_str!("handoff.md")), ("handoff-pickup", include_str!("handoff-pickup.md"))];

/// Each skill's name and text.
pub fn all() -> [(&'static str, String); 2] {
    SOURCES.map(|(name, source)| (name, source.replace("{contract}", CONTRACT.trim_end())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Heading;

    #[derive(serde::Deserialize)]
    struct FrontMatter {
        name: String,
        description: String,
    }

    /// Until a skill is used, a client sends its name, its description and perhaps its path.
    #[test]
    fn they_add_under_200_tokens_to_a_session() {
        let mut listing = String::new();
        for (name, text) in all() {
            let front: FrontMatter = serde_saphyr::from_str(text.split("---\n").nth(1).unwrap()).unwrap();
            assert_eq!(front.name, name);
            listing +=
                &format!("- {name}: {} (file: /home/someone/.agents/skills/{name}/SKILL.md)\n", front.description);
        }
        let tokens = crate::text::tokens::count(&listing);
        // Claude's tokenizer is estimated at 1.55 times this one.
        assert!(tokens * 155 / 100 < 200, "{tokens} o200k tokens");
    }

    #[test]
    fn the_contract_names_every_heading_that_notes_can_have() {
        for heading in Heading::all().filter(|&heading| heading != Heading::Requests) {
            assert!(CONTRACT.contains(&format!("`{}`", heading.title())), "{heading:?}");
        }
    }

    #[test]
    fn none_vouches_for_a_foreign_document() {
        assert!(all().iter().all(|(_, text)| text.contains(CONTRACT.trim_end()) && !text.contains("--trust")));
    }
}
