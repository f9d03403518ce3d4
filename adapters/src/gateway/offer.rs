//! What a run is offered. The gateway builds its tools synchronously, so the plugin runs eref once to ask.

use eref_browser::{Error, Home};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{access, context::Context, mode::Mode, script, tool, vet::Guarded};

/// The gateway releases that the tests run against. Its plugin interface promises no stability.
const TESTED_GATEWAYS: [&str; 1] = ["2026.9.6"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Enquiry {
    context: Context,
    plugin_version: Option<String>,
    gateway_version: Option<String>,
}

/// The definitions of the tools that the run is to have, by name, and a warning for the operator.
pub fn answer(enquiry: &Enquiry, home: &Home) -> Value {
    let offered = enquiry.context.mode() != Mode::Shadow && obstacle(&enquiry.context).is_none();
    let own = env!("CARGO_PKG_VERSION");
    let mismatch = enquiry.plugin_version.as_deref().filter(|&version| version != own).map(|version| {
        format!("the plugin is version {version} but eref is {own}. Run `eref openclaw install` again.")
    });
    let warning =
        mismatch.or_else(|| untested(enquiry.gateway_version.as_deref().unwrap_or("of an unknown version")));
    let mut tools = json!({});
    if offered {
        tools["eref"] = tool::definition();
    }
    if offered && access::admit_scripts(&enquiry.context).is_ok() {
        tools[script::NAME] = script::definition();
    }
    json!({"tools": tools, "warning": warning, "guarded": Guarded::of(&enquiry.context, home)})
}

/// What keeps the tool from a run, whatever its mode.
pub(super) fn obstacle(context: &Context) -> Option<Error> {
    access::admit(context).and_then(|()| access::route(context)).err()
}

pub fn untested(gateway_version: &str) -> Option<String> {
    (!TESTED_GATEWAYS.contains(&gateway_version)).then(|| {
        format!(
            "this gateway is OpenClaw {gateway_version}, and eref was tested with {}. Try shadow mode first.",
            TESTED_GATEWAYS.join(", ")
        )
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn warning(plugin: &str, gateway: &str) -> Value {
        let enquiry = json!({"context": {}, "pluginVersion": plugin, "gatewayVersion": gateway});
        answer(&serde_json::from_value(enquiry).unwrap(), &Home::at(Path::new("unused")))["warning"].clone()
    }

    #[test]
    fn an_untested_gateway_or_a_stale_plugin_is_reported() {
        let own = env!("CARGO_PKG_VERSION");
        assert_eq!(warning(own, "2026.9.6"), Value::Null);
        assert!(
            warning(own, "2027.1.1")
                .as_str()
                .unwrap()
                .contains("OpenClaw 2027.1.1, and eref was tested with")
        );
        assert!(warning("0.0.1", "2026.9.6").as_str().unwrap().contains("eref openclaw install"));
    }
}
