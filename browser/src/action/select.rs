//! Choosing options by their label or value.

use super::{
    prelude::*,
    routine::{self, Routine},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Select {
    #[command(flatten)]
    pub on: On,
    /// The label or value of each option
    #[arg(required = true, value_name = "VALUE", allow_negative_numbers = true)]
    pub values: Vec<String>,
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
        let values: Vec<&str> = select.values.iter().map(String::as_str).collect();
        routine::play(&mut act, found, Routine::Select, &values).await
    }
}
