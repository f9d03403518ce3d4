//! What a front end asks of the engine.

use serde::{Deserialize, Serialize};

use crate::{Action, Browser, Options, Origin, Owner, Profile, caller::Caller, log};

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
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, options: Options::default() }
    }
}

impl Step {
    /// A step of the log, unless a newer release wrote it with a command that this one lacks.
    pub fn from_log(stored: &log::Step) -> Option<Self> {
        let log::Options { format, timeout, quiet } = stored.options;
        Some(Self {
            action: serde_json::from_value(stored.action.clone()).ok()?,
            options: Options { format, timeout, quiet },
        })
    }
}
