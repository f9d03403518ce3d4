//! An action as JSON, in the log and between machines that may run different releases.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::Value;

use super::{Action, Console};

/// It once had no arguments, and is still written as its name alone when it is given none.
const CONSOLE: &str = "console";

impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Action::Console(asked) if *asked == Console::default() => serializer.serialize_str(CONSOLE),
            // The derived code, which `remote = "Self"` leaves outside the trait.
            _ => Action::serialize(self, serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            name if name == CONSOLE => Ok(Action::Console(Console::default())),
            other => Action::deserialize(other).map_err(D::Error::custom),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn console_keeps_its_first_form_until_it_has_arguments() {
        for stored in [json!("console"), json!({"console": {"level": "error", "clear": true}}), json!("tabs")]
        {
            let action: Action = serde_json::from_value(stored.clone()).unwrap();
            assert_eq!(json!(action), stored);
        }
    }
}
