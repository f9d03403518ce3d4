//! Where eref keeps what it stores.

use std::{
    env,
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
                data: usual.data_dir().join("eref"),
            }),
        }
    }

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self { config: folder.clone(), data: folder }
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
        match platform::create_private_folder(&folder) {
            Ok(()) => Ok(folder),
            Err(cause) => Err(Error {
                hint: "Make it writable, or set EREF_HOME to a folder that is".into(),
                ..Error::file(format_args!("create {}", folder.display()), &cause)
            }),
        }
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

fn usual_folders() -> Result<impl BaseStrategy> {
    etcetera::choose_base_strategy()
        .map_err(|_| Error::new(Code::SetupIncomplete, "this user has no home folder", "Set HOME"))
}
