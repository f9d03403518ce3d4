//! The shell's way to the daemon.

use eref_browser::{Home, Reply, Result, Step};

use crate::{cli::Globals, daemon};

/// Runs `steps` under the global flags, and waits for the reply.
pub fn send(globals: &Globals, steps: Vec<Step>) -> Result<Reply> {
    Ok(daemon::request_via(&Home::from_env()?, globals.request(steps)?, globals.route()))
}
