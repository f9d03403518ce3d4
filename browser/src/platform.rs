//! Everything that depends on the operating system.

use std::{fs::DirBuilder, io, os::unix::fs::DirBuilderExt, path::Path};

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}
