//! Words by which a person lays down a rule. They only sort and rank: no message is dropped for lacking them.

use super::item::words;

/// Whole words and phrases, without apostrophes; a `*` stands for any ending.
#[rustfmt::skip]
const BINDING: &[&str] = &[
    // English
    "don t", "dont", "do not", "never", "always", "must", "mustn t", "instead", "should not", "shouldn t",
    "shouldnt", "make sure", "be sure to", "no need", "avoid", "prefer", "rather than", "from now on",
    "going forward", "stop using", "under no circumstances", "only use", "use only", "only ever", "remember to",
    "remember that", "not allowed", "off limits", "without changing", "without touching", "without breaking",
    "without adding", "without asking", "let s not", "stick to", "stick with", "has to stay", "needs to stay",
    "should stay", "stays as", "stay as", "for everything", "at all times", "before committing", "before pushing", "before you commit", "before you push", "before each", "before every", "after each", "after every",
    "you cannot", "you can t", "you may not", "ask me before", "ask me first", "ask before", "ask first",
    // Polish
    "używaj tylko", "tylko używaj",
    "nigdy", "zawsze", "musi", "musisz", "muszą", "zamiast", "nie wolno", "nie zmieniaj", "nie ruszaj",
    "nie używaj", "nie dodawaj", "nie usuwaj", "nie rób", "nie dotykaj", "nie trzeba", "nie commituj", "unikaj",
    "pamiętaj", "upewnij",
    // Ukrainian
    "ніколи", "завжди", "не треба", "треба", "не можна", "потрібно", "повин*", "замість", "не чіпай*",
    "не змінюй*", "не використовуй*", "не додавай*", "не видаляй*", "не пуш*", "не коміть*", "не роби", "обов язково", "уникай*",
    // Russian
    "никогда", "всегда", "надо", "нужно", "нельзя", "долж*", "вместо", "не трогай*", "не меняй*",
    "не используй*", "не добавляй*", "не удаляй*", "не коммить*", "не делай*", "обязательно", "избегай*",
    // Spanish and Portuguese
    "nunca", "siempre", "sempre", "debe", "debes", "deben", "deve", "devem", "en vez de", "en lugar de",
    "em vez de", "ao invés de", "no uses", "no cambies", "no toques", "no modifiques", "no hagas",
    "no hace falta", "asegúrate", "não use", "não mude", "não altere", "não mexa", "não faça", "não precisa",
    "evita", "evite",
    // German
    "keine neuen", "verwende nur", "nutze nur",
    "niemals", "immer", "muss", "müssen", "musst", "darf nicht", "darfst", "auf keinen fall", "statt",
    "stattdessen", "anstatt", "bitte nicht", "bitte kein*", "nicht ändern", "nicht anfassen", "vermeide",
    // Italian and French
    "pas de nouvel*", "pas de nouveau*",
    "invece", "devi", "non usare", "non modificare", "non toccare", "non cambiare", "assicurati", "jamais",
    "toujours", "doit", "dois", "doivent", "il faut", "ne faut", "au lieu de", "ne touche*", "ne change*",
    "ne modifie*", "n utilise*", "évite*",
];

/// Scripts that put no spaces between words, or that inflect inside them.
#[rustfmt::skip]
const BINDING_FRAGMENTS: &[&str] = &[
    "不要", "必须", "必須", "禁止", "务必", "一定要", "只用", "只能", "不用", "不需要", "不准", "别改", "别动", "别用", "而不是", "始终", "ないで", "必ず",
    "絶対", "いけない", "いけません", "ならない", "代わりに", "不要です", "常に", "지 마", "지마", "반드시", "절대", "항상", "금지", "대신", "안 돼", "안돼",
    "말고",
];

/// Sentences that open so are orders to leave something as it is, or corrections.
const BINDING_OPENINGS: &[&str] = &[
    "keep",
    "leave",
    "hands off",
    "answer in",
    "reply in",
    "respond in",
    "only",
    "no",
    "nope",
    "nah",
    "important",
    "nie",
    "нет",
    "ні",
    "nein",
];

/// These go on to an encouragement or an observation, where the bare opening would bind.
#[rustfmt::skip]
const IDLE_OPENINGS: &[&str] = &[
    "leave that for", "leave it for", "leave this for",
    "keep going", "keep on", "keep at", "keep working", "keep it up", "no problem", "no worries", "no idea",
    "no thanks", "no luck", "no change", "no such", "no that s", "no it s", "nope the", "nope still", "no still",
    "never mind", "don t worry", "nie działa", "nie wiem",
];

/// A subject before "don't", "always" and the like makes a report: "I don't see it", "it always fails".
#[rustfmt::skip]
const REPORTS: &[&str] = &[
    "i don t", "i dont", "i do not", "i never", "i always", "they don t", "still don t", "they never",
    "it never", "it always", "don t work", "don t seem", "don t know", "don t understand", "don t show",
    "don t appear", "don t match", "must have been", "never mind", "immer noch",
    "toujours pas", "don t pass", "don t compile", "don t load", "don t build", "must be a", "it must be",
];

#[rustfmt::skip]
const WISHES: &[&str] = &[
    "don t want", "dont want", "do not want", "don t like", "do not like", "don t need", "do not need",
    "never want", "always want", "don t care",
];

