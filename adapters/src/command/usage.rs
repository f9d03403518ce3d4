//! Clap's errors as one line.

use std::error::Error as _;

use clap::error::{ContextKind, ErrorKind};
use eref_browser::Error;
use eref_snapshots::text;

/// `error` as a one-line `USAGE` error. `hint` is the next step, unless the error knows a better one.
pub fn usage_error(error: &clap::Error, hint: &str) -> Error {
    if let Some(own) = error.source().and_then(|source| source.downcast_ref::<Error>()) {
        return own.clone();
    }
    let context = |kind| error.get(kind).map(|value| value.to_string()).filter(|value| !value.is_empty());
    let shown = |kind| text::clip(&context(kind).unwrap_or_default(), 60);
    let (argument, value) = (shown(ContextKind::InvalidArg), shown(ContextKind::InvalidValue));
    let argument = argument.replace(['<', '>'], "");
    let message = match error.kind() {
        ErrorKind::InvalidValue if value.is_empty() => format!("{argument} needs a value"),
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => {
            let choices =
                context(ContextKind::ValidValue).map(|choices| format!("expected one of {choices}"));
            let reason = choices.or(error.source().map(|source| source.to_string()));
            format!("\"{value}\" is not valid for {argument}: {}", reason.as_deref().unwrap_or("wrong value"))
        }
        ErrorKind::UnknownArgument if argument.starts_with('-') => format!("unknown flag {argument}"),
        ErrorKind::UnknownArgument => {
            format!(
                "\"{}\" is one word too many; a value with spaces needs quotes",
                shown(ContextKind::InvalidArg)
            )
        }
        ErrorKind::InvalidSubcommand => {
            format!("unknown command \"{}\"", shown(ContextKind::InvalidSubcommand))
        }
        ErrorKind::MissingRequiredArgument => format!("missing {argument}"),
        ErrorKind::MissingSubcommand | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            "the command is incomplete".into()
        }
        _ => {
            let rendered = error.render().to_string();
            let paragraph = rendered.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            text::clip(&text::clean(paragraph), 200)
        }
    };
    let likely = [ContextKind::SuggestedSubcommand, ContextKind::SuggestedArg, ContextKind::SuggestedValue];
    match likely.into_iter().find_map(context) {
        Some(names) => {
            Error::usage(message, format!("Try `{}`", names.rsplit(", ").next().unwrap_or(&names)))
        }
        None => Error::usage(message, hint),
    }
}
