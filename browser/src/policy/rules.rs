//! The policy in force: `config.toml` as it is now.

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::{
    Result,
    config::{self, Config, Policy},
};

pub(super) struct Rules {
    file: PathBuf,
    latest: Mutex<Option<Loaded>>,
    changes: watch::Sender<()>,
}

struct Loaded {
    bytes: Result<Vec<u8>>,
    policy: Result<Arc<Policy>>,
}

impl Rules {
    pub fn new(file: PathBuf) -> Self {
        Self { file, latest: Mutex::default(), changes: watch::Sender::new(()) }
    }

    /// Reading so small a file costs about as much as asking for its date, which can miss a quick edit.
    pub fn current(&self) -> Result<Arc<Policy>> {
        let mut latest = self.latest.lock();
        let bytes = config::read(&self.file);
        if let Some(loaded) = latest.as_ref().filter(|loaded| loaded.bytes == bytes) {
            return loaded.policy.clone();
        }
        let config = bytes.clone().and_then(|bytes| Config::from_bytes(&bytes, &self.file));
        let policy = config.map(|config| Arc::new(config.policy));
        *latest = Some(Loaded { bytes, policy: policy.clone() });
        self.changes.send_replace(());
        policy
    }

    /// Wakes whenever [`Rules::current`] finds the file changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }
}