/// Whether a sentence binds later work: a rule or a correction, rather than a question or a report.
pub fn binds(sentence: &str) -> bool {
    if sentence.trim_end().ends_with(['?', '？']) {
        return false;
    }
    let mut spaced = spaced_words(sentence);
    if has_any(&spaced, WISHES) {
        return true;
    }
    let opens_with = |openings: &[&str]| {
        openings.iter().any(|opening| spaced[1..].strip_prefix(opening).is_some_and(|rest| rest.starts_with(' ')))
    };
    if opens_with(BINDING_OPENINGS) && !opens_with(IDLE_OPENINGS) && spaced.matches(' ').count() > 2 {
        return true;
    }
    if spaced.strip_prefix(" stop ").and_then(|rest| rest.split(' ').next()).is_some_and(|verb| verb.ends_with("ing")) {
        return true;
    }
    let is_choice = spaced.starts_with(" use ") && (sentence.contains(", not ") || spaced.matches(' ').count() <= 4);
    let is_list_of_rules =
        matches!(spaced.trim(), "rules" | "ground rules" | "constraints") && sentence.trim_end().ends_with(':');
    if is_choice || is_list_of_rules {
        return true;
    }
    for idle in REPORTS.iter().chain(IDLE_OPENINGS) {
        if spaced.contains(idle) {
            spaced = spaced.replace(&format!(" {idle} "), " ");
        }
    }
    has_cue(&spaced)
}

/// Whether a sentence, given as its [`words`], opens with a prohibition, so that it asks for no work.
pub fn is_only_a_rule(words: &str) -> bool {
    const FILLERS: [&str; 12] =
        ["also", "and", "but", "please", "oh", "btw", "ok", "note", "important", "remember", "you", "we"];
    #[rustfmt::skip]
    const OPENINGS: [&str; 22] = [
        "never ", "don t ", "dont ", "do not ", "always ", "keep ", "leave ", "avoid ", "must ", "no need ",
        "from now on ", "nigdy ", "zawsze ", "nie ", "никогда ", "всегда ", "ніколи ", "завжди ", "не ",
        "nunca ", "niemals ", "不要",
    ];
    let start = words
        .split(' ')
        .take_while(|word| FILLERS.contains(word) || word.parse::<u8>().is_ok())
        .map(|word| word.len() + 1)
        .sum();
    words.get(start..).is_some_and(|rest| OPENINGS.iter().any(|opening| rest.starts_with(opening)))
}

/// Whether `text` has a word that could make a rule. In a short message, any "not" or "only" could.
pub fn may_bind(text: &str) -> bool {
    const SHORT: usize = 160;
    const LIMITING: &str = "not no only t cannot without nie tylko bez не только тільки лише без nicht kein keine nur ohne \
        pas seulement sans non solo sólo só não sin sem senza";
    let spaced = spaced_words(text);
    let limits = || {
        spaced.split(' ').any(|word| LIMITING.split(' ').any(|limiting| limiting == word))
            || text.contains(['不', '只', '别'])
    };
    has_cue(&spaced) || text.len() <= SHORT && limits()
}

fn spaced_words(text: &str) -> String {
    format!(" {} ", words(text))
}

fn has_cue(spaced: &str) -> bool {
    static CUES: std::sync::LazyLock<aho_corasick::AhoCorasick> = std::sync::LazyLock::new(|| {
        let phrases = BINDING
            .iter()
            .map(|cue| cue.strip_suffix('*').map_or_else(|| format!(" {cue} "), |stem| format!(" {stem}")));
        let cues = phrases.chain(BINDING_FRAGMENTS.iter().map(ToString::to_string));
        let mut builder = aho_corasick::AhoCorasick::builder();
        builder
            .kind(Some(aho_corasick::AhoCorasickKind::ContiguousNFA))
            .build(cues)
            .expect("the cues are few and short")
    });
    CUES.is_match(spaced)
}

fn has_any(spaced: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| spaced.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_and_corrections_bind_in_any_language() {
        for rule in [
            "Fix it, and do not change the signature of total().",
            "Keep integers.",
            "stop adding comments",
            "Use pnpm, not npm.",
            "Use tabs.",
            "Run the linter before committing.",
            "Answer in Polish, please.",
            "Не пуш у main.",
            "Use pnpm for everything.",
            "Hands off the vendor folder.",
            "The signature stays as it is.",
            "You can't use sudo here.",
            "Ask me before deleting anything.",
            "don’t check this in",
            "no, use the staging bucket",
            "I don't want a new dependency",
            "I don't see why, but never force-push",
            "Nie zmieniaj sygnatury funkcji.",
            "Тесты должны проходить.",
            "不要修改测试文件。",
            "テストは変更しないでください。",
            "테스트 파일은 수정하지 마세요",
        ] {
            assert!(binds(rule), "{rule}");
        }
    }

    #[test]
    fn questions_reports_and_nudges_do_not() {
        for other in [
            "Should we never cache this?",
            "I don't see anything in the logs.",
            "The links still don't work",
            "keep going",
            "Stop hook says it is reviewing",
            "No worries, thanks.",
            "Leave that for later.",
            "The tests don't pass.",
            "It must be a caching issue.",
            "no",
            "Add mustard to the menu.",
        ] {
            assert!(!binds(other), "{other}");
        }
    }
}
