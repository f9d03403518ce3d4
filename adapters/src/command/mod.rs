//! The command grammar, shared by `eref run`, the gateway tool and the MCP tool.
//!
//! Text is split into steps and words, the words are sorted into flags and values, and clap reads
//! them by the declarations in [`eref_browser::action`].

pub mod call;
pub mod cursor;
mod grammar;
pub mod habits;
pub(crate) mod help;
mod print;
#[cfg(test)]
mod properties;
pub mod recording;
mod script;
pub mod split;
#[cfg(test)]
mod tests;
mod usage;
mod variables;

use eref_browser::{Action, Code, Error, Grammar, Result, Step, limits, log::Entry};
pub(crate) use grammar::GRAMMAR;
pub use help::{command as help, summary};
pub use print::{print, quote};
use serde_json::Value;
use split::{Statement, Word};
pub use usage::usage_error;
pub use variables::{Variables, escape_variables};

#[derive(Clone, Debug, PartialEq)]
pub enum Parsed {
    Steps(Vec<Step>),
    Help(String),
}

/// Reads an agent's steps, which `;` or line breaks separate.
pub fn parse(text: &str) -> Result<Parsed> {
    parse_with(text, &Variables::default())
}

/// Reads one step, whose words are taken as they are.
pub fn parse_words(words: &[String]) -> Result<Parsed> {
    check_size(words.iter().map(String::len).sum())?;
    let mut words: Vec<_> = words.iter().map(Word::verbatim).collect();
    if words.is_empty() {
        return Err(no_command());
    }
    call::protect_last_text(&mut words);
    grammar::read(&words)
}

/// Reads a tool's `command`: a string of steps, or an array that is one step.
pub fn parse_value(command: &Value) -> Result<Parsed> {
    let wrong_type = || {
        Error::usage(
            "`command` is neither a string nor an array of strings",
            r#"Send "click @e5" or ["click", "@e5"]"#,
        )
    };
    let word = |item: &Value| match item {
        Value::String(word) => Ok(word.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(item.to_string()),
        _ => Err(wrong_type()),
    };
    match command {
        // Some models send the array as its JSON text. No command starts with a bracket.
        Value::String(text) => match serde_json::from_str::<Vec<Value>>(text) {
            Ok(items) => parse_value(&Value::Array(items)),
            Err(_) => parse(text),
        },
        Value::Array(items) => parse_words(&items.iter().map(word).collect::<Result<Vec<_>>>()?),
        Value::Null => Err(no_command()),
        _ => Err(wrong_type()),
    }
}

/// Reads steps with each `${NAME}` replaced. A value is only ever a value: never a step or a flag.
pub fn parse_with(text: &str, variables: &Variables) -> Result<Parsed> {
    check_size(text.len())?;
    let statements = split::split(text);
    if statements.len() > limits::BATCH_STEPS {
        return Err(Error::new(
            Code::InputTooLarge,
            format!("the batch has {} steps, and the limit is {}", statements.len(), limits::BATCH_STEPS),
            "Send it in parts",
        ));
    }
    let mut steps = Vec::with_capacity(statements.len());
    for (index, statement) in statements.iter().enumerate() {
        let error = match read_statement(statement, variables) {
            Ok(Parsed::Steps(step)) => {
                steps.extend(step);
                continue;
            }
            Ok(help) if statements.len() == 1 => return Ok(help),
            Ok(Parsed::Help(help)) => {
                steps.push(Step { help: Some(help), ..Action::Tabs.into() });
                continue;
            }
            Err(error) => error,
        };
        return Err(locate(error, text, &statements, index));
    }
    if steps.is_empty() { Err(no_command()) } else { Ok(Parsed::Steps(steps)) }
}

fn read_statement(statement: &Statement, variables: &Variables) -> Result<Parsed> {
    if statement.has_doubtful_comment {
        let what = "a # outside quotes starts a comment, which would drop what follows it";
        return Err(Error::usage(what, "Put the text in quotes, or the comment on a line of its own"));
    }
    if let Some(opener) = statement.unclosed {
        return Err(Error::usage(
            format!("a {opener} is never closed"),
            "Close it, or put the whole value in quotes of the other kind",
        ));
    }
    read_stored(&statement.words, variables)
}

/// Reads a step that was found already split, in a script or a data file.
pub fn read_stored(words: &[Word], variables: &Variables) -> Result<Parsed> {
    let mut parsed = grammar::read(&variables.substitute(words)?)?;
    if let Parsed::Steps(steps) = &mut parsed {
        let holders = steps
            .iter_mut()
            .filter(|it| matches!(it.action, Action::Each(_) | Action::When(_) | Action::Workflow(_)));
        holders.for_each(|step| step.variables = variables.0.clone());
    }
    Ok(parsed)
}

/// This grammar, for the engine.
pub struct Steps;

impl Grammar for Steps {
    fn parse(&self, text: &str, variables: &eref_browser::Variables) -> Result<Vec<Step>> {
        match parse_with(text, &Variables(variables.clone()))? {
            Parsed::Steps(steps) => Ok(steps),
            Parsed::Help(_) => Err(no_command()),
        }
    }

    fn variables(&self, text: &str) -> Vec<String> {
        variables::names_in(text)
    }

    fn record(&self, entries: &[Entry]) -> String {
        recording::lines(recording::latest_run(entries)).join("\n")
    }
}

/// Says where in a batch the error is.
fn locate(mut error: Error, text: &str, statements: &[Statement], index: usize) -> Error {
    let line = split::line_number(text, statements[index].start);
    if line > 1 || statements.last().is_some_and(|last| split::line_number(text, last.start) > 1) {
        error.message = format!("line {line}: {}", error.message);
    } else if statements.len() > 1 {
        error.message = format!("step {}: {}", index + 1, error.message);
    }
    let follows_bare_script = index > 0 && statements[index - 1].has_bare_script;
    if follows_bare_script && call::Call::sort(&statements[index].words).is_none() {
        error.hint = "If it belongs to the script before it, put the whole script in quotes".into();
    }
    error
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes <= limits::COMMAND_BYTES {
        return Ok(());
    }
    let message = format!("the command has {bytes} bytes, and the limit is {}", limits::COMMAND_BYTES);
    Err(Error::new(Code::InputTooLarge, message, "Send it in parts"))
}

fn no_command() -> Error {
    Error::usage("there is no command", "Try `open URL`, or `help` for the list")
}
