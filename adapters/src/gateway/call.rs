//! One call from the plugin, and the road from its steps to the engine.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use eref_browser::{
    Action, Code, Endpoint, Engine, Error, Origin, Reply, Request, Result, Step, Target, outside::Outside,
};
use futures_util::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

use super::{
    access,
    browser::{Address, GatewayBrowser},
    context::Context,
    forward,
    host::{self, GatewayHost},
    ledger::{self, Entry, Ledger},
    link::Link,
    params,
    session::{Memory, Session, Tab},
    uploads,
    vet::Guarded,
};

/// Sends a request to a paired desktop.
pub type SendRemote = Box<dyn Fn(Request) -> BoxFuture<'static, Reply> + Send + Sync>;

const FORGET_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// What all calls share.
pub struct Shared {
    pub engine: Engine,
    send_remote: SendRemote,
    ledger: Arc<Ledger>,
    sessions: Mutex<HashMap<String, Arc<Mutex<Session>>>>,
    /// By the revision of the browser's settings, and the profile.
    addresses: Mutex<HashMap<(String, Option<String>), Address>>,
}

impl Shared {
    pub fn new(engine: Engine, send_remote: SendRemote) -> Self {
        let ledger = Arc::new(Ledger::new(engine.home().clone()));
        Self { engine, send_remote, ledger, sessions: Mutex::default(), addresses: Mutex::default() }
    }
}

/// Why steps are given to the engine.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The model gets the reply.
    Answer,
    /// Only the reply's size matters, so its refs must not count as shown.
    Measure,
}

pub struct Call {
    shared: Arc<Shared>,
    pub link: Link,
    pub context: Context,
    session: Arc<Mutex<Session>>,
}

impl Call {
    pub fn new(shared: Arc<Shared>, link: Link, context: Context, memory: Memory) -> Self {
        let mut sessions = shared.sessions.lock();
        if !sessions.contains_key(&context.session_key) {
            sessions.retain(|_, session| session.lock().last_used.elapsed() < FORGET_AFTER);
        }
        let session = sessions.entry(context.session_key.clone());
        let session = session.or_insert_with(|| Arc::new(Mutex::new(Session::new(memory)))).clone();
        drop(sessions);
        session.lock().last_used = Instant::now();
        Self { shared, link, context, session }
    }

    pub fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock()
    }

    /// The gateway's browser, if this run may use it and eref can attach to it.
    pub async fn attach(&self) -> Result<Attached<'_>> {
        access::admit(&self.context)?;
        let (browser, pinned) = self.browser()?;
        let key = (self.context.browser.revision.clone(), browser.profile.clone());
        let known = self.shared.addresses.lock().get(&key).cloned();
        let address = match known {
            Some(address) if address.is_listening().await => address,
            _ => browser.start().await?,
        };
        self.shared.addresses.lock().insert(key, address.clone());
        Ok(Attached { call: self, browser, address, pinned })
    }

    /// The gateway's browser for requests alone, and the tab that the run is pinned to.
    pub fn browser(&self) -> Result<(GatewayBrowser, Option<String>)> {
        let (profile, tab) =
            access::route(&self.context)?.map(|binding| (binding.profile, binding.target_id)).unzip();
        Ok((GatewayBrowser { link: self.link.clone(), profile }, tab))
    }

    /// Whether a call of the built-in tool goes to the browser that eref attaches to.
    pub fn reaches(&self, params: &Value) -> bool {
        let asked = |key| params::text(params, key);
        !self.context.is_remote()
            && access::route(&self.context).is_ok()
            && asked("target").is_none_or(|target| target == "host")
            && asked("profile").is_none_or(|profile| self.is_own_profile(profile))
            && asked("node").or(asked("dashboard")).is_none()
    }

    pub fn guarded(&self) -> Guarded {
        Guarded::of(&self.context, self.shared.engine.home())
    }

    /// Puts a call of the built-in tool to the policy and the log, and holds `tab` to the domain rules.
    pub async fn vet(&self, outside: &Outside, tab: Option<String>) -> Result<()> {
        let mut request = Request::new(self.engine_session(""), Origin::Gateway, Vec::new());
        if tab.is_some() {
            request.browser.endpoint = Endpoint::Cdp(self.attach().await?.address.0);
            self.session().engine_tab = None;
            request.tab = tab;
        }
        let host = self.host(GatewayBrowser { link: self.link.clone(), profile: None }, None, &[]);
        self.shared.engine.vet(request, outside, Arc::new(host)).await
    }

    /// Whether `profile` is the one that eref attaches to.
    pub fn is_own_profile(&self, profile: &str) -> bool {
        match access::route(&self.context) {
            Ok(Some(binding)) => binding.profile == profile,
            _ => profile == self.context.browser.default_profile(),
        }
    }

    /// Runs `steps` in the browser of a paired desktop, under those of the gateway's rules that are about
    /// the request. The desktop applies its own policy to the rest.
    pub async fn run_remotely(&self, steps: Vec<Step>) -> Result<Reply> {
        access::admit(&self.context)?;
        access::route(&self.context)?;
        let host = self.host(GatewayBrowser { link: self.link.clone(), profile: None }, None, &steps);
        for step in &steps {
            host.admit_remote(&step.action).await?;
        }
        let request = Request::new(self.engine_session(""), Origin::Gateway, steps);
        let mut reply = (self.shared.send_remote)(request).await;
        for image in &reply.images {
            let picture =
                json!({"name": image.mime_type.replace("image/", "screenshot."), "base64": image.base64});
            if let Ok(path) = self.link.ask::<String>("share", picture).await {
                reply.text += &format!("\nscreenshot saved to {path}");
            }
        }
        Ok(reply)
    }

    /// Closes the tabs that eref opened, as the gateway does with those of its own tool.
    pub async fn end_session(&self) {
        self.shared.sessions.lock().remove(&self.context.session_key);
        let opened = std::mem::take(&mut self.session().opened);
        for (tab, profile) in opened {
            GatewayBrowser { link: self.link.clone(), profile }.close_tab(&tab).await.ok();
        }
    }

    /// Counts tokens and writes the ledger off the path of the reply.
    pub fn record(&self, usage: ledger::Usage) {
        let (ledger, context) = (self.shared.ledger.clone(), self.context.clone());
        tokio::task::spawn_blocking(move || {
            if let Err(error) = ledger.append(&Entry::new(&context, usage)) {
                eprintln!("eref: {error}");
            }
        });
    }

    /// Session keys hold phone numbers and the like, and have no bound on their length.
    fn engine_session(&self, suffix: &str) -> String {
        format!("gateway-{}{suffix}", ledger::pseudonym(&self.context.session_key))
    }

    fn host(&self, browser: GatewayBrowser, bound_tab: Option<String>, steps: &[Step]) -> GatewayHost {
        GatewayHost {
            browser,
            config: self.context.browser.clone(),
            bound_tab,
            session: self.session.clone(),
            timeout: steps.iter().filter_map(|step| step.options.timeout).max(),
            admitted: Mutex::default(),
        }
    }
}

