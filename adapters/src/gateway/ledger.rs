//! One line for each tool call: its size, time and outcome, and nothing that it said.

use std::{
    fs::{self, File, OpenOptions},
    io::{BufRead, BufReader, ErrorKind, Write},
    path::PathBuf,
    time::Duration,
};

use eref_browser::{Code, Error, Home, Result};
use eref_snapshots::tokens;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{context::Context, mode::Mode};

const FORMAT: u32 = 1;
const FOLDER: &str = "gateway";
/// Oldest first. A full file replaces the one before it.
const FILES: [&str; 2] = ["ledger.1.jsonl", "ledger.jsonl"];
/// About 130,000 calls.
const FILE_BYTES: u64 = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    Eref,
    Browser,
    /// A script of Code Mode that called one of them.
    Script,
}

/// A finished call, before its text is reduced to counts.
pub(super) struct Usage {
    pub tool: Tool,
    pub sent: String,
    pub received: String,
    /// What the model would have received in `upgrade`.
    pub if_compact: Option<String>,
    pub failed: bool,
    pub code: Option<Code>,
    pub time: Duration,
    pub in_script: bool,
}

impl Usage {
    /// Of a call that the model made, and that succeeded at once.
    pub fn new(tool: Tool, sent: String, received: String) -> Self {
        Self {
            tool,
            sent,
            received,
            if_compact: None,
            failed: false,
            code: None,
            time: Duration::ZERO,
            in_script: false,
        }
    }

    pub fn ending_in(self, error: Option<&Error>) -> Self {
        Self { failed: error.is_some(), code: error.map(|error| error.code), ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub format: u32,
    pub at: Timestamp,
    pub agent: String,
    pub session: String,
    /// A session has a new one after each reset.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// The modes and percentages that were set.
    #[serde(default)]
    pub trial: Option<String>,
    pub arm: Mode,
    pub tool: Tool,
    /// A script made the call, so the model saw neither it nor its result.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_script: bool,
    pub sent: usize,
    pub received: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub if_compact: Option<usize>,
    pub failed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    pub ms: u64,
}

impl Entry {
    pub(super) fn new(context: &Context, usage: Usage) -> Self {
        Self {
            format: FORMAT,
            at: Timestamp::now(),
            agent: context.agent.clone(),
            session: pseudonym(&context.session_key),
            conversation: context.session_id.as_deref().map(pseudonym),
            trial: Some(context.settings.rollout()),
            arm: context.mode(),
            in_script: usage.in_script,
            tool: usage.tool,
            sent: tokens::count(&usage.sent),
            received: tokens::count(&usage.received),
            if_compact: usage.if_compact.as_deref().map(tokens::count),
            failed: usage.failed,
            code: usage.code.map(|code| code.to_string()),
            ms: usage.time.as_millis() as u64,
        }
    }
}

/// A short name for a session that does not spell out its key.
pub(super) fn pseudonym(session_key: &str) -> String {
    Sha256::digest(session_key)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

pub struct Ledger {
    home: Home,
    writing: Mutex<()>,
}

impl Ledger {
    pub fn new(home: Home) -> Self {
        Self { home, writing: Mutex::new(()) }
    }

    pub fn append(&self, entry: &Entry) -> Result<()> {
        let _writing = self.writing.lock();
        let folder = self.home.folder(FOLDER)?;
        let [older, current] = FILES.map(|name| folder.join(name));
        let write = || {
            if fs::metadata(&current).is_ok_and(|file| file.len() > FILE_BYTES) {
                fs::rename(&current, &older)?;
            }
            let line = serde_json::to_string(entry)? + "\n";
            OpenOptions::new().create(true).append(true).open(&current)?.write_all(line.as_bytes())
        };
        write().map_err(|cause| Error::file(format_args!("write {}", current.display()), &cause))
    }

    /// Every entry, oldest first, and the number of lines that are torn or in a format from a later eref.
    pub fn read(&self) -> Result<(Vec<Entry>, usize)> {
        let (mut entries, mut unreadable) = (Vec::new(), 0);
        for path in FILES.map(|name| self.folder().join(name)) {
            let failure = |cause| Error::file(format_args!("read {}", path.display()), &cause);
            let file = match File::open(&path) {
                Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
                opened => opened.map_err(failure)?,
            };
            for line in BufReader::new(file).split(b'\n') {
                match serde_json::from_slice::<Entry>(&line.map_err(failure)?) {
                    Ok(entry) if entry.format == FORMAT => entries.push(entry),
                    _ => unreadable += 1,
                }
            }
        }
        Ok((entries, unreadable))
    }

    pub fn folder(&self) -> PathBuf {
        self.home.data().join(FOLDER)
    }
}
