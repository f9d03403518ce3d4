//! The frame and label that tell a person that an agent controls the window.

use std::{collections::HashMap, time::Duration};

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::{task::JoinHandle, time::timeout};

use crate::{Result, tab::Tab};

/// A page that hangs, or shows a dialog, loses its overlay when it next runs.
const REMOVAL_TIME: Duration = Duration::from_secs(3);

/// For each tab that has an overlay, the task that puts the script there and gives its id.
#[derive(Default)]
pub(crate) struct Overlays(HashMap<u64, JoinHandle<Result<Value>>>);

impl Overlays {
    pub fn cover(&mut self, tabs: &[Tab]) {
        self.0.retain(|&id, _| tabs.iter().any(|tab| tab.id == id));
        tabs.iter().for_each(|tab| self.add(tab));
    }

    /// Under the extension, Chrome's own debugging bar does this job.
    pub fn add(&mut self, tab: &Tab) {
        if !tab.context.instance.headed || self.0.contains_key(&tab.id) {
            return;
        }
        let source = format!("{{ const farewell = '{}';\n{}}}", farewell(tab), include_str!("overlay.js"));
        let script = json!({"source": source, "worldName": "eref-overlay", "runImmediately": true});
        let cdp = tab.cdp.clone();
        let adding = tokio::spawn(async move {
            cdp.send_past_dialogs("Page.enable", json!({})).await?;
            cdp.send_past_dialogs("Page.addScriptToEvaluateOnNewDocument", script).await
        });
        self.0.insert(tab.id, adding);
    }

    pub async fn remove(&mut self, tabs: &[Tab]) {
        let removals = tabs.iter().filter_map(|tab| {
            let (adding, cdp) = (self.0.remove(&tab.id)?, tab.cdp.clone());
            let dismiss = json!({"expression": format!("dispatchEvent(new Event('{}'))", farewell(tab))});
            Some(tokio::spawn(async move {
                if let Ok(Ok(added)) = adding.await {
                    let _ = cdp.send_past_dialogs("Page.removeScriptToEvaluateOnNewDocument", added).await;
                    let _ = cdp.send_past_dialogs("Runtime.evaluate", dismiss).await;
                }
            }))
        });
        let _ = timeout(REMOVAL_TIME, join_all(removals)).await;
    }
}

/// The event that ends an overlay.
fn farewell(tab: &Tab) -> String {
    format!("{}-release", tab.context.instance.scripts.channel)
}
