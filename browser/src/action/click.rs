//! Clicking.

use super::prelude::*;
use crate::{
    facts::{Button, Pointing},
    tab::Aim,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Click {
    #[command(flatten)]
    pub on: On,
    /// The mouse button, if not the left one
    #[arg(long)]
    pub button: Option<Button>,
    #[command(flatten)]
    #[serde(flatten)]
    pub pointing: Pointing,
}

impl Arguments for Click {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        [Operand::Element(&mut self.on)].into_iter().chain(self.pointing.operands()).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Pointer {
    #[command(flatten)]
    #[serde(flatten)]
    pub on: On,
    #[command(flatten)]
    #[serde(flatten)]
    pub pointing: Pointing,
}

impl From<On> for Pointer {
    fn from(on: On) -> Self {
        Self { on, pointing: Pointing::default() }
    }
}

impl Arguments for Pointer {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        [Operand::Element(&mut self.on)].into_iter().chain(self.pointing.operands()).collect()
    }
}

impl Command for Click {
    type Reach = CanInput;
    const ABOUT: &str = "Click an element";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        click(&mut act, &asked.on, &asked.pointing, asked.button, 1).await
    }
}

pub(super) struct Dblclick;

impl Command<Pointer> for Dblclick {
    type Reach = CanInput;
    const ABOUT: &str = "Double-click an element";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &["click"] };

    async fn run(asked: &Pointer, mut act: Act<'_, CanInput>) -> Result<Output> {
        click(&mut act, &asked.on, &asked.pointing, None, 2).await
    }
}

async fn click(
    act: &mut Act<'_, CanInput>,
    on: &On,
    pointing: &Pointing,
    button: Option<Button>,
    clicks: u8,
) -> Result<Output> {
    let (found, aim) = (act.element()?, Aim::new(&on.target, pointing.at)?);
    let keys = act.hold(pointing.with.as_ref()).await?;
    // Naming the button makes it a mouse's click on a phone too, where a tap would carry no keys.
    let button = button.or(pointing.with.as_ref().map(|_| Button::Left));
    let (found, point) = act.click_at(found, aim, button, clicks).await?;
    keys.release().await?;
    if aim != Aim::Anywhere {
        act.note(format!("hit {}", point.describe(&found)));
    }
    act.follow_refs(&found, false).await?;
    Ok(Output::DONE)
}
