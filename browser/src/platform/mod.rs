//! Everything that depends on the operating system. `unix.rs` and `windows.rs` offer the same names.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod variables;

use std::{
    env, io,
    path::{Path, PathBuf},
};

pub use self::{system::*, variables::*};

/// Each executable that `name` stands for: itself if it is a path, else those on `PATH`, in order.
/// On Windows, `npm` also stands for `npm.cmd`.
pub fn find_programs<P: AsRef<Path> + ?Sized>(name: &P) -> std::vec::IntoIter<PathBuf> {
    let (folders, cwd) = (variable("PATH").unwrap_or_default(), env::current_dir().unwrap_or_default());
    let found = which::which_in_all(name.as_ref(), Some(folders), cwd);
    found.into_iter().flatten().collect::<Vec<_>>().into_iter()
}

/// This program's path, which still holds after the file has been replaced.
pub fn own_executable() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from).unwrap_or(path))
}
