//! One step's words, read by clap.

use clap::{Arg, ArgAction, Args, Command, FromArgMatches, Subcommand};
use eref_browser::{Action, Error, Options, Result, Step};
use eref_snapshots::text;
use once_cell::sync::Lazy;

use super::{Parsed, call::Call, habits, help, split::Word, usage::usage_error};

const SHELL_COMMANDS: &str = "migrate compare stats log logins approve deny mcp openclaw pair devices serve connect \
    doctor shutdown completions run";

pub(crate) static GRAMMAR: Lazy<Command> = Lazy::new(|| {
    let help = Arg::new("help").long("help").short('h').global(true).action(ArgAction::SetTrue);
    let root =
        Command::new("eref").no_binary_name(true).disable_help_flag(true).disable_help_subcommand(true);
    let mut grammar = Action::augment_subcommands(Options::augment_args(root)).arg(help);
    grammar.build();
    grammar
});

/// Reads one step, in eref's spelling or by a habit from another tool.
pub(super) fn read(words: &[Word]) -> Result<Parsed> {
    let own = read_own(words);
    let is_plain = match &own {
        Ok(Parsed::Steps(steps)) => !habits::may_be_misread(&steps[0].action),
        other => other.is_ok(),
    };
    if is_plain {
        return own;
    }
    let step = |words: &Vec<Word>| match read_own(words) {
        Ok(Parsed::Steps(mut steps)) => steps.pop(),
        _ => None,
    };
    match habits::respellings(words)?.iter().find_map(|steps| steps.iter().map(step).collect()) {
        Some(steps) => Ok(Parsed::Steps(steps)),
        None => own.map_err(|error| habits::teach(words, error)),
    }
}

pub(super) fn read_own(words: &[Word]) -> Result<Parsed> {
    let call = Call::sort_loosely(words);
    if let Some(flag) = call.flags.iter().find(|flag| flag.is_for_shell()) {
        return Err(Error::usage(
            format!("{} cannot be set in a step", flag.name()),
            "Leave it out; it is given to eref itself, in the shell",
        ));
    }
    let wants_help = call.flags.iter().any(|flag| matches!(flag.name(), "--help" | "-h"));
    match (call.path.first(), call.values.as_slice()) {
        (Some(command), _) if wants_help => Ok(Parsed::Help(help::command(command))),
        (Some(_), _) => Ok(Parsed::Steps(vec![step(&call)?])),
        (None, [first, name, ..]) if first.text == "help" => {
            let command = GRAMMAR.find_subcommand(&name.text).ok_or_else(|| unknown_command(&name.text))?;
            Ok(Parsed::Help(help::command(command)))
        }
        (None, [first, ..]) if first.text != "help" => Err(unknown_command(&first.text)),
        (None, []) if !wants_help => Err(super::no_command()),
        (None, _) => Ok(Parsed::Help(help::overview())),
    }
}

fn step(call: &Call) -> Result<Step> {
    let usage = || format!("Usage: {}", help::usage(&call.path));
    let mut arguments: Vec<String> = call.path.iter().map(|command| command.get_name().into()).collect();
    for flag in &call.flags {
        if flag.declared.is_none() {
            let flag = text::clip(flag.name(), 40);
            return Err(Error::usage(format!("{} has no flag {flag}", arguments[0]), usage()));
        }
        let name = &flag.word.text;
        arguments.push(flag.value.map_or(name.clone(), |value| format!("{name}={}", value.text)));
    }
    let mut values: Vec<_> = call.values.iter().map(|word| word.text.clone()).collect();
    if let Some(position) = call.text_position().filter(|&position| position < values.len()) {
        let text = values.split_off(position).join(" ");
        values.push(text);
    }
    join_lone_target(call, &mut values);
    if !values.is_empty() {
        // After `--`, clap would take the first of `each`'s values for its last.
        arguments.extend((call.command().get_name() != "each").then(|| "--".into()));
        arguments.extend(values);
    }
    // Cloning one command is much cheaper than cloning them all, for each step of a long batch.
    let parser = Command::new("eref").no_binary_name(true).subcommand(call.path[0].clone());
    let step = parser.try_get_matches_from(arguments).and_then(|matches| {
        let own = matches.subcommand().map_or(&matches, |(_, own)| own);
        Ok(Step { options: Options::from_arg_matches(own)?, ..Action::from_arg_matches(&matches)?.into() })
    });
    step.map_err(|error| usage_error(&error, &usage()))
}

/// Where a command takes nothing but a target, the words after one can only be more of it.
fn join_lone_target(call: &Call, values: &mut Vec<String>) {
    let positionals: Vec<&str> = call.command().get_positionals().map(|it| it.get_id().as_str()).collect();
    let is_number = |word: &str| word.strip_prefix('#').is_some_and(|n| n.parse::<usize>().is_ok());
    let between = match &values[..] {
        _ if positionals != ["target"] => return,
        [_, nth] if is_number(nth) => "",
        [first, _, ..] if ["text=", "css=", "xpath="].iter().any(|kind| first.starts_with(kind)) => " ",
        _ => return,
    };
    *values = vec![values.join(between)];
}

fn unknown_command(name: &str) -> Error {
    if SHELL_COMMANDS.split(' ').any(|command| command == name) {
        return Error::usage(
            format!("{name} is not a step: it works only in the shell"),
            format!("A person can run `eref {name}` there"),
        );
    }
    let shown = text::clip(name, 40);
    let likely = GRAMMAR.clone().try_get_matches_from([shown.to_lowercase()]).err().and_then(|error| {
        error.get(clap::error::ContextKind::SuggestedSubcommand).map(|names| names.to_string())
    });
    let likely =
        GRAMMAR.find_subcommand(shown.to_lowercase()).map(|command| command.get_name().into()).or(likely);
    let hint = match likely.as_deref().and_then(|names| names.rsplit(", ").next()) {
        Some(likely) => format!("Try `{likely}`, or `help` for the list"),
        None if name.contains(' ') => "In the array form, give each word as an item of its own".into(),
        None => "Try `help` for the list".into(),
    };
    Error::usage(format!("unknown command \"{shown}\""), hint)
}
