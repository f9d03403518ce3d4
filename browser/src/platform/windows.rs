//! Windows. A local socket is a named pipe that only its user can open, and a file that holds its name.
//!
//! Any user may create a pipe of any free name. So each listener takes a random one, and clients believe
//! the file only while the listener holds it open: nobody can pose as a daemon that has ended.

#![allow(unsafe_code)]

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Write},
    os::windows::{
        fs::{MetadataExt, OpenOptionsExt},
        io::{AsRawHandle, FromRawHandle, OwnedHandle},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command},
    ptr, thread,
    time::{Duration, Instant},
};

use etcetera::BaseStrategy;
use interprocess::{
    local_socket::{self, GenericNamespaced, ListenerOptions, Name, ToNsName, traits},
    os::windows::{
        local_socket::ListenerOptionsExt,
        security_descriptor::{AsSecurityDescriptor, SecurityDescriptor},
    },
};
use widestring::{U16CStr, U16CString};
use windows_sys::Win32::{
    Foundation::{ERROR_SHARING_VIOLATION, HANDLE_FLAG_INHERIT, LocalFree, SetHandleInformation},
    Security::{
        Authorization::ConvertSidToStringSidW, DACL_SECURITY_INFORMATION, GetTokenInformation,
        PROTECTED_DACL_SECURITY_INFORMATION, SetFileSecurityW, TOKEN_QUERY, TOKEN_USER, TokenUser,
    },
    Storage::FileSystem::{FILE_SHARE_DELETE, FILE_SHARE_READ},
    System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, GetCurrentProcess,
        OpenProcessToken,
    },
};

/// A client that asks [`is_claimed`] keeps writers out for a moment.
const PROBING_TIME: Duration = Duration::from_secs(2);

pub const KILL_COMMAND: &str = "taskkill /F /PID";
/// Given `--version`, they open a window.
pub const BROWSERS_PRINT_VERSION: bool = false;

pub type BlockingStream = local_socket::Stream;
pub type Stream = local_socket::tokio::Stream;

pub fn connect_blocking(socket: &Path) -> io::Result<BlockingStream> {
    <BlockingStream as traits::Stream>::connect(pipe_of(socket)?)
}

pub async fn connect(socket: &Path) -> io::Result<Stream> {
    <Stream as traits::tokio::Stream>::connect(pipe_of(socket)?).await
}

fn pipe_of(socket: &Path) -> io::Result<Name<'static>> {
    let name = is_claimed(socket).then(|| fs::read_to_string(socket)).transpose()?;
    name.filter(|name| !name.is_empty())
        .ok_or(io::ErrorKind::ConnectionRefused)?
        .to_ns_name::<GenericNamespaced>()
}

pub struct Listener {
    pipe: local_socket::tokio::Listener,
    _name: File,
}

impl Listener {
    pub fn bind(socket: &Path) -> io::Result<Self> {
        let random = || getrandom::u64().map_err(|cause| io::Error::other(cause.to_string()));
        let name = format!("eref-{:016x}{:016x}", random()?, random()?);
        let options = ListenerOptions::new().name(name.as_str().to_ns_name::<GenericNamespaced>()?);
        let pipe = options.security_descriptor(for_this_user("")?).create_tokio()?;
        let deadline = Instant::now() + PROBING_TIME;
        let mut file = loop {
            match without_other_writers().write(true).create(true).truncate(true).open(socket) {
                Err(cause) if is_in_use(&cause) && Instant::now() < deadline => thread::yield_now(),
                opened => break opened?,
            }
        };
        file.write_all(name.as_bytes())?;
        Ok(Self { pipe, _name: file })
    }

    pub async fn accept(&self) -> io::Result<Stream> {
        traits::tokio::Listener::accept(&self.pipe).await
    }
}

pub(crate) fn socket_place(folder: PathBuf, file: String) -> (PathBuf, String) {
    (folder, file)
}

