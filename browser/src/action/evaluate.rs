//! Running the agent's script in the page.

use std::path::PathBuf;

use eref_snapshots::{DEFAULT_BUDGET, text, tokens};

use super::{
    prelude::*,
    text::{bounded, plain_lines},
};
use crate::jobs::Table;

const CUT: &str =
    "the value is longer than the 1000000 characters that can leave the page; return it in parts";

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
    /// Save the value in this file. An array of objects can be saved as CSV
    #[arg(long, value_name = "FILE")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<PathBuf>,
}

impl Arguments for Evaluate {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        [Operand::Script(&mut self.script)]
            .into_iter()
            .chain(self.on.as_mut().map(Operand::Target))
            .chain(self.to.as_mut().map(Operand::WrittenFile))
            .collect()
    }
}

impl Command for Evaluate {
    type Reach = CanInput;
    const ABOUT: &str = "Run JavaScript in the page and print its value, awaiting a promise";
    const FACTS: Facts =
        Facts { effect: RunsScript, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let element = act.optional_element()?;
        let (value, is_cut) = act.evaluate(&asked.script, element.as_ref(), asked.until).await?;
        let Some(file) = &asked.to else { return Ok(script_output(value, is_cut, asked.all)) };
        if is_cut {
            return Err(Error::new(Code::LimitReached, format!("nothing was saved: {CUT}"), "Return less"));
        }
        let is_sheet = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv"));
        let content = match value.unwrap_or_default() {
            Value::String(text) => text.into_bytes(),
            rows @ Value::Array(_) if is_sheet => Table::of_objects(&rows).to_csv(),
            other => format!("{other:#}\n").into_bytes(),
        };
        let saved = act.save(file, content).await?;
        Ok(Output::text(format!("saved to {}", saved.display()), crate::Data::File { path: saved }))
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
