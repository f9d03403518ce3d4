//! Pausing a tab's requests for the policy or the host, where the browser as a whole is not eref's to pause.

use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{Events, Tab};
use crate::{caller::Arbiter, driver::Cdp, policy::Warden};

impl Tab {
    /// From now on, the policy sees every request of this tab.
    pub async fn check_requests(&self) {
        if !std::mem::replace(&mut self.activity().intercepts_all, true) {
            self.update_interception().await;
        }
    }

    /// Until this is called with `None`, `host` sees each document before it is requested.
    pub async fn show_documents_to(&self, host: Option<Arc<dyn Arbiter>>) {
        let is_change = self.activity().host.is_some() != host.is_some();
        self.activity().host = host;
        if is_change {
            self.update_interception().await;
        }
    }

    pub(super) async fn update_interception(&self) {
        let (sessions, (method, params)) = {
            let activity = self.activity();
            let command = match (activity.intercepts_all, &activity.host) {
                (true, _) => ("Fetch.enable", json!({})),
                (false, Some(_)) => ("Fetch.enable", json!({"patterns": [{"resourceType": "Document"}]})),
                (false, None) => ("Fetch.disable", json!({})),
            };
            (activity.sessions.clone(), command)
        };
        // A session that fails here has closed, and makes no more requests.
        join_all(sessions.iter().map(|session| session.send_past_dialogs(method, params.clone()))).await;
    }
}

pub(super) fn decide(events: &Arc<Events>, session: &Cdp, warden: &Warden, paused: &Value) {
    let url = paused["request"]["url"].as_str().unwrap_or_default().to_owned();
    let by_policy = warden.admit_url(&url);
    let host = events.activity.lock().host.clone().filter(|_| paused["resourceType"] == "Document");
    let (events, session, paused) = (events.clone(), session.clone(), paused.clone());
    tokio::spawn(async move {
        let verdict = match host {
            Some(host) if by_policy.is_ok() => host.admit_url(&url).await,
            _ => by_policy,
        };
        if let Err(refusal) = &verdict {
            let mut activity = events.activity.lock();
            if activity.is_main(&paused["frameId"]) && paused["resourceType"] == "Document" {
                activity.refusal = Some(refusal.clone());
            }
        }
        session.release(&paused, verdict.is_ok()).await;
    });
}
