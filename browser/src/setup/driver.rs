//! The pinned Playwright driver, kept in the user's cache.

use std::{
    env,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    process::Command,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha512};

use super::{check_driver, find_node, first_line, incomplete};
use crate::{Error, Result, home, platform};

/// The version that eref fetches.
pub const DRIVER_VERSION: &str = "1.66.1";
const SHA512: &str =
    "lP5efAl+gYWinAxY57w9Nmrx84KG5xTxwNkMp+wygEFVXHLLjSIoVqRqW0DgJlLcTdr4qOKjyiyMb3tLHxJBAg==";
fn folder_in(cache: &Path) -> PathBuf {
    cache.join(format!("playwright-core-{DRIVER_VERSION}"))
}

/// The unpacked playwright-core package, if it has been fetched.
pub fn find_driver() -> Option<PathBuf> {
    let folder = folder_in(&home::cache().ok()?);
    ["cli.js", "package.json", "lib"].iter().all(|part| folder.join(part).exists()).then_some(folder)
}

/// The unpacked playwright-core package, fetched first if need be. `progress` gets a line for each stage.
pub fn ensure_driver(progress: &dyn Fn(&str)) -> Result<PathBuf> {
    if let Some(folder) = find_driver() {
        return Ok(folder);
    }
    let cache = home::cache()?;
    let unwritable = |cause: io::Error| Error {
        hint: "Make room there and make it writable, or set XDG_CACHE_HOME to another folder".into(),
        ..Error::file(format_args!("store the Playwright driver in {}", cache.display()), &cause)
    };
    let _lock = lock(&cache, progress).map_err(unwritable)?;
    if let Some(folder) = find_driver() {
        return Ok(folder);
    }

    let node = find_node()?;
    progress(&format!("Fetching the Playwright driver {DRIVER_VERSION} with npm. This happens once."));
    // One name serves every attempt, so that an interrupted one leaves nothing behind for long.
    let staging = cache.join("driver.partial");
    remove(&staging).and_then(|()| fs::create_dir(&staging)).map_err(unwritable)?;
    fetch(&node, &staging)?;
    let archive = format!("playwright-core-{DRIVER_VERSION}.tgz");
    if BASE64_STANDARD.encode(Sha512::digest(fs::read(staging.join(&archive)).map_err(unwritable)?)) != SHA512
    {
        return Err(incomplete(
            format!("the playwright-core {DRIVER_VERSION} that npm fetched is not the published one"),
            "Check `npm config get registry`, then run `eref doctor --fix`",
        ));
    }
    first_line(Command::new("tar").arg("-xzf").arg(&archive).current_dir(&staging)).map_err(|why| {
        incomplete(
            format!("tar cannot unpack the Playwright driver: {why}"),
            "Put that right, then run `eref doctor --fix`",
        )
    })?;

    let (unpacked, folder) = (staging.join("package"), folder_in(&cache));
    check_driver(&unpacked)?;
    remove(&folder).and_then(|()| fs::rename(unpacked, &folder)).map_err(unwritable)?;
    let _ = remove(&staging);
    progress("The driver is ready.");
    Ok(folder)
}

fn lock(cache: &Path, progress: &dyn Fn(&str)) -> io::Result<File> {
    fs::create_dir_all(cache)?;
    let lock = File::create(cache.join("driver.lock"))?;
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        progress("Waiting for another eref to fetch the Playwright driver.");
        lock.lock()?;
    }
    Ok(lock)
}

/// Goes through the user's own npm, so that their registry, proxy and certificates hold.
fn fetch(node: &Path, staging: &Path) -> Result<()> {
    let npm = platform::find_programs("npm")
        .chain(platform::find_programs(&node.with_file_name("npm")))
        .next()
        .ok_or_else(|| {
            incomplete("found no npm, which fetches the Playwright driver", "Install npm, and try again")
        })?;
    // npm runs on the first `node` of the PATH.
    let path = platform::variable("PATH").unwrap_or_default();
    let path = env::join_paths(node.parent().map(PathBuf::from).into_iter().chain(env::split_paths(&path)));
    first_line(
        Command::new(npm)
            .args(["pack", &format!("playwright-core@{DRIVER_VERSION}")])
            .args(["--ignore-scripts", "--loglevel=error", "--update-notifier=false", "--fetch-retries=1"])
            .envs(path.map(|path| ("PATH", path)))
            .current_dir(staging),
    )
    .map_err(|why| {
        incomplete(
            format!("npm cannot fetch the Playwright driver: {why}"),
            "Check the network and `npm config get registry`, then run `eref doctor --fix`",
        )
    })?;
    Ok(())
}

fn remove(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        _ => Ok(()),
    }
}
