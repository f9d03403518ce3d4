//! What a front end asks of the engine.

use serde::{Deserialize, Serialize};

use crate::{Action, Browser, Options, Origin, Owner, Profile, Result, caller::Caller, log};

/// Steps to run in order in one session. The first failure ends them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub session: String,
    pub steps: Vec<Step>,
    pub origin: Origin,
    #[serde(default)]
    pub owner: Owner,
    /// For a host that knows who uses its browser.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
    /// A session stays with the browser that it began in; the default here means "that one".
    pub browser: Browser,
    /// The project that the session works for. Released windows are shared within it.
    pub workspace: String,
    /// The browser's id of a tab to make current first, for a host that has tabs of its own.
    pub tab: Option<String>,
    /// Whether the caller reads [`Reply::data`](crate::Reply::data). Element lists are built only then.
    pub wants_data: bool,
    /// How many levels of [`Reply::outline`](crate::Reply::outline) to give with a page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outline_depth: Option<usize>,
}

impl Request {
    pub fn new(session: impl Into<String>, origin: Origin, steps: Vec<Step>) -> Self {
        Self {
            session: session.into(),
            steps,
            origin,
            owner: Owner::default(),
            profile: None,
            browser: Browser::default(),
            workspace: String::new(),
            tab: None,
            wants_data: false,
            outline_depth: None,
        }
    }

    pub(crate) fn caller(&self) -> Caller<'_> {
        let Self { session, origin, owner, profile, browser, workspace, tab, wants_data, .. } = self;
        Caller {
            session,
            origin,
            owner,
            profile: *profile,
            browser,
            workspace,
            tab: tab.as_deref(),
            wants_data: *wants_data,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub action: Action,
    pub options: Options,
    /// For the steps that this one holds, which are read only when they are run.
    #[serde(default, skip_serializing_if = "Variables::is_empty")]
    pub variables: Variables,
    /// It only asked for this help.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
}

/// The value of each `${NAME}`.
pub type Variables = std::collections::BTreeMap<String, String>;

/// Steps as text, for the commands that hold steps.
pub trait Grammar: Send + Sync {
    fn parse(&self, text: &str, variables: &Variables) -> Result<Vec<Step>>;

    /// The name in each `${NAME}` of `text`, once.
    fn variables(&self, text: &str) -> Vec<String>;

    /// A session's entries of the log, as steps that do the same again.
    fn record(&self, entries: &[log::Entry]) -> String;
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, options: Options::default(), variables: Variables::new(), help: None }
    }
}

impl Step {
    /// A step of the log, unless a newer release wrote it with a command that this one lacks.
    pub fn from_log(stored: &log::Step) -> Option<Self> {
        let log::Options { format, timeout, quiet, if_there } = stored.options;
        let action: Action = serde_json::from_value(stored.action.clone()).ok()?;
        Some(Self { options: Options { format, timeout, quiet, if_there }, ..action.into() })
    }
}
