//! Opening an agent on a handoff.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Invocation;
pub use super::client::program_of;
use crate::agents::Agent;
use crate::document::marks;
use crate::draft::Transcript;
use crate::error::{Error, Result};
use crate::evidence::run_folder;
use crate::files::paths;
use crate::pickup::run_folder::Run;
use crate::pickup::{Reader, Target, foreign};
use crate::settings::Context;
use crate::text::prose;

/// The call, and why its handoff was chosen. Without a `target`, it chooses as a bare `pickup` does.
pub fn prepare(
    reader: &Reader,
    agent: &Agent,
    target: Option<&str>,
    extra: &[OsString],
) -> Result<(Invocation, Vec<String>)> {
    let (context, launcher) = (reader.context, agent.require_launcher()?);
    let chosen = target.is_none().then(|| reader.pick_up(None)).transpose()?.unwrap_or_default();
    let chosen_file = chosen.file.as_ref().map(|path| path.to_string_lossy().into_owned());
    let target = target.map(String::from).or(chosen.reference.as_ref().map(ToString::to_string)).or(chosen_file);
    let (prompt, folder) = match target {
        Some(target) => {
            let (line, folder) = opening(context, &Target::named(context, &target)?)?;
            // An agent that cannot find this program gets the text instead.
            match context.env.find_program("handoff") {
                Some(_) => (line, folder),
                None => (marks::with_pickup(&line, &reader.pick_up(Some(&target))?.text), folder),
            }
        }
        // The store could not take the draft.
        None => (chosen.text, context.project.root.clone()),
    };
    if !folder.is_dir() {
        return Err(Error::new(format!("the work belongs in {}, which is not here", folder.display()))
            .hint("start the agent where the project is now, and give it what `handoff pickup` prints"));
    }
    let arguments = launcher.interactive_arguments(&prompt, extra);
    let mut notices = chosen.notices;
    if !launcher.opens_on_prompt() {
        notices.push(format!("{} cannot be opened on a prompt. Once it is open, give it this:\n{prompt}", agent.title));
    }
    Ok((Invocation::new(&context.env, launcher, arguments, &folder), notices))
}

/// The call that opens a session again in its own client, in the folder where it began.
pub fn resume(context: &Context, Transcript { located, session }: &Transcript) -> Result<Invocation> {
    let launcher = located.agent.require_launcher()?;
    let cannot =
        |why: &str| Error::new(format!("cannot resume {located}: {why}")).hint("launch an agent on its handoff");
    let arguments = launcher.resume_arguments(&located.id, &located.path).filter(|_| !located.id.starts_with('-'));
    let arguments = arguments.ok_or_else(|| cannot("we know no such command of its client's"))?;
    let folder = session.cwd.as_deref().filter(|cwd| cwd.is_dir()).ok_or_else(|| cannot("its folder is not here"))?;
    Ok(Invocation::new(&context.env, launcher, arguments, folder))
}

/// The prompt's first line, and the folder to start in.
fn opening(context: &Context, target: &Target) -> Result<(String, PathBuf)> {
    let by_path = |path: &Path, anchor: Option<&str>, folder: PathBuf| {
        let anchor = anchor.map(|anchor| format!("#{anchor}")).unwrap_or_default();
        let address = prose::shell_word(&format!("{}{anchor}", paths::shown(&folder, path)));
        (marks::resume_line(&address, None), folder)
    };
    Ok(match target {
        Target::Ours(found, checkout) => {
            let entry = &found.1;
            entry.existing_path()?;
            let line = marks::resume_line(entry.reference(), entry.written.focus.as_deref());
            (line, checkout.clone())
        }
        Target::File { path, anchor } => {
            foreign::read(context, path, anchor.as_deref())?;
            let path = dunce::canonicalize(path).unwrap_or_else(|_| path.clone());
            by_path(&path, anchor.as_deref(), run_folder::project_of(context, path.parent().unwrap_or(&path)))
        }
        Target::RunFolder(path) => {
            let run = Run::read(context, path)?.folder;
            // A stranger's `cwd` does not get to choose where an agent works.
            let folder = match run.came_with_repository {
                true => run_folder::project_of(context, &run.path),
                false => run.work_folder(context),
            };
            by_path(&run.path, None, folder)
        }
    })
}
