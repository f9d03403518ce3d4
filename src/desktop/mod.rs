//! The user's own browser, on this machine or another: the commands, and the daemon's routes to it.

mod connect;
mod devices;
mod explain;
mod extension;
mod remote;
mod routes;
mod serve;
mod setup;

use std::sync::Arc;

use eref_browser::{Action, Code, Engine, Error, Home, Host, Reply, Request, Result};
use extension::Extension;
pub use routes::Route;
use routes::Routes;
use serde_json::{Value, json};

use crate::cli::Globals;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Write out the Chrome extension
    Extension(setup::ExtensionArgs),
    /// Print a one-time code for the extension, or for a desktop
    Pair(setup::PairArgs),
    /// List or revoke what is paired
    Devices(devices::Args),
    /// Let a desktop connect, for use with --remote
    Serve(serve::Args),
    /// Offer this desktop's browser to an agent's machine
    Connect(connect::Args),
}

pub fn run(command: Command, globals: &Globals) -> Result<Reply> {
    let home = Home::from_env()?;
    match command {
        Command::Extension(args) => setup::extension(args, &home),
        Command::Pair(args) => setup::pair(&args, &home),
        Command::Devices(args) => devices::run(args, &home),
        Command::Serve(args) => until_stopped(serve::run(args, &home)),
        Command::Connect(args) => until_stopped(connect::run(args, &home, globals)),
    }
}

/// Runs a service that ends only by failing, or by Ctrl-C.
fn until_stopped(service: impl Future<Output = Result<()>>) -> Result<Reply> {
    let runtime = tokio::runtime::Runtime::new().map_err(|cause| {
        Error::new(Code::Internal, format!("cannot start: {cause}"), "Check this user's resource limits")
    })?;
    let ended = runtime.block_on(async {
        tokio::select! {
            ended = service => ended,
            Ok(()) = tokio::signal::ctrl_c() => Ok(()),
        }
    });
    runtime.shutdown_background();
    ended.map(|()| Reply::default())
}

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

    pub async fn handle(&self, request: Request, route: Route, host: Arc<dyn Host>) -> Reply {
        let route = match self.routes.choose(&request, route) {
            Ok(route) => route,
            Err(error) => return error.into(),
        };
        let session = request.session.clone();
        let only_closes = request.steps.iter().all(|step| step.action == Action::Close);
        let ends_closed = request.steps.last().is_some_and(|step| step.action == Action::Close);
        let reply = match route {
            Route::Direct => self.engine.handle(request, host).await,
            // A session can be closed whether or not its browser is still there.
            Route::Extension if only_closes => self.engine.handle(request, host).await,
            Route::Extension => self.extension.handle(&self.engine, request, host).await,
            Route::Remote => remote::handle(self.engine.home(), request).await,
        };
        let code = reply.error.as_ref().map(|error| error.code);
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

    /// Whether the daemon must stay although no request comes.
    pub fn is_busy(&self) -> bool {
        self.extension.is_connected()
    }
}
