//! What the model writes into a reply for the desktop app, which shows buttons and cards in its place.

use crate::agents::reading::{json, markup};

/// A reply as the person read it, from its recorded `content`.
pub fn shown_reply(content: &[u8]) -> String {
    let text = json::decode_text(content);
    if !text.contains("::") && !text.contains("<oai-mem-citation>") {
        return text;
    }
    let text = markup::without_elements(&text, |name| name == "oai-mem-citation");
    let lines = text.lines().filter_map(|line| match directive(line) {
        Some(("code-comment", attributes)) => {
            let [title, file, body] =
                ["title", "file", "body"].map(|name| attribute(attributes, name).unwrap_or_default());
            Some(format!("- {title} ({file}): {body}"))
        }
        Some(_) => None,
        None => Some(line.to_owned()),
    });
    lines.collect::<Vec<_>>().join("\n").trim_end().to_owned()
}

/// The address of the pull request that a reply announces.
pub fn pull_request(reply: json::Json<'_>) -> Option<String> {
    memchr::memmem::find(reply.raw(), b"::git-create-pr{")?;
    let text = reply.text();
    let (_, attributes) = text.lines().filter_map(directive).rfind(|(name, _)| *name == "git-create-pr")?;
    attribute(attributes, "url")
}

/// The name and the attributes in a line such as `::git-push{branch="main"}`.
fn directive(line: &str) -> Option<(&str, &str)> {
    let (name, attributes) = line.trim_end().strip_prefix("::")?.strip_suffix('}')?.split_once('{')?;
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    is_name.then_some((name, attributes))
}

fn attribute(attributes: &str, name: &str) -> Option<String> {
    let (_, rest) = attributes.split_once(&format!("{name}=\""))?;
    let (end, _) = rest.match_indices('"').find(|&(at, _)| !rest[..at].ends_with('\\'))?;
    Some(rest[..end].replace("\\\"", "\""))
}
