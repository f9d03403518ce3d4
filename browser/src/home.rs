//! Where eref keeps what it stores.

use std::{
    env, io,
    path::{self, Path, PathBuf},
};

use etcetera::BaseStrategy;

use crate::{Code, Error, Result, platform};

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
                data: platform::data_folder(&usual),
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

    /// The path for this home's local socket `name`, in a folder that is closed to other users.
    pub fn socket(&self, name: &str) -> Result<PathBuf> {
        let run = self.folder("run")?;
        // Every spelling of a home must lead to the same socket.
        let real = dunce::canonicalize(&run).map_err(|cause| Self::unwritable(&run, &cause))?;
        let (folder, file) = platform::socket_place(real, format!("{name}.sock"));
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

/// Replaces `file` whole or not at all, so that only its user can read it.
pub fn write_private(file: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let folder = file.parent().unwrap_or(file);
        if !folder.is_dir() {
            platform::create_private_folder(folder)?;
        }
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        platform::keep_private(draft.path())?;
        io::Write::write_all(&mut draft, bytes)?;
        io::Result::Ok(draft.persist(file).map(drop)?)
    };
    write().map_err(|cause| Error::file(format_args!("write {}", file.display()), &cause))
}

/// The user's cache folder for eref, which every home shares.
pub(crate) fn cache() -> Result<PathBuf> {
    Ok(usual_folders()?.cache_dir().join("eref"))
}

pub(crate) fn usual_folders() -> Result<impl BaseStrategy> {
    etcetera::choose_base_strategy()
        .map_err(|_| Error::new(Code::SetupIncomplete, "this user has no home folder", "Set HOME"))
}
