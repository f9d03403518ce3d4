//! Running the agent's script in the page.

use std::time::Duration;

use eref_snapshots::text;
use once_cell::sync::Lazy;
use regex::Regex;
use tokio::time::timeout;

use super::{
    prelude::*,
    text::{bounded, plain_lines},
};
use crate::{
    driver::{Cdp, MainWorld, string},
    stage::POLL,
};

const SCRIPT_TIME: Duration = Duration::from_secs(14);
/// The most characters of a result that leave the page.
const RESULT_LENGTH: usize = 1_000_000;
/// JavaScript's falsy values, as the page sends them.
const FALSY: [&str; 6] = ["false", "null", "0", r#""""#, r#""NaN""#, r#""-0""#];
/// How many of a script's last semicolons are tried as the start of its last expression.
const MOST_SPLITS: usize = 8;
const OBJECT_GROUP: &str = "eref-evaluate";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Evaluate {
    /// An expression, statements, or a function to call
    #[arg(value_name = "JS", allow_hyphen_values = true)]
    pub script: String,
    /// Call the function with this element
    #[arg(long, value_name = "TARGET")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<Target>,
    /// Run it again and again, until its value is truthy
    #[arg(long)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub until: bool,
    /// Print a long value whole
    #[arg(long)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all: bool,
}

impl Arguments for Evaluate {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        [Operand::Script(&mut self.script)].into_iter().chain(self.on.as_mut().map(Operand::Target)).collect()
    }
}

impl Command for Evaluate {
    type Reach = Hands;
    const ABOUT: &str = "Run JavaScript in the page and print its value, awaiting a promise";
    const FACTS: Facts =
        Facts { effect: RunsScript, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, Hands>) -> Result<Output> {
        let element = act.optional_element()?;
        act.tab()?.ready().await?;
        let unobserved = act.unobserved();
        let mark = act.start_input()?;
        let tab = act.tab()?;
        let to_json = tab.context.instance.scripts.main_world(MainWorld::Value);
        let running = async {
            loop {
                let result = match &element {
                    Some(element) => call_with(element, &asked.script, &to_json).await,
                    None => run_script(&tab.cdp, &asked.script, &to_json).await,
                };
                if !asked.until || ends_the_wait(&result) {
                    return result;
                }
                tokio::time::sleep(POLL).await;
            }
        };
        let Ok(result) = timeout(act.timeout().unwrap_or(SCRIPT_TIME), running).await else {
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
            let (what, hint) = match asked.until {
                true => (
                    "the script's value did not become truthy in time",
                    "Check the page, or give a longer --timeout",
                ),
                false => ("the script did not finish in time", "Give it a longer --timeout, or less to do"),
            };
            return Err(Error::new(Code::Timeout, what, hint));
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
        Ok(script_output(value, result["cut"] == true, asked.all))
    }
}

/// A string is printed as it is, and anything else as JSON.
fn script_output(value: Option<Value>, is_cut: bool, is_whole: bool) -> Output {
    let printed = match &value {
        None => "undefined".into(),
        Some(Value::String(text)) if !text.is_empty() => plain_lines(text),
        Some(other) => text::escape_with(&other.to_string(), |_| false),
    };
    let advice =
        if is_cut { "the value itself was cut too, so return less" } else { "return less, or add --all" };
    Output::text(
        if is_whole && !is_cut { printed } else { bounded(&printed, advice) },
        value.unwrap_or_default(),
    )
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
    let cutting = forms_that_cut(script).map(|form| (form, false));
    let mut syntax_error = None;
    for (expression, is_as_written) in cutting.chain(forms.into_iter().flatten().map(|form| (form, true))) {
        // The console's rules apply: `await` works at the top, and `const` can be declared again.
        let evaluation = json!({"expression": expression, "replMode": true, "awaitPromise": true, "userGesture": true, "objectGroup": OBJECT_GROUP});
        let outcome = cdp.send("Runtime.evaluate", evaluation).await?;
        match outcome.get("exceptionDetails") {
            None => return value_of(cdp, &outcome["result"], to_json).await,
            // Only a script that did not compile is tried in another form, as none of it has run.
            Some(details) if did_not_compile(details) => {
                syntax_error = syntax_error.or_else(|| is_as_written.then(|| thrown(details)));
            }
            Some(details) => return Err(thrown(details)),
        }
    }
    syntax_error.map_or(Ok(Value::Null), Err)
}

/// A page that is being replaced may yet give a truthy value.
fn ends_the_wait(result: &Result<Value>) -> bool {
    match result {
        Ok(value) => value["json"].as_str().is_some_and(|json| !FALSY.contains(&json)),
        Err(error) => error.code != Code::BrowserFailed,
    }
}

/// Calls the function `script` with the element, in the page's own world. Other code gets it as `el`.
async fn call_with(element: &Found, script: &str, to_json: &str) -> Result<Value> {
    let cdp = &element.frame.cdp;
    let private = element.frame.handle("element", (element.key().element,)).await?;
    let node = cdp.send("DOM.describeNode", json!({"objectId": private})).await?;
    let shared = json!({"backendNodeId": node["node"]["backendNodeId"], "objectGroup": OBJECT_GROUP});
    let handle = cdp.send("DOM.resolveNode", shared).await?["object"]["objectId"].take();
    let script = script.trim().trim_end_matches(';');
    let as_value =
        format!("const value = ({script}\n); return typeof value === 'function' ? value(el) : value");
    let mut outcome = Value::Null;
    for body in [&as_value, script] {
        let declaration =
            format!("async function (el) {{ return {}(await (async () => {{ {body}\n}})()) }}", cutter());
        let call = json!({"objectId": handle, "functionDeclaration": declaration, "arguments": [{"objectId": handle}], "awaitPromise": true, "userGesture": true});
        outcome = cdp.send("Runtime.callFunctionOn", call).await?;
        if !outcome.get("exceptionDetails").is_some_and(did_not_compile) {
            break;
        }
    }
    match outcome.get("exceptionDetails") {
        Some(details) => Err(thrown(details)),
        None => value_of(cdp, &outcome["result"], to_json).await,
    }
}

/// DevTools copies a string out of the page whole, so the script's last expression is wrapped to cut a long one.
///
/// Each form takes another `;` for the end of the statement before. One inside a string, a comment or
/// brackets leaves the wrapper's own brackets unmatched, and that form does not compile.
fn forms_that_cut(script: &str) -> impl Iterator<Item = String> {
    static DECLARES: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r"^\s*(\{|(async\s+)?function\b|class\b|let\b)").expect("the pattern is valid")
    });
    let script = script.trim_end_matches(';');
    let starts = [0].into_iter().chain(script.rmatch_indices(';').take(MOST_SPLITS).map(|(at, _)| at + 1));
    starts
        .map(|start| script.split_at(start))
        .filter(|(_, last)| !DECLARES.is_match(last))
        .map(|(before, last)| format!("{before}{}(({last}\n))", cutter()))
}

/// A function that keeps one character more of a string than may leave the page, which shows that it was cut.
fn cutter() -> String {
    format!(
        "(v => typeof v == 'string' && v.length > {RESULT_LENGTH} ? v.slice(0, {RESULT_LENGTH} + 1).toWellFormed() : v)"
    )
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
            Some(Value::String(long)) if long.encode_utf16().count() > RESULT_LENGTH => {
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
