//! `eref log`

use eref_adapters::command::{self, recording};
use eref_browser::{
    Code, Error, Grammar, Home, Reply, Result, Step,
    log::{self, Entry},
};
use eref_snapshots::text;
use serde_json::json;

use crate::cli::{self, Globals};

const SHOWN_BY_DEFAULT: usize = 50;
const STEP_WIDTH: usize = 200;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// How many of the latest entries to take, instead of 50
    #[arg(value_name = "N")]
    count: Option<usize>,
    /// Take every entry
    #[arg(long, conflicts_with = "count")]
    all: bool,
    /// Only the steps that failed or were refused
    #[arg(long)]
    failed: bool,
    /// Print what the session did since it was opened, as a file for `eref run --file`
    #[arg(long, conflicts_with = "failed")]
    as_workflow: bool,
}

pub fn run(args: Args, globals: &Globals) -> Result<Reply> {
    let session = (args.as_workflow || globals.session.is_some()).then(|| globals.session());
    let count =
        args.count.unwrap_or(if args.all || args.as_workflow { usize::MAX } else { SHOWN_BY_DEFAULT });
    let lines = log::read(&Home::from_env()?, count, |entry| {
        session.is_none_or(|name| name == entry.session) && (!args.failed || entry.error.is_some())
    })?;
    if lines.unreadable > 0 {
        cli::progress(&format!("note: passed over {} torn or unknown line(s) of the log", lines.unreadable));
    }
    if args.as_workflow {
        let entries = if args.all { &lines.entries } else { recording::latest_run(&lines.entries) };
        return workflow(entries, globals.session());
    }
    let text = match lines.entries.as_slice() {
        [] => "The log has no such entries.".to_owned(),
        entries => entries.iter().map(line).collect::<Vec<_>>().join("\n"),
    };
    Ok(Reply::text(text).with_data(json!(lines.entries)))
}

fn workflow(entries: &[Entry], session: &str) -> Result<Reply> {
    let steps = recording::lines(entries).join("\n");
    if steps.is_empty() {
        let message = format!("the log holds nothing to replay for session \"{session}\"");
        return Err(Error::new(
            Code::NoPage,
            message,
            "Name the session with --session; `eref log` shows them",
        ));
    }
    let variables = command::Steps.variables(&steps);
    let assignments: String = variables.iter().map(|name| format!(" --var {name}=…")).collect();
    Ok(Reply::text(format!("# eref run --file FILE{assignments}\n{steps}"))
        .with_data(json!({"variables": variables})))
}

fn line(entry: &Entry) -> String {
    let step = match Step::from_log(&entry.step) {
        Some(step) => command::print(&recording::with_lasting_targets(&step, &entry.elements).0),
        None => entry.step.action.to_string(),
    };
    let outcome = match &entry.error {
        Some(error) if error.may_have_acted => {
            format!("may have reached the site; {}: {}", error.code, error.message)
        }
        Some(error) => format!("{}: {}", error.code, error.message),
        None => "ok".to_owned(),
    };
    let page = entry.url.as_ref().map(|url| format!("  ({})", text::clip(url, 80))).unwrap_or_default();
    let step = text::clip(&step, STEP_WIDTH);
    let line = format!("{:.0} {} {}  {step}  -> {outcome}{page}", entry.time, entry.origin, entry.session);
    // Agents and pages wrote much of this, and it is going to a terminal.
    line.replace(char::is_control, " ")
}
