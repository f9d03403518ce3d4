//! The daemon that keeps the browser between commands, and its client.

use std::sync::Arc;

use eref_browser::{Engine, Home, Reply, Request, host::Unhosted};
use serde_json::Value;

use crate::desktop::{Desktop, Route};

/// Runs a request in the daemon of `home`, and waits for the reply.
pub fn request(home: &Home, request: Request) -> Reply {
    request_via(home, request, Route::Direct)
}

pub fn request_via(home: &Home, request: Request, route: Route) -> Reply {
    let desktop = Desktop::new(Engine::new(home.clone()));
    block_on(desktop.handle(request, route, Arc::new(Unhosted)))
}

/// Gives `message` to [`Desktop::control`] in the daemon of `home`.
pub fn control(home: &Home, message: Value) -> Reply {
    block_on(Desktop::new(Engine::new(home.clone())).control(message))
}

fn block_on(reply: impl Future<Output = Reply>) -> Reply {
    tokio::runtime::Runtime::new().expect("a runtime starts").block_on(reply)
}
