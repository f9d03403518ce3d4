//! The command line: its grammar, and one line of dispatch for each command.

mod globals;
mod help;
mod output;
#[cfg(test)]
mod reference;
mod run;

use std::{env, process::ExitCode};

use clap::{CommandFactory, Parser};
use eref_browser::{Action, Home, Reply, Result};
pub use globals::Globals;
pub use output::progress;

use crate::{approvals, compare, daemon, desktop, doctor, log, mcp, migrate, openclaw, stats};

/// Read and work a web page in few tokens, and never act on the wrong element
#[derive(Debug, Parser)]
#[command(name = "eref", bin_name = "eref", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Debug, clap::Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(flatten)]
    Action(Action),
    /// Run several commands as one batch, stopping at the first failure
    Run(run::Args),
    /// Serve the browser to MCP clients
    Mcp(mcp::Args),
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
    /// Check that this machine has what eref needs
    Doctor(doctor::Args),
    /// Print the completion script for a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Close the browser and end the daemon
    Shutdown,
    #[command(hide = true)]
    Daemon,
}

pub fn main() -> ExitCode {
    // Before an upgrade can replace the executable.
    daemon::own_build();
    let arguments: Vec<_> = env::args_os().collect();
    let Ok(Cli { command, globals }) = Cli::try_parse_from(&arguments) else {
        let json = arguments.iter().take_while(|word| *word != "--").any(|word| word == "--json");
        return output::print(&help::answer(Cli::command(), &arguments), json);
    };
    // The MCP server's standard output carries the protocol and nothing else.
    let json = globals.json && !matches!(command, Command::Mcp(_));
    let reply = globals.check().and_then(|()| dispatch(command, &globals));
    output::print(&reply.unwrap_or_else(Reply::from), json)
}

fn dispatch(command: Command, globals: &Globals) -> Result<Reply> {
    match command {
        Command::Action(action) => globals.send(vec![action.into()]),
        Command::Run(args) => run::run(args, globals),
        Command::Mcp(args) => mcp::run(args, globals),
        Command::Migrate(args) => migrate::run(args, globals),
        Command::Compare(args) => compare::run(args, globals),
        Command::Openclaw(args) => openclaw::run(args, globals),
        Command::Stats(args) => stats::run(args, globals),
        Command::Log(args) => log::run(args, globals),
        Command::Approvals(command) => approvals::run(command, globals),
        Command::Desktop(command) => desktop::run(command, globals),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions { shell } => Ok(completions(shell)),
        Command::Shutdown => daemon::shutdown(&Home::from_env()?),
        Command::Daemon => daemon::run(),
    }
}

fn completions(shell: clap_complete::Shell) -> Reply {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "eref", &mut script);
    Reply::text(String::from_utf8_lossy(&script))
}
