//! The `eref` binary: the command line, and the daemon behind it.

mod approvals;
mod cli;
mod compare;
mod daemon;
mod desktop;
mod dispatch;
mod doctor;
mod log;
mod logins;
mod mcp;
mod migrate;
mod openclaw;
mod pairing;
mod runtime;
mod secret;
mod send;
mod stats;

fn main() -> std::process::ExitCode {
    dispatch::main()
}
