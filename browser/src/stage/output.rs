//! What a step has to say, as values. The handler prints them when the last step has run.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use crate::{Image, PageData, TargetData};

pub(crate) struct Output {
    /// `None` for an action, whose answer is "ok" and what it changed.
    pub text: Option<String>,
    pub data: Data,
    pub image: Option<Image>,
}

/// The result for programs.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Data {
    None,
    Page(PageData),
    Targets {
        targets: Vec<TargetData>,
    },
    File {
        path: PathBuf,
    },
    /// A command's own, which no other code reads.
    Other(Value),
}

impl From<Value> for Data {
    fn from(value: Value) -> Self {
        Self::Other(value)
    }
}

impl Output {
    pub const DONE: Self = Self { text: None, data: Data::None, image: None };

    pub fn text(text: impl Into<String>, data: impl Into<Data>) -> Self {
        Self { text: Some(text.into()), data: data.into(), image: None }
    }

    pub fn with_data(self, data: impl Into<Data>) -> Self {
        Self { data: data.into(), ..self }
    }
}
