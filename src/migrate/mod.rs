//! `eref migrate`

use eref_browser::{Code, Error, Reply, Result};

use crate::cli::Globals;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _globals: &Globals) -> Result<Reply> {
    Err(Error::new(Code::Unsupported, "this command has no handler yet", "Use a later build"))
}
