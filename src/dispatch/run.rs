//! `eref run`: a batch of steps.

use std::{
    fs::File,
    io::{self, Read},
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use eref_adapters::{
    command::{self, Parsed, Variables},
    gateway::acts,
};
use eref_browser::{
    Action, Code, Data, Error, Reply, Result, Step,
    action::{Effect, Snapshot},
    decode, limits,
};
use eref_migrate::Kind;

use crate::{cli::Globals, migrate, send::send};

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("source").args(["steps", "file"]).required(true))]
pub struct Args {
    /// Commands separated by `;` or line breaks
    #[arg(allow_hyphen_values = true)]
    steps: Option<String>,
    /// Read the steps from this file (plain, Markdown, JSON or YAML), or with - from standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// Replace ${NAME} in the steps. NAME alone takes the value from the environment
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// The steps are a JSON list of the gateway's act requests, as for `openclaw browser batch`
    #[arg(long, conflicts_with = "var")]
    acts: bool,
    /// Start at this step, on the page as it is, to go on after a failure
    #[arg(long, value_name = "N")]
    from: Option<NonZeroUsize>,
}

/// Each `NAME` as `NAME=VALUE`, with the environment's value.
pub fn with_environment(assignments: &[String]) -> Result<Vec<String>> {
    // It is not quoted, since it may be a secret whose name was forgotten.
    let unset = |_| {
        Error::usage("a --var is neither NAME=VALUE nor a variable of the environment", "Put its name first")
    };
    let whole = |given: &String| match given.contains('=') {
        true => Ok(given.clone()),
        false => std::env::var(given).map(|value| format!("{given}={value}")).map_err(unset),
    };
    assignments.iter().map(whole).collect()
}

pub fn run(args: Args, globals: &Globals) -> Result<Reply> {
    let variables = Variables::from_assignments(&with_environment(&args.var)?)?;
    let text = match &args.file {
        Some(file) if is_document(file) && !args.acts => {
            let stored = migrate::stored_steps(file, &variables)?;
            return perform(stored.into_iter().map(|stored| stored.step).collect(), &args, globals);
        }
        Some(file) if file == Path::new("-") => read_standard_input()?,
        Some(file) => read(&file.display().to_string(), File::open(file))?,
        None => args.steps.clone().unwrap_or_default(),
    };
    if args.acts {
        return perform(acts::steps(&text)?, &args, globals);
    }
    match command::parse_with(&text, &variables)? {
        Parsed::Steps(steps) => perform(steps, &args, globals),
        Parsed::Help(help) => Ok(Reply::text(help)),
    }
}

fn perform(mut steps: Vec<Step>, args: &Args, globals: &Globals) -> Result<Reply> {
    let (first, total) = (args.from.map_or(1, NonZeroUsize::get), steps.len());
    if first > total {
        return Err(Error::usage(format!("there is no step {first}"), format!("Give --from 1 to {total}")));
    }
    let steps = steps.split_off(first - 1);
    let mut reply = send(globals, steps.clone())?;
    // With no page, there is nowhere to go on from.
    if args.file.is_some() && !reply.is_ok() && reply.url.is_some() {
        let done = match &reply.data {
            Data::Steps { steps: done } if steps.len() > 1 => done.len(),
            _ => 0,
        };
        let has_gone = steps.iter().take(done).any(|step| step.action.facts().effect == Effect::Goes);
        // If no step loaded a page, the reply lists only changes, to a page that the reader may not have seen.
        if !has_gone || globals.options.quiet {
            let page = send(globals, vec![Action::Snapshot(Snapshot::default()).into()])?;
            reply.text.extend(page.is_ok().then(|| format!("\n{}", page.text)));
        }
        reply.text += &way_on(first + done, total);
    }
    Ok(reply)
}

/// How to finish a workflow that stopped at step `failed`.
fn way_on(failed: usize, total: usize) -> String {
    let again = format!("to try step {failed} of the file again, repeat this command with --from {failed}");
    let skip = if failed < total {
        format!("; or do that step yourself, and add --from {}", failed + 1)
    } else {
        String::new()
    };
    format!("\nnote: {again}{skip}")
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