/// By sharing mode, since a locked file could not be read.
pub fn claim(file: &Path) -> io::Result<Option<File>> {
    match without_other_writers().write(true).create(true).truncate(false).open(file) {
        Err(cause) if is_in_use(&cause) => Ok(None),
        opened => opened.map(Some),
    }
}

pub fn is_claimed(file: &Path) -> bool {
    without_other_writers().read(true).open(file).is_err_and(|cause| is_in_use(&cause))
}

fn without_other_writers() -> OpenOptions {
    let mut options = File::options();
    options.share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE);
    options
}

fn is_in_use(cause: &io::Error) -> bool {
    cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION.cast_signed())
}

pub fn is_root() -> bool {
    false
}

pub fn has_display() -> bool {
    true
}

/// In the local application data: a browser's profile is too large to roam.
pub(crate) fn data_folder(usual: &impl BaseStrategy) -> PathBuf {
    usual.cache_dir().join("eref").join("data")
}

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    fs::create_dir_all(folder)?;
    missing.into_iter().filter(|folder| folder.exists()).try_for_each(keep_private)
}

/// A file inherits its folder's access list.
pub fn private_file() -> OpenOptions {
    File::options()
}

pub fn keep_private(path: &Path) -> io::Result<()> {
    let access = for_this_user(if path.is_dir() { "OICI" } else { "" })?;
    let path = U16CString::from_os_str(path).map_err(io::Error::other)?;
    let parts = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;
    // SAFETY: both pointers are to values that outlive the call, which only reads them.
    succeeded(unsafe { SetFileSecurityW(path.as_ptr(), parts, access.as_sd().cast_mut()) })
}

/// An access list with one entry, for this user, and these flags of inheritance.
fn for_this_user(inheritance: &str) -> io::Result<SecurityDescriptor> {
    let list = format!("D:P(A;{inheritance};FA;;;{})", user_id()?);
    SecurityDescriptor::deserialize(&U16CString::from_str_truncate(list))
}

/// Such as `S-1-5-21-…-1001`.
fn user_id() -> io::Result<String> {
    // Aligned for a `TOKEN_USER`, with room after it for the longest id, which has 68 bytes.
    let mut user = [0_usize; 32];
    let (mut token, mut length, mut text) = (ptr::null_mut(), 0, ptr::null_mut());
    // SAFETY: each call gets pointers to locals of the size that it is told, and what it fills in is
    // read only after it has succeeded. The token and the text are each released once.
    unsafe {
        succeeded(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let token = OwnedHandle::from_raw_handle(token);
        let (size, user) = (size_of_val(&user) as u32, user.as_mut_ptr().cast::<TOKEN_USER>());
        succeeded(GetTokenInformation(token.as_raw_handle(), TokenUser, user.cast(), size, &mut length))?;
        succeeded(ConvertSidToStringSidW((*user).User.Sid, &mut text))?;
        let id = U16CStr::from_ptr_str(text).to_string_lossy();
        LocalFree(text.cast());
        Ok(id)
    }
}

fn succeeded(status: i32) -> io::Result<()> {
    if status == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub fn file_identity(path: &Path) -> Option<impl PartialEq + use<>> {
    fs::symlink_metadata(path).ok().map(|file| file.creation_time())
}

pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    let (mut interrupt, mut stop, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = stop.recv() => {}
            _ = close.recv() => {}
        }
    })
}

/// In a process group and a hidden console of its own, which its driver shares instead of opening a window.
pub fn spawn_daemon(command: &mut Command) -> io::Result<Child> {
    // The daemon would otherwise hold this process's pipes, and whoever waits on them, for hours.
    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: only a flag changes, and a missing handle makes the call fail.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    let apart = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;
    // Some jobs let no process leave them. The daemon then ends with the job.
    let outside_job = command.creation_flags(apart | CREATE_BREAKAWAY_FROM_JOB).spawn();
    outside_job.or_else(|_| command.creation_flags(apart).spawn())
}

/// [`spawn_daemon`] has done it all.
pub fn become_daemon() {}
