//! A tab, frame or worker, and the sessions that the engine has on it.
//!
//! Chrome gives an extension one session to a target. The relay shares that one out, and keeps the books
//! that make each share behave as a session of its own.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::wire::{Raw, TabId};

pub struct Target {
    pub tab: TabId,
    /// Chrome's session id; none for the tab itself.
    pub child: Option<String>,
    pub info: Value,
    /// The first is the one announced to Playwright; the rest were asked for.
    pub sessions: Vec<Session>,
    /// The creation event of each live execution context.
    contexts: BTreeMap<i64, Raw>,
}

pub struct Session {
    pub id: String,
    /// Where its end is announced; none for the connection's root.
    pub parent: Option<String>,
    pub enabled: HashSet<String>,
}

impl Session {
    pub fn new(id: String, parent: Option<String>) -> Self {
        Self { id, parent, enabled: HashSet::new() }
    }
}

impl Target {
    pub fn new(tab: TabId, child: Option<String>, info: Value, first: Session) -> Self {
        Self { tab, child, info, sessions: vec![first], contexts: BTreeMap::new() }
    }

    pub fn id(&self) -> &str {
        self.info["targetId"].as_str().unwrap_or_default()
    }

    pub fn session(&mut self, id: &str) -> Option<&mut Session> {
        self.sessions.iter_mut().find(|session| session.id == id)
    }

    pub fn is_enabled(&self, domain: &str) -> bool {
        self.sessions.iter().any(|session| session.enabled.contains(domain))
    }

    pub fn contexts(&self) -> Vec<Raw> {
        self.contexts.values().cloned().collect()
    }

    /// The sessions that would get this event if each were Chrome's own.
    pub fn audience(&self, method: &str) -> Vec<String> {
        let domain = method.split('.').next().unwrap_or_default();
        let hears = |&(position, session): &(usize, &Session)| match domain {
            "Inspector" => true,
            // Playwright would let a paused request go on that another session means to refuse.
            "Fetch" | "Runtime" => session.enabled.contains(domain),
            _ => position == 0 || session.enabled.contains(domain),
        };
        self.sessions.iter().enumerate().filter(hears).map(|(_, session)| session.id.clone()).collect()
    }

    pub fn track_contexts(&mut self, method: &str, params: &Raw) {
        #[derive(Deserialize)]
        struct Created {
            context: Context,
        }
        #[derive(Deserialize)]
        struct Context {
            #[serde(alias = "executionContextId")]
            id: i64,
        }

        match method {
            "Runtime.executionContextCreated" => {
                if let Ok(Created { context }) = serde_json::from_str(params.get()) {
                    self.contexts.insert(context.id, params.clone());
                }
            }
            "Runtime.executionContextDestroyed" => {
                if let Ok(Context { id }) = serde_json::from_str(params.get()) {
                    self.contexts.remove(&id);
                }
            }
            "Runtime.executionContextsCleared" => self.contexts.clear(),
            _ => {}
        }
    }

    pub fn forget_contexts(&mut self) {
        self.contexts.clear();
    }
}
