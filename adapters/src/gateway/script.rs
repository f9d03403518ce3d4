//! The `eref_script` tool, which gives a script the reply as typed data.
//!
//! The gateway shows a tool to the model or puts it in the catalog that scripts call, never both.

use eref_browser::{Action, Data, Reply, Step};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    call::Call,
    envelope,
    ledger::{Tool, Usage},
    tool,
};

pub const NAME: &str = "eref_script";

/// The gateway lists a result's fields to the model only if every object in its schema is closed. A row's
/// keys are the page's column names, so its type is left open.
pub fn definition() -> Value {
    let text = json!({"type": "string"});
    let closed = |properties: Value, required: &[&str]| json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    let element = closed(json!({"ref": text, "role": text, "name": text}), &["role", "name"]);
    let fields = json!({
        "text": text,
        "url": text,
        "rows": {"type": "array", "items": {}},
        "complete": {"type": "boolean"},
        "path": text,
        "elements": {"type": "array", "items": element},
        "value": {},
    });
    json!({
        "description": "The eref tool for scripts, with the same commands. The last step gives rows (collect; objects by \
                        column name), elements (snapshot, find), a file's path, or a value. A failure throws.",
        "parameters": tool::parameters(),
        "outputSchema": closed(fields, &["text"]),
    })
}

/// What a script is after, going by the last of its steps.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Wanted {
    Elements,
    /// The page's own, whatever it resembles.
    Value,
    #[default]
    Other,
}

impl Wanted {
    pub fn by(steps: &[Step]) -> Self {
        match steps.last().map(|step| &step.action) {
            Some(Action::Snapshot(_) | Action::Find(_)) => Self::Elements,
            Some(Action::Evaluate(evaluate)) if evaluate.to.is_none() => Self::Value,
            _ => Self::Other,
        }
    }
}

/// The result of `step_count` steps that all succeeded.
pub fn result(reply: &Reply, wanted: Wanted, step_count: usize) -> Value {
    let mut data = &reply.data;
    // A batch has a result for each step, and so has a workflow within it.
    let mut depth = if wanted == Wanted::Value { usize::from(step_count > 1) } else { usize::MAX };
    while let (Data::Steps { steps }, 1..) = (data, depth) {
        (data, depth) = (steps.last().unwrap_or(&Data::None), depth - 1);
    }
    let mut fields = match wanted {
        Wanted::Value => json!({"value": data}),
        _ => typed(data),
    };
    fields["text"] = json!(envelope::disarm(&reply.text));
    fields["url"] = json!(reply.url.as_deref().map(eref_snapshots::address::masked));
    without_nulls(fields)
}

fn typed(data: &Data) -> Value {
    #[derive(Deserialize)]
    struct Collected {
        rows: Vec<Map<String, Value>>,
        complete: bool,
        path: Option<String>,
    }
    match data {
        Data::Page(page) | Data::WithPage { page, .. } => {
            let elements = page.elements.iter();
            let elements =
                elements.map(|it| without_nulls(json!({"ref": it.r#ref, "role": it.role, "name": it.name})));
            json!({"elements": elements.collect::<Value>()})
        }
        Data::File { path } => json!({"path": path}),
        Data::Other(value) => match Collected::deserialize(value) {
            Ok(Collected { rows, complete, path }) => {
                json!({"rows": rows, "complete": complete, "path": path})
            }
            Err(_) => json!({"value": value, "path": value["path"].as_str()}),
        },
        Data::None | Data::Targets { .. } | Data::Steps { .. } => json!({}),
    }
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

/// A call that eref only hears of, for the ledger.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Heard {
    /// A model's turn that ran a script, which used the browser.
    Script { args: Value, texts: Vec<String> },
    /// A script's call of the built-in tool.
    Builtin { failed: bool, ms: u64 },
}

pub fn record(call: &Call, heard: Heard) {
    call.record(match heard {
        Heard::Script { args, texts } => Usage::new(Tool::Script, args.to_string(), texts.concat()),
        Heard::Builtin { failed, ms } => Usage {
            failed,
            time: std::time::Duration::from_millis(ms),
            in_script: true,
            ..Usage::new(Tool::Browser, String::new(), String::new())
        },
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fields(data: Value, wanted: Wanted, step_count: usize) -> Value {
        let mut fields = result(&Reply::text("ok").with_data(data), wanted, step_count);
        assert_eq!(fields.as_object_mut().unwrap().remove("text"), Some(json!("ok")));
        fields
    }

    #[test]
    fn the_last_step_gives_the_fields_even_within_a_workflow() {
        let collected = json!({"rows": [{"id": "007"}], "complete": true, "pages": 2, "path": null});
        let batch = json!({"steps": [null, {"steps": [null, collected]}]});
        assert_eq!(fields(batch, Wanted::Other, 2), json!({"rows": [{"id": "007"}], "complete": true}));
        assert_eq!(fields(json!({"path": "/a.pdf"}), Wanted::Other, 1), json!({"path": "/a.pdf"}));
        assert_eq!(fields(json!(false), Wanted::Other, 1), json!({"value": false}));
    }

    #[test]
    fn a_scripts_value_stays_whole_whatever_it_resembles() {
        for value in [json!({"steps": [1, 2]}), json!({"path": "/a"}), json!({"rows": [], "complete": true})]
        {
            assert_eq!(fields(value.clone(), Wanted::Value, 1), json!({"value": value}));
            assert_eq!(fields(json!({"steps": [null, value]}), Wanted::Value, 2), json!({"value": value}));
        }
    }
}
