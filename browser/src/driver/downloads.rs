//! Following downloads in a browser that eref has attached to, whose download settings stay its owner's.

use std::{collections::VecDeque, path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;
use url::{Host, Url};

use super::{Cdp, string};
use crate::Result;

/// Most downloads and tabs are the owner's, and are never asked about.
const REMEMBERED: usize = 200;

/// A download that the browser saves where its owner has told it to.
#[derive(Clone)]
pub(crate) struct Transfer {
    pub id: String,
    pub name: String,
    pub url: String,
    /// Whether the browser is reached on loopback. Only then may its paths be this machine's.
    pub is_local: bool,
    /// The frame that started it, and the tab that opened that frame, if it is a popup.
    sources: Vec<String>,
    pub state: watch::Receiver<State>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum State {
    Running,
    /// With the size that it was to have, or 0.
    Failed(u64),
    /// The path is one on the browser's machine.
    Saved {
        path: PathBuf,
        bytes: u64,
    },
}

#[derive(Default)]
struct Heard {
    is_local: bool,
    unclaimed: VecDeque<Transfer>,
    running: Vec<(String, watch::Sender<State>)>,
    /// Each popup with its opener.
    popups: VecDeque<(String, String)>,
}

pub(crate) struct Transfers {
    cdp: Cdp,
    heard: Arc<Mutex<Heard>>,
}

impl Transfers {
    /// Chromium reports downloads only to a client that has set where they go. It then reports those of
    /// every context, so the setting is made for one that exists for a moment only.
    pub(super) async fn follow(cdp: Cdp, address: &str) -> Result<Self> {
        let heard = Arc::new(Mutex::new(Heard { is_local: is_loopback(address), ..Heard::default() }));
        let listener = heard.clone();
        cdp.listen(move |event, params| listener.lock().apply(event, params));
        let scratch = cdp.send("Target.createBrowserContext", json!({"disposeOnDetach": true})).await?;
        let setting = json!({"behavior": "deny", "eventsEnabled": true, "browserContextId": scratch["browserContextId"]});
        cdp.send("Browser.setDownloadBehavior", setting).await?;
        cdp.send("Target.disposeBrowserContext", scratch).await?;
        cdp.send("Target.setDiscoverTargets", json!({"discover": true, "filter": [{"type": "page"}]}))
            .await?;
        Ok(Self { cdp, heard })
    }

    /// The downloads of `tab` and its popups, and those with these ids, which its inner frames began.
    pub fn claim(&self, tab: &str, ids: &[&str]) -> Vec<Transfer> {
        let unclaimed = &mut self.heard.lock().unclaimed;
        let is_meant =
            |it: &Transfer| it.sources.iter().any(|source| source == tab) || ids.contains(&&*it.id);
        let (claimed, rest): (VecDeque<_>, _) = unclaimed.drain(..).partition(is_meant);
        *unclaimed = rest;
        claimed.into()
    }

    pub fn cancel(&self, transfer: &Transfer) {
        self.cdp.post("Browser.cancelDownload", json!({"guid": transfer.id}));
    }
}

impl Heard {
    fn apply(&mut self, event: &str, params: &Value) {
        let id = string(&params["guid"]);
        match event {
            "Target.targetCreated" => {
                let info = &params["targetInfo"];
                if let Some(opener) = info["openerId"].as_str() {
                    remember(&mut self.popups, (string(&info["targetId"]), opener.to_owned()));
                }
            }
            "Browser.downloadWillBegin" => {
                let frame = string(&params["frameId"]);
                let opener =
                    self.popups.iter().find(|(popup, _)| *popup == frame).map(|(_, opener)| opener.clone());
                let (sender, state) = watch::channel(State::Running);
                self.running.push((id.clone(), sender));
                let (name, url) = (string(&params["suggestedFilename"]), string(&params["url"]));
                let sources = [frame].into_iter().chain(opener).collect();
                remember(
                    &mut self.unclaimed,
                    Transfer { id, name, url, is_local: self.is_local, sources, state },
                );
            }
            "Browser.downloadProgress" if params["state"] != "inProgress" => {
                let state = match params["state"] == "completed" {
                    true => State::Saved {
                        path: string(&params["filePath"]).into(),
                        bytes: params["receivedBytes"].as_f64().unwrap_or_default() as u64,
                    },
                    false => State::Failed(params["totalBytes"].as_f64().unwrap_or_default() as u64),
                };
                for (_, sender) in self.running.extract_if(.., |(running, _)| *running == id) {
                    sender.send_replace(state.clone());
                }
            }
            "closed" => self.running.clear(),
            _ => {}
        }
    }
}

fn is_loopback(address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    })
}

fn remember<T>(list: &mut VecDeque<T>, item: T) {
    if list.len() == REMEMBERED {
        list.pop_front();
    }
    list.push_back(item);
}
