//! The one door: every request of every front end comes through [`Engine::handle`].

use std::{
    collections::HashMap,
    sync::{Arc, Once, Weak},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::Mutex as AsyncMutex;

use crate::{
    Code, Error, Home, Host, Origin, Reply, Request, Result,
    action::parse_duration,
    driver::Browsers,
    handler::{self, window},
    limits,
    policy::Warden,
    session::Session,
};

/// Holds the browsers and sessions of one home. Clones share them.
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

pub(crate) struct Shared {
    pub home: Home,
    pub warden: Arc<Warden>,
    pub browsers: Arc<Browsers>,
    pub windows: window::Registry,
    sessions: Mutex<HashMap<String, Arc<AsyncMutex<Session>>>>,
    started: Once,
}

impl Engine {
    pub fn new(home: Home) -> Self {
        let warden = Arc::new(Warden::new(home.clone()));
        let browsers = Arc::new(Browsers::new(home.clone(), warden.clone()));
        let (windows, sessions) = Default::default();
        Self(Arc::new(Shared { home, warden, browsers, windows, sessions, started: Once::new() }))
    }

    pub fn home(&self) -> &Home {
        &self.0.home
    }

    /// Runs a request. Sessions run side by side, and each takes its requests in turn.
    /// Dropping the future cancels what has not happened yet.
    pub async fn handle(&self, request: Request, host: Arc<dyn Host>) -> Reply {
        self.0.started.call_once(|| drop(tokio::spawn(reap_idle_sessions(Arc::downgrade(&self.0)))));
        if request.origin == Origin::Gateway {
            self.0.make_room_for(&request.session).await;
        }
        loop {
            let session = match self.0.warden.admit_request(&request).and_then(|()| self.0.session(&request))
            {
                Ok(session) => session,
                Err(error) => return error.into(),
            };
            let mut session = session.lock().await;
            if session.has_ended {
                continue;
            }
            let reply = Box::pin(handler::run(&self.0, &request, &host, &mut session)).await;
            session.last_used = Instant::now();
            session.reserve_refs();
            // A session with nothing in it is not worth a place.
            if session.tabs.is_empty() && session.refs.issued() == 0 && session.context.is_none() {
                self.0.end(&mut session).await;
            }
            return reply;
        }
    }

    /// Closes every browser that this engine launched, and leaves the others.
    pub async fn shutdown(&self) {
        for session in self.0.sessions() {
            // A session in mid-request is ended by its browser's closing.
            if let Ok(mut session) = session.try_lock() {
                session.tabs.retain(|tab| tab.context.instance.endpoint != crate::Endpoint::Own);
                self.0.end(&mut session).await;
            }
        }
        self.0.browsers.shutdown().await;
    }
}

impl Shared {
    fn session(&self, request: &Request) -> Result<Arc<AsyncMutex<Session>>> {
        let mut sessions = self.sessions.lock();
        if sessions.len() >= limits::SESSIONS && !sessions.contains_key(&request.session) {
            let what = format!("there are {} sessions, which is the most", limits::SESSIONS);
            return Err(Error::new(Code::LimitReached, what, "End one with `eref close --session NAME`"));
        }
        let new = || Arc::new(AsyncMutex::new(Session::new(&self.home, request)));
        Ok(sessions.entry(request.session.clone()).or_insert_with(new).clone())
    }

    /// A gateway never closes its sessions, so at the limit the one that has rested longest gives way.
    async fn make_room_for(&self, name: &str) {
        if self.sessions().len() < limits::SESSIONS || self.sessions.lock().contains_key(name) {
            return;
        }
        let resting = self.sessions().into_iter().filter_map(|session| session.try_lock_owned().ok());
        if let Some(mut oldest) = resting.min_by_key(|session| session.last_used) {
            oldest.keep_refs_reserved();
            self.end(&mut oldest).await;
        }
    }

    pub fn sessions(&self) -> Vec<Arc<AsyncMutex<Session>>> {
        self.sessions.lock().values().cloned().collect()
    }

    async fn end(&self, session: &mut Session) {
        window::forget(self, session);
        session.close().await;
        session.has_ended = true;
        self.sessions.lock().remove(&session.name);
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
