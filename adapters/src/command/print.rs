//! A step as the text that parses to it, derived from the declarations.

use std::time::Duration;

use clap::{Arg, Command};
use eref_browser::{Step, Target};
use serde::Deserialize;
use serde_json::Value;

use super::{call::takes_target, grammar::GRAMMAR, split};

/// The inverse of [`parse`](super::parse). It is one line, unless a value has several.
pub fn print(step: &Step) -> String {
    let mut words = Vec::new();
    print_choice(&GRAMMAR, &serde_json::to_value(&step.action).unwrap_or_default(), &mut words);
    print_arguments(
        GRAMMAR.get_arguments(),
        &serde_json::to_value(&step.options).unwrap_or_default(),
        &mut words,
    );
    words.join(" ")
}

/// Prints the subcommand of `parent` that `choice`, a serialised enum, stands for.
fn print_choice(parent: &Command, choice: &Value, words: &mut Vec<String>) {
    let (name, fields) = match choice {
        Value::String(name) => (name, &Value::Null),
        _ => match choice.as_object().and_then(|variant| variant.iter().next()) {
            Some(variant) => variant,
            None => return,
        },
    };
    let Some(command) = parent.find_subcommand(name) else { return };
    words.push(name.clone());
    print_arguments(command.get_positionals(), fields, words);
    print_arguments(
        command.get_arguments().filter(|arg| !arg.is_positional() && !arg.is_global_set()),
        fields,
        words,
    );
    for inner in fields.as_object().into_iter().flat_map(|fields| fields.values()) {
        print_choice(command, inner, words);
    }
}

fn print_arguments<'a>(args: impl Iterator<Item = &'a Arg>, fields: &Value, words: &mut Vec<String>) {
    for arg in args {
        // Flattened arguments are one level down.
        let id = arg.get_id().as_str();
        let value = fields.get(id).or_else(|| fields.as_object()?.values().find_map(|inner| inner.get(id)));
        let values = match value {
            None | Some(Value::Null | Value::Bool(false)) => continue,
            _ if id == "text" && fields.get("secret").is_some() => continue,
            Some(Value::Bool(true)) => &[],
            Some(Value::Array(values)) => values.as_slice(),
            Some(value) => std::slice::from_ref(value),
        };
        let flag = arg.get_long().map(|long| format!("--{long}"));
        words.extend(flag.clone().filter(|_| value == Some(&Value::Bool(true))));
        words.extend(
            values.iter().flat_map(|value| flag.clone().into_iter().chain([print_value(arg, value)])),
        );
    }
}

fn print_value(arg: &Arg, value: &Value) -> String {
    if let Some(target) = takes_target(arg).then(|| Target::deserialize(value).ok()).flatten() {
        return quote(&target.to_string());
    }
    match value {
        Value::String(text) if matches!(arg.get_id().as_str(), "script" | "selector" | "steps") => {
            in_quotes(text)
        }
        Value::String(text) => quote(text),
        Value::Object(fields) => match Duration::deserialize(value) {
            Ok(time) => format!("{}s", time.as_secs_f64()),
            Err(_) => fields.values().map(Value::to_string).collect(),
        },
        _ => value.to_string(),
    }
}

/// `word`, in quotes unless it reads as itself whatever follows it.
pub fn quote(word: &str) -> String {
    let probe = format!("x {word} y] z”");
    let statements = split::split(&probe);
    let reads_as_itself =
        matches!(&statements[..], [step] if step.words.len() == 4 && step.words[1].text == word);
    if reads_as_itself && !word.starts_with('-') { word.into() } else { in_quotes(word) }
}

pub(super) fn in_quotes(word: &str) -> String {
    if word.contains(['"', '\\']) && !word.contains('\'') {
        format!("'{word}'")
    } else {
        format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""))
    }
}
