//! PowerShell's commands as the POSIX ones that do the same, so that one set of rules judges both.

use super::Word;

/// The parameters that take no value. Any other is followed by one.
const SWITCHES: &str = "force recurse append nonewline passthru whatif raw noclobber verbose wait simplematch \
    notmatch casesensitive allmatches quiet unique stream r rf f";
/// The parameters whose value may as well stand alone.
const POSITIONAL: &str = "path literalpath filepath destination pattern object";

/// Whether `name` has the form of `Get-Date`, with one of the common verbs.
pub(super) fn is_cmdlet(name: &str) -> bool {
    const VERBS: &str = "Get Set Add New Remove Copy Move Rename Push Pop Write Out Select Where ForEach Sort Test \
        Invoke Start Stop Tee Import Measure Format ConvertFrom ConvertTo Join Split";
    name.split_once('-')
        .is_some_and(|(verb, noun)| noun.starts_with(char::is_uppercase) && VERBS.split(' ').any(|known| known == verb))
}

/// `None` for a program, and for a cmdlet that has no counterpart.
pub(super) fn as_posix(words: &[Word]) -> Option<Vec<String>> {
    let (first, args) = words.split_first()?;
    let (mut parameters, mut operands) = (Vec::new(), Vec::new());
    let mut rest = args.iter();
    while let Some(arg) = rest.next() {
        match arg.written.strip_prefix('-').filter(|name| name.starts_with(char::is_alphabetic)) {
            Some(name) => {
                let name = name.to_lowercase();
                let is_in = |list: &str| list.split(' ').any(|known| known == name);
                let takes_value = !(is_in(SWITCHES) || is_in(POSITIONAL) || name.contains(':'));
                let value = takes_value.then(|| rest.next()).flatten().map_or("", |value| value.text.as_str());
                parameters.push((name, value));
            }
            None => operands.push(arg),
        }
    }
    let value = |name: &str| parameters.iter().find(|(known, _)| known == name).map(|(_, value)| *value);
    let flag = |name: &str, posix: &'static str| value(name).map(|_| posix);
    let texts = || operands.iter().map(|word| word.text.as_str());
    // What an expression gives is not known, as with a variable.
    let paths = || texts().map(|path| if path.starts_with(['(', '@']) { "$expression" } else { path });
    let posix: Vec<&str> = match first.text.to_lowercase().as_str() {
        _ if value("whatif").is_some() => return None,
        _ if args.is_empty() && first.written.starts_with(['"', '\'']) => vec!["echo", &first.text],
        "write-host" | "write-output" | "echo" => ["echo"].into_iter().chain(texts()).collect(),
        "set-location" | "cd" | "sl" | "chdir" => vec!["cd", paths().next()?],
        "push-location" | "pushd" => vec!["pushd", paths().next().unwrap_or(".")],
        "pop-location" => vec!["popd"],
        "start-sleep" => vec!["sleep"],
        "out-string" | "out-host" => vec!["cat"],
        "select-object" | "select" if let Some(count) = value("last") => vec!["tail", "-n", count],
        "select-object" | "select" => vec!["head", "-n", value("first")?],
        "get-content" | "gc" | "type" | "cat" => match value("tail") {
            Some(count) => vec!["tail", "-n", count, paths().next()?],
            None if parameters.iter().all(|(name, _)| matches!(name.as_str(), "raw" | "path" | "encoding")) => {
                vec!["cat", paths().next()?]
            }
            None => return None,
        },
        "select-string" | "sls" if value("quiet").is_none() => {
            let syntax = flag("simplematch", "-F").unwrap_or("-E");
            let case = if value("casesensitive").is_some() { "-a" } else { "-i" };
            let patterns = texts().flat_map(|pattern| ["-e", pattern]);
            ["grep", syntax, case].into_iter().chain(flag("notmatch", "-v")).chain(patterns).collect()
        }
        "tee-object" | "tee" => vec!["tee", paths().next()?],
        "set-content" | "add-content" | "out-file" => vec!["touch", paths().next()?],
        "new-item" if value("itemtype").is_none_or(|kind| kind.eq_ignore_ascii_case("file")) => {
            vec!["touch", paths().next().filter(|_| value("name").is_none())?]
        }
        "remove-item" | "rm" | "del" => ["rm"].into_iter().chain(flag("recurse", "-r")).chain(paths()).collect(),
        "copy-item" | "cp" | "copy" => ["cp"].into_iter().chain(paths()).collect(),
        "move-item" | "mv" | "move" => ["mv"].into_iter().chain(paths()).collect(),
        _ => return None,
    };
    Some(posix.into_iter().map(Into::into).collect())
}
