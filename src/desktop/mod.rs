//! The user's own browser, on this machine or another: the daemon's routes to it.

mod explain;
mod extension;
mod remote;
mod routes;

use std::sync::Arc;

use eref_browser::{Action, Code, Engine, Host, Reply, Request};
use extension::Extension;
pub use remote::SERVE_SOCKET;
pub use routes::Route;
use routes::Routes;
use serde_json::{Value, json};

/// The daemon gives this every request.
pub struct Desktop {
    engine: Engine,
    extension: Extension,
    routes: Routes,
}

impl Desktop {
    pub fn new(engine: Engine) -> Self {
        Self { extension: Extension::new(engine.home().clone()), engine, routes: Routes::default() }
    }

    /// Called once, before the daemon takes its first request.
    pub async fn start(&self) {
        self.extension.resume().await;
    }

    pub async fn handle(&self, request: Request, asked: Route, host: Arc<dyn Host>) -> Reply {
        let route = match self.routes.choose(&request, asked) {
            Ok(route) => route,
            Err(error) => return error.into(),
        };
        let session = request.session.clone();
        let only_closes = request.steps.iter().all(|step| step.action == Action::Close);
        let ends_closed = request.steps.last().is_some_and(|step| step.action == Action::Close);
        let is_kept_route = route != asked;
        let mut reply = match route {
            Route::Direct => self.engine.handle(request, host).await,
            // A session can be closed whether or not its browser is still there.
            Route::Extension if only_closes => self.engine.handle(request, host).await,
            Route::Extension => self.extension.handle(&self.engine, request, host).await,
            Route::Remote => remote::handle(self.engine.home(), request).await,
        };
        let code = reply.error.as_ref().map(|error| error.code);
        if let Some(error) =
            reply.error.as_mut().filter(|it| is_kept_route && it.code == Code::BrowserNoCapableClient)
        {
            let before = error.to_string();
            error.hint += "; or `close` this session to go on in eref's own browser";
            reply.text = reply.text.replacen(&before, &error.to_string(), 1);
        }
        let has_arrived = route != Route::Direct && code != Some(Code::BrowserNoCapableClient);
        if only_closes || (ends_closed && reply.is_ok()) {
            self.routes.forget(&session);
        } else if has_arrived || reply.tab.is_some() {
            self.routes.keep(session, route);
        }
        reply
    }

    /// Answers `eref pair`, the one sender of such messages, with the relay's port.
    pub async fn control(&self, _message: Value) -> Reply {
        match self.extension.relay(true).await {
            Ok(relay) => Reply::default().with_data(json!(relay.port())),
            Err(error) => error.into(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.engine.open_sessions() == 0
    }

    /// Whether the daemon must stay although no request comes.
    pub fn is_busy(&self) -> bool {
        self.extension.is_connected()
    }
}
