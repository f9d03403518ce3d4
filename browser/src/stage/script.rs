//! Running JavaScript in the page's own world once, and getting a result of bounded size back.

use std::time::Duration;

use eref_snapshots::text;
use once_cell::sync::Lazy;
use regex::Regex;

use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Act, CanInput, Found, POLL};
use crate::{
    Code, Error, Result,
    driver::{Cdp, MainWorld, string},
};

const SCRIPT_TIME: Duration = Duration::from_secs(14);
/// JavaScript's falsy values, as the page sends them.
const FALSY: [&str; 6] = ["false", "null", "0", r#""""#, r#""NaN""#, r#""-0""#];

/// The most characters of a result that leave the page.
const RESULT_LENGTH: usize = 1_000_000;
/// How many of a script's last semicolons are tried as the start of its last expression.
const MOST_SPLITS: usize = 8;
const OBJECT_GROUP: &str = "eref-evaluate";

impl Act<'_, CanInput> {
    /// The script's value unless it is `undefined`, and whether that was cut. `until` runs it till it is truthy.
    pub async fn evaluate(
        &mut self,
        script: &str,
        element: Option<&Found>,
        until: bool,
    ) -> Result<(Option<Value>, bool)> {
        self.tab()?.ready().await?;
        self.run.refuse_script_near_secret().await?;
        let unobserved = self.run.batch.unobserved;
        self.begin_change(None)?;
        let tab = self.tab()?;
        let documents = tab.activity().documents;
        let to_json = tab.context.instance.scripts.main_world(MainWorld::Value);
        let running = async {
            loop {
                let result = match element {
                    Some(element) => call_with(element, script, &to_json).await,
                    None => run_script(&tab.cdp, script, &to_json).await,
                };
                if !until || ends_the_wait(&result) {
                    return result;
                }
                tokio::time::sleep(POLL).await;
            }
        };
        let result = match timeout(self.timeout().unwrap_or(SCRIPT_TIME), running).await {
            Err(_) => return Err(stop_script(&tab.cdp, until).await),
            Ok(Err(error)) if error.code == Code::BrowserFailed && tab.activity().documents != documents => {
                let what = "the page was replaced before the script gave its result";
                Err(Error::new(Code::ScriptFailed, what, "Take a `snapshot`"))
            }
            Ok(Err(error)) if error.code == Code::DialogOpen => return Err(error),
            Ok(result) => result,
        };
        // A script that throws may have left the page too. The reply has its value, and not what it changed.
        self.settle().await?;
        self.run.batch.unobserved = unobserved;
        result.map(|it| {
            (it["json"].as_str().and_then(|json| serde_json::from_str(json).ok()), it["cut"] == true)
        })
    }
}

/// A script that only awaits something lets the page answer. One that spins must be stopped.
async fn stop_script(cdp: &Cdp, until: bool) -> Error {
    if timeout(Duration::from_millis(300), cdp.send("Runtime.evaluate", json!({"expression": "0"})))
        .await
        .is_err()
    {
        let _ = timeout(
            Duration::from_millis(500),
            cdp.send_past_dialogs("Runtime.terminateExecution", json!({})),
        )
        .await;
    }
    let (what, hint) = match until {
        true => {
            ("the script's value did not become truthy in time", "Check the page, or give a longer --timeout")
        }
        false => ("the script did not finish in time", "Give it a longer --timeout, or less to do"),
    };
    Error::new(Code::Timeout, what, hint)
}

/// A page that is being replaced may yet give a truthy value.
fn ends_the_wait(result: &Result<Value>) -> bool {
    match result {
        Ok(value) => value["json"].as_str().is_some_and(|json| !FALSY.contains(&json)),
        Err(error) => error.code != Code::BrowserFailed,
    }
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
            Some(details) if did_not_compile(cdp, details, &expression).await? => {
                syntax_error = syntax_error.or_else(|| is_as_written.then(|| thrown(details)));
            }
            Some(details) => return Err(thrown(details)),
        }
    }
    syntax_error.map_or(Ok(Value::Null), Err)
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
        match outcome.get("exceptionDetails") {
            Some(details) if did_not_compile(cdp, details, body).await? => {}
            _ => break,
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

/// Whether `code` threw before any of it ran. A `SyntaxError` alone does not tell: a response's `json()` throws one too.
async fn did_not_compile(cdp: &Cdp, details: &Value, code: &str) -> Result<bool> {
    let (exception, description) = (&details["exception"], string(&details["exception"]["description"]));
    if exception["className"] != "SyntaxError" || description.contains("\n    at ") {
        return Ok(false);
    }
    // These two are errors only at the top level, so compiling the script as a function would miss them.
    if description.ends_with("Illegal return statement") || description.ends_with("has already been declared")
    {
        return Ok(true);
    }
    let probe =
        json!({"expression": format!("async () => {{{code}\n}}"), "sourceURL": "", "persistScript": false});
    Ok(cdp.send("Runtime.compileScript", probe).await?.get("exceptionDetails").is_some())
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
