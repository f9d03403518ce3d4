//! `eref approve` and `eref deny`

use eref_browser::{Code, Error, Reply, Result};

use crate::cli::Globals;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Let an action that waits for a person go ahead
    Approve,
    /// Refuse an action that waits for a person
    Deny,
}

pub fn run(_command: Command, _globals: &Globals) -> Result<Reply> {
    Err(Error::new(Code::Unsupported, "this command has no handler yet", "Use a later build"))
}
