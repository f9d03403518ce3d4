//! The limits that can be checked before a request runs.

use serde_json::Value;

use crate::{
    Code, Error, Result,
    limits::{BATCH_STEPS, COMMAND_BYTES, SESSION_NAME_BYTES},
    log::Attempt,
};

pub(super) fn admit(session: &str, steps: &[Attempt]) -> Result<()> {
    let too_large = |message: String, hint| Err(Error::new(Code::InputTooLarge, message, hint));
    if session.len() > SESSION_NAME_BYTES {
        return too_large(format!("a session's name is limited to {SESSION_NAME_BYTES} bytes"), "Shorten it");
    }
    if session.trim().is_empty() || session.contains(char::is_control) {
        return Err(Error::usage("the session's name is empty or has control characters", "Choose another"));
    }
    if steps.len() > BATCH_STEPS {
        let message = format!("the batch has {} steps, and the limit is {BATCH_STEPS}", steps.len());
        return too_large(message, "Split it");
    }
    let bytes: usize = steps.iter().map(|step| text_bytes(step.action.to_json())).sum();
    if bytes > COMMAND_BYTES {
        let message = format!("the command has {bytes} bytes, and the limit is {COMMAND_BYTES}");
        return too_large(message, "Send it in parts");
    }
    Ok(())
}

fn text_bytes(value: Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.into_iter().map(text_bytes).sum(),
        Value::Object(fields) => fields.into_iter().map(|(_, field)| text_bytes(field)).sum(),
        _ => 0,
    }
}
