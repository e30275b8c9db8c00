//! A run's `RESULT:` line, told from the same words in its prompt.

use serde::Serialize;

/// How many lines with text count as near the end.
const NEAR_THE_END: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Claim {
    Ok,
    Fail,
}

/// The last claim near the end of `log`. `prompt` is what the log may have echoed.
pub fn last(log: &str, prompt: &str) -> Option<Claim> {
    let (log, prompt) = (bare_lines(log), bare_lines(prompt));
    (0..log.len())
        .rev()
        .take(NEAR_THE_END)
        .find_map(|at| claim_in(&log[at]).filter(|_| !is_echo(&log, at, &prompt) && !is_offered_choice(&log, at)))
}

fn bare_lines(text: &str) -> Vec<String> {
    let bare =
        |line: &str| line.replace(['*', '`', '_'], "").trim_start_matches(['#', '>', '-', ' ']).trim().to_owned();
    text.lines().map(bare).filter(|line| !line.is_empty()).collect()
}

fn claim_in(line: &str) -> Option<Claim> {
    let (before, after) = line.split_once("RESULT:")?;
    // After a finished sentence, a time or an emoji it is said; inside a sentence it is only spoken of.
    let before = before.trim_end();
    let before = if before.eq_ignore_ascii_case("final") { "" } else { before };
    if before.ends_with(|last: char| last.is_alphabetic() || ":,\"'(".contains(last)) || after.contains("RESULT:") {
        return None;
    }
    let after = after.trim_start().to_lowercase();
    let (word, rest) = after.split_at(after.find(|letter: char| !letter.is_alphabetic()).unwrap_or(after.len()));
    let is_instruction = ["|", "/", "or ", "if ", "when "].iter().any(|start| rest.trim_start().starts_with(start));
    match word {
        _ if is_instruction => None,
        "ok" => Some(Claim::Ok),
        "fail" | "failed" | "failure" | "error" | "blocked" | "partial" | "incomplete" => Some(Claim::Fail),
        _ => None,
    }
}

/// A prompt may hold the very line that it asks for. Then only its neighbours tell the echo from the answer.
fn is_echo(log: &[String], at: usize, prompt: &[String]) -> bool {
    let repeats = |in_log: Option<usize>, in_prompt: Option<usize>| {
        let lines = in_log.and_then(|at| log.get(at)).zip(in_prompt.and_then(|at| prompt.get(at)));
        lines.is_some_and(|(logged, asked)| logged.ends_with(asked))
    };
    (0..prompt.len()).filter(|&place| prompt[place].contains("RESULT:") && log[at].ends_with(&prompt[place])).any(
        |place| {
            prompt[place].split(' ').count() > 2
                || repeats(at.checked_sub(1), place.checked_sub(1))
                || repeats(Some(at + 1), Some(place + 1))
        },
    )
}

/// Both results listed under a line such as "End with one of:", by a prompt that the task does not hold.
fn is_offered_choice(log: &[String], at: usize) -> bool {
    log[at.saturating_sub(2)..log.len().min(at + 2)].windows(3).any(|lines| {
        lines[0].ends_with(':') && claim_in(&lines[1]).zip(claim_in(&lines[2])).is_some_and(|(one, other)| one != other)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_claim_counts_however_it_is_set() {
        for log in ["**RESULT: ok**", "**RESULT:** OK.", "RESULT: fail\nRESULT: ok\ntokens used: 9", "Done. RESULT: ok"]
        {
            assert_eq!(last(log, ""), Some(Claim::Ok), "{log}");
        }
        for log in ["[12:00:01] `RESULT: fail` (no network)", "Final RESULT: fail", "RESULT: blocked, no permission"] {
            assert_eq!(last(log, ""), Some(Claim::Fail), "{log}");
        }
        assert_eq!(last(&format!("RESULT: ok\n{}", "more work\n".repeat(50)), ""), None);
    }

    #[test]
    fn words_about_the_claim_are_none() {
        for log in [
            "End with RESULT: ok",
            "RESULT: ok or RESULT: fail",
            "RESULT: ok|fail",
            "- `RESULT: ok` if it works",
            "test result: ok. 3 passed",
            "RESULT: okay-ish",
            "End with one of:\nRESULT: fail\nRESULT: ok",
        ] {
            assert_eq!(last(log, ""), None, "{log}");
        }
    }

    #[test]
    fn an_echo_of_the_prompt_is_no_claim() {
        let prompt = "Fix it. When you are done, print\n\nRESULT: ok\n";
        assert_eq!(last(&format!("user: {prompt}crashed"), prompt), None);
        assert_eq!(last(&format!("{prompt}RESULT: ok"), prompt), Some(Claim::Ok));
        assert_eq!(last(&format!("RESULT: fail\n{prompt}"), prompt), Some(Claim::Fail));
    }
}
