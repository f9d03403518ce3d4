//! `eref stats`

use eref_adapters::gateway::{
    ledger::{Entry, Ledger},
    stats::{Comparison, Trial},
};
use eref_browser::{Error, Home, Reply, Result};
use jiff::Timestamp;
use serde_json::json;

use crate::cli::Globals;

/// How many of the other trials the report names.
const SHOWN_TRIALS: usize = 5;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Count only this agent's sessions
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Count only the last N days
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    days: Option<u32>,
    /// Show this trial instead of the latest. Each choice of modes and percentages is one
    #[arg(long, value_name = "N", conflicts_with = "all")]
    trial: Option<usize>,
    /// Count all trials together
    #[arg(long)]
    all: bool,
}

impl Args {
    fn choose<'a>(&self, trials: &'a [Trial]) -> Result<Option<&'a Trial>> {
        let Some(number) = self.trial else { return Ok(trials.last().filter(|_| !self.all)) };
        let unknown = || Error::usage(format!("there is no trial {number}"), "`eref stats` names the trials");
        trials.iter().find(|trial| trial.number == number).map(Some).ok_or_else(unknown)
    }

    fn admits(&self, entry: &Entry, now: Timestamp) -> bool {
        self.days.is_none_or(|days| now.as_second() - entry.at.as_second() <= i64::from(days) * 24 * 60 * 60)
            && self.agent.as_ref().is_none_or(|agent| agent.eq_ignore_ascii_case(&entry.agent))
    }
}

pub fn run(args: Args, _globals: &Globals) -> Result<Reply> {
    let ledger = Ledger::new(Home::from_env()?);
    let (mut entries, unreadable) = ledger.read()?;
    let (recorded, trials, now) = (entries.len(), Trial::all(&entries), Timestamp::now());
    let trial = args.choose(&trials)?;
    entries.retain(|entry| args.admits(entry, now) && trial.is_none_or(|trial| trial.has(entry)));

    let comparison = Comparison::of(&entries);
    let mut lines: Vec<_> = trial.iter().map(|trial| format!("{trial}\n")).collect();
    lines.push(match (recorded, entries.len()) {
        (0, _) => format!(
            "No calls are recorded in {}. If the gateway has another EREF_HOME, use `openclaw eref stats`.",
            ledger.folder().display()
        ),
        (_, 0) => "None of the recorded calls matches.".into(),
        _ => comparison.to_string(),
    });
    if let Some(shown) = trial.filter(|_| trials.len() > 1) {
        lines.push("\nOther trials, for --trial N or --all:".into());
        let others = trials.iter().rev().filter(|other| other.number != shown.number);
        lines.extend(others.take(SHOWN_TRIALS).map(|other| format!("  {other}")));
    }
    if unreadable > 0 {
        lines.push(format!("Lines of the ledger that could not be read: {unreadable}."));
    }
    let mut data = json!(comparison);
    (data["trial"], data["trials"]) = (json!(trial.map(|trial| trial.number)), json!(trials));
    Ok(Reply::text(lines.join("\n")).with_data(data))
}
