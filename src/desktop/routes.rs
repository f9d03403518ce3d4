//! Which way each session's requests go. A session keeps its way, so that its refs keep their meaning.

use std::{collections::HashMap, time::Instant};

use eref_browser::{Browser, Endpoint, Error, Request, Result, limits};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// The way from the daemon to a request's browser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// In a request, this also means whichever way the session began with.
    #[default]
    Direct,
    Extension,
    Remote,
}

#[derive(Default)]
pub struct Routes(Mutex<HashMap<String, (Route, Instant)>>);

impl Routes {
    pub fn choose(&self, request: &Request, asked: Route) -> Result<Route> {
        let mut routes = self.0.lock();
        routes.retain(|_, (_, used)| used.elapsed() < limits::SESSION_IDLE);
        let route = match routes.get(&request.session) {
            None => asked,
            Some(&(kept, _)) if asked == Route::Direct || asked == kept => kept,
            Some(&(kept, _)) => return Err(taken(&request.session, kept)),
        };
        let Browser { endpoint, headed, isolated } = &request.browser;
        let names_a_browser = *endpoint != Endpoint::Own || *isolated;
        match route {
            Route::Extension | Route::Remote if names_a_browser && asked == Route::Direct => {
                Err(taken(&request.session, route))
            }
            Route::Extension if names_a_browser => Err(Error::usage(
                "--extension uses your own Chrome, with its logins",
                "Leave out --isolated, --cdp and --playwright-server",
            )),
            Route::Remote if names_a_browser || *headed => Err(Error::usage(
                "with --remote the desktop chooses the browser",
                "Give --headed, --isolated or --cdp to `eref connect` instead",
            )),
            _ => Ok(route),
        }
    }

    pub fn keep(&self, session: String, route: Route) {
        self.0.lock().insert(session, (route, Instant::now()));
    }

    pub fn forget(&self, session: &str) {
        self.0.lock().remove(session);
    }
}

fn taken(session: &str, route: Route) -> Error {
    let browser = match route {
        Route::Direct => "another browser",
        Route::Extension => "your own Chrome (--extension)",
        Route::Remote => "a desktop's browser (--remote)",
    };
    Error::usage(
        format!("the session {session} is open in {browser}"),
        "`close` it first, or use another --session",
    )
}
