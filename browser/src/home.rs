//! Where eref keeps what it stores.

use std::{
    env, fs, io,
    path::{self, Path, PathBuf},
};

use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};

use crate::{Code, Error, Result, platform};

/// macOS allows 104 bytes, and Linux 108.
const LONGEST_SOCKET_PATH: usize = 100;

/// `EREF_HOME`, or without it the platform's usual folders.
#[derive(Clone, Debug)]
pub struct Home {
    config: PathBuf,
    data: PathBuf,
}

impl Home {
    pub fn from_env() -> Result<Self> {
        match env::var_os("EREF_HOME").filter(|folder| !folder.is_empty()) {
            Some(folder) => {
                path::absolute(&folder).map(Self::at).map_err(|cause| Error::file("find EREF_HOME", &cause))
            }
            None => usual_folders().map(|usual| Self {
                config: usual.config_dir().join("eref"),
                data: usual.data_dir().join("eref"),
            }),
        }
    }

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self { config: folder.clone(), data: folder }
    }

    /// The value of `EREF_HOME` that gives another process this home; none for the usual folders.
    pub fn variable(&self) -> Option<&Path> {
        (self.config == self.data).then_some(&self.data)
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// The folder that holds everything but the configuration. It may not exist yet.
    pub fn data(&self) -> &Path {
        &self.data
    }

    /// The folder `name` under [`Home::data`], created if need be so that only its user can open it.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.data.join(name);
        platform::create_private_folder(&folder).map_err(|cause| Self::unwritable(&folder, &cause))?;
        Ok(folder)
    }

    /// The error for a file or folder of a home that cannot be written.
    pub fn unwritable(path: &Path, cause: &io::Error) -> Error {
        let error = Error::file(format_args!("write {}", path.display()), cause);
        match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => error,
            _ => Error { hint: "Make it writable, or set EREF_HOME to a folder that is".into(), ..error },
        }
    }

    /// The path for this home's Unix socket `name`: short enough to bind, and closed to other users.
    pub fn socket(&self, name: &str) -> Result<PathBuf> {
        let run = self.folder("run")?;
        // Every spelling of a home must lead to the same socket.
        let mut folder = fs::canonicalize(&run).map_err(|cause| Self::unwritable(&run, &cause))?;
        let mut file = format!("{name}.sock");
        if folder.join(&file).as_os_str().len() > LONGEST_SOCKET_PATH {
            file = format!("{:.16x}-{file}", Sha256::digest(folder.as_os_str().as_encoded_bytes()));
            folder = platform::short_socket_folder();
        }
        platform::create_private_folder(&folder)
            .and_then(|()| platform::keep_private(&folder))
            .map_err(|cause| Self::unwritable(&folder, &cause))?;
        Ok(folder.join(file))
    }

    /// Where screenshots, PDFs and downloads go unless a person names another place.
    pub fn output(&self) -> Result<PathBuf> {
        self.folder("output")
    }
}

/// The user's cache folder for eref, which every home shares.
pub(crate) fn cache() -> Result<PathBuf> {
    Ok(usual_folders()?.cache_dir().join("eref"))
}

pub(crate) fn usual_folders() -> Result<impl BaseStrategy> {
    etcetera::choose_base_strategy()
        .map_err(|_| Error::new(Code::SetupIncomplete, "this user has no home folder", "Set HOME"))
}
