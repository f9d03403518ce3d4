//! One tab: its DevTools sessions, what its events say, and its last reading.

mod activity;
mod emulation;
mod frame;
mod intercept;
mod pdf;
mod protocol;
mod read;
mod settle;
mod traffic;

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use eref_snapshots::Page;
use futures_util::future::join_all;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::{sync::watch, time::timeout};

pub(crate) use self::{
    activity::Activity,
    emulation::Emulation,
    frame::Frame,
    intercept::{Filter, Headers, would_resend},
    protocol::*,
    settle::{Checkpoint, cannot_load},
    traffic::{Exchange, Traffic},
};
use crate::{
    Result,
    driver::{Cdp, Context, Dialog, Link, MainWorld, guid, string},
};

const CLOSE_TIME: Duration = Duration::from_secs(5);
const STORAGE_TIME: Duration = Duration::from_secs(1);

pub(crate) struct Tab {
    /// Unique within the process.
    pub id: u64,
    /// The browser's id for the tab, which is also that of its main frame.
    pub target: String,
    /// The driver's id for it.
    pub page: String,
    pub context: Context,
    pub cdp: Cdp,
    /// The tab that becomes current again when this one closes.
    pub opener: Option<u64>,
    /// Whether eref opened it, and so may close it unasked.
    pub is_own: bool,
    /// The page as the agent was last told of it.
    pub told: Option<Arc<Page>>,
    /// The dialogs and menus that the agent's steps have opened, the latest last. A name means what is in them first.
    pub opened: Vec<eref_snapshots::Key>,
    /// The element that last got input, to tell whether a key would now reach another in its place.
    pub worked: Option<Worked>,
    /// The last reading before the latest action, until a wait or a snapshot has answered that.
    pub before_action: Option<Arc<Page>>,
    /// The document, by its count, in which the agent last ran a script.
    pub scripted: Option<u64>,
    /// Its script did not answer in time.
    pub is_stuck: bool,
    emulation: Emulation,
    events: Arc<Events>,
    readings: read::Readings,
}

pub(crate) struct Worked {
    pub page: Arc<Page>,
    pub at: usize,
    /// What the agent had been told by then.
    pub told: Option<Arc<Page>>,
}

/// What the event listeners share with the tab.
struct Events {
    activity: Mutex<Activity>,
    changed: watch::Sender<()>,
}

impl Tab {
    /// Opens a tab, or takes the blank one that eref's own browser starts with.
    pub async fn open(context: &Context) -> Result<Tab> {
        let instance = &context.instance;
        let is_fresh = instance.endpoint == crate::Endpoint::Own;
        let spare = instance.link.objects().pages.iter_mut().find_map(|page| {
            let is_spare = is_fresh
                && page.context == context.guid
                && !page.claimed
                && page.target.is_none()
                && page.opener.is_none();
            is_spare.then(|| {
                page.claimed = true;
                page.guid.clone()
            })
        });
        let page = match spare {
            Some(page) => page,
            None => guid(&context.call("newPage", json!({})).await?["page"]),
        };
        Tab::attach(context, &page, true).await
    }

    /// The tab with the browser's id `target`, waiting a moment for one that was only just opened.
    pub async fn find(context: &Context, target: &str, patience: Duration) -> Result<Option<Tab>> {
        let link = &context.instance.link;
        let candidate = |link: &Link| {
            let objects = link.objects();
            let pages = objects
                .pages
                .iter()
                .rev()
                .filter(|page| page.target.as_deref().is_none_or(|known| known == target));
            pages
                .max_by_key(|page| page.target.is_some())
                .map(|page| (page.guid.clone(), page.target.is_some()))
        };
        while let Ok((page, is_known)) = timeout(patience, link.until(candidate)).await {
            if is_known {
                return Tab::attach(context, &page, false).await.map(Some);
            }
            let identified = identify(context, &page).await.map(|(cdp, _)| cdp.detach());
            if let (Err(_), Some(page)) = (identified, link.objects().page_mut(&page)) {
                page.target = Some(String::new());
            }
        }
        Ok(None)
    }

