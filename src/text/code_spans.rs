//! Inline code in a line of Markdown.

/// The code of the span that `text` opens with, and what follows it.
pub fn leading(text: &str) -> Option<(&str, &str)> {
    let inner = text.trim_start_matches('`');
    let ticks = text.get(..text.len() - inner.len()).filter(|ticks| !ticks.is_empty())?;
    inner.split_once(ticks)
}

/// Each stretch of prose, with the code that follows it. The last has none, and keeps a backtick that nothing closes.
pub fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some((start, (code, after))) = text.find('`').and_then(|at| Some((at, leading(&text[at..])?))) else {
            return Some((text, None));
        };
        rest = Some(after);
        Some((&text[..start], Some(code)))
    })
}

pub fn inside(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).filter_map(|(_, code)| code)
}

pub fn outside(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).map(|(prose, _)| prose)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_span_ends_at_its_own_backticks() {
        let pieces: Vec<_> = super::pieces("Run `make`, ``a ` b`` or `this").collect();
        assert_eq!(pieces, [("Run ", Some("make")), (", ", Some("a ` b")), (" or `this", None)]);
    }
}
