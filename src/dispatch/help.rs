//! `eref --help` with its commands in groups, and what clap's refusals become.

use std::ffi::OsString;

use clap::{Command, error::ErrorKind};
use eref_adapters::command::{self, usage_error};
use eref_browser::{Error, Reply, action::GROUPS};

use super::habits;

const CLOSING: &str = "\
A target is @e5 (from a reply), button[Save], e5=button[Save], button-Save, css=…, xpath=… or text=….
Start with `eref open URL`. `eref COMMAND --help` says more.";

/// The visible commands under their headings: the actions' groups, and then the rest.
pub fn groups(root: &Command) -> Vec<(String, Vec<&Command>)> {
    let actions = GROUPS.iter().map(|(group, names)| {
        (format!("{group:?}"), names.iter().filter_map(|name| root.find_subcommand(name)).collect())
    });
    let shell = root.get_subcommands().filter(|command| {
        let name = command.get_name();
        !command.is_hide_set() && name != "help" && GROUPS.iter().all(|(_, names)| !names.contains(&name))
    });
    actions.chain([("Shell only".into(), shell.collect())]).collect()
}

fn with_groups(root: Command) -> Command {
    let mut list = String::new();
    for (heading, commands) in groups(&root) {
        list += &format!("{heading}:\n");
        for command in commands {
            list += &format!("  {:<18} {}\n", command.get_name(), command.get_about().unwrap_or_default());
        }
        list += "\n";
    }
    root.help_template(format!(
        "{{about}}\n\nUsage: {{usage}}\n\n{list}Global flags:\n{{options}}\n\n{CLOSING}"
    ))
}

/// The answer to `arguments` that did not parse into a command.
pub fn answer(root: Command, arguments: &[OsString]) -> Reply {
    let mut root = with_groups(root);
    let Err(refusal) = root.try_get_matches_from_mut(arguments) else {
        return Error::usage("the command is incomplete", "See `eref --help`").into();
    };
    root.build();
    let named =
        arguments.iter().skip(1).filter(|word| *word != "help").find_map(|word| root.find_subcommand(word));
    let hint =
        format!("See `eref {}--help`", named.map_or(String::new(), |named| format!("{} ", named.get_name())));
    match (refusal.kind(), named) {
        (ErrorKind::DisplayHelp, Some(named)) => Reply::text(format!("Usage: eref {}", command::help(named))),
        (ErrorKind::DisplayHelp, _) => Reply::text(refusal.render().to_string()),
        _ if arguments.len() <= 1 => {
            Reply { text: root.render_help().to_string(), ..Error::usage("there is no command", hint).into() }
        }
        // Another tool may have a command of the same name, but this one is the shell's own.
        (_, Some(named))
            if command::call::find_command(named.get_name()).is_none() && named.get_name() != "run" =>
        {
            usage_error(&refusal, &hint).into()
        }
        _ => habits::teach(arguments, usage_error(&refusal, &hint)).into(),
    }
}
