//! Dragging.

use super::prelude::*;
use crate::{
    facts::{At, Pointing},
    tab::Aim,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Drag {
    #[command(flatten)]
    pub on: On,
    /// The element to drop it on
    pub onto: Target,
    /// Look for ONTO only in the row or section that has this text
    #[arg(long, value_name = "TEXT")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub onto_in: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub pointing: Pointing,
    /// The place in ONTO to drop it at, written like --at
    #[arg(long, value_name = "X,Y")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<At>,
}

impl Arguments for Drag {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let places = self.pointing.operands().chain(self.to.map(|to| Operand::Shown(format!("to {to}"))));
        [Operand::Element(&mut self.on), Operand::Destination(&mut self.onto, &mut self.onto_in)]
            .into_iter()
            .chain(places)
            .collect()
    }
}

impl Command for Drag {
    type Reach = CanInput;
    const ABOUT: &str = "Drag one element onto another";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &["click"] };

    async fn run(drag: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let (source, onto) = (act.element()?, act.element()?);
        let (grip, drop) = (Aim::new(&drag.on.target, drag.pointing.at)?, Aim::new(&drag.onto, drag.to)?);
        let [from, to] = act.drag((source, grip), (onto, drop), drag.pointing.with.as_ref()).await?;
        if (grip, drop) != (Aim::Anywhere, Aim::Anywhere) {
            act.note(format!("hit {from}, dropped on {to}"));
        }
        Ok(Output::DONE)
    }
}
