//! The refs in a request for the gateway's `browser` tool.

use serde_json::Value;

/// The keys under which a call names elements.
const REF_KEYS: [&str; 4] = ["ref", "startRef", "endRef", "inputRef"];

/// As they are written, whether eref reads them or not.
pub(crate) fn all(request: &Value) -> Vec<&str> {
    match request {
        Value::Array(items) => items.iter().flat_map(all).collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, value)| match value.as_str() {
                Some(text) if REF_KEYS.contains(&key.as_str()) => vec![text.trim()],
                _ => all(value),
            })
            .collect(),
        _ => Vec::new(),
    }
}
