//! Tells a rule for all work from one that belongs to the task at hand.

use crate::document::{cues, words};

/// Words that reach past the present task.
const SWEEPING: &str = "always|never|ever|everywhere|anywhere|any|every|from now on|in general|this repo|this project|\
    the repo|the project|codebase|zawsze|nigdy|wszędzie|завжди|ніколи|всюди|всегда|никогда|везде|immer|niemals|siempre|\
    nunca|sempre|toujours|jamais";
const UNSPACED_SWEEPING: [&str; 14] =
    ["永远", "永遠", "始终", "总是", "一律", "所有", "任何", "禁止", "常に", "必ず", "絶対", "すべて", "항상", "절대"];
/// How a convention opens: "Use pnpm, not npm."
const CONVENTIONS: [&str; 8] = ["use", "only", "prefer", "all", "no new", "we use", "używaj", "використовуй"];
/// Words that tie a sentence to what was being done when it was said.
const POINTING: &str = "it|its|this|that|these|those|them|here|there|yet|for now";

pub fn binds_all_work(sentence: &str) -> bool {
    let words = words(sentence);
    let spaced = format!(" {words} ");
    let has_any = |list: &str| list.split('|').any(|phrase| spaced.contains(&format!(" {phrase} ")));
    let opens_as_rule = cues::is_only_a_rule(&words)
        || CONVENTIONS.iter().any(|opening| spaced.trim_start_matches(" please").starts_with(&format!(" {opening} ")));
    has_any(SWEEPING)
        || UNSPACED_SWEEPING.iter().any(|word| words.contains(word))
        || opens_as_rule && !has_any(POINTING)
}

#[cfg(test)]
mod tests {
    use super::binds_all_work;

    #[test]
    fn standing_rules_travel_and_a_task_s_own_do_not() {
        let standing =
            ["Never push to main.", "Use pnpm, not npm.", "Do not add dependencies.", "金額は必ず整数にして。"];
        assert_eq!(standing.map(binds_all_work), [true; 4]);
        let own = ["The checkout must have three steps.", "Don't commit it yet.", "Fix it, and do not rename total()."];
        assert_eq!(own.map(binds_all_work), [false; 3]);
    }
}
