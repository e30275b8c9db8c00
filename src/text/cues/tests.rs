use super::kinds::SECTIONS;
use super::{Cue, Cues};
use crate::text::languages::{FILES, sections};

#[test]
fn each_language_has_each_kind_of_cue_and_no_other() {
    let mut kinds: Vec<_> = SECTIONS.iter().map(|(_, name)| *name).collect();
    kinds.sort_unstable();
    for (language, file) in FILES {
        let filled = sections(file).filter_map(|(name, mut phrases)| phrases.next().and(Some(name)));
        let mut listed: Vec<_> = filled.filter(|name| name.starts_with(char::is_uppercase)).collect();
        listed.sort_unstable();
        assert_eq!(listed, kinds, "{language}");
    }
}

#[test]
fn every_phrase_is_found() {
    for &(cue, name) in SECTIONS {
        for phrase in crate::text::languages::phrases(name) {
            let text = phrase.replace('*', "xyz");
            assert_eq!(Cues::of(&text).has(cue), !phrase.starts_with('!'), "{name}: {phrase}");
        }
    }
}

#[test]
fn a_cue_is_whole_words_unless_it_is_a_stem() {
    assert!(Cues::of("Tareas PENDIENTES").has(Cue::Remaining));
    assert!(Cues::of("本轮的待办清单").has(Cue::Remaining));
    assert!(!Cues::of("Depending on the host").has(Cue::Remaining));
    assert!(Cues::of("Done 2026-03-01").is_only(Cue::Done) && !Cues::of("Done when").is_only(Cue::Done));
}

#[test]
fn an_opening_may_follow_fillers_and_a_number() {
    let obliges = |text| Cues::of(text).has(Cue::Obligation);
    assert_eq!(
        ["Keep integers.", "2. Also, please keep integers", "They keep integers"].map(obliges),
        [true, true, false]
    );
}

#[test]
fn an_exception_cancels_only_the_cue_inside_it() {
    let forbids = |text| Cues::of(text).has(Cue::Prohibition);
    for rule in [
        "don’t check this in",
        "I don't see why, but you must not force-push",
        "I don't want that",
        "変更しないでください",
    ] {
        assert!(forbids(rule), "{rule}");
    }
    for report in ["I don't see anything.", "The links still don't work", "Never mind", "要不要改"] {
        assert!(!forbids(report), "{report}");
    }
}

#[test]
fn cues_can_be_taken_out() {
    assert_eq!(
        ["OK, let's keep going!", "好的，继续", "ok, commit it"].map(|text| Cues::of(text).without(Cue::Nudge)),
        ["", "", "commit"]
    );
}
