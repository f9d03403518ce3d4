//! Running a workflow to learn which elements its targets mean.

use std::{
    io::{self, IsTerminal},
    process,
};

use eref_adapters::command::Variables;
use eref_browser::{Action, Code, Error, Ref, Result, Target, TargetData};
use eref_migrate::{Observed, StoredStep};
use eref_snapshots::Format;

use super::Source;
use crate::{
    cli::{self, Globals},
    send::send,
};

/// The steps to run: none, if none of them names an element.
fn steps(source: &Source, variables: &Variables) -> Result<Vec<StoredStep>> {
    let document = source.document()?;
    if document.has_targets() { document.steps(variables) } else { Ok(Vec::new()) }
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
    let observed = run(&steps, &globals);
    if opens_page {
        send(&globals, vec![Action::Close.into()])?;
    }
    observed
}

/// Goes call by call, since an element gets its number when a reply shows it.
fn run(steps: &[StoredStep], globals: &Globals) -> Result<Observed> {
    // Showing more than the workflow does would change what its bare numbers mean.
    let mut targets = steps.iter().flat_map(|stored| stored.step.action.targets());
    let has_bare_refs = targets.any(|target| matches!(target, Target::Ref { .. }));
    let mut observed = Observed::default();
    for stored in steps {
        let mut step = stored.step.clone();
        if !has_bare_refs {
            (step.options.quiet, step.options.format) = (false, Some(Format::Compact));
        }
        let reply = send(globals, vec![step])?;
        if let Some(error) = reply.error {
            return Err(Error { message: format!("line {}: {}", stored.line, error.message), ..error });
        }
        for (position, target) in stored.step.action.targets().iter().enumerate() {
            match reply.data.targets().get(position) {
                Some(TargetData { r#ref: Some(Ref(number)), target, .. }) => {
                    observed.insert(stored, position, *number, target.clone())
                }
                _ if matches!(target, Target::Named { .. }) => {
                    cli::progress(&format!(
                        "line {}: the run gave {target} no number, so it gets none",
                        stored.line
                    ));
                }
                _ => {}
            }
        }
    }
    Ok(observed)
}
