//! The files that a Python or JavaScript program writes, when its text stands on the command line.

/// Each file that `code` writes: its path where that is plain to see, else `None`.
pub fn written_files(code: &str) -> impl Iterator<Item = Option<&str>> {
    let mut offset = 0;
    code.split_inclusive('\n').filter_map(move |line| {
        offset += line.len();
        let target = target(line)?.trim();
        Some(literal(target).or_else(|| assigned(&code[..offset], target)))
    })
}

/// The expression that names the file which `line` writes.
fn target(line: &str) -> Option<&str> {
    if !line.contains("open(") && !line.contains("write") {
        return None;
    }
    let opened = line.match_indices("open(").find_map(|(at, call)| {
        let (path, rest) = line[at + call.len()..].split_once(',')?;
        let mode = rest.trim_start().trim_start_matches("mode=").strip_prefix(['\'', '"'])?;
        let is_path = path.matches('(').count() == path.matches(')').count() && path.find('(') <= path.find(')');
        (is_path && mode.starts_with(['w', 'a']) && mode[1..].starts_with(['\'', '"', 'b', '+'])).then_some(path)
    });
    let by_method = || line.split_once(".write_text(")?.0.rsplit([';', ':']).next();
    opened.or_else(by_method).or_else(|| line.split_once("writeFileSync(")?.1.split(',').next())
}

/// The path in `'cart.py'` or `Path("cart.py")`.
fn literal(expression: &str) -> Option<&str> {
    let call = expression.trim_start_matches("pathlib.").strip_prefix("Path(");
    let quoted = call.and_then(|call| call.strip_suffix(')')).unwrap_or(expression);
    let path = quoted.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?;
    (!path.is_empty() && !path.contains(['\'', '"', ' '])).then_some(path)
}

/// The path that `variable` was last given in `code`.
fn assigned<'a>(code: &'a str, variable: &str) -> Option<&'a str> {
    let value = code.rsplit(['\n', ';']).take(500).find_map(|statement| {
        let statement = statement.trim().trim_start_matches("const ").trim_start_matches("for ");
        let rest = statement.strip_prefix(variable)?;
        rest.trim_start().strip_prefix('=').or(rest.strip_prefix(" in "))
    });
    literal(value?.trim())
}
