//! The policy in force: `config.toml` as it is now.

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::{
    Result,
    config::{self, BrowserSettings, Config, Policy},
};

pub(super) struct Rules {
    file: PathBuf,
    latest: Mutex<Option<Loaded>>,
    changes: watch::Sender<()>,
}

struct Loaded {
    bytes: Result<Vec<u8>>,
    config: Result<Config>,
}

impl Rules {
    pub fn new(file: PathBuf) -> Self {
        Self { file, latest: Mutex::default(), changes: watch::Sender::new(()) }
    }

    pub fn current(&self) -> Result<Arc<Policy>> {
        self.config().map(|config| config.policy)
    }

    pub fn browser(&self) -> Result<Arc<BrowserSettings>> {
        self.config().map(|config| config.browser)
    }

    /// Reading so small a file costs about as much as asking for its date, which can miss a quick edit.
    fn config(&self) -> Result<Config> {
        let mut latest = self.latest.lock();
        let bytes = config::read(&self.file);
        if let Some(loaded) = latest.as_ref().filter(|loaded| loaded.bytes == bytes) {
            return loaded.config.clone();
        }
        let config = bytes.clone().and_then(|bytes| Config::from_bytes(&bytes, &self.file));
        *latest = Some(Loaded { bytes, config: config.clone() });
        self.changes.send_replace(());
        config
    }

    /// Wakes whenever [`Rules::current`] finds the file changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }
}
