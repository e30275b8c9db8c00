//! The MCP server: the same functions as the command line, for an agent with no shell or a read-only one.
//!
//! It runs outside the agent's sandbox. So it runs no document's commands, takes no destination, and
//! reads only stores, transcripts that it finds by id, and files of the project (`call`).

mod call;
mod tools;

use rmcp::ServiceExt;

use crate::error::{Error, OrError, Result};
use crate::settings::Environment;

/// Serves on stdin and stdout until the client hangs up.
pub fn serve(env: Environment) -> Result<()> {
    // Another client that runs in an editor's terminal may inherit its variables, and starts us in the right place.
    let env = crate::agents::mcp_folder(&env)
        .filter(|_| env.cwd == env.home)
        .map_or(env.clone(), |folder| env.in_folder(&folder));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .or_error(|| "cannot start the MCP server".into())?;
    let served = runtime.block_on(async {
        match (tools::Server { env }).serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).or_error(|| "the MCP server stopped".into()),
            // A client may only probe with `server/discover`, and leave.
            Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(Error::new(format!("cannot talk to the MCP client: {error}"))
                .hint("an agent starts this command; `handoff install` registers it")),
        }
    });
    // The thread that reads stdin cannot be cancelled.
    runtime.shutdown_background();
    served
}
