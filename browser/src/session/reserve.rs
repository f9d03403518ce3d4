//! The highest ref that a session may have shown, on disk. If eref is killed, the session counts on from
//! there, so that a ref from before cannot name something new.

use std::{fs, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Home;

/// Numbers are reserved this many at a time, to keep writes rare.
const BLOCK: u32 = 100;
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    highest: u32,
}

pub(super) struct Reserve {
    file: Option<PathBuf>,
    highest: u32,
}

impl Reserve {
    pub fn open(home: &Home, session: &str) -> Self {
        let file = home
            .folder("run/refs")
            .ok()
            .map(|folder| folder.join(format!("{:.32x}", Sha256::digest(session))));
        let record =
            file.as_ref().and_then(|file| serde_json::from_slice::<Record>(&fs::read(file).ok()?).ok());
        Self { file, highest: record.map_or(0, |record| record.highest) }
    }

    pub fn highest(&self) -> u32 {
        self.highest
    }

    /// A failed write is let pass: the log, written next, reports a disk that is full.
    pub fn cover(&mut self, issued: u32) {
        if let Some(file) = self.file.as_ref().filter(|_| issued > self.highest) {
            self.highest = issued.next_multiple_of(BLOCK);
            let _ = serde_json::to_vec(&Record { version: 1, highest: self.highest })
                .map(|record| fs::write(file, record));
        }
    }

    /// Leaves the record on disk whatever happens next, and clears out those that nobody came back for.
    pub fn keep(&mut self) {
        let others = self.file.take().and_then(|file| fs::read_dir(file.parent()?).ok());
        for record in others.into_iter().flatten().flatten() {
            let age =
                record.metadata().and_then(|record| record.modified()).ok().and_then(|at| at.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_file(record.path());
            }
        }
    }

    pub fn release(&mut self) {
        if let Some(file) = self.file.as_ref().filter(|_| std::mem::take(&mut self.highest) > 0) {
            let _ = fs::remove_file(file);
        }
    }
}
