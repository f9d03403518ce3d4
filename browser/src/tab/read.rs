//! Reading a tab's frames into a [`Page`], and keeping that for as long as nothing has changed.

use std::{collections::HashMap, sync::Arc, time::Duration};

use eref_snapshots::{Document, Key, Page};
use futures_util::future::{BoxFuture, OptionFuture, join_all, try_join_all};
use serde_json::json;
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
/// From this many nodes on, probing each element for listeners takes longer than asking whether that is needed.
const MANY_NODES: usize = 500;

/// The browser's counts for a frame's process. They move with every change that no script can observe: an
/// edited style rule, a hover, a late shadow root, a new listener.
#[derive(Clone, Copy)]
struct Counters {
    styles_and_layouts: [u64; 2],
    listeners: u64,
}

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
    /// As they were just before the reading, so that any later change shows. Without them it is not kept.
    counters: Option<Counters>,
    /// The page has had input since, so it is not worth asking whether it has changed.
    is_outdated: bool,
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

    /// Keeps the last reading as the one that a wait for new text compares with.
    pub fn begin_action(&mut self) {
        self.before_action = self.readings.page.clone();
    }

    /// Spares the next reading of this document the question whether it has changed.
    pub fn expect_change(&mut self, document: u64) {
        let readings = self.readings.frames.values_mut();
        readings.filter(|kept| kept.document.token == document).for_each(|kept| kept.is_outdated = true);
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

    pub fn last_reading(&self) -> Option<Arc<Page>> {
        self.readings.page.clone()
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
        let last = self.readings.frames.get(id).filter(|last| last.frame.world == frame.world);
        let kept = last.filter(|last| last.counters.is_some() && !last.is_outdated);
        if let Some(kept) = kept
            && let Some(counters) = kept.counters_if_current(&frame).await?
        {
            return Ok(Reading { counters: Some(counters), ..kept.clone() });
        }
        let knows_listeners = OptionFuture::from(last.map(|last| last.knows_listeners(&frame))).await;
        let probe = (knows_listeners != Some(true)).then(|| frame.run_main(MainWorld::Listeners, ""));
        // All are sent at once. Counters that come too early cost another reading, never a stale one.
        let (_, counters, _, first) = tokio::join!(
            biased;
            OptionFuture::from(kept.is_none().then(|| frame.poll(0))),
            counters(&frame.cdp),
            OptionFuture::from(probe),
            Reading::after(last, &frame),
        );
        let (mut counters, (mut reading, mut hosts)) = (counters?, first?);
        if let (Some(now), Some(then), Some(true)) =
            (&mut counters, last.and_then(|it| it.counters), knows_listeners)
        {
            // One that came after the question must still show as a change.
            now.listeners = then.listeners;
        }
        for _ in 0..SHADOW_LEVELS {
            if hosts == 0 || !adopt_closed_roots(&frame).await? {
                break;
            }
            (reading, hosts) = Reading::after(Some(&reading), &frame).await?;
        }
        Ok(Reading { counters, ..reading })
    }
}

impl Reading {
    /// The frame's next reading, and how many of its elements may have a closed shadow root.
    async fn after(last: Option<&Reading>, frame: &Frame) -> Result<(Reading, usize)> {
        let super::Read { document, reading, hosts } = frame.read().await?;
        let last = last.map(|last| &last.document);
        // With the same document, all that was worked out from it is kept too.
        let document = last.filter(|last| ***last == document).cloned().unwrap_or_else(|| Arc::new(document));
        Ok((
            Reading {
                frame: frame.clone().with_reading(reading),
                document,
                counters: None,
                is_outdated: false,
            },
            hosts,
        ))
    }

    /// Whether a large document has gained no listener. Its count can stay the same when new elements replace old ones.
    async fn knows_listeners(&self, frame: &Frame) -> bool {
        let Some(then) = self.counters.filter(|_| self.document.nodes.len() >= MANY_NODES) else {
            return false;
        };
        let answers = tokio::join!(biased; frame.may_have_grown(), counters(&frame.cdp));
        matches!(answers, (Ok(false), Ok(Some(now))) if now.listeners == then.listeners)
    }

    async fn counters_if_current(&self, frame: &Frame) -> Result<Option<Counters>> {
        let has_changed = || frame.poll(self.frame.reading);
        // The browser answers for its counters out of turn, so they are asked for only after the poll.
        if has_changed().await? {
            return Ok(None);
        }
        let Some((then, now)) = self.counters.zip(counters(&frame.cdp).await?) else { return Ok(None) };
        let is_current = match then.styles_and_layouts == now.styles_and_layouts {
            // This count also falls whenever garbage is collected. The probe tells whether a listener is new.
            true if then.listeners != now.listeners => {
                !tokio::join!(biased; frame.run_main(MainWorld::Listeners, ""), has_changed()).1?
            }
            is_same => is_same,
        };
        Ok(is_current.then_some(now))
    }
}

async fn counters(cdp: &Cdp) -> Result<Option<Counters>> {
    let metrics = match cdp.metrics().await {
        Err(error) if error.code == Code::BrowserFailed => return Ok(None),
        metrics => metrics?,
    };
    let count = |name: &str| metrics.get(name).map(|&count| count as u64);
    let all = || {
        let styles_and_layouts = [count("RecalcStyleCount")?, count("LayoutCount")?];
        Some(Counters { styles_and_layouts, listeners: count("JSEventListeners")? })
    };
    Ok(all())
}

/// Asks DevTools, in one call, which of the possible hosts have a closed root, and hands those to the reader.
async fn adopt_closed_roots(frame: &Frame) -> Result<bool> {
    let deep = json!({"serialization": "deep", "maxDepth": 2, "additionalParameters": {"maxNodeDepth": 0, "includeShadowTree": "all"}});
    let hosts =
        frame.run(json!({"expression": "eref.takePossibleHosts()", "serializationOptions": deep})).await?;
    frame.cdp.post("Runtime.releaseObject", json!({"objectId": hosts["objectId"]}));
    let hosts = hosts["deepSerializedValue"]["value"].as_array().into_iter().flatten();
    let closed =
        hosts.map(|host| &host["value"]["shadowRoot"]["value"]).filter(|root| root["mode"] == "closed");
    let adopted = try_join_all(
        closed.map(|root| frame.call_with_node("adoptRoot", &root["backendNodeId"])).collect::<Vec<_>>(),
    )
    .await?;
    if !adopted.is_empty() {
        frame.release_handles().await;
    }
    Ok(!adopted.is_empty())
}
