//! `eref devices`.

use eref_browser::{Home, Reply, Result};
use eref_remote::pairing::{Listed, Pairing};
use jiff::Timestamp;
use serde_json::json;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Cut a device off, at once and for good
    Revoke {
        /// Its id, from `eref devices`
        id: String,
    },
}

pub fn run(args: Args, home: &Home) -> Result<Reply> {
    let pairing = Pairing::new(home.clone());
    if let Some(Command::Revoke { id }) = args.command {
        let device = pairing.revoke(&id)?;
        return Ok(Reply::text(format!("ok: revoked {id} ({})", device.name)));
    }
    let devices = pairing.devices()?;
    let text = match devices.as_slice() {
        [] => "no device is paired; `eref pair` prints a code".into(),
        devices => devices.iter().map(line).collect::<Vec<_>>().join("\n"),
    };
    Ok(Reply::text(text).with_data(json!(devices)))
}

fn line(Listed { device, connected, expires }: &Listed) -> String {
    let state = match connected {
        true => "connected".into(),
        false if *expires < Timestamp::now() => "expired".into(),
        false => format!("not connected, expires {}", expires.strftime("%F %R UTC")),
    };
    format!("{}  {:9}  {}  ({state})", device.id, device.kind.name(), device.name)
}
