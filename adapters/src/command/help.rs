//! Help for agents, derived from the declarations and kept short since it is paid for in tokens.

use clap::{Arg, Command};
use eref_browser::action::{Effect, GROUPS, facts_of};

use super::{call::takes_target, grammar::GRAMMAR};

/// A command lists its commonest forms first, and its help has the rest.
const MOST_FORMS: usize = 6;

/// A tool's description is paid for at every turn. `help` has these, and so has any reply that calls for one.
pub const SELDOM_USED: [&str; 12] = [
    "forward",
    "is",
    "highlight",
    "permit",
    "screenshot-region",
    "downloads",
    "windows",
    "focus",
    "release",
    "hide",
    "resize",
    "emulate",
];

/// The usual commands with their values but without their flags, for a tool's description. `T` is a target.
pub fn summary() -> String {
    let mut forms: Vec<(String, String)> = Vec::new();
    // Those that reach logins are closed to an agent, unless the policy says otherwise.
    let is_open = |command: &&Command| {
        facts_of(command.get_name()).is_none_or(|facts| facts.effect != Effect::TouchesLogins)
            && !SELDOM_USED.contains(&command.get_name())
    };
    for command in GRAMMAR.get_subcommands().filter(is_open) {
        let choices = command.get_subcommands().map(|choice| choice.get_name().to_owned());
        let values =
            command.get_positionals().filter(|arg| arg.is_required_set() || is_telling(command, arg));
        let values = values.map(|arg| value_name(arg, true)).collect::<Vec<_>>().join(" ");
        let values = [values].into_iter().filter(|values| !values.is_empty()).chain(choices);
        let values = values.take(MOST_FORMS).collect::<Vec<_>>().join("|");
        match forms.last_mut() {
            Some((names, same)) if *same == values => *names = format!("{names}|{}", command.get_name()),
            _ => forms.push((command.get_name().into(), values)),
        }
    }
    let forms = forms.iter().map(|(names, values)| format!("{names} {values}").trim_end().to_owned());
    forms.collect::<Vec<_>>().join(", ")
}

/// The optional values that a command is seldom used without.
fn is_telling(command: &Command, arg: &Arg) -> bool {
    takes_target(arg)
        || arg.get_id() == "url"
        || matches!(command.get_name(), "type" | "fill" | "each")
        || command.has_subcommands()
}

pub(super) fn overview() -> String {
    let mut lines = Vec::new();
    for (group, names) in GROUPS {
        let commands = names.iter().filter_map(|name| GRAMMAR.find_subcommand(name));
        let forms: Vec<_> = commands.flat_map(|command| forms(&[command], is_distinctive)).collect();
        lines.push(format!("{group:?}: {}", forms.join("; ")));
    }
    lines.push(
        "T: @e5, button[Save], e5=button[Save], css=…, xpath=… or text=…; `--in TEXT` picks a row, `#2` a twin"
            .into(),
    );
    let common: Vec<_> = GRAMMAR.get_arguments().filter(|arg| arg.get_id() != "help").map(flag).collect();
    lines.push(format!("Any step: {}", common.join(", ")));
    lines.push("Separate steps with `;`. Quote values that have `;`. `help COMMAND` says more.".into());
    lines.join("\n")
}

/// One command's help: what it does, and a line for each of its forms and flags. The global flags are left out.
pub fn command(command: &Command) -> String {
    let mut lines = Vec::new();
    describe(&[command], &mut lines);
    let aliases: Vec<_> = command.get_visible_aliases().collect();
    lines.extend((!aliases.is_empty()).then(|| format!("Also: {}", aliases.join(", "))));
    lines.join("\n")
}

fn describe(path: &[&Command], lines: &mut Vec<String>) {
    let Some(command) = path.last() else { return };
    if !command.is_subcommand_required_set() {
        let form = forms(path, |_| false).swap_remove(0);
        lines.push(format!("{form}: {}", command.get_about().unwrap_or_default()));
    }
    for arg in command
        .get_arguments()
        .filter(|arg| !arg.is_global_set() && !arg.is_hide_set() && arg.get_id() != "help")
    {
        let name = if arg.is_positional() { value_name(arg, false) } else { flag(arg) };
        let line = format!("  {name}: {}", arg.get_help().unwrap_or_default());
        // A list of choices explains itself, and what the forms share is said once.
        let lists_choices = arg.is_positional() && !arg.get_possible_values().is_empty();
        lines.extend((!lists_choices && !lines.contains(&line)).then_some(line));
    }
    for choice in
        command.get_subcommands().filter(|choice| !choice.is_hide_set() && choice.get_name() != "help")
    {
        describe(&[path, &[choice]].concat(), lines);
    }
}

/// Every form of a command, on one line.
pub(super) fn usage(path: &[&Command]) -> String {
    forms(path, |_| true).join(" | ")
}

/// Flags that many commands share are explained once.
fn is_distinctive(arg: &Arg) -> bool {
    !matches!(arg.get_long(), Some("in" | "force" | "interactive" | "renumber"))
}

fn forms(path: &[&Command], shows_flag: fn(&Arg) -> bool) -> Vec<String> {
    let Some(command) = path.last() else { return Vec::new() };
    let mut words: Vec<String> = path.iter().map(|command| command.get_name().into()).collect();
    for arg in command.get_positionals() {
        let repeats = if matches!(arg.get_action(), clap::ArgAction::Append) { "…" } else { "" };
        let name = format!("{}{repeats}", value_name(arg, false));
        words.push(if arg.is_required_set() { name } else { format!("[{name}]") });
    }
    let flags = command.get_arguments().filter(|arg| !arg.is_positional() && !arg.is_global_set());
    words.extend(flags.filter(|arg| shows_flag(arg)).map(|arg| format!("[{}]", flag(arg))));
    let own = (!command.is_subcommand_required_set()).then(|| words.join(" "));
    let choices = command.get_subcommands().flat_map(|choice| forms(&[path, &[choice]].concat(), shows_flag));
    own.into_iter().chain(choices).collect()
}

fn flag(arg: &Arg) -> String {
    let name = format!("--{}", arg.get_long().unwrap_or_default());
    if arg.get_action().takes_values() { format!("{name} {}", value_name(arg, false)) } else { name }
}

fn value_name(arg: &Arg, terse: bool) -> String {
    let mut choices: Vec<_> =
        arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    if terse {
        choices.truncate(2);
    }
    if takes_target(arg) {
        "T".into()
    } else if choices.is_empty() {
        arg.get_value_names().unwrap_or_default().join(" ")
    } else {
        choices.join("|")
    }
}
