//! Writes `docs/commands.md` from the declarations, and fails when the page is out of date.

use std::{env, fs, path::Path};

use clap::{Arg, ArgAction, Command, CommandFactory};

use super::{Cli, help};

const OPENING: &str = r#"# Commands

<!-- Generated: after changing a command, run `EREF_UPDATE_DOCS=1 cargo test --bin eref reference`. -->

One grammar serves the shell, the gateway's `eref` tool and the MCP tool `browser_tool`. A tool's `command` is
either a string, with shell-style quotes and `;` or a line break between steps, or an array that is one step,
taken verbatim. An agent's tool cannot use the shell-only commands, and of the global flags it takes only
`--format`, `--timeout` and `--quiet`. [Targets](targets.md) explains how to name an element.

| In a string of steps | Meaning |
|---|---|
| `;`, `&&`, a line break | Ends a step. A batch stops at its first failure, and answers once |
| `'…'`, `"…"`, `“…”` | Makes one word, which is never a flag |
| `role[…]`, a selector's `[…]`, the script of `evaluate` | Needs no quotes |
| More words after the text of `fill`, `type` or `dialog` | Joined to that text. Only flags at its end are flags |
| `\n` in double quotes, in text to enter | A line break |
| `#` before a step, or as a word of its own | Starts a comment. After unquoted text, or before more steps, it is an error |
| `${NAME}` | The value of `--var NAME=VALUE`; without one, an error. `$${NAME}` is the text itself |

In the shell, `eref evaluate -` reads its script from standard input. Many forms of other browser tools are
accepted too; [MIGRATION.md](../MIGRATION.md#habits) lists them.

A failure reads `error CODE: what happened. What to do next.` and goes to standard error. The exit status is 0
when done, 1 after a failure, and 2 for wrong usage. With `--json`, standard output gets
`{"ok", "text", "data", "error": {"code", "message", "hint"}}` in every case.
"#;

#[test]
fn the_reference_is_up_to_date() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/commands.md");
    let page = render();
    if env::var_os("EREF_UPDATE_DOCS").is_some() {
        fs::write(&file, &page).unwrap();
    }
    let is_current = fs::read_to_string(&file).unwrap() == page;
    assert!(is_current, "run `EREF_UPDATE_DOCS=1 cargo test --bin eref reference`");
}

fn render() -> String {
    let mut root = Cli::command();
    root.build();
    let globals = root.get_arguments().filter(|arg| arg.is_global_set());
    let mut page = format!("{OPENING}\n## Global flags\n{}", table(globals));
    for (heading, commands) in help::groups(&root) {
        page += &format!("\n## {heading}\n");
        page.extend(commands.into_iter().map(|command| section(command.get_name(), command)));
    }
    page
}

fn section(path: &str, command: &Command) -> String {
    let own = || command.get_arguments().filter(|arg| !arg.is_global_set() && arg.get_id() != "help");
    let own = || own().filter(|arg| !arg.is_hide_set());
    let values = own().filter(|arg| arg.is_positional()).map(|arg| match arg.is_required_set() {
        true => format!(" {}", spelling(arg)),
        false => format!(" [{}]", spelling(arg)),
    });
    let mut text = String::new();
    if !command.is_subcommand_required_set() {
        let about = command.get_about().unwrap_or_default();
        text += &format!("\n### `{path}{}`\n\n{about}.", values.collect::<String>());
        text.extend(command.get_visible_aliases().map(|alias| format!(" Also `{alias}`.")));
        text += &format!("\n{}", table(own()));
    }
    let inner = command.get_subcommands().filter(|inner| !inner.is_hide_set() && inner.get_name() != "help");
    text.extend(inner.map(|inner| section(&format!("{path} {}", inner.get_name()), inner)));
    text
}

fn table<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let row = |arg: &Arg| {
        let cells = [format!("`{}`", spelling(arg)), arg.get_help().unwrap_or_default().to_string()];
        format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
    };
    let rows: String = arguments.map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

fn spelling(arg: &Arg) -> String {
    let choices: Vec<_> = arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    let value = match choices.is_empty() {
        true => arg.get_value_names().unwrap_or_default().join(" "),
        false => choices.join("|"),
    };
    let repeats = if matches!(arg.get_action(), ArgAction::Append) { "…" } else { "" };
    match arg.get_long() {
        Some(long) if arg.get_action().takes_values() => format!("--{long} {value}"),
        Some(long) => format!("--{long}"),
        None => format!("{value}{repeats}"),
    }
}
