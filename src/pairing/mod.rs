//! The commands that connect the user's own browser: `extension`, `pair`, `devices`, `serve` and `connect`.

mod connect;
mod devices;
mod serve;
mod setup;

use eref_browser::{Code, Error, Home, Reply, Result};

use crate::cli::Globals;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Write out the Chrome extension
    Extension(setup::ExtensionArgs),
    /// Print a one-time code for the extension, or for a desktop
    Pair(setup::PairArgs),
    /// List or revoke what is paired
    Devices(devices::Args),
    /// Let a desktop connect, for use with --remote
    Serve(serve::Args),
    /// Offer this desktop's browser to an agent's machine
    Connect(connect::Args),
}

pub fn run(command: Command, globals: &Globals) -> Result<Reply> {
    let home = Home::from_env()?;
    match command {
        Command::Extension(args) => setup::extension(args, &home),
        Command::Pair(args) => setup::pair(&args, &home),
        Command::Devices(args) => devices::run(args, &home),
        Command::Serve(args) => until_stopped(serve::run(args, &home)),
        Command::Connect(args) => until_stopped(connect::run(args, &home, globals)),
    }
}

/// Runs a service that ends only by failing, or by Ctrl-C.
fn until_stopped(service: impl Future<Output = Result<()>>) -> Result<Reply> {
    let runtime = crate::runtime::new().map_err(|cause| {
        Error::new(Code::Internal, format!("cannot start: {cause}"), "Check this user's resource limits")
    })?;
    let ended = runtime.block_on(async {
        tokio::select! {
            ended = service => ended,
            Ok(()) = tokio::signal::ctrl_c() => Ok(()),
        }
    });
    runtime.shutdown_background();
    ended.map(|()| Reply::default())
}
