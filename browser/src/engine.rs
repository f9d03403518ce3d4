//! The one door: every request of every front end comes through [`Engine::handle`].

use std::sync::Arc;

use crate::{Code, Error, Home, Host, Reply, Request};

/// Holds the browsers and sessions of one home. Clones share them.
#[derive(Clone)]
pub struct Engine {
    home: Home,
}

impl Engine {
    pub fn new(home: Home) -> Self {
        Self { home }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Runs a request. Sessions run side by side, and each takes its requests in turn.
    /// Dropping the future cancels what has not happened yet.
    pub async fn handle(&self, _request: Request, _host: Arc<dyn Host>) -> Reply {
        Error::new(Code::Unsupported, "no action has a handler yet", "Use a later build").into()
    }

    /// Closes every browser that this engine launched, and leaves the others.
    pub async fn shutdown(&self) {}
}
