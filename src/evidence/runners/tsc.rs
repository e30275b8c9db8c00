//! The TypeScript compiler.

use super::{Runner, Signal, Style, leading_number};
use crate::evidence::outcome::CheckKind;

pub static RUNNER: Runner = Runner {
    recognise: |call| (!call.has(&["--init", "--showConfig", "-v", "-w", "--clean"])).then_some(CheckKind::TypeCheck),
    serves: &[CheckKind::TypeCheck, CheckKind::Build, CheckKind::Lint],
    style: Style::OnlyProblems,
    ..Runner::named("tsc", &["tsc", "tsgo", "vue-tsc"], read)
};

fn read(line: &str) -> Option<Signal<'_>> {
    if let Some((1.., rest)) = line.strip_prefix("Found ").and_then(leading_number) {
        return (rest.starts_with(" error") && !rest.contains("(checked ") && rest.contains(" in "))
            .then_some(Signal::Failed);
    }
    leading_number(line.split_once("error TS")?.1).map(|_| Signal::Error)
}
