//! Calls of the gateway's built-in `browser` tool, as steps.

use std::time::Duration;

use eref_browser::{Action, Code, Error, Options, Result, Step, Target, action::*};
use serde::Deserialize;
use serde_json::{Value, json};

/// The keys under which a call names elements.
const REF_KEYS: [&str; 4] = ["ref", "startRef", "endRef", "inputRef"];

/// Whose ref a plain `e9` or `@e9` is.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbering {
    Eref,
    Gateway,
}

/// Every target that a call names, as written.
pub fn targets(params: &Value) -> Vec<Target> {
    match params {
        Value::Array(items) => items.iter().flat_map(targets).collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, value)| match value.as_str() {
                Some(text) if REF_KEYS.contains(&key.as_str()) => text.parse().into_iter().collect(),
                _ => targets(value),
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The tab that a call names.
pub fn tab_alias(params: &Value) -> Option<&str> {
    text(&params["request"], "targetId").or(text(params, "targetId"))
}

/// The steps that do what the call does. Fails if eref has nothing that does quite the same.
pub fn steps(params: &Value, numbering: Numbering) -> Result<Vec<Step>> {
    let reader = Reader { numbering };
    let url = || text(params, "targetUrl").or(text(params, "url")).map(str::to_owned);
    let action = match text(params, "action").unwrap_or_default() {
        "act" => return reader.act(&act_request(params)),
        "open" => Action::Tab(Tab { choice: TabChoice::New, argument: url() }),
        "navigate" => {
            Action::Navigate(Navigate { url: url().ok_or_else(|| missing("url"))?, renumber: false })
        }
        "upload" => {
            let files = Vec::deserialize(&params["paths"]).map_err(|_| missing("paths"))?;
            Action::Upload(Upload {
                on: reader.target(params, &["ref", "inputRef"], "element")?.into(),
                files,
            })
        }
        "download" if params["path"].is_null() => click(reader.target(params, &["ref"], "")?, None),
        "dialog" => Action::Dialog(Dialog {
            answer: if params["accept"] == true { Answer::Accept } else { Answer::Dismiss },
            text: params["promptText"].as_str().map(str::to_owned),
        }),
        "screenshot" => match reader.target(params, &["ref"], "element") {
            Ok(target) => {
                Action::ScreenshotRegion(ScreenshotRegion { target: Some(target), ..Default::default() })
            }
            Err(_) => {
                Action::Screenshot(Screenshot { full_page: params["fullPage"] == true, ..Default::default() })
            }
        },
        other => return Err(unsupported(&format!("action \"{other}\""))),
    };
    Ok(vec![step(action, params)])
}

/// The action that shows what a `snapshot` call asks for, unless that depends on the gateway's numbers.
pub fn snapshot(params: &Value) -> Option<Action> {
    if params["labels"] == true || params["snapshotFormat"] == "aria" || text(params, "frame").is_some() {
        return None;
    }
    if let Some(query) = text(params, "query") {
        return Some(Action::Find(Find { words: query.split_whitespace().map(str::to_owned).collect() }));
    }
    Some(Action::Snapshot(Snapshot {
        part: Part { target: text(params, "selector").map(Target::css), within: None },
        // The full snapshot holds the page's prose, and workflows read it there.
        text: params["action"] == "snapshot"
            && params["interactive"] != true
            && params["mode"] != "efficient",
        urls: params["urls"] == true,
        ..Snapshot::default()
    }))
}

/// An act's fields may stand inside `request`, or beside `action`, or both.
fn act_request(params: &Value) -> Value {
    let Some(inner) = params["request"].as_object() else { return params.clone() };
    let same_kind = params["kind"].is_null() || inner.get("kind").is_none_or(|kind| *kind == params["kind"]);
    let mut request = params.as_object().filter(|_| same_kind).cloned().unwrap_or_default();
    request.extend(inner.clone());
    request.into()
}

struct Reader {
    numbering: Numbering,
}

impl Reader {
    fn act(&self, request: &Value) -> Result<Vec<Step>> {
        let on = || self.target(request, &["ref"], "selector").map(On::from);
        let key = |key: &str| Action::Key(Key { key: key.to_owned(), ..Key::default() });
        let actions = match text(request, "kind").unwrap_or_default() {
            "click"
                if list(request, "modifiers").next().is_some() || request["delayMs"].as_u64() > Some(0) =>
            {
                return Err(unsupported("a click with modifiers or a delay"));
            }
            "click" if request["doubleClick"] == true => vec![Action::Dblclick(on()?.into())],
            "click" => vec![click(on()?.target, Button::deserialize(&request["button"]).ok())],
            "type" => {
                let entry = Entry {
                    on: on()?,
                    text: request["text"].as_str().ok_or_else(|| missing("text"))?.into(),
                };
                let entry = if request["slowly"] == true { Action::Type(entry) } else { Action::Fill(entry) };
                [entry].into_iter().chain((request["submit"] == true).then(|| key("Enter"))).collect()
            }
            "press" => vec![key(text(request, "key").ok_or_else(|| missing("key"))?)],
            // Pointing at an element brings it into view.
            "hover" | "scrollIntoView" => vec![Action::Hover(on()?.into())],
            "drag" => vec![Action::Drag(Drag {
                on: self.target(request, &["startRef"], "startSelector")?.into(),
                onto: self.target(request, &["endRef"], "endSelector")?,
                pointing: Pointing::default(),
                to: None,
            })],
            "select" => vec![Action::Select(Select {
                on: on()?,
                values: list(request, "values").map(plain).collect(),
            })],
            "fill" => list(request, "fields").map(|field| self.field(field)).collect::<Result<_>>()?,
            "wait" => waits(request)?,
            "resize" => {
                vec![Action::Resize(Resize::deserialize(request).map_err(|_| missing("width and height"))?)]
            }
            "evaluate" if text(request, "ref").is_some() => return Err(unsupported("evaluate on a ref")),
            "evaluate" => {
                vec![Action::Evaluate(Evaluate {
                    script: text(request, "fn").ok_or_else(|| missing("fn"))?.into(),
                    ..Evaluate::default()
                })]
            }
            "batch" if request["stopOnError"] == false => {
                return Err(unsupported("a batch that goes on after errors"));
            }
            "batch" => {
                let steps: Result<Vec<_>> = list(request, "actions").map(|inner| self.act(inner)).collect();
                return Ok(steps?.concat());
            }
            other => return Err(unsupported(&format!("kind \"{other}\""))),
        };
        Ok(actions.into_iter().map(|action| step(action, request)).collect())
    }

    fn field(&self, field: &Value) -> Result<Action> {
        let on = self.target(field, &["ref"], "")?.into();
        let is_on = [json!(true), json!(1), json!("1"), json!("true")].contains(&field["value"]);
        Ok(match text(field, "type") {
            Some("checkbox" | "radio") if is_on => Action::Check(on),
            Some("checkbox" | "radio") => Action::Uncheck(on),
            _ => Action::Fill(Entry { on, text: plain(&field["value"]) }),
        })
    }

    fn target(&self, request: &Value, ref_keys: &[&str], selector_key: &str) -> Result<Target> {
        match ref_keys.iter().find_map(|key| text(request, key)).map(str::parse).transpose()? {
            Some(Target::Ref { number, .. }) if self.numbering == Numbering::Gateway => {
                Ok(Target::Gateway(format!("e{number}")))
            }
            Some(target) => Ok(target),
            None => text(request, selector_key).map(selector).ok_or_else(|| missing(ref_keys[0])),
        }
    }
}

/// Playwright's selectors are CSS unless they say otherwise.
fn selector(text: &str) -> Target {
    text.parse()
        .ok()
        .filter(|target| matches!(target, Target::Dom { .. }))
        .unwrap_or_else(|| Target::css(text))
}

fn waits(request: &Value) -> Result<Vec<Action>> {
    if text(request, "fn").is_some() {
        return Err(unsupported("a wait for a function"));
    }
    let words =
        |key, gone| text(request, key).map(|words| Until::Text { words: vec![words.to_owned()], gone });
    let conditions = [
        words("text", false),
        words("textGone", true),
        text(request, "selector").map(|selector| Until::Selector { selector: selector.into(), gone: false }),
        text(request, "url").map(|glob| Until::Url { glob: glob.into() }),
        (request["loadState"] == "networkidle").then_some(Until::NetworkIdle),
    ];
    let pause = milliseconds(request, "timeMs").map(|time| Wait { seconds: Some(time), ..Wait::default() });
    let conditions =
        conditions.into_iter().flatten().map(|until| Wait { until: Some(until), ..Wait::default() });
    Ok(pause.into_iter().chain(conditions).map(Action::Wait).collect())
}

fn click(target: Target, button: Option<Button>) -> Action {
    Action::Click(Click { on: target.into(), button, pointing: Pointing::default() })
}

fn step(action: Action, request: &Value) -> Step {
    Step { action, options: Options { timeout: milliseconds(request, "timeoutMs"), ..Options::default() } }
}

pub fn text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object[key].as_str().map(str::trim).filter(|text| !text.is_empty())
}

fn list<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    object[key].as_array().into_iter().flatten()
}

