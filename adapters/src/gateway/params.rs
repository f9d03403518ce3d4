//! The arguments of the built-in `browser` tool, read as leniently as the tool itself reads them.

use eref_browser::Target;
use serde_json::{Map, Value};

use crate::act_refs;

/// The tool takes `target_url` for a missing `targetUrl`, and so on.
pub fn normalized(params: Value) -> Value {
    let Value::Object(given) = params else { return params };
    let mut fields = given.clone();
    for (key, value) in given {
        let mut words = key.split('_');
        let mut camel = words.next().unwrap_or_default().to_owned();
        for mut letters in words.map(str::chars) {
            camel.extend(letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters));
        }
        fields.entry(camel).or_insert(value);
    }
    fields.into()
}

/// Every target that a call names.
pub fn targets(params: &Value) -> Vec<Target> {
    act_refs::all(params).into_iter().filter_map(|written| written.parse().ok()).collect()
}

/// The tab that a call names.
pub fn tab_alias(params: &Value) -> Option<&str> {
    text(&params["request"], "targetId").filter(|_| action(params) == "act").or(text(params, "targetId"))
}

pub fn action(params: &Value) -> &str {
    text(params, "action").unwrap_or_default()
}

/// An act's fields may stand inside `request`, or beside `action`, or both.
pub fn act_request(params: &Value) -> Value {
    let Some(inner) = params["request"].as_object() else { return params.clone() };
    let kinds = params["kind"].as_str().zip(params["request"]["kind"].as_str());
    let shares_fields = kinds.is_none_or(|(outer, inner)| outer == inner);
    let mut request: Map<_, _> = params.as_object().filter(|_| shares_fields).cloned().unwrap_or_default();
    request.extend(inner.clone());
    request.into()
}

pub fn text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object[key].as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// A text, a number or a boolean, as text.
pub fn word(object: &Value, key: &str) -> Option<String> {
    Some(plain(&object[key]).trim().to_owned()).filter(|word| !word.is_empty())
}

pub fn flag(object: &Value, key: &str) -> Option<bool> {
    match word(object, key)?.to_lowercase().as_str() {
        "true" | "1" | "yes" => Some(true),
        "false" | "0" | "no" => Some(false),
        _ => None,
    }
}

/// A whole number above 0.
pub fn count(object: &Value, key: &str) -> Option<u64> {
    word(object, key)?.parse().ok().filter(|&count| count > 0)
}

pub fn list<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    object[key].as_array().into_iter().flatten()
}

pub fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
