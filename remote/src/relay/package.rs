//! The extension's files, which the binary carries.

use std::{
    fs,
    io::{self, Cursor, Write},
    path::Path,
};

use eref_browser::{Error, Result};
use zip::{ZipWriter, write::SimpleFileOptions};

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!("../../../extension/", $name)))),*]
    };
}

const FILES: &[(&str, &[u8])] = files![
    "_locales/en/messages.json",
    "_locales/zh_CN/messages.json",
    "debugging.js",
    "guard.js",
    "handshake.js",
    "icons/128.png",
    "icons/32.png",
    "link.js",
    "manifest.json",
    "popup.css",
    "popup.html",
    "popup.js",
    "sharing.js",
    "worker.js",
];

/// Writes the extension into `folder`, for Chrome's "Load unpacked".
pub fn unpack(folder: &Path) -> Result<()> {
    FILES.iter().try_for_each(|(name, bytes)| write(&folder.join(name), bytes))
}

/// Writes the archive that the Chrome Web Store takes.
pub fn zip(file: &Path) -> Result<()> {
    let archive = || -> io::Result<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in FILES {
            archive.start_file(name, SimpleFileOptions::default())?;
            archive.write_all(bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    write(file, &archive().map_err(|cause| Error::file("pack the extension", &cause))?)
}

fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    let written = fs::create_dir_all(file.parent().unwrap_or(file)).and_then(|()| fs::write(file, bytes));
    written.map_err(|cause| Error::file(format_args!("write {}", file.display()), &cause))
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, Value};

    use super::*;

    fn json(name: &str) -> Map<String, Value> {
        serde_json::from_slice(FILES.iter().find(|file| file.0 == name).unwrap().1).unwrap()
    }

    #[test]
    fn the_archive_holds_every_script_and_this_version() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("eref.zip");
        zip(&file).unwrap();
        let mut archive = zip::ZipArchive::new(fs::File::open(file).unwrap()).unwrap();
        for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../extension")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            assert!(!name.ends_with(".js") || archive.by_name(&name).is_ok(), "{name} is left out");
        }
        assert_eq!(json("manifest.json")["version"], env!("CARGO_PKG_VERSION"));
    }

    #[test]
    fn both_languages_have_every_message() {
        assert!(json("_locales/en/messages.json").keys().eq(json("_locales/zh_CN/messages.json").keys()));
    }
}
