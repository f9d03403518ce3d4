//! Another tool's command line, given to eref in the shell.

use std::ffi::OsString;

use clap::Parser;
use eref_adapters::command::{habits, split::Word};
use eref_browser::{Action, Error, Result};

use super::{Cli, Command};
use crate::cli::Globals;

/// The actions that `arguments` stand for, if they are a habit with one meaning.
pub fn forgive(arguments: &[OsString]) -> Result<Option<(Vec<Action>, Globals)>> {
    let parse = |step: Vec<Word>| {
        let words = ["eref".to_owned()].into_iter().chain(step.into_iter().map(|word| word.text));
        match Cli::try_parse_from(words) {
            Ok(Cli { command: Command::Action(action), globals }) => Some((action, globals)),
            _ => None,
        }
    };
    Ok(habits::respellings(&words(arguments))?.into_iter().find_map(|steps| {
        let (actions, mut globals): (_, Vec<_>) = steps.into_iter().map(parse).collect::<Option<_>>()?;
        Some((actions, globals.pop()?))
    }))
}

pub fn teach(arguments: &[OsString], error: Error) -> Error {
    habits::teach(&words(arguments), error)
}

fn words(arguments: &[OsString]) -> Vec<Word> {
    arguments.iter().skip(1).map(|word| Word::verbatim(word.to_string_lossy())).collect()
}
