//! The YAML block that may open a file.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FrontMatter<'a> {
    /// What stands between the two `---` lines.
    pub yaml: &'a str,
    /// Where the rest of the text starts.
    pub end: usize,
}

impl<'a> FrontMatter<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let mut lines = text.split_inclusive('\n');
        let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
        let mut end = start;
        for line in lines {
            if matches!(line.trim_end(), "---" | "...") {
                let yaml = &text[start..end];
                // A text may also open with a ruled line, and have another further down.
                let first = yaml.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
                let is_mapping = first.map_or(yaml.trim().is_empty(), opens_with_key);
                return is_mapping.then_some(Self { yaml, end: end + line.len() });
            }
            end += line.len();
        }
        None
    }

    /// The one-line value of a top-level key. It reads even where the rest is not valid YAML.
    pub fn value(&self, key: &str) -> Option<&'a str> {
        let value = self.yaml.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
        let value = value.split(" #").next()?.trim().trim_matches(['"', '\'']);
        Some(value).filter(|value| !value.is_empty())
    }
}

fn opens_with_key(line: &str) -> bool {
    let in_key = |character: char| character.is_alphanumeric() || " _-.\"'/".contains(character);
    line.split_once(':').is_some_and(|(key, _)| key.chars().all(in_key))
}
