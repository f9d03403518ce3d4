//! Finding a Node that can run the driver.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use super::{first_line, incomplete, named_by};
use crate::{Result, home, platform};

const OLDEST_MAJOR: u32 = 20;
/// A program started from a desktop's launcher often lacks these on its `PATH`.
const USUAL_PLACES: [&str; 3] = ["/opt/homebrew/bin/node", "/usr/local/bin/node", "/usr/bin/node"];

/// `EREF_NODE`, or else the first Node that is new enough.
pub fn find_node() -> Result<PathBuf> {
    let candidates: Vec<_> = match named_by("EREF_NODE")? {
        Some(named) => vec![named],
        None => platform::find_programs("node")
            .chain(USUAL_PLACES.map(PathBuf::from))
            // Where `scripts/setup` puts one.
            .chain(home::cache().map(|cache| cache.join("node24/bin/node")))
            .filter(|path| platform::is_executable(path))
            .collect(),
    };
    if let Some(node) = candidates.iter().find(|node| major_version(node) >= Some(OLDEST_MAJOR)) {
        return Ok(node.clone());
    }
    let found = match candidates.first() {
        Some(node) => format!("{} is not Node {OLDEST_MAJOR} or newer", node.display()),
        None => "found no Node, which runs the Playwright driver".into(),
    };
    Err(incomplete(found, format!("Install Node {OLDEST_MAJOR} or newer, or set EREF_NODE to one")))
}

fn major_version(node: &Path) -> Option<u32> {
    first_line(Command::new(node).arg("--version")).ok()?.strip_prefix('v')?.split('.').next()?.parse().ok()
}
