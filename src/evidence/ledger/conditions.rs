//! What in a check's launcher and variables makes it another check.
//!
//! Most of it does not: `python3` for `python`, or `PYTHONPATH=.`, is how an agent mends a run.

use crate::evidence::shell;

/// Where a check ran, as far as its line says.
#[derive(Debug, Default)]
pub struct Platform {
    /// Such as `3.12`.
    python: Option<String>,
    /// A service, container or image.
    container: Option<String>,
}

impl Platform {
    pub fn of(launchers: &[&str]) -> Self {
        let version = |(at, word): (usize, &&str)| {
            let is_option = at > 0 && matches!(launchers[at - 1], "--python" | "-p");
            let name = word.rsplit('/').next()?;
            let number = name.strip_prefix("python").or(name.strip_prefix("--python=")).or(is_option.then_some(name))?;
            number.split_once('.').filter(|(major, _)| matches!(*major, "2" | "3")).map(|_| number.to_owned())
        };
        let container = (0..launchers.len()).find_map(|at| shell::in_container(&launchers[at..])?.first().copied());
        Self { python: launchers.iter().enumerate().find_map(version), container: container.map(Into::into) }
    }

    /// A line that names no version or container may have run in any.
    pub fn differs_from(&self, other: &Self) -> bool {
        let differ = |a: &Option<String>, b: &Option<String>| a.is_some() && b.is_some() && a != b;
        differ(&self.python, &other.python) || differ(&self.container, &other.container)
    }
}

/// `SKIP_DB=1`, `TEST_FILTER=cart` and `RUN_DB_TESTS=0` do.
pub fn leaves_tests_out(variable: &str) -> bool {
    const FEWER: &[&str] = &["SKIP", "ONLY", "EXCLUDE", "FILTER", "FAST", "QUICK", "SHORT", "SMOKE"];
    let (name, value) = variable.split_once('=').unwrap_or_default();
    let has = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
    let is_off = matches!(value.trim_matches(['"', '\'']), "" | "0" | "false" | "no" | "off");
    match has(FEWER) || has(&["NO", "DISABLE", "IGNORE"]) && has(&["TEST", "TESTS"]) {
        true => !is_off,
        false => is_off && has(&["RUN", "TESTS"]),
    }
}
