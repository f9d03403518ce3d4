//! The `eref` binary: the command line, and the daemon behind it.

mod approvals;
mod cli;
mod compare;
mod daemon;
mod desktop;
mod doctor;
mod log;
mod mcp;
mod migrate;
mod openclaw;
mod stats;

fn main() -> std::process::ExitCode {
    cli::main()
}
