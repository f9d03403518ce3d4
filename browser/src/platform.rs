//! Everything that depends on the operating system.

use std::{
    collections::BTreeMap,
    env,
    fs::{self, DirBuilder, File, OpenOptions},
    io,
    os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt},
    path::{self, Path, PathBuf},
};

use parking_lot::Mutex;

/// Variables that name a program.
const PROGRAM_VARIABLES: [&str; 2] = ["EREF_BROWSER", "EREF_NODE"];
const SURROUNDING_VARIABLES: [&str; 4] = ["PATH", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"];

/// What the daemon's clients have set since it started. An empty value unsets.
static ADOPTED: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// An environment variable that is set and not empty, as the latest client had it.
pub fn variable(name: &str) -> Option<String> {
    ADOPTED.lock().get(name).cloned().or_else(|| env::var(name).ok()).filter(|value| !value.is_empty())
}

/// The whole environment for a browser that is launched now.
pub fn environment() -> impl Iterator<Item = (String, String)> {
    let own =
        env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let mut all: BTreeMap<_, _> = own.collect();
    all.extend(ADOPTED.lock().clone());
    all.into_iter().filter(|(_, value)| !value.is_empty())
}

/// The variables of a client that decide which browser starts, and on which display.
pub fn launch_variables() -> BTreeMap<String, String> {
    let programs = PROGRAM_VARIABLES.into_iter().filter_map(|name| {
        let value = variable(name)?;
        // The daemon works in another folder.
        let absolute = value.contains('/').then(|| path::absolute(&value).ok()).flatten();
        Some((name.to_owned(), absolute.map_or(value, |path| path.to_string_lossy().into_owned())))
    });
    let others =
        SURROUNDING_VARIABLES.into_iter().filter_map(|name| Some((name.to_owned(), variable(name)?)));
    programs.chain(others).collect()
}

/// Takes over a client's [`launch_variables`], so that putting one right needs no restart.
/// What the client leaves unset stays, unless it names a program that is not there.
pub fn adopt_launch_variables(mut variables: BTreeMap<String, String>) {
    variables
        .retain(|name, _| PROGRAM_VARIABLES.iter().chain(&SURROUNDING_VARIABLES).any(|known| known == name));
    for name in PROGRAM_VARIABLES {
        if variable(name).is_some_and(|program| find_programs(&program).next().is_none()) {
            variables.entry(name.to_owned()).or_default();
        }
    }
    ADOPTED.lock().extend(variables);
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Whether a browser window can be shown.
pub fn has_display() -> bool {
    cfg!(target_os = "macos") || variable("DISPLAY").or_else(|| variable("WAYLAND_DISPLAY")).is_some()
}

/// Each executable that `name` stands for: itself if it is a path, else those on `PATH`, in order.
pub fn find_programs(name: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let candidates = if name.contains('/') {
        vec![PathBuf::from(name)]
    } else {
        env::split_paths(&variable("PATH").unwrap_or_default()).map(|folder| folder.join(name)).collect()
    };
    candidates.into_iter().filter(|candidate| is_executable(candidate))
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Options under which a new file can be opened by its user alone.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

/// Fails unless `folder` is this user's own, and closes it to everyone else.
pub fn keep_private(folder: &Path) -> io::Result<()> {
    let found = fs::symlink_metadata(folder)?;
    if !found.is_dir() || found.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is not a folder of this user"));
    }
    if found.mode() & 0o077 != 0 {
        rustix::fs::chmod(folder, rustix::fs::Mode::RWXU)?;
    }
    Ok(())
}

/// A folder with a short path for this user's sockets. It ignores `TMPDIR`, on which clients may differ.
pub(crate) fn short_socket_folder() -> PathBuf {
    format!("/tmp/eref-{}", rustix::process::geteuid().as_raw()).into()
}

/// Tells a file from a later one at the same path.
pub fn file_identity(path: &Path) -> Option<(u64, u64)> {
    fs::symlink_metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

/// Leaves the terminal's session, so that neither Ctrl-C nor closing it ends this process.
pub fn detach_from_terminal() {
    // This fails for a process that leads its group, which a person or a supervisor started to watch it.
    let _ = rustix::process::setsid();
}

/// Closes every descriptor but the standard three. Call it before anything is opened.
///
/// A daemon would otherwise hold its first client's pipes and locks, and whoever waits on them, for hours.
#[allow(unsafe_code)]
pub fn close_inherited_descriptors() {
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

/// This program's path, which still holds after the file has been replaced.
pub fn own_executable() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from).unwrap_or(path))
}
