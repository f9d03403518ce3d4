//! An action as JSON, in the log and between machines that may run different releases.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::Value;

use super::Action;

/// The commands that stored logs hold as their name alone, which is how they are written with no arguments.
fn bare_commands() -> [Action; 3] {
    [
        Action::Console(Default::default()),
        Action::Refresh(Default::default()),
        Action::Release(Default::default()),
    ]
}

impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if bare_commands().contains(self) {
            return serializer.serialize_str(&self.name());
        }
        // The derived code, which `remote = "Self"` leaves outside the trait.
        Action::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Value::deserialize(deserializer)?;
        let bare = bare_commands().into_iter().find(|bare| stored == bare.name());
        bare.map_or_else(|| Action::deserialize(stored).map_err(D::Error::custom), Ok)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn console_keeps_its_first_form_until_it_has_arguments() {
        for stored in [
            json!("console"),
            json!({"console": {"level": "error", "clear": true}}),
            json!("refresh"),
            json!("tabs"),
        ] {
            let action: Action = serde_json::from_value(stored.clone()).unwrap();
            assert_eq!(json!(action), stored);
        }
    }
}
