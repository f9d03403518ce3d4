//! What all the sessions of an engine have in common.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::Mutex as AsyncMutex;

use super::window;
use crate::{
    Code, Error, Home, Result, caller::Caller, driver::Browsers, handover, limits, policy::Enforcer,
    session::Session,
};

pub(crate) struct Shared {
    pub home: Home,
    pub enforcer: Arc<Enforcer>,
    pub browsers: Arc<Browsers>,
    pub handovers: handover::Server,
    pub(super) windows: window::Registry,
    sessions: Mutex<HashMap<String, Arc<AsyncMutex<Session>>>>,
    /// The files that agents' open sessions have named, each with its session.
    files: Mutex<HashMap<PathBuf, String>>,
}

impl Shared {
    pub fn new(home: Home) -> Self {
        let enforcer = Arc::new(Enforcer::new(home.clone()));
        let browsers = Arc::new(Browsers::new(home.clone(), enforcer.clone()));
        Self {
            home,
            enforcer,
            browsers,
            handovers: Default::default(),
            windows: Default::default(),
            sessions: Default::default(),
            files: Default::default(),
        }
    }

    /// `file`, or `report-2.csv` for a `report.csv` that another open session has written.
    pub fn claim_file(&self, file: &Path, session: &str) -> PathBuf {
        let mut files = self.files.lock();
        let numbered = |copy: usize| {
            let name = format!("{}-{copy}", file.file_stem().unwrap_or_default().to_string_lossy());
            file.with_file_name(name).with_added_extension(file.extension().unwrap_or_default())
        };
        let mut names = std::iter::once(file.to_owned()).chain((2..).map(numbered));
        let is_free =
            |name: &PathBuf| files.get(name).map_or(name == file || !name.exists(), |its| its == session);
        let free = if file.is_dir() { None } else { names.find(is_free) };
        files.extend(free.clone().map(|free| (free, session.to_owned())));
        free.unwrap_or(file.to_owned())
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
        self.files.lock().retain(|_, its| *its != session.name);
    }
}
