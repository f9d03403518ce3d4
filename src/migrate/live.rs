//! Running a workflow to learn which elements its targets mean.

use std::{
    io::{self, IsTerminal},
    process,
};

use eref_adapters::{
    command::Variables,
    migrate::{Observed, StoredStep},
};
use eref_browser::{Action, Code, Error, Result, Target};
use serde_json::Value;

use super::Source;
use crate::cli::{self, Globals};

/// The steps to run: none, if none of them names an element.
fn steps(source: &Source, variables: &Variables) -> Result<Vec<StoredStep>> {
    if !source.document.has_targets() {
        return Ok(Vec::new());
    }
    source.document.steps(variables)
}

/// Lists what would run, and goes on only if a person agrees.
pub fn ask<'a>(sources: impl Iterator<Item = &'a Source>, variables: &Variables) -> Result<()> {
    let mut listing = Vec::new();
    for source in sources {
        let steps = steps(source, variables).unwrap_or_default();
        listing.extend(
            steps.iter().map(|step| format!("{}:{}: {}", source.path.display(), step.line, step.label())),
        );
    }
    if listing.is_empty() {
        return Ok(());
    }
    let warning = format!("--to numeric performs these {} steps on the live page", listing.len());
    if !io::stdin().is_terminal() {
        let error = Error::new(Code::ApprovalRequired, warning, "Add --yes to run them");
        return Err(error.with_detail(listing.join("\n")));
    }
    cli::progress(&format!("{}\n{warning}. Run them? [y/N]", listing.join("\n")));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).map_err(|cause| Error::file("read the answer", &cause))?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Error::new(
            Code::Cancelled,
            "nothing was run or changed",
            "Use --to named, which runs nothing",
        )),
    }
}

/// Runs the file's steps in a new session, where refs count from e1 as they will on a replay.
pub fn observe(source: &Source, variables: &Variables, globals: &Globals) -> Result<Observed> {
    let steps = steps(source, variables)?;
    let Some(first) = steps.first() else { return Ok(Observed::default()) };
    // A workflow that opens no page needs the one that the user's session has open.
    let opens_page = matches!(first.step.action, Action::Open(_) | Action::Navigate(_));
    let own_session = opens_page.then(|| format!("migrate-{}", process::id()));
    let globals = Globals { session: own_session.or(globals.session.clone()), json: true, ..globals.clone() };
    cli::progress(&format!("running {}", source.path.display()));
    let observed = run(&steps, source.document.is_one_batch(), &globals);
    if opens_page {
        globals.send(vec![Action::Close.into()])?;
    }
    observed
}

/// A batch shows less between its steps than separate calls do, so the two number elements differently.
fn run(steps: &[StoredStep], as_batch: bool, globals: &Globals) -> Result<Observed> {
    let mut observed = Observed::default();
    for call in steps.chunks(if as_batch { steps.len() } else { 1 }) {
        let reply = globals.send(call.iter().map(|stored| stored.step.clone()).collect())?;
        let data =
            if call.len() > 1 { reply.data["steps"].as_array().cloned() } else { Some(vec![reply.data]) };
        let data = data.unwrap_or_default();
        if let Some(error) = reply.error {
            let line = call[data.len().min(call.len() - 1)].line;
            return Err(Error { message: format!("line {line}: {}", error.message), ..error });
        }
        for (stored, data) in call.iter().zip(&data) {
            for (position, element) in data["targets"].as_array().into_iter().flatten().enumerate() {
                if let Some((number, named)) = identify(element) {
                    observed.insert(stored, position, number, named);
                }
            }
        }
    }
    Ok(observed)
}

fn identify(element: &Value) -> Option<(u32, Target)> {
    let number = element["ref"].as_str()?.strip_prefix('e')?.parse().ok()?;
    Some((number, element["target"].as_str()?.parse().ok()?))
}
