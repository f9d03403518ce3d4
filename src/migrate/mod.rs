//! `eref migrate`

mod files;
mod live;
mod report;
mod tools;

use std::path::PathBuf;

use eref_adapters::command::Variables;
use eref_browser::{Error, Reply, Result};
use eref_migrate::{Finding, To, tools::Outcome::Translated};
use files::Source;
pub use files::stored_steps;
pub use report::failing;

use crate::cli::Globals;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Files, or folders to search: Markdown, JSON, JSON5, JSON Lines, YAML, shell and command files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Translate the command lines of agent-browser, playwright-cli and `openclaw browser`
    #[arg(long, conflicts_with_all = ["to", "yes", "variables"])]
    tool: bool,
    /// The spelling to write for targets
    #[arg(long, value_enum, default_value_t = Spelling::Named)]
    to: Spelling,
    /// Change the files, instead of printing a diff
    #[arg(long)]
    write: bool,
    /// List what is still to convert, and exit 1 if there is any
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
    /// How many command lines `--tool` would translate.
    foreign_lines: usize,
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
    if args.tool {
        return Ok(tools::run(found, &args, globals.json));
    }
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
        let migration = source.document()?.migrate(&to);
        let foreign = eref_migrate::tools::translate(source.kind, source.text()).notes;
        let foreign_lines = foreign.iter().filter(|note| note.outcome == Translated).count();
        Ok(Migrated {
            findings: migration.findings,
            diff: source.change_to(&migration.text, args.write)?,
            foreign_lines,
        })
    };
    let outcomes =
        sources.into_iter().map(|(source, path)| Outcome { path, result: source.and_then(migrate_one) });
    let unreadable = found.unreadable.into_iter().map(|(path, error)| Outcome { path, result: Err(error) });
    Ok(report::reply(&outcomes.chain(unreadable).collect::<Vec<_>>(), &found.links, &args, globals.json))
}
