//! The browser sessions that a server has opened for its clients, and must close after them.

use std::{collections::HashMap, time::Duration};

use eref_browser::{Action, Host, Owner, Reply, Request, Step, host::Unhosted};
use futures_util::future::join_all;
use parking_lot::Mutex;

use super::Settings;

/// A session that does not close in this time is left to be reaped when idle.
const CLOSING_TIME: Duration = Duration::from_secs(10);

pub struct Sessions {
    pub settings: Settings,
    open: Mutex<HashMap<String, Owner>>,
}

impl Sessions {
    pub fn new(settings: Settings) -> Self {
        Self { settings, open: Mutex::default() }
    }

    pub fn new_name(&self) -> String {
        format!("{}-{:012x}", self.settings.template.session, super::result::random() >> 16)
    }

    /// The owner that a client is, by the name that it gives.
    pub fn owner(&self, client: &str) -> Owner {
        Owner::mcp_client(client, &self.settings.template.session, &self.settings.template.workspace)
    }

    pub async fn run(&self, session: &str, owner: Owner, mut steps: Vec<Step>, host: &dyn Host) -> Reply {
        let owner = self.open.lock().entry(session.to_owned()).or_insert(owner).clone();
        for step in &mut steps {
            step.options = step.options.or(&self.settings.options);
        }
        let request = Request { session: session.to_owned(), owner, steps, ..self.settings.template.clone() };
        self.settings.backend.run(request, host).await
    }

    pub async fn close(&self, session: &str) {
        let owner = self.open.lock().get(session).cloned();
        if let Some(owner) = owner.filter(|_| self.settings.backend.is_running()) {
            let close = self.run(session, owner, vec![Action::Close.into()], &Unhosted);
            let _ = tokio::time::timeout(CLOSING_TIME, close).await;
        }
        self.open.lock().remove(session);
    }

    pub async fn close_all(&self) {
        let open = self.open.lock().clone();
        join_all(open.keys().map(|session| self.close(session))).await;
    }
}