/// A call with its browser at hand.
pub struct Attached<'a> {
    pub call: &'a Call,
    pub browser: GatewayBrowser,
    address: Address,
    /// The one tab that the run may use.
    pinned: Option<String>,
}

impl Attached<'_> {
    pub fn is_bound(&self) -> bool {
        self.pinned.is_some()
    }

    /// The session's tab. One that has none yet takes the built-in tool's, unless it is about to open its own.
    pub async fn current_tab(&self, opens_own: bool) -> Result<Option<String>> {
        let tab = self.call.session().tab.clone();
        let alias = match (&self.pinned, tab) {
            (Some(pinned), _) => return self.browser.resolve_tab(Some(pinned)).await.map(Some),
            // The built-in tool may have closed its tab, which must not stop a page from being opened.
            (_, Tab::Known(id)) if opens_own && self.call.session().engine_tab.as_ref() != Some(&id) => {
                return Ok(self.browser.find_tab(Some(&id)).await.ok());
            }
            (_, Tab::Known(id)) => return Ok(Some(id)),
            (_, Tab::Builtin(alias)) if opens_own => {
                return Ok(self.browser.find_tab(alias.as_deref()).await.ok());
            }
            (_, Tab::Unset) if opens_own => return Ok(None),
            (_, Tab::Unset) => None,
            (_, Tab::Builtin(alias)) => alias,
        };
        match self.browser.resolve_tab(alias.as_deref()).await {
            Err(error) if error.code == Code::NoPage => Ok(None),
            found => found.map(Some),
        }
    }

    pub async fn run(&self, mut steps: Vec<Step>, tab: Option<String>, purpose: Purpose) -> Result<Reply> {
        let call = self.call;
        let names_ref = |step: &Step| step.action.targets().iter().any(|t| matches!(t, Target::Ref { .. }));
        if purpose == Purpose::Answer && call.session().numbers.lost && steps.iter().any(names_ref) {
            let message = "eref has restarted, so its earlier refs mean nothing";
            return Err(Error::new(Code::RefStale, message, "Take a snapshot, and use a ref from it"));
        }
        for step in &mut steps {
            uploads::vet(&call.link, &mut step.action).await?;
        }
        if purpose == Purpose::Answer {
            forward::mark_for_reading(&self.browser, &mut steps, tab.as_deref()).await?;
        }
        let loads = steps.iter().any(|step| matches!(step.action, Action::Open(_) | Action::Navigate(_)));
        let bound_tab = self.pinned.as_ref().and(tab.clone());
        let host = Arc::new(call.host(self.browser.clone(), bound_tab.clone(), &steps));
        let suffix = if purpose == Purpose::Measure { "-shadow" } else { "" };
        let mut request = Request::new(call.engine_session(suffix), Origin::Gateway, steps);
        request.browser.endpoint = Endpoint::Cdp(self.address.0.clone());
        // The engine knows best what has become of its own current tab, such as that it crashed.
        let is_news = purpose == Purpose::Measure || bound_tab.is_some() || tab != call.session().engine_tab;
        request.tab = tab.clone().filter(|_| is_news);

        let reply = call.shared.engine.handle(request, host).await;
        if purpose == Purpose::Measure {
            return Ok(reply);
        }
        call.session().engine_tab = reply.tab.clone();
        if bound_tab.is_some() && reply.tab.is_some() && reply.tab != bound_tab {
            return Err(Error {
                message: "the action opened another tab, which this run may not use".into(),
                ..host::pinned()
            });
        }
        self.follow(&reply, tab, loads).await;
        Ok(reply)
    }

    /// Notes what the model is about to see, and points the built-in tool at the same tab.
    async fn follow(&self, reply: &Reply, before: Option<String>, loads: bool) {
        let Some(tab) = &reply.tab else {
            self.call.session().tab = Tab::Unset;
            return;
        };
        let opened_by_gateway = {
            let mut session = self.call.session();
            session.tab = Tab::Known(tab.clone());
            if reply.shows_refs {
                session.numbers.shown_by_eref(
                    tab,
                    reply.url.as_deref().unwrap_or_default(),
                    loads && reply.is_ok(),
                );
            }
            loads && session.opened.last().is_some_and(|(opened, _)| opened == tab)
        };
        if before.as_ref() != Some(tab) && !opened_by_gateway {
            self.browser.post("/tabs/focus", json!({"targetId": tab})).await.ok();
        }
    }
}
