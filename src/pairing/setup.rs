//! `eref extension` and `eref pair`.

use std::{
    path::{self, PathBuf},
    time::Duration,
};

use eref_browser::{Error, Home, Reply, Result};
use eref_remote::{
    pairing::{CODE_LIFETIME, Pairing},
    relay::package,
};
use jiff::{Span, SpanRelativeTo};
use serde_json::json;

use crate::daemon;

const TOKEN_LIFETIMES: std::ops::RangeInclusive<Duration> =
    Duration::from_secs(1)..=Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Debug, clap::Args)]
pub struct ExtensionArgs {
    /// Where to write it; a folder in eref's home if left out
    folder: Option<PathBuf>,
    /// Write an archive for the Chrome Web Store instead
    #[arg(long, value_name = "FILE", conflicts_with = "folder")]
    zip: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct PairArgs {
    /// How long the device may stay unused before it must pair again
    #[arg(long, value_name = "TIME", default_value = "24h", value_parser = parse_lifetime)]
    lifetime: Duration,
}

fn parse_lifetime(text: &str) -> Result<Duration, &'static str> {
    let span = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let lifetime = span.and_then(Duration::try_from).ok().filter(|time| TOKEN_LIFETIMES.contains(time));
    lifetime.ok_or("expected a time of up to 30 days, such as 15m, 8h or 7d")
}

pub fn extension(args: ExtensionArgs, home: &Home) -> Result<Reply> {
    let is_archive = args.zip.is_some();
    let path = args.zip.or(args.folder).map_or_else(|| home.folder("extension"), Ok)?;
    let path = path::absolute(&path)
        .map_err(|cause| Error::file(format_args!("find {}", path.display()), &cause))?;
    let text = if is_archive {
        package::zip(&path)?;
        path.display().to_string()
    } else {
        package::unpack(&path)?;
        format!(
            "{}\nIn Chrome, open chrome://extensions, turn on Developer mode, and choose this folder under\n\
             \"Load unpacked\". Then run `eref pair`.",
            path.display()
        )
    };
    Ok(Reply::text(text).with_data(json!({"path": path.to_string_lossy()})))
}

pub fn pair(args: &PairArgs, home: &Home) -> Result<Reply> {
    let listening = daemon::control(home, json!("relay"));
    let Ok(port) = serde_json::from_value(json!(listening.data)) else { return Ok(listening) };
    let code = Pairing::new(home.clone()).offer(port, args.lifetime)?.to_string();
    let text = format!(
        "{code}\nPaste it into the extension's popup, or give it to `eref connect URL --code CODE` on a desktop.\n\
         It works once, within {} minutes.",
        CODE_LIFETIME.as_secs() / 60
    );
    Ok(Reply::text(text).with_data(json!({"code": code})))
}
