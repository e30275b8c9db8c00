//! Inputs of one size and of ten times that size: the time should grow no faster than they do.

use std::time::Duration;

use crate::median_time;
use crate::scripted::Script;
use crate::sealed::Sealed;

pub fn run() {
    let compare = |what: &str, size: usize, time: fn(usize) -> Duration| {
        println!("  {what}: {size} in {:.1?}, {} in {:.1?}", time(size), size * 10, time(size * 10));
    };
    compare("draft of distinct checks, half of them failing", 3200, draft_of_checks);
    compare("write of cited facts", 500, write_of_facts);
    compare("pickup of kilobytes of Markdown", 800, pickup_of_markdown);
}

fn session_of_checks(sealed: &Sealed, count: usize) -> Script<'_> {
    let script = Script::claude(sealed, 1);
    script.said("Get the tests green.");
    for number in 0..count {
        let (code, output) = if number % 2 == 0 { (0, "2 passed in 0.1s") } else { (1, "1 failed in 0.1s") };
        script.ran(&format!("pytest tests/test_{number}.py"), code, output);
    }
    script
}

fn draft_of_checks(count: usize) -> Duration {
    let sealed = Sealed::with_git();
    let script = session_of_checks(&sealed, count);
    median_time(3, || sealed.command(&["draft", "--session", &script.id]))
}

fn write_of_facts(count: usize) -> Duration {
    let sealed = Sealed::with_git();
    let script = session_of_checks(&sealed, 2 * count);
    let fact = |number| format!("- Part {number} works (passed: `pytest tests/test_{}.py`)\n", 2 * number);
    sealed.write("notes.md", format!("## Verified facts\n{}", (0..count).map(fact).collect::<String>()));
    median_time(3, || sealed.command(&["write", "--session", &script.id, "--notes", "notes.md"]))
}

fn pickup_of_markdown(kilobytes: usize) -> Duration {
    let sealed = Sealed::with_git();
    let section =
        |number| format!("## Part {number:06}\n\n{}\n", "- Round the total in `cart.py` half up.\n".repeat(24));
    sealed.write("HANDOFF.md", (0..kilobytes).map(section).collect::<String>());
    median_time(3, || sealed.command(&["pickup", "HANDOFF.md"]))
}
