//! Who makes a request, and how: all of it but its steps.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use async_trait::async_trait;
use eref_snapshots::Format;
use serde::{Deserialize, Serialize};

use crate::{Owner, Result, facts::parse_duration};

/// The fields of a `Request` that hold for every step.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub session: &'a str,
    pub origin: &'a Origin,
    pub owner: &'a Owner,
    pub profile: Option<Profile>,
    pub browser: &'a Browser,
    pub workspace: &'a str,
    pub tab: Option<&'a str>,
    pub wants_data: bool,
}

/// The questions that go back to the caller while a step runs. A `Host` answers them.
#[async_trait]
pub(crate) trait Questions: Send + Sync {
    async fn approve(&self, question: &str) -> Option<bool>;
    fn progress(&self, progress: JobProgress);
    fn note_new_tab(&self, tab: &str);
    fn guards_urls(&self) -> bool;
    fn needs_requests(&self) -> bool;
    async fn admit_url(&self, url: &str) -> Result<()>;
    async fn answer_dialog(&self, tab: &str, accept: bool, text: &str) -> Result<bool>;
    async fn share(&self, file: &Path) -> Option<PathBuf>;
    async fn secret(&self, name: &str) -> Option<String>;
    async fn publish(&self, port: u16) -> Result<Option<String>>;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobProgress {
    pub rows: usize,
    /// If it is known.
    pub of: Option<usize>,
}

impl std::fmt::Display for JobProgress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.of {
            Some(total) => write!(f, "{} of {total} rows", self.rows),
            None => write!(f, "{} rows", self.rows),
        }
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
    /// Skip the step if its target is not there
    #[arg(long, global = true)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub if_there: bool,
}

impl Options {
    /// These options, with `outer` (a batch's or the shell's) filling the gaps.
    pub fn or(&self, outer: &Options) -> Options {
        Options {
            format: self.format.or(outer.format),
            timeout: self.timeout.or(outer.timeout),
            quiet: self.quiet || outer.quiet,
            if_there: self.if_there || outer.if_there,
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

/// What a browser's profile, with the operator's logins, is to a session.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    /// Somebody else's. The session gets a copy of its logins.
    Copied,
    /// Its owner's. The session works in it, unless another one does.
    Owned,
    /// Every session works in it, so a sign-in reaches them all.
    Shared,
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
