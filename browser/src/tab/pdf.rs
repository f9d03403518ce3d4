//! Reading a PDF that a tab shows. The browser's viewer has it already, so nothing is fetched again.

use std::time::Duration;

use serde_json::{Value, json};

use super::Tab;
use crate::{Code, Error, Result, driver::MainWorld};

/// Less than a step may take.
const LOADING_TIME: Duration = Duration::from_secs(12);

impl Tab {
    pub async fn shows_pdf(&self) -> Result<bool> {
        let frames = self.cdp.send("Page.getFrameTree", json!({})).await?;
        Ok(frames["frameTree"]["frame"]["mimeType"] == "application/pdf")
    }

    /// `None` if the tab shows no PDF.
    pub async fn pdf_text(&self, patience: Option<Duration>) -> Result<Option<String>> {
        if !self.shows_pdf().await? {
            return Ok(None);
        }
        self.await_load().await?;
        let document = self.cdp.send("DOM.getDocument", json!({"depth": 4, "pierce": true})).await?;
        let _ = self.cdp.send("DOM.disable", json!({})).await;
        let no_viewer = || Error::new(Code::Unsupported, "this browser has no PDF viewer", "Use `download`");
        let node = json!({"backendNodeId": viewer_in(&document["root"]).ok_or_else(no_viewer)?});
        let viewer = self.cdp.send("DOM.resolveNode", node).await?["object"]["objectId"].take();
        let script = self.context.instance.scripts.main_world(MainWorld::Pdf);
        let patience = patience.unwrap_or(LOADING_TIME).as_millis();
        let call = json!({
            "objectId": viewer, "awaitPromise": true, "returnByValue": true,
            "functionDeclaration": format!("function () {{ return {script}(this, {patience}); }}"),
        });
        match self.cdp.send("Runtime.callFunctionOn", call).await?["result"]["value"].take() {
            Value::String(text) => Ok(Some(text)),
            _ => Err(Error::new(
                Code::NavigationFailed,
                "the PDF has not opened: it is still loading, is damaged, or needs a password",
                "Take a `screenshot` to see which",
            )),
        }
    }
}

/// The browser keeps the viewer's element in a closed shadow root.
fn viewer_in(node: &Value) -> Option<&Value> {
    if node["nodeName"] == "IFRAME" || node["nodeName"] == "EMBED" {
        return Some(&node["backendNodeId"]);
    }
    ["shadowRoots", "children"].iter().filter_map(|kind| node[kind].as_array()).flatten().find_map(viewer_in)
}