    pub async fn attach(context: &Context, page: &str, is_own: bool) -> Result<Tab> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let (cdp, info) = identify(context, page).await?;
        if let Some(page) = context.instance.link.objects().page_mut(page) {
            page.claimed = true;
        }
        let activity = Activity::new(string(&info["targetId"]), string(&info["url"]));
        let tab = Tab {
            id: LAST_ID.fetch_add(1, Ordering::Relaxed) + 1,
            target: string(&info["targetId"]),
            page: page.to_owned(),
            context: context.clone(),
            cdp,
            opener: None,
            is_own,
            told: None,
            worked: None,
            before_action: None,
            opened: Vec::new(),
            scripted: None,
            is_stuck: false,
            emulation: Emulation::default(),
            events: Arc::new(Events { activity: Mutex::new(activity), changed: watch::Sender::new(()) }),
            readings: read::Readings::default(),
        };
        tab.watch(tab.cdp.clone());
        if context.is_borrowed() && !context.instance.is_guest {
            // As in eref's own browser, the tab works while another is in front.
            tab.cdp.post("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        }
        Ok(tab)
    }

    /// Follows a session's events, and puts eref's script into its frames. That goes on in the
    /// background, since a page with an open dialog answers nothing.
    fn watch(&self, cdp: Cdp) {
        let (events, session, instance, page) =
            (self.events.clone(), cdp.clone(), self.context.instance.clone(), self.page.clone());
        cdp.listen(move |event, params| {
            match event {
                "Fetch.requestPaused" => intercept::decide(&events, &session, &instance.enforcer, params),
                "Page.windowOpen" => {
                    instance.link.objects().expecting_popup = Some(page.clone());
                    // The popup's request is stopped where requests are checked. This only lets the reply say why.
                    if let Err(refusal) = instance.enforcer.admit_url(&string(&params["url"])) {
                        events.activity.lock().refusal = Some(refusal);
                    }
                }
                _ => {}
            }
            events.activity.lock().apply(&session, &instance.scripts.channel, event, params);
            events.changed.send_replace(());
        });
        self.activity().sessions.push(cdp.clone());
        self.activity().starting += 1;
        let (events, scripts) = (self.events.clone(), self.context.instance.scripts.clone());
        let emulation = self.emulation.commands(&Emulation::default());
        // A blank page is mostly left at once. If it is read after all, it gets the script then.
        let is_blank = self.is_own && self.url() == "about:blank" && cdp.guid == self.cdp.guid;
        tokio::spawn(async move {
            let script =
                json!({"source": scripts.world, "worldName": scripts.channel, "runImmediately": !is_blank});
            let commands = [
                ("Page.enable", json!({})),
                ("Runtime.enable", json!({})),
                (
                    "Network.enable",
                    json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 0}),
                ),
                ("Performance.enable", json!({})),
                ("Page.addScriptToEvaluateOnNewDocument", script),
            ];
            let commands = commands.into_iter().chain(emulation);
            join_all(commands.map(|(method, params)| cdp.send_past_dialogs(method, params))).await;
            events.activity.lock().starting -= 1;
            events.changed.send_replace(());
        });
    }

    pub fn link(&self) -> &Arc<Link> {
        &self.context.instance.link
    }

    pub fn activity(&self) -> MutexGuard<'_, Activity> {
        self.events.activity.lock()
    }

    pub fn url(&self) -> String {
        self.activity().url.clone()
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.link().objects().dialog(&self.page).cloned()
    }

    pub fn is_alive(&self) -> bool {
        self.context.is_alive() && self.link().objects().page(&self.page).is_some_and(|page| !page.crashed)
    }

    /// Calls a method of the driver's page.
    pub async fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.link().call_page(&self.page, &self.page, method, params).await
    }

    /// Whether `holds` came true within `limit`. Fails if a dialog opens or the tab dies first.
    pub async fn until(&self, limit: Duration, holds: impl Fn(&Activity) -> bool) -> Result<bool> {
        let mut changes = self.events.changed.subscribe();
        let held = async {
            while !holds(&self.activity()) {
                let _ = changes.changed().await;
            }
        };
        tokio::select! {
            biased;
            obstacle = self.link().until(|link| link.obstacle(&self.page)) => Err(obstacle),
            held = timeout(limit, held) => Ok(held.is_ok()),
        }
    }

    /// Resolves once eref's script is in place, and events are flowing.
    pub async fn ready(&self) -> Result<()> {
        self.until(Duration::from_secs(3600), |activity| activity.starting == 0).await.map(drop)
    }

    /// What the page's origin keeps in local storage and IndexedDB, if the page answers.
    pub fn read_storage(&self) -> impl Future<Output = Option<Value>> + use<> {
        let (frame, url) = (self.known_frame(&self.target), self.url());
        async move {
            let frame = frame?;
            let script = format!("{}({}, null)", frame.script(MainWorld::Storage), json!(url));
            let reading =
                frame.run(json!({"expression": script, "awaitPromise": true, "returnByValue": true}));
            Some(timeout(STORAGE_TIME, reading).await.ok()?.ok()?["value"].take())
        }
    }

    pub async fn close(self) {
        let _ = timeout(CLOSE_TIME, self.link().call(&self.page, "close", json!({}))).await;
    }
}

impl Drop for Tab {
    /// Leaves the tab as it is, with no session of eref's on it.
    fn drop(&mut self) {
        self.activity().sessions.drain(..).for_each(|session| session.detach());
        if let Some(page) = self.link().objects().page_mut(&self.page) {
            page.claimed = false;
        }
    }
}

/// A session on a page, and what the browser says of it.
async fn identify(context: &Context, page: &str) -> Result<(Cdp, Value)> {
    let link = &context.instance.link;
    let cdp = Cdp::for_page(link, &context.guid, page, None).await?;
    let info = cdp.send_past_dialogs("Target.getTargetInfo", json!({})).await?["targetInfo"].take();
    if let Some(page) = link.objects().page_mut(page) {
        page.target = Some(string(&info["targetId"]));
    }
    Ok((cdp, info))
}