/// The gateway, too, caps what a call may ask for.
fn milliseconds(object: &Value, key: &str) -> Option<Duration> {
    object[key].as_u64().filter(|&time| time > 0).map(|time| Duration::from_millis(time.min(120_000)))
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn missing(field: &str) -> Error {
    Error::usage(format!("the call has no {field}"), "Add it")
}

fn unsupported(what: &str) -> Error {
    Error::new(
        Code::Unsupported,
        format!("{what} cannot be combined with eref's refs"),
        "Use the eref tool, or take a snapshot with snapshotFormat \"aria\" and use its refs",
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command::print;

    #[test]
    fn calls_become_steps() {
        let calls = [
            json!({"action": "navigate", "targetUrl": "https://example.com"}),
            json!({"action": "act", "kind": "click", "ref": "button-提交", "timeoutMs": 1500}),
            json!({"action": "act", "ref": "e2", "request": {"kind": "click", "button": "right"}}),
            json!({"action": "act", "kind": "hover", "ref": "e2", "request": {"kind": "click"}}),
            json!({"action": "act", "kind": "click", "ref": "e2", "modifiers": ["Shift"]}),
            json!({"action": "act", "kind": "type", "ref": "@e1", "text": " a b", "submit": true}),
            json!({"action": "act", "kind": "fill", "fields": [
                {"ref": "input[Age]", "value": 7},
                {"ref": "f1e3", "type": "checkbox", "value": "true"},
                {"ref": "e4", "type": "checkbox", "value": false},
            ]}),
            json!({"action": "act", "kind": "batch", "actions": [
                {"kind": "select", "selector": "#region", "values": ["华东"]},
                {"kind": "drag", "startRef": "e1", "endRef": "ref=e2"},
                {"kind": "wait", "timeMs": 200, "textGone": "Saving"},
            ]}),
            json!({"action": "act", "kind": "evaluate", "ref": "e1", "fn": "el => el.id"}),
            json!({"action": "upload", "inputRef": "e6", "paths": ["a.txt"]}),
            json!({"action": "screenshot", "ref": "e6"}),
            json!({"action": "act", "kind": "click", "ref": "Submit"}),
            json!({"action": "status"}),
        ];
        let show = |call: &Value| match steps(call, Numbering::Eref) {
            Ok(steps) => format!("{call}\n  {}", steps.iter().map(print).collect::<Vec<_>>().join("; ")),
            Err(error) => format!("{call}\n  {error}"),
        };
        insta::assert_snapshot!(calls.iter().map(show).collect::<Vec<_>>().join("\n"));
    }

    #[test]
    fn plain_numbers_can_be_the_gateways() {
        let steps =
            steps(&json!({"action": "act", "kind": "click", "ref": "@e9"}), Numbering::Gateway).unwrap();
        assert_eq!(print(&steps[0]), "click ref=e9");
    }
}
