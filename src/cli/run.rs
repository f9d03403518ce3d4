//! `eref run`: a batch of steps.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use eref_adapters::command::{self, Parsed, Variables};
use eref_browser::{Code, Error, Reply, Result, decode, limits};
use eref_migrate::Kind;

use super::Globals;
use crate::migrate;

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("source").args(["steps", "file"]).required(true))]
pub struct Args {
    /// Commands separated by `;` or line breaks
    #[arg(allow_hyphen_values = true)]
    steps: Option<String>,
    /// Read the steps from this file (plain, Markdown, JSON or YAML), or with - from standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// Replace ${NAME} in the steps
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Reply> {
    let variables = Variables::from_assignments(&args.var)?;
    let text = match &args.file {
        Some(file) if is_document(file) => {
            let stored = migrate::stored_steps(file, &variables)?;
            return globals.send(stored.into_iter().map(|stored| stored.step).collect());
        }
        Some(file) if file == Path::new("-") => read_standard_input()?,
        Some(file) => read(&file.display().to_string(), File::open(file))?,
        None => args.steps.unwrap_or_default(),
    };
    match command::parse_with(&text, &variables)? {
        Parsed::Steps(steps) => globals.send(steps),
        Parsed::Help(help) => Ok(Reply::text(help)),
    }
}

/// Whether the steps stand among other things, where `migrate` and `compare` find them too.
fn is_document(file: &Path) -> bool {
    matches!(Kind::of_name(file), Some(Kind::Markdown | Kind::Json | Kind::JsonLines | Kind::Yaml))
}

pub fn read_standard_input() -> Result<String> {
    read("standard input", Ok(io::stdin()))
}

fn read(name: &str, source: io::Result<impl Read>) -> Result<String> {
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(limits::COMMAND_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::file(format_args!("read {name}"), &cause))?;
    if bytes.len() > limits::COMMAND_BYTES {
        let message = format!("{name} is larger than {} MiB", limits::COMMAND_BYTES >> 20);
        return Err(Error::new(Code::InputTooLarge, message, "Run it in parts"));
    }
    let named = |error: Error| Error::new(error.code, format!("{name}: {}", error.message), error.hint);
    Ok(decode::text(&bytes).map_err(named)?.text)
}
