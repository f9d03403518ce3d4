//! The MCP server, over stdio and streamable HTTP.

mod client;
mod http;
mod result;
mod sessions;
mod split;
mod tools;

use std::sync::Arc;

use async_trait::async_trait;
use client::Client;
use eref_browser::{Code, Error, Host, Options, Reply, Request, Result};
pub use http::{Access, serve_http};
use rmcp::{ServiceExt, service::ServerInitializeError, transport::stdio};
use sessions::Sessions;
pub use tools::ToolSet;

/// Where the server's requests run.
#[async_trait]
pub trait Backend: Send + Sync {
    /// Dropping the future cancels the request.
    async fn run(&self, request: Request, host: &dyn Host) -> Reply;

    /// Whether any session can still be open.
    fn is_running(&self) -> bool;
}

/// What the person who starts the server chooses, and no client can change.
pub struct Settings {
    pub backend: Box<dyn Backend>,
    pub tools: ToolSet,
    /// Every request is this one with steps. Each client's session is this one's name with a suffix.
    pub template: Request,
    pub options: Options,
}

/// Serves one client until it hangs up or `stop` completes.
pub async fn serve_stdio(settings: Settings, stop: impl Future<Output = ()>) -> Result<()> {
    let sessions = Arc::new(Sessions::new(settings));
    let serve = async {
        match Client::new(sessions.clone(), client::Transport::Stdio).serve(stdio()).await {
            Ok(running) => drop(running.waiting().await),
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(cause) => {
                let message = format!("the MCP handshake failed: {cause}");
                return Err(Error::new(
                    Code::ConnectionFailed,
                    message,
                    "Start `eref mcp` from an MCP client",
                ));
            }
        }
        Ok(())
    };
    let served = tokio::select! {
        served = serve => served,
        () = stop => Ok(()),
    };
    sessions.close_all().await;
    served
}
