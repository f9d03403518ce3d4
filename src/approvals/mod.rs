//! `eref approve` and `eref deny`

use eref_browser::{Home, Reply, Result, policy::approvals};
use serde_json::json;

use crate::cli::Globals;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Let an action that waits for a person go ahead
    Approve(Which),
    /// Refuse an action that waits for a person
    Deny(Which),
}

#[derive(Debug, clap::Args)]
pub struct Which {
    /// The id from APPROVAL_REQUIRED; leave it out to list what is waiting
    id: Option<String>,
}

pub fn run(command: Command, _globals: &Globals) -> Result<Reply> {
    let home = Home::from_env()?;
    let (Command::Approve(which) | Command::Deny(which)) = &command;
    let Some(id) = &which.id else { return Ok(list(&home)) };
    let approved = matches!(command, Command::Approve(_));
    let approval = approvals::answer(&home, id, approved)?;
    let verdict = if approved { "approved: it runs once, when the step is repeated" } else { "denied" };
    Ok(Reply::text(format!("{}\n{verdict}", approval.question)).with_data(json!(approval)))
}

fn list(home: &Home) -> Reply {
    let waiting = approvals::pending(home);
    let lines: Vec<_> = waiting
        .iter()
        .map(|approval| format!("{}  {}  {}", approval.id, approval.session, approval.question))
        .collect();
    let text = if lines.is_empty() { "Nothing is waiting for approval.".into() } else { lines.join("\n") };
    Reply::text(text).with_data(json!(waiting))
}
