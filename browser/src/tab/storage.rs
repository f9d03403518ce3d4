//! Writing a site's local storage without asking the site for anything.

use serde_json::{Value, json};

use super::Tab;
use crate::{
    Code, Error, Result,
    driver::{Cdp, Context},
};

impl Tab {
    /// `sites` has each origin with its `{name, value}` items. Only a page of that origin can write them,
    /// so a tab of its own goes to each, and every request of it is answered with an empty page.
    pub async fn fill_local_storage(context: &Context, sites: Vec<(&str, Value)>) -> Result<()> {
        if sites.is_empty() {
            return Ok(());
        }
        let tab = Tab::open(context).await?;
        let sites: Vec<_> = sites.into_iter().map(|(origin, items)| (origin.to_owned(), items)).collect();
        // In a task of its own, so that the tab closes even if the request is cancelled.
        let task = tokio::spawn(async move {
            let written = tab.write_items(&sites).await;
            tab.close().await;
            written
        });
        task.await.unwrap_or_else(|cause| Err(Error::new(Code::Internal, cause.to_string(), "Try again")))
    }

    async fn write_items(&self, sites: &[(String, Value)]) -> Result<()> {
        let cdp = Cdp::for_page(self.link(), &self.context.guid, &self.page, None).await?;
        let answering = cdp.clone();
        cdp.listen(move |event, paused| {
            if event == "Fetch.requestPaused" {
                let headers = json!([{"name": "Content-Type", "value": "text/html"}]);
                let empty = json!({"requestId": paused["requestId"], "responseCode": 200, "responseHeaders": headers, "body": ""});
                answering.post("Fetch.fulfillRequest", empty);
            }
        });
        cdp.send("Fetch.enable", json!({})).await?;
        self.ready().await?;
        self.cdp.send("Network.setBypassServiceWorker", json!({"bypass": true})).await?;
        for (origin, items) in sites {
            cdp.send("Page.navigate", json!({"url": origin})).await?;
            let script = format!(
                "origin === new URL({}).origin && ({items}.forEach(item => localStorage.setItem(item.name, item.value)), true)",
                json!(origin)
            );
            if cdp.send("Runtime.evaluate", json!({"expression": script})).await?["result"]["value"] != true {
                let what =
                    format!("the browser refuses the storage of {}", eref_snapshots::text::quote(origin, 80));
                return Err(Error::new(
                    Code::ValueRejected,
                    what,
                    "Check that origin in the file, and its size",
                ));
            }
        }
        Ok(())
    }
}
