//! A session's log as steps that can be run again.

use super::{escape_variables, print, print::in_quotes};
use eref_browser::{
    Action, Spelling, Step, Target,
    action::{At, Effect, Workflow, WorkflowChoice},
    log::{Element, Entry},
};

const LONGEST_SIGN_IN: usize = 5;

/// The entries since the session last began, or if there is nothing in them, those of the time before.
pub fn latest_run(entries: &[Entry]) -> &[Entry] {
    let closes = |entry: &Entry| {
        let ends = matches!(
            action(entry),
            Some(Action::Close | Action::Workflow(Workflow { choice: WorkflowChoice::Save { .. } }))
        );
        ends && entry.error.is_none()
    };
    let runs = entries.rsplit(closes).flat_map(|run| run.chunk_by(|_, next| !next.opens_session).rev());
    runs.into_iter().find(|run| !replayed(run).is_empty()).unwrap_or_default()
}

/// The entries that did something, or may have. Reading served to find the way, which the workflow now knows.
/// But a read that no input follows was the session's purpose.
fn replayed(entries: &[Entry]) -> Vec<&Entry> {
    // The steps within a `when` count as steps of their own. Those within a job are that job's.
    let is_own = |at: usize| {
        let mut holders = entries[at..].iter().filter(|later| later.depth < entries[at].depth);
        entries[at].depth == 0
            || holders.next().is_some_and(|it| it.depth == 0 && matches!(action(it), Some(Action::When(_))))
    };
    let counts = |entry: &&Entry| entry.error.as_ref().is_none_or(|error| error.may_have_acted);
    let done: Vec<_> = (0..entries.len())
        .filter(|&at| is_own(at))
        .map(|at| &entries[at])
        .filter(counts)
        .map(|entry| (entry, action(entry)))
        .collect();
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

/// Steps that do again what the entries did, also on a day when the session is signed in or sees no banner.
pub fn lines(entries: &[Entry]) -> Vec<String> {
    let entries = replayed(entries);
    let (mut lines, mut at) = (Vec::new(), 0);
    while let Some(entry) = entries.get(at) {
        if let Some((field, count)) = sign_in(&entries[at..]) {
            let steps: Vec<_> = (at..at + count).flat_map(|at| line(entries[at], at, false)).collect();
            at += count;
            // A form that is filled in again at once has refused the first try.
            if sign_in(&entries[at..]).is_none_or(|(next, _)| next != field) {
                lines.push(format!(
                    "when {} {}",
                    super::quote(&field.to_string()),
                    in_quotes(&steps.join("\n"))
                ));
            }
            continue;
        }
        let follows_input = at > 0
            && sends_input(entries[at - 1])
            && entries[at - 1].url == entry.url
            && !entries[at - 1].dismissed;
        let leads_to_sign_in = entries.get(at + 1).is_some_and(|next| next.url != entry.url)
            && sign_in(&entries[at + 1..]).is_some();
        let is_optional = (entry.dismissed && !follows_input) || leads_to_sign_in || entry.depth > 0;
        lines.extend(line(entry, at, is_optional && sends_input(entry)));
        at += 1;
    }
    lines
}

fn sends_input(entry: &Entry) -> bool {
    action(entry).is_some_and(|action| action.facts().effect == Effect::SendsInput)
}

/// If the entries begin by filling in a form with a password and sending it: its first field, and how many they are.
fn sign_in(entries: &[&Entry]) -> Option<(Target, usize)> {
    let first =
        entries.first().filter(|first| matches!(action(first), Some(Action::Fill(_) | Action::Type(_))))?;
    let on_page = &entries[..entries.iter().take_while(|it| it.url == first.url && sends_input(it)).count()];
    let sends = |entry: &&Entry| matches!(action(entry), Some(Action::Click(_) | Action::Key(_)));
    let secret = on_page.iter().position(|entry| {
        entry.template.is_some()
            || entry.step.action["fill"]["secret"].is_string()
            || entry.elements.iter().any(|it| it.secret)
    })?;
    let count = secret + on_page[secret..].iter().position(sends)? + 1;
    // A form with more to it than a name, a password and a tick box does something else, and must not be skipped.
    let field = lasting(on_page[secret].elements.first()?).0;
    let is_for_record = on_page[count - 1].elements.iter().any(|element| element.within.is_some());
    (count <= LONGEST_SIGN_IN && !is_for_record).then_some((field, count))
}

/// An entry as a step, after any comment on it. `number` tells its variable from those of others.
fn line(entry: &Entry, number: usize, is_optional: bool) -> Vec<String> {
    let (step, mut names) = match &entry.template {
        Some(template) => (&template.step, template.variables.clone()),
        None => (&entry.step, Vec::new()),
    };
    let Some(step) = Step::from_log(step) else {
        return vec!["# check: a step was logged by a newer release of eref".to_owned()];
    };
    let (mut step, doubt) = with_lasting_targets(&step, &entry.elements);
    if let Some(error) = &entry.error {
        let step = print(&step).replace(char::is_control, " ");
        return vec![format!("# check: this ended in {} after its input was sent: {step}", error.code)];
    }
    let mut lines: Vec<_> =
        doubt.map(|doubt| format!("# check: the next step's target {doubt}")).into_iter().collect();
    // A replay that left something out would succeed, and be wrong. So it asks for that.
    let name = format!("TEXT_{}", number + 1);
    if step.action.holds_unlogged() {
        return vec![
            format!("# check: the log does not keep the steps or values of this: {}", print(&step)),
            format!("${{{name}}}"),
        ];
    }
    if entry.clipped {
        lines.push(format!("# check: the next step was too long for the log, so give its text as {name}"));
        match step.action.texts_mut().into_iter().max_by_key(|text| text.len()) {
            Some(text) => *text = format!("${{{name}}}"),
            None => lines.push(format!("${{{name}}}")),
        }
        names.push(name);
    }
    // A replay answers once, at its end, and in the form that it is asked for then.
    (step.options.quiet, step.options.format) = (false, None);
    step.options.if_there |= is_optional && !step.action.targets().is_empty();
    names.sort();
    names.dedup();
    let unescape =
        |line: String, name: &String| line.replace(&format!("$${{{name}}}"), &format!("${{{name}}}"));
    lines.push(names.iter().fold(escape_variables(&print(&step)), unescape));
    lines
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
