//! `eref stats`

use eref_adapters::gateway::{ledger::Ledger, stats::Comparison};
use eref_browser::{Home, Reply, Result};
use jiff::Timestamp;
use serde_json::json;

use crate::cli::Globals;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Count only this agent's sessions
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Count only the last N days
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    days: Option<u32>,
}

pub fn run(args: Args, _globals: &Globals) -> Result<Reply> {
    let ledger = Ledger::new(Home::from_env()?);
    let (mut entries, unreadable) = ledger.read()?;
    let recorded = entries.len();
    let since = args.days.map(|days| Timestamp::now().as_second() - i64::from(days) * 24 * 60 * 60);
    entries.retain(|entry| {
        since.is_none_or(|since| entry.at.as_second() >= since)
            && args.agent.as_ref().is_none_or(|agent| agent.eq_ignore_ascii_case(&entry.agent))
    });

    let comparison = Comparison::of(&entries);
    let mut text = match (recorded, entries.len()) {
        (0, _) => format!(
            "No calls are recorded in {}. If the gateway has another EREF_HOME, use `openclaw eref stats`.",
            ledger.folder().display()
        ),
        (_, 0) => format!("None of the {recorded} recorded calls matches."),
        _ => comparison.to_string(),
    };
    if unreadable > 0 {
        text += &format!("\nLines of the ledger that could not be read: {unreadable}.");
    }
    Ok(Reply::text(text).with_data(json!(comparison)))
}
