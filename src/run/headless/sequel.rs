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

/// What a relay knows of a run beside its folder.
#[derive(Default)]
pub struct Remarks {
    /// How it was cut short, to follow "The run".
    pub cause: Option<&'static str>,
    /// The notes that its agent ended on.
    pub notes: Option<String>,
}

pub fn write(run: &Run, given: Option<&Entry>, remarks: Remarks) -> Result<Ref> {
    let (project, transcript) = (&run.project, run.transcript.as_ref());
    let brief = Brief { is_live: true, ..Brief::default() };
    let ending = remarks.cause.map_or_else(|| format!("ended as **{}**.", run.verdict()), String::from);
    let account = format!("The headless run in {} {ending} {}", prose::code(&run.name), run.grounds());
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
    let compose =
        |notes| draft::compose(project, &store, Some(transcript), Brief { notes, is_live: true, ..Brief::default() });
    // Notes that cannot be read are still quoted, as the agent's last message.
    let mut saving = compose(remarks.notes).or_else(|_| compose(None))?.saving;
    let body = &mut saving.document.body;
    body.push(Heading::SessionState, Item::statement(account));
    // Whoever goes on is held to the task's commands, not to whichever the agent chose to run.
    if !run.checklist.commands.is_empty() {
        body.take(Heading::Verify);
        body.extend(Heading::Verify, run.checklist.items());
    }
    run.verified.iter().for_each(|verified| verified.amend_findings(body));
    // A run that was cut short still owes the action that it was handed, which the draft has kept.
    if run.folder.log.ending == RunEnding::Finished && run.verdict() != Verdict::Unverified && remarks.cause.is_none() {
        body.take(Heading::NextAction);
        body.push(Heading::NextAction, run.next_action_item());
    }
    Ok(store.save(project, saving)?.reference)
}
