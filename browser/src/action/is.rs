//! Answering yes or no about an element.

use clap::ValueEnum;
use eref_snapshots::Flags;

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Is {
    /// What to ask
    pub state: Condition,
    #[command(flatten)]
    pub on: On,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Condition {
    Visible,
    Enabled,
    Checked,
}

impl Arguments for Is {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        match self.state {
            // No match, or several, is an answer here, so the target is not resolved to one element.
            Condition::Visible => vec![Operand::Variant("visible")],
            Condition::Enabled => vec![Operand::Variant("enabled"), Operand::Element(&mut self.on)],
            Condition::Checked => vec![Operand::Variant("checked"), Operand::Element(&mut self.on)],
        }
    }
}

impl Command for Is {
    type Reach = CanRead;
    const ABOUT: &str = "Print true or false: whether an element is visible, enabled or checked";
    const FACTS: Facts = Facts { effect: Reads, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(is: &Self, mut act: Act<'_, CanRead>) -> Result<Output> {
        let holds = match is.state {
            Condition::Visible => act.count_shown(&is.on).await? > 0,
            Condition::Enabled => !act.element()?.is(Flags::DISABLED),
            Condition::Checked => {
                let found = act.element()?;
                found.is(Flags::CHECKED) || found.is(Flags::PRESSED)
            }
        };
        Ok(Output::text(holds.to_string(), json!(holds)))
    }
}
