//! Running script in one document of a tab.

use std::sync::Arc;

use eref_snapshots::text;
use serde::Serialize;
use serde_json::{Value, json};

use super::Tab;
use crate::{
    Code, Error, Result,
    driver::{Cdp, MainWorld, Scripts, string},
};

/// Handles to page objects are released together.
const OBJECT_GROUP: &str = "eref";

/// A frame's current document. Once the frame navigates, every call fails.
#[derive(Clone)]
pub(crate) struct Frame {
    pub cdp: Cdp,
    /// Which of the document's readings this handle came with, or 0.
    pub reading: u64,
    pub(super) world: String,
    world_number: i64,
    main_world: Option<String>,
    scripts: Arc<Scripts>,
}

impl Tab {
    pub async fn top_frame(&self) -> Result<Frame> {
        self.ready().await?;
        let gone = || Error::new(Code::BrowserFailed, "the page is being replaced", "Try again");
        self.frame(&self.target).await?.ok_or_else(gone)
    }

    pub(super) fn known_frame(&self, id: &str) -> Option<Frame> {
        let worlds = self.activity().worlds.get(id)?.clone();
        let (world, world_number) = worlds.own?;
        let scripts = self.context.instance.scripts.clone();
        Some(Frame { cdp: worlds.cdp, reading: 0, world, world_number, main_world: worlds.main, scripts })
    }

    pub(super) async fn frame(&self, id: &str) -> Result<Option<Frame>> {
        let scripts = &self.context.instance.scripts;
        if let Some(frame) = self.known_frame(id) {
            return Ok(Some(frame));
        }
        // A document that has run no script, or that was there first, gets the world only on request.
        let sessions = self.activity().sessions.clone();
        for cdp in sessions {
            match cdp
                .send("Page.createIsolatedWorld", json!({"frameId": id, "worldName": scripts.channel}))
                .await
            {
                Ok(world) => {
                    let script =
                        json!({"expression": scripts.world, "contextId": world["executionContextId"]});
                    cdp.send("Runtime.evaluate", script).await?;
                    break;
                }
                Err(error) if error.code == Code::BrowserFailed => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.known_frame(id))
    }
}

impl Frame {
    pub(super) fn with_reading(self, reading: u64) -> Self {
        Self { reading, ..self }
    }

    /// DevTools' handle to what a function of `page/src/api.ts` gives. `args` is a tuple.
    pub async fn handle(&self, function: &str, args: impl Serialize) -> Result<Value> {
        let result =
            self.run(json!({"expression": invocation(function, args), "objectGroup": OBJECT_GROUP})).await;
        Ok(result?["objectId"].take())
    }

    /// Calls a function of `page/src/api.ts` with the node that DevTools knows as `backend_id`.
    pub async fn call_with_node(&self, function: &str, backend_id: &Value) -> Result<Value> {
        let node = json!({"backendNodeId": backend_id, "executionContextId": self.world_number, "objectGroup": OBJECT_GROUP});
        let handle = self.cdp.send("DOM.resolveNode", node).await?["object"]["objectId"].take();
        let declaration = format!("function () {{ return eref.{function}(this); }}");
        let call = json!({"objectId": handle, "functionDeclaration": declaration, "returnByValue": true});
        Ok(self.cdp.send("Runtime.callFunctionOn", call).await?["result"]["value"].take())
    }

    pub async fn release_handles(&self) {
        let _ = self.cdp.send("Runtime.releaseObjectGroup", json!({"objectGroup": OBJECT_GROUP})).await;
    }

    pub(super) async fn run(&self, mut evaluation: Value) -> Result<Value> {
        evaluation["uniqueContextId"] = json!(self.world);
        let mut answer = self.cdp.send("Runtime.evaluate", evaluation.clone()).await?;
        if thrown(&answer).is_some_and(|thrown| thrown.contains("eref is not defined")) {
            // A new frame starts with an empty document. Its real one inherits the world, but not eref's script in it.
            self.cdp
                .send(
                    "Runtime.evaluate",
                    json!({"expression": self.scripts.world, "uniqueContextId": self.world}),
                )
                .await?;
            answer = self.cdp.send("Runtime.evaluate", evaluation).await?;
        }
        match thrown(&answer) {
            Some(thrown) => Err(internal(&format!("eref's script failed in the page: {thrown}"))),
            None => Ok(answer["result"].take()),
        }
    }

    /// Runs one of eref's scripts among the page's own. The page can break those, so their failure is no error.
    pub(super) async fn run_main(&self, script: MainWorld, args: &str) -> Value {
        self.evaluate_main(
            format!("{}({args})", self.scripts.main_world(script)),
            matches!(script, MainWorld::Listeners),
        )
        .await
    }

    pub(super) async fn evaluate_main(&self, expression: String, with_devtools_api: bool) -> Value {
        let Some(world) = &self.main_world else { return Value::Null };
        let evaluation = json!({
            "expression": expression, "uniqueContextId": world, "includeCommandLineAPI": with_devtools_api,
            "awaitPromise": true, "returnByValue": true, "silent": true,
        });
        self.cdp
            .send("Runtime.evaluate", evaluation)
            .await
            .map(|mut answer| answer["result"]["value"].take())
            .unwrap_or_default()
    }

    pub(super) fn script(&self, script: MainWorld) -> String {
        self.scripts.main_world(script)
    }

    pub(super) fn channel(&self) -> &str {
        &self.scripts.channel
    }
}

pub(super) fn invocation(function: &str, args: impl Serialize) -> String {
    format!("eref.{function}(...{} ?? [])", json!(args))
}

fn thrown(answer: &Value) -> Option<String> {
    let details = answer.get("exceptionDetails")?;
    Some(text::clip(&string(details["exception"].get("description").unwrap_or(&details["text"])), 300))
}

pub(super) fn internal(what: &str) -> Error {
    Error::new(Code::Internal, what, "Try again, and report this if it lasts")
}
