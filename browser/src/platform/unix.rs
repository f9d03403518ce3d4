//! Linux and macOS. A local socket is a Unix socket in a folder that only its user can open.

use std::{
    fs::{self, DirBuilder, File, OpenOptions, TryLockError},
    io,
    os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
    process::{Child, Command},
};

use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};
use tokio::{
    net::UnixListener,
    signal::unix::{SignalKind, signal},
};

use super::variable;

/// macOS allows 104 bytes, and Linux 108.
const LONGEST_SOCKET_PATH: usize = 100;

/// With a process id after it, the command that ends a process which does not answer.
pub const KILL_COMMAND: &str = "kill -9";
pub const BROWSERS_PRINT_VERSION: bool = true;

pub type BlockingStream = std::os::unix::net::UnixStream;
pub type Stream = tokio::net::UnixStream;

pub fn connect_blocking(socket: &Path) -> io::Result<BlockingStream> {
    BlockingStream::connect(socket)
}

pub async fn connect(socket: &Path) -> io::Result<Stream> {
    Stream::connect(socket).await
}

pub struct Listener(UnixListener);

impl Listener {
    /// The caller holds a [`claim`], so a socket that is already there has lost its process.
    pub fn bind(socket: &Path) -> io::Result<Self> {
        let _ = fs::remove_file(socket);
        UnixListener::bind(socket).map(Self)
    }

    pub async fn accept(&self) -> io::Result<Stream> {
        Ok(self.0.accept().await?.0)
    }
}

/// Where the socket `file` of `folder` goes: there, if that path is short enough to bind.
pub(crate) fn socket_place(folder: PathBuf, file: String) -> (PathBuf, String) {
    if folder.join(&file).as_os_str().len() <= LONGEST_SOCKET_PATH {
        return (folder, file);
    }
    // Not under `TMPDIR`, on which clients may differ.
    let short = format!("/tmp/eref-{}", rustix::process::geteuid().as_raw());
    (short.into(), format!("{:.16x}-{file}", Sha256::digest(folder.as_os_str().as_encoded_bytes())))
}

/// Opens `file` for writing and holds it until it is dropped. `None` if another process holds it.
pub fn claim(file: &Path) -> io::Result<Option<File>> {
    let file = private_file().create(true).append(true).open(file)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

pub fn is_claimed(file: &Path) -> bool {
    File::open(file).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Whether a browser window can be shown.
pub fn has_display() -> bool {
    cfg!(target_os = "macos") || variable("DISPLAY").or_else(|| variable("WAYLAND_DISPLAY")).is_some()
}

/// Where the profile, the logs and the keys go without `EREF_HOME`.
pub(crate) fn data_folder(usual: &impl BaseStrategy) -> PathBuf {
    usual.data_dir().join("eref")
}

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Options under which a new file in a private folder can be opened by its user alone.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

/// Closes a file or folder to everyone but this user, and fails unless it is theirs.
pub fn keep_private(path: &Path) -> io::Result<()> {
    let found = fs::symlink_metadata(path)?;
    if found.is_symlink() || found.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it does not belong to this user"));
    }
    if found.mode() & 0o077 != 0 {
        rustix::fs::chmod(path, rustix::fs::Mode::from_raw_mode(if found.is_dir() { 0o700 } else { 0o600 }))?;
    }
    Ok(())
}

/// Tells a file from a later one at the same path.
pub fn file_identity(path: &Path) -> Option<impl PartialEq + use<>> {
    fs::symlink_metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

/// Resolves when a person or a supervisor asks this process to end.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Starts a process that is to outlive this one, and that begins with [`become_daemon`].
pub fn spawn_daemon(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

/// Lets go of the process that started this one. Call it before anything is opened.
pub fn become_daemon() {
    close_inherited_descriptors();
    // Leaves the terminal's session, so that neither Ctrl-C nor closing it ends this process. That fails
    // for a process that leads its group, which a person or a supervisor started in order to watch it.
    let _ = rustix::process::setsid();
}

/// A daemon would otherwise hold its first client's pipes and locks, and whoever waits on them, for hours.
#[allow(unsafe_code)]
fn close_inherited_descriptors() {
    let listed: Vec<_> =
        fs::read_dir("/dev/fd").into_iter().flatten().flatten().map(|open| open.path()).collect();
    // The listing's own descriptor is among them, and is closed by now.
    for path in listed.into_iter().filter(|path| path.exists()) {
        if let Some(descriptor @ 3..) = path.file_name().and_then(|name| name.to_str()?.parse().ok()) {
            // SAFETY: it is open, and nothing in this process owns it.
            unsafe { rustix::io::close(descriptor) };
        }
    }
}
