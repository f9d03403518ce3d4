//! `eref openclaw`

mod install;

use std::{io, time::Duration};

use eref_adapters::gateway::{bridge, offer};
use eref_browser::{Code, Error, Home, Reply, Result, host::Unhosted};

use crate::{cli::Globals, daemon, desktop::Route};

/// How long the ledger's last lines may take once the gateway has gone.
const LAST_WRITES: Duration = Duration::from_secs(3);

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Install the plugin in the gateway, and point it at this executable
    Install(install::Args),
    /// Serve the plugin over standard input and output
    #[command(hide = true)]
    Bridge,
    /// Tell the plugin which tool the run on standard input gets
    #[command(hide = true)]
    Offer,
}

pub fn run(args: Args, _globals: &Globals) -> Result<Reply> {
    match args.command {
        Command::Install(args) => install::run(&args),
        Command::Bridge => serve(Home::from_env()?),
        Command::Offer => {
            let enquiry = serde_json::from_reader(io::stdin().lock()).map_err(|cause| {
                let message = format!("the plugin does not match this eref: {cause}");
                Error::new(Code::SetupIncomplete, message, "Run `eref openclaw install` again")
            })?;
            Ok(Reply::text(offer::answer(&enquiry, &Home::from_env()?).to_string()))
        }
    }
}

fn serve(home: Home) -> Result<Reply> {
    let runtime = crate::runtime::new()
        .map_err(|cause| Error::new(Code::Internal, format!("cannot start: {cause}"), "Try again"))?;
    let daemon_home = home.clone();
    let send_remote: bridge::SendRemote = Box::new(move |request| {
        let home = daemon_home.clone();
        Box::pin(async move { daemon::request_async(&home, request, Route::Remote, &Unhosted).await })
    });
    runtime.block_on(bridge::serve(home, send_remote));
    runtime.shutdown_timeout(LAST_WRITES);
    Ok(Reply::default())
}
