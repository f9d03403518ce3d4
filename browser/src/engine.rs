//! The one door: every request of every front end comes through [`Engine::handle`].

use std::{
    sync::{Arc, Once, Weak},
    time::{Duration, Instant},
};

use crate::{
    Home, Host, Origin, Reply, Request, Result, facts::parse_duration, handler, limits, log::Attempt,
    stage::Shared,
};

/// Holds the browsers and sessions of one home. Clones share them.
#[derive(Clone)]
pub struct Engine {
    shared: Arc<Shared>,
    started: Arc<Once>,
}

impl Engine {
    pub fn new(home: Home) -> Self {
        Self { shared: Arc::new(Shared::new(home)), started: Arc::new(Once::new()) }
    }

    pub fn home(&self) -> &Home {
        &self.shared.home
    }

    /// Runs a request. Sessions run side by side, and each takes its requests in turn.
    /// Dropping the future cancels what has not happened yet.
    pub async fn handle(&self, request: Request, host: Arc<dyn Host>) -> Reply {
        self.started.call_once(|| drop(tokio::spawn(reap_idle_sessions(Arc::downgrade(&self.shared)))));
        if request.origin == Origin::Gateway {
            self.shared.make_room_for(&request.session).await;
        }
        loop {
            let session = match self.admit(&request).and_then(|()| self.shared.session(request.caller())) {
                Ok(session) => session,
                Err(error) => return error.into(),
            };
            let mut session = session.lock().await;
            if session.has_ended {
                continue;
            }
            let reply = Box::pin(handler::run(&self.shared, &request, &host, &mut session)).await;
            session.last_used = Instant::now();
            session.reserve_refs();
            // A session with nothing in it is not worth a place.
            if session.tabs.is_empty() && session.refs.issued() == 0 && session.context.is_none() {
                self.shared.end(&mut session).await;
            }
            return reply;
        }
    }

    /// Checks a request as a whole. A refusal is logged against the first step.
    fn admit(&self, request: &Request) -> Result<()> {
        let steps =
            request.steps.iter().map(|step| Attempt::new(request.caller(), &step.action, &step.options));
        self.shared.warden.admit_request(request.caller(), &steps.collect::<Vec<_>>())
    }

    /// Closes every browser that this engine launched, and leaves the others.
    pub async fn shutdown(&self) {
        for session in self.shared.sessions() {
            // A session in mid-request is ended by its browser's closing.
            if let Ok(mut session) = session.try_lock() {
                session.tabs.retain(|tab| tab.context.instance.endpoint != crate::Endpoint::Own);
                self.shared.end(&mut session).await;
            }
        }
        self.shared.browsers.shutdown().await;
    }
}

async fn reap_idle_sessions(shared: Weak<Shared>) {
    let set = std::env::var("EREF_SESSION_IDLE").ok().and_then(|time| parse_duration(&time).ok());
    let idle = set.unwrap_or(limits::SESSION_IDLE);
    loop {
        tokio::time::sleep((idle / 4).max(Duration::from_millis(100))).await;
        let Some(shared) = shared.upgrade() else { return };
        for session in shared.sessions() {
            if let Some(mut session) =
                session.try_lock().ok().filter(|session| session.last_used.elapsed() > idle)
            {
                session.keep_refs_reserved();
                shared.end(&mut session).await;
            }
        }
    }
}
