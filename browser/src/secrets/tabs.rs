//! What must be known of a tab to keep another tool of the same browser away from a secret.

use std::{collections::VecDeque, time::Duration};

use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;

use crate::{
    Result,
    hiding::reveals,
    tab::{SecretHeld, Tab},
};

/// More tabs than a browser can have open. The oldest entries are of closed ones.
const REMEMBERED: usize = 5000;

/// When something last happened in each tab, by the browser's id.
struct Events(Mutex<VecDeque<(String, Instant)>>);

static GIVEN: Events = Events(Mutex::new(VecDeque::new()));
static SCRIPTED: Events = Events(Mutex::new(VecDeque::new()));

impl Events {
    fn note(&self, tab: &str) {
        let mut events = self.0.lock();
        events.retain(|(known, _)| known != tab);
        events.push_front((tab.into(), Instant::now()));
        events.truncate(REMEMBERED);
    }

    fn time_since(&self, tab: &str) -> Option<Duration> {
        self.0.lock().iter().find(|(known, _)| known == tab).map(|(_, at)| at.elapsed())
    }
}

pub(crate) fn note_entry(tab: &Tab) {
    GIVEN.note(&tab.target);
}

pub fn is_any_entered() -> bool {
    !GIVEN.0.lock().is_empty()
}

/// Whether a secret has ever been entered in the tab. Its requests and console may have it from then on.
pub fn was_entered_in(tab: &str) -> bool {
    GIVEN.time_since(tab).is_some()
}

/// Notes that another tool is about to run an agent's script in the tab.
pub fn note_outside_script(tab: &str) {
    SCRIPTED.note(tab);
}

/// Whether the tab's document is older than such a script. The browser tells its age, as the script could lie.
pub(crate) async fn has_run_outside_script(tab: &Tab) -> Result<bool> {
    let Some(since_script) = SCRIPTED.time_since(&tab.target) else { return Ok(false) };
    let seconds = tab.cdp.metrics().await?;
    let age = seconds.get("Timestamp").zip(seconds.get("NavigationStart")).map(|(now, start)| now - start);
    Ok(age.is_none_or(|age| age >= since_script.as_secs_f64()))
}

/// Whether a field of the tab was given a secret, or its address or documents have one.
pub(crate) async fn holds_secret(tab: &Tab) -> Result<bool> {
    let frames = tab.frames().into_iter().map(|(_, frame)| frame);
    for frame in frames.chain([tab.top_frame().await?]) {
        if frame.secret_held().await.is_ok_and(|held| held != SecretHeld::None) {
            return Ok(true);
        }
    }
    Ok(reveals(&tab.url()) || documents_reveal(tab).await?)
}

/// Goes by the browser's own copy, since eref's readings have every secret hidden already.
pub(crate) async fn documents_reveal(tab: &Tab) -> Result<bool> {
    let has_secret = |copy: serde_json::Value| {
        copy["strings"].as_array().into_iter().flatten().filter_map(|text| text.as_str()).any(reveals)
    };
    let (method, params) = ("DOMSnapshot.captureSnapshot", json!({"computedStyles": []}));
    // A frame of another process may have gone since the last reading.
    for (_, frame) in tab.frames().iter().filter(|(_, frame)| frame.cdp.guid != tab.cdp.guid) {
        if frame.cdp.send(method, params.clone()).await.is_ok_and(has_secret) {
            return Ok(true);
        }
    }
    tab.cdp.send(method, params).await.map(has_secret)
}
