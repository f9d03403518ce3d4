//! The action log: one line of JSON for every step, refused ones too, with secrets masked.
//!
//! The types here are the stored format, so they may gain optional fields but change in no other way.

mod attempt;
mod mask;
mod recorder;
mod store;

use std::time::Duration;

use eref_snapshots::Format;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::store::{Lines, read};
pub(crate) use self::{
    attempt::{Attempt, Subject},
    recorder::Recorder,
};
use crate::Code;

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub time: Timestamp,
    pub session: String,
    /// `shell`, `mcp`, `gateway` or `remote`.
    pub origin: String,
    /// The page or frame that the step was taken on.
    pub url: Option<String>,
    /// The step, with `***` for each secret.
    pub step: Step,
    /// The same with `${NAME}` for each, if it had any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub template: Option<Template>,
    /// What the step's targets turned out to be.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub elements: Vec<Element>,
    /// Whether part of a very long step is left out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clipped: bool,
    /// Whether the session began with it: at first, or after a restart or the idle limit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub opens_session: bool,
    /// How many steps such as `each` or `when` it ran within. Each of those is logged after its own steps.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub depth: usize,
    /// It only made its own part of the page go away, as closing a banner does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dismissed: bool,
    pub error: Option<Failure>,
    pub milliseconds: u64,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// `Step::from_log` makes it one that can run again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    /// A command's name, or an object with that as its one key and the arguments as its value.
    pub action: serde_json::Value,
    pub options: Options,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    pub format: Option<Format>,
    pub timeout: Option<Duration>,
    pub quiet: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub if_there: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    pub step: Step,
    pub variables: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Element {
    pub number: u32,
    pub role: String,
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nth: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub durable: Option<Durable>,
    /// It is a field for a password or the like.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
}

/// The target that is likeliest to find an element again, and its `--in`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Durable {
    pub target: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// Where in the element a `point=` was, as for `--at`, if the place matters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub code: Code,
    pub message: String,
    /// Whether input had been sent by then, so that the site may have got it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_have_acted: bool,
}
