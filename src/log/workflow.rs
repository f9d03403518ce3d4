//! A session's log as steps that can be run again.

use eref_adapters::command;
use eref_browser::{
    Action, Code, Error, Reply, Result, Spelling, Step, Target,
    action::Effect,
    log::{Element, Entry},
};
use serde_json::json;

/// The entries between the last two times that the session was closed, or since the last.
pub fn latest_run(entries: &[Entry]) -> &[Entry] {
    let closes = |entry: &Entry| action(entry) == Some(Action::Close) && entry.error.is_none();
    entries.rsplit(closes).find(|run| run.iter().any(is_replayed)).unwrap_or_default()
}

/// Looking around served to find the targets, which the workflow now names.
fn is_replayed(entry: &Entry) -> bool {
    entry.error.is_none() && action(entry).is_none_or(|action| action.facts().effect != Effect::Explores)
}

fn action(entry: &Entry) -> Option<Action> {
    Step::from_log(&entry.step).map(|step| step.action)
}

pub fn print(entries: &[Entry], session: &str) -> Result<Reply> {
    let mut variables = Vec::new();
    let mut lines = Vec::new();
    for entry in entries.iter().filter(|entry| is_replayed(entry)) {
        let (step, names) = match &entry.template {
            Some(template) => (&template.step, template.variables.as_slice()),
            None => (&entry.step, &[][..]),
        };
        let Some(step) = Step::from_log(step) else {
            lines.push("# check: a step was logged by a newer release of eref".to_owned());
            continue;
        };
        if entry.clipped {
            lines.push(format!("# check: a step ({}) was too long for the log", step.action.name()));
            continue;
        }
        let (step, is_exact) = with_named_targets(&step, &entry.elements);
        if !is_exact {
            lines.push("# check: the next step's target could not be named exactly".to_owned());
        }
        let mut line = command::escape_variables(&command::print(&step));
        for (index, name) in names.iter().enumerate() {
            if !names[..index].contains(name) {
                line = line.replace(&format!("$${{{name}}}"), &format!("${{{name}}}"));
            }
            if !variables.contains(name) {
                variables.push(name.clone());
            }
        }
        lines.push(line);
    }
    if lines.is_empty() {
        let message = format!("the log holds nothing to replay for session \"{session}\"");
        return Err(Error::new(
            Code::NoPage,
            message,
            "Name the session with --session; `eref log` shows them",
        ));
    }
    let assignments: String = variables.iter().map(|name| format!(" --var {name}=…")).collect();
    let text = format!("# eref run --file FILE{assignments}\n{}", lines.join("\n"));
    Ok(Reply::text(text).with_data(json!({"variables": variables})))
}

/// `step` with each ref replaced by the name of the element that it was, and whether that lost nothing.
pub fn with_named_targets(step: &Step, elements: &[Element]) -> (Step, bool) {
    let mut step = step.clone();
    let has_row = step.action.within_mut().is_some();
    let mut is_exact = true;
    let mut row = None;
    for (index, target) in step.action.targets_mut().into_iter().enumerate() {
        match (&*target, elements.get(index)) {
            (Target::Dom { .. } | Target::Point { .. }, _) | (Target::Named { number: None, .. }, None) => {}
            (_, None) => is_exact = false,
            (_, Some(Element { role, name, within, nth, .. })) => {
                is_exact &= !name.ends_with('…');
                let (role, name) = (role.clone(), name.clone());
                *target = Target::Named { role, name, nth: *nth, number: None, spelling: Spelling::Named };
                // `--in` narrows the first target only.
                if index == 0 && has_row {
                    row = Some(within.clone());
                } else if within.is_some() {
                    is_exact = false;
                }
            }
        }
    }
    if let (Some(slot), Some(row)) = (step.action.within_mut(), row) {
        *slot = row;
    }
    (step, is_exact)
}
