//! Finding, reading and replacing the files that hold steps.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use eref_adapters::command::Variables;
use eref_browser::{
    Code, Error, Result,
    decode::{self, Decoded},
};
use eref_migrate::{Document, Kind, StoredStep};

/// Folders of other people's files.
const PASSED_OVER: [&str; 6] = [".git", ".hg", ".jj", ".venv", "node_modules", "__pycache__"];
const LARGEST_FILE_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub struct Found {
    pub files: Vec<PathBuf>,
    /// Links are not followed out of a folder, since a write would land somewhere that nobody named.
    pub links: Vec<PathBuf>,
    pub unreadable: Vec<(PathBuf, Error)>,
}

/// The named files, and those of a known kind in the named folders, each once.
pub fn find(paths: &[PathBuf]) -> Result<Found> {
    let mut found = Found::default();
    for path in paths {
        let metadata =
            fs::metadata(path).map_err(|cause| Error::file(format!("read {}", path.display()), &cause))?;
        if metadata.is_dir() { found.search(path) } else { found.files.push(path.clone()) }
    }
    let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
    let mut seen = HashSet::new();
    found.files.retain(|path| seen.insert(real(path)));
    found.links.retain(|link| !paths.iter().any(|path| real(link).starts_with(real(path))));
    Ok(found)
}

impl Found {
    fn search(&mut self, folder: &Path) {
        let mut entries = match fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
            Ok(entries) => entries,
            Err(cause) => return self.unreadable.push((folder.into(), Error::file("list it", &cause))),
        };
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries.iter().filter(|entry| !PASSED_OVER.iter().any(|name| entry.file_name() == *name))
        {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                self.links.extend((path.is_dir() || holds_steps(&path)).then_some(path));
            } else if path.is_dir() {
                self.search(&path);
            } else if holds_steps(&path) {
                self.files.push(path);
            }
        }
    }
}

fn holds_steps(path: &Path) -> bool {
    let is_script = || {
        let mut start = Vec::new();
        File::open(path).and_then(|file| file.take(128).read_to_end(&mut start)).is_ok()
            && Kind::is_shell_script(&start)
    };
    path.is_file() && (Kind::of_name(path).is_some() || (path.extension().is_none() && is_script()))
}

/// The steps of a workflow, in a file of any kind that `eref migrate` reads.
pub fn stored_steps(path: &Path, variables: &Variables) -> Result<Vec<StoredStep>> {
    let steps = Source::read(path).and_then(|source| source.document()?.steps(variables));
    let none = || Error::usage("it holds no steps", "Give a file with steps such as `open URL`");
    let steps = steps.and_then(|steps| if steps.is_empty() { Err(none()) } else { Ok(steps) });
    steps.map_err(|error| Error { message: format!("{}: {}", path.display(), error.message), ..error })
}

/// A skill or workflow file. Its errors do not name it.
pub struct Source {
    pub path: PathBuf,
    pub kind: Kind,
    bytes: Vec<u8>,
    decoded: Decoded,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(LARGEST_FILE_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(|cause| Error::file("read it", &cause))? as u64 > LARGEST_FILE_BYTES {
            let message = format!("it is larger than {} MiB", LARGEST_FILE_BYTES >> 20);
            return Err(Error::new(Code::InputTooLarge, message, "Split it, or leave it out"));
        }
        let decoded = decode::text(&bytes)?;
        Ok(Self { path: path.into(), kind: Kind::of_file(path, &decoded.text), bytes, decoded })
    }

    pub fn document(&self) -> Result<Document> {
        Document::read(self.kind, self.text())
    }

    pub fn text(&self) -> &str {
        &self.decoded.text
    }

    /// The diff from the file's text to `text`. With `writes`, the file is changed too.
    pub fn change_to(&self, text: &str, writes: bool) -> Result<String> {
        if text != self.text() {
            // A preview tells of a file that could not be written back, too.
            let bytes = self.decoded.encode(text, &self.bytes)?;
            writes.then(|| self.replace(&bytes)).transpose()?;
        }
        Ok(eref_migrate::diff(&self.path.to_string_lossy(), self.text(), text))
    }

    /// Replaces the file in one step, keeping its permissions and any link to it.
    fn replace(&self, bytes: &[u8]) -> Result<()> {
        let failed = |cause: io::Error| Error::file("write it", &cause);
        let real = self.path.canonicalize().map_err(failed)?;
        let metadata = fs::metadata(&real).map_err(failed)?;
        if metadata.permissions().readonly() || !metadata.is_file() {
            return Err(failed(io::ErrorKind::PermissionDenied.into()));
        }
        let mut new = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real)).map_err(failed)?;
        new.write_all(bytes).map_err(failed)?;
        new.as_file().set_permissions(metadata.permissions()).map_err(failed)?;
        new.as_file().sync_all().map_err(failed)?;
        if fs::read(&real).map_err(failed)? != self.bytes {
            return Err(Error::new(
                Code::FileFailed,
                "it changed while it was being migrated",
                "Run this again",
            ));
        }
        new.persist(&real).map(drop).map_err(|error| failed(error.error))
    }
}
