//! The browser sessions that a server has opened for its clients, and must close after them.

use std::{collections::HashSet, time::Duration};

use eref_browser::{Action, Host, Reply, Request, Step, host::Unhosted};
use futures_util::future::join_all;
use parking_lot::Mutex;

use super::Settings;

/// A session that does not close in this time is left to be reaped when idle.
const CLOSING_TIME: Duration = Duration::from_secs(10);

pub struct Sessions {
    pub settings: Settings,
    open: Mutex<HashSet<String>>,
}

impl Sessions {
    pub fn new(settings: Settings) -> Self {
        Self { settings, open: Mutex::default() }
    }

    pub fn new_name(&self) -> String {
        format!("{}-{:012x}", self.settings.template.session, super::result::random() >> 16)
    }

    pub async fn run(&self, session: &str, mut steps: Vec<Step>, host: &dyn Host) -> Reply {
        self.open.lock().insert(session.to_owned());
        for step in &mut steps {
            step.options = step.options.or(&self.settings.options);
        }
        let request = Request { session: session.to_owned(), steps, ..self.settings.template.clone() };
        self.settings.backend.run(request, host).await
    }

    pub async fn close(&self, session: &str) {
        if self.open.lock().contains(session) && self.settings.backend.is_running() {
            let close = self.run(session, vec![Action::Close.into()], &Unhosted);
            let _ = tokio::time::timeout(CLOSING_TIME, close).await;
        }
        self.open.lock().remove(session);
    }

    pub async fn close_all(&self) {
        let open = self.open.lock().clone();
        join_all(open.iter().map(|session| self.close(session))).await;
    }
}
