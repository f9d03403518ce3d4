//! What a daemon keeps in its home's `run` folder.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
    process,
};

use eref_browser::{Home, Result, limits, platform};

pub struct Files {
    pub socket: PathBuf,
    /// Locked for as long as the daemon lives, and holds its process id.
    pub lock: PathBuf,
    /// The daemon's standard error.
    pub log: PathBuf,
}

impl Files {
    pub fn of(home: &Home) -> Result<Self> {
        let lock = lock_path(home);
        Ok(Self { socket: home.socket("daemon")?, log: lock.with_extension("log"), lock })
    }

    /// Makes this process the home's daemon until the file is dropped, unless there is one already.
    pub fn claim(&self) -> Result<Option<File>> {
        let claim = || -> io::Result<_> {
            let Some(mut lock) = platform::claim(&self.lock)? else { return Ok(None) };
            lock.set_len(0)?;
            lock.write_all(format!("{}\n", process::id()).as_bytes())?;
            Ok(Some(lock))
        };
        claim().map_err(|cause| Home::unwritable(&self.lock, &cause))
    }

    pub fn is_claimed(&self) -> bool {
        platform::is_claimed(&self.lock)
    }

    pub fn open_log(&self) -> Result<File> {
        if fs::metadata(&self.log).is_ok_and(|log| log.len() > limits::LOG_FILE_BYTES) {
            let _ = fs::remove_file(&self.log);
        }
        let log = platform::private_file().create(true).append(true).open(&self.log);
        log.map_err(|cause| Home::unwritable(&self.log, &cause))
    }
}

pub fn running_pid(home: &Home) -> Option<u32> {
    let lock = lock_path(home);
    platform::is_claimed(&lock).then(|| fs::read_to_string(&lock).ok()?.trim().parse().ok())?
}

fn lock_path(home: &Home) -> PathBuf {
    home.data().join("run/daemon.pid")
}
