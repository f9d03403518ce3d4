//! Reading a tab's frames into a [`Page`], and keeping that for as long as nothing has changed.

use std::{collections::HashMap, sync::Arc, time::Duration};

use eref_snapshots::{Document, Key, Page};
use futures_util::future::{BoxFuture, join_all, try_join_all};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Frame, Tab};
use crate::{
    Code, Error, Result,
    driver::{Cdp, MainWorld, string},
};

/// Another site's frame that takes longer is left out, so that a stuck advert cannot hide the page.
const INNER_FRAME_TIME: Duration = Duration::from_secs(4);
const MOST_FRAMES: usize = 100;
/// Closed shadow roots can nest, and each level shows only after the one above was read.
const SHADOW_LEVELS: usize = 4;

/// The browser's counts of style and layout work and of listeners. They move with every change that
/// no script can observe: an edited style rule, a hover, a late shadow root.
type Counters = Vec<u64>;
const COUNTERS: [&str; 3] = ["RecalcStyleCount", "LayoutCount", "JSEventListeners"];

/// Whether an inner frame's address may be read.
type Admits<'a, 'b> = &'a (dyn Fn(String) -> BoxFuture<'b, bool> + Sync);

#[derive(Default)]
pub(super) struct Readings {
    page: Option<Arc<Page>>,
    /// By the frame's id.
    frames: HashMap<String, Reading>,
    /// The id of the frame that each iframe element shows.
    iframes: HashMap<Key, String>,
    frame_changes: u64,
}

#[derive(Clone)]
struct Reading {
    frame: Frame,
    document: Arc<Document>,
    /// As they were just before the reading, so that any later change shows.
    counters: Counters,
}

#[derive(Deserialize)]
struct Answer {
    document: Document,
    /// How many elements may have a closed shadow root.
    hosts: usize,
}

impl Tab {
    /// The page as it is now.
    pub async fn read(&mut self, admits: Admits<'_, '_>) -> Result<Arc<Page>> {
        let mut attempts = 0;
        loop {
            match self.read_once(admits).await {
                // A navigation took the document away in mid-reading.
                Err(error) if error.code == Code::BrowserFailed && attempts < 5 => self.await_load().await?,
                other => return other,
            }
            attempts += 1;
            tokio::time::sleep(Duration::from_millis(20 * attempts)).await;
        }
    }

    /// The frame that shows the document with this token, as of the last reading.
    pub fn frame_of(&self, document: u64) -> Result<Frame> {
        let reading = self.readings.frames.values().find(|reading| reading.document.token == document);
        let gone = || Error::new(Code::RefStale, "the element's frame is gone", "Take a `snapshot`");
        reading.map(|reading| reading.frame.clone()).ok_or_else(gone)
    }

    /// Each frame of the last reading, with its document's token.
    pub fn frames(&self) -> Vec<(u64, Frame)> {
        self.readings.frames.values().map(|reading| (reading.document.token, reading.frame.clone())).collect()
    }

    /// The token of the document that an iframe element showed in the last reading.
    pub fn document_in(&self, iframe: Key) -> Option<u64> {
        Some(self.readings.frames.get(self.readings.iframes.get(&iframe)?)?.document.token)
    }

    async fn read_once(&mut self, admits: Admits<'_, '_>) -> Result<Arc<Page>> {
        self.watch_new_processes().await?;
        let frame_changes = self.activity().frame_changes;
        if frame_changes != self.readings.frame_changes {
            self.readings.iframes.clear();
        }
        let top = self.read_frame(&self.target, self.top_frame().await?).await?;
        let mut frames = HashMap::from([(self.target.clone(), top.clone())]);
        let mut iframes = HashMap::new();
        let mut level = vec![top.clone()];
        while !level.is_empty() && frames.len() < MOST_FRAMES {
            let inner = level.iter().flat_map(|outer| {
                let elements = outer.document.nodes.iter().filter(|node| node.role == "iframe");
                elements.map(|node| {
                    self.read_iframe(&outer.frame, Key { document: outer.document.token, element: node.id })
                })
            });
            let found = try_join_all(inner.collect::<Vec<_>>()).await?;
            level = Vec::new();
            for (key, id, reading) in found.into_iter().flatten() {
                if admits(reading.document.url.clone()).await {
                    iframes.insert(key, id.clone());
                    frames.insert(id, reading.clone());
                    level.push(reading);
                }
            }
        }
        let before = &self.readings;
        let is_kept = |(id, now): (&String, &Reading)| {
            before.frames.get(id).is_some_and(|was| Arc::ptr_eq(&was.document, &now.document))
        };
        let kept =
            before.page.clone().filter(|_| frames.len() == before.frames.len() && frames.iter().all(is_kept));
        let page = kept.unwrap_or_else(|| {
            Arc::new(Page::new(&top.document, &|key| Some(&*frames.get(iframes.get(&key)?)?.document)))
        });
        self.readings = Readings { page: Some(page.clone()), frames, iframes, frame_changes };
        Ok(page)
    }

