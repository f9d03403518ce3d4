//! `eref run`: a batch of steps.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use eref_adapters::command::{self, Parsed, Variables};
use eref_browser::{Error, Reply, Result, decode};

use super::Globals;

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("source").args(["steps", "file"]).required(true))]
pub struct Args {
    /// Commands separated by `;` or line breaks
    #[arg(allow_hyphen_values = true)]
    steps: Option<String>,
    /// Read the steps from this file, or with - from standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// Replace ${NAME} in the steps
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Reply> {
    let text = args.file.as_deref().map_or_else(|| Ok(args.steps.unwrap_or_default()), read)?;
    match command::parse_with(&text, &Variables::from_assignments(&args.var)?)? {
        Parsed::Steps(steps) => globals.send(steps),
        Parsed::Help(help) => Ok(Reply::text(help)),
    }
}

fn read(file: &Path) -> Result<String> {
    if file != Path::new("-") {
        return Ok(decode::file(file)?.text);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(|cause| Error::file("read standard input", &cause))?;
    Ok(decode::text(&bytes)?.text)
}
