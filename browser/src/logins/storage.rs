//! A site's local storage and IndexedDB, read and written without asking the site for anything.

use serde_json::{Value, json};

use crate::{
    Code, Error, Result,
    driver::{Cdp, Context, MainWorld, guid},
};

/// Reads the storage of `origin`. `null` if it has none.
pub(super) async fn read(context: &Context, origin: &str) -> Result<Value> {
    Ok(visit(context, vec![(origin.into(), Value::Null)]).await?.pop().unwrap_or_default())
}

/// Adds to the storage of each origin.
pub(crate) async fn write(context: &Context, mut origins: Vec<(String, Value)>) -> Result<()> {
    origins.retain(|(_, storage)| !storage.is_null());
    if origins.is_empty() { Ok(()) } else { visit(context, origins).await.map(drop) }
}

/// Only a page of an origin reaches its storage. So a tab goes to each, and gets an empty page for an answer.
async fn visit(context: &Context, origins: Vec<(String, Value)>) -> Result<Vec<Value>> {
    let context = context.clone();
    // In a task of its own, so that the tab closes even if the request is cancelled.
    let task = tokio::spawn(async move {
        let (link, page) = (&context.instance.link, guid(&context.call("newPage", json!({})).await?["page"]));
        if let Some(page) = link.objects().page_mut(&page) {
            page.claimed = true;
        }
        let visited = visit_in(&context, &page, origins).await;
        let _ = link.call(&page, "close", json!({})).await;
        visited
    });
    task.await.unwrap_or_else(|cause| Err(Error::new(Code::Internal, cause.to_string(), "Try again")))
}

async fn visit_in(context: &Context, page: &str, origins: Vec<(String, Value)>) -> Result<Vec<Value>> {
    let cdp = Cdp::for_page(&context.instance.link, &context.guid, page, None).await?;
    let answering = cdp.clone();
    cdp.listen(move |event, paused| {
        if event == "Fetch.requestPaused" {
            let headers = json!([{"name": "Content-Type", "value": "text/html"}]);
            let empty = json!({"requestId": paused["requestId"], "responseCode": 200, "responseHeaders": headers, "body": ""});
            answering.post("Fetch.fulfillRequest", empty);
        }
    });
    tokio::try_join!(
        cdp.send("Fetch.enable", json!({})),
        cdp.send("Network.enable", json!({})),
        cdp.send("Network.setBypassServiceWorker", json!({"bypass": true})),
    )?;
    let (script, mut found) = (context.instance.scripts.main_world(MainWorld::Storage), Vec::new());
    for (origin, storage) in origins {
        cdp.send("Page.navigate", json!({"url": origin})).await?;
        let expression = format!("{script}({}, {storage})", json!(origin));
        let evaluation = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut answer = cdp.send("Runtime.evaluate", evaluation).await?;
        if answer.get("exceptionDetails").is_some() && !storage.is_null() {
            let what =
                format!("the browser refuses the storage of {}", eref_snapshots::text::quote(&origin, 80));
            return Err(Error::new(Code::ValueRejected, what, "Check that origin, and the size of its data"));
        }
        found.push(if answer.get("exceptionDetails").is_some() {
            Value::Null
        } else {
            answer["result"]["value"].take()
        });
    }
    Ok(found)
}
