//! The command line: its grammar, and one line of dispatch for each command.

mod habits;
mod help;
#[cfg(test)]
mod reference;
mod run;

use std::{env, process::ExitCode};

use clap::{CommandFactory, Parser, error::ErrorKind};
use eref_adapters::command::habits::may_be_misread;
use eref_browser::{
    Action, Home, Reply, Result,
    action::{Workflow, WorkflowChoice},
};

use crate::{
    approvals,
    cli::{self, Globals},
    compare, daemon, doctor, log, logins, mcp, migrate, openclaw, pairing, secret,
    send::send,
    stats,
};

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
    /// Rewrite skills and scripts for eref: other tools' commands, or legacy refs
    Migrate(migrate::Args),
    /// Compare the token cost of the snapshot formats
    Compare(compare::Args),
    /// Install the plugin in an OpenClaw gateway
    Openclaw(openclaw::Args),
    /// Show what eref has saved in the gateway
    Stats(stats::Args),
    /// Print the action log
    Log(log::Args),
    /// List the sites that each agent has signed in to, or forget them
    Logins(logins::Args),
    /// Store passwords and one-time codes that agents enter without seeing them
    Secret(secret::Args),
    #[command(flatten)]
    Approvals(approvals::Command),
    #[command(flatten)]
    Pairing(pairing::Command),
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
    let wants_json = arguments.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    let parsed = Cli::try_parse_from(&arguments);
    let may_be_habit = match &parsed {
        Ok(Cli { command: Command::Action(action), .. }) => may_be_misread(action),
        Ok(_) => false,
        Err(refusal) => refusal.use_stderr(),
    };
    let habit = if may_be_habit { habits::forgive(&arguments) } else { Ok(None) };
    let (reply, json) = match (habit, parsed) {
        (Err(error), _) => (Err(error), wants_json),
        (Ok(Some((actions, globals))), _) => {
            (globals.check().and_then(|()| act(actions, &globals)), globals.json)
        }
        (_, Ok(Cli { command, globals })) => {
            // The MCP server's standard output carries the protocol and nothing else.
            let json = globals.json && !matches!(command, Command::Mcp(_));
            (globals.check().and_then(|()| dispatch(command, &globals)), json)
        }
        (_, Err(version)) if version.kind() == ErrorKind::DisplayVersion => {
            (Ok(Reply::text(version.render().to_string())), wants_json)
        }
        (_, Err(_)) => (Ok(help::answer(Cli::command(), &arguments)), wants_json),
    };
    cli::print(&reply.unwrap_or_else(Reply::from), json)
}

fn act(mut actions: Vec<Action>, globals: &Globals) -> Result<Reply> {
    if let [Action::Workflow(Workflow { choice: WorkflowChoice::Run { var, .. } })] = &mut actions[..] {
        *var = run::with_environment(var)?;
    }
    if let [Action::Evaluate(evaluate)] = &mut actions[..]
        && evaluate.script == "-"
    {
        evaluate.script = run::read_standard_input()?;
    }
    send(globals, actions.into_iter().map(Into::into).collect())
}

fn dispatch(command: Command, globals: &Globals) -> Result<Reply> {
    match command {
        Command::Action(action) => act(vec![action], globals),
        Command::Run(args) => run::run(args, globals),
        Command::Mcp(args) => mcp::run(args, globals),
        Command::Migrate(args) => migrate::run(args, globals),
        Command::Compare(args) => compare::run(args, globals),
        Command::Openclaw(args) => openclaw::run(args, globals),
        Command::Stats(args) => stats::run(args, globals),
        Command::Log(args) => log::run(args, globals),
        Command::Logins(args) => logins::run(args),
        Command::Secret(args) => secret::run(args),
        Command::Approvals(command) => approvals::run(command, globals),
        Command::Pairing(command) => pairing::run(command, globals),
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