    /// Another site's frame runs in a process of its own, which needs a session of its own.
    async fn watch_new_processes(&self) -> Result<()> {
        let mut unseen = Vec::new();
        if let Some(page) = self.link().objects().page_mut(&self.page) {
            unseen.extend(page.frames.iter().filter(|(_, seen)| !**seen).map(|(frame, _)| frame.clone()));
            page.frames.values_mut().for_each(|seen| *seen = true);
        }
        let open = async |frame: &String| {
            let cdp = Cdp::for_page(self.link(), &self.context.guid, &self.page, Some(frame)).await.ok()?;
            let info = cdp.send_past_dialogs("Target.getTargetInfo", json!({})).await.ok()?;
            Some((string(&info["targetInfo"]["targetId"]), cdp))
        };
        let mut added = false;
        for (id, cdp) in join_all(unseen.iter().map(open)).await.into_iter().flatten() {
            if self.activity().worlds.get(&id).is_some_and(|worlds| worlds.cdp.guid != self.cdp.guid) {
                cdp.detach();
            } else {
                self.watch(cdp);
                added = true;
            }
        }
        if added {
            self.until(INNER_FRAME_TIME, |activity| activity.starting == 0).await?;
            self.update_interception().await;
        }
        Ok(())
    }

    async fn read_iframe(&self, outer: &Frame, iframe: Key) -> Result<Option<(Key, String, Reading)>> {
        let read = async {
            let id = match self.readings.iframes.get(&iframe) {
                Some(id) => id.clone(),
                None => {
                    let element = outer.handle("element", (iframe.element,)).await?;
                    string(
                        &outer.cdp.send("DOM.describeNode", json!({"objectId": element})).await?["node"]["frameId"],
                    )
                }
            };
            let Some(frame) = self.frame(&id).await? else { return Ok(None) };
            let reading = self.read_frame(&id, frame).await?;
            Ok::<_, Error>(
                (!reading.document.url.starts_with("chrome-error:")).then_some((iframe, id, reading)),
            )
        };
        match timeout(INNER_FRAME_TIME, read).await {
            Ok(Err(error)) if error.code != Code::BrowserFailed => Err(error),
            Ok(Ok(found)) => Ok(found),
            _ => Ok(None),
        }
    }

    async fn read_frame(&self, id: &str, frame: Frame) -> Result<Reading> {
        let changed: bool = frame.call("poll", ()).await?;
        let counters = counters(&frame.cdp).await?;
        let is_current =
            |kept: &&Reading| !changed && kept.frame.world == frame.world && kept.counters == counters;
        if let Some(kept) = self.readings.frames.get(id).filter(is_current).filter(|_| !counters.is_empty()) {
            return Ok(kept.clone());
        }
        // Both are sent at once; the page runs them in order.
        let (_, answer) =
            tokio::join!(biased; frame.run_main(MainWorld::Listeners, ""), frame.call::<Answer>("read", ()));
        let mut answer = answer?;
        for _ in 0..SHADOW_LEVELS {
            if answer.hosts == 0 || !adopt_closed_roots(&frame).await? {
                break;
            }
            answer = frame.call("read", ()).await?;
        }
        Ok(Reading { frame, document: Arc::new(answer.document), counters })
    }
}

async fn counters(cdp: &Cdp) -> Result<Counters> {
    let answer = match cdp.send("Performance.getMetrics", json!({})).await {
        // Without them no reading is ever kept.
        Err(error) if error.code == Code::BrowserFailed => Value::Null,
        answer => answer?,
    };
    let wanted = answer["metrics"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|metric| COUNTERS.iter().any(|name| metric["name"] == *name));
    Ok(wanted.filter_map(|metric| metric["value"].as_f64()).map(|count| count as u64).collect())
}

/// Asks DevTools, in one call, which of the possible hosts have a closed root, and hands those to the reader.
async fn adopt_closed_roots(frame: &Frame) -> Result<bool> {
    let deep = json!({"serialization": "deep", "maxDepth": 2, "additionalParameters": {"maxNodeDepth": 0, "includeShadowTree": "all"}});
    let hosts = frame.run(json!({"expression": "eref.takePossibleHosts()", "serializationOptions": deep, "objectGroup": "eref"})).await?;
    let hosts = hosts["deepSerializedValue"]["value"].as_array().into_iter().flatten();
    let closed =
        hosts.map(|host| &host["value"]["shadowRoot"]["value"]).filter(|root| root["mode"] == "closed");
    let adopted = try_join_all(
        closed.map(|root| frame.call_with_node("adoptRoot", &root["backendNodeId"])).collect::<Vec<_>>(),
    )
    .await?;
    frame.release_handles().await;
    Ok(!adopted.is_empty())
}
