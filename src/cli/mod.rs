//! The command line: its grammar, and one line of dispatch for each command.

mod globals;
mod output;

use std::process::ExitCode;

use clap::Parser;
use eref_browser::{Action, Home, Reply, Result};
pub use globals::Globals;
pub use output::progress;

use crate::{approvals, compare, daemon, desktop, log, migrate, openclaw, stats};

/// Read and work a web page in few tokens, and never act on the wrong element
#[derive(Debug, Parser)]
#[command(name = "eref", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Action(Action),
    /// Rewrite the legacy refs in skills and scripts
    Migrate(migrate::Args),
    /// Compare the token cost of the snapshot formats
    Compare(compare::Args),
    /// Install the plugin in an OpenClaw gateway
    Openclaw(openclaw::Args),
    /// Show what eref has saved in the gateway
    Stats(stats::Args),
    /// Print the action log
    Log(log::Args),
    #[command(flatten)]
    Approvals(approvals::Command),
    #[command(flatten)]
    Desktop(desktop::Command),
    /// Close the browser and end the daemon
    Shutdown,
    #[command(hide = true)]
    Daemon,
}

pub fn main() -> ExitCode {
    let Cli { command, globals } = Cli::parse();
    let reply = dispatch(command, &globals).unwrap_or_else(Reply::from);
    output::print(&reply, globals.json)
}

fn dispatch(command: Command, globals: &Globals) -> Result<Reply> {
    match command {
        Command::Action(action) => globals.send(vec![action.into()]),
        Command::Migrate(args) => migrate::run(args, globals),
        Command::Compare(args) => compare::run(args, globals),
        Command::Openclaw(args) => openclaw::run(args, globals),
        Command::Stats(args) => stats::run(args, globals),
        Command::Log(args) => log::run(args, globals),
        Command::Approvals(command) => approvals::run(command, globals),
        Command::Desktop(command) => desktop::run(command, globals),
        Command::Shutdown => daemon::shutdown(&Home::from_env()?),
        Command::Daemon => daemon::run(),
    }
}
