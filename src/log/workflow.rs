//! A session's log as steps that can be run again.

use eref_adapters::command;
use eref_browser::{
    Action, Code, Error, Reply, Result, Spelling, Step, Target,
    action::{At, Effect},
    log::{Element, Entry},
};
use serde_json::json;

/// The entries since the session last began, or if there is nothing in them, those of the time before.
pub fn latest_run(entries: &[Entry]) -> &[Entry] {
    let closes = |entry: &Entry| action(entry) == Some(Action::Close) && entry.error.is_none();
    let runs = entries.rsplit(closes).flat_map(|run| run.chunk_by(|_, next| !next.opens_session).rev());
    runs.into_iter().find(|run| !replayed(run).is_empty()).unwrap_or_default()
}

/// The entries that did something, or may have. Reading served to find the way, which the workflow now knows.
/// But a read that no input follows was the session's purpose.
fn replayed(entries: &[Entry]) -> Vec<&Entry> {
    let counts = |entry: &&Entry| entry.error.as_ref().is_none_or(|error| error.may_have_acted);
    let done: Vec<_> = entries.iter().filter(counts).map(|entry| (entry, action(entry))).collect();
    let last =
        |is_it: fn(&Action) -> bool| done.iter().rposition(|(_, action)| action.as_ref().is_some_and(is_it));
    let answer = last(|it| it.facts().effect == Effect::Reads && !matches!(it, Action::Wait(_)))
        .filter(|&read| last(|it| it.facts().effect == Effect::SendsInput) < Some(read));
    let is_kept = |at: usize, action: &Action| {
        // An answer that was kept is logged again where its dialog opened.
        let is_kept_answer = matches!(action, Action::Dialog(dialog) if dialog.next);
        (!action.only_reads() && !is_kept_answer)
            || matches!(action, Action::Wait(_))
            || action.writes_file()
            || Some(at) == answer
    };
    let kept =
        done.iter().enumerate().filter(|(at, (_, action))| action.as_ref().is_none_or(|it| is_kept(*at, it)));
    kept.map(|(_, (entry, _))| *entry).collect()
}

fn action(entry: &Entry) -> Option<Action> {
    Step::from_log(&entry.step).map(|step| step.action)
}

pub fn print(entries: &[Entry], session: &str) -> Result<Reply> {
    let mut variables = Vec::new();
    let mut lines = Vec::new();
    for entry in replayed(entries) {
        let (step, names) = match &entry.template {
            Some(template) => (&template.step, template.variables.as_slice()),
            None => (&entry.step, &[][..]),
        };
        let Some(step) = Step::from_log(step) else {
            lines.push("# check: a step was logged by a newer release of eref".to_owned());
            continue;
        };
        let (mut step, doubt) = with_lasting_targets(&step, &entry.elements);
        if let Some(error) = &entry.error {
            let step = command::print(&step).replace(char::is_control, " ");
            lines.push(format!("# check: this ended in {} after its input was sent: {step}", error.code));
            continue;
        }
        let mut names = names.to_vec();
        // A replay that left the text out would succeed, and be wrong.
        if entry.clipped {
            let name = format!("TEXT_{}", lines.len() + 1);
            lines
                .push(format!("# check: the next step was too long for the log, so give its text as {name}"));
            match step.action.texts_mut().into_iter().max_by_key(|text| text.len()) {
                Some(text) => *text = format!("${{{name}}}"),
                None => lines.push(format!("{} ${{{name}}}", step.action.name())),
            }
            names.push(name);
        }
        lines.extend(doubt.map(|doubt| format!("# check: the next step's target {doubt}")));
        // A replay answers once, at its end, and in the form that it is asked for then.
        (step.options.quiet, step.options.format) = (false, None);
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

/// `step` with the most durable target for each of its elements, and what may still go wrong with one.
pub fn with_lasting_targets(step: &Step, elements: &[Element]) -> (Step, Option<&'static str>) {
    let mut step = step.clone();
    let (mut doubt, mut places) = (None, Vec::new());
    let places_taken = step.action.places_mut().len();
    for (index, (target, row)) in step.action.targets_and_rows_mut().into_iter().enumerate() {
        let element = elements.get(index);
        if let Target::Point { .. } = target {
            // Only a command with `--at` cares where in the element the point was.
            match element.and_then(|element| place_in(element, index < places_taken)) {
                Some(Some(place)) => {
                    places.push((index, place));
                    doubt = Some("has a place in it, where something else may come to be");
                }
                Some(None) => {}
                None => {
                    doubt = Some("is a place on the screen");
                    continue;
                }
            }
        }
        match (&*target, element) {
            // Its author chose it to last, or there is nothing better.
            (Target::Dom { nth: None, .. }, _) | (Target::Named { number: None, .. }, None) => {}
            (_, None) => doubt = Some("could not be named"),
            (_, Some(element)) => {
                let (lasting, within, its_doubt) = lasting(element);
                *target = lasting;
                doubt = doubt.or(its_doubt);
                match row {
                    Some(row) => *row = within,
                    None if within.is_some() => doubt = Some("has twins"),
                    None => {}
                }
            }
        }
    }
    for (index, place) in places {
        *step.action.places_mut()[index] = Some(place);
    }
    (step, doubt)
}

/// The `--at` that a point needs, if any, to go by its element. `None` if it must stay a point.
fn place_in(element: &Element, takes_place: bool) -> Option<Option<At>> {
    match element.durable.as_ref()?.at.as_ref().filter(|_| takes_place) {
        Some(place) => place.parse().ok().map(Some),
        None => Some(None),
    }
}

/// The element's target and `--in`. Without a durable one, as in older logs, it goes by its role and name.
fn lasting(element: &Element) -> (Target, Option<String>, Option<&'static str>) {
    if let Some((durable, target)) =
        element.durable.as_ref().and_then(|it| Some((it, it.target.parse().ok()?)))
    {
        return (target, durable.within.clone(), None);
    }
    let Element { role, name, within, nth, .. } = element.clone();
    let doubt = nth
        .map(|_| "goes by its position among twins")
        .or(name.ends_with('…').then_some("has a clipped name"));
    (Target::Named { role, name, nth, number: None, spelling: Spelling::Named }, within, doubt)
}
