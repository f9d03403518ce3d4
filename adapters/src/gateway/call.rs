//! One call from the plugin, and the road from its steps to the engine.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use eref_browser::{
    Action, Code, Endpoint, Engine, Error, Origin, Owner, Profile, Reply, Request, Result, Step, Target,
    host::Unhosted, outside::Outside,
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
    session::{Memory, Session},
    tabs::{self, Tabs},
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
    tabs: Mutex<Tabs>,
    /// By the revision of the browser's settings, and the profile.
    addresses: Mutex<HashMap<(String, Option<String>), Address>>,
}

impl Shared {
    pub fn new(engine: Engine, send_remote: SendRemote) -> Self {
        let ledger = Arc::new(Ledger::new(engine.home().clone()));
        Self {
            engine,
            send_remote,
            ledger,
            sessions: Mutex::default(),
            tabs: Mutex::default(),
            addresses: Mutex::default(),
        }
    }
}

/// Why steps are given to the engine.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The model gets the reply.
    Answer,
    /// The same, for a call of the built-in tool, which works wherever that tool would.
    Takeover,
    /// Only the reply's size matters, so its refs must not count as shown.
    Measure,
}

pub struct Call {
    shared: Arc<Shared>,
    pub link: Link,
    pub context: Context,
    /// Whether replies are to list their pages' elements.
    pub wants_elements: bool,
    /// How long a job may take rows, where the gateway would otherwise abort the call in the middle of one.
    pub job_time: Option<Duration>,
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
        Self { shared, link, context, wants_elements: false, job_time: None, session }
    }

    pub fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock()
    }

    pub fn shared_session(&self) -> Arc<Mutex<Session>> {
        self.session.clone()
    }

    pub fn tabs(&self) -> MutexGuard<'_, Tabs> {
        self.shared.tabs.lock()
    }

    pub fn default_browser(&self) -> GatewayBrowser {
        let profile = self.context.settings.profile(&self.context.agent).map(str::to_owned);
        let borrows_scope = self.context.is_subagent() && access::admit(&self.context).is_ok();
        GatewayBrowser { link: self.link.clone(), profile, borrows_scope }
    }

    /// A request of this run's session, for the engine.
    fn request(&self, suffix: &str, steps: Vec<Step>) -> Request {
        // Session keys hold phone numbers and the like, and have no bound on their length.
        let owner = Owner::gateway_agent(&self.context.agent);
        let session = format!("{owner}-{}{suffix}", ledger::pseudonym(&self.context.session_key));
        Request {
            owner,
            profile: Some(Profile::Shared),
            wants_data: self.wants_elements,
            ..Request::new(session, Origin::Gateway, steps)
        }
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
        let default = self.default_browser();
        Ok((GatewayBrowser { profile: profile.or(default.profile), ..default }, tab))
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

    pub fn engine(&self) -> &Engine {
        &self.shared.engine
    }

    pub fn guarded(&self) -> Guarded {
        Guarded::of(&self.context, self.shared.engine.home())
    }

    /// Puts a call of the built-in tool to the policy and the log, and holds `tab` to the domain rules.
    pub async fn vet(&self, outside: &Outside, tab: Option<String>) -> Result<()> {
        let mut request = self.request("", Vec::new());
        if tab.is_some() {
            request.browser.endpoint = Endpoint::Cdp(self.attach().await?.address.url);
            self.session().engine_tab.iter_mut().for_each(String::clear);
            request.tab = tab;
        }
        let host = self.host(self.default_browser(), None, &[]);
        self.shared.engine.vet(request, outside, Arc::new(host)).await
    }

    /// Whether `profile` is the one that eref attaches to.
    pub fn is_own_profile(&self, profile: &str) -> bool {
        match access::route(&self.context) {
            Ok(Some(binding)) => binding.profile == profile,
            _ => profile == self.context.profile(),
        }
    }

    /// Runs `steps` in the browser of a paired desktop, under those of the gateway's rules that are about
    /// the request. The desktop applies its own policy to the rest.
    pub async fn run_remotely(&self, steps: Vec<Step>) -> Result<Reply> {
        access::admit(&self.context)?;
        access::route(&self.context)?;
        let host = self.host(self.default_browser(), None, &steps);
        for step in &steps {
            host.admit_remote(&step.action).await?;
        }
        let request = self.request("", steps);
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
        self.tabs().release(&self.context.session_key);
        let Some((browser, request)) = self.session().attached.take() else { return };
        // The engine would close them too, but leave the built-in tool pointing at one.
        let (browser, opened) =
            (GatewayBrowser { link: self.link.clone(), ..browser }, self.session().opened.clone());
        for tab in opened {
            browser.close_tab(&tab).await.ok();
        }
        self.shared
            .engine
            .handle(Request { steps: vec![Action::Close.into()], ..request }, Arc::new(Unhosted))
            .await;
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

    fn host(&self, browser: GatewayBrowser, bound_tab: Option<String>, steps: &[Step]) -> GatewayHost {
        GatewayHost {
            browser,
            config: self.context.browser.clone(),
            bound_tab,
            session: self.session.clone(),
            timeout: steps.iter().filter_map(|step| step.options.timeout).max(),
            is_relayed: false,
            deadline: self.job_time.and_then(|time| Instant::now().checked_add(time)),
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

    /// The tab that the session last used, unless that is another's. `opens_page` is for a step that replaces its page.
    pub async fn current_tab(&self, opens_page: bool) -> Result<Option<String>> {
        if let Some(pinned) = &self.pinned {
            return self.browser.resolve_tab(Some(pinned)).await.map(Some);
        }
        tabs::find_opened_tab(self.call).await;
        let (tab, engine_tab) = {
            let session = self.call.session();
            (session.tab.clone(), session.engine_tab.clone())
        };
        let Some(tab) = tab else { return Ok(None) };
        let is_open = self.call.tabs().is_open_to(&tab, &self.call.context.session_key, opens_page);
        match (is_open, opens_page) {
            (false, true) => Ok(None),
            (false, false) => Err(tabs::belongs_to_another()),
            // The built-in tool may have closed its tab, which must not stop a page from being opened.
            (true, true) if engine_tab.as_ref() != Some(&tab) => {
                Ok(self.browser.find_tab(Some(&tab)).await.ok())
            }
            (true, _) => Ok(Some(tab)),
        }
    }

    fn profile(&self, purpose: Purpose) -> Profile {
        match self.call.context.owns_profile() {
            _ if purpose != Purpose::Answer || self.pinned.is_some() || self.address.is_extension => {
                Profile::Shared
            }
            true => Profile::Owned,
            false => Profile::Copied,
        }
    }

    pub async fn run(&self, mut steps: Vec<Step>, tab: Option<String>, purpose: Purpose) -> Result<Reply> {
        let call = self.call;
        let names_ref = |step: &Step| step.action.targets().iter().any(|t| matches!(t, Target::Ref { .. }));
        let is_others = |tab: &String| !call.tabs().is_open_to(tab, &call.context.session_key, false);
        if self.pinned.is_none() && tab.as_ref().is_some_and(is_others) {
            return Err(tabs::belongs_to_another());
        }
        if purpose != Purpose::Measure && call.session().numbers.lost && steps.iter().any(names_ref) {
            let message = "eref has restarted, so its earlier refs mean nothing";
            return Err(Error::new(Code::RefStale, message, "Take a snapshot, and use a ref from it"));
        }
        if purpose != Purpose::Measure {
            forward::mark_for_reading(&self.browser, &mut steps, tab.as_deref()).await?;
        }
        let loads = steps.iter().any(|step| matches!(step.action, Action::Open(_) | Action::Navigate(_)));
        let bound_tab = self.pinned.as_ref().and(tab.clone());
        let host = call.host(self.browser.clone(), bound_tab.clone(), &steps);
        let host = Arc::new(GatewayHost { is_relayed: self.address.is_extension, ..host });
        let suffix = if purpose == Purpose::Measure { "-shadow" } else { "" };
        let mut request = Request { profile: Some(self.profile(purpose)), ..call.request(suffix, steps) };
        request.browser.endpoint = Endpoint::Cdp(self.address.url.clone());
        call.session().attached = Some((self.browser.clone(), call.request(suffix, Vec::new())));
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
        self.follow(&reply, loads);
        Ok(reply)
    }

    /// Notes what the model is about to see. The built-in tool's next call goes to the same tab.
    fn follow(&self, reply: &Reply, loads: bool) {
        let Context { session_key, agent, .. } = &self.call.context;
        if let Some(tab) = reply.tab.as_ref().filter(|_| self.pinned.is_none()) {
            self.call.tabs().hold(tab, session_key, agent, true);
        }
        let mut session = self.call.session();
        (session.tab, session.has_own_logins) = (reply.tab.clone(), reply.has_own_logins);
        if let Some(tab) = reply.tab.as_ref().filter(|_| reply.shows_refs) {
            session.numbers.shown_by_eref(
                tab,
                reply.url.as_deref().unwrap_or_default(),
                loads && reply.is_ok(),
            );
        }
    }
}
