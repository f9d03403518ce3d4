//! What all the sessions of an engine have in common.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::Mutex as AsyncMutex;

use super::window;
use crate::{
    Code, Error, Home, Result, caller::Caller, driver::Browsers, limits, policy::Warden, session::Session,
};

pub(crate) struct Shared {
    pub home: Home,
    pub warden: Arc<Warden>,
    pub browsers: Arc<Browsers>,
    pub(super) windows: window::Registry,
    sessions: Mutex<HashMap<String, Arc<AsyncMutex<Session>>>>,
}

impl Shared {
    pub fn new(home: Home) -> Self {
        let warden = Arc::new(Warden::new(home.clone()));
        let browsers = Arc::new(Browsers::new(home.clone(), warden.clone()));
        Self { home, warden, browsers, windows: Default::default(), sessions: Default::default() }
    }

    pub fn session(&self, caller: Caller) -> Result<Arc<AsyncMutex<Session>>> {
        let mut sessions = self.sessions.lock();
        if sessions.len() >= limits::SESSIONS && !sessions.contains_key(caller.session) {
            let what = format!("there are {} sessions, which is the most", limits::SESSIONS);
            return Err(Error::new(Code::LimitReached, what, "End one with `eref close --session NAME`"));
        }
        let new = || Arc::new(AsyncMutex::new(Session::new(&self.home, caller)));
        Ok(sessions.entry(caller.session.to_owned()).or_insert_with(new).clone())
    }

    /// A gateway never closes its sessions, so at the limit the one that has rested longest gives way.
    pub async fn make_room_for(&self, name: &str) {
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

    pub async fn end(&self, session: &mut Session) {
        self.windows.forget(session);
        session.close().await;
        session.has_ended = true;
        self.sessions.lock().remove(&session.name);
    }
}
