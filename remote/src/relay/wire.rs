//! The messages on the relay's two sockets. `extension/types.d.ts` declares the extension's side.
//!
//! DevTools payloads pass through unparsed: pages put lone surrogates and deep nesting in them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

pub type Raw = Box<RawValue>;
pub type TabId = i64;

pub fn raw(value: Value) -> Raw {
    serde_json::value::to_raw_value(&value).expect("a JSON value can be written")
}

/// A DevTools command from the engine.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Command {
    pub id: i64,
    pub session_id: Option<String>,
    pub method: String,
    pub params: Option<Raw>,
}

impl Command {
    pub fn text_param(&self, name: &str) -> Option<String> {
        let params: Value = serde_json::from_str(self.params.as_ref()?.get()).ok()?;
        Some(params.get(name)?.as_str()?.to_owned())
    }
}

/// A DevTools response or event for the engine.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToEngine {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub params: Option<Raw>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ToExtension {
    Call { id: u64, call: Call },
    Activity(Activity),
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Call {
    /// Debug every shared tab, now and as more are shared.
    Attach,
    Detach,
    Open {
        url: String,
    },
    Close {
        tab: TabId,
    },
    /// `session` is Chrome's own id, for a frame or worker in another process.
    Command {
        tab: TabId,
        session: Option<String>,
        method: String,
        params: Option<Raw>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromExtension {
    Status(Status),
    Attached { tab: TabId, info: Value },
    Detached { tab: TabId },
    Event { tab: TabId, session: Option<String>, method: String, params: Raw },
    Done { id: u64, result: Raw },
    Failed { id: u64, message: String },
    Answer { approval: String, allow: bool },
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub product: String,
    pub user_agent: String,
    /// How many tabs are shared.
    pub shared: usize,
    /// Why Chrome last refused to debug a shared tab, if it still does.
    pub trouble: Option<String>,
}

/// What the popup lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Activity {
    /// Newest first.
    pub actions: Vec<Done>,
    pub approvals: Vec<Question>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Done {
    /// Milliseconds since 1970.
    pub time: i64,
    pub text: String,
    pub ok: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Question {
    pub id: String,
    pub text: String,
}
