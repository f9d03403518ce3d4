//! Pausing a whole browser's requests: for the domain rules, and to answer a demand for a password.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{Mutex as AsyncMutex, OnceCell};

use super::{Cdp, browsers::Instance, string};
use crate::{
    Endpoint, Result,
    config::{Credentials, SiteLogin},
    policy::Enforcer,
};

/// More than can be open at once.
const REMEMBERED_ANSWERS: usize = 256;

#[derive(Default)]
pub(super) struct Requests {
    /// Whether the domain rules are applied here, once that has been tried.
    is_checking: OnceCell<bool>,
    wants_all: AtomicBool,
    /// Credentials that came in an address, for as long as that address loads.
    visits: Mutex<Vec<Weak<SiteLogin>>>,
    /// Who got credentials for which request. A second demand means that they were wrong.
    answered: Mutex<VecDeque<(String, bool)>>,
    /// Which requests the browser now pauses.
    patterns: AsyncMutex<Vec<Value>>,
}

/// An address to load. Its site is given the credentials that it was written with until this is dropped;
/// after that, the browser remembers them.
pub(crate) struct Visit {
    /// Without the credentials: a page whose own address holds them cannot `fetch` a relative one.
    pub address: String,
    _login: Option<Arc<SiteLogin>>,
}

impl Instance {
    /// Has the policy check each request of the browser before it leaves, redirects included. False
    /// where that cannot be done or would reach into other people's tabs; each tab must then do it.
    pub async fn check_requests(&self) -> bool {
        let enable = async || {
            self.requests.wants_all.store(!self.is_guest, Ordering::SeqCst);
            !self.is_guest && self.update_pausing().await.is_ok()
        };
        *self.requests.is_checking.get_or_init(enable).await
    }

    /// Makes ready to answer the sites and the proxy that may ask for a password while `address` loads.
    pub async fn visit(&self, address: &str) -> Visit {
        let taken = SiteLogin::take_from(address).map(|(login, bare)| (Arc::new(login), bare));
        self.requests.visits.lock().extend(taken.iter().map(|(login, _)| Arc::downgrade(login)));
        match (self.update_pausing().await, taken) {
            (Ok(()), Some((login, address))) => Visit { address, _login: Some(login) },
            // A browser that cannot be paused as a whole reads the credentials from the address itself.
            _ => Visit { address: address.to_owned(), _login: None },
        }
    }

    async fn update_pausing(&self) -> Result<()> {
        let mut patterns = self.requests.patterns.lock().await;
        let answerer = Answerer {
            requests: self.requests.clone(),
            enforcer: self.enforcer.clone(),
            uses_settings: self.endpoint == Endpoint::Own,
        };
        let wanted = answerer.patterns();
        if wanted == *patterns {
            return Ok(());
        }
        let cdp = self.cdp().await?;
        let session = cdp.clone();
        cdp.listen(move |event, paused| answerer.hear(&session, event, paused));
        match wanted.is_empty() {
            true => cdp.send("Fetch.disable", json!({})).await?,
            false => {
                cdp.send("Fetch.enable", json!({"patterns": wanted, "handleAuthRequests": true})).await?
            }
        };
        *patterns = wanted;
        Ok(())
    }
}

struct Answerer {
    requests: Arc<Requests>,
    enforcer: Arc<Enforcer>,
    /// `[browser]` in `config.toml` speaks only of the browser that eref launches.
    uses_settings: bool,
}

impl Answerer {
    /// Those from addresses come first, and the latest of them.
    fn logins(&self) -> Vec<SiteLogin> {
        let mut visits = self.requests.visits.lock();
        visits.retain(|visit| visit.strong_count() > 0);
        let given = visits.iter().rev().filter_map(Weak::upgrade).map(Arc::unwrap_or_clone);
        let configured = if self.uses_settings { self.enforcer.site_logins() } else { Vec::new() };
        given.chain(configured).collect()
    }

    fn patterns(&self) -> Vec<Value> {
        if self.requests.wants_all.load(Ordering::SeqCst) {
            return vec![json!({})];
        }
        // Once a page has logged in to the proxy, the browser does so by itself for all that follows.
        let pages = (self.uses_settings && self.enforcer.proxy_login().is_some())
            .then(|| json!({"resourceType": "Document"}));
        let sites = self.logins().into_iter().map(|site| json!({"urlPattern": format!("{}/*", site.origin)}));
        sites.chain(pages).collect()
    }

    fn hear(&self, session: &Cdp, event: &str, paused: &Value) {
        match event {
            "Fetch.requestPaused" => {
                let allowed = !self.requests.wants_all.load(Ordering::SeqCst)
                    || self.enforcer.admit_url(&string(&paused["request"]["url"])).is_ok();
                let (session, paused) = (session.clone(), paused.clone());
                tokio::spawn(async move { session.release(&paused, allowed).await });
            }
            "Fetch.authRequired" => {
                let answer = match self.credentials(paused) {
                    Some(Credentials { user, password }) => {
                        json!({"response": "ProvideCredentials", "username": user, "password": password})
                    }
                    // A window asks the person at the screen. Without one, the request fails.
                    None => json!({"response": "Default"}),
                };
                let params = json!({"requestId": paused["requestId"], "authChallengeResponse": answer});
                session.post("Fetch.continueWithAuth", params);
            }
            _ => {}
        }
    }

    /// Only the very server that they are for gets them, and once for each request.
    fn credentials(&self, paused: &Value) -> Option<Credentials> {
        let challenge = &paused["authChallenge"];
        let (asker, is_proxy) = (string(&challenge["origin"]), challenge["source"] == "Proxy");
        let known = match is_proxy {
            true => self.enforcer.proxy_login().into_iter().filter(|_| self.uses_settings).collect(),
            false => self.logins(),
        };
        let login = known.into_iter().find(|login| login.origin == asker)?;
        let (mut answered, attempt) =
            (self.requests.answered.lock(), (string(&paused["requestId"]), is_proxy));
        if answered.contains(&attempt) {
            return None;
        }
        answered.truncate(REMEMBERED_ANSWERS);
        answered.push_front(attempt);
        Some(login.credentials)
    }
}
