//! Running the agent's script in the page.

use std::time::Duration;

use eref_snapshots::{DEFAULT_BUDGET, text, tokens};
use tokio::time::timeout;

use super::{
    prelude::*,
    script::{call_with, run_script},
    text::{bounded, plain_lines},
};
use crate::{driver::MainWorld, stage::POLL};

const SCRIPT_TIME: Duration = Duration::from_secs(14);
const CUT: &str =
    "the value is longer than the 1000000 characters that can leave the page; return it in parts";
/// JavaScript's falsy values, as the page sends them.
const FALSY: [&str; 6] = ["false", "null", "0", r#""""#, r#""NaN""#, r#""-0""#];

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
    type Reach = CanInput;
    const ABOUT: &str = "Run JavaScript in the page and print its value, awaiting a promise";
    const FACTS: Facts =
        Facts { effect: RunsScript, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let element = act.optional_element()?;
        act.tab()?.ready().await?;
        let unobserved = act.unobserved();
        act.begin_change(None)?;
        let tab = act.tab()?;
        let documents = tab.activity().documents;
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
            Err(error) if error.code == Code::BrowserFailed && tab.activity().documents != documents => {
                Err(Error::new(
                    Code::ScriptFailed,
                    "the page was replaced before the script gave its result",
                    "Take a `snapshot`",
                ))
            }
            Err(error) if error.code == Code::DialogOpen => return Err(error),
            other => other,
        };
        // A script that throws may have left the page too. The reply has its value, and not what it changed.
        act.settle().await?;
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
    let shown = match (is_whole, is_cut) {
        (true, false) => printed,
        (true, true) => format!("{printed}\nnote: {CUT}"),
        (false, false) => bounded(&printed, "return less, or add --all"),
        // Its true length stayed in the page.
        (false, true) => format!("{}…\nnote: {CUT}", tokens::head(&printed, DEFAULT_BUDGET - 50)),
    };
    Output::text(shown, value.unwrap_or_default())
}

/// A page that is being replaced may yet give a truthy value.
fn ends_the_wait(result: &Result<Value>) -> bool {
    match result {
        Ok(value) => value["json"].as_str().is_some_and(|json| !FALSY.contains(&json)),
        Err(error) => error.code != Code::BrowserFailed,
    }
}
