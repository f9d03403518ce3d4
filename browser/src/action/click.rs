//! Clicking.

use super::prelude::*;
use crate::facts::Button;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Click {
    #[command(flatten)]
    pub on: On,
    /// The mouse button, if not the left one
    #[arg(long)]
    pub button: Option<Button>,
}

impl Arguments for Click {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        self.on.operands()
    }
}

impl Command for Click {
    type Reach = Hands;
    const ABOUT: &str = "Click an element";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, Hands>) -> Result<Output> {
        click(&mut act, asked.button, 1).await
    }
}

pub(super) struct Dblclick;

impl Command<On> for Dblclick {
    type Reach = Hands;
    const ABOUT: &str = "Double-click an element";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &["click"] };

    async fn run(_: &On, mut act: Act<'_, Hands>) -> Result<Output> {
        click(&mut act, None, 2).await
    }
}

async fn click(act: &mut Act<'_, Hands>, button: Option<Button>, clicks: u8) -> Result<Output> {
    let found = act.element()?;
    let found = act.click_on(found, button, clicks).await?;
    act.follow_refs(&found, false).await?;
    Ok(Output::DONE)
}
