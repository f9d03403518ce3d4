//! The split tool set. It only renames: descriptions, choices and checks come from each action's declaration.

use clap::{Arg, Command};
use eref_browser::{Error, Result, action::facts_of};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

use super::tools::{object_schema, refuse_unknown};
use crate::command::{self, GRAMMAR, Parsed};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    String,
    Integer,
    Number,
    Flag,
    /// A boolean for a choice of two words: the first, or the second.
    Either,
}

/// Its name in the tool, the id of the action's argument, and its JSON type.
struct Parameter(&'static str, &'static str, Kind);

const REF: Parameter = Parameter("ref", "target", Kind::String);
const TEXT: Parameter = Parameter("text", "text", Kind::String);

/// Each tool's name, command and parameters. Without `browser_snapshot`'s `ref` and `browser_get_text`'s
/// `page`, folds and long texts would be out of reach.
const TOOLS: [(&str, &str, &[Parameter]); 16] = [
    ("browser_navigate", "navigate", &[Parameter("url", "url", Kind::String)]),
    ("browser_back", "back", &[]),
    ("browser_forward", "forward", &[]),
    ("browser_refresh", "refresh", &[]),
    ("browser_click", "click", &[REF]),
    ("browser_type", "type", &[REF, TEXT]),
    ("browser_fill", "fill", &[REF, TEXT]),
    ("browser_select", "select", &[REF, Parameter("value", "values", Kind::String)]),
    ("browser_hover", "hover", &[REF]),
    (
        "browser_scroll",
        "scroll",
        &[Parameter("direction", "direction", Kind::String), Parameter("amount", "pixels", Kind::Integer)],
    ),
    ("browser_screenshot", "screenshot", &[Parameter("fullPage", "full_page", Kind::Flag)]),
    ("browser_get_text", "text", &[REF, Parameter("page", "page", Kind::Integer)]),
    ("browser_snapshot", "snapshot", &[REF]),
    ("browser_wait", "wait", &[Parameter("seconds", "seconds", Kind::Number)]),
    ("browser_execute_js", "evaluate", &[Parameter("script", "script", Kind::String)]),
    (
        "browser_handle_dialog",
        "dialog",
        &[Parameter("accept", "answer", Kind::Either), Parameter("promptText", "text", Kind::String)],
    ),
];

pub fn tools() -> Vec<Tool> {
    let tool = |(name, command, parameters): (&'static str, &str, &[Parameter])| {
        let action = declaration(command);
        let properties = parameters.iter().map(|parameter| (parameter.0, parameter.schema(action))).collect();
        let required = parameters.iter().filter(|parameter| parameter.is_required(action));
        let required: Vec<_> = required.map(|parameter| parameter.0).collect();
        let mut about = action.get_about().map(ToString::to_string).unwrap_or_default();
        if action.has_subcommands() {
            // The tool offers only one form of the command, and the help lists the others after a comma.
            about.truncate(about.find(',').unwrap_or(about.len()));
        }
        let only_reads = facts_of(command).is_some_and(|facts| facts.only_reads());
        Tool::new(name, about, object_schema(properties, &required))
            .annotate(ToolAnnotations::new().read_only(only_reads))
    };
    TOOLS.map(tool).into()
}

pub fn read(tool: &str, arguments: &JsonObject) -> Option<Result<Parsed>> {
    let (_, command, parameters) = TOOLS.iter().find(|(name, ..)| *name == tool)?;
    Some(
        words(tool, declaration(command), parameters, arguments)
            .and_then(|words| command::parse_words(&words)),
    )
}

fn words(tool: &str, action: &Command, parameters: &[Parameter], given: &JsonObject) -> Result<Vec<String>> {
    let names: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
    refuse_unknown(tool, given, &names)?;
    let wrong = |what: String| Error::usage(what, format!("Call {tool}({})", names.join(", ")));
    let (mut flags, mut values) = (vec![action.get_name().to_owned()], vec!["--".to_owned()]);
    for parameter @ Parameter(name, _, kind) in parameters {
        let argument = parameter.argument(action);
        let word = match (given.get(*name).unwrap_or(&Value::Null), kind) {
            (Value::Null, _) if parameter.is_required(action) => {
                return Err(wrong(format!("{name} is missing")));
            }
            (Value::Null, _) | (Value::Bool(false), Kind::Flag) => continue,
            // Models that must send every parameter leave the optional ones empty.
            (Value::String(text), _)
                if text.is_empty() && *name == "ref" && !parameter.is_required(action) =>
            {
                continue;
            }
            (Value::Bool(true), Kind::Flag) => String::new(),
            (Value::Bool(first), Kind::Either) => choices(argument).swap_remove(usize::from(!first)),
            (_, Kind::Flag | Kind::Either) => return Err(wrong(format!("{name} is neither true nor false"))),
            (Value::String(text), _) => text.clone(),
            (Value::Number(number), _) => number.to_string().trim_end_matches(".0").to_owned(),
            _ => return Err(wrong(format!("{name} is not of the type {}", kind.json_type()))),
        };
        match argument.get_long() {
            Some(long) if *kind == Kind::Flag => flags.push(format!("--{long}")),
            Some(long) => flags.push(format!("--{long}={word}")),
            None => values.push(word),
        }
    }
    Ok([flags, values].concat())
}

fn declaration(command: &str) -> &'static Command {
    GRAMMAR.find_subcommand(command).expect("each tool names an action")
}

fn choices(argument: &Arg) -> Vec<String> {
    let all = argument.get_possible_values().into_iter().map(|value| value.get_name().to_owned());
    // `browser_scroll` has no ref to bring into view.
    all.filter(|choice| choice != "into-view").collect()
}

impl Parameter {
    /// `type` given one word alone would type it, even if that was meant as the ref.
    fn is_required(&self, action: &Command) -> bool {
        self.argument(action).is_required_set() || action.get_name() == "type"
    }

    fn argument<'a>(&self, action: &'a Command) -> &'a Arg {
        let declared = action.get_arguments().find(|argument| argument.get_id() == self.1);
        declared.expect("each parameter names an argument")
    }

    fn schema(&self, action: &Command) -> Value {
        let (argument, kind) = (self.argument(action), self.2);
        let choices = choices(argument);
        let description = match kind {
            Kind::Either => format!("true to {}, false to {}", choices[0], choices[1]),
            _ => argument.get_help().map(ToString::to_string).unwrap_or_default(),
        };
        let description = description.split("; in the shell").next();
        let mut schema = json!({"type": kind.json_type(), "description": description});
        if kind == Kind::String && !choices.is_empty() {
            schema["enum"] = choices.into();
        }
        schema
    }
}

impl Kind {
    fn json_type(self) -> &'static str {
        match self {
            Kind::String => "string",
            Kind::Integer => "integer",
            Kind::Number => "number",
            Kind::Flag | Kind::Either => "boolean",
        }
    }
}
