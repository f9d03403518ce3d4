//! The answer to a request.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Error;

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

/// The data of a snapshot or a search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageData {
    pub url: String,
    pub title: String,
    pub controls: Controls,
    pub elements: Vec<ElementData>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Controls {
    pub shown: usize,
    pub total: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ElementData {
    pub r#ref: Option<String>,
    pub role: String,
    pub name: String,
    pub tag: String,
    pub text: String,
    /// Left, top, width and height in the whole page.
    pub r#box: [i64; 4],
}

/// What a step's target turned out to be.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TargetData {
    pub r#ref: Option<String>,
    pub role: String,
    pub name: String,
    /// With `within` as its `--in`, this finds the element again with no snapshot.
    pub target: String,
    pub within: Option<String>,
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

    /// The page that the reply shows whole, if the request wanted data.
    pub fn page(&self) -> Option<PageData> {
        PageData::deserialize(&self.data).ok()
    }

    /// The elements that a single step acted on.
    pub fn targets(&self) -> Vec<TargetData> {
        Vec::deserialize(&self.data["targets"]).unwrap_or_default()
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
