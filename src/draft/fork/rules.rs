//! Tells a rule for all work from one that belongs to the task at hand.
//!
//! A side task that breaks a standing rule does more harm than one that reads a needless one, so doubt keeps a rule.

use crate::document::{cues, words};

/// Words that reach past the present task.
const SWEEPING: &str = "always|never|ever|everywhere|anywhere|from now on|going forward|in general|this repo|this project|\
    the repo|the project|codebase|zawsze|nigdy|wszędzie|завжди|ніколи|всюди|всегда|никогда|везде|immer|niemals|siempre|\
    nunca|sempre|toujours|jamais";
const UNSPACED_SWEEPING: &str = "永远|永遠|始终|总是|一律|所有|任何|常に|必ず|絶対|すべて|항상|절대";
/// How the words start that name what any task involves.
const PRACTICE: &str = "commit|push|branch|merg|rebas|deploy|pull request|dependenc|librar|tests |lint|format|comment|\
    docstring|emoji|secret|sudo|code |ask |asking|коміт|коммит|пуш|тест|залежност|зависимост|testy|zależno";
const UNSPACED_PRACTICE: &str =
    "提交|推送|分支|依赖|测试|注释|コミット|プッシュ|ブランチ|依存|テスト|コメント|커밋|푸시|테스트";
const FORBIDDING: &str = "don t|dont|do not|must not|mustn t|should not|shouldn t|you can t|you cannot|may not|avoid|\
    not allowed|off limits|under no circumstances|nie|не|нельзя|nicht|kein|keine|não|non|ne|pas";
const UNSPACED_FORBIDDING: &str = "不要|不准|不用|别|禁止|ないで|いけない|いけません|지 마|지마|금지";
/// How a convention opens: "Use pnpm, not npm."
const CONVENTIONS: &str = "use|only|prefer|all|every|any|no|stop|stick|we use|you must|używaj|використовуй";
/// Words that tie a clause to what was being done when it was said.
const POINTING: &str = "it|its|these|those|them|here|there|yet";
/// What follows these is an aside, or a second order.
const CLAUSE_ENDS: [&str; 4] = [",", ";", " and ", " but "];

pub fn binds_all_work(sentence: &str) -> bool {
    let spaced = |text: &str| format!(" {} ", words(text));
    let has_word = |text: &str, list: &str| list.split('|').any(|phrase| text.contains(&format!(" {phrase} ")));
    let all = spaced(sentence);
    let has_fragment = |list: &str| list.split('|').any(|fragment| all.contains(fragment));
    if has_word(&all, SWEEPING) || has_fragment(UNSPACED_SWEEPING) {
        return true;
    }
    // "No, commit the other file" corrects one step; "No emojis" is a rule.
    let first = spaced(CLAUSE_ENDS.iter().fold(sentence, |text, end| text.split(end).next().unwrap_or(text)));
    let is_correction = matches!(first.trim(), "no" | "nope" | "nah") || has_word(&all, "instead");
    let is_practice =
        PRACTICE.split('|').any(|start| all.contains(&format!(" {start}"))) || has_fragment(UNSPACED_PRACTICE);
    let forbids = has_word(&all, FORBIDDING) || has_fragment(UNSPACED_FORBIDDING);
    let opening = first.trim_start_matches(" please");
    let opens_as_rule = cues::is_only_a_rule(all.trim())
        || CONVENTIONS.split('|').any(|start| opening.starts_with(&format!(" {start} "))) && opening != " no ";
    let is_about_this = has_word(&first, POINTING) || [" this ", " that "].iter().any(|end| first.ends_with(end));
    is_practice && (forbids || !is_correction) || (forbids || opens_as_rule) && !is_about_this
}

#[cfg(test)]
mod tests {
    use super::binds_all_work;

    #[test]
    fn standing_rules_travel() {
        for rule in [
            "Never push to main.",
            "Use pnpm, not npm.",
            "Please do not commit, I will do it myself.",
            "Don't commit it yet.",
            "Do not add dependencies to this service.",
            "Do not use unwrap in this crate, it hides errors.",
            "When you write Python, avoid print.",
            "Tests must pass before you commit.",
            "No emojis in commit messages.",
            "Every public function must have an example.",
            "金額は必ず整数にして。",
            "mainにpushしないでください。",
            "Bitte nicht die Datenbank ändern.",
        ] {
            assert!(binds_all_work(rule), "{rule}");
        }
    }

    #[test]
    fn a_task_s_own_requirements_and_corrections_stay() {
        for own in [
            "The checkout must have three steps.",
            "It must have three steps, and every step needs a progress bar.",
            "The page must work on any phone.",
            "Fix it, and do not rename total().",
            "Don't make it blue.",
            "No, commit the other file.",
        ] {
            assert!(!binds_all_work(own), "{own}");
        }
    }
}
