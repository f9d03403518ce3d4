//! What a front end asks of the engine.

use std::{path::PathBuf, time::Duration};

use eref_snapshots::Format;
use serde::{Deserialize, Serialize};

use crate::{Action, action::parse_duration};

/// Steps to run in order in one session. The first failure ends them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub session: String,
    pub steps: Vec<Step>,
    pub origin: Origin,
    /// A session stays with the browser that it began in; the default here means "that one".
    pub browser: Browser,
    /// The project that the session works for. Released windows are shared within it.
    pub workspace: String,
    /// The browser's id of a tab to make current first, for a host that has tabs of its own.
    pub tab: Option<String>,
    /// Whether the caller reads [`Reply::data`](crate::Reply::data). Element lists are built only then.
    pub wants_data: bool,
}

impl Request {
    pub fn new(session: impl Into<String>, origin: Origin, steps: Vec<Step>) -> Self {
        Self {
            session: session.into(),
            steps,
            origin,
            browser: Browser::default(),
            workspace: String::new(),
            tab: None,
            wants_data: false,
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

/// The flags that every action takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct Options {
    /// How to print pages: compact, legacy or aria
    #[arg(long, global = true)]
    pub format: Option<Format>,
    /// How long to wait, such as 5s or 500ms
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// Answer without looking at what changed
    #[arg(long, global = true)]
    pub quiet: bool,
}

impl Options {
    /// These options, with `outer` (a batch's or the shell's) filling the gaps.
    pub fn or(&self, outer: &Options) -> Options {
        Options {
            format: self.format.or(outer.format),
            timeout: self.timeout.or(outer.timeout),
            quiet: self.quiet || outer.quiet,
        }
    }
}

/// Who is asking. Only the shell is a person with the run of this machine's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Shell {
        cwd: PathBuf,
    },
    Mcp,
    Gateway,
    /// An agent on another machine.
    Remote,
}

/// Which browser a session uses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Browser {
    pub endpoint: Endpoint,
    pub headed: bool,
    /// Use no stored logins, and store none.
    pub isolated: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Endpoint {
    /// The browser that eref launches, with its own profile.
    #[default]
    Own,
    /// A running Chromium, by its DevTools address. A session opens tabs of its own there.
    Cdp(String),
    /// A browser served by Playwright, by its WebSocket address.
    PlaywrightServer(String),
    /// The extension's relay, by its DevTools address. A session also takes up the tabs shared there.
    Extension(String),
}
