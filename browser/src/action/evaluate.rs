//! Running the agent's script in the page.

use std::time::Duration;

use eref_snapshots::text;
use tokio::time::timeout;

use super::{
    prelude::*,
    text::{bounded, plain_lines},
};
use crate::driver::{Cdp, MainWorld, string};

const SCRIPT_TIME: Duration = Duration::from_secs(14);
/// The most characters of a result that leave the page.
const RESULT_LENGTH: usize = 1_000_000;
const OBJECT_GROUP: &str = "eref-evaluate";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Evaluate {
    /// An expression, statements, or a function to call
    #[arg(value_name = "JS", allow_hyphen_values = true)]
    pub script: String,
}

impl Arguments for Evaluate {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::Script(&mut self.script)]
    }
}

impl Command for Evaluate {
    type Reach = Hands;
    const ABOUT: &str = "Run JavaScript in the page and print its value, awaiting a promise";
    const FACTS: Facts =
        Facts { effect: RunsScript, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(Self { script }: &Self, mut act: Act<'_, Hands>) -> Result<Output> {
        act.tab()?.ready().await?;
        let unobserved = act.unobserved();
        let mark = act.start_input()?;
        let tab = act.tab()?;
        let to_json = tab.context.instance.scripts.main_world(MainWorld::Value);
        let Ok(result) =
            timeout(act.timeout().unwrap_or(SCRIPT_TIME), run_script(&tab.cdp, script, &to_json)).await
        else {
            // A script that only awaits something lets the page answer. One that spins must be stopped.
            let answers = timeout(
                Duration::from_millis(300),
                tab.cdp.send("Runtime.evaluate", json!({"expression": "0"})),
            )
            .await;
            if answers.is_err() {
                let _ = timeout(
                    Duration::from_millis(500),
                    tab.cdp.send_past_dialogs("Runtime.terminateExecution", json!({})),
                )
                .await;
            }
            return Err(Error::new(
                Code::Timeout,
                "the script did not finish in time",
                "Give it a longer --timeout, or less to do",
            ));
        };
        let result = match result {
            Err(error) if error.code == Code::BrowserFailed && tab.activity().documents != mark.documents => {
                Err(Error::new(
                    Code::ScriptFailed,
                    "the page was replaced before the script gave its result",
                    "Take a `snapshot`",
                ))
            }
            Err(error) if error.code == Code::DialogOpen => return Err(error),
            other => other,
        };
        // A navigation that the script started is waited for, but is the page's own doing as far as refs go.
        if tab.activity().is_loading() {
            tab.settle(&mark, None).await?;
            tab.check_navigation(&mark)?;
        }
        act.observe_only(unobserved);
        let result = result?;
        let value = result["json"].as_str().and_then(|json| serde_json::from_str(json).ok());
        Ok(script_output(value, result["cut"] == true))
    }
}

/// A string is printed as it is, and anything else as JSON.
pub(crate) fn script_output(value: Option<Value>, is_cut: bool) -> Output {
    let printed = match &value {
        None => "undefined".into(),
        Some(Value::String(text)) if !text.is_empty() => plain_lines(text),
        Some(other) => text::escape_with(&other.to_string(), |_| false),
    };
    let advice = if is_cut {
        "the value itself was cut too, so return less"
    } else {
        "return less, or read it in slices"
    };
    Output::text(bounded(&printed, advice), value.unwrap_or_default())
}

async fn run_script(cdp: &Cdp, script: &str, to_json: &str) -> Result<Value> {
    let script = script.trim();
    // As statements, an object would be a block and a nameless function an error.
    let is_value = (script.starts_with('{') && script.ends_with('}'))
        || (script.ends_with('}')
            && ["function(", "function (", "async function(", "async function ("]
                .iter()
                .any(|start| script.starts_with(start)));
    let forms = [
        is_value.then(|| format!("({script})")),
        Some(script.to_owned()),
        Some(format!("(async () => {{{script}\n}})()")),
    ];
    let mut syntax_error = None;
    for expression in forms.into_iter().flatten() {
        // The console's rules apply: `await` works at the top, and `const` can be declared again.
        let evaluation = json!({"expression": expression, "replMode": true, "awaitPromise": true, "userGesture": true, "objectGroup": OBJECT_GROUP});
        let outcome = cdp.send("Runtime.evaluate", evaluation).await?;
        match outcome.get("exceptionDetails") {
            None => return value_of(cdp, &outcome["result"], to_json).await,
            // Only a script that did not compile is tried in another form, as none of it has run.
            Some(details) if did_not_compile(details) => drop(syntax_error.get_or_insert(thrown(details))),
            Some(details) => return Err(thrown(details)),
        }
    }
    syntax_error.map_or(Ok(Value::Null), Err)
}

/// An error that running code threw has a stack.
fn did_not_compile(details: &Value) -> bool {
    let exception = &details["exception"];
    exception["className"] == "SyntaxError"
        && details.get("stackTrace").is_none()
        && !string(&exception["description"]).contains("\n    at ")
}

async fn value_of(cdp: &Cdp, result: &Value, to_json: &str) -> Result<Value> {
    let Some(handle) = result.get("objectId") else {
        let json = match result.get("value").or(result.get("unserializableValue")) {
            Some(Value::String(long)) if long.len() > RESULT_LENGTH => {
                return Ok(json!({"json": json!(text::clip(long, RESULT_LENGTH)).to_string(), "cut": true}));
            }
            value => value.map(Value::to_string),
        };
        return Ok(json!({"json": json}));
    };
    let declaration = format!("function () {{ 'use strict'; return {to_json}(this, {RESULT_LENGTH}); }}");
    let call = json!({"objectId": handle, "functionDeclaration": declaration, "awaitPromise": true, "returnByValue": true, "userGesture": true});
    let mut outcome = cdp.send("Runtime.callFunctionOn", call).await?;
    let _ = cdp.send("Runtime.releaseObjectGroup", json!({"objectGroup": OBJECT_GROUP})).await;
    match outcome.get("exceptionDetails") {
        Some(details) => Err(thrown(details)),
        None => Ok(outcome["result"]["value"].take()),
    }
}

fn thrown(details: &Value) -> Error {
    let exception = &details["exception"];
    let description =
        match exception.get("description").or(exception.get("value")).unwrap_or(&details["text"]) {
            Value::String(text) => text.split("\n    at ").next().unwrap_or_default().to_owned(),
            other => other.to_string(),
        };
    let what = format!("the script threw {}", text::escape_with(&text::clip(&description, 400), |_| false));
    Error::new(Code::ScriptFailed, what, "Correct it and run it again")
}
