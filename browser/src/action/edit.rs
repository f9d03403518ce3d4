//! Selecting and changing a part of a field's text.

use eref_controls::Task;

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Highlight {
    #[command(flatten)]
    pub on: On,
    /// The text to select, which must occur once
    #[arg(allow_hyphen_values = true)]
    pub text: String,
}

impl Arguments for Highlight {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::Element(&mut self.on), Operand::Entered(&mut self.text)]
    }
}

impl Command for Highlight {
    type Reach = CanInput;
    const ABOUT: &str = "Select a part of an element's text, for a toolbar, `key` or `type`";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Slow, released: Refused, like: &["click"] };

    async fn run(highlight: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let found = act.element()?;
        act.work(found, &Task::Highlight(highlight.text.clone())).await
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Replace {
    #[command(flatten)]
    pub on: On,
    /// The text to take out, which must occur once
    #[arg(allow_hyphen_values = true)]
    pub old: String,
    /// The text to put in its place
    #[arg(allow_hyphen_values = true)]
    pub new: String,
}

impl Arguments for Replace {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::Element(&mut self.on), Operand::Entered(&mut self.old), Operand::Entered(&mut self.new)]
    }
}

impl Command for Replace {
    type Reach = CanInput;
    const ABOUT: &str = "Change a part of a field's or editor's text, and keep the rest";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Slow, released: Refused, like: &["fill"] };

    async fn run(replace: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let found = act.element()?;
        act.work(found, &Task::Replace { old: replace.old.clone(), new: replace.new.clone() }).await
    }
}
