//! The browsers in use, each started or connected when first needed and again after it has gone.

use std::{
    collections::HashMap,
    fs,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use serde_json::{Value, json};
use tokio::{
    process::Child,
    sync::{Mutex, OnceCell},
    time::timeout,
};

use super::{
    Cdp, Link, Scripts, Transfers, guid, launch, launch::Started, objects::PageObject, requests::Requests,
};
use crate::{Browser, Code, Endpoint, Error, Home, Result, platform, policy::Enforcer, setup::Extract};

const CLOSE_TIME: Duration = Duration::from_secs(10);

type Slot = Arc<Mutex<Option<Arc<Instance>>>>;

pub(crate) struct Browsers {
    home: Home,
    enforcer: Arc<Enforcer>,
    extract: OnceCell<Arc<Extract>>,
    scripts: OnceCell<Arc<Scripts>>,
    driver: Mutex<Option<(Arc<Link>, Child)>>,
    /// A lock for each, so that one slow endpoint holds up no other.
    slots: parking_lot::Mutex<HashMap<Endpoint, Slot>>,
}

pub(crate) struct Instance {
    pub link: Arc<Link>,
    pub scripts: Arc<Scripts>,
    pub extract: Arc<Extract>,
    pub enforcer: Arc<Enforcer>,
    pub endpoint: Endpoint,
    pub headed: bool,
    /// Someone else works in this browser too, and its settings are theirs.
    pub is_guest: bool,
    /// The downloads of a browser that eref has attached to.
    pub transfers: Option<Transfers>,
    browser: String,
    /// The context with the stored logins.
    profile: String,
    /// Lives while a session works in the profile and keeps others out of it.
    lease: parking_lot::Mutex<Weak<()>>,
    /// The contexts that were made for single sessions.
    isolated: parking_lot::Mutex<Vec<String>>,
    switches: Vec<String>,
    has_first_window: AtomicBool,
    session: OnceCell<Cdp>,
    pub(super) requests: Arc<Requests>,
}

/// Where a session's tabs are.
#[derive(Clone)]
pub(crate) struct Context {
    pub instance: Arc<Instance>,
    pub guid: String,
}

impl Browsers {
    pub fn new(home: Home, enforcer: Arc<Enforcer>) -> Self {
        let (extract, scripts, driver, slots) = Default::default();
        Self { home, enforcer, extract, scripts, driver, slots }
    }

    pub async fn instance(self: &Arc<Self>, choice: &Browser, as_guest: bool) -> Result<Arc<Instance>> {
        let (browsers, choice) = (self.clone(), choice.clone());
        // In a task of its own, so that a cancelled request cannot abandon a browser half launched.
        let task = tokio::spawn(async move {
            let slot = browsers.slots.lock().entry(choice.endpoint.clone()).or_default().clone();
            let mut slot = slot.lock().await;
            if let Some(running) = slot.clone().filter(|instance| instance.is_alive()) {
                if !running.is_spent() && browsers.suits(&running, &choice)? {
                    return Ok(running);
                }
                running.close().await;
            }
            Ok(slot.insert(Arc::new(browsers.start(&choice, as_guest).await?)).clone())
        });
        task.await.unwrap_or_else(|cause| Err(Error::new(Code::Internal, cause.to_string(), "Try again")))
    }

    /// False if eref's own browser has to be launched again, for a window or for new rules or settings.
    pub fn suits(&self, running: &Instance, choice: &Browser) -> Result<bool> {
        if running.endpoint != Endpoint::Own {
            return Ok(true);
        }
        if choice.headed && !running.headed {
            running.check_may_show(&[])?;
            return Ok(false);
        }
        Ok(running.switches == self.enforcer.launch_args()?)
    }

    async fn start(&self, choice: &Browser, as_guest: bool) -> Result<Instance> {
        let load = || async {
            let driver = launch::find_driver().await?;
            launch::blocking(move || Extract::of(&driver).map(Arc::new)).await
        };
        let extract = || self.extract.get_or_try_init(load);
        let switches =
            if choice.endpoint == Endpoint::Own { self.enforcer.launch_args()? } else { Vec::new() };
        let is_guest = as_guest || matches!(choice.endpoint, Endpoint::Extension(_));
        let (Started { browser, profile }, link) = match &choice.endpoint {
            Endpoint::Own => {
                choice.headed.then(require_display).transpose()?;
                let (extract, link) = tokio::try_join!(extract(), self.driver())?;
                let switches = [&switches[..], &[keep_session_cookies(&self.home)?]].concat();
                launch::unlock_profile(&self.home)?;
                (launch::launch(&link, &self.home, extract, choice.headed, &switches).await?, link)
            }
            Endpoint::Cdp(address) | Endpoint::Extension(address) => {
                let (_, link) = tokio::try_join!(extract(), self.driver())?;
                (launch::attach(&link, address).await?, link)
            }
            Endpoint::PlaywrightServer(address) => {
                let (_, (link, browser)) = tokio::try_join!(extract(), launch::connect_to_server(address))?;
                let context = link.call(&browser, "newContext", launch::viewport(false)).await?;
                (Started { browser, profile: guid(&context["context"]) }, link)
            }
        };
        let extract = extract().await?.clone();
        let scripts = self.scripts.get_or_init(async || Arc::new(Scripts::new(&extract.aria_engine))).await;
        hold_dialogs(&link, &profile).await?;
        let transfers = match &choice.endpoint {
            // A relay may refuse what this takes. Downloads are then only announced.
            Endpoint::Cdp(address) => {
                async { Transfers::follow(Cdp::for_browser(&link, &browser).await?, address).await }
                    .await
                    .ok()
            }
            _ => None,
        };
        Ok(Instance {
            transfers,
            link,
            scripts: scripts.clone(),
            enforcer: self.enforcer.clone(),
            endpoint: choice.endpoint.clone(),
            headed: choice.headed,
            is_guest,
            browser,
            profile,
            isolated: Default::default(),
            switches,
            has_first_window: AtomicBool::new(true),
            session: OnceCell::new(),
            requests: Arc::default(),
            extract,
            lease: Default::default(),
        })
    }

    async fn driver(&self) -> Result<Arc<Link>> {
        let mut driver = self.driver.lock().await;
        match &*driver {
            Some((link, _)) if !link.is_closed() => Ok(link.clone()),
            _ => Ok(driver.insert(launch::start_driver().await?).0.clone()),
        }
    }

    pub async fn shutdown(&self) {
        let slots: Vec<Slot> = self.slots.lock().drain().map(|(_, slot)| slot).collect();
        for slot in slots {
            if let Some(instance) = slot.lock().await.take() {
                instance.close().await;
            }
        }
        if let Some((link, mut process)) = self.driver.lock().await.take() {
            link.close();
            if timeout(CLOSE_TIME, process.wait()).await.is_err() {
                let _ = process.kill().await;
            }
        }
    }
}

/// Many logins are session cookies, which Chromium drops with its last window unless it is set to restore
/// the last session. With the record of that session's tabs gone, the cookies are all that it restores.
/// Returns the switch that asks for this where the preference is guarded, as on macOS.
fn keep_session_cookies(home: &Home) -> Result<String> {
    const RESTORE_LAST_SESSION: u8 = 1;
    let profile = home.folder("profile/Default")?;
    for tabs in ["Sessions", "Sessions_Encrypted"] {
        let _ = fs::remove_dir_all(profile.join(tabs));
    }
    let file = profile.join("Preferences");
    let stored = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut preferences = Value::Object(stored.unwrap_or_default());
    if preferences["session"]["restore_on_startup"] != RESTORE_LAST_SESSION {
        preferences["session"] = json!({"restore_on_startup": RESTORE_LAST_SESSION});
        // The offer to translate would cover the page in a window.
        preferences["translate"] = json!({"enabled": false});
        fs::write(&file, preferences.to_string()).map_err(|cause| Home::unwritable(&file, &cause))?;
    }
    Ok("--restore-last-session".into())
}

fn require_display() -> Result<()> {
    let hint = "`handover REASON` gives a person the tab through a link; or set DISPLAY, or use --remote";
    let missing = || Error::new(Code::NoDisplay, "there is no display to show a window on", hint);
    platform::has_display().then_some(()).ok_or_else(missing)
}

/// Without a listener the driver dismisses every dialog, also in tabs that another client is working.
async fn hold_dialogs(link: &Link, context: &str) -> Result<()> {
    let subscribe =
        |event| link.call(context, "updateSubscription", json!({"event": event, "enabled": true}));
    tokio::try_join!(subscribe("dialog"), subscribe("dialogClosed")).map(drop)
}

impl Instance {
    pub fn is_alive(&self) -> bool {
        let open = &self.link.objects().open;
        !self.link.is_closed() && open.contains(&self.browser) && open.contains(&self.profile)
    }

    /// `None` while another session has the profile.
    pub fn lease_profile(&self) -> Option<Arc<()>> {
        let mut held = self.lease.lock();
        let lease = (held.strong_count() == 0).then(|| Arc::new(()))?;
        *held = Arc::downgrade(&lease);
        Some(lease)
    }

    /// Whether it runs on somebody's screen, and so has that desktop's clipboard.
    pub async fn has_desktop(&self) -> Result<bool> {
        if self.endpoint == Endpoint::Own {
            return Ok(self.headed);
        }
        let version = self.cdp().await?.send("Browser.getVersion", json!({})).await?;
        Ok(!super::string(&version["userAgent"]).contains("Headless"))
    }

    /// True once: for whoever gets the blank window that the browser starts with.
    pub fn take_first_window(&self) -> bool {
        self.has_first_window.swap(false, Ordering::Relaxed)
    }

    /// A browser with windows quits when the last one closes.
    pub fn is_spent(&self) -> bool {
        let has_page = || self.link.objects().pages.iter().any(|page| self.has(page));
        self.endpoint == Endpoint::Own && self.headed && !has_page()
    }

    /// Fails unless this headless browser can be launched again with a window, losing only `pages`.
    pub fn check_may_show(&self, pages: &[&str]) -> Result<()> {
        require_display()?;
        let is_others =
            |page: &PageObject| page.claimed && self.has(page) && !pages.contains(&page.guid.as_str());
        if self.headed || !self.link.objects().pages.iter().any(is_others) {
            return Ok(());
        }
        Err(Error::new(
            Code::Unsupported,
            "showing a window restarts the browser, in which other sessions have pages open",
            "Close them (`windows` lists them) and try again; a browser started with --headed needs no restart",
        ))
    }

    /// The driver's pages are those of all its browsers.
    fn has(&self, page: &PageObject) -> bool {
        page.context == self.profile || self.isolated.lock().contains(&page.context)
    }

    /// The DevTools session of the browser as a whole.
    pub async fn cdp(&self) -> Result<&Cdp> {
        self.session.get_or_try_init(|| Cdp::for_browser(&self.link, &self.browser)).await
    }

    /// The stored profile, or with `isolated` a new context that keeps nothing.
    pub async fn context(self: &Arc<Self>, isolated: bool) -> Result<Context> {
        if !isolated {
            return Ok(Context { instance: self.clone(), guid: self.profile.clone() });
        }
        let context = guid(
            &self.link.call(&self.browser, "newContext", launch::viewport(self.headed)).await?["context"],
        );
        {
            let objects = self.link.objects();
            let mut isolated = self.isolated.lock();
            isolated.retain(|context| objects.open.contains(context));
            isolated.push(context.clone());
        }
        hold_dialogs(&self.link, &context).await?;
        Ok(Context { instance: self.clone(), guid: context })
    }

    /// Closes a browser that eref launched, which writes out its profile, and leaves any other running.
    async fn close(&self) {
        let object = match self.endpoint {
            Endpoint::Own | Endpoint::PlaywrightServer(_) => &self.profile,
            _ => &self.browser,
        };
        let _ = timeout(CLOSE_TIME, self.link.call(object, "close", json!({}))).await;
        if matches!(self.endpoint, Endpoint::PlaywrightServer(_)) {
            self.link.close();
        }
    }
}

impl Context {
    pub fn is_alive(&self) -> bool {
        self.instance.is_alive() && self.instance.link.objects().open.contains(&self.guid)
    }

    /// Whether it is the profile of a browser that eref has attached to, whose settings are left alone.
    pub fn is_borrowed(&self) -> bool {
        matches!(self.instance.endpoint, Endpoint::Cdp(_) | Endpoint::Extension(_)) && !self.is_isolated()
    }

    pub fn is_isolated(&self) -> bool {
        self.guid != self.instance.profile
    }

    pub async fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.instance.link.call(&self.guid, method, params).await
    }
}
