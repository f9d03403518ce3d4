//! Paired devices, a file each. Revoking removes the file, and a connection holds a lock on it.

use std::{
    fs::{self, File, TryLockError},
    path::PathBuf,
    thread,
    time::{Duration, Instant, SystemTime},
};

use eref_browser::{Error, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Pairing, records};
use crate::random_hex;

const LONGEST_NAME: usize = 60;
/// A connection notices its revocation within a fraction of this, unless its process is stopped.
const CUT_OFF_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Extension,
    Desktop,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Extension => "extension",
            Kind::Desktop => "desktop",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Device {
    pub id: String,
    pub kind: Kind,
    pub name: String,
    /// The extension that paired, which alone may use the token.
    pub origin: Option<String>,
    pub paired: Timestamp,
    /// In seconds.
    pub token_lifetime: u64,
}

impl Device {
    pub(super) fn new(kind: Kind, name: &str, origin: Option<&str>, token_lifetime: u64) -> Self {
        Self {
            id: random_hex(4),
            kind,
            name: name.chars().filter(|letter| !letter.is_control()).take(LONGEST_NAME).collect(),
            origin: origin.map(str::to_owned),
            paired: Timestamp::now(),
            token_lifetime,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub device: Device,
    pub connected: bool,
    /// When its newest token runs out.
    pub expires: Timestamp,
}

/// Marks a device as connected for as long as it lives.
pub(super) struct Presence {
    path: PathBuf,
    file: File,
}

impl Presence {
    pub fn is_revoked(&self) -> bool {
        !self.path.exists()
    }

    /// The file's time stands for that of the newest token: rewriting the file could undo a revocation.
    pub fn note_new_token(&self) {
        let _ = self.file.set_modified(SystemTime::now());
    }
}

impl Pairing {
    /// Oldest first.
    pub fn devices(&self) -> Result<Vec<Listed>> {
        let list = |(path, device): (PathBuf, Device)| {
            let file = File::open(path).ok()?;
            let refreshed = Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?;
            let expires = refreshed.checked_add(Duration::from_secs(device.token_lifetime)).ok()?;
            Some(Listed { device, connected: is_held(&file), expires })
        };
        let mut devices: Vec<_> =
            records::read_all(&self.folder("devices")?).into_iter().filter_map(list).collect();
        devices.sort_by_key(|listed| listed.device.paired);
        Ok(devices)
    }

    /// Returns once the device's connection has ended.
    pub fn revoke(&self, id: &str) -> Result<Device> {
        let listed = self.devices()?.into_iter().find(|listed| listed.device.id == id).ok_or_else(|| {
            Error::usage(format!("no device has the id {id}"), "Run `eref devices` to list them")
        })?;
        let path = self.device_file(id)?;
        // Windows may keep a removed file's name until its connection closes it, but not a renamed one's.
        let revoked = path.with_extension("revoked");
        let file = File::open(&path)
            .and_then(|file| {
                fs::rename(&path, &revoked).and_then(|()| fs::remove_file(&revoked)).map(|()| file)
            })
            .map_err(|cause| Error::file(format_args!("remove {}", path.display()), &cause))?;
        let began = Instant::now();
        while is_held(&file) && began.elapsed() < CUT_OFF_WAIT {
            thread::sleep(Duration::from_millis(10));
        }
        Ok(listed.device)
    }

    pub(super) fn add(&self, device: &Device) -> Result<()> {
        records::write(&self.device_file(&device.id)?, device)
    }

    pub(super) fn device(&self, id: &str) -> Result<Option<Device>> {
        records::read(&self.device_file(id)?)
    }

    pub(super) fn attend(&self, id: &str) -> Result<Presence> {
        let path = self.device_file(id)?;
        // Windows lets only a writer set the file's time.
        let opened = File::options().read(true).write(true).open(&path);
        match opened.and_then(|file| file.lock_shared().map(|()| file)) {
            Ok(file) => Ok(Presence { path, file }),
            Err(cause) => Err(Error::file(format_args!("open {}", path.display()), &cause)),
        }
    }

    fn device_file(&self, id: &str) -> Result<PathBuf> {
        Ok(self.folder("devices")?.join(format!("{id}.json")))
    }
}

fn is_held(file: &File) -> bool {
    matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}
