use super::{Answer, Console, Format};
use crate::error::Result;
use crate::settings::Context;
use crate::text::prose;
use crate::{history, redact};

/// Remove all that handoff holds of a session, and keep it out of searches
///
/// That is its place in the index, its kept conversation, and the handoffs written from it with their
/// kept events. The client's own transcript and committed copies of handoffs stay.
#[derive(clap::Args)]
pub struct Args {
    /// A session's id, a unique start of it, or its transcript's path
    #[arg(value_name = "ID|PATH")]
    session: String,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, context: &Context, console: &Console) -> Result<Answer> {
    let forgotten = history::forget(context, &args.session)?;
    console.report(args.format, &forgotten, || {
        let (session, removed) = (&forgotten.session, prose::count(forgotten.removed.len(), "handoff"));
        let stays = forgotten.transcript.as_ref().map(|path| format!(" Its transcript stays in {}.", path.display()));
        redact::printable(&format!(
            "Forgot {} session {}, and removed {removed}.{}",
            session.agent,
            session.id,
            stays.unwrap_or_default()
        ))
    })?;
    Ok(Answer::Yes)
}
