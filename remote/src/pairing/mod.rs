//! Who may connect: one-time codes, the devices paired with them, and their tokens.

mod channel;
mod code;
mod devices;
mod handshake;
mod records;
mod token;

use std::path::PathBuf;

pub(super) use channel::{Channel, SILENCE, Upkeep};
pub use code::{CODE_LIFETIME, PairingCode};
pub use devices::{Device, Kind, Listed};
use eref_browser::{Home, Result};
pub(super) use handshake::{Credential, Failure, Refusal, admit, join};
pub(super) use records::{read, write};

/// The pairing records of one home. They are files, so every process of that home sees the same.
#[derive(Clone, Debug)]
pub struct Pairing {
    home: Home,
}

impl Pairing {
    pub fn new(home: Home) -> Self {
        Self { home }
    }

    pub(super) fn file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.home.folder("pairing")?.join(name))
    }

    pub(super) fn folder(&self, name: &str) -> Result<PathBuf> {
        self.home.folder(&format!("pairing/{name}"))
    }

    /// Whether anything was ever paired or offered a code. Asking creates nothing.
    pub fn is_used(&self) -> bool {
        self.home.data().join("pairing").is_dir()
    }
}

#[cfg(test)]
mod tests;
