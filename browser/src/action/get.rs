//! Printing one property of an element or a page.

use clap::Subcommand;
use eref_snapshots::{Flags, address};

use super::{
    prelude::*,
    text::{bounded, plain_lines},
};
use crate::stage::vanished;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Get {
    #[command(subcommand)]
    pub what: Property,
}

impl Arguments for Get {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        match &mut self.what {
            Property::Text(TextOf { part, .. }) => vec![Operand::Variant("text"), Operand::Part(part)],
            Property::Value(ValueOf { on, .. }) => vec![Operand::Variant("value"), Operand::Element(on)],
            Property::Attr { on, .. } => vec![Operand::Variant("attr"), Operand::Element(on)],
            // No match, or several, is an answer here, so the target is not resolved to one element.
            Property::Count(_) => vec![Operand::Variant("count")],
            Property::Url => vec![Operand::Variant("url")],
            Property::Title => vec![Operand::Variant("title")],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum Property {
    /// The visible text of an element or the page
    Text(TextOf),
    /// The value of a field, an editor or any other control
    Value(ValueOf),
    /// An attribute of an element; nothing if it has none
    Attr {
        #[command(flatten)]
        on: On,
        /// The attribute, such as href
        name: String,
    },
    /// How many elements match; a selector also counts hidden ones
    Count(On),
    /// The page's address
    Url,
    /// The page's title
    Title,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct TextOf {
    #[command(flatten)]
    #[serde(flatten)]
    pub part: Part,
    /// Print a long value whole
    #[arg(long)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct ValueOf {
    #[command(flatten)]
    #[serde(flatten)]
    pub on: On,
    /// Print a long value whole
    #[arg(long)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all: bool,
}

impl Command for Get {
    type Reach = CanRead;
    const ABOUT: &str = "Print an element's text, value or attribute, a count, or the page's URL or title";
    const FACTS: Facts = Facts { effect: Reads, needs: LivePage, time: Quick, released: Refused, like: &[] };

    fn facts(get: &Self) -> Facts {
        match get.what {
            Property::Url | Property::Title => Facts { released: Allowed, ..Self::FACTS },
            Property::Text(_) | Property::Value(_) | Property::Attr { .. } | Property::Count(_) => {
                Self::FACTS
            }
        }
    }

    async fn run(get: &Self, mut act: Act<'_, CanRead>) -> Result<Output> {
        let value = match &get.what {
            Property::Url => act.page().await?.url.clone(),
            Property::Title => act.page().await?.title.clone(),
            Property::Text(_) => {
                let (page, range, _) = act.part().await?;
                let range = range.unwrap_or(page.all());
                // A heading stands for its section only where the page is read, as by `text`.
                let range =
                    if page.node(range.start).role == "heading" { page.subtree(range.start) } else { range };
                Some(page.text_of(range.clone()))
                    .filter(|text| !text.is_empty())
                    .unwrap_or_else(|| page.node(range.start).value().to_owned())
            }
            Property::Attr { name, .. } => {
                let found = act.element()?;
                let value = found.attribute(name).await?;
                let Some(value) = value else { return Ok(Output::text("", Value::Null)) };
                let is_secret = found.is(Flags::SECRET) && name.to_ascii_lowercase().contains("value");
                if is_secret { "***".into() } else { address::masked(&value).into_owned() }
            }
            Property::Count(on) => {
                let count = act.count_all(on).await?;
                return Ok(Output::text(count.to_string(), json!(count)));
            }
            Property::Value(ValueOf { all, .. }) => {
                let found = act.element()?;
                let held = found.value().await?.ok_or_else(|| vanished(&found.label()))?;
                if !held.is_whole {
                    act.note(format!(
                        "note: {} gave only the lines in view; `scroll` it for more",
                        found.label()
                    ));
                }
                let lines = plain_lines(&held.value);
                let text = if *all { lines } else { bounded(&lines, "`get value --all` prints it whole") };
                return Ok(Output::text(text, json!(held.value)));
            }
        };
        let lines = plain_lines(&value);
        let is_whole = matches!(get.what, Property::Text(TextOf { all: true, .. }));
        Ok(Output::text(
            if is_whole { lines } else { bounded(&lines, "`text` reads it in pages") },
            json!(value),
        ))
    }
}
