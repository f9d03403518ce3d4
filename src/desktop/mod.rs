//! The user's own browser, on this machine or another.

use std::sync::Arc;

use eref_browser::{Code, Engine, Error, Host, Reply, Request, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cli::Globals;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Pair a browser or a desktop
    Pair,
    /// List or revoke what is paired
    Devices,
    /// Let desktops connect to this machine
    Serve,
    /// Offer this desktop's browser to a server
    Connect,
    /// Write out the Chrome extension
    Extension,
}

pub fn run(_command: Command, _globals: &Globals) -> Result<Reply> {
    Err(unsupported())
}

fn unsupported() -> Error {
    Error::new(Code::Unsupported, "this command has no handler yet", "Use a later build")
}

/// The way from the daemon to a request's browser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    #[default]
    Direct,
    Extension,
    Remote,
}

/// The daemon gives this every request.
pub struct Desktop {
    engine: Engine,
}

impl Desktop {
    pub fn new(engine: Engine) -> Self {
        Self { engine }
    }

    /// Called once, before the daemon takes its first request.
    pub async fn start(&self) {}

    pub async fn handle(&self, request: Request, _route: Route, host: Arc<dyn Host>) -> Reply {
        self.engine.handle(request, host).await
    }

    /// Answers a message from `daemon::control`.
    pub async fn control(&self, _message: Value) -> Reply {
        unsupported().into()
    }

    /// Whether the daemon must stay although no request comes.
    pub fn is_busy(&self) -> bool {
        false
    }
}
