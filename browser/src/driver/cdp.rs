//! A DevTools session, carried by the driver.

use std::{collections::HashMap, sync::Arc};

use serde_json::{Value, json};

use super::{Link, guid};
use crate::Result;

#[derive(Clone)]
pub(crate) struct Cdp {
    link: Arc<Link>,
    pub guid: String,
    /// The page whose dialogs and crashes interrupt its calls. The browser's own session has none.
    page: Option<String>,
}

impl Cdp {
    pub async fn for_browser(link: &Arc<Link>, browser: &str) -> Result<Self> {
        let opened = link.call(browser, "newBrowserCDPSession", json!({})).await?;
        Ok(Self { link: link.clone(), guid: guid(&opened["session"]), page: None })
    }

    /// For a page, or for one of its frames that runs in another process.
    pub async fn for_page(link: &Arc<Link>, context: &str, page: &str, frame: Option<&str>) -> Result<Self> {
        let target = frame.map_or(json!({"page": {"guid": page}}), |frame| json!({"frame": {"guid": frame}}));
        let opened = link.call(context, "newCDPSession", target).await?;
        Ok(Self { link: link.clone(), guid: guid(&opened["session"]), page: Some(page.to_owned()) })
    }

    pub async fn send(&self, method: &str, params: Value) -> Result<Value> {
        let Some(page) = &self.page else { return self.send_past_dialogs(method, params).await };
        let command = json!({"method": method, "params": params});
        Ok(self.link.call_page(page, &self.guid, "send", command).await?["result"].take())
    }

    /// For commands that the browser answers without the page, or that may wait for it.
    pub async fn send_past_dialogs(&self, method: &str, params: Value) -> Result<Value> {
        Ok(self.link.call(&self.guid, "send", json!({"method": method, "params": params})).await?["result"]
            .take())
    }

    /// The browser's counts and clocks for the session's process, by name.
    pub async fn metrics(&self) -> Result<HashMap<String, f64>> {
        let answer = self.send("Performance.getMetrics", json!({})).await?;
        let pair = |metric: &Value| Some((metric["name"].as_str()?.to_owned(), metric["value"].as_f64()?));
        Ok(answer["metrics"].as_array().into_iter().flatten().filter_map(pair).collect())
    }

    /// Sends a command whose answer, and whose turn among the others, does not matter.
    pub fn post(&self, method: &'static str, params: Value) {
        let session = self.clone();
        tokio::spawn(async move { session.send_past_dialogs(method, params).await });
    }

    /// `listener` gets events in order, and at last `closed`. It must not block.
    pub fn listen(&self, listener: impl Fn(&str, &Value) + Send + Sync + 'static) {
        self.link.listeners.lock().insert(self.guid.clone(), Arc::new(listener));
    }

    /// Lets a request that `Fetch` paused go on, or ends it with the page left as it was.
    pub async fn release(&self, paused: &Value, allowed: bool) {
        let id = &paused["requestId"];
        let reason = if paused["resourceType"] == "Document" { "Aborted" } else { "BlockedByClient" };
        // A request that was cancelled meanwhile needs no answer.
        let _ = match allowed {
            true => self.send_past_dialogs("Fetch.continueRequest", json!({"requestId": id})).await,
            false => {
                self.send_past_dialogs("Fetch.failRequest", json!({"requestId": id, "errorReason": reason}))
                    .await
            }
        };
    }

    /// Ends the session without waiting, since a page that hangs would never let it finish.
    pub fn detach(&self) {
        let Self { link, guid, .. } = self.clone();
        link.listeners.lock().remove(&guid);
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move { link.call(&guid, "detach", json!({})).await });
        }
    }
}
