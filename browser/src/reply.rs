//! The answer to a request.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Data, Error};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    /// All that an agent reads, the error's line included. It holds page content, which is untrusted.
    pub text: String,
    /// The result for programs: `evaluate`'s value, a snapshot's `elements`, a file's `path`.
    pub data: Data,
    pub error: Option<Error>,
    /// Screenshots, for every origin but the shell, which gets a file.
    pub images: Vec<Image>,
    /// The browser's id of the session's current tab.
    pub tab: Option<String>,
    /// That tab's address.
    pub url: Option<String>,
    /// That tab has logins of the session's own, and not the profile's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_own_logins: bool,
    /// The steps ran, but the page could not be read afterwards.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_result: bool,
    /// The tab that the steps began in has gone to another document or address, or has closed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub navigated: bool,
    /// The text may give the agent refs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shows_refs: bool,
    /// The top of Chromium's own accessibility tree, for measuring the tools that show it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outline: Vec<OutlineNode>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutlineNode {
    pub depth: usize,
    pub role: String,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    pub mime_type: String,
    pub base64: String,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn with_data(self, data: impl Into<Data>) -> Self {
        Self { data: data.into(), ..self }
    }

    pub fn is_ok(&self) -> bool {
        self.error.is_none()
    }

    /// What `--json` prints.
    pub fn to_json(&self) -> Value {
        let error =
            self.error.as_ref().map(|e| json!({"code": e.code, "message": e.message, "hint": e.hint}));
        json!({"ok": self.is_ok(), "text": self.text, "data": self.data, "error": error})
    }
}

/// A reply whose error is not yet in its text, so that a front end which knows the cause better can replace it.
pub struct Draft(pub Reply);

impl From<Draft> for Reply {
    fn from(Draft(reply): Draft) -> Self {
        let text = match &reply.error {
            Some(error) if reply.text.is_empty() => error.to_string(),
            Some(error) => format!("{error}\n{}", reply.text),
            None => reply.text,
        };
        Self { text, ..reply }
    }
}

impl From<Error> for Draft {
    fn from(error: Error) -> Self {
        Self(Reply { error: Some(error), ..Reply::default() })
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Draft::from(error).into()
    }
}
