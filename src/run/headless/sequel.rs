//! What a run leaves for the next session: a handoff, or a return if it was given a fork.

use crate::agents::RunEnding;
use crate::document::{Heading, Item, Kind, Ref};
use crate::draft::{self, Brief};
use crate::error::{Error, Result};
use crate::evidence::run_folder::Verdict;
use crate::pickup::run_folder::Run;
use crate::store::{Entry, Store};
use crate::text::prose;
use crate::write;

pub fn write(run: &Run, given: Option<&Entry>) -> Result<Ref> {
    let (project, transcript) = (&run.project, run.transcript.as_ref());
    let brief = Brief { is_live: true, ..Brief::default() };
    let account =
        format!("The headless run in {} ended as **{}**. {}", prose::code(&run.name), run.verdict(), run.grounds());
    if let Some(fork) = given.filter(|entry| entry.written.kind == Kind::Fork) {
        // The session that forked is waiting, so it hears of the run even without a transcript.
        let notes = transcript.is_none().then(|| format!("## Session state\n- {account}\n"));
        let failure = (notes.is_none() && matches!(run.verdict(), Verdict::Failed | Verdict::Limit)).then_some(account);
        let receipt =
            write::give_back(project, transcript, Brief { notes, failure, ..brief }, Some(fork.reference().as_str()))?;
        return Ok(receipt.reference);
    }
    let transcript = transcript.ok_or_else(|| Error::new("the run left no transcript"))?;
    let mut store = Store::open(project);
    let mut saving = draft::compose(project, &store, Some(transcript), brief)?.saving;
    let body = &mut saving.document.body;
    body.push(Heading::SessionState, Item::bullet(&account));
    // Whoever goes on is held to the task's commands, not to whichever the agent chose to run.
    if let Some(block) = run.checklist.block() {
        body.take(Heading::Verify);
        body.push(Heading::Verify, block);
    }
    run.verified.iter().for_each(|verified| verified.amend_findings(body));
    // A run that was cut short still owes the action that it was handed, which the draft has kept.
    if run.folder.log.ending == RunEnding::Finished && run.verdict() != Verdict::Unverified {
        body.take(Heading::NextAction);
        body.push(Heading::NextAction, Item::sentence(&run.next_action()));
    }
    Ok(store.save(project, saving)?.reference)
}
