//! Python's `unittest`, which Django's `manage.py test` also uses.

use super::{Runner, Signal};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| match (call.program, call.args) {
        ("unittest" | "nose2", _) | ("manage.py" | "django-admin", ["test", ..]) => Some(CheckKind::Test),
        (_, [script, "test", ..]) if script.ends_with("manage.py") => Some(CheckKind::Test),
        _ => None,
    },
    ..Runner::named("unittest", &["unittest", "nose2", "python", "python3", "manage.py", "django-admin"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    if let Some(test) = line.strip_prefix("FAIL: ").or_else(|| line.strip_prefix("ERROR: ")) {
        let (name, place) = test.split_once(" (").filter(|(name, _)| !name.contains(' '))?;
        let place = place.split_once(')')?.0;
        return Some(Signal::FailingTest(if place.ends_with(name) { place } else { test }));
    }
    match line {
        _ if line == "OK" || line.starts_with("OK (") && line.contains('=') => Some(Signal::Finished),
        _ if line.starts_with("FAILED (") => Some(Signal::Failed),
        _ if line.starts_with("Ran 0 tests in ") || line == "NO TESTS RAN" => Some(Signal::NoTests),
        _ => None,
    }
}
