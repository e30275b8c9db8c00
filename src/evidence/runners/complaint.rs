//! Why a test failed, in the words of its assertion or its panic.

use super::reading::LONGEST_LINE;
use super::{Signal, after_position, cargo, tasks};

/// A line that is further from the test's name is likely about something else.
const NEARBY_LINES: usize = 20;

/// Of the lines in `output` that state a complaint, the one nearest to a line that names `test`.
pub fn complaint<'a>(output: &'a str, test: &str) -> Option<&'a str> {
    let unlabelled = |line: &'a str| tasks::unlabelled(line).unwrap_or(line).trim();
    let lines: Vec<_> = output.lines().map(str::trim).collect();
    let stated_at = |place: usize| {
        let line = lines.get(place).filter(|line| line.len() < LONGEST_LINE)?;
        stated(line, test).or_else(|| stated(unlabelled(line), test))
    };
    let named: Vec<_> = (0..lines.len()).filter(|&place| after_name(lines[place], test).is_some()).collect();
    let at_distance =
        |distance| named.iter().flat_map(move |&place| [Some(place + distance), place.checked_sub(distance)]);
    (0..=NEARBY_LINES).flat_map(at_distance).flatten().find_map(stated_at)
}

fn stated<'a>(line: &'a str, test: &str) -> Option<&'a str> {
    // pytest puts it behind the name. Cut to the terminal's width, it could end in half a secret.
    if let Some(after) = after_name(line, test) {
        return after.strip_prefix(" - ").filter(|reason| !reason.ends_with("..."));
    }
    let line = line.strip_prefix("E   ").map_or(line, str::trim_start);
    let opening = line.split_once([' ', '\t'])?.0;
    let is_stated = ["Error:", "error:", "Exception:"].iter().any(|ending| opening.ends_with(ending))
        || matches!(opening, "assert" | "assertion" | "panic:")
        || line.starts_with("called `")
        || opening.contains("_test.go:") && after_position(line).is_some();
    let only_closes = cargo::read_failure(line) == Some(Signal::GaveUp) || tasks::read(line).is_some();
    (is_stated && !only_closes).then_some(line)
}

/// `TestVatZero` does not name `TestVat`.
fn after_name<'a>(line: &'a str, test: &str) -> Option<&'a str> {
    Some(line.split_once(test)?.1).filter(|after| !after.starts_with(|it: char| it.is_alphanumeric() || it == '_'))
}

#[cfg(test)]
mod tests {
    use super::complaint;

    #[test]
    fn a_reason_that_the_runner_cut_is_taken_from_its_whole_line() {
        let output = "E   OSError: no route to db:5432\n== summary ==\nFAILED t.py::conn - OSError: no rou...";
        assert_eq!(complaint(output, "t.py::conn"), Some("OSError: no route to db:5432"));
    }

    #[test]
    fn a_longer_name_is_another_test() {
        let output =
            "vat_test.go:5: fine\n--- PASS: TestVatZero\n=== RUN TestVat\nvat_test.go:9: got 1\n--- FAIL: TestVat";
        assert_eq!(complaint(output, "TestVat"), Some("vat_test.go:9: got 1"));
    }
}
