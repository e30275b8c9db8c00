//! What the steps around a check tell about it, and what they could have faked.

use std::ops::Range;

use super::line::Line;
use crate::evidence::shell::{Known, Script, Step, View};

const STATUSES: [&str; 4] = ["$?", "${PIPESTATUS[0]}", "${pipestatus[1]}", "$LASTEXITCODE"];

/// What is known of each step before any output is read.
pub fn assumptions(script: &Script) -> Vec<Known> {
    let succeeds = |step: &Step| match step.program() {
        "false" => Some(false),
        _ => step.is_scaffolding().then_some(true),
    };
    script.steps.iter().map(|step| Known { succeeds: succeeds(step), ..Known::default() }).collect()
}

/// Drops the assumption that `cd` or `source` worked where the shell says otherwise.
pub fn note_missing_paths(line: &Line, output: &[&str], known: &mut [Known]) {
    for (step, known) in line.script.steps.iter().zip(known) {
        if let ["cd" | "pushd" | "source" | ".", .., path] = step.texts()[..]
            && output
                .iter()
                .any(|text| text.contains(path) && text.contains("o such file or directory") && is_from_shell(text))
        {
            *known = Known { succeeds: Some(false), ran: true, ..*known };
        }
    }
}

fn is_from_shell(text: &str) -> bool {
    ["cd:", "pushd:", "source:", "sh: ", "(eval):"].iter().any(|mark| text.contains(mark))
}

/// Adds what `echo $?`, `echo ${PIPESTATUS[0]}` and `&& echo done` reported.
pub fn note_echoes(line: &Line, output: &[&str], known: &mut [Known]) {
    let steps = &line.script.steps;
    let echoes: Vec<Option<String>> = steps.iter().map(echoed).collect();
    for (number, text) in echoes.iter().enumerate().filter_map(|(number, text)| Some((number, text.as_ref()?))) {
        let alike: Vec<usize> = (0..steps.len()).filter(|&other| echoes[other].as_ref() == Some(text)).collect();
        let status = STATUSES.iter().find_map(|name| Some((*name, text.split_once(name)?)));
        let Some((name, (before, after))) = status else {
            known[number].ran |= alike.len() == 1 && !text.is_empty() && output.contains(&text.as_str());
            continue;
        };
        let code = |text: &&str| text.strip_prefix(before)?.strip_suffix(after)?.parse::<u8>().ok();
        let codes: Vec<u8> = output.iter().filter_map(code).collect();
        let code = match alike.iter().position(|&other| other == number) {
            Some(position) if codes.len() == alike.len() => Some(codes[position]),
            _ => output.last().and_then(code).filter(|_| number + 1 == steps.len()),
        };
        let Some(code) = code.filter(|&code| !means_killed(code.into())) else { continue };
        if name == "$LASTEXITCODE" {
            // That of the last program, whatever cmdlets its output went through.
            let head = (0..number).rfind(|&earlier| !steps[earlier].piped_into);
            let is_cut_off = |head: usize| matches!(steps[head].view, View::Head(_) | View::Filtered);
            if let Some(head) = head.filter(|&head| line.is_check(head) && !is_cut_off(head)) {
                known[head] = Known { ran: true, succeeds: Some(code == 0), ..known[head] };
            }
        } else if name == "$?" {
            known[number] = Known { ran: true, follows_success: Some(code == 0), ..known[number] };
        } else if let Some(head) = (0..number).rfind(|&earlier| !steps[earlier].piped_into)
            && steps[number - 1].piped_into
            && !line.script.flow.fates(head, known, None).skipped
        {
            known[head] = Known { ran: true, succeeds: Some(code == 0), ..known[head] };
        }
    }
}

/// The codes of `timeout`, and of SIGINT, SIGKILL, SIGPIPE and SIGTERM.
pub fn means_killed(code: i32) -> bool {
    matches!(code, -15..0 | 124 | 130 | 137 | 141 | 143)
}

fn echoed(step: &Step) -> Option<String> {
    (step.program() == "echo" && step.is_shown_whole()).then(|| step.texts()[1..].join(" ").trim().to_owned())
}

/// The text that steps other than checks and filters were given, and so could print.
pub fn supplied_text(line: &Line) -> Vec<String> {
    let prints_own_text = |step: &&Step| !step.piped_into && !step.shows_files() || !step.input.is_empty();
    neighbours(line, 0..line.script.steps.len())
        .filter(prints_own_text)
        .map(|step| format!("{}\n{}", step.texts().join(" "), step.input))
        .collect()
}

/// Whether one of these other steps printed text that is not on the line, such as an old log.
pub fn may_be_replayed(line: &Line, check: &Step, steps: Range<usize>) -> bool {
    neighbours(line, steps).any(|step| match step.program() {
        "echo" | "printf" => step.words.iter().any(|word| {
            let text = STATUSES.iter().fold(word.text.clone(), |text, status| text.replace(status, ""));
            text.contains(['$', '`', '%'])
        }),
        "cat" | "tail" | "head" => step.shows_files() && step.input.is_empty() && !step.shows_log_of(check),
        _ => {
            let is_log = |text: &str| [".log", ".txt", ".out"].iter().any(|extension| text.ends_with(extension));
            step.shows_files() && !step.shows_log_of(check) && step.words.iter().any(|word| is_log(&word.text))
        }
    })
}

fn neighbours(line: &Line, steps: Range<usize>) -> impl Iterator<Item = &Step> {
    steps
        .filter(|&number| !line.is_check(number))
        .map(|number| line.step(number))
        .filter(|step| step.view != View::Discarded)
}
