//! Pausing a tab's requests: to refuse them, or to add headers.

use std::{collections::BTreeMap, sync::Arc};

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{Events, Tab};
use crate::{
    Code, Error, Origin,
    caller::Questions,
    driver::{Cdp, string},
    policy::{Enforcer, METADATA_PATTERNS},
};

/// Headers for the requests to one origin.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Headers {
    /// `None` until the session goes to an address.
    pub origin: Option<String>,
    pub values: BTreeMap<String, String>,
}

/// The reasons for pausing a tab's requests.
#[derive(Clone, Default)]
pub(crate) struct Filter {
    /// The domain rules are applied here, as the browser as a whole is not eref's to pause.
    pub checks_domains: bool,
    /// An agent works the tab, so the machine's own addresses are closed.
    pub is_for_agent: bool,
    /// Asked about each document.
    pub host: Option<Arc<dyn Questions>>,
    pub headers: Option<Headers>,
    /// The tab is about to load its page again, which must not send a form.
    pub stops_form: bool,
}

impl Filter {
    fn patterns(&self) -> Vec<Value> {
        if self.checks_domains {
            return vec![json!({})];
        }
        let origin =
            self.headers.iter().filter_map(|headers| Some(format!("{}/*", headers.origin.as_ref()?)));
        let urls =
            origin.chain(METADATA_PATTERNS.into_iter().filter(|_| self.is_for_agent).map(String::from));
        let documents = (self.host.is_some() || self.stops_form).then(|| json!({"resourceType": "Document"}));
        urls.map(|url| json!({"urlPattern": url})).chain(documents).collect()
    }

    /// The request's headers with the session's among them, if it goes to their origin.
    fn headers_for(&self, request: &Value) -> Option<Vec<Value>> {
        let Headers { origin, values } = self.headers.as_ref()?;
        string(&request["url"]).strip_prefix(origin.as_ref()?).filter(|rest| rest.starts_with('/'))?;
        let is_kept =
            |(name, _): &(&String, &Value)| !values.keys().any(|own| own.eq_ignore_ascii_case(name));
        let kept =
            request["headers"].as_object()?.iter().filter(is_kept).map(|(name, value)| (name, value.clone()));
        let all = kept.chain(values.iter().map(|(name, value)| (name, json!(value))));
        Some(all.map(|(name, value)| json!({"name": name, "value": value})).collect())
    }
}

impl Tab {
    pub async fn filter_requests(&self, change: impl FnOnce(&mut Filter)) {
        let is_new = {
            let filter = &mut self.activity().filter;
            let before = filter.patterns();
            change(filter);
            filter.patterns() != before
        };
        if is_new {
            self.update_interception().await;
        }
    }

    pub(super) async fn update_interception(&self) {
        let (sessions, patterns) = {
            let activity = self.activity();
            (activity.sessions.clone(), activity.filter.patterns())
        };
        let (method, params) = if patterns.is_empty() {
            ("Fetch.disable", json!({}))
        } else {
            ("Fetch.enable", json!({"patterns": patterns}))
        };
        // A session that fails here has closed, and makes no more requests.
        join_all(sessions.iter().map(|session| session.send_past_dialogs(method, params.clone()))).await;
    }
}

pub(crate) fn would_resend() -> Error {
    Error::new(
        Code::WouldResend,
        "this page is the answer to a form, which loading it again would send once more; nothing was sent",
        "Use `navigate URL` to see the site as it is now, or `refresh --resend` to send the form again",
    )
}

pub(super) fn decide(events: &Arc<Events>, session: &Cdp, enforcer: &Enforcer, paused: &Value) {
    let (url, is_document) = (string(&paused["request"]["url"]), paused["resourceType"] == "Document");
    let (filter, is_page) = {
        let mut activity = events.activity.lock();
        let (filter, is_page) =
            (activity.filter.clone(), is_document && activity.is_main(&paused["frameId"]));
        // The new page may send forms of its own.
        activity.filter.stops_form &= !is_page;
        (filter, is_page)
    };
    let by_policy = match filter {
        Filter { stops_form: true, .. } if is_page && paused["request"]["method"] != "GET" => {
            Err(would_resend())
        }
        Filter { is_for_agent: true, .. } if url.starts_with("http") => {
            enforcer.admit_page(&Origin::Remote, &url)
        }
        _ => enforcer.admit_url(&url),
    };
    let (events, session, paused) = (events.clone(), session.clone(), paused.clone());
    tokio::spawn(async move {
        let delivery = match &filter.host {
            Some(host) if is_document && by_policy.is_ok() => host.admit_url(&url).await,
            _ => by_policy,
        };
        if let (Err(refusal), true) = (&delivery, is_page) {
            events.activity.lock().refusal = Some(refusal.clone());
        }
        match filter.headers_for(&paused["request"]).filter(|_| delivery.is_ok()) {
            // Headers that are given this way do not follow a redirect.
            Some(headers) => session
                .post("Fetch.continueRequest", json!({"requestId": paused["requestId"], "headers": headers})),
            None => session.release(&paused, delivery.is_ok()).await,
        }
    });
}
