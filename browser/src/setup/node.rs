//! Finding a Node that can run the driver.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use super::{first_line, incomplete, named_by};
use crate::{Result, home, platform};

const OLDEST_MAJOR: u32 = 20;

/// `EREF_NODE`, or else the first Node that is new enough.
pub fn find_node() -> Result<PathBuf> {
    let candidates: Vec<_> = match named_by("EREF_NODE")? {
        Some(named) => vec![named],
        None => platform::find_programs("node")
            .chain(usual_places().flat_map(|path| platform::find_programs(&path)))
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

/// A program started from a desktop's launcher often lacks these on its `PATH`.
fn usual_places() -> impl Iterator<Item = PathBuf> {
    let on_windows = platform::variable("ProgramFiles").map(|folder| Path::new(&folder).join("nodejs/node"));
    let from_scripts = home::cache().map(|cache| cache.join("node24/bin/node"));
    let on_unix = ["/opt/homebrew/bin/node", "/usr/local/bin/node", "/usr/bin/node"].map(PathBuf::from);
    on_unix.into_iter().chain(on_windows).chain(from_scripts)
}

fn major_version(node: &Path) -> Option<u32> {
    first_line(Command::new(node).arg("--version")).ok()?.strip_prefix('v')?.split('.').next()?.parse().ok()
}
