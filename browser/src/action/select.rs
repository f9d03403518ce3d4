//! Choosing options by their label or value.

use eref_controls::Task;

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Select {
    #[command(flatten)]
    pub on: On,
    /// The label or value of each option
    #[arg(required = true, value_name = "VALUE", allow_negative_numbers = true)]
    pub values: Vec<String>,
    /// In a multiple select, make these the whole choice instead of adding them
    #[arg(long)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only: bool,
}

impl Arguments for Select {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        [Operand::Element(&mut self.on)]
            .into_iter()
            .chain(self.values.iter_mut().map(Operand::Chosen))
            .collect()
    }
}

impl Command for Select {
    type Reach = CanInput;
    const ABOUT: &str = "Choose options by label; in a cascader, tree or wheel picker, one for each level";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Slow, released: Refused, like: &[] };

    async fn run(select: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let found = act.element()?;
        act.work(found, &Task::Select { values: select.values.clone(), only: select.only }).await
    }
}
