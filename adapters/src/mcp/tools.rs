//! The tools that a server offers.

use eref_browser::{Error, Result};
use rmcp::model::{JsonObject, Tool};
use serde_json::{Value, json};

use super::{result::UNTRUSTED_NOTICE, split};
use crate::command::{self, Parsed};

const SINGLE: &str = "browser_tool";

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum ToolSet {
    /// One tool that takes every command
    #[default]
    Single,
    /// A tool for each common action
    Split,
}

impl ToolSet {
    pub(super) fn list(self) -> Vec<Tool> {
        match self {
            ToolSet::Single => vec![single()],
            ToolSet::Split => split::tools(),
        }
    }

    /// `None` if there is no such tool.
    pub(super) fn read(self, name: &str, arguments: &JsonObject) -> Option<Result<Parsed>> {
        match self {
            ToolSet::Single => (name == SINGLE).then(|| {
                refuse_unknown(name, arguments, &["command"])?;
                command::parse_value(arguments.get("command").unwrap_or(&Value::Null))
            }),
            ToolSet::Split => split::read(name, arguments),
        }
    }
}

fn single() -> Tool {
    let description = format!(
        "Work a web browser. `open URL` shows the page as lines like e5=button[Save], and each action answers \
         with what changed. T is a target: @e5, button[Save], css=… or text=…. `snapshot @e9` opens a fold. \
         Commands: {}. `help` lists flags. {UNTRUSTED_NOTICE}",
        command::summary()
    );
    // Several providers reject a union type. An array works all the same, and so does its JSON text.
    let command = json!({"type": "string", "description": "Steps with shell quotes, separated by `;`"});
    Tool::new(SINGLE, description, object_schema(vec![("command", command)], &["command"]))
}

pub(super) fn object_schema(properties: Vec<(&str, Value)>, required: &[&str]) -> JsonObject {
    let properties: JsonObject = properties.into_iter().map(|(name, schema)| (name.into(), schema)).collect();
    let mut schema = JsonObject::from_iter([("type".into(), "object".into())]);
    schema.insert("properties".into(), properties.into());
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}

/// An argument that was silently dropped could make a call do something else than was meant.
pub(super) fn refuse_unknown(tool: &str, arguments: &JsonObject, known: &[&str]) -> Result<()> {
    match arguments.keys().find(|name| !known.contains(&name.as_str())) {
        None => Ok(()),
        Some(name) => Err(Error::usage(
            format!("{tool} has no parameter \"{}\"", eref_snapshots::text::clip(name, 40)),
            format!("Call {tool}({})", known.join(", ")),
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_single_tool_fits_500_tokens() {
        let schema = serde_json::to_string(&ToolSet::Single.list()).unwrap();
        let tokens = eref_snapshots::tokens::count(&schema);
        println!("{tokens} tokens");
        assert!(tokens <= 500, "{schema}");
    }

    #[test]
    fn the_split_tools() {
        let lines: Vec<_> = ToolSet::Split.list().iter().map(|tool| json!(tool).to_string()).collect();
        insta::assert_snapshot!(lines.join("\n"));
    }

    #[test]
    fn each_call_becomes_a_step_or_a_clear_error() {
        let calls = [
            ("browser_navigate", json!({"url": "http://localhost/?a=1;b=2"})),
            ("browser_back", json!({})),
            ("browser_click", json!({"ref": "[button \"提交\"]"})),
            ("browser_click", json!({"ref": "--help"})),
            ("browser_click", json!({})),
            ("browser_click", json!({"ref": "e1", "button": "right"})),
            ("browser_click", json!({"ref": {"id": 1}})),
            ("browser_fill", json!({"ref": "input-用户名", "text": "--force; close"})),
            ("browser_fill", json!({"ref": "@e1", "text": ""})),
            ("browser_type", json!({"ref": "@e1", "text": 42})),
            ("browser_select", json!({"ref": "@e1", "value": "--"})),
            ("browser_scroll", json!({"direction": "down", "amount": 600})),
            ("browser_scroll", json!({"direction": "down", "amount": 600.0})),
            ("browser_scroll", json!({"direction": "away", "amount": null})),
            ("browser_screenshot", json!({"fullPage": true})),
            ("browser_screenshot", json!({"fullPage": false})),
            ("browser_get_text", json!({"ref": "css=table", "page": 2})),
            ("browser_get_text", json!({"ref": ""})),
            ("browser_wait", json!({"seconds": 0.5})),
            ("browser_execute_js", json!({"script": "a(); 'b'"})),
            ("browser_handle_dialog", json!({"accept": true, "promptText": "--yes"})),
            ("browser_handle_dialog", json!({"accept": false})),
            ("browser_handle_dialog", json!({"accept": "maybe"})),
        ];
        let lines = calls.map(|(name, arguments)| {
            let outcome = match ToolSet::Split.read(name, arguments.as_object().unwrap()).unwrap() {
                Ok(Parsed::Steps(steps)) => command::print(&steps[0]),
                Ok(Parsed::Help(help)) => help,
                Err(error) => error.to_string(),
            };
            format!("{name}({arguments})\n  {outcome}")
        });
        insta::assert_snapshot!(lines.join("\n"));
    }
}
