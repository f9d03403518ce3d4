//! How the work on a control ended, in words. Whatever the page says stays quoted.

use eref_controls::{Failure, Note};
use eref_snapshots::{
    Refs,
    text::{self, quote},
};

use super::{Found, Refusal};
use crate::{Code, Error};

const LISTED_OPTIONS: usize = 20;

pub(super) fn note(note: &Note, control: &Found) -> String {
    let control = control.label();
    match note {
        Note::Changed { holds } => {
            format!("note: the page changed the text; {control} now holds {}", shown(holds))
        }
        Note::Shows { holds } => {
            format!("note: the option was clicked; {control} now shows {}", quote(holds, 80))
        }
        Note::Taken => format!("note: the page took the text once, and emptied {control}"),
        Note::AnyText { value, options } => format!(
            "note: {control} offered {} only once it was typed, and may take any text. Its list showed {}",
            quote(value, 60),
            quoted(options, 30)
        ),
    }
}

/// `cause` is why the tab has gone, if no dialog is open.
pub(super) fn interrupted(control: &Found, cause: Option<Error>) -> Error {
    let what = format!("{} got only a part of its input", control.label());
    match cause {
        Some(cause) => Error { message: format!("{what}: {}", cause.message), ..cause },
        None => Error::new(
            Code::DialogOpen,
            format!("{what}, as a dialog opened"),
            "Answer that, and see what it holds",
        ),
    }
}

pub(super) fn failure(failure: &Failure, control: &Found, refs: &mut Refs) -> Error {
    use Code::{ElementDisabled, ElementUnsuitable, OptionNotFound, TargetAmbiguous, ValueRejected};
    let error = |code, what: &str, hint: &str| Error::new(code, format!("{} {what}", control.label()), hint);
    match failure {
        Failure::Disabled => Refusal::Disabled.to_error(control, 0, refs),
        Failure::Readonly => Refusal::Readonly.to_error(control, 0, refs),
        Failure::TakesNoText => Refusal::Unsuitable.to_error(control, 0, refs),
        Failure::Vanished => error(
            Code::RefStale,
            "or a part of it went away, so the value may be set in part or not at all",
            "Take a `snapshot` to see what it holds",
        ),
        Failure::LineBreak => error(
            ValueRejected,
            "holds one line, so a line break would send the text before it; nothing was typed",
            "Type each line in a step of its own, with `key Enter` after it",
        ),
        Failure::Rejected { holds } => error(
            ValueRejected,
            &format!("did not take the text as given, and now holds {}", shown(holds)),
            "Check the form and length that it expects",
        ),
        Failure::NotKept { holds } => error(
            ValueRejected,
            &format!("did not keep the choice, and now holds {}", quote(holds, 80)),
            "See what the page says about it; it may need a further level, or be a menu that reset itself",
        ),
        Failure::Form { form, holds } => error(
            ValueRejected,
            &format!("takes a {form}, and still holds {}", shown(holds)),
            &format!("Write it like {}", example(form)),
        ),
        Failure::OutOfRange { least, most, holds } => {
            let end = |end: &Option<f64>| end.map_or("any".into(), |end| end.to_string());
            let what =
                format!("goes from {} to {}, and still holds {}", end(least), end(most), quote(holds, 40));
            error(ValueRejected, &what, "Give a value in that range")
        }
        Failure::LostFocus { sent, of } => error(
            Code::RefStale,
            &format!("lost the focus after {sent} of {of} characters, so the rest were not typed"),
            "See what took the focus, or use `fill`, which enters the text at once",
        ),
        Failure::CodeLength { boxes, given } => error(
            ValueRejected,
            &format!("is one of {boxes} boxes, but the code has {given} characters; nothing was entered"),
            "Give the whole code",
        ),
        Failure::CodeRefused { at } => error(
            ValueRejected,
            &format!("is one of a row of boxes, and box {at} did not take its character"),
            "Check the code, and `fill` it again",
        ),
        Failure::NoOptions => {
            error(ElementUnsuitable, "has no options", "Use `click`, or name a select or combobox")
        }
        Failure::NoOption { value, options, chosen } => {
            let chosen = Some(chosen).filter(|chosen| !chosen.is_empty());
            let done = chosen.map(|chosen| format!(", but took {}", quoted(chosen, 40))).unwrap_or_default();
            error(
                OptionNotFound,
                &format!("has no option {}{done}", quote(value, 60)),
                &offer(value, options),
            )
        }
        Failure::Twins { value, values } if !values.is_empty() => error(
            TargetAmbiguous,
            &format!("has {} options called {}", values.len(), quote(value, 40)),
            &format!("Give one's value: {}", quoted(values, 30)),
        ),
        Failure::Twins { value, .. } => error(
            TargetAmbiguous,
            &format!("has several options called {}", quote(value, 40)),
            "Give the levels above it too, or `click` the control and then the option",
        ),
        Failure::OptionDisabled { value } => Error::new(
            ElementDisabled,
            format!("the option {} is disabled", quote(value, 40)),
            "Choose another",
        ),
        Failure::NoDay { value } => error(
            ValueRejected,
            &format!("does not offer {}", quote(value, 40)),
            "Write it like 2026-03-14 or 09:30, or `click` the control to see what it offers",
        ),
        Failure::NoEditor => error(
            ElementUnsuitable,
            "is in a cell that opened no field when it was clicked and double-clicked",
            "Look for an Edit button in its row",
        ),
        Failure::Unreadable => error(
            ElementUnsuitable,
            "is an editor that does not give its whole text",
            "`click` in it, and use `key` and `type` with no target",
        ),
        Failure::WheelStuck => error(
            ValueRejected,
            "did not let its wheel be turned there",
            "Take a `snapshot`, and use `click` or `key`",
        ),
        Failure::Places { count: 0, .. } => error(
            Code::TargetNotFound,
            "does not hold that text",
            "Read it with `get value`; case and spacing count",
        ),
        Failure::Places { count, around } => error(
            TargetAmbiguous,
            &format!("holds that text {count} times"),
            &format!(
                "Add the words around the one you mean{}",
                if around.is_empty() { String::new() } else { format!(": {}", quoted(around, 100)) }
            ),
        ),
    }
}
fn shown(value: &Option<String>) -> String {
    value.as_ref().map_or("something else".into(), |value| quote(value, 120))
}

fn quoted(texts: &[impl AsRef<str>], longest: usize) -> String {
    texts.iter().map(|text| quote(&text::clean(text.as_ref()), longest)).collect::<Vec<_>>().join(", ")
}

/// Lists the options, those that contain the value first.
fn offer(value: &str, options: &[String]) -> String {
    let mut options: Vec<&String> = options.iter().collect();
    options.sort_by_key(|option| !text::fold_case(option).contains(&text::fold_case(value)));
    match options.len() {
        0 => "It showed none; `click` it and take a `snapshot`".into(),
        1..=LISTED_OPTIONS => format!("It has {}", quoted(&options, 60)),
        all => {
            format!("It has {}, and {} more", quoted(&options[..LISTED_OPTIONS], 60), all - LISTED_OPTIONS)
        }
    }
}

fn example(form: &str) -> &'static str {
    match form {
        "date" => "2026-03-14",
        "time" => "09:30",
        "datetime-local" => "2026-03-14T09:30",
        "month" => "2026-03",
        "week" => "2026-W11",
        "color" => "#336699",
        "span" => "20-80",
        _ => "42",
    }
}
