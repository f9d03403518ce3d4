//! `eref migrate`

mod files;
mod live;
mod report;

use std::path::PathBuf;

use eref_adapters::command::Variables;
use eref_browser::{Error, Reply, Result};
use eref_migrate::{Finding, To};
use files::Source;
pub use files::stored_steps;
pub use report::failing;

use crate::cli::Globals;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Files, or folders to search: Markdown, JSON, JSON5, JSON Lines, YAML, shell and command files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The spelling to write
    #[arg(long, value_enum, default_value_t = Spelling::Named)]
    to: Spelling,
    /// Change the files, instead of printing a diff
    #[arg(long)]
    write: bool,
    /// List the targets that are still in the old spelling, and exit 1 if there are any
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// With --to numeric, run the workflows without asking
    #[arg(long, short)]
    yes: bool,
    /// With --to numeric, a value for ${NAME}
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Spelling {
    /// button[提交]
    Named,
    /// button-提交: the way back
    Legacy,
    /// e2=button[提交], found by running the workflow on the live page
    Numeric,
}

struct Outcome {
    path: PathBuf,
    /// An error means that the file is as it was.
    result: Result<Migrated>,
}

struct Migrated {
    findings: Vec<Finding>,
    diff: String,
}

pub fn run(args: Args, globals: &Globals) -> Result<Reply> {
    if args.check && args.to == Spelling::Numeric {
        return Err(Error::usage(
            "--check runs nothing, so it cannot check numbers",
            "Leave out --to numeric",
        ));
    }
    let variables = Variables::from_assignments(&args.variables)?;
    let found = files::find(&args.paths)?;
    let sources: Vec<_> = found.files.into_iter().map(|path| (Source::read(&path), path)).collect();
    if args.to == Spelling::Numeric && !args.yes {
        live::ask(sources.iter().filter_map(|(source, _)| source.as_ref().ok()), &variables)?;
    }
    let migrate_one = |source: Source| {
        let to = match args.to {
            Spelling::Named => To::Named,
            Spelling::Legacy => To::Legacy,
            Spelling::Numeric => To::Numeric(live::observe(&source, &variables, globals)?),
        };
        let migration = source.document.migrate(&to);
        if let Some(bytes) = source.encode(&migration.text)?.filter(|_| args.write) {
            source.replace(&bytes)?;
        }
        let diff = eref_migrate::diff(&source.path.to_string_lossy(), source.text(), &migration.text);
        Ok(Migrated { findings: migration.findings, diff })
    };
    let outcomes =
        sources.into_iter().map(|(source, path)| Outcome { path, result: source.and_then(migrate_one) });
    let unreadable = found.unreadable.into_iter().map(|(path, error)| Outcome { path, result: Err(error) });
    Ok(report::reply(&outcomes.chain(unreadable).collect::<Vec<_>>(), &found.links, &args, globals.json))
}
