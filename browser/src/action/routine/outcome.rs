//! What a routine has to report, in words. The page sends only facts, so that its text stays quoted.

use eref_snapshots::text::{self, quote};
use serde::Deserialize;

use crate::{
    Code, Error,
    stage::{Found, Refusal},
};

const LISTED_OPTIONS: usize = 20;
/// As in `page/secrets.js`.
const MASK: &str = "***";

/// It worked, but not quite as one would assume.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(super) enum Note {
    Changed { holds: String },
    Shows { holds: String },
    Taken,
    AnyText { value: String, options: Vec<String> },
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(super) enum Failure {
    Rejected { holds: String },
    NotKept { holds: String },
    Form { form: String, holds: String },
    OutOfRange { least: Option<f64>, most: Option<f64>, holds: String },
    LostFocus { sent: usize, of: usize },
    NoFocus,
    CodeLength { boxes: usize, given: usize },
    CodeRefused { at: usize },
    NoOptions,
    NoOption { value: String, options: Vec<String>, chosen: Option<Vec<String>> },
    Twins { value: String, values: Option<Vec<String>> },
    OptionDisabled { value: String },
    NoDay { value: String },
    NoEditor,
    Unreadable,
    Stuck { what: String },
    Places { count: usize, around: Vec<String> },
}

impl Note {
    pub fn line(&self, control: &Found) -> String {
        let control = control.label();
        match self {
            Note::Changed { holds } => {
                format!("note: the page changed the text; {control} now holds {}", shown(holds))
            }
            Note::Shows { holds } => {
                format!("note: the option was clicked; {control} now shows {}", quote(holds, 80))
            }
            Note::Taken => format!("note: the page took the text once, and emptied {control}"),
            Note::AnyText { value, options } => format!(
                "note: {control} takes any text, and got {} as typed. Its list showed {}",
                quote(value, 60),
                quoted(&options[..options.len().min(LISTED_OPTIONS)], 30)
            ),
        }
    }
}

impl Failure {
    pub fn to_error(&self, control: &Found) -> Error {
        use Code::{ElementDisabled, ElementUnsuitable, OptionNotFound, TargetAmbiguous, ValueRejected};
        let error =
            |code, what: &str, hint: &str| Error::new(code, format!("{} {what}", control.label()), hint);
        match self {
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
                &format!("takes a {form}, and still holds {}", quote(holds, 40)),
                &format!("Write it like {}", example(form)),
            ),
            Failure::OutOfRange { least, most, holds } => {
                let end = |end: &Option<f64>| end.map_or("any".into(), |end| end.to_string());
                let what =
                    format!("goes from {} to {}, and still holds {}", end(least), end(most), shown(holds));
                error(ValueRejected, &what, "Give a value in that range")
            }
            Failure::LostFocus { sent, of } => error(
                Code::RefStale,
                &format!("lost the focus after {sent} of {of} characters, so the rest were not typed"),
                "See what took the focus, or use `fill`, which enters the text at once",
            ),
            Failure::NoFocus => no_focus(),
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
                let chosen = chosen.as_deref().filter(|chosen| !chosen.is_empty());
                let done =
                    chosen.map(|chosen| format!(", but took {}", quoted(chosen, 40))).unwrap_or_default();
                error(
                    OptionNotFound,
                    &format!("has no option {}{done}", quote(value, 60)),
                    &offer(value, options),
                )
            }
            Failure::Twins { value, values: Some(values) } => error(
                TargetAmbiguous,
                &format!("has {} options called {}", values.len(), quote(value, 40)),
                &format!("Give one's value: {}", quoted(values, 30)),
            ),
            Failure::Twins { value, values: None } => error(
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
            Failure::Stuck { what } => error(
                ValueRejected,
                &format!("did not let its {} be moved there", text::clean(what)),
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
}

pub(in crate::action) fn no_focus() -> Error {
    Error::new(
        Code::TargetNotFound,
        "no control has the focus",
        "`click` one first, or name it: `type TARGET TEXT`",
    )
}

/// A refusal that came when the control had already been opened or changed.
pub(super) fn broken_off(control: &Found, refusal: &Refusal) -> Error {
    let (code, why) = match refusal {
        Refusal::Changed => (Code::RefStale, "changed under the pointer or the keys"),
        Refusal::Readonly => {
            let what = format!("{} is read-only, and a click on it opened no picker", control.label());
            return Error::new(Code::ElementDisabled, what, "Look for a button beside it");
        }
        Refusal::Disabled => (Code::ElementDisabled, "has been disabled"),
        Refusal::Unsuitable => (Code::ElementUnsuitable, "opened nothing that takes the value"),
        _ => (Code::ElementCovered, "has a part that cannot be reached"),
    };
    let what = format!("{} {why}, so the value may be set in part or not at all", control.label());
    Error::new(code, what, "Take a `snapshot` to see what it holds")
}

fn shown(value: &str) -> String {
    if value == MASK { "something else".into() } else { quote(value, 120) }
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
