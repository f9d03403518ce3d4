//! The log's files: appended to, rotated by size, and read back whatever a crash left in them.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use super::{Entry, FORMAT};
use crate::{
    Error, Home, Result,
    limits::{LOG_FILE_BYTES, LOG_FILES},
};

const FOLDER: &str = "logs";

/// The current file at age 0, and the rotated ones after it.
fn path(home: &Home, age: usize) -> PathBuf {
    let name = if age == 0 { "actions.jsonl".to_owned() } else { format!("actions.{age}.jsonl") };
    home.data().join(FOLDER).join(name)
}

/// Adds whole lines. The file is opened anew each time, so it may be moved or deleted at will.
pub(super) fn append(home: &Home, lines: &[u8]) -> Result<()> {
    let current = path(home, 0);
    if !current.exists() {
        home.folder(FOLDER)?;
    }
    let write = || {
        let mut file = open(&current)?;
        if file.metadata()?.len() >= LOG_FILE_BYTES {
            rotate(home, &file)?;
            file = open(&current)?;
        }
        let mend: &[u8] = if ends_mid_line(&mut file)? { b"\n" } else { b"" };
        file.write_all(&[mend, lines].concat())
    };
    write().map_err(|cause| Error::file(format_args!("write the action log {}", current.display()), &cause))
}

fn open(file: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(file)
}

fn ends_mid_line(file: &mut File) -> io::Result<bool> {
    let mut last = [b'\n'];
    if file.metadata()?.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    Ok(last != [b'\n'])
}

fn rotate(home: &Home, full: &File) -> io::Result<()> {
    // Another process may have got there first.
    full.lock()?;
    if !path(home, 0).metadata().is_ok_and(|current| current.len() >= LOG_FILE_BYTES) {
        return Ok(());
    }
    for age in (1..LOG_FILES).rev().filter(|age| path(home, age - 1).exists()) {
        fs::rename(path(home, age - 1), path(home, age))?;
    }
    Ok(())
}

#[derive(Debug, Default)]
pub struct Lines {
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// Lines passed over because they are torn, or of a format that this version does not know.
    pub unreadable: usize,
}

/// The latest `limit` entries that `wanted` accepts.
pub fn read(home: &Home, limit: usize, mut wanted: impl FnMut(&Entry) -> bool) -> Result<Lines> {
    let mut found = Lines::default();
    for file in (0..LOG_FILES).map(|age| path(home, age)) {
        if found.entries.len() == limit || !file.is_file() {
            continue;
        }
        let bytes =
            fs::read(&file).map_err(|cause| Error::file(format_args!("read {}", file.display()), &cause))?;
        for line in bytes.rsplit(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
            match serde_json::from_slice::<Entry>(line).ok().filter(|entry| entry.version == FORMAT) {
                Some(entry) if wanted(&entry) => found.entries.push(entry),
                Some(_) => {}
                None => found.unreadable += 1,
            }
            if found.entries.len() == limit {
                break;
            }
        }
    }
    found.entries.reverse();
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(session: &str) -> Vec<u8> {
        let entry = serde_json::json!({
            "version": 1, "time": "2026-01-01T00:00:00Z", "session": session, "origin": "shell",
            "step": {"action": "back", "options": {"quiet": false}}, "milliseconds": 0,
        });
        format!("{entry}\n").into()
    }

    fn sessions(home: &Home, limit: usize) -> (Vec<String>, usize) {
        let lines = read(home, limit, |_| true).unwrap();
        (lines.entries.into_iter().map(|entry| entry.session).collect(), lines.unreadable)
    }

    #[test]
    fn a_torn_line_costs_only_itself() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        append(&home, &line("a")).unwrap();
        append(&home, &line("会话")[..56]).unwrap();
        assert_eq!(sessions(&home, 9), (vec!["a".into()], 1));
        append(&home, &line("b")).unwrap();
        assert_eq!(sessions(&home, 9), (vec!["a".into(), "b".into()], 1));
    }

    #[test]
    fn full_files_rotate_and_the_oldest_goes() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        for number in 0..=LOG_FILES {
            append(&home, &line(&number.to_string())).unwrap();
            let mut file = open(&path(&home, 0)).unwrap();
            file.set_len(LOG_FILE_BYTES).unwrap();
            file.write_all(b"\n").unwrap();
        }
        assert_eq!(sessions(&home, 99).0, ["1", "2", "3", "4", "5"]);
        assert_eq!(sessions(&home, 2).0, ["4", "5"]);
    }
}
