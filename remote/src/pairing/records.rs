//! Small JSON files that only their user can read, written whole or not at all.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use eref_browser::{Code, Error, Result};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    record: T,
}

/// `None` if there is no such file.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        Err(cause) => return Err(Error::file(format_args!("read {}", path.display()), &cause)),
    };
    match serde_json::from_slice(&bytes) {
        Ok(Versioned { version: VERSION, record }) => Ok(Some(record)),
        _ => Err(Error::new(
            Code::FileFailed,
            format!("{} is damaged, or from a newer eref", path.display()),
            "Delete it and pair again",
        )),
    }
}

/// The readable records in `folder`. One damaged file must not lock every device out.
pub fn read_all<T: DeserializeOwned>(folder: &Path) -> Vec<(PathBuf, T)> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
        .filter_map(|path| read(&path).ok().flatten().map(|record| (path, record)))
        .collect()
}

pub fn write(path: &Path, record: &impl Serialize) -> Result<()> {
    let written = draft(path, record).and_then(|draft| Ok(draft.persist(path)?));
    written.map(drop).map_err(|cause| unwritable(path, &cause))
}

/// Writes `record` unless the file exists.
pub fn create(path: &Path, record: &impl Serialize) -> Result<()> {
    match draft(path, record).and_then(|draft| Ok(draft.persist_noclobber(path)?)) {
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => Err(unwritable(path, &cause)),
        _ => Ok(()),
    }
}

fn draft(path: &Path, record: &impl Serialize) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(&serde_json::to_vec(&Versioned { version: VERSION, record })?)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Error::file(format_args!("write {}", path.display()), cause)
}
