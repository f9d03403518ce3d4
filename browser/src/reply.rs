//! The answer to a request.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Error;

/// Starts the line that stands in for what an action changed. No page text can start a line so.
pub(crate) const NOT_SHOWN: &str = "note: the result cannot be shown";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    /// All that an agent reads, the error's line included. It holds page content, which is untrusted.
    pub text: String,
    /// The result for programs: `evaluate`'s value, a snapshot's `elements`, a file's `path`.
    pub data: Value,
    pub error: Option<Error>,
    /// Screenshots, for every origin but the shell, which gets a file.
    pub images: Vec<Image>,
    /// The browser's id of the session's current tab.
    pub tab: Option<String>,
    /// That tab's address.
    pub url: Option<String>,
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

    pub fn with_data(self, data: Value) -> Self {
        Self { data, ..self }
    }

    pub fn is_ok(&self) -> bool {
        self.error.is_none()
    }

    /// Whether the steps ran, but the page could not be read afterwards.
    pub fn lacks_result(&self) -> bool {
        self.text.lines().any(|line| line.starts_with(NOT_SHOWN))
    }

    /// What `--json` prints.
    pub fn to_json(&self) -> Value {
        let error =
            self.error.as_ref().map(|e| json!({"code": e.code, "message": e.message, "hint": e.hint}));
        json!({"ok": self.is_ok(), "text": self.text, "data": self.data, "error": error})
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { text: error.to_string(), error: Some(error), ..Self::default() }
    }
}
