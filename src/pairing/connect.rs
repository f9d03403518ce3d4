//! `eref connect`: runs a server's requests through this machine's daemon, and so under its policy.

use std::{env, path::PathBuf};

use eref_browser::{Error, Home, Result, host::Unhosted};
use eref_remote::{
    link::{Desktop, Event},
    pairing::{Pairing, PairingCode},
};

use crate::{
    cli::{Globals, progress},
    daemon,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where `eref serve` listens, such as wss://agent.example.com:8443
    url: String,
    /// What `eref pair` printed on that machine; needed the first time only
    #[arg(long)]
    code: Option<PairingCode>,
    /// Trust this certificate or authority, in PEM, instead of the system's
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// What `eref devices` calls this machine there
    #[arg(long)]
    name: Option<String>,
}

pub async fn run(args: Args, home: &Home, globals: &Globals) -> Result<()> {
    if globals.remote {
        return Err(Error::usage("`connect` offers this machine's own browser", "Leave out --remote"));
    }
    let name = args.name.unwrap_or_else(|| format!("eref on {}", env::consts::OS));
    let desktop =
        Desktop::new(&args.url, args.ca.as_deref(), &Pairing::new(home.clone()), name, globals.browser())?;
    let route = globals.route();
    let run = |request| {
        let home = home.clone();
        async move { daemon::request_async(&home, request, route, &Unhosted).await }
    };
    let report = |event| match event {
        Event::Connected => {
            progress(&format!("connected to {}; its agent can use this browser until Ctrl-C", args.url))
        }
        Event::Lost => progress("connection lost; trying again"),
    };
    Err(desktop.serve(args.code, run, report).await)
}
